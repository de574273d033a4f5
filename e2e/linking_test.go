package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oidc"
	"github.com/caddybcp/caddy-bcp/internal/testenv/oracle"
)

const (
	manageCheckouts = protocol.Checkout + ":manage"
	readOrders      = protocol.Order + ":read"
)

// startProvider returns the client "agent" of a provider that knows both scopes in both dialects.
func (s *site) startProvider(format oidc.Format) oidc.Client {
	s.replaceBlock("acp {", "") // ACP is refused beside scopes that keep guests out
	provider := oidc.Start(s.t, s.URLs.Gateway, format, manageCheckouts, readOrders, protocol.UCP.WireName(manageCheckouts), protocol.UCP.WireName(readOrders))
	return oidc.Client{Provider: provider, ID: "agent"}
}

func (p *platform) forBuyer(token string) proof {
	return proof(p.sign).with("Authorization", "Bearer "+token)
}

func TestIdentityLinkingIsPublishedOnlyWhereItWorks(t *testing.T) {
	s := startSite(t)
	agent := s.startProvider(oidc.Opaque)
	resourceURL, serverURL := s.URLs.Gateway+"/.well-known/oauth-protected-resource", s.URLs.Gateway+"/.well-known/oauth-authorization-server"
	fetchProfile(t, s.URLs.Gateway+protocol.ProfilePath).expect("ucp/capabilities/"+protocol.IdentityLinking, "")
	for _, address := range []string{resourceURL, serverURL} {
		if status, _, _ := fetch(t, address); status != http.StatusNotFound {
			t.Errorf("%s is not left to the shop: HTTP %d", address, status)
		}
	}

	s.reconfigure("identity_linking " + s.issuerSettings(agent.Provider, oidc.Opaque))
	for _, scopes := range []string{"0", "2"} {
		if scopes == "2" {
			s.edit("client_id gateway", "client_id gateway\nscopes checkout:manage order:read")
			check(t, s.reload())
		}
		for dialect, versions := range map[protocol.Dialect][]string{
			protocol.BCP: {protocol.CurrentVersion, protocol.FixtureVersion}, protocol.UCP: {protocol.UCPCurrent, protocol.UCPOlder},
		} {
			for _, version := range versions {
				config := "ucp/capabilities/" + dialect.WireName(protocol.IdentityLinking) + "/0/config/scopes/"
				profile := fetchProfile(t, s.URLs.Gateway+dialect.ProfilePath(version)).expect(config+"#", scopes)
				conforms(t, oracle.IdentityLinking, profile.body)
				if scopes == "2" {
					profile.expect(config+dialect.WireName(manageCheckouts)+"/description/plain", "Fazer compras em seu nome nesta loja.")
				}
			}
		}
	}

	status, header, body := fetch(t, resourceURL)
	parse(t, status, header, body).expect("resource", s.URLs.Gateway, "authorization_servers/*", agent.Issuer,
		"scopes_supported/*", manageCheckouts+" "+readOrders+" dev.ucp.shopping.checkout:manage dev.ucp.shopping.order:read")
	_, _, own := fetch(t, agent.Issuer+"/.well-known/openid-configuration")
	if status, _, relayed := fetch(t, serverURL); status != http.StatusOK || !bytes.Equal(relayed, own) {
		t.Errorf("the provider's metadata is relayed as HTTP %d %s", status, relayed)
	}
	s.expectNotLogged("lacks what BCP requires", "goes on working until it expires")
}

