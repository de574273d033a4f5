package caddymodule

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	caddycmd "github.com/caddyserver/caddy/v2/cmd"
	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/store"
)

func init() { registerCommand(databaseCommand) }

func databaseCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "database",
		Short: "Backs up the SQLite file, or moves it to PostgreSQL",
		Long:  "These work on the file itself, so run them as Caddy's user and in Caddy's folder.",
	}, backupCommand(), moveCommand())
}

func backupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copies the SQLite file, even while Caddy is writing",
		Long: `Writes the database as it is at one instant to a new FILE, which only its owner can
read, and checks the copy. It has the signing keys and buyers' data. For PostgreSQL,
use pg_dump.

Exit codes: 0 written; 1 FILE exists, the copy is damaged, or the database was moved;
2 could not run.`,
		Example: `  caddy bcp database backup /var/backups/bcp-$(date +%F).db
  caddy bcp database backup copy.db --database /var/lib/caddy/bcp.db`,
	}
	flags := newDatabaseFlags(command)
	given := command.Flags().String("database", "", "the SQLite `file`, instead of the one in the configuration")
	command.RunE = running(cobra.ExactArgs(1), func(_ *cobra.Command, args []string) error {
		database, err := flags.database("database", *given)
		if err != nil {
			return err
		}
		if store.IsPostgres(database) {
			return fmt.Errorf("%s is PostgreSQL, which has its own tool: pg_dump --format=custom --file=FILE --dbname=URL", store.Describe(database))
		}
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		made, err := store.Backup(ctx, database, args[0])
		return flags.conclude(made, err, func() {
			flags.say("Wrote and checked %s: %d checkouts and carts, %d orders, %d bytes.", made.File, made.Checkouts, made.Orders, made.Bytes)
		})
	})
	return command
}

func moveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "move --to URL",
		Short: "Moves everything from SQLite to PostgreSQL",
		Long: `Copies all rows and pending jobs to a database that has no data, in one transaction,
and compares the counts. Stop Caddy first; afterwards give it the URL as its database.

The SQLite file is kept. A note beside it, NAME.moved, keeps Caddy from starting on it.

Write the URL as '{env.NAME}' or '{file.PATH}' to keep its password out of the command
line. If the configuration already has the URL, name the file with --from instead.

Exit codes: 0 moved; 1 Caddy has the file, it was moved before, or the target holds
data; 2 could not run, and nothing was moved; 3 the commit was not confirmed.`,
		Example: `  caddy bcp database move --to '{env.DATABASE_URL}'
  caddy bcp database move --from /var/lib/caddy/bcp.db --config /etc/caddy/Caddyfile`,
	}
	flags := newDatabaseFlags(command)
	givenFrom := command.Flags().String("from", "", "the SQLite `file`, instead of the one in the configuration")
	givenTo := command.Flags().String("to", "", "PostgreSQL's `URL`, unless the configuration has it")
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		from, err := flags.database("from", *givenFrom)
		if err != nil {
			return err
		}
		if store.IsPostgres(from) {
			return fmt.Errorf("%s is PostgreSQL already; name the SQLite file with --from", store.Describe(from))
		}
		to, err := flags.database("to", *givenTo)
		if err != nil {
			return err
		}
		if !store.IsPostgres(to) {
			return misuse(command, errors.New("--to needs a URL that starts with postgres://, or {env.NAME} for one"))
		}
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		moved, err := store.Move(ctx, from, to, progressOf(command))
		return flags.conclude(moved, err, func() {
			flags.say("Moved %s to %s, and the counts agree.", moved.From, moved.To)
			flags.say("Start Caddy with that database's URL in the global option: bcp { database … }")
			flags.say("The file is kept, and %s keeps it out of use.", moved.Note)
		})
	})
	return command
}

// progressOf tells of each table when it is done, and of a long one now and then.
func progressOf(command *cobra.Command) func(store.MovedTable) {
	last := time.Now()
	return func(table store.MovedTable) {
		if table.Copied == table.Rows || time.Since(last) > 2*time.Second {
			command.PrintErrf("%-16s %d of %d\n", table.Name, table.Copied, table.Rows)
			last = time.Now()
		}
	}
}

// databaseFlags prints as a client of the admin endpoint does, but reaches no Caddy.
type databaseFlags struct{ adminClient }

func newDatabaseFlags(command *cobra.Command) *databaseFlags {
	f, flags := &databaseFlags{adminClient{command: command}}, command.Flags()
	flags.StringVarP(&f.configFile, "config", "c", "", "Caddy's configuration `file` (default: the Caddyfile here)")
	flags.StringVarP(&f.adapter, "adapter", "a", "", "the `name` of the configuration's adapter")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	return f
}

// database is what a flag names, or else the configuration.
func (f *databaseFlags) database(flag, given string) (string, error) {
	var settings struct {
		Apps struct {
			BCP struct {
				Database string `json:"database"`
			} `json:"bcp"`
		} `json:"apps"`
	}
	source := "--" + flag
	if given == "" {
		// An unset variable of the shell must not select another database.
		if f.command.Flags().Changed(flag) {
			return "", fmt.Errorf("--%s is empty", flag)
		}
		configuration, file, _, err := caddycmd.LoadConfig(f.configFile, f.adapter)
		if err != nil {
			return "", err
		}
		if file == "" {
			return "", fmt.Errorf("there is no Caddyfile here: name the database by --%s or --config", flag)
		}
		if err := json.Unmarshal(configuration, &settings); err != nil {
			return "", fmt.Errorf("%s: %w", file, err)
		}
		source = "the database of " + file
	}
	database, err := resolveDatabase(cmp.Or(given, settings.Apps.BCP.Database))
	if err != nil {
		return "", fmt.Errorf("%s: %w", source, err)
	}
	return database, nil
}

func (f *databaseFlags) conclude(report any, err error, show func()) error {
	_, refused := errors.AsType[store.Refusal](err)
	switch {
	case refused:
		cli.PrintError(f.command.ErrOrStderr(), err)
		return cli.ErrFailed
	case errors.Is(err, store.ErrMoveUncertain):
		return fmt.Errorf("%w: %w", cli.ErrUnknownOutcome, err)
	case err != nil:
		return err
	case f.asJSON:
		return json.MarshalEncode(f.jsonEncoder(), report)
	}
	show()
	return nil
}
