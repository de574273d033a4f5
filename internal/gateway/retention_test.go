package gateway

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/store"
	"github.com/caddybcp/caddy-bcp/internal/testenv/postgres"
)

func TestRetentionRunsOnceADatabaseThatWasDownAnswers(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	server, ctx, quiet := postgres.For(t), t.Context(), slog.New(slog.DiscardHandler)
	url := server.NewDatabase(t)
	db, err := store.Connect(ctx, url, time.Now, quiet)
	must(err)
	defer db.Close()
	// No configuration has this shop.
	shop := db.Shop("gone")
	must(shop.Commit(ctx, &store.Checkout{ID: "chk", ExpiresAt: time.Now().AddDate(0, 0, -31)}, store.Commit{}))
	must(server.Crash())
	node, err := OpenNode(ctx, url, quiet)
	must(err)
	defer node.Close()
	must(server.Start())
	for giveUp := time.Now().Add(time.Minute); !errors.Is(err, store.ErrNotFound); time.Sleep(50 * time.Millisecond) {
		if _, err = shop.Checkout(ctx, "chk"); time.Now().After(giveUp) {
			t.Fatalf("the checkout was not deleted: %v", err)
		}
	}
}
