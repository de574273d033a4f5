package mercadopago

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

const (
	searching = "searching payments"
	pageSize  = 100
	// longestRange keeps a search short of the API's limits on dates and on rows.
	longestRange = 7 * 24 * time.Hour
)

// Receipts lists the gateway's payments by this client's way to pay. Mercado Pago
// searches the last twelve months.
func (c *Client) Receipts(ctx context.Context, from, to time.Time) (receipts []psp.Receipt, _ error) {
	seen := map[rest.ID]bool{}
	for start := from; start.Before(to); start = start.Add(longestRange) {
		end := start.Add(min(to.Sub(start), longestRange))
		found, err := c.search(ctx, url.Values{
			"range": {"date_approved"}, "sort": {"date_approved"},
			"begin_date": {start.In(calendar.Brasilia).Format(TimeLayout)}, "end_date": {end.In(calendar.Brasilia).Format(TimeLayout)},
		})
		if err != nil {
			return nil, err
		}
		for _, p := range found {
			if p.paid() && !seen[p.ID] && !p.ApprovedAt.Before(from) && p.ApprovedAt.Before(to) {
				seen[p.ID] = true
				receipts = append(receipts, psp.Receipt{Charge: psp.ChargeKey{Reference: p.Reference, ID: string(p.ID)}, Payment: p.money()})
			}
		}
	}
	return receipts, nil
}

// search returns the matches that are the gateway's, oldest first.
func (c *Client) search(ctx context.Context, query url.Values) (found []payment, _ error) {
	query.Set("criteria", "asc")
	query.Set("limit", strconv.Itoa(pageSize))
	for offset := 0; ; {
		query.Set("offset", strconv.Itoa(offset))
		var page struct {
			Paging *struct {
				Total int `json:"total"`
			} `json:"paging"`
			Results []jsontext.Value `json:"results"`
		}
		if err := c.api.Get(ctx, searching, "/v1/payments/search", query, &page); err != nil {
			return nil, err
		}
		if page.Paging == nil {
			return nil, rest.Nonsense(searching, errors.New("the reply is not a list of payments; check base_url"))
		}
		for _, result := range page.Results {
			p, err := rest.DecodeOurs[payment](result, "external_reference")
			if err == nil && p != nil && p.method() == c.method {
				found, err = append(found, *p), p.check(p.Reference)
			}
			if err != nil {
				return nil, rest.Nonsense(searching, err)
			}
		}
		if offset += len(page.Results); offset >= page.Paging.Total || len(page.Results) == 0 {
			return found, nil
		}
	}
}
