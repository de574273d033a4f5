package caddymodule

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/adapters/mapping"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench"
)

func init() {
	registerCommand(adapterCommand)
}

func adapterCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "adapter",
		Short: "Writes, tries and tests the connection to a shop",
		Long: `Tools for whoever writes a mapping: init starts one, try runs it against the real
shop, and test runs its examples with no shop. See docs/tutorial.md.`,
	}, initCommand(), tryCommand(), testCommand(), schemaCommand())
}

func initCommand() *cobra.Command {
	var start workbench.Start
	command := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Writes a mapping to start from",
		Long: `Writes a commented mapping (shop.yaml by default) and its examples, or starts from
a preset. Beside it go the JSON Schemas by which editors complete the keys.
No file is ever replaced.

Exit codes: 0 written; 2 a file exists or cannot be written.`,
		Example: `  caddy bcp adapter init
  caddy bcp adapter init loja.yaml --extends vendure`,
		RunE: running(cobra.MaximumNArgs(1), func(command *cobra.Command, args []string) error {
			return workbench.Init(command.OutOrStdout(), append(args, "shop.yaml")[0], start)
		}),
	}
	command.Flags().StringVar(&start.Preset, "preset", "", "copy this `preset` whole: "+strings.Join(mapping.Presets(), ", "))
	command.Flags().StringVar(&start.Extends, "extends", "", "state only what differs from this `preset`")
	command.Flags().BoolVar(&start.JSON, "json", false, "print JSON")
	return command
}

func testCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "test FILE...",
		Short: "Runs a mapping's examples, with no shop",
		Long: `Runs the examples beside each mapping: those of shop.yaml are in shop.test.yaml.
An example gives an operation's input, the calls that it should make, the shop's
replies, and the result or failure. Nothing is sent anywhere.

Exit codes: 0 all pass; 1 an example fails; 2 a file is missing or has a mistake.`,
		Example: "  caddy bcp adapter test shop.yaml",
		RunE: running(cobra.MinimumNArgs(1), func(command *cobra.Command, args []string) error {
			if asJSON {
				return workbench.TestAsJSON(command.Context(), command.OutOrStdout(), args...)
			}
			return workbench.Test(command.Context(), command.OutOrStdout(), args...)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema mapping|examples",
		Short:   "Prints the JSON Schema of a mapping or of its examples",
		Long:    "Prints this version's JSON Schema, to replace the one that init wrote with an older version.",
		Example: "  caddy bcp adapter schema mapping > mapping.schema.json",
		RunE: running(cobra.ExactArgs(1), func(command *cobra.Command, args []string) error {
			schema, err := workbench.Schema(args[0])
			if err == nil {
				_, err = command.OutOrStdout().Write(schema)
			}
			return err
		}),
	}
}
