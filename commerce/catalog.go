package commerce

// Search is an agent's question to a catalog.
//
// Gateway only.
type Search struct {
	// Text is empty when browsing.
	Text   string
	Filter Filter
	// Cursor is empty, or that of an earlier result of the same search.
	Cursor string
	// Limit is how many products are wanted, or zero for the default.
	Limit int
}

// SearchResult is one page of a search.
//
// Gateway only.
type SearchResult struct {
	// Products have only the variants that pass the filter, the featured one first.
	Products []Product
	// Cursor is empty on the last page.
	Cursor string
	// CutShort is true if the page has room left, and the shop has more to look through.
	CutShort bool
}

// LookupResult is what some ids name.
//
// Gateway only.
type LookupResult struct {
	Products []FoundProduct
	// Missing are the ids that name nothing.
	Missing []string
}

// FoundProduct is a product with only the variants that were asked for.
//
// Gateway only.
type FoundProduct struct {
	Product
	// All has every variant that passes the filter, for the range of prices.
	All []Variant
	// Inputs tells, by a variant's ID, which ids led to it.
	Inputs map[string][]Input
}

// Input is an id that led to a variant.
//
// Gateway only.
type Input struct {
	ID string
	// Exact is false if it named the product, for which the variant stands.
	Exact bool
}

// Selection asks for a product as its page shows it after some choices.
//
// Gateway only.
type Selection struct {
	// ID is a product's or a variant's. The latter makes all the choices.
	ID      string
	Options []Option
	// Preferences are the names of options, the last to be given up first.
	Preferences []string
	Filter      Filter
}

// ProductDetail is a product with only the variants that fit Selected, the
// featured one first.
//
// Gateway only.
type ProductDetail struct {
	Product
	// All has every variant that passes the filter, for the range of prices.
	All []Variant
	// Selected is as much of the selection as some variant has.
	Selected []Option
	Choices  []Choice
}

// Choice is where choosing an option would lead, the rest of a selection staying.
//
// Gateway only.
type Choice struct {
	Option
	// Exists is true if it leads to a variant, and Available if to one in stock.
	Exists, Available bool
}
