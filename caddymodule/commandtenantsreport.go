package caddymodule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/caddybcp/caddy-bcp/internal/gateway"
)

func (w *tenantWriter) write(path string, wish any) error {
	report, err := ask(w.adminClient, path, wish, w.show)
	if err == nil && report.Refused() {
		return cli.ErrFailed
	}
	return err
}

// show leaves out all but the refusals if there are any, so that they are not lost among thousands.
func (w *tenantWriter) show(report gateway.TenantsReport) {
	counts, refused, moved := map[gateway.TenantAction]int{}, 0, false
	for _, outcome := range report.Tenants {
		if counts[outcome.Action]++; outcome.Refusal != "" {
			refused++
			w.say("%s: refused: %s", outcome.ID, strings.ReplaceAll(outcome.Refusal, "\n", "; "))
		}
	}
	if refused > 0 {
		w.say("Nothing was changed: %d of %d refused.", refused, len(report.Tenants))
		return
	}
	for _, outcome := range report.Tenants {
		if outcome.Action != gateway.TenantKeep && outcome.Action != gateway.TenantReseal {
			w.say("%s", strings.TrimSpace(fmt.Sprintf("%s: %s %s", outcome.ID, outcome.Action, strings.Join(outcome.Changed, ", "))))
		}
		moved = moved || slices.Contains(outcome.Changed, "url")
	}
	var totals []string
	for _, total := range []struct {
		action gateway.TenantAction
		done   string
	}{
		{gateway.TenantAdd, "added"}, {gateway.TenantChange, "changed"}, {gateway.TenantRemove, "removed"},
		{gateway.TenantReseal, "resealed"}, {gateway.TenantKeep, "unchanged"},
	} {
		if count := counts[total.action]; count > 0 {
			totals = append(totals, fmt.Sprint(count, " ", total.done))
		}
	}
	switch summary := strings.Join(totals, ", "); {
	case summary == "":
		w.say("There are no tenants.")
	case !report.Applied:
		w.say("Dry run: it would be %s.", summary)
	default:
		w.say("Done: %s.", summary)
	}
	if moved && report.Applied {
		w.say("A new url needs the PSP's and the shop's webhooks moved: see caddy bcp webhook register --replace.")
	}
}
