package caddymodule

import (
	"fmt"
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/books"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/records"
)

const (
	listCasesPath   = "/bcp/attention/list"
	resolveCasePath = "/bcp/attention/resolve"
	retryCasePath   = "/bcp/attention/retry"
	decideCasePath  = "/bcp/attention/decide"
)

func init() {
	ofCases := subject[gateway.Casework]{(*gateway.Shops).Casework, 64 << 10}
	registerCommand(attentionCommand,
		route(listCasesPath, ofCases, gateway.Casework.List),
		route(resolveCasePath, ofCases, gateway.Casework.Resolve),
		route(retryCasePath, ofCases, gateway.Casework.Retry),
		route(decideCasePath, ofCases, gateway.Casework.Decide),
	)
}

func attentionCommand() *cobra.Command {
	command := listCasesCommand("attention", "Lists and resolves the cases that need attention")
	command.AddCommand(listCasesCommand("list", "Lists the cases, as attention alone does"), resolveCaseCommand(), retryCaseCommand(), decideCaseCommand())
	return command
}

func listCasesCommand(use, short string) *cobra.Command {
	command := &cobra.Command{
		Use: use, Short: short,
		Long: `Lists what the gateway cannot bring to an end, oldest first, each case with its
id and what to do. Without --shop, it lists those of all shops and tenants.

Exit codes: 0 no case is open; 1 one is, or the database is down; 2 could not
run; 3 the reply was lost.`,
		Example: `  caddy bcp attention
  caddy bcp attention --shop loja.example.com.br --resolved`,
	}
	client := newAdminClient(command)
	var filter records.CaseFilter
	command.Flags().BoolVar(&filter.Resolved, "resolved", false, "list the cases resolved last instead, with their notes")
	command.Flags().IntVar(&filter.Limit, "limit", 50, "the most to list, up to 1000")
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		list, err := ask(client, listCasesPath, filter, func(list records.CaseList) {
			switch client.showCases(list.Cases); {
			case list.Open == 0:
				client.say("No case is open.")
			case list.Open > len(list.Cases) && !filter.Resolved:
				client.say("Open cases: %d, of which these are the oldest.", list.Open)
			default:
				client.say("Open cases: %d.", list.Open)
			}
		})
		return failedIf(list.Open > 0, err)
	})
	return command
}

// failedIf makes the exit code 1 after a report that has bad news.
func failedIf(bad bool, err error) error {
	if err == nil && bad {
		return cli.ErrFailed
	}
	return err
}

func resolveCaseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "resolve CASE --note TEXT",
		Short: "Closes a case that you have seen to",
		Long: `Closes a case and keeps your note with it. That moves no money and stops no work:
a call that goes on failing opens its case again.

Exit codes: 0 resolved; 1 the case needs a verdict, or its checkout is busy;
2 no such case is open, or could not run; 3 the reply was lost, so list the cases.`,
		Example: `  caddy bcp attention resolve case_4f1c09a2b7de --note "Pedido cancelado na loja"`,
	}
	client := newAdminClient(command)
	var wish records.ResolveWish
	command.Flags().StringVar(&wish.Note, "note", "", "`text` that says what was done; leave buyers' data out of it")
	command.RunE = running(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) error {
		wish.Case = args[0]
		_, err := ask(client, resolveCasePath, wish, func(resolution records.Resolution) {
			if client.say("Resolved %s (%s).", resolution.Case.ID, resolution.Case.Kind); resolution.Caveat != "" {
				client.say("%s", resolution.Caveat)
			}
		})
		return err
	})
	return command
}

func retryCaseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "retry CASE",
		Short: "Tries now what has been failing",
		Long: `Makes at once the calls that have been failing in the case's purchase, which the
gateway would repeat within the hour. A refund whose PSP needs a pause between
two requests keeps its time.

Exit codes: 0 the purchase has no open case now; 1 it has, or the shop cannot be
loaded; 2 no such case is open, or could not run; 3 the reply was lost, and
repeating is safe.`,
		Example: "  caddy bcp attention retry case_4f1c09a2b7de",
	}
	client := newAdminClient(command)
	command.RunE = running(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) error {
		return client.actOnCase(retryCasePath, gateway.RetryWish{Case: args[0]})
	})
	return command
}

func decideCaseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "decide CASE (--order ID | --none)",
		Short: "Says whether an order was placed, where the gateway cannot tell",
		Long: `When the reply to placing an order is lost and the adapter has no find, look in
the shop for the case's reference and say what is there.

If the buyer has not paid, the order that you name is cancelled. If they have,
it becomes the sale; with --none the order is placed now, so be sure of that.

Exit codes: 0 taken, and the purchase has no open case; 1 refused, or a case is
open; 2 no such case is open, or could not run; 3 the reply was lost, so look in
the shop again before you repeat it.`,
		Example: `  caddy bcp attention decide case_4f1c09a2b7de --order 1001
  caddy bcp attention decide case_4f1c09a2b7de --none`,
	}
	client := newAdminClient(command)
	var wish gateway.DecideWish
	command.Flags().StringVar(&wish.Order, "order", "", "the shop's `id` of the order that has the reference")
	command.Flags().BoolVar(&wish.None, "none", false, "no order has the reference")
	command.RunE = running(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) error {
		wish.Case = args[0]
		return client.actOnCase(decideCasePath, wish)
	})
	return command
}

func (c *adminClient) actOnCase(path string, wish any) error {
	t, err := ask(c, path, wish, func(t records.Timeline) {
		open, standing := openAmong(t.Cases), fmt.Sprintf("Checkout %s is %s", t.ID, t.Status)
		if t.Order != nil {
			standing += ", with order " + t.Order.Number
		}
		if len(open) == 0 {
			c.say("%s. It has no open case.", standing)
			return
		}
		c.say("%s. Still open:", standing)
		c.showCases(open)
	})
	return failedIf(len(openAmong(t.Cases)) > 0, err)
}

func openAmong(cases []records.Case) []records.Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c records.Case) bool { return !c.ResolvedAt.IsZero() })
}

func (c *adminClient) showCases(cases []records.Case) {
	for _, shown := range cases {
		c.say("%s  %s  shop %s  since %s", shown.ID, shown.Kind, shown.Shop, books.LocalTime(shown.RaisedAt))
		switch {
		case shown.ShopOrder != "":
			c.say("  Order %s, checkout %s", shown.ShopOrder, shown.Checkout)
		case shown.Checkout != "":
			c.say("  Checkout %s", shown.Checkout)
		}
		c.say("  %s", shown.Detail)
		for _, note := range shown.Notes {
			c.say("  Note of %s: %s", books.LocalTime(note.At), note.Text)
		}
		if !shown.NextTryAt.IsZero() {
			c.say("  Next try: %s", books.LocalTime(shown.NextTryAt))
		}
		if shown.ResolvedAt.IsZero() {
			c.say("  To do: %s", shown.Advice)
		} else {
			c.say("  Resolved: %s", books.LocalTime(shown.ResolvedAt))
		}
	}
}
