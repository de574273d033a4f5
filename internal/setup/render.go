package setup

import (
	"bytes"
	"cmp"
	"net/netip"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce/br"
	"github.com/caddybcp/caddy-bcp/internal/weburl"
)

func (s *site) render() error {
	w := &writer{quote: s.quote}
	w.comment("docs/caddyfile.md lists every setting. Secrets stay out of this file: they come from the environment.")
	w.open(strings.TrimPrefix(s.plan.URL, "https://"))
	development := weburl.IsLoopback(s.url)
	if development {
		w.comment("A site's address alone does not keep other machines out.")
		w.line("bind", loopbackOf(s.url.Hostname()))
	}
	w.open("bcp")
	if development {
		w.comment("Lets in agents whose profile is on this machine. A public address cannot have it.")
		w.line("development")
	}
	w.line("seller", s.seller, br.FormatCNPJ(s.cnpj))
	if !s.fronts {
		w.comment("Where the buyer goes on when the agent cannot finish the purchase.")
		w.line("continue_url", s.storefront.String())
	}
	w.block("shop", s.shop.block)
	if s.pix.words != nil {
		w.block("pix", s.pix)
	}
	w.close()
	if s.fronts {
		w.text.WriteString("\n")
		w.comment("Every other request goes to the storefront.")
		w.line("reverse_proxy", weburl.Origin(s.storefront))
	}
	w.close()
	s.plan.Caddyfile = w.text.Bytes()
	return w.err
}

func loopbackOf(host string) string {
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	return "127.0.0.1"
}

// writer lays lines out as `caddy fmt` does, and quotes every word.
type writer struct {
	quote func(string) (string, error)
	text  bytes.Buffer
	depth int
	err   error
}

func (w *writer) raw(line string) { w.text.WriteString(strings.Repeat("\t", w.depth) + line + "\n") }

func (w *writer) comment(text string) { w.raw("# " + text) }

func (w *writer) line(words ...string) { w.raw(w.join(words)) }

func (w *writer) open(words ...string) {
	w.raw(w.join(words) + " {")
	w.depth++
}

func (w *writer) close() {
	w.depth--
	w.raw("}")
}

func (w *writer) block(name string, b block) {
	words := append([]string{name}, b.words...)
	if b.lines == nil {
		w.line(words...)
		return
	}
	w.open(words...)
	for _, line := range b.lines {
		w.line(line...)
	}
	w.close()
}

func (w *writer) join(words []string) string {
	var tokens []string
	for _, word := range words {
		token, err := w.quote(word)
		tokens, w.err = append(tokens, token), cmp.Or(w.err, err)
	}
	return strings.Join(tokens, " ")
}
