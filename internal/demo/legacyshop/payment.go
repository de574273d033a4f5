package legacyshop

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/pix/brcode"
)

// The tokens that the shop's own card gateway knows. It declines any other. A cryptogram
// shows that 3-D Secure has been run already, and spares TokenChallenged its challenge.
const (
	TokenApproved   = "success_token"
	TokenDeclined   = "fail_token"
	TokenChallenged = "challenge_token"
)

// challenge is an issuer's check that waits for the buyer.
type challenge struct {
	order     *placedOrder
	returnURL string
}

func (s *Shop) routePayments() {
	s.routes.Handle("POST /api/pedidos/{numero}/cartao", s.api(opMarkPaid, s.chargeCard))
	s.routes.Handle("POST /api/pedidos/{numero}/pix", s.api(opOrder, s.onOrder(issuePix)))
	s.routes.Handle("POST /api/pedidos/{numero}/estornos", s.api(opOrder, s.onOrder(recordRefund)))
	s.routes.Handle("POST /api/pedidos/{numero}/recados", s.api(opOrder, s.onOrder(addMemo)))
	s.routes.HandleFunc("GET /3ds/{id}", showChallenge)
	s.routes.HandleFunc("POST /3ds/{id}", s.endChallenge)
}

func (s *Shop) chargeCard(r *http.Request, body []byte) any {
	var challengeURL string
	reply := s.onOrder(func(order *placedOrder, body []byte) *refusal {
		form, _ := url.ParseQuery(string(body))
		switch token := form.Get("token"); {
		case order.Status != StatusHeld:
			return refuse(errNotWaiting)
		case token == TokenApproved, token == TokenChallenged && form.Get("criptograma") != "":
			order.payByCard()
		case token == TokenChallenged:
			id := rand.Text()
			s.challenges[id], challengeURL = challenge{order, form.Get("retorno")}, "http://"+r.Host+"/3ds/"+id
		default:
			return refuse(errDeclined)
		}
		return nil
	})(r, body)
	if challengeURL != "" {
		return map[string]any{"ok": true, "autenticar": challengeURL}
	}
	return reply
}

func (o *placedOrder) payByCard() {
	o.Status, o.PaymentID, o.PaymentAmount = StatusPaid, "CARTAO"+o.ID, commerce.Money(o.Total).String()
}

func showChallenge(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, `<!DOCTYPE html><html lang="pt-BR"><title>Banco de demonstração</title><form method="post">`,
		`<p>Você reconhece esta compra?</p><button name="resposta" value="sim">Sim</button> <button name="resposta" value="nao">Não</button></form>`)
}

func (s *Shop) endChallenge(w http.ResponseWriter, r *http.Request) {
	passed := r.FormValue("resposta") == "sim"
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting, found := s.challenges[r.PathValue("id")]
	if !found {
		http.NotFound(w, r)
		return
	}
	delete(s.challenges, r.PathValue("id"))
	switch order := waiting.order; {
	case order.Status != StatusHeld:
	case passed:
		order.payByCard()
	default:
		order.cancel(s.catalog)
	}
	s.notify(waiting.order.ID)
	http.Redirect(w, r, waiting.returnURL, http.StatusSeeOther)
}

// issuePix stands for the shop's own PSP. The back office's control pays it.
func issuePix(order *placedOrder, _ []byte) *refusal {
	code, err := brcode.Dynamic("pix.loja.example/"+order.ID, "LOJA EXEMPLO", "SAO PAULO")
	if err != nil || order.Status != StatusHeld {
		return refuse(errNotWaiting)
	}
	order.pixCode = code
	return nil
}

// recordRefund, like placing, does what it is told as often as it is told.
func recordRefund(order *placedOrder, body []byte) *refusal {
	form, _ := url.ParseQuery(string(body))
	amount, err := commerce.ParseDecimal(strings.ReplaceAll(form.Get("valor"), ",", "."))
	if err != nil || amount <= 0 || order.Refunded+int64(amount) > order.Total {
		return refuse(errMalformed)
	}
	order.refundIDs, order.Refunded = append(order.refundIDs, form.Get("codigo")), order.Refunded+int64(amount)
	if order.Refunded == order.Total && order.Status != StatusCanceled {
		order.Status = StatusRefunded
	}
	return nil
}
