package card

// Handler is a payment handler: a published way for a platform to get a token.
type Handler struct {
	// Name is its reverse-domain name, such as com.google.pay. Default: the one that
	// the PSP publishes or, failing that, one under the shop's own domain, for which
	// the gateway serves the specification.
	Name string `json:"name,omitempty"`
	// ID is what instruments give as their handler_id. Default: the PSP's name.
	ID string `json:"id,omitempty"`
	// Version is a date, and Spec and Schema are URLs. They go with a Name.
	Version string `json:"version,omitempty"`
	Spec    string `json:"spec,omitempty"`
	Schema  string `json:"schema,omitempty"`
	// Brands are the card brands that are taken, in lower case. Default: any.
	Brands []string `json:"brands,omitempty"`
	// Config is published, for platforms to tokenize with: never put a secret in it.
	Config map[string]any `json:"config,omitempty"`

	// Instructions say in plain English how to get a token, for the specification that
	// the gateway serves.
	Instructions string `json:"-"`
	// Installments is the most that a buyer may choose. Zero stands for one.
	Installments int `json:"-"`
	// PSP names who takes the token, in lower case. It is empty for the shop's own gateway.
	PSP string `json:"-"`
	// DelegatedTo is the merchant's id at the PSP, if that takes ACP's delegated tokens.
	DelegatedTo string `json:"-"`
	// TakesAuthentication is true if a card's Authentication is passed on. Otherwise it is
	// ignored, and the PSP may send a challenge of its own.
	TakesAuthentication bool `json:"-"`
}
