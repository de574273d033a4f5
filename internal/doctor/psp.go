package doctor

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/calendar"
	"github.com/caddybcp/caddy-bcp/psp"
)

// PSP is one account that a shop charges into.
type PSP struct {
	psp.Provider
	Handler string
	// WebhookURL is where the gateway takes its notifications.
	WebhookURL string
}

type pspExam struct {
	*Exam
	PSP
	name  string
	limit time.Duration
	// local is true of a gateway that only this machine reaches.
	local bool
}

func (e *Exam) pspChecks(shop Shop) (checks []check) {
	if len(shop.PSPs) == 0 {
		return []check{single(Topic{Shop: shop.Config.ID, Check: CheckPSP}, func(_ context.Context, topic Topic) Finding { return topic.Skip("%s", shop.WithoutPSP) })}
	}
	for _, provider := range shop.PSPs {
		p := pspExam{e, provider, e.serverName(shop, "the "+provider.Handler+" PSP"), shop.Config.Timeouts.PSP.Std(), isLocal(shop.Config.URL)}
		topic := func(check Check) Topic { return Topic{shop.Config.ID, check, provider.Handler} }
		checks = append(checks, check{topic(CheckPSP), func(ctx context.Context, first Topic) []Finding {
			credentials := p.checkCredentials(ctx, first)
			// Some banks lock an account after a few wrong secrets.
			if credentials.Status == Failure {
				return []Finding{credentials, topic(CheckPSPWebhook).Skip("the PSP cannot be asked")}
			}
			return []Finding{credentials, p.checkWebhook(ctx, topic(CheckPSPWebhook))}
		}}, single(topic(CheckPSPMode), p.checkMode), single(topic(CheckPSPCertificate), p.checkCertificate))
	}
	return checks
}

func (p pspExam) checkCredentials(ctx context.Context, topic Topic) Finding {
	result := p.call(ctx, p.name, p.limit, func(ctx context.Context) error {
		_, err := p.Charge(ctx, psp.ChargeKey{Reference: newReference()})
		if errors.Is(err, psp.ErrNoCharge) {
			return nil
		}
		return err
	})
	// One that finds charges only by its own ids has not been called.
	if lister, lists := p.Provider.(psp.Lister); lists && result.err == nil && !result.called {
		result = p.call(ctx, p.name, p.limit, func(ctx context.Context) error {
			_, err := lister.Receipts(ctx, time.Now().Add(-time.Minute), time.Now())
			return err
		})
	}
	switch {
	case result.err != nil:
		return topic.Fail(pspCure(result), "%v", result.err)
	case !result.called:
		return topic.Skip("its adapter has no request that is free of effect")
	}
	return topic.OK("it takes the credentials of the account %s", p.Account().ID)
}

func pspCure(result outcome) string {
	switch {
	case result.timedOut:
		return "Check the PSP's status page, and that no firewall drops packets to it."
	case result.called && result.status == 0:
		return "Check the PSP's URL, that this machine may connect to it, and any client certificate and root_ca."
	case result.status >= 500, result.status == http.StatusTooManyRequests:
		return "The PSP is failing or limits the rate. Check its status page, and try again."
	}
	return "Copy the credentials again from the PSP's dashboard. Check their scopes, that they are for this environment (sandbox or live), and any list of allowed addresses."
}

func (p pspExam) checkWebhook(ctx context.Context, topic Topic) Finding {
	keeper, keeps := p.Provider.(psp.WebhookKeeper)
	if !keeps {
		return topic.Skip("its API does not tell; its dashboard should have %s", p.WebhookURL)
	}
	var addresses []string
	result := p.call(ctx, p.name, p.limit, func(ctx context.Context) (err error) {
		addresses, err = keeper.Webhooks(ctx)
		return err
	})
	const late = "so a payment is seen only at the next poll"
	switch {
	case result.err != nil:
		return topic.Warn("Give the credentials leave to read webhooks, or see that the PSP's dashboard has "+p.WebhookURL+".", "%v", result.err)
	case slices.ContainsFunc(addresses, func(address string) bool {
		return address == p.WebhookURL || strings.HasPrefix(address, p.WebhookURL+"?")
	}):
		return topic.OK("it notifies %s", p.WebhookURL)
	case len(addresses) > 0:
		// Another system's URL may hold its secret.
		return topic.Warn("See which with `caddy bcp webhook show`, and run `caddy bcp webhook register`.", "it notifies only another URL, %s", late)
	}
	return topic.Warn("Run `caddy bcp webhook register`.", "it notifies nobody, %s", late)
}

func (p pspExam) checkMode(_ context.Context, topic Topic) Finding {
	switch sandbox := p.Account().Sandbox; {
	case sandbox && p.local:
		return topic.OK("sandbox: no real money moves")
	case sandbox:
		return topic.Warn("Before launch, put the live account's credentials in, and take any sandbox setting out.",
			"sandbox, at a public URL: orders are marked paid though no real money moves")
	case p.local:
		return topic.Warn("For tests, use the PSP's sandbox or `pix sandbox`.", "live, at a URL that only this machine reaches: tests move real money")
	}
	return topic.OK("live: real money moves")
}

func (p pspExam) checkCertificate(_ context.Context, topic Topic) Finding {
	var end time.Time
	if holder, holds := p.Provider.(psp.CertificateHolder); holds {
		end = holder.CertificateExpiry()
	}
	const cure = "Get a new client certificate from the PSP and put it in place of the old one. Then run `caddy reload --force`, or change the tenant's file."
	switch left := time.Until(end); {
	case end.IsZero():
		return topic.Skip("it uses no client certificate")
	case left <= 0:
		return topic.Fail(cure, "it expired on %s", day(end))
	case left < calendar.CertificateNotice:
		return topic.Warn(cure, "it expires in %s, on %s", roughly(left), day(end))
	}
	return topic.OK("it is valid until %s", day(end))
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }
