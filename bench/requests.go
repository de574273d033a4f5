package main

import (
	"fmt"
	"time"

	"github.com/caddybcp/caddy-bcp/commerce"
)

func (l *lab) bareAndGateway(database string) (*server, gateway, error) {
	bare, err := l.bare()
	if err != nil {
		return nil, gateway{}, err
	}
	g, err := l.gateway(database)
	return bare, g, err
}

func measureRequests(l *lab) error {
	bare, g, err := l.bareAndGateway(l.newDatabase())
	if err != nil {
		return err
	}
	if err := l.compare(
		l.relay("Bare Caddy relays the shop's quote", bare), l.create("Create, signed", g, twoLines), unsigned(l.create("Create, anonymous", g, twoLines)),
		l.get("Get, signed", g), l.createByMCP("Create over MCP, signed", g), l.createByA2A("Create over A2A, signed", g),
	); err != nil {
		return err
	}
	if err := l.compare(homePage("Storefront, bare Caddy", bare), homePage("Storefront, through the gateway", g.server)); err != nil {
		return err
	}
	for name, s := range map[string]*server{"Bare Caddy": bare, "The gateway": g.server} {
		used, err := s.memory()
		if err != nil {
			return err
		}
		fmt.Printf("%s: resident at most %s; at the end %s, of which private %s.\n", name, megabytes(used.peak), megabytes(used.resident), megabytes(used.private))
	}
	return nil
}

func measureBaskets(l *lab) error {
	g, err := l.gateway(l.newDatabase())
	if err != nil {
		return err
	}
	var works []work
	for _, lines := range []int{25, 250} {
		b := basket{total: commerce.Money(lines) * 1250}
		for i := range lines {
			b.items = append(b.items, commerce.Item{ID: fmt.Sprint("item-", i), Quantity: 1})
			l.Shop.Sell(b.items[i].ID, fmt.Sprint("Produto ", i), 1250)
		}
		w := l.create(fmt.Sprint("Create, ", lines, " lines"), g, b)
		w.fewer = lines / 10
		works = append(works, w)
	}
	return l.compare(works...)
}

// measureSoak keeps creating and reading, and prints the memory at each tenth of the time.
func measureSoak(l *lab) error {
	g, err := l.gateway(l.newDatabase())
	if err != nil {
		return err
	}
	fmt.Println("| After | Requests | Resident | Private | Live heap |\n|---|--:|--:|--:|--:|")
	works := []work{l.create("Create", g, twoLines), l.get("Get", g), l.createByMCP("MCP", g), l.createByA2A("A2A", g)}
	began, rounds := time.Now(), 0
	for tenth := time.Duration(1); tenth <= 10; tenth++ {
		for ; time.Since(began) < l.soak*tenth/10; rounds++ {
			if _, err := l.round(works[rounds%len(works)]); err != nil {
				return err
			}
		}
		used, err := g.memory()
		if err != nil {
			return err
		}
		live, err := g.liveHeap()
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %s | %s | %.1f MB |\n", time.Since(began).Round(time.Second), rounds*l.requests, megabytes(used.resident), megabytes(used.private), float64(live)/1e6)
	}
	return nil
}
