package inert

import "testing"

func TestNoTextOfAPageCanPassForOneOfCaddysTemplates(t *testing.T) {
	for page, want := range map[string]string{
		`<p>{{env "KEY"}} {{{{ {a}</p>`:                              `<p>{&#123;env "KEY"}} {&#123;{&#123; {a}</p>`,
		`<script nonce="n">f({"a":"{{{.}}"})</script><i title="{{">`: `<script nonce="n">f({"a":"{\u007b{.}}"})</script><i title="{&#123;">`,
	} {
		if got := string(Page([]byte(page))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
