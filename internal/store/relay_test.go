package store

import (
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// relay stands between a node and its PostgreSQL, on loopback.
type relay struct {
	url string
	// While silent it swallows all that is sent. While hangingUp it closes new connections.
	silent, hangingUp atomic.Bool
	hungUp            atomic.Int32
}

func newRelay(t *testing.T, database string) *relay {
	t.Helper()
	address, err := url.Parse(database)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	server := address.Host
	address.Host = listener.Addr().String()
	r := &relay{url: address.String()}
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(client, server)
		}
	})
	t.Cleanup(func() {
		check(t, listener.Close())
		accepting.Wait()
	})
	return r
}

func (r *relay) serve(client net.Conn, address string) {
	defer client.Close()
	if r.hangingUp.Load() {
		r.hungUp.Add(1)
		return
	}
	if server, err := net.Dial("tcp", address); err == nil {
		go r.pass(server, client)
		r.pass(client, server)
	}
}

func (r *relay) pass(from, to net.Conn) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if err == nil && !r.silent.Load() {
			_, err = to.Write(buffer[:n])
		}
		if err != nil {
			return
		}
	}
}
