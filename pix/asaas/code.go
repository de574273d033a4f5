package asaas

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
)

type code struct {
	text      string
	expiresAt time.Time
}

// code returns a payable charge's BR Code.
func (c *Client) code(ctx context.Context, id string) (code, error) {
	if known, ok := c.codes.get(id); ok {
		return known, nil
	}
	answer, err := c.api.Send(ctx, rest.Call{Purpose: "reading the BR Code", Method: http.MethodGet, Path: "/payments/" + id + "/pixQrCode"})
	if err != nil {
		return code{}, err
	}
	if answer.IsRejection() {
		return code{}, answer.Fail(commerce.NothingHappened, "if this lasts, check that the account is approved and has a Pix key")
	}
	var reply struct {
		Payload    string `json:"payload"`
		Expiration string `json:"expirationDate"`
	}
	if err := answer.Decode(&reply); err != nil {
		return code{}, err
	}
	if err := brcode.Check(reply.Payload); err != nil {
		return code{}, answer.Untrusted(err)
	}
	// An unreadable date is the safe "never": the charge then has to be deleted.
	expiresAt, _ := time.ParseInLocation(time.DateTime, reply.Expiration, calendar.Brasilia)
	fresh := code{reply.Payload, expiresAt}
	c.codes.put(id, fresh)
	return fresh, nil
}

// codeCache keeps a poll to one call.
type codeCache struct {
	mu   sync.Mutex
	byID map[string]code
}

const mostCodes = 2000

func (cache *codeCache) get(id string) (code, bool) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	known, ok := cache.byID[id]
	return known, ok
}

func (cache *codeCache) put(id string, fresh code) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.byID == nil || len(cache.byID) >= mostCodes {
		cache.byID = map[string]code{}
	}
	cache.byID[id] = fresh
}
