package store

import (
	"database/sql"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/testenv/testdb"
)

// openVersion1 opens a database as the first release left it. The fixture is
// never edited: a later release is held to reading it.
func openVersion1(t *testing.T) *rig {
	t.Helper()
	testdb.OnlySQLite(t)
	dump, err := os.ReadFile(filepath.Join("testdata", "version1.sql"))
	check(t, err)
	path := filepath.Join(t.TempDir(), "bcp.db")
	old, err := sql.Open("sqlite", path)
	check(t, err)
	_, err = old.ExecContext(t.Context(), string(dump))
	check(t, errors.Join(err, old.Close()))
	return rigAt(t, path)
}

func minute(n int) time.Time { return epoch.Add(time.Duration(n) * time.Minute) }

func TestVersion1LoadsWhole(t *testing.T) {
	r, ctx := openVersion1(t), t.Context()
	sameCheckout(t, r.get("chk_sold"), soldInVersion1())
	for _, want := range openInVersion1() {
		sameCheckout(t, r.get(want.ID), want)
	}
	byOrder, err := r.CheckoutOfOrder(ctx, "ord_1")
	check(t, err)
	equal(t, byOrder.ID, "chk_sold")

	equal(t, []Delivery{r.delivery("hook_0"), r.delivery("hook_1"), r.delivery("hook_2")}, []Delivery{
		{ID: "hook_0", CheckoutID: "chk_sold", OccurredAt: minute(5), Status: Delivered, Tries: 1},
		{ID: "hook_1", CheckoutID: "chk_sold", Events: 1, OccurredAt: minute(6), Status: DeliveryAbandoned, Tries: 1, FailingSince: epoch},
		{ID: "hook_2", CheckoutID: "chk_sold", Events: 2, OccurredAt: minute(7), Status: DeliveryPending, Tries: 1, FailingSince: epoch},
	})
	equal(t, r.openCases(), []Attention{{CheckoutID: "chk_sold", Subject: "refund_2", Kind: "refund_failed", Detail: "Return it at the PSP."}})
	r.wantReplay(claim("f00d", "", "key 1"), `{"id":"chk_sold"}`)
	r.wantReplay(claim("beef", "", "key 2"), "")
	keys, err := r.SigningKeys(ctx)
	check(t, err)
	equal(t, keys, []SigningKey{{Private: base64.StdEncoding.EncodeToString([]byte("not a real key")), CreatedAt: epoch}})
}

func TestVersion1CanBeCarriedOn(t *testing.T) {
	r := openVersion1(t)
	c := r.lease("chk_sold")
	c.Attempts[0].Payments = append(c.Attempts[0].Payments, Payment{ID: "E4", Amount: 1, PaidAt: minute(90)})
	check(t, r.Commit(t.Context(), c, Commit{}))
	sameCheckout(t, r.get("chk_sold"), c)

	check(t, r.Wake(t.Context(), SubjectOrder, "77"))
	equal(t, queued[WakeJob](r), nil) // the attempt says that one is queued
}

func TestVersion1JobsStillRun(t *testing.T) {
	testdb.OnlySQLite(t)
	r := newRig(t)
	r.exec(`INSERT INTO river_job (kind, queue, scheduled_at, args) VALUES
		('reconcile', 'default', '2020-01-01 00:00:00.000', jsonb('{"shop":"loja","checkout":"chk_sold","ticket":1772454600000}')),
		('wake', 'default', '2020-01-01 00:00:00.000', jsonb('{"shop":"loja","checkout":"chk_sold","reference":"ref_1","subject":"order"}')),
		('wake', 'default', '2020-01-01 00:00:00.000', jsonb('{"shop":"loja","checkout":"chk_sold","reference":"ref_1","subject":"charge"}')),
		('deliver', 'webhooks', '2020-01-01 00:00:00.000', jsonb('{"shop":"loja","checkout":"chk_sold","delivery":"hook_2","tries":1}'))`)
	r.wantRun(
		ReconcileJob{"loja", "chk_sold", minute(30).UnixMilli()},
		WakeJob{"loja", "chk_sold", "ref_1", SubjectOrder}, WakeJob{"loja", "chk_sold", "ref_1", SubjectCharge},
		DeliverJob{"loja", "chk_sold", "hook_2", 1},
	)
}

// This fails if a released migration is edited instead of a new one added.
func TestVersion1MigratesToTheSchemaOfANewDatabase(t *testing.T) {
	commentsAndSpaces := regexp.MustCompile(`--.*|\s`)
	schemaOf := func(r *rig) (schema string) {
		check(t, r.db.readers.QueryRowContext(t.Context(), `
			SELECT group_concat(sql, char(10) ORDER BY name) FROM sqlite_schema WHERE name <> 'goose_db_version'`).Scan(&schema))
		return commentsAndSpaces.ReplaceAllString(schema, "")
	}
	equal(t, schemaOf(openVersion1(t)), schemaOf(newRig(t)))
}

