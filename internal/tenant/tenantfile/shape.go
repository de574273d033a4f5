package tenantfile

import (
	"reflect"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/tenant"
)

// shape is the types that a value may be decoded into. There are several where a tenant
// need not name its module, and none for a name that the gateway will refuse.
type shape []reflect.Type

var tenantShape = shape{reflect.TypeFor[tenant.Listed]()}

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

func (s shape) has(kinds ...reflect.Kind) bool {
	return slices.ContainsFunc(s, func(t reflect.Type) bool { return slices.Contains(kinds, pointee(t).Kind()) })
}

func (s shape) isNumber() bool {
	return s.has(reflect.Int, reflect.Int32, reflect.Int64, reflect.Uint, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Float64)
}

func (s shape) isList() bool { return s.has(reflect.Slice) && !s.has(reflect.String) }

func (s shape) member(name string) (below shape) {
	for _, t := range s {
		switch t = pointee(t); t.Kind() {
		case reflect.Interface:
			below = append(below, t)
		case reflect.Map:
			below = append(below, t.Elem())
		case reflect.Struct:
			for _, field := range reflect.VisibleFields(t) {
				if tagged, _, _ := strings.Cut(field.Tag.Get("json"), ","); strings.EqualFold(tagged, name) {
					below = append(below, field.Type)
				}
			}
		default:
		}
	}
	return below
}

// element leaves a module as it is, since a list of modules has the shape of one.
func (s shape) element() (below shape) {
	for _, t := range s {
		if t = pointee(t); t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		below = append(below, t)
	}
	return below
}
