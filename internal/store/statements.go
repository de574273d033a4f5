package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"

	modernc "modernc.org/sqlite"
)

// mostStatements bounds what one connection keeps. Ours and River's are far fewer.
const mostStatements = 256

// connector opens connections that compile each statement once. database/sql would
// compile it for every use, which costs more than running it.
type connector string

func (connector) Driver() driver.Driver { return &modernc.Driver{} }

func (name connector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := name.Driver().Open(string(name))
	if err != nil {
		return nil, err
	}
	plain, ok := opened.(plainConn)
	if !ok {
		return nil, errors.Join(fmt.Errorf("the SQLite driver's %T lacks a method", opened), opened.Close())
	}
	conn := &cachingConn{plainConn: plain, idle: map[string]statement{}}
	// Without this, every earlier version of a buyer's data would stay in the file's free space.
	if _, err := conn.ExecContext(ctx, `PRAGMA secure_delete = ON`, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// steadyConnector opens connections whose statements no caller can interrupt. That would
// undo the whole transaction, which others share.
type steadyConnector struct{ connector }

func (c steadyConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.connector.Connect(ctx)
	if err == nil {
		conn.(*cachingConn).steady = true
	}
	return conn, err
}

type plainConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// cachingConn needs no lock: database/sql holds one around a connection and its rows.
type cachingConn struct {
	plainConn
	// idle lacks a statement while it is in use, so that a query can run inside itself.
	idle   map[string]statement
	steady bool
}

func (c *cachingConn) heeded(ctx context.Context) context.Context {
	if c.steady {
		return context.Background()
	}
	return ctx
}

func (c *cachingConn) take(ctx context.Context, query string) (statement, error) {
	if s, cached := c.idle[query]; cached {
		delete(c.idle, query)
		return s, nil
	}
	prepared, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	s, ok := prepared.(statement)
	if !ok {
		return nil, errors.Join(fmt.Errorf("the SQLite driver's %T lacks a method", prepared), prepared.Close())
	}
	return s, nil
}

// putBack returns the error of the statement's use. One that failed is not kept,
// since it may have been left halfway.
func (c *cachingConn) putBack(query string, s statement, err error) error {
	if _, twin := c.idle[query]; err == nil && !twin && len(c.idle) < mostStatements {
		c.idle[query] = s
		return nil
	}
	if closeErr := s.Close(); err == nil {
		return closeErr
	}
	return err
}

func (c *cachingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := s.ExecContext(c.heeded(ctx), args)
	return result, c.putBack(query, s, err)
}

func (c *cachingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := s.QueryContext(c.heeded(ctx), args)
	if err != nil {
		return nil, c.putBack(query, s, err)
	}
	return &borrowedRows{rows, c, query, s}, nil
}

func (c *cachingConn) Close() (err error) {
	for _, s := range c.idle {
		err = errors.Join(err, s.Close())
	}
	clear(c.idle)
	return errors.Join(err, c.plainConn.Close())
}

type borrowedRows struct {
	driver.Rows
	conn      *cachingConn
	query     string
	statement statement
}

func (r *borrowedRows) Close() error { return r.conn.putBack(r.query, r.statement, r.Rows.Close()) }
