package caddymodule

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/evidence"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/textfile"
)

func init() {
	registerCommand(evidenceCommand, route(evidencePath, ofShop, gateway.Operator.Evidence))
}

const evidencePath = "/bcp/evidence"

func evidenceCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "evidence (ORDER [--out FILE] | --verify FILE)",
		Short: "Exports the evidence of a sale for a dispute, or checks such a file",
		Long: `Writes one sealed JSON file with the order, the agent's identity and signed
requests, the terms shown, any mandate, the signals, the consent and the
payment's proof. It holds the buyer's data, and no payment credential. Without
--out it goes to standard output. ORDER is any name that refund takes.

--verify checks a file's seal, signatures and mandates with the keys in it. It
needs no Caddy and no network. Compare the thumbprints that it prints with the
keys that their owners publish.

Exit codes: 0 done, or no check failed; 1 nothing was paid, or the file does
not verify; 2 could not run; 3 Caddy's reply was lost.`,
		Example: `  caddy bcp evidence 1001 --out pedido-1001.json
  caddy bcp evidence --verify pedido-1001.json`,
	}
	client, flags := newAdminClient(command), command.Flags()
	out := flags.String("out", "", "the `file` to write, which only its owner can read")
	verify := flags.String("verify", "", "check this `file` instead")
	command.RunE = running(func(command *cobra.Command, args []string) error {
		switch {
		case flags.Changed("out") && *out == "":
			return errors.New("--out needs a file")
		case !flags.Changed("verify"):
			return cobra.ExactArgs(1)(command, args)
		case len(args) > 0 || *out != "":
			return errors.New("--verify takes no order and no --out")
		}
		return nil
	}, func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return client.verifyEvidence(*verify)
		}
		return client.exportEvidence(args[0], *out)
	})
	return command
}

func (c *adminClient) exportEvidence(order, path string) error {
	body, err := c.open(evidencePath, gateway.EvidenceWish{Order: order})
	if err != nil {
		return err
	}
	defer body.Close()
	var document jsontext.Value
	var file evidence.File
	if err := errors.Join(json.UnmarshalRead(body, &document), json.Unmarshal(document, &file), document.Indent(jsontext.WithIndent("  "))); err != nil {
		return fmt.Errorf("%w: reading Caddy's reply: %w", cli.ErrUnknownOutcome, err)
	}
	if document = append(document, '\n'); path == "" {
		_, err := c.command.OutOrStdout().Write(document)
		return err
	}
	if err := writePrivately(path, document); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	if c.asJSON {
		return json.MarshalEncode(c.jsonEncoder(), map[string]any{"file": path, "reference": file.Order.Reference, "absent": file.Absent}, json.Deterministic(true))
	}
	c.say("Wrote the evidence of order %s, of %s, to %s.", order, file.Order.Total, path)
	c.sayAll("Not in the file:", file.Absent)
	return nil
}

// writePrivately makes a new file, since one that is overwritten would keep its mode.
func writePrivately(path string, content []byte) error {
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".evidence-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func (c *adminClient) verifyEvidence(path string) error {
	document, err := os.ReadFile(path)
	if err == nil {
		document, err = textfile.Decode(document)
	}
	if err != nil {
		return fmt.Errorf("--verify: %w", err)
	}
	report, err := evidence.Verify(document)
	if err != nil {
		cli.PrintError(c.command.ErrOrStderr(), fmt.Errorf("%s: %w", path, err))
		return cli.ErrFailed
	}
	if c.asJSON {
		err = json.MarshalEncode(c.jsonEncoder(), report)
	} else {
		c.showVerdict(report)
	}
	if err == nil && !report.Valid {
		return cli.ErrFailed
	}
	return err
}

func (c *adminClient) showVerdict(report evidence.Report) {
	counts := map[evidence.Result]int{}
	for _, check := range report.Checks {
		counts[check.Result]++
		c.say("%-8s  %s: %s", check.Result, strings.TrimSpace(check.Step+" "+check.Name), check.Detail)
		if check.Key != "" {
			c.say("%-8s  key %s", "", check.Key)
		}
	}
	c.sayAll("The file says that it lacks:", report.Absent)
	c.sayAll("What the checks do not prove:", report.Limits)
	verdict := "The file is consistent"
	if !report.Valid {
		verdict = "The file does NOT verify"
	}
	c.say("")
	c.say("%s: %d ok, %d failed, %d unproven.", verdict, counts[evidence.Passed], counts[evidence.Failed], counts[evidence.Unproven])
}

func (c *adminClient) sayAll(heading string, lines []string) {
	if len(lines) > 0 {
		c.say("")
		c.say("%s", heading)
	}
	for _, line := range lines {
		c.say("- %s", line)
	}
}
