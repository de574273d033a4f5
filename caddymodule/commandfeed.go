package caddymodule

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/feed"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
)

func init() {
	registerCommand(feedCommand, streamingRoute(feedPath, ofShop, gateway.Operator.Feed))
}

const feedPath = "/bcp/feed"

func feedCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "feed",
		Short: "Writes the shop's catalog as an ACP product feed",
		Long: `Reads the whole catalog from the shop and writes it as metadata.json and
products.jsonl in the directory of --out, which keeps its earlier feed until
the new one is whole. Without --out, the products go to standard output, unless
--json puts the report there. Progress goes to standard error.

--check also asks the shop for a quote of each available variant, and lists
those that cost something else at checkout or cannot be bought. It orders
nothing.

Exit codes: 0 done; 1 the shop's catalog could not be read to its end, or
--check found a difference; 2 could not run; 3 Caddy's reply broke off.`,
		Example: `  caddy bcp feed --out /srv/feed
  caddy bcp feed --check --json
  caddy bcp feed | gzip > products.jsonl.gz`,
	}
	client, flags := newAdminClient(command), command.Flags()
	out := flags.String("out", "", "the `directory` for metadata.json and products.jsonl")
	check := flags.Bool("check", false, "also compare each price with the checkout's")
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		if flags.Changed("out") && *out == "" {
			return misuse(command, errors.New("--out needs a directory"))
		}
		body, err := client.open(feedPath, gateway.FeedWish{Check: *check})
		if err != nil {
			return err
		}
		defer body.Close()
		// An interrupt ends the reading, so that the drafts are removed.
		interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		defer context.AfterFunc(interrupted, func() { _ = body.Close() })()

		report := &feedReport{client: client, checks: *check}
		summary, err := report.deliver(body, *out)
		if err == nil {
			err = report.end(summary)
		}
		if err == nil && summary.Differ > 0 {
			return cli.ErrFailed
		}
		return err
	})
	return command
}

// feedReport prints each finding as it comes, so that a catalog of any size fits.
type feedReport struct {
	client *adminClient
	checks bool
	// encoder is nil until the JSON has begun.
	encoder      *jsontext.Encoder
	lastProgress time.Time
}

func (r *feedReport) deliver(body io.Reader, path string) (feed.Summary, error) {
	if path != "" {
		directory, err := feed.OpenDirectory(path)
		if err != nil {
			return feed.Summary{}, fmt.Errorf("--out: %w", err)
		}
		defer directory.Close()
		summary, err := r.read(body, directory)
		if err != nil {
			return summary, err
		}
		return summary, directory.Commit(summary.Metadata)
	}
	if r.client.asJSON {
		return r.read(body, io.Discard)
	}
	command := r.client.command
	products := command.OutOrStdout()
	command.SetOut(command.ErrOrStderr()) // for the report
	summary, err := r.read(body, products)
	if err != nil {
		// A pipe loses the exit code. This is no JSON, so no reader takes the rest for the whole.
		_, _ = fmt.Fprintln(products, "INCOMPLETE: this feed broke off")
	}
	return summary, err
}

func (r *feedReport) read(body io.Reader, products io.Writer) (feed.Summary, error) {
	for lines := jsontext.NewDecoder(body); ; {
		var line struct {
			feed.Line
			adminFailure
		}
		err := json.UnmarshalDecode(lines, &line)
		switch {
		case err != nil:
			return feed.Summary{}, fmt.Errorf("%w: the feed broke off, and is incomplete: %w", cli.ErrUnknownOutcome, err)
		case line.Summary != nil:
			return *line.Summary, nil
		case line.Product != nil:
			_, err = products.Write(append(line.Product, '\n'))
		case line.Finding != nil:
			err = r.add(*line.Finding)
		case line.Progress != nil:
			r.progress(*line.Progress)
		default:
			cli.PrintError(r.client.command.ErrOrStderr(), fmt.Errorf("the feed is incomplete: %s", line.Error))
			err = cli.ErrFailed
		}
		if err != nil {
			return feed.Summary{}, err
		}
	}
}

func (r *feedReport) progress(counts feed.Counts) {
	if time.Since(r.lastProgress) >= 2*time.Second {
		r.lastProgress = time.Now()
		_, _ = fmt.Fprintf(r.client.command.ErrOrStderr(), "Read %d products so far.\n", counts.Products)
	}
}

func (r *feedReport) beginJSON() error {
	if r.encoder != nil {
		return nil
	}
	r.encoder = r.client.jsonEncoder()
	return errors.Join(r.encoder.WriteToken(jsontext.BeginObject), r.encoder.WriteToken(jsontext.String("findings")), r.encoder.WriteToken(jsontext.BeginArray))
}

func (r *feedReport) add(finding feed.Finding) error {
	if r.client.asJSON {
		return errors.Join(r.beginJSON(), json.MarshalEncode(r.encoder, finding))
	}
	r.client.say("%s  %s: %s", finding.Kind, cmp.Or(finding.Variant, finding.Product, "?"), finding.Detail)
	return nil
}

func (r *feedReport) end(summary feed.Summary) error {
	if r.client.asJSON {
		return errors.Join(r.beginJSON(), r.encoder.WriteToken(jsontext.EndArray),
			r.encoder.WriteToken(jsontext.String("summary")), json.MarshalEncode(r.encoder, summary), r.encoder.WriteToken(jsontext.EndObject))
	}
	r.client.say("The feed has %d products with %d variants; %d skipped.", summary.Products, summary.Variants, summary.Skipped)
	if r.checks {
		r.client.say("Quoted %d variants: %d agree, %d differ.", summary.Checked, summary.Checked-summary.Differ, summary.Differ)
	}
	return nil
}
