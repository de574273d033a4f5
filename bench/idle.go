package main

import (
	"fmt"
	"time"
)

// measureIdle has each tenant make one checkout, and then leaves them all alone.
func measureIdle(l *lab) error {
	once := *l
	once.requests = min(l.tenants-1, mostAtWork)
	g, _, err := l.provider(1 + once.requests)
	if err != nil {
		return err
	}
	// What only the first requests of a process set up is no tenant's.
	if _, err := l.round(l.create("Warming up", g, twoLines)); err != nil {
		return err
	}
	before, err := g.liveHeap()
	if err != nil {
		return err
	}
	heldByEach := func() (kB float64, _ error) {
		now, err := g.liveHeap()
		return (float64(now) - float64(before)) / float64(once.requests) / 1000, err
	}
	c, err := once.round(l.createInTurn("Waking", g, once.requests))
	if err != nil {
		return err
	}
	loaded, err := heldByEach()
	if err != nil {
		return err
	}
	fmt.Printf("An idle tenant's first create takes %s of CPU, and it then holds %.0f kB of live heap.\n", millis(c.cpu), loaded)
	select {
	case <-l.ctx.Done():
		return l.ctx.Err()
	case <-time.After(l.rest):
	}
	left, err := heldByEach()
	fmt.Printf("%s later it holds %.1f kB more than before it was ever loaded.\n", l.rest, left)
	return err
}
