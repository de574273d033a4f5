package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// provider runs tenants that all inherit the demo's shop. The first is at the server's URL.
func (l *lab) provider(tenants int) (g gateway, applying time.Duration, _ error) {
	database := l.newDatabase()
	s, err := l.start(func(s *server) string {
		var files []string
		for _, name := range []string{"shop.yaml", "logo.svg", "issuer.json", "bank-client.pem", "bank-root.pem"} {
			files = append(files, filepath.Join(l.dir, name))
		}
		return strings.NewReplacer(
			"bcp {\n\t\turl "+s.url, "bcp_tenants {\nencryption_keys "+rand.Text()+rand.Text()+"\nallow 127.0.0.1\nupstream "+
				strings.TrimPrefix(l.URLs.Shop, "http://")+"\nfiles `"+strings.Join(files, "` `")+"`\ndefaults {",
			"reverse_proxy "+l.URLs.Shop, "}\nreverse_proxy {bcp.tenant.upstream}",
		).Replace(l.configuration(s, database))
	})
	if err != nil {
		return g, 0, err
	}
	all := []object{{"id": "first", "url": s.url}}
	for len(all) < tenants {
		all = append(all, object{"id": hostOf(len(all)), "url": "http://" + hostOf(len(all))})
	}
	began := time.Now()
	if _, err := fetch("http://"+s.admin+"/bcp/tenants/apply", object{"tenants": all}); err != nil {
		return g, 0, err
	}
	applying = time.Since(began)
	// What applying them left behind is no part of what they cost.
	s.halt()
	if err := l.launch(s); err != nil {
		return g, 0, err
	}
	if err := l.awaitRest(s); err != nil {
		return g, 0, err
	}
	g, err = l.meet(s)
	return g, applying, err
}

// awaitRest waits out the one reading of each new tenant's certificates, which goes in bursts.
func (l *lab) awaitRest(s *server) error {
	const window = 6 * time.Second
	for before := -time.Hour; l.ctx.Err() == nil; time.Sleep(window) {
		spent, err := cpuOf(s.process.Process.Pid)
		if err != nil || spent-before < window/25 {
			return err
		}
		before = spent
	}
	return l.ctx.Err()
}

func hostOf(tenant int) string { return fmt.Sprint("loja-", tenant, ".localhost") }

func measureTenants(l *lab) error {
	one, _, err := l.provider(1)
	if err != nil {
		return err
	}
	many, applying, err := l.provider(l.tenants)
	if err != nil {
		return err
	}
	alone, aloneErr := one.liveHeap()
	idle, idleErr := many.liveHeap()
	if err := cmp.Or(aloneErr, idleErr); err != nil {
		return err
	}
	fmt.Printf("%d tenants are checked and stored in %s. One that is not loaded takes %.2f kB of live heap.\n\n",
		l.tenants, applying.Round(time.Second/10), (float64(idle)-float64(alone))/float64(l.tenants-1)/1000)
	if err := l.compare(l.create("Create, for the only tenant", one, twoLines), l.create("Create, for one of many", many, twoLines)); err != nil {
		return err
	}
	bare, err := l.bare()
	if err != nil {
		return err
	}
	return l.compare(homePage("Storefront, bare Caddy", bare), homePage("Storefront of one of many tenants", many.server))
}
