package protocol_test

import (
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestSpellingsOfOneURLAreOneIdentity(t *testing.T) {
	for want, spellings := range map[string][]string{
		"https://agent.test/":          {"https://agent.test", "HTTPS://Agent.TEST:443", "https://agent.test:/", "https://agent.test:0443/#key"},
		"http://agent.test/p":          {"http://agent.test:80/p"},
		"http://agent.test:443/p":      {"http://agent.test:443/p"},
		"https://agent.test:8443/p":    {"https://agent.test:08443/p"},
		"https://agent.test/A%2Fb?Q=1": {"https://AGENT.test/A%2Fb?Q=1"},
		"https://xn--caf-dma.test:81/": {"https://café.test:81", "https://CAFÉ.test:81", "https://cafe\u0301.test:81"},
		"https://my_agent.test/":       {"https://my_agent.test"},
		"https://[2001:db8::443]/":     {"https://[2001:DB8::443]:443"},
	} {
		for _, text := range append(spellings, want) {
			if got, err := protocol.ParseURL(text); err != nil || got.String() != want {
				t.Errorf("%s: got %v, %v; want %s", text, got, err, want)
			}
		}
	}
}

func TestAnUnusableURLIsToldWhy(t *testing.T) {
	for text, cause := range map[string]string{
		"":                              "absolute",
		"/profile":                      "absolute",
		"mailto:ana@agent.test":         "absolute",
		"https://:443/":                 "absolute",
		"https://agent.test/\n":         "absolute",
		"https://ana:secret@agent.test": "user name",
		"https://agent.test:0/":         "port",
		"https://agent.test:65536/":     "port",
		"https://agent.test/?a b":       "space",
		"https://é_.test/":              "valid name",
		"https://\u00ad/":               "valid name",
		"//::":                          "valid name",

		"https://agent.test/" + strings.Repeat("é", 400):  "longer",
		"https://agent.test/" + strings.Repeat("a", 2048): "longer",
	} {
		if _, err := protocol.ParseURL(text); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.40q: got %v, want %q", text, err, cause)
		}
	}
}
