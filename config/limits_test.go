package config_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/config"
)

// The settings are found by reflection, so that one added later cannot be left
// without a default or a check.
func TestEveryNumberHasADefaultAndIsCheckedUnderItsJSONName(t *testing.T) {
	jsonName := func(field reflect.StructField) string {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		return name
	}
	shop, numbers := resolved(t, `{}`), 0
	for group, members := range reflect.ValueOf(&shop).Elem().Fields() {
		if members.Kind() != reflect.Struct {
			continue
		}
		for field, value := range members.Fields() {
			if !value.CanInt() {
				continue
			}
			numbers++
			setting, byDefault := jsonName(group)+"."+jsonName(field), value.Int()
			if byDefault <= 0 {
				t.Errorf("%s has no default", setting)
			}
			value.SetInt(-1)
			_, err := shop.Resolve()
			wantError(t, err, setting, "not -1")
			value.SetInt(byDefault)
		}
	}
	if numbers == 0 {
		t.Error("no setting was found")
	}
}

func TestDiscovery(t *testing.T) {
	if got, err := (config.Discovery{}).Resolve(); err != nil || got != (config.Discovery{CacheSize: 16 << 20, FetchesPerMinute: 300}) {
		t.Errorf("got the defaults %+v, %v", got, err)
	}
	_, err := config.Discovery{CacheSize: 16}.Resolve()
	wantError(t, err, "discovery.cache_size", "at least 1048576")
	_, err = config.Discovery{FetchesPerMinute: -1}.Resolve()
	wantError(t, err, "discovery.fetches_per_minute", "at least 1")
}
