package caddymodule

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/books"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
)

const reconcilePath = "/bcp/reconcile"

func init() {
	registerCommand(reconcileCommand, streamingRoute(reconcilePath, ofShop, gateway.Operator.Reconcile))
}

func reconcileCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "reconcile",
		Short: "Compares the books of the shop, the PSP and the gateway",
		Long: `Reads the order and the charge of each purchase that began in a period, and the
PSP's list of payments. It lists each difference with its cause, and the totals
of each book. It changes none of them.

--from and --to are days, which both count, or times. Without a zone they are
in America/Sao_Paulo.

Exit codes: 0 the books agree; 1 they differ, or one could not be read;
2 could not run; 3 the report broke off.`,
		Example: `  caddy bcp reconcile
  caddy bcp reconcile --from 2026-03-01 --to 2026-03-31 --all --csv marco.csv`,
	}
	client, flags := newAdminClient(command), command.Flags()
	from := flags.String("from", "", "the first `day`, as 2026-03-01 or 01/03/2026, or a time (default: yesterday)")
	to := flags.String("to", "", "the last `day`, or a time (default: today)")
	file := flags.String("csv", "", "also write what is listed to this `file`, for a spreadsheet")
	all := flags.Bool("all", false, "also list the purchases whose books agree")
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		period, err := books.ParsePeriod(*from, *to, time.Now())
		if err != nil {
			return err
		}
		body, err := client.open(reconcilePath, gateway.ReconcileWish{Period: period, All: *all})
		if err != nil {
			return err
		}
		defer body.Close()
		summary, err := client.reportBooks(body, *file)
		if err == nil && summary.Differ > 0 {
			return cli.ErrFailed
		}
		return err
	})
	return command
}

// reportBooks prints each entry as it comes, so that a period of any length fits.
func (c *adminClient) reportBooks(body io.Reader, csvFile string) (_ books.Summary, err error) {
	record := func(books.Entry) error { return nil }
	if csvFile != "" {
		file, createErr := os.Create(csvFile)
		if createErr != nil {
			return books.Summary{}, fmt.Errorf("--csv: %w", createErr)
		}
		sheet, headErr := books.NewSheet(file)
		defer func() {
			if err != nil {
				err = errors.Join(err, sheet.MarkIncomplete())
			}
			err = errors.Join(err, headErr, sheet.Flush(), file.Close())
		}()
		record = sheet.Add
	}
	if c.asJSON {
		return c.printBooksAsJSON(body, record)
	}
	summary, err := readBooks(body, func(entry books.Entry) error {
		c.showEntry(entry)
		return record(entry)
	})
	if err == nil {
		c.showSummary(summary)
	}
	return summary, err
}

func readBooks(body io.Reader, each func(books.Entry) error) (books.Summary, error) {
	for lines := jsontext.NewDecoder(body); ; {
		var line struct {
			gateway.ReconcileLine
			adminFailure
		}
		switch err := json.UnmarshalDecode(lines, &line); {
		case err == nil && line.Summary != nil:
			return *line.Summary, nil
		case err != nil || line.Entry == nil:
			return books.Summary{}, fmt.Errorf("%w: the report broke off, and is incomplete: %w", cli.ErrUnknownOutcome, cmp.Or(err, errors.New(line.Error)))
		}
		if err := each(*line.Entry); err != nil {
			return books.Summary{}, err
		}
	}
}

func (c *adminClient) printBooksAsJSON(body io.Reader, record func(books.Entry) error) (books.Summary, error) {
	out := c.jsonEncoder()
	if err := errors.Join(out.WriteToken(jsontext.BeginObject), out.WriteToken(jsontext.String("entries")), out.WriteToken(jsontext.BeginArray)); err != nil {
		return books.Summary{}, err
	}
	summary, err := readBooks(body, func(entry books.Entry) error { return errors.Join(json.MarshalEncode(out, entry), record(entry)) })
	if err != nil {
		return summary, err
	}
	return summary, errors.Join(
		out.WriteToken(jsontext.EndArray), out.WriteToken(jsontext.String("summary")), json.MarshalEncode(out, summary), out.WriteToken(jsontext.EndObject))
}

func (c *adminClient) showEntry(e books.Entry) {
	heading := []string{books.LocalTime(e.At), strings.ReplaceAll(string(e.Result), "_", " ")}
	if e.ShopOrder != "" {
		heading = append(heading, "order "+e.ShopOrder)
	}
	if e.Reference != "" {
		heading = append(heading, e.Amount.String(), "reference "+e.Reference)
	}
	c.say("%s", strings.Join(heading, "  "))
	for _, difference := range e.Differences {
		c.say("  %s: %s", difference.Kind, difference.Cause)
	}
	for _, note := range e.Notes {
		c.say("  %s", note)
	}
}

func (c *adminClient) showSummary(s books.Summary) {
	const columns = "%-14s %17s %17s %17s"
	row := func(name string, book books.Book) { c.say(columns, name, book.Received, book.Returned, book.Kept()) }
	c.say("")
	c.say("From %s up to %s, Brasília time", books.LocalTime(s.From), books.LocalTime(s.To))
	c.say(columns, "", "received", "returned", "kept")
	row("gateway", s.Gateway)
	if s.TakenByShop.Received > 0 {
		row("  with no PSP", s.TakenByShop)
	}
	row("PSP", s.PSP)
	row("shop", s.Shop)
	for _, note := range s.Notes {
		c.say("Note: %s.", note)
	}
	verdict := "agree"
	if s.Differ > 0 {
		verdict = "differ"
	}
	c.say("The books %s: %d agree, %d differ, %d under way.", verdict, s.Agree, s.Differ, s.UnderWay)
}
