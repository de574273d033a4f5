package doctor

import (
	"fmt"
	"strings"
	"time"
)

// Status is how a check came out.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failure Status = "failure"
	Skipped Status = "skipped"
)

// Check names what was tried. Scripts rely on these names.
type Check string

// The checks.
const (
	CheckCaddy          Check = "caddy"
	CheckConfiguration  Check = "configuration"
	CheckDatabase       Check = "database"
	CheckQueue          Check = "queue"
	CheckCases          Check = "cases"
	CheckClock          Check = "clock"
	CheckShop           Check = "shop"
	CheckOrders         Check = "orders"
	CheckPSP            Check = "psp"
	CheckPSPWebhook     Check = "psp_webhook"
	CheckPSPMode        Check = "psp_mode"
	CheckPSPCertificate Check = "psp_certificate"
	CheckCertificate    Check = "certificate"
	CheckProfile        Check = "profile"
	CheckEndpoint       Check = "endpoint"
)

// Finding is one line of a report. It holds no secret and no buyer data.
type Finding struct {
	// Shop is empty for what all shops share.
	Shop  string `json:"shop,omitempty"`
	Check Check  `json:"check"`
	// Subject is a payment handler or a URL, where a check has several.
	Subject string `json:"subject,omitempty"`
	Status  Status `json:"status"`
	Detail  string `json:"detail"`
	// Cure is set for every warning and failure.
	Cure string `json:"cure,omitempty"`
}

// Report is all that was found.
type Report struct {
	Findings []Finding `json:"findings"`
}

// Count is how many findings have a status.
func (r Report) Count(status Status) (count int) {
	for _, finding := range r.Findings {
		if finding.Status == status {
			count++
		}
	}
	return count
}

// Topic is what findings are about.
type Topic struct {
	Shop    string
	Check   Check
	Subject string
}

// OK says that all is well.
func (t Topic) OK(format string, args ...any) Finding { return t.found(OK, "", format, args) }

// Skip says why nothing was tried.
func (t Topic) Skip(format string, args ...any) Finding { return t.found(Skipped, "", format, args) }

// Warn tells of what stops no sale yet.
func (t Topic) Warn(cure, format string, args ...any) Finding {
	return t.found(Warning, cure, format, args)
}

// Fail tells of what stops sales or puts money at risk.
func (t Topic) Fail(cure, format string, args ...any) Finding {
	return t.found(Failure, cure, format, args)
}

func (t Topic) found(status Status, cure, format string, args []any) Finding {
	// Joined errors come in several lines, and a server's words in any length.
	detail := strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")
	return Finding{t.Shop, t.Check, t.Subject, status, fmt.Sprintf("%.1000s", detail), cure}
}

func roughly(d time.Duration) string {
	if d = d.Abs(); d >= 48*time.Hour {
		return fmt.Sprintf("%.0f days", d.Hours()/24)
	}
	return d.Round(time.Second).String()
}
