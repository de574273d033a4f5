package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

// IsPostgres tells a PostgreSQL URL from the path of a file.
func IsPostgres(database string) bool { return postgresScheme.MatchString(database) }

var (
	postgresScheme = regexp.MustCompile(`(?i)^[\s\x{FEFF}]*postgres(ql)?://`)
	// As a path, a mistyped URL or libpq's "host=… password=…" would start an empty
	// database, and put a password in its name and in the log.
	noPath = regexp.MustCompile(`(?i)://|^:memory:$|^\s*postgres(ql)?:|(^|[\s;])(host|dbname|user|password)\s*=`)
	// A password with one of these characters unescaped can still parse, with a part of it
	// as the host or the database, which errors name.
	strayAt     = regexp.MustCompile(`(?s)[@/?#].*@`)
	poolSetting = regexp.MustCompile(`[?&](pool_\w*)=`)
	// pgx takes more for its own pool, but the gateway's is that of database/sql.
	heededPoolSettings = []string{"pool_max_conns", "pool_max_conn_lifetime", "pool_max_conn_idle_time"}
)

// Check refuses what can be neither a file nor a PostgreSQL URL. It opens nothing.
func Check(database string) error {
	switch {
	case IsPostgres(database):
		_, err := parsePostgres(database)
		return err
	case noPath.MatchString(database):
		return errors.New("it must be the path of a SQLite file, or a URL that starts with postgres://")
	}
	return nil
}

// Describe names a database without its credentials.
func Describe(database string) string {
	if !IsPostgres(database) {
		return database
	}
	parsed, err := parsePostgres(database)
	if err != nil {
		return "postgres://…"
	}
	config := parsed.ConnConfig
	return fmt.Sprintf("postgres://%s/%s", net.JoinHostPort(config.Host, fmt.Sprint(config.Port)), config.Database)
}

func parsePostgres(address string) (*pgxpool.Config, error) {
	address = strings.TrimSpace(postgresScheme.ReplaceAllString(address, ""))
	config, err := pgxpool.ParseConfig("postgres://" + address)
	if err != nil || strayAt.MatchString(address) {
		// pgx masks a password only where it recognises one, and quotes the rest.
		return nil, errors.New("it is not a URL such as postgres://user:password@host:5432/name?sslmode=require, or names a file that cannot be read; " +
			"in a name or a password, write @ / ? # and % as %40 %2F %3F %23 and %25")
	}
	// Only the query, since a password may hold an ampersand.
	for _, found := range poolSetting.FindAllStringSubmatch(address[strings.IndexByte(address+"?", '?'):], -1) {
		if !slices.Contains(heededPoolSettings, found[1]) {
			return nil, fmt.Errorf("%s would have no effect; the pool takes %s", found[1], strings.Join(heededPoolSettings, ", "))
		}
	}
	if !strings.Contains(address, "pool_max_conns=") {
		config.MaxConns = 16
	}
	if config.MaxConns < 2 {
		return nil, errors.New("pool_max_conns must be at least 2")
	}
	connection := config.ConnConfig
	connection.ConnectTimeout = cmp.Or(connection.ConnectTimeout, 5*time.Second)
	connection.RuntimeParams["application_name"] = cmp.Or(connection.RuntimeParams["application_name"], "caddy-bcp")
	connection.Tracer = statementDeadline{}
	return config, nil
}

func openPostgres(ctx context.Context, address string) (*backend, error) {
	config, err := parsePostgres(address)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(&postgresConnector{Connector: stdlib.GetConnector(*config.ConnConfig)})
	pool.SetMaxOpenConns(int(config.MaxConns))
	pool.SetMaxIdleConns(int(config.MaxConns))
	pool.SetConnMaxLifetime(config.MaxConnLifetime)
	pool.SetConnMaxIdleTime(config.MaxConnIdleTime)
	// The queue takes one more connection, on which it hears of new jobs.
	config.MaxConns = 1
	listener, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	release := func() error {
		listener.Close()
		return nil
	}
	return &backend{writer: pool, readers: pool, queue: riverdatabasesql.NewWithPgxListener(pool, listener), shared: true, release: release}, nil
}

// IsOutage reports whether an error is that of a server which cannot be reached, is
// restarting or is full, or of a file's full disk, and so may pass with nothing changed here.
func IsOutage(err error) bool {
	if refusal, answered := errors.AsType[*pgconn.PgError](err); answered {
		return isOutageState(refusal.Code)
	}
	if broken, ofNetwork := errors.AsType[*net.OpError](err); ofNetwork {
		return broken.Op != "remote error" // which is TLS's refusal of a certificate
	}
	_, ofName := errors.AsType[*net.DNSError](err)
	return ofName || isDiskFailure(err) || pgconn.Timeout(err) || slices.ContainsFunc(brokenConnection, func(kind error) bool { return errors.Is(err, kind) })
}

var brokenConnection = []error{io.ErrUnexpectedEOF, io.EOF, driver.ErrBadConn, pgconn.ErrConnClosed, pgconn.ErrReadOnlyConnection}

func isOutageState(code string) bool {
	// The classes are: connection, resources, operator's intervention. A standby is read-only.
	const readOnly = "25006"
	return code == readOnly || strings.HasPrefix(code, "08") || strings.HasPrefix(code, "53") || strings.HasPrefix(code, "57")
}
