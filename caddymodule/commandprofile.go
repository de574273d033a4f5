package caddymodule

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/webroot"
)

const documentsPath = "/bcp/documents"

func init() {
	registerCommand(profileCommand, route(documentsPath, ofShop, gateway.Operator.Documents))
}

func profileCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "profile [NAME]",
		Short: "Prints the discovery documents, for a shop that serves them itself",
		Long: `Prints a discovery document byte for byte as the running gateway serves it: BCP's
profile, or the one that NAME or its path names. How to serve it goes to standard error.
Export it again after a key is rotated or revoked, and after a change of settings.

Exit codes: 0 printed or written; 1 the shop cannot be loaded, or a file could not be
written; 2 there is no such document, or could not run; 3 the reply was lost.`,
		Example: `  caddy bcp profile > bcp.json
  caddy bcp profile ucp
  caddy bcp profile --list
  caddy bcp profile --output /var/www/html`,
	}
	client := newAdminClient(command)
	list := command.Flags().Bool("list", false, "list the documents")
	folder := command.Flags().StringP("output", "o", "", "write all, or the one named, into this `folder`, laid out as a web root")
	command.RunE = running(cobra.MaximumNArgs(1), func(_ *cobra.Command, names []string) error {
		switch writes := command.Flags().Changed("output"); {
		case writes && (*list || *folder == ""):
			return misuse(command, errors.New("--output takes a folder, and does not go with --list"))
		case !writes && !*list && len(names) == 0:
			names = []string{"bcp"}
		}
		documents, err := client.documents(names)
		if err != nil {
			return err
		}
		switch {
		case *folder != "":
			return client.exportDocuments(documents, *folder)
		case client.asJSON && *list:
			return json.MarshalEncode(client.jsonEncoder(), documents, json.Deterministic(true))
		case client.asJSON:
			return json.MarshalEncode(client.jsonEncoder(), documents[0], json.Deterministic(true))
		case *list:
			for _, document := range documents {
				client.say("%-36s %s", document.Name, document.Path)
			}
			return nil
		}
		if _, err := io.WriteString(command.OutOrStdout(), documents[0].Body); err != nil {
			return err
		}
		_, err = fmt.Fprintf(command.ErrOrStderr(), "\nServe it at %s, with no redirect and these headers:\n%s\n%s\n", documents[0].Path, headerLines(documents[0]), exportAgain)
		return err
	})
	return command
}

const exportAgain = `Export again after a key is rotated (before the new one signs) or revoked, and after
a change of settings or of version. caddy bcp doctor notices a stale profile.`

// documents returns all, or the one that is named.
func (c *adminClient) documents(names []string) (all []gateway.Document, _ error) {
	body, err := c.open(documentsPath, struct{}{})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if err := json.UnmarshalRead(body, &all); err != nil {
		return nil, fmt.Errorf("%w: reading Caddy's reply: %w", cli.ErrUnknownOutcome, err)
	}
	if len(names) == 0 {
		return all, nil
	}
	var served []string
	for _, document := range all {
		if served = append(served, document.Name); document.Name == gateway.DocumentName(names[0]) {
			return []gateway.Document{document}, nil
		}
	}
	return nil, fmt.Errorf("the gateway serves no document named %q; there are: %s", names[0], strings.Join(served, ", "))
}

type exportedDocument struct {
	Path    string            `json:"path"`
	File    string            `json:"file"`
	Headers map[string]string `json:"headers"`
}

func (c *adminClient) exportDocuments(documents []gateway.Document, folder string) error {
	bodies := map[string]string{}
	for _, document := range documents {
		bodies[document.Path] = document.Body
	}
	files, err := webroot.Write(folder, bodies)
	if err != nil {
		cli.PrintError(c.command.ErrOrStderr(), err)
		return cli.ErrFailed
	}
	var exported []exportedDocument
	byHeaders := map[string][]string{}
	for _, document := range documents {
		exported = append(exported, exportedDocument{document.Path, files[document.Path], document.Headers})
		byHeaders[headerLines(document)] = append(byHeaders[headerLines(document)], document.Path)
	}
	if c.asJSON {
		return json.MarshalEncode(c.jsonEncoder(), exported, json.Deterministic(true))
	}
	for _, headers := range slices.Sorted(maps.Keys(byHeaders)) {
		c.say("Serve these with no redirect:")
		for _, path := range byHeaders[headers] {
			c.say("  %s from %s", path, files[path])
		}
		_, _ = fmt.Fprintf(c.command.OutOrStdout(), "and with the headers:\n%s\n\n", headers)
	}
	_, err = fmt.Fprintln(c.command.OutOrStdout(), exportAgain)
	return err
}

func headerLines(document gateway.Document) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(document.Headers)) {
		lines = append(lines, "  "+name+": "+document.Headers[name])
	}
	return strings.Join(lines, "\n")
}
