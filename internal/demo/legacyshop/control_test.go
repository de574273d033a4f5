package legacyshop_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

const patience = 10 * time.Second

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("waited in vain")
	}
	return value
}

func TestTheBackOfficeChangesAnOrderAndTellsOnce(t *testing.T) {
	heard := make(chan string, 8)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		heard <- fmt.Sprintf("%s %s %s", r.Method, body, r.Header.Get("X-Assinatura"))
		w.WriteHeader(http.StatusInternalServerError)
	}))
	defer gateway.Close()
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(`{"pedido":"1001"}`))
	webhook := fmt.Sprintf(`POST {"pedido":"1001"} %x`, mac.Sum(nil))

	s := start(t)
	s.SetWebhookURL(gateway.URL)
	s.placeVase()
	s.expect("POST /api/pedidos/1001/pagar", payment, `{"ok":true}`)
	for _, step := range []struct{ change, want string }{
		{`{"status":"shipped","tracking":"AB1BR"}`, `{"situacao":"ENVIADO","link_rastreio":"https://rastreio.example/AB1BR"}`},
		{`{"status":"refunded","nfe_key":"3526"}`, `{"situacao":"ESTORNADO","rastreio":"AB1BR","chave_nfe":"3526"}`},
	} {
		s.expectStatus(http.StatusOK, "POST /control/orders/1001", step.change)
		if got := receive(t, heard); got != webhook {
			t.Errorf("heard %s, want %s", got, webhook)
		}
		// A payment that is told again does not turn the order back.
		s.expect("POST /api/pedidos/1001/pagar", payment, `{"ok":true,"pedido":`+step.want+`}`)
	}
	s.expect("POST /api/pedidos/1001/pagar", "transacao=E2&valor=1", `{"ok":false,"erro":"PEDIDO_CANCELADO"}`)
	s.Close()
	if len(heard) > 0 {
		t.Errorf("heard %d webhooks too many", len(heard))
	}
}

func TestTheCatalogCanBeChanged(t *testing.T) {
	s := start(t)
	s.expectStatus(http.StatusOK, "POST /control/products/camiseta", `{"price":0}`)
	s.expectStatus(http.StatusOK, "POST /control/products/ebook", `{"stock":0}`)
	s.expectStatus(http.StatusOK, "POST /control/products/esgotado", `{"stock":1}`)
	s.expect("POST /api/orcamento",
		`{"itens":[{"codigo":"camiseta-m","qtd":1},{"codigo":"ebook","qtd":1},{"codigo":"esgotado","qtd":1}]}`,
		`{"itens":[{"preco":"R$ 0,00"},{"preco":"R$ 50,00"}],"recusados":[{"codigo":"ebook"}]}`)
}

func TestControlsRefuseMistakes(t *testing.T) {
	s := start(t)
	s.placeVase()
	s.expectStatus(http.StatusNotFound, "POST /control/orders/7", `{"status":"paid"}`)
	s.expectStatus(http.StatusNotFound, "POST /control/products/nada", `{"price":1}`)
	for _, c := range [][2]string{
		{"orders/1001", `{"status":"PAGO"}`},
		{"products/vaso", `{"preco":1}`},
		{"products/vaso", `{"stock":-1}`},
		{"products/vaso", `{"price":9223372036854775807}`},
		{"faults", `{"operation":"refund","mode":"error"}`},
		{"faults", `{"operation":"place","mode":"slow"}`},
		{"faults", `{"operation":"place","mode":"error","times":-1}`},
	} {
		s.expectStatus(http.StatusBadRequest, "POST /control/"+c[0], c[1])
	}
}

func (s shop) arm(operation, mode string, times int) {
	s.t.Helper()
	s.expectStatus(http.StatusOK, "POST /control/faults", fmt.Sprintf(`{"operation":%q,"mode":%q,"times":%d}`, operation, mode, times))
}

func TestEveryOperationFailsInEveryMode(t *testing.T) {
	const untouched = `[{"status":"held"}]`
	for operation, c := range map[string]struct{ route, body, effect string }{
		"quote":     {"POST /api/orcamento", `{}`, untouched},
		"find":      {"GET /api/pedidos?referencia=ref-1", "", untouched},
		"order":     {"GET /api/pedidos/1001", "", untouched},
		"place":     {"POST /api/pedidos", `{` + buyer + `,"itens":[{"codigo":"ebook","qtd":1}]}`, `[{},{"total":1999}]`},
		"mark_paid": {"POST /api/pedidos/1001/pagar", payment, `[{"status":"paid"}]`},
		"cancel":    {"POST /api/pedidos/1001/cancelar", "", `[{"status":"canceled"}]`},
	} {
		t.Run(operation+"/error", func(t *testing.T) {
			s := start(t)
			s.placeVase()
			s.arm(operation, "error", 2)
			s.expectStatus(http.StatusServiceUnavailable, c.route, c.body)
			s.expectStatus(http.StatusServiceUnavailable, c.route, c.body)
			s.expect("GET /control/orders", "", untouched)
			s.expect(c.route, c.body, `{"ok":true}`)
		})
		for _, mode := range []string{"drop_reply", "hang"} {
			t.Run(operation+"/"+mode, func(t *testing.T) {
				s := start(t)
				s.placeVase()
				s.arm(operation, mode, 1)
				failed := s.sendInBackground(t.Context(), c.route, c.body)
				if mode == "hang" {
					select {
					case err := <-failed:
						t.Fatalf("the call ended by itself: %v", err)
					case <-time.After(30 * time.Millisecond):
					}
					s.Close()
				}
				if receive(t, failed) == nil {
					t.Error("the call was answered")
				}
				s.expect("GET /control/orders", "", c.effect)
				s.expect(c.route, c.body, `{"ok":true}`)
			})
		}
	}
}

func (s shop) sendInBackground(ctx context.Context, route, body string) <-chan error {
	result := make(chan error, 1)
	go func() {
		_, _, err := s.try(ctx, route, body)
		result <- err
	}()
	return result
}

func TestZeroTimesClearsAFault(t *testing.T) {
	s := start(t)
	s.arm("place", "error", 100)
	s.arm("place", "error", 0)
	s.placeVase()
}

func TestAHangTakesEffectFirstAndEndsWhenTheClientLeaves(t *testing.T) {
	s := start(t)
	s.arm("place", "hang", 1)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	s.sendInBackground(ctx, "POST /api/pedidos", vaseOrder)
	for began := time.Now(); len(s.Orders()) == 0; time.Sleep(time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatal("the order was not placed")
		}
	}
	leave()

	// The server closes only once its handlers have returned.
	closed := make(chan struct{})
	go func() {
		s.server.Close()
		close(closed)
	}()
	receive(t, closed)
}
