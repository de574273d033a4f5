package signing_test

import (
	"flag"
	"os"
	"testing"
)

// TestMain makes the property tests draw the same cases on every run, unless
// -rapid.seed or RAPID_SEED asks for others.
func TestMain(m *testing.M) {
	if os.Getenv("RAPID_SEED") == "" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			panic(err)
		}
	}
	m.Run()
}
