package gateway

import (
	"fmt"
	"slices"
	"testing"
)

func takeAll(p *places, address string) (releases []func()) {
	for range 2 * mostLargeBodies {
		if release, taken := p.take(address); taken {
			releases = append(releases, release)
		}
	}
	return releases
}

func TestEachClientGetsHalfOfThePlacesThatAreLeft(t *testing.T) {
	p := newPlaces(mostLargeBodies)
	for range 2 {
		var (
			shares   []int
			releases []func()
		)
		for i := range 7 {
			taken := takeAll(p, fmt.Sprint("192.0.2.", i))
			shares, releases = append(shares, len(taken)), append(releases, taken...)
		}
		if want := []int{16, 8, 4, 2, 1, 1, 0}; !slices.Equal(shares, want) {
			t.Errorf("the shares are %v, want %v", shares, want)
		}
		for _, release := range releases {
			release()
		}
		if len(p.held) > 0 {
			t.Errorf("clients that have gone are remembered: %v", p.held)
		}
	}
}

func TestWhichAddressesAreOneClient(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{"192.0.2.1", "192.0.2.2"}:               false,
		{"192.0.2.1", "::ffff:192.0.2.1"}:        true,
		{"::ffff:192.0.2.1", "::ffff:192.0.2.2"}: false,
		{"2001:db8::1", "2001:DB8::ffff:0:0:2"}:  true,
		{"2001:db8::1", "2001:db8:0:1::1"}:       false,
		{"@", ""}:                                true,
		{"@", "192.0.2.1"}:                       false,
	} {
		p := newPlaces(mostLargeBodies)
		takeAll(p, pair[0])
		if _, taken := p.take(pair[1]); taken == same {
			t.Errorf("%q count as one client: %t", pair, !taken)
		}
	}
}
