package operation

import (
	"context"
	"strconv"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

func (c *Checkout) readCard(node source.Node) {
	c.Card = adapters.CardCharge{Card: commerce.Card{Token: commerce.Secret(node.Need("token").Text()), Installments: 1}}
	readers{
		"token": nil, "token_type": textInto(&c.Card.TokenType), "brand": textInto(&c.Card.Brand), "return_url": textInto(&c.Card.ReturnURL),
		"authentication": func(node source.Node) { c.Card.Authentication = readAuthentication(node) },
		"installments": func(node source.Node) {
			if c.Card.Installments, _ = strconv.Atoi(node.Text()); c.Card.Installments < 1 {
				node.Fail("installments must be a whole number above zero")
			}
		},
	}.read(node)
}

func readAuthentication(node source.Node) commerce.Authentication {
	result := commerce.Authentication{Outcome: "authenticated", Cryptogram: commerce.Secret(node.Need("cryptogram").Text())}
	readers{
		"cryptogram": nil, "outcome": textInto(&result.Outcome), "eci": textInto(&result.ECI),
		"transaction_id": textInto(&result.TransactionID), "version": textInto(&result.Version),
	}.read(node)
	return result
}

func issuePix(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	c.Method = adapters.Method{Kind: "pix", Handler: commerce.PixHandlerID, InShop: true}
	issued, err := shop.PixIssuer.IssuePix(ctx, c.Purchase)
	return record(text("code", issued.Code), ofTime("expires_at", issued.ExpiresAt)), err
}

func chargeCard(ctx context.Context, shop adapters.Abilities, c *Checkout) (tree.Tree, error) {
	c.Method = adapters.Method{Kind: "card", InShop: true}
	challenge, err := shop.CardCharger.ChargeCard(ctx, c.Purchase, c.Card)
	return record(text("challenge_url", challenge.URL)), err
}
