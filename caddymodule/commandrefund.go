package caddymodule

import (
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/store"
)

const refundPath = "/bcp/refund"

func init() {
	registerCommand(refundCommand, route(refundPath, ofShop, gateway.Operator.Refund))
}

func refundCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "refund ORDER",
		Short: "Returns all or part of a paid order's money",
		Long: `Has the PSP return money to the buyer, records that in the shop and tells the
platform. ORDER is the gateway's order id, the checkout's id, the reference, or
the shop's id or number of the order.

The command prints a key before it sends anything. Run again with that --key,
it shows the same refund and makes no other. Without --key, it refuses an
amount that was refunded of this order within the last day.

Exit codes: 0 done, or still pending at the PSP; 1 refused or failed;
2 could not run; 3 the reply was lost, so run it again with its --key.`,
		Example: `  caddy bcp refund 1001
  caddy bcp refund 1001 --amount 12,50 --note "Frete devolvido"
  caddy bcp refund 1001 --amount 30 --key troca-77 --json --config /etc/caddy/Caddyfile`,
	}
	var (
		client = newAdminClient(command)
		flags  = command.Flags()
		wish   gateway.RefundWish
	)
	amount := flags.String("amount", "", "in `reais`, such as 12,50 or 12.50 (default: all that is left)")
	flags.StringVar(&wish.Note, "note", "", "`text` for the shop's record of the refund")
	flags.StringVar(&wish.Key, "key", "", "any `text` that names this refund, so that repeating it is safe")
	flags.IntVar(&wish.Wait, "wait", 10, "for how many `seconds` to wait for the PSP to end the refund")
	command.RunE = running(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) error {
		// A script's unset variable must not refund everything.
		if wish.Order = args[0]; flags.Changed("amount") {
			parsed, err := parseAmount(*amount)
			if err != nil {
				return fmt.Errorf("--amount: %w", err)
			}
			wish.Amount = &parsed
		}
		if !flags.Changed("key") {
			wish.Key, wish.Wary = rand.Text(), true
			command.PrintErrln("To repeat this refund safely, add: --key", wish.Key)
		}
		report, err := ask(client, refundPath, wish, client.showRefund)
		switch {
		case errors.Is(err, cli.ErrUnknownOutcome):
			return fmt.Errorf("%w; run the command again with --key %q", err, wish.Key)
		case err == nil && report.Status == store.RefundFailed:
			return cli.ErrFailed
		}
		return err
	})
	return command
}

func (c *adminClient) showRefund(report gateway.RefundReport) {
	if report.Repeated {
		c.say("This key has been used before, so no new refund was made.")
	}
	c.say("Refund of %s for order %s (%s): %s.", report.Amount, report.ShopOrder, report.Order, report.Status)
	if report.Status == store.RefundPending {
		c.say("The gateway takes it to its end. To see how it stands, run this again with --key %q.", report.Key)
	}
	if report.Problem != "" {
		c.say("%s", report.Problem)
	}
	c.say("Left to refund: %s of %s.", report.Left, report.Paid)
}

var (
	withDecimalComma = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d\d?)?$`)
	withDecimalPoint = regexp.MustCompile(`^(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d\d?)?$`)
	thousandsOrNot   = regexp.MustCompile(`^\d+[.,]\d{3}$`)
)

// parseAmount reads reais as a Brazilian or a program writes them.
func parseAmount(typed string) (commerce.Money, error) {
	text := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(typed), "R$"))
	switch {
	case thousandsOrNot.MatchString(text):
		return 0, fmt.Errorf("%q is ambiguous; write the centavos as two digits, as in 1234,00 or 1,23", typed)
	case withDecimalComma.MatchString(text):
		text = strings.NewReplacer(".", "", ",", ".").Replace(text)
	case withDecimalPoint.MatchString(text):
		text = strings.ReplaceAll(text, ",", "")
	default:
		return 0, fmt.Errorf("%q is not an amount such as 12,50 or 12.50", typed)
	}
	amount, err := commerce.ParseDecimal(text)
	if err == nil && amount == 0 {
		err = errors.New("it must be above zero; leave it out to refund all that is left")
	}
	return amount, err
}
