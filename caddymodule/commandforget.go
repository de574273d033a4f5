package caddymodule

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/books"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/records"
)

const (
	forgetPath = "/bcp/forget"
	exportPath = "/bcp/forget/export"
)

func init() {
	registerCommand(forgetCommand, route(forgetPath, ofRecords, gateway.Clerk.Forget), route(exportPath, ofRecords, gateway.Clerk.Export))
}

func forgetCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "forget (--email ADDRESS | --cpf CPF | --cnpj CNPJ | --phone PHONE)... [--export | --erase]",
		Short: "Exports or erases one buyer's data (LGPD)",
		Long: `Finds, in one shop, all that has any of the identifiers. By default it changes
nothing, and shows what --erase would erase, what must be kept, why and until when.
Erasing cancels the buyer's open carts and checkouts, and cannot be undone.

A purchase under way, or with an open case, is held: run this again once it has
ended. The shop, the PSP and the agents' platforms have their own copies.

Exit codes: 0 done; 1 with --erase, a purchase is held; 2 could not run;
3 the reply was lost, and repeating is safe.`,
		Example: `  caddy bcp forget --email ana@example.com --cpf 111.444.777-35
  caddy bcp forget --email ana@example.com --export --out ana.json
  caddy bcp forget --phone "(11) 98765-4321" --erase`,
	}
	var (
		client = newAdminClient(command)
		flags  = command.Flags()
		wish   records.ForgetWish
	)
	flags.StringArrayVar(&wish.Emails, "email", nil, "the buyer's e-mail `address`; each of these may be repeated")
	cpfs := flags.StringArray("cpf", nil, "the buyer's `CPF`")
	cnpjs := flags.StringArray("cnpj", nil, "the buyer's `CNPJ`")
	flags.StringArrayVar(&wish.Phones, "phone", nil, "the buyer's or a recipient's `phone`, with its area code")
	flags.BoolVar(&wish.Erase, "erase", false, "erase the data")
	export := flags.Bool("export", false, "print the data as JSON, for the buyer")
	out := flags.String("out", "", "export to a `file` that only its owner can read")
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		wish.TaxIDs = slices.Concat(*cpfs, *cnpjs)
		switch exports := *export || flags.Changed("out"); {
		case flags.Changed("out") && *out == "":
			return misuse(command, errors.New("--out needs a file's name"))
		case exports && wish.Erase:
			return misuse(command, errors.New("export first, and erase once you have the file"))
		case exports:
			return client.exportPerson(wish.Person, *out)
		}
		report, err := ask(client, forgetPath, wish, client.showForgetting)
		return failedIf(wish.Erase && len(report.Held) > 0, err)
	})
	return command
}

func (c *adminClient) exportPerson(person records.Person, file string) error {
	wantsJSON := c.asJSON
	c.asJSON = file == ""
	export, err := ask(c, exportPath, person, func(records.Export) {})
	if err != nil || file == "" {
		return err
	}
	content, err := json.Marshal(export, jsontext.WithIndent("  "), json.Deterministic(true))
	if err == nil {
		err = writePrivately(file, append(content, '\n'))
	}
	if err != nil {
		return err
	}
	if wantsJSON {
		return json.MarshalEncode(c.jsonEncoder(), struct {
			File      string `json:"file"`
			Purchases int    `json:"purchases"`
			Mentions  int    `json:"mentions"`
			Evidence  int    `json:"evidence"`
		}{file, len(export.Purchases), len(export.Mentions), len(export.Evidence)})
	}
	c.say("Wrote %s. Purchases: %d. Mentions in others' purchases: %d. Records of evidence: %d.", file, len(export.Purchases), len(export.Mentions), len(export.Evidence))
	return nil
}

func (c *adminClient) showForgetting(report records.Forgetting) {
	verb := "Erased"
	if report.DryRun {
		verb = "Would erase"
	}
	if len(report.Erased)+len(report.Held)+report.Replies == 0 {
		c.say("This shop's gateway has nothing to erase under these identifiers.")
	} else {
		c.say("%s the buyer's data in %d of the shop's checkouts and carts, and in %d of its stored replies.", verb, len(report.Erased), report.Replies)
	}
	c.showFound(report.Erased)
	if len(report.Held) > 0 {
		c.say("Held for now; run this again once they have ended:")
		c.showFound(report.Held)
	}
	for _, kept := range report.Kept {
		until := "for good"
		if !kept.Until.IsZero() {
			until = "until " + books.LocalTime(kept.Until)
		}
		c.say("Kept %s: %s.", until, kept.What)
		c.say("  Why: %s.", kept.Why)
	}
	for _, line := range report.Elsewhere {
		c.say("%s", line)
	}
	if report.DryRun {
		c.say("Nothing was changed. To erase, add --erase.")
	}
}

func (c *adminClient) showFound(all []records.Found) {
	for _, found := range all {
		whose := strings.TrimSpace(found.Name + " " + found.Email)
		if found.Role == records.Mentioned {
			whose = "only a mention in another buyer's"
		}
		c.say("  %s  %s  %-10s  %s", books.LocalTime(found.CreatedAt), found.ID, found.Status, whose)
		if found.Why != "" {
			c.say("    Why: %s.", found.Why)
		}
		if !found.Until.IsZero() {
			c.say("    Expected to end by %s.", books.LocalTime(found.Until))
		}
	}
}
