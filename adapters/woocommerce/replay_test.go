package woocommerce_test

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"os"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

func TestTheFakeAnswersAsTheRealShopsDid(t *testing.T) {
	for _, version := range []string{wootest.Version10, wootest.Version8} {
		replay(t, version, fmt.Sprintf(scenariosTape, version), 100)
		replay(t, version, fmt.Sprintf(tieBackTape, version), 50)
	}
	replay(t, wootest.Version109, fmt.Sprintf(scenariosTape, wootest.Version109), 100)
}

func replay(t *testing.T, version, file string, least int) {
	player := wootest.NewFake(t, wootest.Options{Version: version, Home: "http://loja.example"}).Merchant(t).Player()
	played := 0
	for line := range bytes.Lines(must(os.ReadFile(file))(t)) {
		var e wootest.Exchange
		if err := json.Unmarshal(line, &e); err != nil {
			t.Fatal(err)
		}
		played++
		for _, difference := range player.Play(e) {
			t.Errorf("%s:%d: %s %.60s: %s", file, played, e.Method, e.Route, difference)
		}
	}
	if played < least {
		t.Errorf("%s has only %d exchanges", file, played)
	}
}
