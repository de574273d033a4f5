package caddymodule

import (
	"errors"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench"
)

const tryHelp = `Runs one operation against the real shop, and shows each request and reply, and
the result. Secrets are masked; what the shop says of its buyers is not.

The shop is the one in a Caddy configuration (--config, by default the Caddyfile
here), or a --mapping or --preset with its --url and settings.

  quote ID[=QUANTITY]...      prices a basket, for a made-up buyer in São Paulo
  place [ID[=QUANTITY]...]    quotes and orders it; needs --write and --state
  find                        looks for the order of --state or --reference
  order [ORDER]               reads an order
  mark_paid [ORDER]           tells of a made-up Pix; needs --write
  cancel [ORDER]              needs --write
  record_refund [ORDER]       needs --write, and a refund in --input
  add_note [ORDER]            needs --write, and a note in --input
  issue_pix [ORDER]           gets the shop's own charge; needs --write
  charge_card [ORDER]         needs --write, and a card in --input
  search [WORD...]            shows the shop's pages, before the gateway filters them
  lookup ID...                reads products
  hand_over ID[=QUANTITY]...  opens a cart in the shop's own pages
  find_handed_over            looks for the order made from such a cart
  webhook                     reads the notification in --input

Exit codes: 0 done; 1 the operation failed; 2 it could not be run; 3 the shop may
have been changed, and the outcome is unknown.`

func tryCommand() *cobra.Command {
	var (
		trial workbench.Trial
		shop  shopFlags
	)
	command := &cobra.Command{
		Use:   "try OPERATION [ARGUMENT...]",
		Short: "Runs one operation against the real shop",
		Long:  tryHelp,
		Example: `  caddy bcp adapter try quote cafe-500g=2 --mapping shop.yaml --url https://api.loja.example --set 'token={env.TOKEN}'
  caddy bcp adapter try search café --config /etc/caddy/Caddyfile
  caddy bcp adapter try place cafe-500g --shipping pac --state order.json --write
  caddy bcp adapter try cancel --state order.json --write`,
		ValidArgs: workbench.Operations(),
		Args:      cobra.ArbitraryArgs,
		RunE: running(cobra.MinimumNArgs(1), func(command *cobra.Command, args []string) error {
			// Ctrl-C ends the call, and what happened until then is still shown.
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt)
			defer stop()
			target, release, err := shop.target(ctx)
			if err != nil {
				return err
			}
			defer release()
			trial.Operation, trial.Arguments = args[0], args[1:]
			return workbench.Try(ctx, command.OutOrStdout(), target, trial)
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&shop.configFile, "config", "c", "", "Caddy's configuration `file`")
	flags.StringVarP(&shop.configAdapter, "adapter", "a", "", "the `name` of its format, as for caddy run")
	flags.StringVar(&shop.id, "shop", "", "the `id` of the shop, if the configuration has several")
	flags.StringVar(&shop.mapping.File, "mapping", "", "a mapping `file`, instead of a configuration")
	flags.StringVar(&shop.mapping.Preset, "preset", "", "a `preset`, instead of a configuration: "+strings.Join(mapping.Presets(), ", "))
	flags.StringVar(&shop.mapping.URL, "url", "", "the `address` of the shop's API")
	flags.StringArrayVar(&shop.settings, "set", nil, "a setting, as `name=value`; the value may be {env.NAME} or {file.PATH}")
	flags.StringArrayVar(&trial.Coupons, "coupon", nil, "a coupon's `code`")
	flags.StringVar(&trial.Shipping, "shipping", "", "the `id` of a shipping option")
	flags.StringVar(&trial.Reference, "reference", "", "the gateway's `id` for the order")
	flags.StringVar(&trial.InputFile, "input", "", "a YAML `file` with the keys of an example's input, such as buyer and address")
	flags.StringVar(&trial.StateFile, "state", "", "a `file` that carries the checkout from one command to the next")
	flags.BoolVar(&trial.Write, "write", false, "allow an operation that changes the shop")
	flags.IntVar(&trial.Pages, "pages", 1, "how many pages a search turns")
	flags.DurationVar(&trial.Timeout, "timeout", 30*time.Second, "the deadline of the operation")
	flags.BoolVar(&trial.Full, "full", false, "show long bodies and all headers")
	flags.BoolVar(&trial.ShowSecrets, "show-secrets", false, "mask nothing")
	flags.BoolVar(&trial.JSON, "json", false, "print JSON, with amounts in centavos")
	return command
}

// shopFlags name the shop that a command works on.
type shopFlags struct {
	configFile, configAdapter, id string

	mapping  mapping.Config
	settings []string
}

func (f shopFlags) mappingTarget() (workbench.Target, error) {
	if f.mapping.URL == "" {
		return workbench.Target{}, errors.New("--mapping and --preset need --url, the address of the shop's API")
	}
	for _, setting := range f.settings {
		name, value, found := strings.Cut(setting, "=")
		if !found {
			return workbench.Target{}, errors.New("--set takes name=value") // It may be a bare secret, so it is not quoted.
		}
		if err := putOnce(&f.mapping.Settings, name, value); err != nil {
			return workbench.Target{}, err
		}
	}
	return workbench.MappingTarget(f.mapping, host.System())
}
