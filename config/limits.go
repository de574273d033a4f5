package config

import "time"

// Lifetimes says how long things last.
type Lifetimes struct {
	// Checkout is counted from its creation. Default: 6h.
	Checkout Duration `json:"checkout,omitempty"`
	// Cart is counted from its last change. Default: 72h.
	Cart Duration `json:"cart,omitempty"`
	// Pix is how long a charge can be paid, and so how long its order holds
	// stock. It never outlasts the checkout. Default: 30m.
	Pix Duration `json:"pix,omitempty"`
	// Signature is the greatest age of a signature that states when it was
	// created. Default and maximum: 24h.
	Signature Duration `json:"signature,omitempty"`
	// Evidence is how long the proof of a sale is kept. Default: 540 days.
	Evidence Duration `json:"evidence,omitempty"`
	// Abandoned is how long a cart or a checkout that bought nothing is kept after
	// its expiry. Default and minimum: 30 days, which the console counts.
	Abandoned Duration `json:"abandoned,omitempty"`
}

// Limits bounds what one request, checkout or buyer may ask for.
type Limits struct {
	// BodySize is in bytes. Default: 1 MiB.
	BodySize int `json:"body_size,omitempty"`
	// Nesting is the greatest depth of a JSON body. Default: 64.
	Nesting int `json:"nesting,omitempty"`
	// Lines is the most lines in a checkout. Default: 250.
	Lines int `json:"lines,omitempty"`
	// AttemptsPerCheckout is how many orders and charges one checkout may cause.
	// Default: 5.
	AttemptsPerCheckout int `json:"attempts_per_checkout,omitempty"`
	// AttemptsPerEmail is how many unpaid attempts one buyer's e-mail address
	// may have in 24 hours. Default: 10.
	AttemptsPerEmail int `json:"attempts_per_email,omitempty"`
}

// Strangers is the budget that all platforms share which are not approved.
// Past it, their buyers are sent to the shop's own checkout.
type Strangers struct {
	// OpenOrders is how many orders may wait for payment. Default: 20.
	OpenOrders int `json:"open_orders,omitempty"`
	// UnitsHeld is how many units those orders may hold. Default: 200.
	UnitsHeld int `json:"units_held,omitempty"`
	// PlacementsPerHour counts paid orders too. Default: 60.
	PlacementsPerHour int `json:"placements_per_hour,omitempty"`
}

// Calls keeps agents from taking the shop down.
type Calls struct {
	// Concurrency is how many calls the shop gets at once. Searches and quotes
	// cannot take them all, so that paid orders get through. Default: 4, one less
	// than the workers of a stock PHP-FPM. Minimum: 2.
	Concurrency int `json:"concurrency,omitempty"`
	// Failures is how many calls may fail in a row before those of their kind
	// are paused. Default: 5.
	Failures int `json:"failures,omitempty"`
	// Pause is how long they then are, before one is tried. Default: 10s.
	Pause Duration `json:"pause,omitempty"`
}

// Catalog is how the shop's products are served.
type Catalog struct {
	// Cache is how long the shop's answer to a search or a lookup is used again.
	// No price of a cart or checkout comes from it. Default: 30s.
	Cache Duration `json:"cache,omitempty"`
}

// Timeouts bounds every wait for somebody else. Each is at most MaxTimeout.
type Timeouts struct {
	// Shop is for one operation, with all of its requests. Default: 20s.
	Shop Duration `json:"shop,omitempty"`
	// PSP is for one operation. Default: 15s.
	PSP Duration `json:"psp,omitempty"`
	// Profile is for fetching a platform's profile. Default: 5s.
	Profile Duration `json:"profile,omitempty"`
	// Webhook is for one delivery to a platform. Default: 10s.
	Webhook Duration `json:"webhook,omitempty"`
	// Body is for reading a request's body. Default: 10s.
	Body Duration `json:"body,omitempty"`
}

// MaxTimeout is the longest timeout that can be set.
const MaxTimeout = time.Minute

