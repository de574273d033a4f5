package inert

import "testing"

func TestMarkupReadsAsABrowserShowsIt(t *testing.T) {
	for _, test := range []struct{ markup, line, prose string }{
		{"Piso 2 m&sup2;, cano de &frac12;&#8243;", "Piso 2 m², cano de ½″", ""},
		{"Frete grátis > R$ 200, peso < 5 kg e mais", "Frete grátis > R$ 200, peso < 5 kg e mais", ""},
		{"A > B", "A > B", ""},
		{"<center>10</center><center>20</center><select><option>P<option>M</select>", "10 20 P M", "10\n20\nP\nM"},
		{"Caf<b>&eacute;</b>&nbsp;P&amp;B &#150; d'água", "Café P&B – d'água", ""},
		{"<table><tr><td>38</td><td>40</td></tr><tr><th>P</th><th>M</th></tr></table>", "38 40 P M", "38 40\nP M"},
		{"<div>um</div><div>dois<br/>três\nquatro</div>", "um dois três quatro", "um\ndois\ntrês quatro"},
		{"<ul><li><p>um</p></li>\n<li>dois</li><li></li></ul>fim", "um dois fim", "- um\n- dois\nfim"},
		{`Veja os <a href="https://a.example/?b=1&amp;c=2">termos</a>.`, "Veja os termos.", "Veja os termos <https://a.example/?b=1&c=2>."},
		{`<a href="javascript:x()">um</a> <a name="b">dois</a>`, "um dois", ""},
		{"<style>p > a {}</style>um<!-- wp:x --><script>if (a < b) c('</p>')</script><script></script> do\x1b\u00adis", "um dois", ""},
	} {
		if test.prose == "" {
			test.prose = test.line
		}
		if name, text := Words(test.markup), Prose(test.markup); name != test.line || text != test.prose {
			t.Errorf("%q gives %q and %q", test.markup, name, text)
		}
	}
}
