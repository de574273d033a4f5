package console

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

// In Brasília it is still Monday, 2 March.
var evening = time.Date(2026, time.March, 3, 1, 30, 0, 0, time.UTC)

func newConsole() *Console {
	return New(slog.New(slog.DiscardHandler), func() time.Time { return evening })
}

// having is a shop whose overview has days that end with these.
func having(overview store.Overview, last ...store.Takings) Finder {
	return func(context.Context, string) (Shop, error) {
		return Shop{ID: "loja", Name: "Loja Exemplo", Overview: func(_ context.Context, scope store.OverviewScope) (store.Overview, error) {
			overview.Days = append(make([]store.Takings, scope.Days-len(last)), last...)
			return overview, nil
		}}, nil
	}
}

func ask(c *Console, method, target, login string, find Finder) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	c.Serve(w, httptest.NewRequest(method, target, nil), login, find)
	return w
}

func show(t *testing.T, target string, find Finder, texts ...string) string {
	t.Helper()
	w := ask(newConsole(), http.MethodGet, target, "ana", find)
	_, body, _ := strings.Cut(w.Body.String(), "<body>")
	for _, text := range texts {
		if w.Code != http.StatusOK || !strings.Contains(body, text) {
			t.Fatalf("want %q; got HTTP %d\n%s", text, w.Code, body)
		}
	}
	return body
}

func TestEveryAnswerIsLockedDownAndARefusalNamesItsCause(t *testing.T) {
	failing := func(err error) Finder { return func(context.Context, string) (Shop, error) { return Shop{}, err } }
	unreadable := func(context.Context, string) (Shop, error) {
		return Shop{Overview: func(context.Context, store.OverviewScope) (store.Overview, error) {
			return store.Overview{}, errors.New("db.internal refused")
		}}, nil
	}
	for _, test := range []struct {
		method, target, login string
		find                  Finder
		status                int
		says                  string
	}{
		{"GET", "/", "ana", having(store.Overview{}), 200, "Nenhum pedido ainda"},
		{"HEAD", "/?dias=30", "ana", having(store.Overview{}), 200, ""},
		{"GET", "/", "", nil, 403, "Put basic_auth"},
		{"POST", "/", " ", nil, 403, "Put basic_auth"},
		{"POST", "/", "ana", nil, 405, "só de consulta"},
		{"GET", "/?dias=90", "ana", nil, 400, "7 ou 30 dias"},
		{"GET", "/", "<b>", failing(ErrNoShop), 403, "O login &lt;b&gt; não"},
		{"GET", "/", "ana", failing(errors.New("db.internal refused")), 503, "Tente novamente"},
		{"GET", "/", "ana", unreadable, 503, "Tente novamente"},
	} {
		w := ask(newConsole(), test.method, test.target, test.login, test.find)
		if body := w.Body.String(); w.Code != test.status || !strings.Contains(body, test.says) || strings.Contains(body, "db.internal") {
			t.Errorf("%s %s as %q: HTTP %d\n%s", test.method, test.target, test.login, w.Code, body)
		}
		header := w.Header()
		if !strings.HasPrefix(header.Get("Cache-Control"), "no-store") || !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'; style-src 'sha256-") ||
			(header.Get("Retry-After") != "") != (test.status == 503) || (header.Get("Allow") != "") != (test.status == 405) {
			t.Errorf("HTTP %d has the headers %v", w.Code, header)
		}
	}
}

func TestStrangersCannotFillTheLog(t *testing.T) {
	var log bytes.Buffer
	c := New(slog.New(slog.NewTextHandler(&log, nil)), time.Now)
	for range 3 {
		ask(c, http.MethodGet, "/", "", nil)
	}
	if strings.Count(log.String(), "basic_auth") != 1 {
		t.Errorf("the log has\n%s", &log)
	}
}

func TestDaysAreThoseOfBrasilia(t *testing.T) {
	if from := scopeOf(evening, 7).From; !from.Equal(time.Date(2026, time.February, 24, 3, 0, 0, 0, time.UTC)) {
		t.Errorf("a week starts at %s", from)
	}
	find := having(store.Overview{}, store.Takings{Orders: 1000, Sold: 150000, Refunded: 50000}, store.Takings{Orders: 1, Sold: 1999})
	show(t, "/", find, "De 24/02 a 02/03", "02/03 às 22:30", "seg 02/03: R$ 19,99 em 1 pedido<", "<b>1.001</b>", "<b>R$ 1.519,99</b>", "<b>R$ 1.019,99</b>", "R$ 1,52", "R$ 1,5 mil")
	show(t, "/?dias=30", find, "De 01/02 a 02/03")
}

