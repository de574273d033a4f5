package store

import (
	"crypto/sha256"
	"fmt"
)

// longestIndexed leaves room in a row of a PostgreSQL index, which has 2,704 bytes, for
// a shop's id, an operation and an idempotency key.
const longestIndexed = 2048

// indexed is an owner as a key has it. A URL can triple in length when it is escaped.
func indexed(owner string) string {
	if len(owner) <= longestIndexed {
		return owner
	}
	return fmt.Sprintf("digest %x", sha256.Sum256([]byte(owner)))
}
