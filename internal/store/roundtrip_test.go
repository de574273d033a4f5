package store

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/caddybcp/caddy-bcp/commerce"
	_ "github.com/caddybcp/caddy-bcp/internal/testenv/seeded"
	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

// filler sets every exported field that it can reach. It works by reflection so
// that a new field is tested without anyone remembering to.
type filler struct {
	*rapid.T
	// full leaves no value zero and no list empty.
	full bool
}

func (f filler) fill(v reflect.Value, name string) {
	if v.Type() == reflect.TypeFor[time.Time]() {
		if f.wanted(name) {
			v.Set(reflect.ValueOf(time.UnixMilli(rapid.Int64Range(1, 1<<42).Draw(f.T, name)).UTC()))
		}
		return
	}
	if v.Kind() == reflect.Struct {
		for field, value := range v.Fields() {
			if field.IsExported() {
				f.fill(value, name+"."+field.Name)
			}
		}
	} else if f.wanted(name) {
		f.set(v, name)
	}
}

func (f filler) wanted(name string) bool {
	return f.full || rapid.IntRange(0, 4).Draw(f.T, name+" unless 0") > 0
}

// set gives v a value that is not zero.
func (f filler) set(v reflect.Value, name string) {
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Uint8:
		v.SetUint(uint64(rapid.Byte().Draw(f.T, name)))
	case reflect.Int:
		v.SetInt(rapid.Int64Range(1, 1<<31-1).Draw(f.T, name))
	case reflect.Int64:
		v.SetInt(rapid.Int64Range(1, int64(commerce.MaxMoney)).Draw(f.T, name))
	case reflect.String:
		text := rapid.StringN(1, 6, -1).Draw(f.T, name)
		if testdb.OnPostgres() {
			text = strings.ReplaceAll(text, "\x00", "0") // its columns cannot hold one
		}
		v.SetString(text)
	case reflect.Struct:
		f.fill(v, name)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem(), name)
	case reflect.Slice:
		n := rapid.IntRange(1, 3).Draw(f.T, name+" length")
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			f.set(v.Index(i), fmt.Sprintf("%s[%d]", name, i))
		}
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		f.set(key, name+" key")
		f.set(value, name+" value")
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	default:
		f.Fatalf("%s is a %s, which this test must be taught to fill", name, v.Kind())
	}
}

// anyCheckout draws a checkout that keeps only the rules of the tables: ids are
// unique, and lists are in the order in which they load.
func (f filler) anyCheckout(id string) *Checkout {
	c := &Checkout{}
	f.fill(reflect.ValueOf(c).Elem(), "checkout")
	c.ID = id
	c.Quote.Problems = nil // the engine moves them to the checkout's own
	if c.Order != nil {
		c.Order.ID = "order of " + id
	}
	for i, a := range c.Attempts {
		a.Number, a.Reference = i+1, fmt.Sprint(id, "/", i)
		for j := range a.Payments {
			a.Payments[j].ID = fmt.Sprint(a.Reference, "/payment/", j)
		}
		for j, refund := range a.Refunds {
			refund.ID = fmt.Sprint(a.Reference, "/refund/", j)
		}
		slices.SortStableFunc(a.Payments, func(x, y Payment) int { return x.PaidAt.Compare(y.PaidAt) })
		slices.SortStableFunc(a.Refunds, func(x, y *Refund) int { return x.CreatedAt.Compare(y.CreatedAt) })
	}
	return c
}

// overwrite makes c equal to next in all that a later commit may change.
func overwrite(c, next *Checkout) {
	next.Owner, next.Link, next.CreatedAt, next.revision = c.Owner, c.Link, c.CreatedAt, c.revision
	for i, old := range c.Attempts {
		if i == len(next.Attempts) {
			next.Attempts = append(next.Attempts, old)
		}
		a := next.Attempts[i]
		a.Amount, a.Account, a.StartedAt = old.Amount, old.Account, old.StartedAt
		a.Units, a.Approved, a.BuyerKey, a.OpenMandate = old.Units, old.Approved, old.BuyerKey, old.OpenMandate
		for j := range min(len(old.Refunds), len(a.Refunds)) {
			old.Refunds[j].Status, old.Refunds[j].Schedule = a.Refunds[j].Status, a.Refunds[j].Schedule
		}
		a.Payments, a.Refunds = old.Payments, old.Refunds
	}
	*c = *next
}

func TestAnyCheckoutLoadsWhole(t *testing.T) {
	r, ctx, count := newRig(t), t.Context(), 0
	if !r.db.shared {
		r.exec(`PRAGMA synchronous = OFF`)
	}
	for name, full := range map[string]bool{"every field set": true, "some fields set": false} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			count++
			f, id := filler{t, full}, fmt.Sprint("chk_", count)
			commitAndLoad := func(c *Checkout) {
				check(t, r.Commit(ctx, c, Commit{}))
				loaded, err := r.Checkout(ctx, id)
				check(t, err)
				sameCheckout(t, loaded, c)
				if c.Link != "" {
					loaded, err = r.CheckoutOfLink(ctx, c.Link)
					check(t, err)
					sameCheckout(t, loaded, c)
				}
				if c.Order != nil {
					loaded, err = r.CheckoutOfOrder(ctx, c.Order.ID)
					check(t, err)
					sameCheckout(t, loaded, c)
				}
			}
			first := f.anyCheckout(id)
			if first.Link != "" {
				first.Link = "link of " + id
			}
			commitAndLoad(first)

			c, err := r.Lease(ctx, id, r.now.Add(time.Minute))
			check(t, err)
			overwrite(c, f.anyCheckout(id))
			commitAndLoad(c)
		}))
	}
}

func TestMoneyOfTheSameInstantLoadsInOneOrder(t *testing.T) {
	r := newRig(t)
	a := &Attempt{Reference: "ref"}
	for _, id := range []string{"b", "c", "a"} {
		a.Payments = append(a.Payments, Payment{ID: id, PaidAt: epoch})
		a.Refunds = append(a.Refunds, &Refund{ID: id, CreatedAt: epoch})
	}
	r.create("chk", a)
	slices.SortFunc(a.Payments, func(x, y Payment) int { return cmp.Compare(x.ID, y.ID) })
	slices.SortFunc(a.Refunds, func(x, y *Refund) int { return cmp.Compare(x.ID, y.ID) })
	equal(t, r.get("chk").Attempts[0], a)
}

func TestTextThatIsNotUTF8DoesNotLoseTheCheckout(t *testing.T) {
	r := newRig(t)
	c := &Checkout{ID: "chk", ShopState: []byte("\xe9\x00"), Quote: commerce.Quote{Items: []commerce.QuotedItem{{Title: "Caf\xe9"}}}}
	check(t, r.Commit(t.Context(), c, Commit{}))
	loaded := r.get("chk")
	equal(t, loaded.Quote.Items[0].Title, "Caf\uFFFD")
	equal(t, loaded.ShopState, c.ShopState)
}
