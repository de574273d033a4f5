package caddymodule

import (
	"fmt"
	"reflect"

	"github.com/caddyserver/caddy/v2"
)

func loadGuest[T any](ctx caddy.Context, h *Handler, field string) (factory T, err error) {
	module, err := ctx.LoadModule(h, field)
	if err != nil {
		return factory, err
	}
	factory, ok := module.(T)
	if !ok {
		return factory, fmt.Errorf("module %T is not a %s", module, reflect.TypeFor[T]())
	}
	return factory, nil
}
