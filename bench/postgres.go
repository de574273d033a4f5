package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/caddybcp/caddy-bcp/internal/testenv/postgres"
)

// measurePostgres runs a server with its default settings, which make every commit durable.
func measurePostgres(l *lab) error {
	if !postgres.Installed() {
		fmt.Println("Skipped: it needs", postgres.Need)
		return nil
	}
	database, err := postgres.New()
	if err != nil {
		return err
	}
	defer database.Close()
	defer l.stopServers()
	address := database.URL("postgres")
	bare, g, err := l.bareAndGateway(address)
	if err != nil {
		return err
	}
	create, get := l.create("Create, signed, on PostgreSQL", g, twoLines), l.get("Get, signed, on PostgreSQL", g)
	if err := l.compare(l.relay("Bare Caddy relays the shop's quote", bare), create, get); err != nil {
		return err
	}
	for _, w := range []work{create, get} {
		spent, err := l.serversCPU(address, w)
		if err != nil {
			return err
		}
		fmt.Printf("PostgreSQL's own CPU for %q: %d µs.\n", w.name, spent.Microseconds())
	}
	l.stopServers()
	return l.payOn(address)
}

// serversCPU is what PostgreSQL's processes spend on each request of a round.
func (l *lab) serversCPU(address string, w work) (time.Duration, error) {
	conn, err := pgx.Connect(l.ctx, address)
	if err != nil {
		return 0, err
	}
	defer conn.Close(l.ctx)
	var pids []int
	if err := conn.QueryRow(l.ctx, `SELECT array_agg(pid) FROM pg_stat_activity WHERE backend_type <> 'autovacuum worker'`).Scan(&pids); err != nil {
		return 0, err
	}
	before, beforeErr := cpuOf(pids...)
	_, err = l.round(w)
	after, afterErr := cpuOf(pids...)
	return (after - before) / time.Duration(l.requests), cmp.Or(beforeErr, err, afterErr)
}
