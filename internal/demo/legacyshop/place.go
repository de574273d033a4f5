package legacyshop

import "strings"

// orderRequest is what the API or the storefront asks an order to be.
type orderRequest struct {
	basket
	Reference string  `json:"referencia"`
	Note      string  `json:"observacao"`
	Buyer     Buyer   `json:"cliente"`
	Address   Address `json:"endereco"`
	Source    string  `json:"origem"`
	Offers    bool    `json:"aceita_ofertas"`

	// adult is the buyer's own word, which only the storefront can take.
	adult bool
	// needsStreet is unset for the API, which ships to a state alone.
	needsStreet bool
}

// takeOrder makes a held order and takes its stock. The caller holds the lock.
func (s *Shop) takeOrder(request orderRequest) (*placedOrder, *refusal) {
	priced, refused := s.catalog.price(request.basket, request.Address)
	switch {
	case refused != nil:
		return nil, refused
	case blank(request.Buyer.Name) || blank(request.Buyer.Email):
		return nil, refuse(errIncompleteBuyer)
	case len(priced.Refused) > 0:
		return nil, refuseItem(priced.Refused[0].Reason, priced.Refused[0].Code)
	case len(priced.Lines) == 0:
		return nil, refuse(errNoItems)
	case priced.NeedsShipping && !priced.shippingChosen:
		return nil, refuse(errNoDelivery)
	case priced.NeedsShipping && request.needsStreet && blank(request.Address.Street):
		return nil, refuse(errNoStreet)
	case priced.AdultsOnly && !request.adult:
		return nil, refuse(errAge)
	}

	order := &placedOrder{taken: priced.Lines, Order: Order{
		Status: StatusHeld, Total: int64(priced.Total), Reference: request.Reference, Note: request.Note,
		Buyer: request.Buyer, Address: request.Address, Source: request.Source, WantsOffers: request.Offers,
	}}
	if priced.shippingChosen {
		order.Shipping = request.Shipping
	}
	s.catalog.takeStock(order.taken)
	s.orders.add(order)
	return order, nil
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
