package bacen

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/psp/rest"
	"github.com/caddybcp/caddy-bcp/psp"
)

const (
	// longestPeriod keeps each query below Banco do Brasil's limit of five days.
	longestPeriod = 4 * 24 * time.Hour
	// pageSize is the API's default, and so the one size that every PSP takes.
	pageSize = 100
	// clockSkew is how far ahead of ours the PSP's clock may be.
	clockSkew = 5 * time.Minute
)

// No payment is older than Pix.
var pixLaunch = time.Date(2020, time.November, 1, 0, 0, 0, 0, time.UTC)

// Receipts lists the payments to the Pix key, from one time up to but not
// including another, oldest first.
func (c *Client) Receipts(ctx context.Context, from, to time.Time) ([]psp.Receipt, error) {
	first := slices.MaxFunc([]time.Time{from, pixLaunch}, time.Time.Compare)
	last := slices.MinFunc([]time.Time{to, c.host.Now().Add(clockSkew)}, time.Time.Compare)
	// The API takes whole seconds and includes both ends, so periods overlap.
	last = last.Truncate(time.Second).Add(time.Second)
	var receipts []psp.Receipt
	seen := map[string]bool{}
	for start := first.Truncate(time.Second); start.Before(last); start = start.Add(longestPeriod) {
		transfers, err := c.listTransfers(ctx, start, start.Add(min(longestPeriod, last.Sub(start))))
		if err != nil {
			return nil, err
		}
		for _, received := range transfers {
			if seen[received.EndToEndID] || !c.isForTheGateway(received) || received.isOutside(from, to) {
				continue
			}
			payment, err := c.parsePayment(received, received.TxID)
			if err != nil {
				return nil, answer{purpose: listPurpose}.untrusted(err)
			}
			seen[payment.ID] = true
			receipts = append(receipts, psp.Receipt{Charge: psp.ChargeKey{Reference: received.TxID, ID: received.TxID}, Payment: payment})
		}
	}
	slices.SortStableFunc(receipts, func(a, b psp.Receipt) int { return a.PaidAt.Compare(b.PaidAt) })
	return receipts, nil
}

// isForTheGateway leaves out the account's other keys and other systems.
func (c *Client) isForTheGateway(received transfer) bool {
	return rest.IsGatewayID(received.TxID) && (received.Key == "" || c.isOurKey(received.Key))
}

// isOutside is false for an unreadable time: the PSP has put it in the period.
func (t transfer) isOutside(from, to time.Time) bool {
	at, err := t.Time.time()
	return err == nil && (at.Before(from) || !at.Before(to))
}

const listPurpose = "listing the payments"

type transferPage struct {
	Parameters struct {
		Paging struct {
			Pages scalar `json:"quantidadeDePaginas"`
		} `json:"paginacao"`
	} `json:"parametros"`
	Transfers list[transfer] `json:"pix"`
}

// listTransfers reads every page of one period.
func (c *Client) listTransfers(ctx context.Context, start, end time.Time) ([]transfer, error) {
	var transfers []transfer
	seen := map[string]bool{}
	for number := 0; ; number++ {
		answer, err := c.send(ctx, call{purpose: listPurpose, method: http.MethodGet, path: "/pix", query: url.Values{
			"inicio":                   {start.UTC().Format(time.RFC3339)},
			"fim":                      {end.UTC().Format(time.RFC3339)},
			"paginacao.paginaAtual":    {strconv.Itoa(number)},
			"paginacao.itensPorPagina": {strconv.Itoa(pageSize)},
		}})
		switch {
		case err != nil:
			return nil, err
		case number == 0 && (answer.saysMissing() || answer.Status == http.StatusNoContent):
			return nil, nil
		case !answer.ok():
			return nil, answer.failure()
		}
		var page transferPage
		if err := decode(answer.Body, &page); err != nil {
			return nil, answer.untrusted(fmt.Errorf("the reply is not a list of payments: %w", err))
		}
		pages, err := strconv.Atoi(string(page.Parameters.Paging.Pages))
		if err != nil {
			return nil, answer.untrusted(errors.New("the reply does not count its pages"))
		}
		known := len(seen)
		for _, received := range page.Transfers {
			seen[received.EndToEndID] = true
		}
		if pages > 1 && len(seen) == known {
			return nil, answer.untrusted(fmt.Errorf("page %d of %d has no new payment", number+1, pages))
		}
		if transfers = append(transfers, page.Transfers...); number+1 >= pages {
			return transfers, nil
		}
	}
}
