package host_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/caddybcp/caddy-bcp/host"
)

func confined() host.Host {
	h := host.System()
	h.LookupEnv = func(name string) (string, bool) {
		value, found := map[string]string{"KEY": "s3cret", "EMPTY": "", "NESTED": "{env.KEY} $1"}[name]
		return value, found
	}
	h.ReadFile = fstest.MapFS{
		"keys/token": {Data: []byte("\uFEFFt0ken \r\n")}, "blank": {Data: []byte("\uFEFF \r\n")},
		"utf-16": {Data: []byte("\xff\xfep\x00\xe3\x00o\x00\r\x00\n\x00")}, "ansi": {Data: []byte("p\xe3o")},
	}.ReadFile
	return h
}

func TestReferencesAreResolvedOnce(t *testing.T) {
	for value, want := range map[string]string{
		"":                             "",
		"Bearer {env.KEY}":             "Bearer s3cret",
		"{env.KEY}:{file.keys/token}":  "s3cret:t0ken",
		"{file.utf-16}":                "pão",
		"{env.NESTED}":                 "{env.KEY} $1",
		`{"key":"{env.KEY}"}`:          `{"key":"s3cret"}`,
		"{http.request.host} {env.KEY": "{http.request.host} {env.KEY",
	} {
		if got, err := confined().Resolve(value); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", value, got, err, want)
		}
	}
}

func TestAReferenceToNothingIsAnErrorThatNamesIt(t *testing.T) {
	for value, cause := range map[string]string{
		"{env.UNSET}":                   "UNSET is not set",
		"{env.EMPTY}":                   "EMPTY is not set, or empty",
		"{file.absent}":                 "absent: file does not exist",
		"{file.ansi}":                   "the file ansi: line 1: this is not text in UTF-8",
		"{file.blank}":                  "blank is empty",
		"{env.KEY}{env.UNSET}{env.KEY}": "UNSET is not set",
	} {
		if got, err := confined().Resolve(value); got != "" || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %q, %v; want %q", value, got, err, cause)
		}
	}
}

func TestSystemLeavesNoNeededMemberUnset(t *testing.T) {
	optional := []string{"Origin", "Intercept", "PublicURL", "WebhookURL", "CallbackURL"}
	for field, value := range reflect.ValueOf(host.System()).Fields() {
		if value.IsZero() != slices.Contains(optional, field.Name) {
			t.Errorf("%s is %v", field.Name, value)
		}
	}
}
