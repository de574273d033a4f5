package adapters

import (
	"slices"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// Operation names one of the optional interfaces.
type Operation string

// The optional operations.
const (
	OpPlace        Operation = "place"
	OpFind         Operation = "find"
	OpMarkPaid     Operation = "mark_paid"
	OpCancel       Operation = "cancel"
	OpOrder        Operation = "order"
	OpNotify       Operation = "webhook"
	OpAcknowledge  Operation = "callback"
	OpRecordRefund Operation = "record_refund"
	OpAddNote      Operation = "add_note"
	OpIssuePix     Operation = "issue_pix"
	OpChargeCard   Operation = "charge_card"
	OpSearch       Operation = "search"
	OpLookup       Operation = "lookup"
	OpFindHandOver Operation = "find_handed_over"
	OpHandOver     Operation = "hand_over"
)

const defaultSettlingTime = 2 * time.Minute

// Traits is what an adapter knows about its shop beforehand. The zero value
// suits a shop that ships, takes coupons and asks for nothing special.
type Traits struct {
	// Requires lists what the shop cannot place an order without, out of
	// [commerce.Requirable].
	Requires []commerce.Field
	// NoShipping and NoCoupons keep the gateway from advertising either.
	NoShipping bool
	NoCoupons  bool
	// SettlingTime is how long the shop may go on working on a request that the
	// gateway has given up on. Only after it does a look-up that finds nothing
	// prove that nothing happened. Zero stands for two minutes.
	SettlingTime time.Duration
	// Lacks lists operations whose methods exist but do not work as configured.
	Lacks []Operation
	// EmailsBuyer says that the shop mails the buyer a confirmation of each order,
	// as BCP and Brazilian law require. If not, the operator is warned.
	EmailsBuyer bool
	// RecordsConsent says that the buyer's consent reaches the shop, and ReadsInvoices
	// that orders come with their NF-e. Neither is advertised otherwise.
	RecordsConsent bool
	ReadsInvoices  bool
	// CancelsPaid says that Cancel also calls off a paid test order. Without it, a test
	// order is never marked paid.
	CancelsPaid bool
}

// Describer is an adapter with traits other than the zero value.
type Describer interface {
	Traits() Traits
}

// Abilities is a shop taken apart into what it can do. A member is nil where
// it cannot.
//
// Gateway only.
type Abilities struct {
	Shop
	Traits
	Placer         Placer
	Finder         Finder
	PaymentMarker  PaymentMarker
	Canceler       Canceler
	OrderReader    OrderReader
	Notifier       Notifier
	Acknowledger   Acknowledger
	RefundRecorder RefundRecorder
	NoteAdder      NoteAdder
	PixIssuer      PixIssuer
	CardCharger    CardCharger
	Searcher       Searcher
	ProductReader  ProductReader
	CartOpener     CartOpener
	HandOverFinder HandOverFinder
}

// AbilitiesOf finds out what a shop can do.
//
// Gateway only.
func AbilitiesOf(shop Shop) Abilities {
	var traits Traits
	if describer, ok := shop.(Describer); ok {
		traits = describer.Traits()
	}
	if traits.SettlingTime == 0 {
		traits.SettlingTime = defaultSettlingTime
	}
	return Abilities{
		Shop:           shop,
		Traits:         traits,
		Placer:         ability[Placer](shop, traits, OpPlace),
		Finder:         ability[Finder](shop, traits, OpFind),
		PaymentMarker:  ability[PaymentMarker](shop, traits, OpMarkPaid),
		Canceler:       ability[Canceler](shop, traits, OpCancel),
		OrderReader:    ability[OrderReader](shop, traits, OpOrder),
		Notifier:       ability[Notifier](shop, traits, OpNotify),
		Acknowledger:   ability[Acknowledger](shop, traits, OpAcknowledge),
		RefundRecorder: ability[RefundRecorder](shop, traits, OpRecordRefund),
		NoteAdder:      ability[NoteAdder](shop, traits, OpAddNote),
		PixIssuer:      ability[PixIssuer](shop, traits, OpIssuePix),
		CardCharger:    ability[CardCharger](shop, traits, OpChargeCard),
		Searcher:       ability[Searcher](shop, traits, OpSearch),
		ProductReader:  ability[ProductReader](shop, traits, OpLookup),
		CartOpener:     ability[CartOpener](shop, traits, OpHandOver),
		HandOverFinder: ability[HandOverFinder](shop, traits, OpFindHandOver),
	}
}

// HoldsOrders reports whether an order can be placed before it is paid.
func (a Abilities) HoldsOrders() bool {
	return a.Placer != nil && a.PaymentMarker != nil && a.Canceler != nil
}

func ability[T any](shop Shop, traits Traits, operation Operation) (found T) {
	if !slices.Contains(traits.Lacks, operation) {
		found, _ = shop.(T)
	}
	return found
}
