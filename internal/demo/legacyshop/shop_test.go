package legacyshop_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
)

const (
	token  = "token-of-the-test"
	secret = "secret-of-the-test"

	buyer     = `"cliente":{"nome":"Ana Lima","email":"ana@example.com"}`
	vaseOrder = `{"referencia":"ref-1",` + buyer + `,"endereco":{"uf":"SP"},"itens":[{"codigo":"vaso","qtd":1}],"frete":"pac"}`
	payment   = "transacao=E1&valor=115.00"
)

// shop is a running shop and a client of it.
type shop struct {
	*legacyshop.Shop
	t      *testing.T
	server *httptest.Server
	token  string
}

func start(t *testing.T) shop {
	s := legacyshop.New(legacyshop.Options{Token: token, WebhookSecret: secret})
	server := httptest.NewUnstartedServer(s)
	// On a reused connection, the client would repeat a GET whose reply was dropped.
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	t.Cleanup(server.Close)
	t.Cleanup(s.Close)
	return shop{Shop: s, t: t, server: server, token: token}
}

// try sends a request such as "GET /control/orders".
func (s shop) try(ctx context.Context, route, body string) (status int, reply string, err error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, s.server.URL+path, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	if strings.HasPrefix(path, "/api/") && s.token != "" {
		request.Header.Set("X-Token", s.token)
	}
	response, err := s.server.Client().Do(request)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return response.StatusCode, string(data), err
}

func (s shop) expectStatus(want int, route, body string) string {
	s.t.Helper()
	status, reply, err := s.try(s.t.Context(), route, body)
	if err != nil || status != want {
		s.t.Fatalf("%s %s: got %d %s, %v; want %d", route, body, status, reply, err, want)
	}
	return reply
}

// expect wants a 200 whose JSON has at least the members of want.
func (s shop) expect(route, body, want string) {
	s.t.Helper()
	reply := s.expectStatus(http.StatusOK, route, body)
	var got, wanted any
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		s.t.Fatal(err)
	}
	if json.Unmarshal([]byte(reply), &got) != nil || !covers(got, wanted) {
		s.t.Errorf("%s %s\n got %swant %s", route, body, reply, want)
	}
}

func covers(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for name := range want {
			ok = ok && covers(object[name], want[name])
		}
		return ok
	case []any:
		list, ok := got.([]any)
		ok = ok && len(list) == len(want)
		for i := range want {
			ok = ok && covers(list[i], want[i])
		}
		return ok
	}
	return reflect.DeepEqual(got, want)
}

func TestTheAPIWantsItsToken(t *testing.T) {
	s := start(t)
	for _, s.token = range []string{"", "another"} {
		for _, route := range []string{
			"GET /api/produtos", "POST /api/orcamento", "POST /api/pedidos", "GET /api/pedidos", "GET /api/pedidos/1001",
			"POST /api/pedidos/1001/pagar", "POST /api/pedidos/1001/cancelar",
		} {
			s.expectStatus(http.StatusUnauthorized, route, vaseOrder)
		}
	}
	s.expect("GET /control/orders", "", `[]`)
}

func TestStorefront(t *testing.T) {
	s := start(t)
	for path, want := range map[string]string{
		"/":                                 "<td>Café Torrado 500g</td><td><code>cafe-500g</code></td><td>R$ 39,90</td>",
		"/carrinho":                         "está vazio",
		"/carrinho?itens=cafe-500g:2,ebook": "R$ 99,79",
		"/carrinho?itens=%3Cb%3E:-1":        "&lt;b&gt;",
		"/carrinho?itens=vaso&cupom=dez":    "<th>R$ 90,00</th>",
		"/carrinho?itens=oculto":            "está vazio",
		"/produto/camiseta":                 "<code>camiseta-m</code>",
		"/entrega":                          "SEDEX: R$ 30,00",
		"/privacidade":                      "<h1>Privacidade</h1>",
		"/termos":                           "<h1>Termos de uso</h1>",
		"/trocas":                           "<h1>Trocas e devoluções</h1>",
	} {
		if page := s.expectStatus(http.StatusOK, "GET "+path, ""); !strings.Contains(page, want) || !strings.Contains(page, "</html>") {
			t.Errorf("%s is cut short or lacks %q:\n%s", path, want, page)
		}
	}
	s.expectStatus(http.StatusNotFound, "GET /nada", "")
	for _, code := range []string{"oculto", "rascunho"} {
		s.expectStatus(http.StatusNotFound, "GET /produto/"+code, "")
		if strings.Contains(s.expectStatus(http.StatusOK, "GET /", ""), code) {
			t.Errorf("the storefront shows %s", code)
		}
	}
}
