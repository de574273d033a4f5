package negotiation

import (
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

const (
	current = protocol.CurrentVersion
	older   = protocol.FixtureVersion
)

var fullShop = protocol.NewOffers(protocol.Features{Shipping: true, Coupons: true, Orders: true, Pix: true}, nil)

func agree(t *testing.T, offers protocol.Offers, profile object) protocol.Agreement {
	t.Helper()
	agreement, err := Agree(offers, parsed(t, profile))
	if err != nil {
		t.Fatal(err)
	}
	return agreement
}

// active writes the capabilities by the last label of their names.
func active(agreement protocol.Agreement) string {
	var names []string
	for _, capability := range agreement.Capabilities {
		names = append(names, strings.TrimPrefix(capability.Name, protocol.Shopping+"."))
	}
	return strings.Join(names, " ")
}

func TestAPlatformIsAnsweredInItsVersionOrToldWhichExist(t *testing.T) {
	for _, version := range []string{current, older} {
		if got := agree(t, fullShop, document(version)).Version; got != version {
			t.Errorf("a platform of %s is answered in %s", version, got)
		}
	}
	for _, version := range []string{"2025-01-01", "2026-05-05", "2030-01-01"} {
		_, err := Agree(fullShop, parsed(t, document(version)))
		if content := wantCode(t, err, protocol.VersionUnsupported).Content; !strings.Contains(content, version) || !strings.Contains(content, older+", "+current) {
			t.Errorf("%q lacks their version or ours", content)
		}
	}
}

func TestTheLatestVersionInCommonIsChosen(t *testing.T) {
	for _, c := range []struct {
		protocol     string
		theirs, want []string
	}{
		{current, []string{older, current}, []string{current}},
		{current, []string{current, older}, []string{current}},
		{current, []string{"2030-01-01", older}, []string{older}},
		{current, []string{"2030-01-01"}, nil},
		{older, []string{current, older}, []string{older}},
		{older, []string{current}, nil},
	} {
		profile := document(c.protocol)
		for _, version := range c.theirs {
			declare(profile, "capabilities", protocol.Checkout, version)
		}
		var got []string
		for _, capability := range agree(t, fullShop, profile).Capabilities {
			got = append(got, capability.Versions...)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("protocol %s with %v: got %v, want %v", c.protocol, c.theirs, got, c.want)
		}
	}
}

func TestExtensionsWithNoParentLeftArePruned(t *testing.T) {
	name := func(short string) string { return protocol.Shopping + "." + short }
	offered := func(short string, parents ...string) protocol.Capability {
		capability := protocol.Capability{Name: name(short), Versions: []string{current}}
		for _, parent := range parents {
			capability.Extends = append(capability.Extends, name(parent))
		}
		return capability
	}
	// The grandchild comes first, so that one pass in order would keep it.
	offers := protocol.Offers{current: {Version: current, Capabilities: []protocol.Capability{
		offered("grandchild", "child"), offered("child", "a"), offered("either", "a", "b"), offered("a"), offered("b"),
	}}}
	for theirs, want := range map[string]string{
		"a b either child grandchild": "grandchild child either a b",
		"b either child grandchild":   "either b",
		"a either grandchild":         "either a",
		"either child grandchild":     "",
		"a unknown":                   "a",
		"":                            "",
	} {
		profile := document(current)
		for short := range strings.FieldsSeq(theirs) {
			declare(profile, "capabilities", name(short), current)
		}
		if got := active(agree(t, offers, profile)); got != want {
			t.Errorf("with %q: got %q, want %q", theirs, got, want)
		}
	}
}

func TestAnUnboundCapabilityIsAbsentAndOrphansItsExtensions(t *testing.T) {
	profile := document(current)
	declare(profile, "capabilities", protocol.Checkout, current)["schema"] = "https://outra.test/s.json"
	declare(profile, "capabilities", protocol.Discount, current)
	declare(profile, "capabilities", protocol.Order, current)
	if got := active(agree(t, fullShop, profile)); got != "order" {
		t.Errorf("got %q, want only order", got)
	}
}

func TestTheWebhookIsThatOfTheAgreedVersionOfOrder(t *testing.T) {
	profile := document(current)
	for _, version := range []string{older, current, "2030-01-01"} {
		declare(profile, "capabilities", protocol.Order, version)["config"] = object{"webhook_url": "https://agent.test/" + version}
	}
	declare(profile, "capabilities", protocol.FiscalIdentity, current)["config"] = object{"webhook_url": "https://agent.test/other"}
	if got := agree(t, fullShop, profile).WebhookURL; got != "https://agent.test/"+current {
		t.Errorf("got %q", got)
	}
	if got := agree(t, protocol.NewOffers(protocol.Features{}, nil), profile).WebhookURL; got != "" {
		t.Errorf("a shop without orders would call %q", got)
	}
}

func TestHandlersAreNarrowedToWhatThePlatformCanUse(t *testing.T) {
	offers := protocol.Offers{current: {Version: current, Handlers: []protocol.Handler{
		{Name: protocol.PixHandler, ID: "pix", Versions: []string{current, older}, Instruments: []string{"pix", "boleto"}},
	}}}
	pix := func(profile object, version string) object {
		return declare(profile, "payment_handlers", protocol.PixHandler, version)
	}
	// The cases share the offers, so one that changed them would fail the next.
	for _, c := range []struct {
		why     string
		declare func(object)
		want    string
	}{
		{"one instrument", func(p object) {
			pix(p, current)["available_instruments"] = []object{{"type": "boleto"}, {"type": "card"}}
		}, current + " boleto"},
		{"an older version", func(p object) { pix(p, older) }, older + " pix boleto"},
		{"no handler at all", func(object) {}, current + " pix boleto"},
		{"no version in common", func(p object) { pix(p, "2030-01-01") }, current + " pix boleto"},
		{"no instrument in common", func(p object) { pix(p, current)["available_instruments"] = []object{{"type": "card"}} }, ""},
		{"only another handler", func(p object) { declare(p, "payment_handlers", "br.dev.bcp.card", current) }, ""},
		{"an unbound handler", func(p object) { pix(p, current)["schema"] = "https://outra.test/s.json" }, ""},
	} {
		profile := document(current)
		c.declare(profile)
		handler, _ := agree(t, offers, profile).Handler(protocol.PixHandler)
		if got := strings.Join(slices.Concat(handler.Versions, handler.Instruments), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.why, got, c.want)
		}
	}
}
