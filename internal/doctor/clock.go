package doctor

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// driftWarning is more than any synchronized clock is off.
	driftWarning = 10 * time.Second
	// driftFailure is where leases and the expiry of charges go wrong.
	driftFailure = time.Minute
)

// clocks has how far other servers are ahead of this machine.
type clocks struct {
	mu    sync.Mutex
	ahead map[string]time.Duration
}

// read notes a time that a server told between two of ours. A slow reply is no drift.
func (c *clocks) read(server string, told, from, to time.Time) {
	ahead := max(told.Sub(to), 0) + min(told.Sub(from), 0)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ahead == nil {
		c.ahead = map[string]time.Duration{}
	}
	// A cache that does not say so gives old dates, so the nearest reading counts.
	if earlier, known := c.ahead[server]; !known || ahead.Abs() < earlier.Abs() {
		c.ahead[server] = ahead
	}
}

func (c *clocks) readHeader(server string, header http.Header, sentAt time.Time) {
	if told, err := http.ParseTime(header.Get("Date")); err == nil && header.Get("Age") == "" {
		c.read(server, told, sentAt.Truncate(time.Second), time.Now())
	}
}

func (c *clocks) judge() Finding {
	c.mu.Lock()
	defer c.mu.Unlock()
	topic := Topic{Check: CheckClock}
	if len(c.ahead) == 0 {
		return topic.Skip("no other server told its time")
	}
	var agreeing, differing []string
	farAhead, farBehind := 0, 0
	for _, server := range slices.Sorted(maps.Keys(c.ahead)) {
		switch ahead := c.ahead[server]; {
		case ahead.Abs() < driftWarning:
			agreeing = append(agreeing, server)
		case ahead > 0:
			differing = append(differing, fmt.Sprintf("%s behind %s", roughly(ahead), server))
		default:
			differing = append(differing, fmt.Sprintf("%s ahead of %s", roughly(ahead), server))
		}
		if c.ahead[server] >= driftFailure {
			farBehind++
		} else if c.ahead[server] <= -driftFailure {
			farAhead++
		}
	}
	const synchronize = "Turn time synchronization on, as with `timedatectl set-ntp true`, "
	off, right := strings.Join(differing, ", "), strings.Join(agreeing, ", ")
	switch {
	case len(differing) == 0:
		return topic.OK("this machine agrees with %s", right)
	case len(agreeing) > 0:
		return topic.Warn(synchronize+"on the machine that is wrong.", "this machine is %s, and agrees with %s", off, right)
	case max(farAhead, farBehind) == len(c.ahead):
		return topic.Fail(synchronize+"here or, if this clock is right, there. Signatures, leases and the expiry of charges go by it.", "this machine is %s", off)
	}
	return topic.Warn(synchronize+"on the machine that is wrong.", "this machine is %s", off)
}