// Polling sets the shortest pause between two reads. Pauses grow from there
// while nothing changes.
type Polling struct {
	// Charge is for reading a Pix charge. Default: 2s.
	Charge Duration `json:"charge,omitempty"`
	// Order is for reading an order in the shop. Default: 30s.
	Order Duration `json:"order,omitempty"`
}

// Discovery is the fixed footprint of fetching the profiles of platforms that
// are not approved. All shops of a process share it.
type Discovery struct {
	// CacheSize is in bytes. Default: 16 MiB.
	CacheSize int `json:"cache_size,omitempty"`
	// FetchesPerMinute is the budget of fetches, of which a sixth may be spent
	// at once. Default: 300.
	FetchesPerMinute int `json:"fetches_per_minute,omitempty"`
}

// Resolve checks the settings and fills in their defaults.
func (d Discovery) Resolve() (Discovery, error) {
	var c checker
	c.count("discovery.cache_size", &d.CacheSize, 16<<20, 1<<20)
	c.count("discovery.fetches_per_minute", &d.FetchesPerMinute, 300, 1)
	return d, c.err
}

func (c *checker) limits(s *Shop) {
	const day = 24 * time.Hour
	c.duration("lifetimes.checkout", &s.Lifetimes.Checkout, 6*time.Hour, 30*day)
	c.duration("lifetimes.cart", &s.Lifetimes.Cart, 3*day, 30*day)
	c.duration("lifetimes.pix", &s.Lifetimes.Pix, 30*time.Minute, 30*day)
	// Idempotency records outlive this, so a captured request cannot run twice.
	c.duration("lifetimes.signature", &s.Lifetimes.Signature, day, day)
	c.duration("lifetimes.evidence", &s.Lifetimes.Evidence, 540*day, 3650*day)
	c.duration("lifetimes.abandoned", &s.Lifetimes.Abandoned, 30*day, 3650*day)
	if kept := s.Lifetimes.Abandoned.Std(); kept > 0 && kept < 30*day {
		c.fail("lifetimes.abandoned", "must be at least 30 days, since the console counts the checkouts of so many, not %s", kept)
	}

	c.count("limits.body_size", &s.Limits.BodySize, 1<<20, 1<<10)
	c.count("limits.nesting", &s.Limits.Nesting, 64, 8)
	c.count("limits.lines", &s.Limits.Lines, 250, 1)
	c.count("limits.attempts_per_checkout", &s.Limits.AttemptsPerCheckout, 5, 1)
	c.count("limits.attempts_per_email", &s.Limits.AttemptsPerEmail, 10, 1)

	c.count("strangers.open_orders", &s.Strangers.OpenOrders, 20, 1)
	c.count("strangers.units_held", &s.Strangers.UnitsHeld, 200, 1)
	c.count("strangers.placements_per_hour", &s.Strangers.PlacementsPerHour, 60, 1)

	c.duration("catalog.cache", &s.Catalog.Cache, 30*time.Second, time.Hour)

	c.count("calls.concurrency", &s.Calls.Concurrency, 4, 2)
	c.count("calls.failures", &s.Calls.Failures, 5, 1)
	c.duration("calls.pause", &s.Calls.Pause, 10*time.Second, 10*time.Minute)

	c.duration("timeouts.shop", &s.Timeouts.Shop, 20*time.Second, MaxTimeout)
	c.duration("timeouts.psp", &s.Timeouts.PSP, 15*time.Second, MaxTimeout)
	c.duration("timeouts.profile", &s.Timeouts.Profile, 5*time.Second, MaxTimeout)
	c.duration("timeouts.webhook", &s.Timeouts.Webhook, 10*time.Second, MaxTimeout)
	c.duration("timeouts.body", &s.Timeouts.Body, 10*time.Second, MaxTimeout)

	c.duration("polling.charge", &s.Polling.Charge, 2*time.Second, day)
	c.duration("polling.order", &s.Polling.Order, 30*time.Second, day)
}
