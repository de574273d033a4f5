package mapping

import (
	"cmp"
	"net/url"
	"slices"
	"time"
	_ "time/tzdata" // A container often has no zones of its own.

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/steps"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

const formatVersion = "1"

var optionalOperations = []adapters.Operation{
	adapters.OpPlace, adapters.OpFind, adapters.OpMarkPaid, adapters.OpCancel, adapters.OpOrder, adapters.OpNotify,
	adapters.OpRecordRefund, adapters.OpSearch, adapters.OpLookup, adapters.OpHandOver, adapters.OpAcknowledge,
	adapters.OpIssuePix, adapters.OpChargeCard, adapters.OpFindHandOver, adapters.OpAddNote,
}

func (t *text) compile(base *url.URL, given map[string]string, h host.Host) (*Shop, error) {
	t.loading.Lock()
	defer t.loading.Unlock()
	file := t.file.Fork()
	root := file.Root
	// The version comes first: a later one may have keys that this one lacks.
	if version := root.Need("mapping"); version.Text() != formatVersion {
		version.Fail("this gateway reads mapping: %s, not mapping: %s", formatVersion, version.Text())
	}
	root.Only("mapping", "settings", "requires", "coupons", "shipping", "settling_time", "emails_buyer", "cancels_paid",
		"charset", "time_zone", "namespaces", "headers", "auth", "errors",
		"quote", "shop_order", "place", "find", "mark_paid", "cancel", "record_refund", "order", "webhook", "callback",
		"add_note", "issue_pix", "charge_card",
		"product", "search", "lookup", "hand_over", "find_handed_over", "extends", "without")
	isSecret := declareSettings(root.Get("settings"))
	settings, err := bindSettings(root.Get("settings"), isSecret, given, h)
	if err != nil {
		return nil, cmp.Or(file.Err(), err)
	}
	gateway := gatewayObject(h)
	settings = settings.With("gateway", gateway)
	scope := expression.NewScope(isSecret).Sharing(&t.expressions).With("gateway", typeOf(gateway))
	scope = scope.WithConventions(steps.Namespaces(root), compileZone(root.Get("time_zone"), scope, settings))
	api := steps.NewAPI(root, scope, settings, base, h)
	shop := &Shop{traits: compileTraits(root, scope, settings)}

	stateful := scope.With("kept", steps.KeptType(root))
	products := compileProduct(root.Get("product"), scope, settings, h.Logger)
	shop.search = compileCatalog(root, adapters.OpSearch, api, stateful, products)
	shop.lookup = compileCatalog(root, adapters.OpLookup, api, stateful, products)

	basket := withBasket(stateful)
	shop.quote = compileQuote(root.Need("quote"), api, basket, shop.traits)
	shop.handOver = compileHandOver(root.Get("hand_over"), api, basket, gateway)
	purchase := withPurchase(basket)
	orders := orderCompiler{root: root, api: api, scope: purchase, reader: compileShopOrder(root.Get("shop_order"), purchase)}
	selling := orders
	selling.scope = purchase.Watch("consent", &shop.traits.RecordsConsent)
	shop.place = selling.compile(adapters.OpPlace)
	shop.find = orders.compile(adapters.OpFind)
	shop.handedOver = compileHandOverFinder(orders)
	shop.pay = selling.compile(adapters.OpMarkPaid)
	shop.cancel = orders.compile(adapters.OpCancel)
	shop.order = orders.compile(adapters.OpOrder)
	shop.refund = orders.compile(adapters.OpRecordRefund)
	shop.note = orders.compile(adapters.OpAddNote)
	shop.pix = compilePayment(orders, adapters.OpIssuePix, shopPixFields)
	shop.card = compilePayment(orders, adapters.OpChargeCard, challengeFields)
	shop.webhook = compileWebhook(root.Get("webhook"), api, scope, settings, h.Logger)
	if shop.webhook == nil {
		gateway["webhook_url"] = nil // It would only refuse the shop's calls.
	}
	shop.callback = compileCallback(root.Get("callback"), scope, settings, h.Now)
	shop.traits.ReadsInvoices = root.Get("shop_order").Get("nfe").Present() && slices.ContainsFunc(
		[]adapters.Operation{adapters.OpOrder, adapters.OpFind, adapters.OpFindHandOver}, func(reads adapters.Operation) bool { return root.Get(string(reads)).Present() })
	for _, name := range optionalOperations {
		if !root.Get(string(name)).Present() || (name == adapters.OpNotify && shop.webhook == nil) {
			shop.traits.Lacks = append(shop.traits.Lacks, name)
		}
	}
	if err := file.Err(); err != nil {
		return nil, err
	}
	// One whole load has met every expression; each further time zone would add its own.
	t.expressions.Full = true
	return shop, nil
}

func compileTraits(root source.Node, scope expression.Scope, settings expression.Variables) adapters.Traits {
	traits := adapters.Traits{
		NoCoupons:   !root.Get("coupons").Bool(true),
		NoShipping:  !root.Get("shipping").Bool(true),
		CancelsPaid: root.Get("cancels_paid").Bool(false),
	}
	if node := root.Get("emails_buyer"); node.Present() {
		var err error
		if traits.EmailsBuyer, err = expression.As(scope.Condition(node), settings, value.Bool); err != nil {
			node.Fail("%w", err)
		}
	}
	var requirable []string
	for _, field := range commerce.Requirable() {
		requirable = append(requirable, string(field))
	}
	for _, entry := range root.Get("requires").OneOrMore() {
		traits.Requires = append(traits.Requires, commerce.Field(entry.OneOf(requirable...)))
	}
	if node := root.Get("settling_time"); node.Present() {
		if traits.SettlingTime, _ = time.ParseDuration(node.Text()); traits.SettlingTime <= 0 {
			node.Fail("settling_time must be a duration such as 30s or 2m")
		}
	}
	return traits
}

// compileZone returns nil if the file names none.
func compileZone(node source.Node, scope expression.Scope, settings expression.Variables) *time.Location {
	if !node.Present() {
		return nil
	}
	name := scope.Fixed(node, settings)
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		node.Fail("there is no time zone %q; write one such as America/Sao_Paulo or America/Manaus", name)
	}
	return zone
}
