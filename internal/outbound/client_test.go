package outbound

import (
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
)

// These addresses are only classified. Nothing is dialled but the tests' own
// listeners.
func TestTheClassifier(t *testing.T) {
	for _, c := range []struct {
		addresses               string
		production, development bool
	}{
		{"11.0.0.1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.254 2804::1", true, true},
		{"127.0.0.1 127.255.0.9 ::1 ::ffff:127.0.0.1", false, true},
		// Unspecified, which reaches this machine on some systems.
		{"0.0.0.0 0.1.2.3 ::", false, false},
		// Private and shared.
		{"10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 100.127.255.255 fc00::1 fd12::1 fec0::1", false, false},
		// Link-local, where clouds keep their metadata.
		{"169.254.0.1 169.254.169.254 fe80::1 fe80::1%eth0 2804::1%eth0", false, false},
		// Reserved, documentation, multicast and broadcast.
		{"192.0.0.1 192.0.2.1 198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 2001:db8::1 ff02::1", false, false},
		// A private IPv4 address inside an IPv6 one: mapped, compatible, NAT64, 6to4, Teredo.
		{"::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: 2001:0:a00:1::", false, false},
	} {
		for text := range strings.FieldsSeq(c.addresses) {
			ip := netip.MustParseAddr(text)
			if production, development := IsPublic(ip), isPublicOrLoopback(ip); production != c.production || development != c.development {
				t.Errorf("%s: allowed in production %t, in development %t", ip, production, development)
			}
		}
	}
}

// listen makes a loopback server, not yet started, that counts its connections.
func listen(t *testing.T, handler http.HandlerFunc) (*httptest.Server, *atomic.Int64) {
	server, connections := httptest.NewUnstartedServer(handler), new(atomic.Int64)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	t.Cleanup(server.Close)
	return server, connections
}

func get(t *testing.T, client *Client, address string) (status int, err error) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func TestProductionDoesNotConnectToLoopback(t *testing.T) {
	server, connections := listen(t, http.NotFound)
	server.Start()
	client, address := NewClient(false), server.Listener.Addr().(*net.TCPAddr).AddrPort()
	mapped := netip.AddrPortFrom(netip.AddrFrom16(address.Addr().As16()), address.Port())
	for _, target := range []string{server.URL, "https://" + server.Listener.Addr().String(), "https://" + mapped.String()} {
		if _, err := get(t, client, target); !errors.Is(err, ErrForbidden) {
			t.Errorf("%s: got %v", target, err)
		}
	}
	// A name is judged by what it resolves to. IPv4 keeps it on this listener.
	_, port, _ := net.SplitHostPort(address.String())
	if _, err := client.secure.DialContext(t.Context(), "tcp4", "localhost:"+port); !errors.Is(err, ErrForbidden) {
		t.Errorf("localhost: got %v", err)
	}
	if got := connections.Load(); got != 0 {
		t.Errorf("the listener had %d connections", got)
	}
}

func TestDevelopmentCallsLoopbackButFollowsNoRedirect(t *testing.T) {
	server, _ := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, "/moved", http.StatusFound)
		}
	})
	server.Start()
	if status, err := get(t, NewClient(true), server.URL); status != http.StatusFound {
		t.Errorf("got %d, %v; want the redirect itself", status, err)
	}
	if _, err := get(t, NewClient(true), "ftp://"+server.Listener.Addr().String()); !errors.Is(err, ErrForbidden) {
		t.Errorf("ftp: got %v", err)
	}
}

func TestDevelopmentStillChecksCertificates(t *testing.T) {
	server, _ := listen(t, http.NotFound)
	server.StartTLS()
	if _, err := get(t, NewClient(true), server.URL); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("got %v", err)
	}
}

// Through a proxy, the guard would judge the proxy's address and not the target's.
func TestNoProxyIsUsed(t *testing.T) {
	development := NewClient(true)
	for _, transport := range []*http.Transport{NewClient(false).secure, development.secure, development.plain} {
		if transport.Proxy != nil {
			t.Error("a transport has a proxy")
		}
	}
}

func TestAnAnswersHeaderIsBounded(t *testing.T) {
	server, _ := listen(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Padding", strings.Repeat("x", 64<<10)) })
	server.Start()
	if _, err := get(t, NewClient(true), server.URL); err == nil || !strings.Contains(err.Error(), "exceeded") {
		t.Errorf("got %v", err)
	}
}
