package store

import "time"

// Entry is one line of a checkout's journal. It holds no buyer data.
type Entry struct {
	At    time.Time
	Event Event
	// Status is the checkout's after a write, the attempt's phase, or a refund's status.
	Status string
	// Subject is the reference of the attempt or the id of the refund, or the operation
	// of an agent's write if that is known.
	Subject string
	// Detail is the codes of what stood in the way, or a failure's cause.
	Detail string
}

// Event is what an Entry tells of.
type Event string

// The events.
const (
	AgentWrote   Event = "agent"
	BuyerWrote   Event = "buyer"
	AttemptMoved Event = "attempt"
	RefundMoved  Event = "refund"
	CallFailed   Event = "failure"
	// OperatorActed has the deed as its status.
	OperatorActed Event = "operator"
)

// entryDoc is a part of checkoutDoc, under the rules of documents.go.
type entryDoc struct {
	At      millis `json:"at"`
	Event   Event  `json:"event"`
	Status  string `json:"status"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
}

func entryDocument(e Entry) entryDoc {
	return entryDoc{toMillis(e.At), e.Event, e.Status, e.Subject, e.Detail}
}

func (d entryDoc) entry() Entry { return Entry{d.At.time(), d.Event, d.Status, d.Subject, d.Detail} }
