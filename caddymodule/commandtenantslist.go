package caddymodule

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/tenant"
)

func listTenantsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "list",
		Short: "Lists the tenants",
		Long: `Lists each tenant's id, state and URL. With --json it prints all but the contents of
secrets and files, in a form that apply takes.

Exit codes: 0 listed; 1 a tenant has a problem; 2 could not run; 3 the reply was lost.`,
		Example: `  caddy bcp tenants list --check
  caddy bcp tenants list --json > tenants.json`,
	}
	client := newProviderClient(command)
	check := command.Flags().Bool("check", false, "load each under the provider's settings as they are now")
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		all, err := client.tenants(gateway.ListWish{Check: *check})
		if err != nil {
			return err
		}
		if client.asJSON {
			err = json.MarshalEncode(client.jsonEncoder(), all)
		} else {
			client.showTenants(all)
		}
		return cmp.Or(err, problemAmong(all))
	})
	return command
}

func showTenantCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "show ID|HOST",
		Short: "Shows a tenant, and whether it loads",
		Long: `Shows its own settings, without those that it inherits, and the names of its secrets and files.

Exit codes: 0 shown; 1 it has a problem; 2 there is no such tenant, or could not run;
3 the reply was lost.`,
		Example: "  caddy bcp tenants show www.aurora.example.com.br",
	}
	client := newProviderClient(command)
	command.RunE = running(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) error {
		if args[0] == "" {
			return errors.New("name a tenant's id or host name")
		}
		found, err := client.tenants(gateway.ListWish{ID: args[0], Check: true})
		switch {
		case err != nil:
			return err
		case len(found) == 0:
			return errors.New("the tenant has just been removed")
		case client.asJSON:
			err = json.MarshalEncode(client.jsonEncoder(), found[0])
		default:
			err = client.showTenant(found[0])
		}
		return cmp.Or(err, problemAmong(found))
	})
	return command
}

func problemAmong(all []tenant.Listed) error {
	if slices.ContainsFunc(all, func(t tenant.Listed) bool { return t.Problem != "" }) {
		return cli.ErrFailed
	}
	return nil
}

// tenants returns all or none, since part of a list must never reach apply --prune.
func (c *adminClient) tenants(wish gateway.ListWish) (all []tenant.Listed, _ error) {
	body, err := c.open(listTenantsPath, wish)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	for lines := jsontext.NewDecoder(body); ; {
		var line struct {
			tenant.Listed
			adminFailure
		}
		switch err := json.UnmarshalDecode(lines, &line); {
		case errors.Is(err, io.EOF):
			return all, nil
		case err != nil || line.ID == "":
			return nil, fmt.Errorf("%w: the list broke off: %w", cli.ErrUnknownOutcome, cmp.Or(err, errors.New(line.Error)))
		}
		all = append(all, line.Listed)
	}
}

func tenantState(t tenant.Listed) string {
	if t.Suspended {
		return "suspended"
	}
	return "active"
}

func (c *adminClient) showTenants(all []tenant.Listed) {
	width := 0
	for _, t := range all {
		width = max(width, len(t.ID))
	}
	for _, t := range all {
		if c.say("%-*s  %-9s  %s", width, t.ID, tenantState(t), t.URL); t.Problem != "" {
			c.say("  problem: %s", strings.ReplaceAll(t.Problem, "\n", "; "))
		}
	}
	if len(all) == 0 {
		c.say("There are no tenants.")
	}
}

func (c *adminClient) showTenant(t tenant.Listed) error {
	for _, row := range [][2]string{
		{"id", t.ID}, {"state", tenantState(t)}, {"problem", strings.ReplaceAll(t.Problem, "\n", "; ")}, {"url", t.URL},
		{"aliases", strings.Join(t.Aliases, " ")}, {"upstream", t.Upstream}, {"logins", strings.Join(t.Logins, " ")},
		{"secrets", strings.Join(t.SecretNames, " ")}, {"files", strings.Join(t.FileNames, " ")},
	} {
		if row[1] != "" {
			c.say("%-9s %s", row[0], row[1])
		}
	}
	if len(t.Settings) == 0 {
		return nil
	}
	if err := t.Settings.Indent(jsontext.WithIndent("  ")); err != nil {
		return err
	}
	for line := range strings.SplitSeq("settings  "+string(t.Settings), "\n") {
		c.say("%s", line)
	}
	return nil
}
