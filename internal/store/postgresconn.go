package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// statementTimeout ends the wait for a server that has gone silent. Writes heed no
// caller's context, so nothing else would.
var statementTimeout = 10 * time.Second

// reconnectPause lets all who queued behind a failed connection fail with it, instead of
// waiting for a timeout each.
const reconnectPause = 250 * time.Millisecond

// sessionSettings hold whatever the server's own are. A node that loses power must not
// keep its locks, and a commit that is reported must outlast the server's crash.
const sessionSettings = `SELECT set_config('idle_in_transaction_session_timeout', '30s', false),
	set_config('synchronous_commit', REPLACE(current_setting('synchronous_commit'), 'off', 'on'), false),
	set_config('default_transaction_isolation', 'read committed', false)`

type postgresConnector struct {
	driver.Connector
	lastFailure atomic.Pointer[connectFailure]
}

type connectFailure struct {
	err error
	at  time.Time
}

func (c *postgresConnector) Connect(ctx context.Context) (driver.Conn, error) {
	if failure := c.lastFailure.Load(); failure != nil && time.Since(failure.at) < reconnectPause {
		return nil, failure.err
	}
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		if ctx.Err() == nil {
			c.lastFailure.Store(&connectFailure{err, time.Now()})
		}
		return nil, err
	}
	conn := postgresConn{opened.(*stdlib.Conn)}
	if _, err := conn.ExecContext(ctx, sessionSettings, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

type postgresConn struct{ *stdlib.Conn }

// CheckNamedValue replaces what PostgreSQL refuses in text. Otherwise an id with a NUL
// would look like an outage, and a payment with one could never be stored.
func (postgresConn) CheckNamedValue(argument *driver.NamedValue) error {
	if value := reflect.ValueOf(argument.Value); value.Kind() == reflect.String {
		argument.Value = postgresText(value.String())
	}
	return nil
}

func postgresText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// Ping is no statement to pgx, so statementDeadline does not see it.
func (c postgresConn) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	return c.Conn.Ping(ctx)
}

// ResetSession may ping the server.
func (c postgresConn) ResetSession(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	return c.Conn.ResetSession(ctx)
}

// statementDeadline is a tracer, since that is where pgx lets a context be replaced for
// exactly as long as a statement and its rows last.
type statementDeadline struct{}

type (
	cancelKey    struct{}
	unhurriedKey struct{}
)

// unhurried lifts statementTimeout, for work that grows with the database.
func unhurried(ctx context.Context) context.Context {
	return context.WithValue(ctx, unhurriedKey{}, true)
}

func (statementDeadline) TraceQueryStart(ctx context.Context, _ *pgx.Conn, statement pgx.TraceQueryStartData) context.Context {
	// River gives its nightly REINDEX a deadline of its own.
	if ctx.Value(unhurriedKey{}) != nil || strings.HasPrefix(statement.SQL, "REINDEX") {
		return ctx
	}
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	return context.WithValue(ctx, cancelKey{}, cancel)
}

func (statementDeadline) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	if cancel, bounded := ctx.Value(cancelKey{}).(context.CancelFunc); bounded {
		cancel()
	}
}
