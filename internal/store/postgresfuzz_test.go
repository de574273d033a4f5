package store

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

// However a password is written, neither a database's description nor its error has any part of it.
func FuzzPassword(f *testing.F) {
	f.Add("", "")
	f.Add("@", "/")
	f.Add("&pool_", "=?")
	f.Add("%zz", "#")
	f.Fuzz(func(t *testing.T, first, second string) {
		const marker = "zq7xk"
		password := marker + first + marker + second + marker
		for _, written := range []string{password, url.QueryEscape(password)} {
			address := "postgres://bcp:" + written + "@127.0.0.1/bcp"
			if said := fmt.Sprint(Describe(address), Check(address)); strings.Contains(said, marker) {
				t.Fatalf("of %q it says %s", address, said)
			}
		}
	})
}
