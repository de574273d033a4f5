package gateway

import (
	"net/netip"
	"sync"
)

// places bounds the large bodies that a node holds, and shares them out among clients. A client
// gets one only while more are free than it has. So alone it can have half, which matters where
// a proxy hides many behind one address, and it takes six clients to fill 32.
type places struct {
	mu   sync.Mutex
	free int
	held map[netip.Prefix]int
}

func newPlaces(count int) *places {
	return &places{free: count, held: map[netip.Prefix]int{}}
}

func (p *places) take(address string) (release func(), taken bool) {
	client := networkOf(address)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held[client] >= p.free {
		return nil, false
	}
	p.free--
	p.held[client]++
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.free++
		if p.held[client]--; p.held[client] == 0 {
			delete(p.held, client)
		}
	}, true
}

// networkOf takes an IPv6 address for its /64, all of which one machine can use. Clients
// with no address, as on a Unix socket, are one.
func networkOf(address string) netip.Prefix {
	ip, _ := netip.ParseAddr(address)
	ip = ip.Unmap()
	network, _ := ip.Prefix(min(ip.BitLen(), 64))
	return network
}