func TestABuyerLinksAtARealProviderAndBuys(t *testing.T) {
	for _, format := range []oidc.Format{oidc.JWT, oidc.Opaque} {
		t.Run(string(format), func(t *testing.T) {
			s := startSite(t, loggingEverything...)
			agent := s.startProvider(format)
			p, inUCP, rival := s.newPlatform(), s.newPlatformOf(protocol.UCP, protocol.UCPCurrent), s.newPlatform()
			p.declare(protocol.IdentityLinking)
			s.reconfigure("identity_linking "+s.issuerSettings(agent.Provider, format, "scopes checkout:manage order:read"),
				p.block("linking_clients agent"), inUCP.block("linking_clients agent"), rival.block("linking_clients rival"))
			challenge := func(parameters string) string {
				return fmt.Sprintf(`Bearer realm=%q, %s, resource_metadata="%s/.well-known/oauth-protected-resource"`, agent.Issuer, parameters, s.URLs.Gateway)
			}
			invalid := func(cause string) string {
				return challenge(`error="invalid_token", error_description="` + cause + `"`)
			}

			for _, p := range []*platform{p, inUCP} {
				scope := p.dialect.WireName(manageCheckouts)
				p.expectRefusedEverywhere(p.sign, 401, "identity_required", challenge(`scope="`+scope+`"`))
				tooLittle := p.forBuyer(agent.Link(t, "ana", p.dialect.WireName(readOrders)).AccessToken)
				p.expectRefusedEverywhere(tooLittle, 403, "insufficient_scope", challenge(`error="insufficient_scope", scope="`+scope+`"`))
				p.create(ebook).expect("messages/0/code", "identity_required", "messages/0/severity", "requires_buyer_review")
				p.proving(tooLittle, http.MethodPost, sessions, ebook).expect("messages/0/code", "insufficient_scope")
				for _, answer := range p.createEverywhere(p.forBuyer(agent.Link(t, "ana", scope).AccessToken)) {
					answer.expect("status", "ready_for_complete")
				}
			}

			linked := agent.Link(t, "ana", "openid", manageCheckouts, readOrders)
			rival.expectRefusedEverywhere(rival.forBuyer(linked.AccessToken), 401, "identity_required", invalid("The token was not issued to this platform"))
			p.expectRefusedEverywhere(byToken(linked.AccessToken), 401, "signature_missing", `Signature realm="bcp"`)
			elsewhere := oidc.Client{Provider: agent.Provider, ID: agent.ID, Resource: "https://outra.test"}
			for _, token := range []string{
				linked.RefreshToken, linked.Extra("id_token").(string), agent.OwnToken(t), elsewhere.Link(t, "ana", manageCheckouts).AccessToken,
			} {
				p.proving(p.forBuyer(token), http.MethodPost, sessions, ebook).expectError(401, "identity_required", "The token")
			}

			asAna := p.forBuyer(linked.AccessToken)
			id := p.proving(asAna, http.MethodPost, sessions, ebook).text("id")
			s.pay(p.proving(asAna, http.MethodPost, sessions+"/"+id+"/complete", withPix))
			order := "/orders/" + p.awaitWebhook(1).text("id")
			p.get(order).expectError(401, "identity_required", readOrders)
			p.proving(asAna, http.MethodGet, order, nil).expect("checkout_id", id)

			if format == oidc.Opaque {
				agent.Revoke(t, linked.RefreshToken)
				p.expectRefusedEverywhere(asAna, 401, "identity_required", invalid("The token is unknown, expired or revoked"))
			} else if !strings.Contains(s.log(), "goes on working until it expires") {
				t.Error("the operator is not told that revocation goes unseen")
			}
			s.expectNotLogged(linked.AccessToken, linked.RefreshToken, oidc.Secret, "ana@example.com")
		})
	}
}

func TestTheLinkedCustomerReachesTheShopAndOwnsTheCheckout(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.noteOnOrders("[customer.id, customer.email]")
	s.start()
	agent, p := s.startProvider(oidc.Opaque), s.newPlatform()
	key := newKey()
	s.reconfigure("identity_linking "+s.issuerSettings(agent.Provider, oidc.Opaque), p.block("linking_clients agent", "api_keys "+key))
	asBia := p.forBuyer(agent.Link(t, "bia", manageCheckouts).AccessToken)
	asCaio := byAPIKey(key).with("Authorization", "Bearer "+agent.Link(t, "caio", manageCheckouts).AccessToken)

	p.complete(p.ready()).expect("status", "complete_in_progress")
	s.expectNote(`[null,null]`)

	// The buyer in the body is Ana throughout: only a token says who has signed in.
	for _, created := range p.createEverywhere(asBia) {
		session := sessions + "/" + created.text("id")
		p.proving(asCaio, http.MethodGet, session, nil).expectProblems("not_found unrecoverable")
		p.proving(asCaio, http.MethodPut, session, ebook).expectProblems("not_found unrecoverable")
		p.proving(asCaio, http.MethodPost, session+"/complete", withPix).expectProblems("not_found unrecoverable")
		p.complete(created.text("id")).expect("status", "complete_in_progress")
		s.expectNote(`["bia","bia@example.com"]`)
	}

	s.pay(p.proving(asCaio, http.MethodPost, sessions+"/"+p.ready()+"/complete", withPix))
	s.expectNote(`["caio","caio@example.com"]`)
	order := p.awaitWebhook(1)
	p.proving(asCaio, http.MethodGet, "/orders/"+order.text("id"), nil).expect("checkout_id", order.text("checkout_id"))
	p.proving(asBia, http.MethodGet, "/orders/"+order.text("id"), nil).expectProblems("not_found unrecoverable")

	once := newKey()
	p.send(asBia(p.unsigned(http.MethodPost, sessions, ebook, once))).expect("status", "ready_for_complete")
	p.send(asCaio(p.unsigned(http.MethodPost, sessions, ebook, once))).expectError(409, "idempotency_conflict", "")
}
