package asaas

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
)

// ownName marks the customers and the webhook that the gateway has made.
const ownName = "caddy-bcp"

// customer has no e-mail address and no phone: Asaas charges for its messages, and
// they would show the buyer a code that the gateway may have withdrawn.
type customer struct {
	ID        string `json:"id,omitempty"`
	Name      string `json:"name"`
	TaxID     string `json:"cpfCnpj"`
	Reference string `json:"externalReference"`
	Silent    bool   `json:"notificationDisabled"`
	Deleted   bool   `json:"deleted,omitzero"`
}

// customer finds or makes the buyer's record. It leaves the merchant's own records
// alone, since anyone can type someone else's CPF.
func (c *Client) customer(ctx context.Context, buyer commerce.Buyer) (id string, _ error) {
	wanted := customer{Name: strings.TrimSpace(rest.Cut(buyer.Name(), 100)), TaxID: buyer.TaxID, Reference: ownName, Silent: true}
	known, err := list[customer](ctx, c, "looking for the customer", "/customers", url.Values{"cpfCnpj": {buyer.TaxID}, "externalReference": {ownName}})
	if err != nil {
		return "", err
	}
	for _, candidate := range known {
		if id, candidate.ID = candidate.ID, ""; id != "" && candidate == wanted {
			return id, nil
		}
	}
	id, err = c.createCustomer(ctx, wanted)
	if err != nil && commerce.FailureOf(err).Kind == commerce.UnknownOutcome {
		// A second record of a customer does no harm, and no charge exists.
		failure := *commerce.FailureOf(err)
		failure.Kind = commerce.NothingHappened
		return "", &failure
	}
	return id, err
}

func (c *Client) createCustomer(ctx context.Context, wanted customer) (id string, _ error) {
	answer, err := c.api.Send(ctx, rest.Call{Purpose: "creating the customer", Method: http.MethodPost, Path: "/customers", Body: wanted})
	if err != nil {
		return "", err
	}
	if answer.IsRejection() {
		return "", answer.Fail(commerce.Refused, "")
	}
	var made customer
	if err := answer.Decode(&made); err != nil {
		return "", err
	}
	if made.ID == "" {
		return "", answer.Untrusted(errors.New("the reply has no id"))
	}
	return made.ID, nil
}