func TestFiguresOfAPartOfThePeriodSaySo(t *testing.T) {
	part := store.Overview{DaysFrom: evening.Add(-24 * time.Hour), FunnelsFrom: evening.Add(-time.Hour)}
	body := show(t, "/", having(part, store.Takings{Orders: 1, Sold: 1}), "só a partir de 01/03 às 22:30", "abertos a partir de 02/03 às 21:30", `"row">01/03`)
	if strings.Contains(body, "28/02") {
		t.Error("a day that was not read is shown as one with no sale")
	}
}

func TestOrdersAndCasesShowNoBuyerAndNoSecret(t *testing.T) {
	a := &store.Attempt{
		Reference: "txid1", Amount: 5000, Returned: 1000, StartedAt: evening.AddDate(-1, 0, 0), ShopOrderLabel: "<i>7</i>",
		ShopOrderURL: "https://loja.example/?key=PRIVATE", Code: "PRIVATE", ChargeID: "PRIVATE", PaymentID: "PRIVATE",
	}
	c := &store.Checkout{
		ID: "chk_PRIVATE", Link: "PRIVATE", Terms: commerce.Terms{Buyer: commerce.Buyer{FirstName: "PRIVATE", Email: "PRIVATE"}},
		Order: &store.Order{ID: "PRIVATE", URL: a.ShopOrderURL, Events: []commerce.OrderEvent{{Status: commerce.OrderShipped, Note: "PRIVATE"}}},
		Quote: commerce.Quote{Items: []commerce.QuotedItem{{Title: "Esgotado"}, {Title: "Caf\xe9 <b>", Quantity: 2}, {Title: "Vaso", Quantity: 1}}},
	}
	body := show(t, "/", having(store.Overview{
		Orders: []store.Named{{Checkout: c, Attempt: a}}, Tests: store.Takings{Orders: 2, Sold: 3998},
		Troubles: []store.Trouble{
			{Kind: "webhook_abandoned", Count: 1001, Listed: []store.TroubledPurchase{{RaisedAt: evening, Attempt: a}}},
			{Kind: "payment_disputed", Count: 1, Listed: []store.TroubledPurchase{{RaisedAt: evening}}},
			{Kind: "of_a_newer_node", Count: 2},
		},
	}), "Pedido &lt;i&gt;7", "2 × Caf\uFFFD &lt;b&gt;</bdi> e mais 1 item", "Enviado", "02/03/2025 às 22:30", "R$ 10,00", "txid1",
		"mais de 1.000 casos", "do tipo of_a_newer_node", "2 pedidos de teste")
	if strings.Contains(body, "PRIVATE") || strings.Index(body, "Pagamento contestado") > strings.Index(body, "Agente não foi avisado") {
		t.Errorf("something private is shown, or the urgent case is not first:\n%s", body)
	}
}

func TestOneOverviewIsReadAtATimeAndSharedWithinItsShop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, begun, goOn := newConsole(), make(chan string, 8), make(chan struct{})
		find := func(_ context.Context, login string) (Shop, error) {
			id := login[:1]
			return Shop{ID: id, Name: "Loja " + id, Overview: func(_ context.Context, scope store.OverviewScope) (store.Overview, error) {
				begun <- id
				<-goOn
				return store.Overview{Days: make([]store.Takings, scope.Days)}, nil
			}}, nil
		}
		var askers sync.WaitGroup
		for _, login := range []string{"a1", "a2", "a3", "b1", "b2"} {
			askers.Go(func() {
				if body := ask(c, http.MethodGet, "/", login, find).Body.String(); !strings.Contains(body, ">Loja "+login[:1]+"<") || !strings.Contains(body, ">"+login+"<") {
					t.Errorf("%s is shown another's shop or login", login)
				}
			})
		}
		synctest.Wait()
		atOnce := len(begun)
		close(goOn)
		if askers.Wait(); atOnce != 1 || len(begun) != 2 {
			t.Errorf("%d were read at once, and %d in all", atOnce, len(begun))
		}
	})
}
