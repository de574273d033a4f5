// Package calendar has what several layers must agree on about time.
package calendar

import (
	"time"
	_ "time/tzdata" // A container often has no zones of its own.
)

// Brasilia is the zone of the times that people are shown, and of Brazilian PSPs.
var Brasilia, _ = time.LoadLocation("America/Sao_Paulo") // it is embedded

// CertificateNotice is how long before a PSP certificate's end the operator is told. It
// leaves time for a bank to issue another.
const CertificateNotice = 30 * 24 * time.Hour

// Earliest takes a zero time for never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
