package commerce

import "time"

// Invoice points to an order's NF-e.
type Invoice struct {
	// AccessKey has 44 characters, with or without the spaces of its printed form.
	AccessKey string
	// DANFEURL and XMLURL may be empty, and IssuedAt zero.
	DANFEURL, XMLURL string
	IssuedAt         time.Time
}

// Return is goods on their way back to the shop.
type Return struct {
	// ID tells it from the order's other returns.
	ID     string
	Status ReturnStatus
	// Reason is withdrawal, defect, wrong_product, another word, or empty.
	Reason string
	// Items are those that go back; none means all.
	Items []Item
	// ShippingCode is what the buyer posts the goods with, at Carrier and by Deadline.
	// Each may be empty.
	ShippingCode, Carrier string
	Deadline              time.Time
}

// MoneyBack is some of an order's payment on its way back to the buyer.
//
// Gateway only.
type MoneyBack struct {
	ID     string
	Amount Money
	Status ReturnStatus
	// Disputed is true if a bank took it back.
	Disputed bool
}

// ReturnStatus is how far the return of goods or money has come.
type ReturnStatus string

// The statuses of a return.
const (
	ReturnPending   ReturnStatus = "pending"
	ReturnCompleted ReturnStatus = "completed"
	ReturnFailed    ReturnStatus = "failed"
)
