package commerce

import "strings"

// Basket is what a shop is asked to price or to sell. Its values are clean:
// what the buyer typed wrongly is left out.
type Basket struct {
	// Items has each item once.
	Items []Item
	// Coupons has each code once, in the buyer's spelling.
	Coupons []string
	// Buyer may be partly or wholly empty until the order is placed.
	Buyer Buyer
	// Address is nil until the buyer gives a valid postal code. Its other
	// members may be empty until the order is placed.
	Address *Address
	// ShippingOption is the ID of the option that the buyer chose, or empty.
	ShippingOption string
	Extras         Extras
	// HandOver is set only when a checkout goes on in the shop's own pages: the
	// reference by which the order made there is to be found.
	HandOver string
}

// MaxQuantity is the most units in one line.
//
// Gateway only.
const MaxQuantity = 1_000_000_000

// Item is a quantity of one sellable thing: a simple product or a variant.
type Item struct {
	ID       string
	Quantity int
}

// Buyer is the person or company that pays.
type Buyer struct {
	FirstName string
	LastName  string
	Email     string
	// Phone is in E.164 form: +5511912345678.
	Phone string
	// TaxID has no punctuation. A CNPJ may contain capital letters.
	TaxID     string
	TaxIDKind TaxIDKind
}

// Name is the buyer's full name.
func (b Buyer) Name() string {
	return strings.TrimSpace(b.FirstName + " " + b.LastName)
}

// TaxIDKind tells which register a tax id belongs to.
type TaxIDKind string

// The kinds of tax id.
const (
	CPF       TaxIDKind = "cpf"
	CNPJ      TaxIDKind = "cnpj"
	ForeignID TaxIDKind = "foreign"
)

// Address is a place to deliver to.
type Address struct {
	// FirstName, LastName and Phone are the recipient's. In a Basket they
	// default to the buyer's.
	FirstName string
	LastName  string
	Phone     string

	// Line1 and Line2 are the street and the extra line as they were typed.
	Line1 string
	Line2 string

	// Street, Number, Complement and District (bairro) are read from those two
	// lines. A part that cannot be told for sure is empty, never invented.
	Street     string
	Number     string
	Complement string
	District   string

	City string
	// State is the two-letter code: SP.
	State string
	// PostalCode is the CEP's eight digits.
	PostalCode string
	// Country is the ISO 3166-1 alpha-2 code.
	Country string
}
