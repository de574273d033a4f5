package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

func TestTheStrangersBudgetHoldsAcrossNodes(t *testing.T) {
	const buyers, rounds = 16, 8
	c := startCluster(t, 2, "open_orders 1000000000", "open_orders 1", "shop 3s", "shop 1m", "psp 3s", "psp 1m")
	strangers := []*platform{c.newPlatform(), c.newPlatform()}
	// Only those who ask while the last place is free can overrun it, so each round has one place.
	for round := range rounds {
		completions, answers := make([]*http.Request, buyers), make([]reply, buyers)
		for i := range completions {
			p := strangers[i%2]
			completions[i] = c.nodes[i%2].take(p.completion(p.ready()))
		}
		var crowd sync.WaitGroup
		for i, completion := range completions {
			crowd.Go(func() { answers[i] = strangers[i%2].persist(completion) })
		}
		crowd.Wait()
		want := strings.Repeat("canceled 1999, ", round) + "held 1999"
		if c.orders() != want || len(c.Bank.Charges()) != round+1 {
			t.Fatalf("the shop has %q and the bank %d charges; want %q", c.orders(), len(c.Bank.Charges()), want)
		}
		for i, answer := range answers {
			if answer.pixCode() == "" {
				answer.expectProblems("limit_reached requires_buyer_input")
			} else {
				strangers[i%2].cancel(answer.text("id")).expect("status", "canceled")
			}
		}
	}
}

func TestAKeyRotatedOnOneNodeIsPublishedAndUsedByTheOther(t *testing.T) {
	c := startCluster(t, 2)
	here, there := c.nodes[0], c.nodes[1]
	published := func(node *site) string {
		return fetchProfile(t, node.URLs.Gateway+protocol.ProfilePath).text("keys/*/kid")
	}
	awaitPublished := func(ids ...string) {
		t.Helper()
		want := strings.Join(ids, " ")
		eventually(t, "both nodes to publish "+want, func() bool { return published(here) == want && published(there) == want })
	}
	// The platform checks each reply against the first key in the other node's profile.
	expectSigning := func() {
		t.Helper()
		here.awaitDiscovery()
		c.known = here.known
		p := c.newPlatform()
		p.send(there.take(p.signed(http.MethodPost, sessions, ebook, newKey()))).expect("status", "ready_for_complete")
	}
	first := published(here)
	if published(there) != first || strings.Contains(first, " ") {
		t.Fatalf("nodes that started together publish %q and %q", first, published(there))
	}

	second := here.operateJSON("keys rotate --lead 1h").expect("*/role", "signing next").text("1/id")
	awaitPublished(first, second)
	expectSigning()

	there.operateJSON("keys revoke --id="+first).expect("*/id", second)
	awaitPublished(second)
	expectSigning()

	// When the lead ends, nothing changes in the database to tell the nodes.
	third := here.operateJSON("keys rotate --lead 3s").text("1/id")
	awaitPublished(third, second)
	expectSigning()
}
