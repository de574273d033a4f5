package e2e

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
	"github.com/caddybcp/caddy-bcp/internal/testenv/postgres"
)

const (
	databasePassword = "correct-horse-battery"
	readyPath        = "/ready"
)

// cluster is Caddy processes on one PostgreSQL, behind a balancer. Its site has the public
// URL, the shop and the bank, and no process.
type cluster struct {
	*site
	nodes    []*site
	database *postgres.Server
	// rows reads the database, as its owner.
	rows *sql.DB
	// afterShopCall, if set, runs when the shop has done what a node asked, and before the
	// node hears of it.
	afterShopCall atomic.Pointer[func(node *site, call *http.Request)]
}

// newCluster starts the database and no node. Its timeouts give leases of 16 seconds.
func newCluster(t *testing.T, nodes int, edits ...string) *cluster {
	t.Helper()
	t.Parallel()
	c := &cluster{database: startDatabase(t)}
	c.site = newSite(t, append([]string{"shop 5s", "shop 3s", "psp 5s", "psp 3s", "\treverse_proxy ", "\tbcp_ready " + readyPath + "\n\treverse_proxy "}, edits...)...)
	c.edit("`"+filepath.Join(c.dir, "bcp.db")+"`", c.secret("database", c.databaseURL(databasePassword)))
	var err error
	c.rows, err = sql.Open("pgx", c.database.URL("loja"))
	check(t, err)
	c.rows.SetMaxIdleConns(0) // none would outlast a crash
	t.Cleanup(func() { _ = c.rows.Close() })
	for range nodes {
		c.addNode()
	}
	c.balance()
	return c
}

func startCluster(t *testing.T, nodes int, edits ...string) *cluster {
	t.Helper()
	c := newCluster(t, nodes, edits...)
	c.startNodes()
	return c
}

// startNodes starts them together, so that they race to make the tables and the first key.
func (c *cluster) startNodes() {
	c.t.Helper()
	for _, node := range c.nodes {
		node.launch()
	}
	for _, node := range c.nodes {
		node.awaitDiscovery()
	}
	c.known = c.nodes[0].known
}

// startDatabase makes the user loja, who has a password, a database and no privilege.
func startDatabase(t *testing.T) *postgres.Server {
	t.Helper()
	// The server may run as another user, who cannot enter the test's own folder.
	access, err := os.CreateTemp("", "bcp-hba")
	check(t, err)
	t.Cleanup(func() { _ = os.Remove(access.Name()) })
	_, err = access.WriteString("host all bcp 127.0.0.1/32 trust\nhost all loja 127.0.0.1/32 scram-sha-256\n")
	check(t, err)
	check(t, access.Chmod(0o644))
	check(t, access.Close())
	// What a crashed server has written stays with the kernel, so fsync would only cost time.
	// Without synchronous_commit it would lose its last commits, had the gateway not set that back.
	server := postgres.For(t, "hba_file="+access.Name(), "fsync=off", "synchronous_commit=off")
	check(t, server.Exec("postgres", "CREATE ROLE loja LOGIN PASSWORD '"+databasePassword+"'"))
	check(t, server.Exec("postgres", "CREATE DATABASE loja OWNER loja"))
	return server
}

func (c *cluster) databaseURL(password string) string {
	return strings.Replace(c.database.URL("loja"), "//bcp@", "//loja:"+password+"@", 1)
}

// addNode gives a copy of the site's Caddyfile its own ports, folder and way to the shop.
func (c *cluster) addNode() {
	t := c.t
	node := &site{t: t, dir: t.TempDir(), Backends: new(*c.Backends)}
	node.Caddyfile, node.URLs.Gateway, node.URLs.Admin = filepath.Join(node.dir, "Caddyfile"), freeOrigin(t), freeOrigin(t)
	check(t, os.WriteFile(node.Caddyfile, []byte(c.caddyfile()), 0o600))

	shop, err := url.Parse(c.URLs.Shop)
	check(t, err)
	way := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(shop) },
		ModifyResponse: func(response *http.Response) error {
			if after := c.afterShopCall.Load(); after != nil {
				(*after)(node, response.Request)
			}
			return nil
		},
		ErrorLog: log.New(io.Discard, "", 0),
	})
	port := func(origin string) string { return origin[strings.LastIndex(origin, ":"):] }
	node.edit("http://"+port(c.URLs.Gateway), "http://"+port(node.URLs.Gateway),
		"admin 127.0.0.1"+port(c.URLs.Admin), "admin 127.0.0.1"+port(node.URLs.Admin),
		filepath.Join(c.dir, "caddy"), filepath.Join(node.dir, "caddy"),
		c.URLs.Shop+" {", way.URL+" {")

	number := len(c.nodes)
	c.nodes = append(c.nodes, node)
	t.Cleanup(func() {
		node.kill()
		way.Close()
		node.expectNotLogged(databasePassword, "DATA RACE", "panic")
		if written := node.log(); t.Failed() {
			t.Logf("the log of node %d ends:\n%s", number, written[max(0, len(written)-20_000):])
		}
	})
}

func freeOrigin(t *testing.T) string {
	port, err := backends.FreePort()
	check(t, err)
	return fmt.Sprint("http://127.0.0.1:", port)
}

// balance passes what comes to the public URL to each node in turn, but for a dead one.
func (c *cluster) balance() {
	public, err := url.Parse(c.URLs.Gateway)
	check(c.t, err)
	listener, err := net.Listen("tcp", public.Host)
	check(c.t, err)
	var turn atomic.Int64
	dial := func(ctx context.Context, network, _ string) (connection net.Conn, err error) {
		first := int(turn.Add(1))
		for i := range c.nodes {
			node := c.nodes[(first+i)%len(c.nodes)]
			if connection, err = new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(node.URLs.Gateway, "http://")); err == nil {
				break
			}
		}
		return connection, err
	}
	balancer := &httptest.Server{Listener: listener, Config: &http.Server{Handler: &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(public) },
		Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true},
		ErrorLog:  log.New(io.Discard, "", 0),
	}}}
	balancer.Start()
	c.t.Cleanup(balancer.Close)
}

func (c *cluster) count(query string, args ...any) (n int) {
	c.t.Helper()
	check(c.t, c.rows.QueryRow("SELECT COUNT(*) FROM "+query, args...).Scan(&n))
	return n
}

// awaitReadiness waits until bcp_ready answers with a status.
func (s *site) awaitReadiness(want int) {
	s.t.Helper()
	eventually(s.t, fmt.Sprint("bcp_ready to answer ", want), func() bool {
		response, err := client.Get(s.URLs.Gateway + readyPath)
		return err == nil && response.Body.Close() == nil && response.StatusCode == want
	})
}
