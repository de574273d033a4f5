package agent

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
	"uuid"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

const maxResponseSize = 16 << 20

// BCP forbids following a redirect to a profile, and a signature does not survive one.
var client = &http.Client{
	Timeout:       time.Minute,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// ErrNotTheShops is the failure of a response's digest or signature.
var ErrNotTheShops = errors.New("the response is not the shop's")

// Refusal is a response that holds no resource.
type Refusal struct {
	Status int `json:"-"`
	// Code is empty if something other than a gateway answered.
	Code    protocol.Code `json:"code"`
	Content string        `json:"content"`
}

func (r *Refusal) Error() string {
	if r.Code == "" {
		return fmt.Sprintf("HTTP %d %s", r.Status, http.StatusText(r.Status))
	}
	return fmt.Sprintf("HTTP %d, %s: %s", r.Status, r.Code, r.Content)
}

// Write sends a signed write to a path under the shop's endpoint, and returns
// the checkout or cart from the verified response.
func (a *Agent) Write(ctx context.Context, method, path string, payload Object) (checkout Checkout, err error) {
	err = a.call(ctx, method, path, payload, &checkout)
	return checkout, err
}

// Checkout reads a checkout.
func (a *Agent) Checkout(ctx context.Context, id string) (checkout Checkout, err error) {
	err = a.call(ctx, http.MethodGet, "/checkout-sessions/"+url.PathEscape(id), nil, &checkout)
	return checkout, err
}

// Order reads an order.
func (a *Agent) Order(ctx context.Context, id string) (order Order, err error) {
	err = a.call(ctx, http.MethodGet, "/orders/"+url.PathEscape(id), nil, &order)
	return order, err
}

// Search returns the first page of the products that have the words, or with
// none, of all products.
func (a *Agent) Search(ctx context.Context, words string) ([]Product, error) {
	var page struct {
		Products []Product `json:"products"`
	}
	search := Object{"query": words}
	if words == "" {
		search = Object{"filters": Object{"price": Object{"min": 0}}}
	}
	err := a.call(ctx, http.MethodPost, "/catalog/search", search, &page)
	return page.Products, err
}

func (a *Agent) call(ctx context.Context, method, path string, payload Object, into any) error {
	request, err := a.signed(ctx, method, path, payload)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := a.shop.read(response, into); err != nil {
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	return nil
}

func (a *Agent) signed(ctx context.Context, method, path string, payload Object) (_ *http.Request, err error) {
	var body []byte
	if method != http.MethodGet {
		if body, err = json.Marshal(payload); err != nil {
			return nil, err
		}
	}
	return a.Sign(ctx, method, a.shop.Endpoint+path, body)
}

// Sign makes a request to any of the shop's endpoints. A write gets a new idempotency key.
func (a *Agent) Sign(ctx context.Context, method, address string, body []byte) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set(protocol.AgentHeader, fmt.Sprintf("profile=%q", a.ProfileURL))
	if method == http.MethodGet {
		return request, a.key.SignRequest(request, nil, "bcp-agent")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", uuid.New().String())
	return request, a.key.SignRequest(request, body, "bcp-agent", "idempotency-key")
}

func (s Shop) read(response *http.Response, into any) error {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseSize))
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		refusal := &Refusal{Status: response.StatusCode}
		_ = json.Unmarshal(body, refusal) // another server's body says nothing
		return refusal
	}
	if err := s.VerifyResponse(response, body); err != nil {
		return fmt.Errorf("%w: %w", ErrNotTheShops, err)
	}
	var outcome struct {
		ID  string `json:"id"`
		UCP struct {
			Status string `json:"status"`
		} `json:"ucp"`
		Messages []Message `json:"messages"`
	}
	if json.Unmarshal(body, &outcome) == nil && outcome.ID == "" && outcome.UCP.Status == "error" && len(outcome.Messages) > 0 {
		return &Refusal{Status: response.StatusCode, Code: protocol.Code(outcome.Messages[0].Code), Content: outcome.Messages[0].Content}
	}
	return json.Unmarshal(body, into)
}
