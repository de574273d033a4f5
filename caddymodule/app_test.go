package caddymodule

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/caddyserver/caddy/v2"
)

// validate does what `caddy validate` does, with no certificates to manage.
func validate(t *testing.T, caddyfile string) error {
	t.Helper()
	adapted, err := adapt("{\nauto_https off\nlog {\noutput discard\n}\n}\n" + caddyfile)
	if err != nil {
		t.Fatal(err)
	}
	var config caddy.Config
	if err := json.Unmarshal(adapted, &config); err != nil {
		t.Fatal(err)
	}
	return caddy.Validate(&config)
}

func TestAnIDNamesOneShop(t *testing.T) {
	first := site("a.example.com.br", aSeller, aShop)
	if err := validate(t, first+site("b.example.com.br", aSeller, aShop)); err != nil {
		t.Errorf("two shops: %v", err)
	}
	if err := validate(t, site("http://a.example.com.br, https://a.example.com.br", aSeller, aShop)); err != nil {
		t.Errorf("one shop on two ports: %v", err)
	}
	err := validate(t, first+site("b.example.com.br", "id a.example.com.br", aSeller, aShop))
	if err == nil || !strings.Contains(err.Error(), `two different bcp blocks have the id "a.example.com.br"`) {
		t.Errorf("two shops with one id: %v", err)
	}
}

func TestRequestsStopWaitingForAnAppThatWillNeverStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := &App{started: make(chan struct{})}
		var refusal error
		go func() { _, _, refusal = app.use(t.Context()) }()
		synctest.Wait()
		if err := app.Cleanup(); err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		if refusal == nil || !strings.Contains(refusal.Error(), "did not start") {
			t.Errorf("the request got %v", refusal)
		}
	})
}
