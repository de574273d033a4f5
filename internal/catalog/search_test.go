package catalog_test

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/catalog"
	_ "github.com/caddybcp/caddy-bcp/internal/testenv/seeded"
)

func TestWordsAreFoundAsPeopleTypeThem(t *testing.T) {
	mug := simple("mug", "Caneca", 2000, "Casa")
	mug.Description = "Para o seu café ou chá."
	r := newRig(t, mug, simple("cafe", "Café Torrado 500g", 3990, "Bebidas"), simple("sack", "Café 5000 g", 30000), shirt,
		simple("ebook", "E-book de receitas", 1999), simple("eraser", "Borracha", 100))
	for text, want := range map[string]string{
		"café":                       "cafe | sack | mug",
		"CAFE":                       "cafe | sack | mug",
		"cafe\u0301 torrado":         "cafe",
		"torrado, cafe":              "cafe",
		"  500 G\tde café\r\n":       "cafe",
		"cafe 5000g":                 "sack",
		"torr":                       "cafe",
		"bebidas torrado":            "cafe",
		"cha":                        "mug",
		"ebook":                      "ebook",
		"e-book":                     "ebook",
		"camisetas":                  "azm lim lig azp",
		"camiseta lilas":             "lim lig azm azp",
		"camiseta p":                 "azp azm lim lig",
		"cam-lig":                    "lig azm lim azp",
		"camiseta azul g":            "",
		"café sem açúcar":            "",
		"de":                         "ebook",
		"%' OR 1=1 -- <b>café</b> *": "",
		"?!":                         "",
	} {
		if got := outline(r.search(commerce.Search{Text: text}).Products...); got != want {
			t.Errorf("%q finds %q; want %q", text, got, want)
		}
	}
	r.queries = nil
	r.search(commerce.Search{Text: "Pão de Açúcar, pão & cia."})
	if got := r.queries[0].Words; !slices.Equal(got, []string{"pão", "açúcar", "cia"}) {
		t.Errorf("the adapter got %q", got)
	}
}

func TestFiltersCombineAndNarrowVariants(t *testing.T) {
	r := newRig(t, simple("cafe", "Café", 3990, "Bebidas", "Ofertas"), shirt, simple("gift", "Brinde", 0))
	for _, test := range []struct {
		filter commerce.Filter
		want   string
	}{
		{commerce.Filter{MinPrice: reais(0)}, "cafe | azm lim lig azp | gift"},
		{commerce.Filter{MaxPrice: reais(0)}, "gift"},
		{commerce.Filter{MinPrice: reais(60), MaxPrice: reais(70)}, "lim lig"},
		{commerce.Filter{Categories: []string{"vestuario ", "OFERTAS"}}, "cafe | azm lim lig azp"},
		{commerce.Filter{Categories: []string{"Bebidas"}, MinPrice: reais(40)}, ""},
	} {
		if got := outline(r.search(commerce.Search{Filter: test.filter}).Products...); got != test.want {
			t.Errorf("%+v leaves %q; want %q", test.filter, got, test.want)
		}
	}
}

func TestAShopsOwnMatchingIsTrustedAndItsFilteringIsNot(t *testing.T) {
	r := newRig(t, simple("tea", "Chá", 9000), simple("beans", "Grãos", 1000), simple("cafe", "Café", 1000))
	r.matched = true
	if got := outline(r.search(commerce.Search{Text: "café", Filter: commerce.Filter{MaxPrice: reais(10)}}).Products...); got != "beans | cafe" {
		t.Errorf("got %q", got)
	}
}

func TestPagingShowsEachMatchOnce(t *testing.T) {
	r := newRig(t)
	rapid.Check(t, func(rt *rapid.T) {
		r.products, r.pageSize = nil, rapid.IntRange(1, 30).Draw(rt, "shop's page")
		r.configure()
		var want, got []string
		for i, title := range rapid.SliceOfN(rapid.SampledFrom([]string{"Café", "Chá", "Mate"}), 0, 200).Draw(rt, "titles") {
			if r.products = append(r.products, simple(fmt.Sprint(i), title, 1)); title == "Café" {
				want = append(want, fmt.Sprint(i))
			}
		}
		search := commerce.Search{Text: "cafe"}
		for more := true; more; more = search.Cursor != "" {
			search.Limit, r.queries = rapid.IntRange(0, 60).Draw(rt, "limit"), nil
			result := r.search(search)
			limit := map[bool]int{true: 10, false: min(search.Limit, 50)}[search.Limit == 0]
			if len(result.Products) > limit || len(r.queries) > 5 || result.CutShort != (result.Cursor != "" && len(result.Products) < limit) {
				rt.Fatalf("%d products for a limit of %d, from %d calls; cut short: %t", len(result.Products), limit, len(r.queries), result.CutShort)
			}
			for _, product := range result.Products {
				got = append(got, product.ID)
			}
			search.Cursor = result.Cursor
		}
		if !slices.Equal(got, want) {
			rt.Fatalf("got %v; want %v", got, want)
		}
	})
}

