package workbench_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/gofrs/flock"

	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench"
)

const token = "token-of-the-test"

// demo is the demo's shop, and a state file for trials on it.
type demo struct {
	*legacyshop.Shop
	t     *testing.T
	cfg   mapping.Config
	state string
}

func startDemo(t *testing.T) *demo {
	shop := legacyshop.New(legacyshop.Options{Token: token})
	server := httptest.NewServer(shop)
	t.Cleanup(server.Close)
	t.Cleanup(shop.Close)
	cfg := mapping.Config{File: demoFile, URL: server.URL, Settings: map[string]string{"token": token, "webhook_secret": "another-secret"}}
	return &demo{shop, t, cfg, filepath.Join(t.TempDir(), "order.json")}
}

// errUsage stands for any error of a trial that could not be run.
var errUsage = errors.New("usage")

// try runs a line such as "place ebook", and returns its output and error as text.
func (d *demo) try(want error, line string, trial workbench.Trial) string {
	d.t.Helper()
	words := strings.Fields(line)
	trial.Operation, trial.Arguments = words[0], words[1:]
	var out strings.Builder
	err := workbench.Try(d.t.Context(), &out, must(workbench.MappingTarget(d.cfg, host.System()))(d.t), trial)
	if err != nil && !errors.Is(err, cli.ErrFailed) && !errors.Is(err, cli.ErrUnknownOutcome) {
		out.WriteString(err.Error())
		err = errUsage
	}
	if !errors.Is(err, want) {
		d.t.Fatalf("%s: got %v, want %v:\n%s", line, err, want, &out)
	}
	omits(d.t, out.String(), token)
	return out.String()
}

func (d *demo) writing() workbench.Trial { return workbench.Trial{StateFile: d.state, Write: true} }

func (d *demo) expectOrders(statuses string) {
	d.t.Helper()
	var got []string
	for _, order := range d.Orders() {
		got = append(got, order.Status)
	}
	if strings.Join(got, " ") != statuses {
		d.t.Fatalf("the shop's orders are %q, want %q", got, statuses)
	}
}

func (d *demo) fault(mode string) {
	d.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/control/faults", strings.NewReader(`{"operation":"place","mode":"`+mode+`"}`)))
}

func TestTryShowsRequestReplyAndResult(t *testing.T) {
	d := startDemo(t)
	mentions(t, d.try(nil, "quote cafe-500g=2", workbench.Trial{Coupons: []string{"DEZ"}, Shipping: "sedex"}),
		"→ POST "+d.cfg.URL+"/api/orcamento\n", "  X-Token: «token»\n", `"itens": [{"codigo": "cafe-500g", "qtd": 2}]`,
		"← 200 OK", `"total": "R$ 101,82"`, "# quote\nresult:\n", "  total: 101.82\n")
	input := write(t, t.TempDir(), "in.yaml", "items: [{id: vaso}]\naddress: {postal_code: 69900-000}")
	out := d.try(nil, "quote", workbench.Trial{InputFile: input})
	mentions(t, out, `"uf": "AC"`, "id: vaso")
	omits(t, out, "shipping_options")
}

func TestTryCarriesAnOrderToItsPayment(t *testing.T) {
	d := startDemo(t)
	mentions(t, d.try(cli.ErrFailed, "place cafe-500g", d.writing()), "with --shipping ID")
	mentions(t, d.try(nil, "place", workbench.Trial{StateFile: d.state, Write: true, Shipping: "pac"}), "status: held")
	mentions(t, d.try(errUsage, "place", d.writing()), "placed already")
	mentions(t, d.try(errUsage, "cancel 1002", d.writing()), "belongs to another order")
	mentions(t, d.try(nil, "mark_paid", d.writing()), "valor=R%24+54%2C90", "# mark_paid: done")
	mentions(t, d.try(nil, "order 1001", workbench.Trial{}), "status: paid")
	mentions(t, d.try(nil, "find", workbench.Trial{Reference: d.Orders()[0].Reference}), "found: true")
	mentions(t, d.try(cli.ErrFailed, "cancel", d.writing()), "kind: refuse")
	d.expectOrders("paid")
	if mode := must(os.Stat(d.state))(t).Mode().Perm(); mode != 0o600 {
		t.Errorf("the state's mode is %o", mode)
	}
}