// soldInVersion1 has a value in every field that version 1 stores.
func soldInVersion1() *Checkout {
	parcel := commerce.Shipment{TrackingNumber: "AA1BR", TrackingURL: "https://rastreio.example/AA1BR", Carrier: "Correios"}
	return &Checkout{
		ID: "chk_sold", Owner: "https://agent.example/profile",
		Platform: Platform{
			Protocol: "bcp", Version: "2026-07-28", WebhookURL: "https://agent.example/orders",
			Capabilities: map[string]string{"br.dev.bcp.shopping.order": "2026-04-08"},
		},
		Terms: commerce.Terms{
			Lines:   []commerce.Line{{ID: "li_1", ItemID: "cafe", Quantity: 2}},
			Coupons: []string{"dez"},
			Buyer: commerce.Buyer{
				FirstName: "Ana", LastName: "Sá", Email: "ana@example.com", Phone: "+5511900000001", TaxID: "11144477735", TaxIDKind: commerce.CPF,
			},
			Delivery: commerce.Delivery{DestinationID: "dest_1", ShippingOption: "pac", Destinations: []commerce.Destination{{
				ID: "dest_1", Address: commerce.Address{
					FirstName: "Rui", LastName: "Paz", Phone: "+5511900000002", Line1: "Rua Um, 10", Line2: "casa 2 - Sé",
					Street: "Rua Um", Number: "10", Complement: "casa 2", District: "Sé",
					City: "São Paulo", State: "SP", PostalCode: "01001000", Country: "BR",
				},
			}}},
		},
		Quote: commerce.Quote{
			Items: []commerce.QuotedItem{
				{ID: "cafe", Title: "Café", ImageURL: "https://loja.example/cafe.png", Quantity: 2, UnitPrice: 4000, Subtotal: 8000, Discount: 800},
			},
			Discounts:       []commerce.Discount{{Code: "DEZ", Title: "10%", Amount: 800}},
			ShippingOptions: []commerce.ShippingOption{{ID: "pac", Title: "PAC", Description: "5 dias", Carrier: "Correios", Price: 1500}},
			Fees:            []commerce.Fee{{Title: "Embrulho", Amount: 200}},
			NeedsShipping:   true, Shipping: 1500, Tax: 100, Total: 9000,
		},
		Problems:  []commerce.Problem{{Code: "discount_code_expired", Severity: commerce.Warning, Field: commerce.FieldCoupon, Key: "VELHO", Message: "Venceu."}},
		Notices:   []commerce.Problem{{Code: "payment_expired", Field: commerce.FieldPayment, Message: "Expirou."}},
		ShopState: []byte{0, 1, 255}, Canceled: true, LastWrite: "cancel f00d",
		CreatedAt: epoch, ExpiresAt: minute(360), JobAt: minute(30),
		Order: &Order{ID: "ord_1", Label: "#77", URL: "https://loja.example/77", Events: []commerce.OrderEvent{
			{Status: commerce.OrderShipped, At: minute(6), Shipment: parcel},
			{Status: commerce.OrderDelivered, At: minute(7)},
			{Status: commerce.OrderCanceled, At: minute(8)},
			{Status: commerce.OrderRefunded, At: minute(9)},
		}},
		Attempts: []*Attempt{{
			Reference: "ref_1", Number: 1, Phase: Settled, Amount: 9000,
			StartedAt: minute(1), Deadline: minute(31), QuietSince: minute(9), CompleteCalled: true, InstrumentID: "mine",
			Units: 2, Approved: true, BuyerKey: "abcd",
			PlaceFirst: true, OrderState: Exists, ShopOrderID: "77", ShopOrderLabel: "#77", ShopOrderURL: "https://loja.example/77",
			ShopState: []byte("draft"), UnsureUntil: minute(2), Stuck: true,
			Account: "bank", ChargeState: Requested, ChargeID: "charge_1", Code: "000201", PaymentID: "E1", Returned: 5,
			Payments: []Payment{
				{ID: "E1", Amount: 9000, PaidAt: minute(3), stored: true},
				{ID: "E2", Amount: 60, PaidAt: minute(4), stored: true},
			},
			Refunds: []*Refund{
				{ID: "refund_1", PaymentID: "E2", Amount: 10, Reason: "paid twice", Status: RefundDone, CreatedAt: minute(10)},
				{ID: "refund_2", PaymentID: "E2", Amount: 20, Reason: "paid twice", Status: RefundFailed, CreatedAt: minute(11)},
				{ID: "refund_3", PaymentID: "E2", Amount: 30, Reason: "paid twice", Status: RefundPending, CreatedAt: minute(12), Schedule: Schedule{minute(33), 4, true}},
			},
			Work: Schedule{minute(30), 1, true}, ChargePoll: Schedule{minute(31), 2, false}, OrderPoll: Schedule{minute(32), 3, true},
		}},
	}
}

// openInVersion1 has the other constants whose values are on disk, so that
// respelling one fails here.
func openInVersion1() []*Checkout {
	company := &Checkout{ID: "chk_company", Terms: commerce.Terms{Buyer: commerce.Buyer{TaxIDKind: commerce.CNPJ}}}
	for i, phase := range []Phase{Void, Releasing, Voiding, Paid, Open, Starting} {
		company.Attempts = append(company.Attempts, &Attempt{Reference: string(rune('a' + i)), Number: i + 1, Phase: phase})
	}
	foreigner := &Checkout{ID: "chk_foreigner", Terms: commerce.Terms{Buyer: commerce.Buyer{TaxIDKind: commerce.ForeignID}}}
	for _, severity := range []commerce.Severity{
		commerce.Recoverable, commerce.NeedsBuyerInput, commerce.NeedsBuyerReview, commerce.Unrecoverable, commerce.Disclosure, commerce.Info,
	} {
		foreigner.Notices = append(foreigner.Notices, commerce.Problem{Severity: severity})
	}
	for _, field := range []commerce.Field{
		commerce.FieldItem, commerce.FieldName, commerce.FieldLastName, commerce.FieldEmail, commerce.FieldPhone, commerce.FieldTaxID,
		commerce.FieldAddress, commerce.FieldStreet, commerce.FieldNumber, commerce.FieldDistrict, commerce.FieldCity, commerce.FieldState,
		commerce.FieldPostalCode, commerce.FieldCountry, commerce.FieldRecipientPhone, commerce.FieldShippingOption, commerce.FieldTotal,
	} {
		foreigner.Problems = append(foreigner.Problems, commerce.Problem{Field: field})
	}
	return []*Checkout{company, foreigner}
}
