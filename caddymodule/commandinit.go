package caddymodule

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/caddyserver/caddy/v2/caddyconfig"
	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/newfile"
	"github.com/caddybcp/caddy-bcp/internal/setup"
)

func init() {
	registerCommand(setupCommand)
}

func setupCommand() *cobra.Command {
	var (
		answers setup.Answers
		output  string
		asJSON  bool
	)
	command := &cobra.Command{
		Use:   "init",
		Short: "Asks a few questions and writes a Caddyfile",
		Long: `Writes a Caddyfile for one shop, and asks for whatever the flags leave out.

It asks for no secret: the file reads each from the environment, and the command
lists the variables and files to provide. It never replaces a file, and calls
neither the shop nor the bank.

Exit codes: 0 written; 1 Caddy refused the result, or it could not be saved;
2 a bad or missing answer, or the file exists.`,
		Example: `  caddy bcp init
  caddy bcp init --url loja.example.com.br --seller "Loja Exemplo Ltda" --cnpj 19.131.243/0001-97 \
    --shop woocommerce --shop-url 127.0.0.1:8080 --pix efi --front yes --storefront 127.0.0.1:8080`,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&answers.URL, "url", "", "the public `address` of the gateway, or localhost:PORT to try it on this machine")
	flags.StringVar(&answers.Seller, "seller", "", "the seller's legal `name`")
	flags.StringVar(&answers.CNPJ, "cnpj", "", "the seller's `CNPJ`, with or without its mask")
	flags.StringVar(&answers.Shop, "shop", "", "the `kind` of shop: "+strings.Join(setup.Shops(), ", "))
	flags.StringVar(&answers.Mapping, "mapping", "", "the mapping `file`; it implies --shop mapping")
	flags.StringVar(&answers.ShopURL, "shop-url", "", "the `address` at which Caddy reaches the shop's API")
	flags.StringArrayVar(&answers.ShopSetting, "shop-setting", nil, "a setting of the shop that is no secret, as `NAME=VALUE`; it may be repeated")
	flags.StringVar(&answers.Pix, "pix", "", "the Pix `provider`: "+strings.Join(setup.Providers(), ", "))
	flags.StringArrayVar(&answers.PixSetting, "pix-setting", nil, "a setting of the provider that is no secret, as `NAME=VALUE`; it may be repeated")
	flags.StringVar(&answers.Front, "front", "", "whether Caddy also serves the storefront: `yes|no`")
	flags.StringVar(&answers.Storefront, "storefront", "", "the storefront's `address`: its server with --front yes, and else where buyers see it")
	flags.StringVarP(&output, "output", "o", "Caddyfile", "the `file` to write")
	flags.BoolVar(&asJSON, "json", false, "print what was written and what is left to do as JSON")
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		plan, err := setup.Wizard{In: command.InOrStdin(), Out: command.ErrOrStderr(), Quote: quoteToken}.Plan(answers, output)
		if err != nil {
			return err
		}
		if err := savePlan(plan); err != nil {
			cli.PrintError(command.ErrOrStderr(), err)
			return cli.ErrFailed
		}
		if asJSON {
			return json.MarshalEncode(jsontext.NewEncoder(command.OutOrStdout(), jsontext.WithIndent("  ")), plan)
		}
		return plan.Print(command.OutOrStdout())
	})
	return command
}

func savePlan(plan setup.Plan) error {
	// Adapting replaces {$…} in the very bytes that it is given.
	if _, _, err := caddyconfig.GetAdapter("caddyfile").Adapt(bytes.Clone(plan.Caddyfile), map[string]any{"filename": plan.Path}); err != nil {
		return fmt.Errorf("nothing was written, because Caddy refuses the result: %w", err)
	}
	return newfile.Write(plan.Path, plan.Caddyfile, 0o644)
}
