package legacyshop_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

const wineForm = "itens=vinho:2&cupom=DEZ&ref=ref-1&nome=Ana&email=ana@example.com&cep=01310-100&endereco=Av.+Paulista,+1000&frete=sedex&maior=sim"

// submit posts a form as a browser does, and returns the path that it ends at.
func (s shop) submit(path, form string, status int, texts ...string) string {
	s.t.Helper()
	response, err := s.server.Client().Post(s.server.URL+path, "application/x-www-form-urlencoded", strings.NewReader(form))
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	if response.StatusCode != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(string(page), text) }) {
		s.t.Fatalf("%s %s: want %d with %q, got %d:\n%s", path, form, status, texts, response.StatusCode, page)
	}
	return response.Request.URL.Path
}

func TestTheCheckoutAsksOnlyWhatTheCartNeeds(t *testing.T) {
	s := start(t)
	for items, want := range map[string]string{
		"esgotado": "", "ebook": "nome email", "vaso": "nome email cep endereco frete", "vinho": "nome email cep endereco frete maior",
	} {
		page := s.expectStatus(http.StatusOK, "GET /carrinho?itens="+items, "")
		asked := slices.DeleteFunc(strings.Fields("nome email cep endereco frete maior"), func(name string) bool {
			return !strings.Contains(page, `name="`+name+`"`)
		})
		if strings.Join(asked, " ") != want {
			t.Errorf("for %s the page asks for %q, want %q", items, asked, want)
		}
	}
}

func TestAnOrderIsMadeAndPaidInTheStorefront(t *testing.T) {
	s, notified := start(t), make(chan string, 2)
	gateway := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		notified <- string(body)
	}))
	defer gateway.Close()
	s.SetWebhookURL(gateway.URL)

	page := s.submit("/carrinho", wineForm, http.StatusOK, `id="pagar"`, "R$ 173,82")
	s.expect("GET /control/orders", "", `[{"id":"1001","status":"held","total":17382}]`)
	if stock := s.Stock("vinho"); stock != 998 {
		t.Errorf("the stock is %d", stock)
	}
	s.submit("/pedido/1001", "", http.StatusNotFound)
	s.submit(page, "", http.StatusOK, "Pedido pago")
	if body := <-notified; body != `{"pedido":"1001"}` {
		t.Errorf("the webhook is %s", body)
	}
	s.expect("GET /api/pedidos?referencia=ref-1", "", `{"pedidos":[{"numero":"1001","situacao":"PAGO"}]}`)
}

func TestACanceledOrderCannotBePaidInTheStorefront(t *testing.T) {
	s := start(t)
	page := s.submit("/carrinho", "itens=ebook&nome=Ana&email=ana@example.com", http.StatusOK)
	s.expect("POST /api/pedidos/1001/cancelar", "", `{"ok":true}`)
	s.submit(page, "", http.StatusOK, "Pedido cancelado")
	if status := s.Orders()[0].Status; status != legacyshop.StatusCanceled {
		t.Errorf("the order is %s", status)
	}
}

func TestTheCheckoutSaysWhatIsWrongAndKeepsTheRest(t *testing.T) {
	s := start(t)
	for _, c := range []struct{ field, value, want string }{
		{"nome", " ", "Informe o nome"},
		{"cep", "69900-000", "Não há entrega"},
		{"frete", "drone", "Não há entrega"},
		{"endereco", "", "Informe o endereço"},
		{"maior", "", "Confirme que"},
		{"itens", "ebook,vaso:2", "sem estoque"},
	} {
		form, _ := url.ParseQuery(wineForm)
		form.Set(c.field, c.value)
		s.submit("/carrinho", form.Encode(), http.StatusUnprocessableEntity, c.want, `value="ana@example.com"`, `value="ref-1"`, `value="DEZ"`)
	}
	s.submit("/carrinho", "itens=%zz", http.StatusBadRequest)
	s.expect("GET /control/orders", "", `[]`)
}

func TestTheAPIQuotesWineButNeitherListsNorSellsIt(t *testing.T) {
	s := start(t)
	const wine = `"itens":[{"codigo":"vinho","qtd":1}]`
	s.expect("POST /api/orcamento", "{"+wine+"}", `{"maioridade":true,"itens":[{"nome":"Vinho Tinto 750ml","preco":"R$ 79,90"}]}`)
	s.expect("POST /api/pedidos", "{"+wine+","+buyer+`,"endereco":{"uf":"SP"},"frete":"pac"}`, `{"erro":"MAIORIDADE"}`)
	s.expect("GET /api/produtos?codigo=vinho", "", `{"produtos":[]}`)
}
