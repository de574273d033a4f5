package legacyshop

import (
	"net/url"
	"strconv"
)

// The statuses of an order, as Orders and the controls name them.
const (
	StatusHeld     = "held"
	StatusPaid     = "paid"
	StatusShipped  = "shipped"
	StatusCanceled = "canceled"
	StatusRefunded = "refunded"
)

// situations is what the API calls each status.
var situations = map[string]string{
	StatusHeld:     "AGUARDANDO",
	StatusPaid:     "PAGO",
	StatusShipped:  "ENVIADO",
	StatusCanceled: "CANCELADO",
	StatusRefunded: "ESTORNADO",
}

// Order is an order as the merchant sees it.
type Order struct {
	// ID is the API's numero.
	ID string
	// Status is one of the Status constants.
	Status string
	// Total is in centavos.
	Total int64
	// Reference and Note are the referencia and observacao it was placed with.
	Reference string
	Note      string
	Buyer     Buyer
	// Source and WantsOffers are its origem and aceita_ofertas.
	Source      string
	WantsOffers bool
	// Address is empty if none was given.
	Address Address
	// Shipping is the code of the shipping option, or empty if nothing is shipped.
	Shipping string
	// PaymentID and PaymentAmount are the transacao and valor of the call that
	// paid it, as they were sent.
	PaymentID     string
	PaymentAmount string
	// Tracking and NFeKey are set in the back office.
	Tracking string
	NFeKey   string
	// Refunded adds up its estornos, in centavos.
	Refunded int64
}

// Buyer is the API's cliente.
type Buyer struct {
	Name     string `json:"nome"`
	Email    string `json:"email"`
	Document string `json:"documento"`
	Phone    string `json:"telefone"`
}

// Address is the API's endereco.
type Address struct {
	Street     string `json:"rua"`
	Number     string `json:"numero"`
	Complement string `json:"complemento"`
	District   string `json:"bairro"`
	City       string `json:"cidade"`
	State      string `json:"uf"`
	PostalCode string `json:"cep"`
}

type placedOrder struct {
	Order
	// taken is the stock that the order has yet to give back if it is canceled.
	taken     []line
	pixCode   string
	refundIDs []string
	memos     []string
}

func (o *placedOrder) cancel(stock catalog) {
	stock.returnStock(o.taken)
	o.Status, o.taken = StatusCanceled, nil
}

// wireOrder is the API's pedido.
type wireOrder struct {
	Number      string   `json:"numero"`
	Reference   string   `json:"referencia"`
	Situation   string   `json:"situacao"`
	Total       centavos `json:"total"`
	Tracking    string   `json:"rastreio"`
	TrackingURL string   `json:"link_rastreio"`
	NFeKey      string   `json:"chave_nfe"`
	PixCode     string   `json:"pix,omitempty"`
	Refunded    centavos `json:"estornado,omitzero"`
	RefundIDs   []string `json:"estornos,omitempty"`
	Memos       []string `json:"recados,omitempty"`
}

func (o *placedOrder) wire() wireOrder {
	order := wireOrder{
		Number: o.ID, Reference: o.Reference, Situation: situations[o.Status],
		Total: centavos(o.Total), Tracking: o.Tracking, NFeKey: o.NFeKey,
		PixCode: o.pixCode, Refunded: centavos(o.Refunded), RefundIDs: o.refundIDs, Memos: o.memos,
	}
	if o.Tracking != "" {
		order.TrackingURL = "https://rastreio.example/" + url.PathEscape(o.Tracking)
	}
	return order
}

const firstOrderNumber = 1001

// orderBook holds the orders in the order of their numbers.
type orderBook []*placedOrder

func (b *orderBook) add(order *placedOrder) {
	order.ID = strconv.Itoa(firstOrderNumber + len(*b))
	*b = append(*b, order)
}

func (b orderBook) find(id string) *placedOrder {
	number, err := strconv.Atoi(id)
	if err != nil || number < firstOrderNumber || number-firstOrderNumber >= len(b) {
		return nil
	}
	return b[number-firstOrderNumber]
}
