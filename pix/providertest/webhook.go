package providertest

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/hosttest"
	"github.com/caddybcp/caddy-bcp/psp"
)

func checkNotification(t *trial) {
	changed := func(notification psp.Notification) (names []string, err error) {
		t.Helper()
		struck, err := t.under(hosttest.Always(hosttest.Unreachable), func(context.Context) (err error) {
			names, err = t.provider.ChangedCharges(notification)
			return err
		})
		if struck {
			t.Complain("ChangedCharges calls the PSP, so any stranger can spend its quota")
		}
		return names, err
	}
	for _, body := range []string{"", "{}", "[]", "null", "<html>", `{"pix":7,"data":7,"payment":7}`, `{"` + payer.Email + `":`} {
		if names, _ := changed(psp.Notification{Header: http.Header{}, Query: url.Values{}, Body: []byte(body)}); len(names) > 0 {
			t.Complain("the notification %q is about the charges %q", body, names)
		}
	}
	for _, ping := range t.Pings {
		if names, err := changed(ping); err != nil || len(names) > 0 {
			t.Complain("a ping must be about no charge, and no error: %q, %v", names, err)
		}
	}
	if t.Notification == nil {
		return
	}
	s := t.paidSale()
	notification, err := t.Notification(s.created)
	t.Must("making a notification", err)
	t.restart()
	names, err := changed(notification)
	t.Must("reading a notification", err)
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return name != s.request.Reference && name != s.created.ID }) {
		t.Complain("a notification about %+v names %q", s.key(), names)
	}
}

func (t *trial) keeper() psp.WebhookKeeper {
	t.Helper()
	keeper, ok := t.provider.(psp.WebhookKeeper)
	t.SkipUnless(ok, "the provider is no psp.WebhookKeeper")
	return keeper
}

func (t *trial) registering(displace bool) method {
	return func(ctx context.Context) error { return t.keeper().RegisterWebhook(ctx, displace) }
}

func (t *trial) setWebhook(address string) {
	t.Helper()
	t.keeper()
	t.SkipUnless(t.SetWebhook != nil, "the subject has no SetWebhook")
	t.Must("setting the webhook", t.SetWebhook(address))
}

// webhooks counts the gateway's URLs, to which a provider may add a query, and
// lists the rest.
func (t *trial) webhooks() (ours int, others []string) {
	t.Helper()
	for _, address := range result(t, "listing the webhooks", t.keeper().Webhooks) {
		if address == t.Host.WebhookURL || strings.HasPrefix(address, t.Host.WebhookURL+"?") {
			ours++
		} else {
			others = append(others, address)
		}
	}
	return ours, others
}

func checkWebhook(t *trial) {
	t.interrupt("RegisterWebhook", func(spoiled func(method) error) {
		t.setWebhook("")
		err := spoiled(t.registering(false))
		ours, _ := t.webhooks()
		t.judgeOutcome(err, ours > 0)
		t.Must("repeating the call", t.call(t.registering(false)))
		if ours, others := t.webhooks(); ours != 1 || len(others) > 0 {
			t.Complain("after repeating the call, the gateway has %d webhooks, and the others are %q", ours, others)
		}
	})

	t.During = "where the host has no WebhookURL: "
	t.setWebhook("")
	t.Host.WebhookURL = ""
	t.restart()
	if err := t.call(t.registering(true)); err == nil {
		t.Complain("RegisterWebhook succeeds")
	}
}

func checkWebhookTaken(t *trial) {
	const theirSecret = "segredo-do-erp"
	const theirs = "https://erp.example.com/pix?token=" + theirSecret
	t.Secrets = append(slices.Clone(t.Secrets), theirSecret)
	t.setWebhook(theirs)
	expectKept := func() (ours int) {
		t.Helper()
		ours, others := t.webhooks()
		if !slices.Equal(others, []string{theirs}) {
			t.Fatalf("%sanother system's webhook is displaced unasked", t.During)
		}
		return ours
	}
	for n, struck := 1, true; struck && n <= maxRequests; n++ {
		t.restart()
		struck, _ = t.under(hosttest.OnlyAt(n, hosttest.HangUp), t.registering(false))
		expectKept()
	}
	err := t.call(t.registering(false))
	if ours := expectKept(); (err != nil || ours != 1) && !errors.Is(err, psp.ErrWebhookTaken) {
		t.Complain("beside another webhook, RegisterWebhook must add one or fail with ErrWebhookTaken: it leaves %d, with %v", ours, err)
	}
	roomForBoth := err == nil
	t.Must("displacing a webhook", t.call(t.registering(true)))
	if ours, _ := t.webhooks(); ours != 1 {
		t.Complain("told to displace a webhook, RegisterWebhook leaves %d of the gateway's", ours)
	}
	if roomForBoth {
		expectKept()
	}
}
