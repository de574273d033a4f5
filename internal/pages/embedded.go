package pages

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/url"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/checkout"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/translate/bcp"
)

// Embed is what the page's script needs in order to speak to its host.
type Embed struct {
	// Session and Checkout are JSON.
	Session  string
	Checkout jsontext.Value
	// ColorScheme is light, dark or empty.
	ColorScheme string
	// ContinueURL is the same page outside the host.
	ContinueURL string
}

// embedding is what a host asked for in the page's address, as far as it is granted.
type embedding struct {
	query     url.Values
	agreement protocol.Agreement
	accepted  []string
}

func (e *embedding) delegates(what string) bool { return e != nil && slices.Contains(e.accepted, what) }

func (c *call) embeds(visit checkout.Visit) bool {
	return c.Business.Embeds && visit.Embeddable && visit.Platform.Protocol != protocol.ACP
}

// embeddingOf is nil unless a host asks for it and may.
func (c *call) embeddingOf(visit checkout.Visit) *embedding {
	asked := c.r.URL.Query()
	if !asked.Has("ec_version") || !c.embeds(visit) {
		return nil
	}
	e := &embedding{query: url.Values{"ec_version": {asked.Get("ec_version")}}, agreement: c.agreementOf(visit)}
	wanted := strings.FieldsFunc(asked.Get("ec_delegate"), func(r rune) bool { return r == ',' || r == ' ' })
	e.accepted = slices.DeleteFunc(bcp.Delegations(e.agreement), func(what string) bool {
		// A card that the host picks is of no use without its token.
		return !slices.Contains(wanted, what) || (what == bcp.DelegateInstruments && !slices.Contains(wanted, bcp.DelegateCredential))
	})
	e.query.Set("ec_delegate", strings.Join(e.accepted, ","))
	if scheme := asked.Get("ec_color_scheme"); scheme == "light" || scheme == "dark" {
		e.query.Set("ec_color_scheme", scheme)
	}
	return e
}

// agreementOf is the platform's last, without vendors' extensions: nobody can tell which
// of their members to mask. Nor is a masked checkout one to sign.
func (c *call) agreementOf(visit checkout.Visit) protocol.Agreement {
	dialect := cmp.Or(protocol.Dialect(visit.Platform.Protocol), protocol.BCP)
	offer := c.Offers[dialect][dialect.Current()]
	agreement := offer.Recall(visit.Platform.Version, visit.Platform.Capabilities)
	agreement.Capabilities = slices.DeleteFunc(agreement.Capabilities, func(c protocol.Capability) bool { return c.Vendor != nil || c.IsMandates() })
	for _, handler := range offer.Handlers {
		usable := (handler.Card == nil && visit.Agent.CanPayPix) || slices.Contains(visit.Agent.Cards, handler.ID)
		if usable && !slices.Contains(visit.HiddenHandlers, handler.ID) {
			agreement.Handlers = append(agreement.Handlers, handler)
		}
	}
	return agreement
}

// hostsOf lists who may frame a checkout's page, as sources of a content security policy.
func (c *call) hostsOf(visit checkout.Visit) []string {
	if !c.embeds(visit) {
		return nil
	}
	hosts := slices.Clone(c.Engine.Config.Pages.EmbedOrigins)
	if own, valid := config.OriginOf(visit.Owner); valid && !slices.Contains(hosts, own) {
		hosts = append(hosts, own)
	}
	if c.Engine.Config.Development {
		hosts = append(hosts, "http://127.0.0.1:*", "http://localhost:*")
	}
	return hosts
}

// embed is given a masked visit: the link alone proves nobody to be the platform.
func (c *call) embed(visit checkout.Visit) (*Embed, error) {
	e := c.embedding
	embed := &Embed{ColorScheme: e.query.Get("ec_color_scheme"), ContinueURL: c.Engine.Config.URL + protocol.ContinuePath + c.link}
	session, err := json.Marshal(struct {
		Version     string   `json:"version"`
		Asked       string   `json:"askedVersion"`
		Hosts       []string `json:"hosts"`
		Delegate    []string `json:"delegate"`
		ContinueURL string   `json:"continueURL"`
	}{e.agreement.Version, strings.ToValidUTF8(e.query.Get("ec_version"), ""), c.hostsOf(visit), e.accepted, embed.ContinueURL})
	if err != nil {
		return nil, err
	}
	// A masked tax id would break its schema, and the page has the QR code already.
	visit.Terms.Buyer.TaxID = ""
	if visit.Charge != nil {
		visit.Charge = new(*visit.Charge)
		visit.Charge.QRCode = nil
	}
	state, err := bcp.RenderCheckout(visit.Checkout, e.agreement, c.Business)
	embed.Session, embed.Checkout = string(session), state
	return embed, err
}

// readDelegated adds the host's answer to a change. Its error is a *protocol.Error.
func (c *call) readDelegated(change *commerce.Change, action string, answer []byte, visit checkout.Visit) error {
	delegation := map[string]string{actionCard: bcp.DelegateCredential, actionAddress: bcp.DelegateAddress, actionInstrument: bcp.DelegateInstruments}[action]
	if !c.embedding.delegates(delegation) {
		return protocol.Errorf(protocol.InvalidRequest, "%s is not delegated.", delegation)
	}
	operation := protocol.UpdateCheckout
	if action == actionCard {
		operation = protocol.CompleteCheckout
	}
	sent, err := bcp.ParseChange(operation, answer, c.embedding.agreement, c.Limits)
	if err != nil {
		return err
	}
	change.Problems = sent.Problems
	if action != actionAddress {
		change.Pix, change.Card = sent.Pix, sent.Card
		return nil
	}
	if sent.Delivery == nil || len(sent.Problems) > 0 {
		return protocol.Errorf(protocol.InvalidRequest, "The answer has no single fulfillment method.")
	}
	// The host was shown masks, and sends back those that it did not replace.
	for i, destination := range sent.Delivery.Destinations {
		for _, known := range visit.Terms.Delivery.Destinations {
			if known.ID == destination.ID && maskAddress(known.Address) == destination.Address {
				sent.Delivery.Destinations[i] = known
			}
		}
	}
	change.Delivery, change.KeepDestinations = sent.Delivery, sent.KeepDestinations
	return nil
}
