package mapping_test

import (
	"net/http"
	"os"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func TestShopOfForms(t *testing.T) {
	latin := func(body string) http.HandlerFunc {
		return answer(200, body, "Content-Type", "text/html; charset=ISO-8859-1")
	}
	fake := serve(t, routes{
		"/limpar.php":    answer(200, "OK", "Set-Cookie", "PHPSESSID=s1"),
		"/adicionar.php": inTurn(latin("nome=P%E3o+de+mel&preco=19%2C99"), latin("erro=1&msg=N%E3o+existe.")),
		"/carrinho.php":  latin("total=59.96999999999999"),
		"/fechar.php":    inTurn(answer(302, "", "Location", "/obrigado.php?n=77"), answer(302, "", "Location", "/erro.php")),
		"/pedido.php":    latin("id=77&total=59.97&situacao=1"),
	})
	shop := must(load(fake.URL, hostWith(string(must(os.ReadFile("testdata/forms.yaml"))(t)))))(t)
	purchase := purchaseOf(commerce.Basket{Items: []commerce.Item{{ID: "pao", Quantity: 3}, {ID: "x", Quantity: 1}}, Buyer: ana})
	equal(t, "quote", must(shop.Quote(t.Context(), purchase.Basket, purchase.State))(t), commerce.Quote{
		Items:    []commerce.QuotedItem{{ID: "pao", Title: "Pão de mel", Quantity: 3, UnitPrice: 1999, Subtotal: 5997}},
		Problems: []commerce.Problem{{Code: "item_unavailable", Field: commerce.FieldItem, Key: "x", Message: "Não existe."}},
		Total:    5997,
	})

	purchase.Payment = &commerce.Payment{Method: "pix", ID: "E1", Amount: 5997}
	equal(t, "order", must(shop.Place(t.Context(), purchase))(t), commerce.ShopOrder{ID: "77", Status: commerce.OrderPaid, Total: 5997})
	sent := fake.to("/fechar.php")[0]
	equal(t, "request", []string{sent.URL.RawQuery, sent.Header.Get("Cookie"), sent.body},
		[]string{"chave=" + secret + "&loja=12", "PHPSESSID=s1", "nome=Ana+Lima&pix=E1&ref=" + reference})

	_, err := shop.Place(t.Context(), purchase)
	failsAs(t, err, unknown, "HTTP 302")
}

func TestFormReplies(t *testing.T) {
	form := func(body string) http.HandlerFunc {
		return answer(200, body, "Content-Type", "application/x-www-form-urlencoded")
	}
	shop, fake := open(t, `
cancel:
  steps:
    - {name: a, get: /a, reply: form}
    - {name: b, post: /b, json: "$(flatten([steps.a.body.sku]))"}`,
		routes{"/a": inTurn(form("sku=a"), form("\ufeffsku=a&sku=b\r\n"), form("<p class=erro>"), form("sku=n%E3o"))})
	for i, want := range []string{`["a"]`, `["a","b"]`} {
		succeed(t, shop.Cancel(t.Context(), somePurchase()))
		equal(t, "skus", fake.to("/b")[i].body, want)
	}
	failsAs(t, shop.Cancel(t.Context(), somePurchase()), nothing, "not a form")
	failsAs(t, shop.Cancel(t.Context(), somePurchase()), nothing, "not UTF-8")
}
