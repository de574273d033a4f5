package tenant

import (
	"bytes"
	"net/netip"
	"strings"
	"testing"
)

// A patch that is applied twice must change nothing the second time.
func FuzzPatched(f *testing.F) {
	f.Add([]byte(`{"id": "a", "aliases": ["b"], "files": {"f": "AAEC"}, "secrets": {"K": null, "L": "<"}, "settings": {"pix": {"provider": "efi", "n": 1.10}}}`))
	f.Fuzz(func(t *testing.T, patch []byte) {
		once, err := Tenant{Secrets: map[string]string{"K": "s3cret"}}.Patched(patch)
		if err != nil {
			if strings.Contains(err.Error(), "s3cret") && !bytes.Contains(patch, []byte("s3cret")) {
				t.Fatalf("the error has a secret: %v", err)
			}
			return
		}
		if twice, err := once.Patched(patch); err != nil || len(Differences(once, twice)) > 0 {
			t.Fatalf("%s gives %+v, and then %+v, %v", patch, once, twice, err)
		}
	})
}

// Only a network, which has a slash, allows two addresses that are not public.
func FuzzParseAddresses(f *testing.F) {
	for _, seed := range []string{"public", "10.0.0.0/8:8000-8999", "*.lojas.internal:80", "[::ffff:10.0.0.1]:80"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		allowed, _ := ParseAddresses([]string{entry})
		both := allowed.allowsIP(netip.MustParseAddr("10.0.0.1"), 80) && allowed.allowsIP(netip.MustParseAddr("10.0.0.2"), 80)
		if both && !strings.Contains(entry, "/") || allowed.anyOn(0, func(rule) bool { return true }) {
			t.Fatalf("%q is read as %+v", entry, allowed)
		}
	})
}
