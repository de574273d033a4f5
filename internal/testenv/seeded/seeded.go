// Package seeded makes the property tests that import it draw the same cases on every run,
// unless -rapid.seed or RAPID_SEED asks for others.
package seeded

import (
	"flag"
	"os"

	_ "pgregory.net/rapid" // It declares the flag.
)

func init() {
	if os.Getenv("RAPID_SEED") == "" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			panic(err)
		}
	}
}
