package e2e

import (
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// cable carries connections to the database. While it is cut, it drops what is sent and
// closes nothing, like a server that has lost power.
type cable struct{ cut atomic.Bool }

func (c *cluster) layCable() *cable {
	address := c.databaseURL(databasePassword)
	database, err := url.Parse(address)
	check(c.t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(c.t, err)
	c.t.Cleanup(func() { _ = listener.Close() })
	c.secret("database", strings.Replace(address, database.Host, listener.Addr().String(), 1))
	laid := new(cable)
	go func() {
		for {
			node, err := listener.Accept()
			if err != nil {
				return
			}
			go laid.carry(node, database.Host)
		}
	}()
	return laid
}

func (c *cable) carry(node net.Conn, address string) {
	defer node.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go io.Copy(&strand{cable: c, to: node}, server) //nolint:errcheck // it ends with either connection
	_, _ = io.Copy(&strand{cable: c, to: server}, node)
}

// strand is one direction of one connection. Once it has dropped anything, it stays dead.
type strand struct {
	*cable
	to   net.Conn
	dead bool
}

func (s *strand) Write(data []byte) (int, error) {
	if s.dead = s.dead || s.cut.Load(); s.dead {
		return len(data), nil
	}
	return s.to.Write(data)
}

func TestADatabaseThatFallsSilentIsAnOutageToo(t *testing.T) {
	c := newCluster(t, 1)
	cable := c.layCable()
	c.startNodes()
	node, p := c.nodes[0], c.newPlatform()
	charged, completion := p.complete(p.ready()), p.completion(p.ready())

	cable.cut.Store(true)
	// More agents than there are connections, so that most wait for one.
	var crowd sync.WaitGroup
	defer crowd.Wait()
	for range 100 {
		crowd.Go(func() { p.create(ebook).expectRetry() })
	}
	crowd.Go(func() { p.send(completion).expectRetry() })
	crowd.Go(func() { c.pay(charged) })
	c.expectStorefront()
	node.awaitReadiness(http.StatusServiceUnavailable)
	crowd.Wait()

	cable.cut.Store(false)
	node.awaitReadiness(http.StatusOK)
	expectOneDelivery(p, charged.text("id"))
	p.persist(completion).expect("status", "complete_in_progress")
}
