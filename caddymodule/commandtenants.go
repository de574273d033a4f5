package caddymodule

import (
	"encoding/json/v2"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/caddyserver/caddy/v2"
	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/tenant/tenantfile"
)

const (
	addTenantPath     = "/bcp/tenants/add"
	changeTenantPath  = "/bcp/tenants/change"
	removeTenantPath  = "/bcp/tenants/remove"
	listTenantsPath   = "/bcp/tenants/list"
	applyTenantsPath  = "/bcp/tenants/apply"
	resealTenantsPath = "/bcp/tenants/reseal"
)

func init() {
	registerCommand(tenantsCommand,
		route(addTenantPath, ofProvider, gateway.Provider.AddTenant),
		route(changeTenantPath, ofProvider, gateway.Provider.ChangeTenant),
		route(removeTenantPath, ofProvider, gateway.Provider.RemoveTenant),
		streamingRoute(listTenantsPath, ofProvider, gateway.Provider.ListTenants),
		route(applyTenantsPath, ofProvider, gateway.Provider.ApplyTenants),
		route(resealTenantsPath, ofProvider, gateway.Provider.ResealTenants),
	)
}

func tenantsCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "tenants",
		Short: "Manages a hosting provider's shops, with no reload",
		Long:  "The running Caddy needs a bcp_tenants block. Every node takes up a change within a second or two.",
	}, addTenantCommand(), changeTenantCommand(), suspendTenantCommand(), resumeTenantCommand(), removeTenantCommand(),
		listTenantsCommand(), showTenantCommand(), applyTenantsCommand(), resealTenantsCommand())
}

// tenantWriter is a command that writes tenants.
type tenantWriter struct {
	*adminClient
	terms gateway.Terms
}

func newTenantWriter(command *cobra.Command) *tenantWriter {
	command.Long += `

Exit codes: 0 done, or a dry run found nothing against it; 1 refused, and nothing was
changed; 2 could not run; 3 the reply was lost, so list the tenants.`
	w := &tenantWriter{adminClient: newProviderClient(command)}
	command.Flags().BoolVar(&w.terms.DryRun, "dry-run", false, "check everything, and change nothing")
	return w
}

func (w *tenantWriter) mayStopWatching() *tenantWriter {
	w.command.Flags().BoolVar(&w.terms.StopWatching, "stop-watching", false,
		"give up the charges that have ended and are only watched for a late or second payment, which is then not refunded")
	return w
}

func (w *tenantWriter) mayMoveShop() *tenantWriter {
	w.command.Flags().BoolVar(&w.terms.SameShop, "same-shop", false,
		"vouch that a new adapter, URL or origin leads to the same shop, in which the tenant's orders have the same numbers")
	return w
}

func (w *tenantWriter) source() *tenantfile.Source {
	format := tenantfile.Format{Settings: reflect.TypeFor[Handler](), Modules: map[string][]reflect.Type{}}
	for setting, namespace := range map[string]string{"shop": "bcp.shops", "pix": "bcp.pix", "cards": "bcp.card"} {
		for _, module := range caddy.GetModules(namespace) {
			format.Modules[setting] = append(format.Modules[setting], reflect.TypeOf(module.New()))
		}
	}
	return &tenantfile.Source{Format: format, Stdin: w.command.InOrStdin()}
}

// describing gives the command the flags that describe a tenant, and has it send that to a path.
func (w *tenantWriter) describing(path string, described *tenantfile.Flags) {
	flags := w.command.Flags()
	flags.StringVarP(&described.From, "from", "f", "", "a YAML or JSON `file` with the tenant, or - for the standard input; the other flags win over it")
	texts := map[string]*string{
		"url":      flags.String("url", "", "its public `origin`, such as https://loja.example.com.br"),
		"upstream": flags.String("upstream", "", "the `host:port` of its storefront; empty for the provider's"),
	}
	aliases := flags.StringSlice("alias", nil, "all the other `hosts` that lead to it; empty for none")
	logins := flags.StringArray("login", nil, "a `user` who sees it in the console; repeat it for all of them, or leave it empty for none")
	flags.StringArrayVar(&described.Files, "file", nil, "give it a file of this machine, as `[NAME=]PATH`; the name defaults to the path's last part")
	flags.StringArrayVar(&described.SecretVariables, "secret-env", nil, "give it a secret from the environment, as `NAME[=VARIABLE]`")
	flags.StringArrayVar(&described.SecretFiles, "secret-file", nil, "give it a secret from a file, as `NAME=PATH`")
	w.command.RunE = running(cobra.MaximumNArgs(1), func(_ *cobra.Command, args []string) error {
		described.ID, described.Members = strings.Join(args, ""), map[string]any{}
		for name, text := range texts {
			if flags.Changed(name) {
				described.Members[name] = *text
			}
		}
		if flags.Changed("alias") {
			described.Members["aliases"] = *aliases
		}
		if flags.Changed("login") {
			described.Members["logins"] = slices.DeleteFunc(*logins, func(login string) bool { return login == "" })
		}
		one, err := w.source().One(*described)
		if err != nil {
			return err
		}
		return w.write(path, gateway.TenantWish{Terms: w.terms, Tenant: one})
	})
}

func addTenantCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "add [ID]",
		Short: "Adds a tenant",
		Long: `Loads the tenant over the provider's defaults, calling nobody, and stores it if that
works. In its settings, {env.NAME} is one of its own secrets, and a file one of its own files.`,
		Example: `  caddy bcp tenants add --from aurora.yaml --secret-env WC_KEY --secret-file WC_SECRET=wc.txt --file efi.p12
  caddy bcp tenants add aurora --from template.yaml --url aurora.example.com.br --alias www.aurora.example.com.br`,
	}
	newTenantWriter(command).describing(addTenantPath, new(tenantfile.Flags))
	return command
}

func changeTenantCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "change [ID]",
		Short: "Changes some of a tenant, and keeps the rest",
		Long: `The file is a merge patch: maps are merged, lists are replaced, and null removes a value.
Another PSP account is refused while money is open on the present one.`,
		Example: `  caddy bcp tenants change aurora --url cafeaurora.com.br --alias aurora.example.com.br
  caddy bcp tenants change aurora --secret-env WC_SECRET=NEW_SECRET
  echo 'settings: {withdrawal: {days: 30}}' | caddy bcp tenants change aurora --from -`,
	}
	described := new(tenantfile.Flags)
	newTenantWriter(command).mayStopWatching().mayMoveShop().describing(changeTenantPath, described)
	command.Flags().StringArrayVar(&described.DropSecrets, "drop-secret", nil, "delete the secret of this `name`")
	command.Flags().StringArrayVar(&described.DropFiles, "drop-file", nil, "delete the file of this `name`")
	return command
}

func suspendTenantCommand() *cobra.Command {
	return settingSuspended(true, &cobra.Command{
		Use:     "suspend ID",
		Short:   "Stops a tenant's new checkouts",
		Long:    "No cart, checkout or charge starts any more. Settlement, refunds, webhooks and the storefront go on.",
		Example: "  caddy bcp tenants suspend aurora",
	})
}

func resumeTenantCommand() *cobra.Command {
	return settingSuspended(false, &cobra.Command{
		Use:     "resume ID",
		Short:   "Lets a suspended tenant sell again",
		Long:    "It is refused if the tenant no longer loads under the provider's settings.",
		Example: "  caddy bcp tenants resume aurora",
	})
}

func settingSuspended(suspended bool, command *cobra.Command) *cobra.Command {
	w := newTenantWriter(command)
	command.RunE = running(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) error {
		patch, err := json.Marshal(map[string]any{"id": args[0], "suspended": suspended})
		if err != nil {
			return err
		}
		return w.write(changeTenantPath, gateway.TenantWish{Terms: w.terms, Tenant: patch})
	})
	return command
}

func removeTenantCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "remove ID",
		Short: "Removes a tenant whose money is settled",
		Long: `Deletes its settings, secrets, files and signing keys, and frees its host names and logins.
Its orders are kept, so its id cannot be used again. It is refused while money is open:
suspend the tenant first.`,
		Example: `  caddy bcp tenants remove aurora --dry-run
  caddy bcp tenants remove aurora`,
	}
	w := newTenantWriter(command).mayStopWatching()
	command.RunE = running(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) error {
		return w.write(removeTenantPath, gateway.RemoveWish{Terms: w.terms, ID: args[0]})
	})
	return command
}

func applyTenantsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "apply FILE...",
		Short: "Makes the tenants match some files: all of them, or none",
		Long: `Each file has tenants in YAML or JSON, and - is the standard input. A tenant is added, or
replaced by its description. Its secrets, files and suspension stay unless they are given,
so the files need hold no secret, and the output of list --json is such a file.`,
		Example: `  caddy bcp tenants apply tenants.yaml --dry-run
  caddy bcp tenants apply tenants/*.yaml --prune`,
	}
	w := newTenantWriter(command).mayStopWatching().mayMoveShop()
	prune := command.Flags().Bool("prune", false, "remove the tenants that are in none of the files")
	command.RunE = running(func(_ *cobra.Command, files []string) error {
		if len(files) == 0 {
			return errors.New("name a file, or - for the standard input")
		}
		return nil
	}, func(_ *cobra.Command, files []string) error {
		all, err := w.source().All(files)
		if err != nil {
			return err
		}
		return w.write(applyTenantsPath, gateway.ApplyWish{Terms: w.terms, Tenants: all, Prune: *prune})
	})
	return command
}

func resealTenantsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "reseal",
		Short: "Encrypts every tenant under the first of encryption_keys",
		Long: `Run it once every node has the new key first. The older keys can then be taken out of the
configuration; keep them for as long as the backups that were made under them.`,
		Example: "  caddy bcp tenants reseal",
	}
	w := newTenantWriter(command)
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error { return w.write(resealTenantsPath, w.terms) })
	return command
}
