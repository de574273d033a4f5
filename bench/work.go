package main

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"uuid"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

type object = agent.Object

// basket has distinct items, and what they come to.
type basket struct {
	items []commerce.Item
	total commerce.Money
}

var twoLines = basket{[]commerce.Item{{ID: "cafe-500g", Quantity: 2}, {ID: "camiseta-m", Quantity: 1}}, 2*3990 + 5990}

func (b basket) checkout() object {
	var lines []object
	for _, item := range b.items {
		lines = append(lines, object{"item": object{"id": item.ID}, "quantity": item.Quantity})
	}
	return object{"line_items": lines, "buyer": object{"first_name": "Ana", "last_name": "Silva", "email": "ana@example.com"}}
}

func has(status int, texts ...string) check {
	return func(response *http.Response, body []byte) error {
		if response.StatusCode != status {
			return fmt.Errorf("the status is not %d", status)
		}
		for _, text := range texts {
			if !bytes.Contains(body, []byte(text)) {
				return fmt.Errorf("the reply lacks %s", text)
			}
		}
		return nil
	}
}

// priced checks that a checkout has the basket's total and, if one was asked for, its id.
func (b basket) priced(status int) check {
	total := fmt.Sprintf(`"display_text":"Total","amount":%d}`, int64(b.total))
	return func(response *http.Response, body []byte) error {
		_, id, _ := strings.Cut(response.Request.URL.Path, "/chk_")
		return has(status, `"id":"chk_`+id, total)(response, body)
	}
}

// priced also checks the shop's signature.
func (g gateway) priced(status int, b basket) check {
	hasTotal := b.priced(status)
	return func(response *http.Response, body []byte) error {
		return errors.Join(hasTotal(response, body), g.shop.VerifyResponse(response, body))
	}
}

func encoded(value any) []byte {
	body, _ := json.Marshal(value) // plain data
	return body
}

// relay has a server pass on the very call by which the gateway prices two lines.
func (l *lab) relay(name string, s *server) work {
	body := encoded(object{"itens": []object{{"codigo": "cafe-500g", "qtd": 2}, {"codigo": "camiseta-m", "qtd": 1}}})
	return work{name: name, server: s, more: 4, check: has(http.StatusOK, `"total":"R$ 139,70"`), request: func() (*http.Request, error) {
		request, err := http.NewRequest(http.MethodPost, s.url+"/api/orcamento", bytes.NewReader(body))
		if err == nil {
			request.Header = http.Header{"Content-Type": {"application/json"}, "X-Token": {l.shopToken}}
		}
		return request, err
	}}
}

func (l *lab) create(name string, g gateway, b basket) work {
	body := encoded(b.checkout())
	return work{name: name, server: g.server, check: g.priced(http.StatusCreated, b), request: func() (*http.Request, error) {
		return g.buyer.Sign(l.ctx, http.MethodPost, g.shop.Endpoint+"/checkout-sessions", body)
	}}
}

// unsigned keeps the idempotency key.
func unsigned(w work) work {
	signed := w.request
	w.request = func() (*http.Request, error) {
		request, err := signed()
		if err == nil {
			for _, name := range []string{"Signature", "Signature-Input", "Content-Digest"} {
				request.Header.Del(name)
			}
		}
		return request, err
	}
	return w
}

// get reads many checkouts in turn.
func (l *lab) get(name string, g gateway) work {
	const most = 1000
	var (
		ids  []string
		turn int
	)
	return work{name: name, server: g.server, check: g.priced(http.StatusOK, twoLines), request: func() (*http.Request, error) {
		if len(ids) < most {
			created, err := g.buyer.Write(l.ctx, http.MethodPost, "/checkout-sessions", twoLines.checkout())
			if err != nil {
				return nil, err
			}
			ids = append(ids, created.ID)
		}
		turn++
		return g.buyer.Sign(l.ctx, http.MethodGet, g.shop.Endpoint+"/checkout-sessions/"+ids[turn%len(ids)], nil)
	}}
}

func (l *lab) call(name string, g gateway, transport protocol.Transport, method string, params func() object) work {
	return work{name: name, server: g.server, check: g.priced(http.StatusOK, twoLines), request: func() (*http.Request, error) {
		body := encoded(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params()})
		request, err := g.buyer.Sign(l.ctx, http.MethodPost, g.url+protocol.BCP.Path(transport), body)
		if err == nil {
			request.Header.Set("Accept", "application/json, text/event-stream")
			request.Header.Set("A2A-Version", "1.0")
			request.Header.Set("A2A-Extensions", "https://bcp.dev.br/draft/specification/reference")
		}
		return request, err
	}}
}

func (l *lab) createByMCP(name string, g gateway) work {
	return l.call(name, g, protocol.MCP, "tools/call", func() object {
		meta := object{"ucp-agent": object{"profile": g.buyer.ProfileURL}}
		return object{"name": "create_checkout", "arguments": object{"meta": meta, "checkout": twoLines.checkout()}}
	})
}

func (l *lab) createByA2A(name string, g gateway) work {
	data := twoLines.checkout()
	data["action"] = "create_checkout"
	return l.call(name, g, protocol.A2A, "SendMessage", func() object {
		return object{"message": object{"messageId": uuid.New().String(), "role": "ROLE_USER", "parts": []object{{"data": data}}}}
	})
}

// homePage is a visitor's request for the storefront.
func homePage(name string, s *server) work {
	return work{name: name, server: s, more: 4, check: has(http.StatusOK, "Café Torrado"), request: func() (*http.Request, error) {
		return http.NewRequest(http.MethodGet, s.url+"/", nil)
	}}
}