func threeCoffees(t *testing.T) *rig {
	r := newRig(t, simple("1", "Café", 1), simple("2", "Café", 1), simple("3", "Café", 1))
	r.pageSize = 1
	return r
}

func TestACursorIsSealedAndBelongsToItsSearch(t *testing.T) {
	r := threeCoffees(t)
	cursor := r.search(commerce.Search{Text: "café", Limit: 1}).Cursor
	if raw, _ := base64.RawURLEncoding.DecodeString(cursor); strings.Contains(string(raw), "secret") {
		t.Error("the cursor shows the shop's own")
	}
	r.configure()
	if got := outline(r.search(commerce.Search{Text: " CAFÉ", Cursor: cursor}).Products...); got != "2 | 3" {
		t.Errorf("after a reload the cursor leads to %q", got)
	}
	for _, search := range []commerce.Search{
		{Text: "chá", Cursor: cursor},
		{Text: "café", Cursor: cursor, Filter: commerce.Filter{MaxPrice: reais(1)}},
		{Text: "café", Cursor: cursor[4:]},
		{Text: "café", Cursor: "AA"},
		{Text: "café", Cursor: "page 2"},
	} {
		if _, err := r.Catalog.Search(t.Context(), search); !errors.Is(err, catalog.ErrCursor) {
			t.Errorf("%+v: got %v", search, err)
		}
	}
}

func TestAFailureLosesNoMatchAndIsNotRemembered(t *testing.T) {
	r, down := threeCoffees(t), commerce.Fail(commerce.NothingHappened, errors.New("HTTP 503"))
	r.before = func(cursor string) error { return map[bool]error{true: down}[cursor != ""] }
	first := r.search(commerce.Search{Text: "café"})
	rest := commerce.Search{Text: "café", Cursor: first.Cursor}
	if _, err := r.Catalog.Search(t.Context(), rest); !errors.Is(err, down) || !strings.Contains(r.log.String(), "search: nothing happened: HTTP 503") {
		t.Errorf("got %v, and the log\n%s", err, &r.log)
	}
	r.before = func(string) error { return nil }
	if got := outline(first.Products...) + " + " + outline(r.search(rest).Products...); got != "1 + 2 | 3" || !first.CutShort {
		t.Errorf("got %q", got)
	}
}

func TestAnAdaptersFaultsStayItsOwn(t *testing.T) {
	r := newRig(t, commerce.Product{ID: "empty", Title: "Café"}, simple("cheap", "Café", -1), simple("cafe", "Café", 1))
	if got := outline(r.search(commerce.Search{Text: "café"}).Products...); got != "cafe" || strings.Count(r.log.String(), "left out") != 2 {
		t.Errorf("got %q, and the log\n%s", got, &r.log)
	}
	r.before = func(string) error { panic("a bug") }
	if _, err := r.Catalog.Search(t.Context(), commerce.Search{Text: "chá"}); err == nil || commerce.FailureOf(err).Kind != commerce.Misconfigured {
		t.Errorf("got %v", err)
	}
}

func TestACrowdCostsTheShopOneCallUntilTheCacheRunsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, search := newRig(t, simple("cafe", "Café", 1)), commerce.Search{Text: "café"}
		r.before = func(string) error { time.Sleep(time.Second); return nil }
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := r.Catalog.Search(impatient, search); err == nil {
			t.Error("the first caller did not leave")
		}
		var crowd sync.WaitGroup
		for range 20 {
			crowd.Go(func() {
				if result, err := r.Catalog.Search(t.Context(), search); err != nil || len(result.Products) != 1 {
					t.Errorf("got %v, %v", result, err)
				}
			})
		}
		crowd.Wait()
		r.products = nil
		time.Sleep(29 * time.Second)
		if len(r.search(search).Products) != 1 || len(r.queries) != 1 {
			t.Errorf("the shop got %d calls", len(r.queries))
		}
		time.Sleep(2 * time.Second)
		if got := r.search(search).Products; len(got) != 0 {
			t.Errorf("after its time the cache still has %v", got)
		}
	})
}

func TestCatalogsShareTheCacheAndNoEntry(t *testing.T) {
	r := newRig(t, simple("ours", "Café", 1))
	r.search(commerce.Search{Text: "café"})
	r.products = []commerce.Product{simple("theirs", "Café", 1)}
	r.configure()
	if got := outline(r.search(commerce.Search{Text: "café"}).Products...); got != "theirs" {
		t.Errorf("got %q", got)
	}
}
