package rest_test

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
)

func TestReais(t *testing.T) {
	for text, want := range map[string]rest.Reais{
		"19.99": 1999, "0.29": 29, "5": 500, "5.1": 510, "5.100": 510, `"12.50"`: 1250, "1.0E7": 10_000_000_00, "null": 0,
		"90071992547409.91": 1<<53 - 1,
	} {
		var got rest.Reais
		if err := rest.Unmarshal([]byte(text), &got); err != nil || got != want {
			t.Errorf("%s reads as %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"-1", "0.001", "1e99", "9999999999999999", `"1,50"`, `""`, "true", "{}"} {
		var got struct {
			Value rest.Reais `json:"value"`
		}
		if err := rest.Unmarshal([]byte(`{"value":`+text+`}`), &got); err == nil || !strings.HasSuffix(err.Error(), "at /value") {
			t.Errorf("%s reads as %d, %v", text, got.Value, err)
		}
	}
}

func TestCredentialsTravelOnlyOverTLSOrLoopback(t *testing.T) {
	for address, allowed := range map[string]bool{
		"https://api.example.com/v3": true, "http://127.0.0.1:8080": true, "http://localhost": true,
		"http://api.example.com": false, "https://api.example.com?a=1": false, "https://a:b@api.example.com": false, "api.example.com": false,
	} {
		if err := rest.CheckBaseURL(address); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}
