package caddymodule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/books"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/records"
)

const (
	checkoutsPath = "/bcp/checkouts"
	ordersPath    = "/bcp/orders"
	timelinePath  = "/bcp/timeline"
)

var ofRecords = subject[gateway.Clerk]{(*gateway.Shops).Clerk, 64 << 10}

func init() {
	registerCommand(checkoutsCommand, route(checkoutsPath, ofRecords, gateway.Clerk.Checkouts), route(timelinePath, ofRecords, gateway.Clerk.Timeline))
	registerCommand(ordersCommand, route(ordersPath, ofRecords, gateway.Clerk.Orders))
}

const aboutPurchases = `

A purchase is named by the checkout's id, the gateway's order id, the reference,
or the shop's id or number of the order. Nothing shown is a buyer's data or a
secret. Times are Brasília's.

Exit codes: 0 shown; 1 the database is down; 2 no such purchase, or could not
run; 3 the reply was lost.`

func checkoutsCommand() *cobra.Command {
	return purchasesCommand(&cobra.Command{
		Use:   "checkouts [ID]",
		Short: "Lists recent checkouts, or shows all that happened to one",
		Long: `Lists the latest checkouts. Given one, shows its timeline: the agent's writes,
attempts, payments, refunds, order events, webhooks and cases.` + aboutPurchases,
		Example: `  caddy bcp checkouts
  caddy bcp checkouts --status escalated --from 01/03/2026 --platform agent.example
  caddy bcp checkouts chk_95943958ff5382a0c7be838e78f9262d`,
	}, checkoutsPath, records.CheckoutStatuses, func(p records.Purchase) string {
		return fmt.Sprintf("%s  %s  %-10s  %13s  %s  %s", books.LocalTime(p.CreatedAt), p.ID, p.Status, p.Total, p.Protocol, p.Platform)
	})
}

func ordersCommand() *cobra.Command {
	return purchasesCommand(&cobra.Command{
		Use:   "orders [ORDER]",
		Short: "Lists recent paid orders, or shows all that happened to one",
		Long: `Lists the latest paid orders. Given one, shows its timeline: the agent's writes,
attempts, payments, refunds, order events, webhooks and cases.` + aboutPurchases,
		Example: `  caddy bcp orders --status paid --limit 100
  caddy bcp orders 1001 --json`,
	}, ordersPath, records.OrderStatuses, func(p records.Purchase) string {
		return fmt.Sprintf("%s  %-8s  %-9s  %13s  %s  %s%s", books.LocalTime(p.Order.StartedAt), p.Order.Number, p.Order.Status, p.Total, p.Protocol, p.Platform, remarksOn(p.Order))
	})
}

func remarksOn(order *records.Order) (remarks string) {
	if order.Returned > 0 {
		remarks += fmt.Sprintf("  (%s returned)", order.Returned)
	}
	if order.Test {
		remarks += "  (test)"
	}
	return remarks
}

func purchasesCommand(command *cobra.Command, path string, statuses []string, line func(records.Purchase) string) *cobra.Command {
	var (
		client = newAdminClient(command)
		flags  = command.Flags()
		filter records.Filter
	)
	flags.StringVar(&filter.Status, "status", "", "only those with this `status`: "+strings.Join(statuses, ", "))
	flags.StringVar(&filter.Platform, "platform", "", "only those of platforms whose identity has this `text`")
	from := flags.String("from", "", "the first `day` or time, such as 2026-03-31, 31/03/2026 or 2026-03-31T18:00")
	to := flags.String("to", "", "the last `day`, or the time before which they began")
	flags.IntVar(&filter.Limit, "limit", 20, "the most to list, up to 1000")
	command.RunE = running(cobra.MaximumNArgs(1), func(_ *cobra.Command, args []string) error {
		if len(args) == 1 {
			if slices.ContainsFunc([]string{"status", "platform", "from", "to", "limit"}, flags.Changed) {
				return misuse(command, errors.New("the filters are for the list; give either them or one purchase"))
			}
			_, err := ask(client, timelinePath, records.TimelineWish{Name: args[0]}, client.showTimeline)
			return err
		}
		period, err := books.ParsePeriod(cmp.Or(*from, "2020-01-02"), cmp.Or(*to, "9999-01-01"), time.Now())
		if err != nil {
			return err
		}
		filter.From, filter.To = period.From.UTC(), period.To.UTC()
		_, err = ask(client, path, filter, func(listing records.Listing) {
			for _, p := range listing.Purchases {
				client.say("%s", line(p))
			}
			if len(listing.Purchases) == 0 {
				client.say("None was found.")
			}
			if !listing.MoreBefore.IsZero() {
				client.say("There may be earlier ones. To go on, add: --to %s", listing.MoreBefore.Format(time.RFC3339Nano))
			}
		})
		return err
	})
	return command
}

func (c *adminClient) showTimeline(t records.Timeline) {
	c.say("%s: %s, %s, by %s through %s", t.ID, t.Status, t.Total, t.Platform, t.Protocol)
	if order := t.Order; order != nil {
		c.say("Order %s (%s): %s%s", order.Number, order.ID, order.Status, remarksOn(order))
	}
	for _, item := range t.Items {
		c.say("  %d × %s (%s), %s", item.Quantity, item.Title, item.ID, item.Subtotal)
	}
	for _, a := range t.Attempts {
		order := "order " + cmp.Or(a.ShopOrder, "not placed")
		if a.Undecided {
			order = "order perhaps placed"
		}
		c.say("Attempt %s: %s, %s by %s, %s", a.Reference, a.Phase, a.Amount, a.Method, order)
	}
	c.say("")
	for _, e := range t.Events {
		parts := []string{books.LocalTime(e.At), fmt.Sprintf("%-8s  %-10s", e.Kind, e.Status), e.Subject, e.Detail}
		c.say("%s", strings.TrimSpace(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  ")))
	}
	if !t.NextWorkAt.IsZero() {
		c.say("The gateway next looks at it at %s.", books.LocalTime(t.NextWorkAt))
	}
	c.showCases(openAmong(t.Cases))
}
