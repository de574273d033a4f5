package tenant

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
)

func allowing(t *testing.T, entries string) Addresses {
	t.Helper()
	allowed, err := ParseAddresses(strings.Fields(entries))
	if err != nil {
		t.Fatal(err)
	}
	return allowed
}

// Nothing is dialled or looked up here.
func TestAddressesAreClassified(t *testing.T) {
	for _, test := range []struct{ allow, passes, fails string }{
		{
			"public", "8.8.8.8:443 [2606:4700::1]:80 loja.example:8443",
			"10.0.0.5:80 127.0.0.1:2019 0.0.0.0:80 [::1]:80 [::ffff:10.0.0.5]:80 [fd00::1]:80 169.254.0.1:80 100.64.0.1:80 localhost:80 A.Localhost:80 8.8.8.8 8.8.8.8:0 8.8.8.8:65536",
		},
		{"PUBLIC:443", "8.8.8.8:443 loja.example:443", "8.8.8.8:80 loja.example:80"},
		{"10.1.0.0/16:8000-8999", "10.1.2.3:8000 10.1.2.3:8999 [::ffff:10.1.2.3]:8080", "10.1.2.3:7999 10.1.2.3:9000 10.2.0.1:8080 8.8.8.8:8080"},
		{"127.0.0.1:8080 [fd00::/8]:80", "127.0.0.1:8080 localhost:8080 [fd00::7]:80", "127.0.0.1:2019 localhost:2019 127.0.0.2:8080 [fd00::7%eth0]:80"},
		{
			"*.Lojas.internal:80 api.psp.example.", "a.lojas.internal:80 A.B.LOJAS.internal.:80 api.psp.example:8443",
			"lojas.internal:80 xlojas.internal:80 a.lojas.internal:81 a.lojas.internal.example:80 x.api.psp.example:443 10.0.0.5:80",
		},
	} {
		allowed := allowing(t, test.allow)
		for passes, addresses := range map[bool]string{true: test.passes, false: test.fails} {
			for address := range strings.FieldsSeq(addresses) {
				if err := allowed.check(address, false); (err == nil) != passes {
					t.Errorf("allow %s: %s gives %v", test.allow, address, err)
				}
			}
		}
	}
}

func TestAMalformedRuleIsRefused(t *testing.T) {
	for _, entry := range []string{"", "*", "10.0.0.0/33", "10.0.0.256", "10.0.0.1:0", "10.0.0.1:90-80", "public:http", "https://loja.example", "a.*.example", "10.0.0.1,10.0.0.2"} {
		if _, err := ParseAddresses([]string{entry}); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("%q", entry)) {
			t.Errorf("%q gives %v", entry, err)
		}
	}
}

func TestAnUpstreamCannotLeadAnywhereElse(t *testing.T) {
	p := Provider{Allowed: allowing(t, "public 10.0.0.0/8:80 *.lojas.internal"), Upstream: "192.168.0.1:80"}
	for named, want := range map[string]string{
		"": "192.168.0.1:80", "10.0.0.5:80": "10.0.0.5:80", "8.8.8.8:80": "8.8.8.8:80", "a.lojas.internal:81": "a.lojas.internal:81",
		"loja.example:80": "", "10.0.0.5:81": "", "10.0.0.5": "", "10.0.0.5:80-90": "", "unix//run/a.lojas.internal:80": "",
		"{env.A}.lojas.internal:80": "", "*.lojas.internal:80": "", "http://10.0.0.5:80": "",
	} {
		if got, err := p.UpstreamOf(named); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q, %v", named, got, err)
		}
	}
}

func TestOnlyAnAllowedListenerIsDialled(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	for _, test := range []struct {
		allow, host string
		connects    bool
	}{
		{"127.0.0.1", "127.0.0.1", true},
		{fmt.Sprint("127.0.0.0/8:", port), "localhost", true},
		{"localhost", "localhost", true},
		{"localhost", "127.0.0.1", false},
		{"127.0.0.1:1", "127.0.0.1", false},
		{"public", "127.0.0.1", false},
		{"public", "localhost", false},
		// The name passes for what it might be, and is refused for what it turns out to be.
		{"::1", "localhost", false},
	} {
		connection, err := Provider{Allowed: allowing(t, test.allow)}.Host(Tenant{}, nil).Dial(t.Context(), "tcp4", fmt.Sprint(test.host, ":", port))
		if err == nil {
			connection.Close()
		}
		if (err == nil) != test.connects || (err != nil && !errors.Is(err, errNotAllowed)) {
			t.Errorf("allow %s: %s gives %v", test.allow, test.host, err)
		}
	}
}
