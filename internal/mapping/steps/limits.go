package steps

import (
	"fmt"

	"github.com/caddybcp/caddy-bcp/host"
)

const (
	// maxCalls leaves room for several calls on each line of the largest basket.
	maxCalls = 2000
	// maxReceived bounds the replies of an operation, which stay in memory to its end.
	maxReceived = 32 << 20
	// maxMemory bounds what is stored with every checkout.
	maxMemory = 256 << 10
)

// budget is what one operation has used of its limits.
type budget struct{ calls, received int }

func (b *budget) add(reply host.Reply) {
	b.calls++
	b.received += len(reply.Body)
}

// check fails if no further call may be made.
func (b *budget) check() error {
	switch {
	case b.calls >= maxCalls:
		return fmt.Errorf("the operation needs more than %d calls", maxCalls)
	case b.received >= maxReceived:
		return fmt.Errorf("the operation's replies have reached %d MiB", maxReceived>>20)
	}
	return nil
}
