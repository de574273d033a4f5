package feed_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/feed"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
	"github.com/caddybcp/caddy-bcp/translate/acp"
)

// shop numbers its pages from 0, and prices an item by its id.
type shop struct {
	page    func(number int) (adapters.Page, error)
	baskets []int
}

func (s *shop) Search(_ context.Context, query adapters.Query) (adapters.Page, error) {
	number, _ := strconv.Atoi(query.Cursor)
	return s.page(number)
}

func (s *shop) Quote(_ context.Context, basket commerce.Basket, _ adapters.State) (quote commerce.Quote, _ error) {
	s.baskets = append(s.baskets, len(basket.Items))
	for _, item := range basket.Items {
		price := commerce.Money(100)
		switch {
		case item.ID == "refused":
			return quote, commerce.Refuse(commerce.Problem{Message: "Só na loja."})
		case item.ID == "gone":
			continue
		case item.ID == "dearer", item.ID == "bundled" && len(basket.Items) > 1:
			price = 150
		}
		quote.Items = append(quote.Items, commerce.QuotedItem{ID: item.ID, Quantity: 1, UnitPrice: price, Subtotal: price})
		quote.Total += price
	}
	return quote, nil
}

func products(ids ...string) (all []commerce.Product) {
	for _, id := range ids {
		all = append(all, commerce.Product{ID: id, Title: id, Variants: []commerce.Variant{{ID: id, Price: 100, Available: id != "soldout"}}})
	}
	return all
}

func shopOf(pages ...[]commerce.Product) *shop {
	return &shop{page: func(number int) (adapters.Page, error) {
		if number == len(pages)-1 {
			return adapters.Page{Products: pages[number]}, nil
		}
		return adapters.Page{Products: pages[number], Next: strconv.Itoa(number + 1)}, nil
	}}
}

type result struct {
	products [][]byte
	findings []string
	summary  *feed.Summary
	err      error
}

func run(t *testing.T, s adapters.Shop, check bool) (r result) {
	seller := acp.Seller{Name: "Loja", Links: []acp.Link{{Type: "refund_policy", URL: "https://loja.example/trocas e devoluções"}}}
	source := feed.Source{ID: "loja", Shop: adapters.AbilitiesOf(s), Seller: seller, Timeout: time.Minute, MostLines: 4, Now: time.Now}
	r.err = source.Run(t.Context(), check, func(line feed.Line) error {
		if r.summary = line.Summary; line.Product != nil {
			r.products = append(r.products, line.Product)
		} else if line.Finding != nil {
			r.findings = append(r.findings, fmt.Sprint(line.Finding.Kind, " ", line.Finding.Product))
		}
		return nil
	})
	return r
}

func TestAFeedPassesTheOfficialSchema(t *testing.T) {
	path := testenv.Shared(t, "spec/acp/2026-04-17/json-schema/schema.feed.json")
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	judge := func(name string, written []byte) error {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(written))
		return errors.Join(err, compiler.MustCompile(path+"#/$defs/"+name).Validate(document))
	}
	images := []commerce.Image{{URL: "https://loja.example/café 1.jpg", Alt: "Café"}, {URL: "/relative.jpg"}}
	r := run(t, shopOf(append(products("plain"), commerce.Product{
		ID: "full", Title: "Caf\xe9", Description: "Uma linha.\nOutra.", URL: "https://loja.example/café", Categories: []string{"Bebidas"}, Images: images,
		Variants: []commerce.Variant{
			{ID: "p", GTIN: "7891000100103", Price: 100, ListPrice: 200, Available: true, Options: []commerce.Option{{Name: "Tamanho", Label: "P"}}, Images: images},
			{ID: "free", URL: "javascript:alert(1)"},
		},
	})), false)
	if r.err != nil || len(r.products) != 2 || judge("Product", []byte(`{}`)) == nil {
		t.Fatalf("%v, with %q", r.err, r.products)
	}
	if err := errors.Join(judge("FeedMetadata", r.summary.Metadata), judge("Product", r.products[0]), judge("Product", r.products[1])); err != nil {
		t.Error(err)
	}
	for _, part := range []string{`"list_price":{"amount":200,`, `"value":"7891000100103"`, `{"name":"Tamanho","value":"P"}`, "caf%C3%A9%201.jpg", "out_of_stock", "refund_policy"} {
		if !bytes.Contains(r.products[1], []byte(part)) {
			t.Errorf("no %s in %s", part, r.products[1])
		}
	}
}

func TestBrokenAndRepeatedProductsAreLeftOut(t *testing.T) {
	s := shopOf(products("a", "b"), nil, append(products("b", "c"), commerce.Product{ID: "untitled"}))
	r := run(t, s, false)
	if r.err != nil || r.summary.Counts != (feed.Counts{Products: 3, Variants: 3, Skipped: 1}) || !slices.Equal(r.findings, []string{"skipped untitled"}) || s.baskets != nil {
		t.Errorf("%+v, with the quotes %v", r, s.baskets)
	}
}

func TestACatalogWithNoProperEndHasNoSummary(t *testing.T) {
	itoa := strconv.Itoa
	for name, c := range map[string]struct {
		page func(int) (adapters.Page, error)
		want string
	}{
		"one cursor":        {func(n int) (adapters.Page, error) { return adapters.Page{Products: products(itoa(n)), Next: "1"}, nil }, "loop"},
		"a ring of cursors": {func(n int) (adapters.Page, error) { return adapters.Page{Next: itoa(n%37 + 1)}, nil }, "loop"},
		"a ring of products": {func(n int) (adapters.Page, error) {
			return adapters.Page{Products: products(itoa(n % 3)), Next: itoa(n + 1)}, nil
		}, "loop"},
		"empty for ever": {func(n int) (adapters.Page, error) { return adapters.Page{Next: itoa(n + 1)}, nil }, "no end"},
		"nothing":        {func(int) (adapters.Page, error) { return adapters.Page{}, nil }, "no product"},
		"a failure midway": {func(n int) (adapters.Page, error) {
			return adapters.Page{Products: products("a"), Next: "1"}, []error{nil, errors.New("down")}[n]
		}, "page 2"},
	} {
		if r := run(t, &shop{page: c.page}, false); r.summary != nil || !strings.Contains(fmt.Sprint(r.err), c.want) {
			t.Errorf("%s: the summary is %v, and the error %v", name, r.summary, r.err)
		}
	}
	if r := run(t, struct{ adapters.Shop }{}, false); !strings.Contains(fmt.Sprint(r.err), "no search") {
		t.Errorf("without a search: %v", r.err)
	}
}

func TestTheCheckBlamesOnlyWhatFailsAlone(t *testing.T) {
	s := shopOf(products("a", "b", "soldout", "c", "d", "dearer", "bundled", "gone", "e", "f", "refused"))
	r := run(t, s, true)
	if want := []string{"price_differs dearer", "not_for_sale gone", "not_for_sale refused"}; r.err != nil || !slices.Equal(r.findings, want) {
		t.Fatalf("found %q (%v); want %q", r.findings, r.err, want)
	}
	if want := []int{4, 4, 1, 1, 1, 2, 1, 1}; !slices.Equal(s.baskets, want) || r.summary.Checked != 10 || r.summary.Differ != 3 {
		t.Errorf("the baskets had %v items, want %v; the counts are %+v", s.baskets, want, r.summary.Counts)
	}
}
