package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"
)

// provider runs tenants that all inherit the demo's shop. The first is at the server's URL.
func (l *lab) provider(tenants int) (g gateway, applying time.Duration, _ error) {
	database := l.newDatabase()
	s, err := l.start(func(s *server) (string, error) {
		var files []string
		for _, name := range []string{"shop.yaml", "logo.svg", "issuer.json", "bank-client.pem", "bank-root.pem"} {
			files = append(files, filepath.Join(l.dir, name))
		}
		site, err := l.configuration(s, database)
		if err != nil {
			return "", err
		}
		return edited(site,
			"bcp {\n\t\turl "+s.url, "bcp_tenants {\nencryption_keys "+rand.Text()+rand.Text()+"\nallow 127.0.0.1\nupstream "+
				strings.TrimPrefix(l.URLs.Shop, "http://")+"\nfiles `"+strings.Join(files, "` `")+"`\ndefaults {",
			"reverse_proxy "+l.URLs.Shop, "}\nreverse_proxy {bcp.tenant.upstream}")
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

// createInTurn goes round some tenants other than the first. Each has a key and an origin of
// its own, so requests are anonymous and a reply's signature is not verified.
func (l *lab) createInTurn(name string, g gateway, tenants int) work {
	w, turn := unsigned(l.create(name, g, twoLines)), 0
	toFirst := w.request
	w.check, w.request = twoLines.priced(http.StatusCreated), func() (*http.Request, error) {
		request, err := toFirst()
		if turn++; err == nil {
			request.Host = hostOf(1 + turn%tenants)
		}
		return request, err
	}
	return w
}

// mostAtWork is how many tenants are loaded at once.
const mostAtWork = 1000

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
	if err := l.compare(homePage("Storefront, bare Caddy", bare), homePage("Storefront of one of many tenants", many.server)); err != nil {
		return err
	}
	atWork := min(l.tenants-1, mostAtWork)
	return l.compare(unsigned(l.create("Create, anonymous, for the only tenant", one, twoLines)),
		l.createInTurn(fmt.Sprint("Create, anonymous, for ", atWork, " tenants in turn"), many, atWork))
}