func TestTryOrdersOnceThroughALostReply(t *testing.T) {
	d := startDemo(t)
	d.fault("error")
	mentions(t, d.try(cli.ErrFailed, "place ebook", d.writing()), "kind: unavailable")
	d.fault("drop_reply")
	mentions(t, d.try(cli.ErrUnknownOutcome, "place", d.writing()), "← no reply", "Look with find")
	d.try(errUsage, "place", d.writing())
	mentions(t, d.try(nil, "find", workbench.Trial{StateFile: d.state}), "found: true")
	d.try(nil, "cancel", d.writing())
	d.expectOrders("canceled")
}

func TestTryTakesUpAnOrderByItsReference(t *testing.T) {
	d := startDemo(t)
	d.try(nil, "place ebook", d.writing())
	d.state += "-lost"
	d.try(cli.ErrFailed, "order 9999", d.writing())
	d.try(nil, "find", workbench.Trial{StateFile: d.state, Reference: d.Orders()[0].Reference})
	d.try(errUsage, "place ebook", d.writing())
	d.try(nil, "cancel", d.writing())
	d.expectOrders("canceled")
}

func TestTryTurnsPages(t *testing.T) {
	d := startDemo(t)
	omits(t, d.try(nil, "search", workbench.Trial{}), "pagina=2")
	out := d.try(nil, "search café", workbench.Trial{Pages: 9})
	mentions(t, out, "pagina=3", "more: false")
	omits(t, out, "pagina=4", "id: oculto")
}

func TestTryNoticesAnOrderAtAnotherTotal(t *testing.T) {
	d := startDemo(t)
	d.cfg.File = write(t, t.TempDir(), "shop.yaml", strings.Replace(read(t, demoFile), "*itens\n        cupons: $(coupons)", "*itens", 1))
	mentions(t, d.try(cli.ErrFailed, "place ebook", workbench.Trial{StateFile: d.state, Write: true, Coupons: []string{"DEZ"}}), "is not the quote's")
	d.try(nil, "cancel", d.writing())
}

func TestTryChangesNothingUnasked(t *testing.T) {
	d := startDemo(t)
	for _, line := range []string{"place ebook", "mark_paid 1", "cancel 1", "record_refund 1"} {
		mentions(t, d.try(errUsage, line, workbench.Trial{StateFile: d.state}), "add --write")
	}
	for line, want := range map[string]string{
		"place ebook": "needs --state", "quote": "quote needs items", "quote ebook=x": "whole number", "quote ebook ebook": "twice",
		"order": "needs an order_id", "order 1 2": "one argument", "find": "needs the --state", "mark_paid 1": "needs a payment",
		"record_refund 1": "needs a refund", "charge_card 1": "needs a card", "buy": "the operations are",
	} {
		mentions(t, d.try(errUsage, line, workbench.Trial{Write: true}), want)
	}
	mentions(t, d.try(cli.ErrFailed, "place ebook esgotado", d.writing()), "does not have all the items")
	d.expectOrders("")
}

func TestTryGuardsItsStateFile(t *testing.T) {
	d, other := startDemo(t), startDemo(t)
	d.try(nil, "place ebook", d.writing())
	other.try(nil, "place ebook", other.writing())
	mentions(t, other.try(errUsage, "cancel", d.writing()), "belongs to the shop at "+d.cfg.URL)

	lock := flock.New(d.state + ".lock")
	succeed(t, lock.Lock())
	mentions(t, d.try(errUsage, "cancel", d.writing()), "another command is using")
	succeed(t, lock.Close())

	precious := write(t, t.TempDir(), "demo.json", `{"shop": "x"}`)
	mentions(t, d.try(errUsage, "quote ebook", workbench.Trial{StateFile: precious}), "is left as it is")
	mentions(t, read(t, precious), `{"shop": "x"}`)
	d.expectOrders("held")
	other.expectOrders("held")
}

func TestTryFollowsAHandOverToItsOrder(t *testing.T) {
	d := startDemo(t)
	kept := workbench.Trial{StateFile: d.state}
	mentions(t, d.try(errUsage, "find_handed_over", kept), "needs the --state of a hand_over")
	_, reference, _ := strings.Cut(d.try(nil, "hand_over ebook", kept), "&ref=")
	mentions(t, d.try(nil, "find_handed_over", kept), "found: false")

	form := httptest.NewRequest(http.MethodPost, "/carrinho", strings.NewReader("itens=ebook&nome=Ana&email=a@example.com&ref="+reference[:32]))
	form.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	d.ServeHTTP(httptest.NewRecorder(), form)
	mentions(t, d.try(nil, "find_handed_over", kept), "found: true")
	mentions(t, d.try(nil, "order", kept), "/api/pedidos/1001", "status: held")
}
