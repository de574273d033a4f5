package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/agent"
	"github.com/caddybcp/caddy-bcp/internal/demo/backends"
)

// lab is the demo's shop and bank, which answer from memory, and the Caddies before them.
type lab struct {
	options
	ctx context.Context
	dir string
	*backends.Backends
	// caddyfile is the demo's, from which each gateway's is made.
	caddyfile, shopToken string
	servers              []*server
}

func openLab(ctx context.Context, o options) (_ *lab, err error) {
	mapping, err := os.ReadFile("examples/demo/shop.yaml")
	if err != nil {
		return nil, fmt.Errorf("run it from the project's folder: %w", err)
	}
	l := &lab{options: o, ctx: ctx}
	if l.dir, err = os.MkdirTemp("", "bcp-bench"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	if l.caddy == "" {
		l.caddy = filepath.Join(l.dir, "caddy.bin")
		if output, err := exec.CommandContext(ctx, "go", "build", "-o", l.caddy, "./cmd/caddy").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building Caddy: %w: %s", err, output)
		}
	}
	if l.Backends, err = backends.Start(backends.Options{Dir: l.dir, Mapping: mapping, Anonymous: true}); err != nil {
		return nil, err
	}
	caddyfile, err := os.ReadFile(l.Caddyfile)
	if err != nil {
		return nil, err
	}
	token := regexp.MustCompile(`\btoken (\w+)`).FindSubmatch(caddyfile)
	if token == nil {
		return nil, errors.New("the demo's Caddyfile has no token of the shop's")
	}
	l.caddyfile, l.shopToken = string(caddyfile), string(token[1])
	return l, nil
}

func (l *lab) stopServers() {
	for _, s := range l.servers {
		s.stop()
	}
	l.servers = nil
}

func (l *lab) close() {
	if l.Backends != nil {
		l.Close()
	}
	_ = os.RemoveAll(l.dir)
}

// bare is the same binary with nothing but a reverse_proxy to the shop.
func (l *lab) bare() (*server, error) {
	return l.start(func(s *server) (string, error) {
		return fmt.Sprintf("{\nadmin %s\npersist_config off\n}\n%s {\nbind 127.0.0.1\nreverse_proxy %s\n}\n", s.admin, s.url, l.URLs.Shop), nil
	})
}

// gateway is a Caddy with the demo's configuration, and an agent that knows it.
type gateway struct {
	*server
	shop  agent.Shop
	buyer *agent.Agent
}

func (l *lab) newDatabase() string { return filepath.Join(l.dir, rand.Text()+".db") }

// configuration is the demo's, at a server's own addresses.
func (l *lab) configuration(s *server, database string) (string, error) {
	port := func(address string) string { return address[strings.LastIndex(address, ":"):] }
	return edited(l.caddyfile,
		port(l.URLs.Gateway)+" ", port(s.url)+" ", port(l.URLs.Gateway)+"\n", port(s.url)+"\n", port(l.URLs.Admin)+"\n", port(s.admin)+"\n",
		filepath.Join(l.dir, "bcp.db"), database)
}

// edited takes pairs of old and new text. One that matched nothing would have something else measured.
func edited(caddyfile string, edits ...string) (string, error) {
	for pair := range slices.Chunk(edits, 2) {
		if !strings.Contains(caddyfile, pair[0]) {
			return "", fmt.Errorf("the demo's Caddyfile has no %q", pair[0])
		}
	}
	return strings.NewReplacer(edits...).Replace(caddyfile), nil
}

func (l *lab) gateway(database string) (gateway, error) {
	s, err := l.start(func(s *server) (string, error) { return l.configuration(s, database) })
	if err != nil {
		return gateway{}, err
	}
	return l.meet(s)
}

func (l *lab) meet(s *server) (g gateway, err error) {
	g.server = s
	if g.shop, err = agent.Discover(l.ctx, s.url); err != nil {
		return g, err
	}
	if g.buyer, err = agent.Start(g.shop, agent.Options{}); err == nil {
		s.beside = append(s.beside, g.buyer)
	}
	return g, err
}
