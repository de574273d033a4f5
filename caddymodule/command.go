package caddymodule

import (
	"errors"
	"fmt"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	caddycmd "github.com/caddyserver/caddy/v2/cmd"
	"github.com/spf13/cobra"

	"github.com/caddyserver/caddy/v2"
)

// The exit codes of every subcommand, beside 0.
const (
	exitFailed         = 1
	exitCannotRun      = 2
	exitUnknownOutcome = 3
)

func init() {
	caddycmd.RegisterCommand(caddycmd.Command{
		Name:  "bcp",
		Short: "Tools of the gateway that lets AI agents buy from a shop",
		CobraFunc: func(bcp *cobra.Command) {
			bcp.SetFlagErrorFunc(func(command *cobra.Command, err error) error { return exit(command, misuse(command, err)) })
			for _, command := range commands {
				group(bcp, command())
			}
		},
	})
}

var commands []func() *cobra.Command

// registerCommand adds a command under bcp, and the admin routes through which it works.
func registerCommand(command func() *cobra.Command, routes ...caddy.AdminRoute) {
	commands, adminRoutes = append(commands, command), append(adminRoutes, routes...)
}

// group makes a command that only holds others. Cobra alone would answer a
// misspelt one with the help and a success.
func group(parent *cobra.Command, children ...*cobra.Command) *cobra.Command {
	parent.AddCommand(children...)
	parent.Args = cobra.ArbitraryArgs
	parent.RunE = running(cobra.NoArgs, func(command *cobra.Command, _ []string) error { return command.Help() })
	return parent
}

// running checks a command's arguments, and turns its error into an exit code.
func running(check cobra.PositionalArgs, run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := check(command, args); err != nil {
			return exit(command, misuse(command, err))
		}
		return exit(command, run(command, args))
	}
}

func misuse(command *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
}

func exit(command *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	command.SilenceErrors = true
	status := exitCannotRun
	switch {
	case errors.Is(err, cli.ErrFailed):
		status = exitFailed
	case errors.Is(err, cli.ErrUnknownOutcome):
		status = exitUnknownOutcome
	}
	if status == exitFailed {
		return err
	}
	cli.PrintError(command.ErrOrStderr(), err)
	// Caddy exits with another code than 1 only through this wrapper. Given the
	// error, it would print it again, as a line of its JSON log.
	return caddycmd.WrapCommandFuncForCobra(func(caddycmd.Flags) (int, error) { return status, nil })(command, nil)
}
