package woocommerce

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
)

func pricedProduct(t *testing.T, id int64, price string) (p product) {
	t.Helper()
	if err := json.Unmarshal(fmt.Appendf(nil, `{"id": %d, "prices": {"currency_code": "BRL", "currency_minor_unit": 2, "price": %q, "regular_price": "1"}}`, id, price), &p); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWhatNoCartTakesIsNotOffered(t *testing.T) {
	for _, test := range []struct {
		id      int64
		price   string
		offered int
	}{{2, "0", 1}, {2, "-1", 0}, {0, "1", 0}, {-2, "1", 0}, {1 << 53, "1", 0}} {
		odd := pricedProduct(t, test.id, test.price)
		if alone, err := odd.variants(nil, ""); err != nil || len(alone) != test.offered {
			t.Errorf("%+v is offered as %+v, %v", test, alone, err)
		}
		parent, sold := product{Variations: []variation{{ID: test.id}, {ID: 3}}}, map[int64]product{test.id: odd, 3: pricedProduct(t, 3, "1")}
		if together, err := parent.variants(sold, ""); err != nil || len(together) != test.offered+1 {
			t.Errorf("%+v and its sibling are offered as %+v, %v", test, together, err)
		}
	}
}

func TestOpenAttributesAreMultipliedOnlyUpToTheLimit(t *testing.T) {
	var open variation
	if err := json.Unmarshal([]byte(`{"id": 2, "attributes": [{"name": "a"}, {"name": "b"}]}`), &open); err != nil {
		t.Fatal(err)
	}
	sold := map[int64]product{2: pricedProduct(t, 2, "1")}
	allocations := func(terms, variations int) float64 {
		values := slices.Repeat([]term{{Name: "x", Slug: "x"}}, terms)
		p := product{Attributes: []attribute{{Name: "a", Terms: values}, {Name: "b", Terms: values}}, Variations: slices.Repeat([]variation{open}, variations)}
		return testing.AllocsPerRun(1, func() {
			if variants, err := p.variants(sold, ""); err != nil || len(variants) != mostVariants {
				t.Errorf("got %d variants, %v", len(variants), err)
			}
		})
	}
	if few, many := allocations(16, 1), allocations(300, 3); many > 3*few {
		t.Errorf("as many variants take %.0f allocations from 256 combinations, and %.0f from 270,000", few, many)
	}
}

func TestARateLimitInAServersErrorLeavesAChangeInDoubt(t *testing.T) {
	for status, want := range map[int]commerce.FailureKind{400: commerce.NothingHappened, 500: commerce.UnknownOutcome, 302: commerce.UnknownOutcome} {
		reply := host.Reply{Status: status, Header: http.Header{}, Body: []byte(`{"code": "rate_limit_exceeded", "data": {}}`)}
		if err := (&api{host: host.System()}).read(change(http.MethodPost, restAPI+"orders", nil), reply, nil); commerce.FailureOf(err).Kind != want {
			t.Errorf("%d gives %v, want %v", status, err, want)
		}
	}
}
