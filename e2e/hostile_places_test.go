//go:build linux

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const places = 32

// behindAProxy has Caddy take the test for a proxy, which names each client in a header and may speak HTTP/2.
var behindAProxy = []string{"persist_config off", "persist_config off\nservers {\ntrusted_proxies static 127.0.0.1\ntrusted_proxies_strict\nprotocols h1 h2 h2c\n}"}

func eachItsOwn(sender int) string { return fmt.Sprintf("2001:db8:%x::1", sender) }

// holdBack has each sender write so much of a body of 1 MiB, and does something once
// all but some have been refused. Only then do those end their bodies, which must be taken.
func holdBack(t *testing.T, doors []door, senders, written, admitted int, address func(sender int) string, meanwhile func()) {
	var (
		refused atomic.Int32
		holders sync.WaitGroup
	)
	body := bytes.Repeat([]byte(" "), 1<<20)
	held, release := context.WithCancel(t.Context())
	defer holders.Wait()
	defer release()
	for i := range senders {
		holders.Go(func() {
			request, rest := doors[i%len(doors)].request("{}"), body[written:]
			request.Header.Set("X-Forwarded-For", address(i))
			got := stream(request, "Content-Length: 1048576", func(w io.Writer) {
				_, _ = w.Write(body[:written])
				<-held.Done()
				_, _ = w.Write(rest)
			})
			if held.Err() == nil {
				expectHeard(t, "a body held back", got, "503 large bodies")
				refused.Add(1)
			} else if strings.HasPrefix(got, "503") {
				t.Errorf("more than %d were refused", senders-admitted)
			}
		})
	}
	eventually(t, "all to be refused that have no place", func() bool { return int(refused.Load()) == senders-admitted })
	meanwhile()
}

func sendLarge(t *testing.T, d door, address string) string {
	request := d.request(d.with(t, slot+strings.Repeat(" ", 1<<19)))
	request.Header.Set("X-Forwarded-For", address)
	return knock(request)
}

// sendSlowly pauses for longer than net/http keeps a connection that it has given up.
func sendSlowly(d door, address string) string {
	request := d.request("{}")
	request.Header.Set("X-Forwarded-For", address)
	connection, err := sendHead(request, "Content-Length: 1048576")
	if err != nil {
		return err.Error()
	}
	defer connection.Close()
	for range 8 {
		if _, err := connection.Write(bytes.Repeat([]byte(" "), 1<<17)); err != nil {
			return err.Error()
		}
		time.Sleep(250 * time.Millisecond)
	}
	return heard(http.ReadResponse(bufio.NewReader(connection), nil))
}

func TestBodiesThatAreHeldBackCannotFillTheMemory(t *testing.T) {
	s, agents, others := startWithEveryDoor(t, slices.Concat(patientWithBodies, behindAProxy)...)
	known := s.approvedPlatform()
	known.keepsBuyingDuring(func() {
		holdBack(t, append(agents, others[1:]...), memoryCap>>20, 1<<20-1, places, eachItsOwn, func() { known.ready() })
	})
	expectHeard(t, "a large body afterwards", sendLarge(t, agents[0], eachItsOwn(0)), "201 ready_for")
}

func TestOneAddressCannotTakeEveryPlaceForLargeBodies(t *testing.T) {
	const justLarge = 64<<10 + 1
	t.Parallel()
	t.Run("as a trusted proxy names it", func(t *testing.T) {
		_, agents, _ := startWithEveryDoor(t, slices.Concat(patientWithBodies, behindAProxy)...)
		// What stands before the proxy's own entry is the client's claim.
		claiming := func(sender int) string { return eachItsOwn(sender) + ", 192.0.2.1" }
		holdBack(t, agents, places+8, justLarge, places/2, claiming, func() {
			expectHeard(t, "one more of the same address", sendLarge(t, agents[0], "192.0.2.1"), "503 large bodies")
			expectHeard(t, "one that reads only after it has sent all", sendSlowly(agents[0], "192.0.2.1"), "503 large bodies")
			expectHeard(t, "one over HTTP/2", stallOverHTTP2(agents[0], "192.0.2.1", justLarge), "503 large bodies")
			expectHeard(t, "a large body of another", sendLarge(t, agents[0], "192.0.2.2"), "201 ready_for")
		})
	})
	t.Run("whatever it claims", func(t *testing.T) {
		_, agents, _ := startWithEveryDoor(t, patientWithBodies...)
		holdBack(t, agents, places+8, justLarge, places/2, eachItsOwn, func() {})
	})
}
