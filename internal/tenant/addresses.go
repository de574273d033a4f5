package tenant

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/outbound"
)

// Addresses are those that a provider lets its tenants name.
type Addresses []rule

// rule has one of public, network and name. A name may start with "*.".
type rule struct {
	public          bool
	network         netip.Prefix
	name            string
	lowest, highest uint16
}

var namePattern = regexp.MustCompile(`^(\*\.)?([a-z0-9_-]+\.)*[a-z][a-z0-9_-]*$`)

// ParseAddresses reads a list of "public", addresses, networks and names, each with or
// without a port or a range of ports.
func ParseAddresses(entries []string) (all Addresses, _ error) {
	for _, entry := range entries {
		r, valid := parseRule(strings.ToLower(entry))
		if !valid {
			return nil, fmt.Errorf("%q is not public, an address, a network or a name, with or without ports: 10.0.0.0/8:8000-8999, *.lojas.internal:80", entry)
		}
		all = append(all, r)
	}
	return all, nil
}

func parseRule(entry string) (r rule, valid bool) {
	r.lowest, r.highest = 1, 65535
	if host, ports, err := net.SplitHostPort(entry); err == nil {
		from, to, ranged := strings.Cut(ports, "-")
		if !ranged {
			to = from
		}
		entry, r.lowest, r.highest = host, portOf(from), portOf(to)
	}
	if network, err := netip.ParsePrefix(entry); err == nil {
		r.network = network
	} else if ip, err := netip.ParseAddr(entry); err == nil {
		r.network = netip.PrefixFrom(ip.Unmap(), ip.Unmap().BitLen())
	} else if r.public = entry == "public"; !r.public {
		r.name = strings.TrimSuffix(entry, ".")
	}
	return r, r.lowest > 0 && r.lowest <= r.highest && (r.public || r.network.IsValid() || namePattern.MatchString(r.name))
}

// portOf is zero for what is no port.
func portOf(text string) uint16 {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return uint16(port)
}

func (a Addresses) anyOn(port uint16, matches func(rule) bool) bool {
	return slices.ContainsFunc(a, func(r rule) bool { return r.lowest <= port && port <= r.highest && matches(r) })
}

func (a Addresses) allowsIP(ip netip.Addr, port uint16) bool {
	ip = ip.Unmap()
	return a.anyOn(port, func(r rule) bool { return r.network.Contains(ip) || (r.public && outbound.IsPublic(ip)) })
}

// listsName is true of a name that the provider vouches for, wherever it leads.
func (a Addresses) listsName(name string, port uint16) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".")
	return namePattern.MatchString(name) && a.anyOn(port, func(r rule) bool {
		domain, wild := strings.CutPrefix(r.name, "*")
		return r.name == name || (wild && strings.HasSuffix(name, domain))
	})
}

var errNotAllowed = errors.New("it is not among the addresses that the provider allows")

// check refuses a host and port that could never be dialled. A name may yet be refused
// for where it leads, unless certain asks for one that cannot be.
func (a Addresses) check(address string, certain bool) error {
	host, portText, err := net.SplitHostPort(address)
	port := portOf(portText)
	if err != nil || port == 0 {
		return fmt.Errorf("%q is not a host and port such as 10.0.0.5:8080", address)
	}
	ip, notIP := netip.ParseAddr(host)
	switch {
	case notIP == nil && a.allowsIP(ip, port), a.listsName(host, port):
		return nil
	case notIP == nil:
	case certain:
		return fmt.Errorf("%s: it must be an IP address or a name that the provider lists, since any other name could lead anywhere", address)
	case config.IsLoopback(host):
		if a.allowsIP(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port) || a.allowsIP(netip.IPv6Loopback(), port) {
			return nil
		}
	case a.anyOn(port, func(r rule) bool { return r.name == "" }):
		return nil
	}
	return fmt.Errorf("%s: %w", address, errNotAllowed)
}

// checkPublic is check for an address that is called by the client for strangers' URLs. That
// one goes wherever a name leads on the Internet, so a network's rule vouches for no name.
func (a Addresses) checkPublic(address string) error {
	host, port, _ := net.SplitHostPort(address)
	anywhere := a.anyOn(portOf(port), func(r rule) bool { return r.public })
	return a.check(address, !anywhere && !config.IsLoopback(host))
}

// dial judges the address that is about to be connected to, so that DNS cannot answer one
// thing to the check and another to the dial.
func (a Addresses) dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: 10 * time.Second}
	if err := a.check(address, false); err != nil {
		return nil, err
	}
	if host, port, _ := net.SplitHostPort(address); !a.listsName(host, portOf(port)) {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			if target, err := netip.ParseAddrPort(resolved); err != nil || !a.allowsIP(target.Addr(), target.Port()) {
				return errNotAllowed
			}
			return nil
		}
	}
	return dialer.DialContext(ctx, network, address)
}
