package woocommerce_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

// titles names the store's products by their first word.
func (r *rig) titles(products []commerce.Product) (titles []string) {
	for _, product := range products {
		if strings.Contains(product.Title, r.Tag) {
			titles = append(titles, strings.Fields(product.Title)[0])
		}
	}
	return titles
}

func (r *rig) candidates(query adapters.Query) (products []commerce.Product) {
	r.t.Helper()
	for {
		page := must(r.shop.Search(r.t.Context(), query))(r.t)
		if products, query.Cursor = append(products, page.Products...), page.Next; page.Next == "" {
			return products
		}
	}
}

func (r *rig) search(words string) []string {
	return r.titles(r.candidates(adapters.Query{Words: strings.Fields(words)}))
}

func (r *rig) lookUp(ids ...string) []string {
	return slices.Sorted(slices.Values(r.titles(must(r.shop.Products(r.t.Context(), ids))(r.t))))
}

func search(r *rig) {
	for _, c := range [][2]string{
		{"torrado cafe", "[Café]"}, {"500 g cafés", "[Café]"}, {"arabica", "[Café]"}, {"despensa", "[Café]"},
		{"m camisetas", "[Camiseta]"}, {"receitas torrado", "[Receitas Café]"}, {"xyzzy", "[]"},
	} {
		r.expect(c[0]+" "+c[1], c[0], r.search(c[0]))
	}
	within := func(category string) []string {
		return r.titles(r.candidates(adapters.Query{Filter: commerce.Filter{Categories: []string{category}}}))
	}
	r.expect("[Café] []", within("DESPENSA "+r.Tag), within("Adega "+r.Tag))

	listed := r.Product("Vitrine exclusiva", object{"regular_price": "5", "catalog_visibility": "catalog"})
	sought := r.Product("Busca exclusiva", object{"regular_price": "5", "catalog_visibility": "search"})
	r.Product("Grátis exclusiva", nil)
	all := r.search("")
	r.expect("[Busca] true false [Busca Vitrine]", r.search("exclusiva"), slices.Contains(all, "Vitrine"), slices.Contains(all, "Busca"), r.lookUp(listed, sought))
}

func lookup(r *rig) {
	read := func(id string) commerce.Product {
		products := must(r.shop.Products(r.t.Context(), []string{id}))(r.t)
		if len(products) != 1 {
			r.t.Fatalf("%q names %+v", id, products)
		}
		return products[0]
	}
	coffee, shirt, ebook := read(r.Tag+"-CAFE"), read(r.Medium), read(r.Ebook)
	r.expect(r.Coffee+" Grãos arábica do Sul de Minas. [Despensa "+r.Tag+"]", coffee.Variants[0].ID, coffee.Description, coffee.Categories)
	r.expect(r.Shirt+" 2 "+r.Medium+" R$ 64,90 [{Tamanho M}] true", shirt.ID, len(shirt.Variants), shirt.Variants[1].ID, shirt.Variants[1].Price, shirt.Variants[1].Options, shirt.Variants[1].Available)
	r.expect("Receitas & Dicas "+r.Tag+" R$ 19,99 R$ 24,99 "+r.Ebook, ebook.Title, ebook.Variants[0].Price, ebook.Variants[0].ListPrice, read(ebook.Handle).ID)
	r.expect("[Café Camiseta]", r.lookUp(r.Small, r.Shirt, r.Medium, r.Coffee, "nada"))
}

func openAttribute(r *rig) {
	parent := r.Product("Camisa", object{"type": "variable", "attributes": []object{wootest.Attribute("Tamanho", "G"), wootest.Attribute("Cor do Botão", "Azul Céu", "Preto")}})
	open := r.Variation(parent, "80", object{"name": "Tamanho", "option": "G"})
	variants := must(r.shop.Products(r.t.Context(), []string{open}))(r.t)[0].Variants
	r.expect("2 [{Tamanho G} {Cor do Botão Azul Céu}] [Camisa]", len(variants), variants[0].Options, r.lookUp(variants[1].ID))
	q := r.quote(r.basket(open, 1, variants[1].ID, 2, variants[0].ID, 1))
	r.expect(fmt.Sprintf("[item_unavailable item %s] Camisa %s - Preto, G 2 Camisa %[2]s - Azul Céu, G 1", open, r.Tag),
		problemsOf(q.Problems), q.Items[0].Title, q.Items[0].Quantity, q.Items[1].Title, q.Items[1].Quantity)

	r.host.PublicURL = "https://agentes.outro.example"
	handOver := must(r.restart().shop.OpenCart(r.t.Context(), r.basket(variants[0].ID, 2)))(r.t)
	r.expect("[{"+open+" 2}]", r.Browser().Follow(r.host.PublicURL, handOver).Cart().Items)
}

func TestSearchTurnsPagesWithoutLossOrRepeat(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	for i := range 200 {
		r.Product(fmt.Sprint(i, []string{" caneca verde", " caneca", " verde", " bule"}[i%4]), object{"regular_price": "5"})
	}
	found := r.search("verde caneca")
	r.expect("150 150 196", len(found), len(slices.Compact(slices.Sorted(slices.Values(found)))), found[0])
	r.expect("203", len(r.search("")))
}

// The Store API calls such a product purchasable.
func TestWhatIsSoldOutIsShownAsUnavailable(t *testing.T) {
	r := fakeRig(t, wootest.Options{})
	gone := r.Product("Esgotado", object{"regular_price": "50", "stock_quantity": 0})
	r.expect("false", must(r.shop.Products(t.Context(), []string{gone}))(t)[0].Variants[0].Available)
}
