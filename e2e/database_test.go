package e2e

import (
	"encoding/json/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/postgres"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

func TestAPixOpenedOnSQLiteIsPaidAfterTheMove(t *testing.T) {
	s := startSite(t)
	const password = "s3nha@forte"
	secret, file := filepath.Join(s.dir, "url"), filepath.Join(s.dir, "bcp.db")
	check(t, os.WriteFile(secret, []byte(postgres.For(t, postgres.Hasty...).NewOwner(t, password)+"\r\n"), 0o600))
	p := s.newPlatform()
	completion, key := sessions+"/"+p.ready()+"/complete", newKey()
	charged := p.send(p.signed(http.MethodPost, completion, withPix, key)).expect("status", "complete_in_progress")
	_, _, profile := fetch(t, s.URLs.Gateway+"/.well-known/bcp")
	s.kill()

	s.bcp("database move", 2, "--to needs a URL")
	s.bcp("database move --to {env.BCP_TEST_UNSET}", 2, "BCP_TEST_UNSET is not set")
	s.bcp("database move --from bpc.db --to {file.url}", 2, "there is no database at")
	output := s.bcp("database move --to {file.url}", 0, "checkouts        1 of 1", "the counts agree", "bcp.db.moved")
	if refusal, err := s.command("run", "--config", s.Caddyfile).CombinedOutput(); err == nil || !strings.Contains(string(refusal), "was moved to PostgreSQL") {
		t.Errorf("a start on the old file gives %v:\n%s", err, refusal)
	}
	s.edit(file, "{file."+secret+"}")
	output += s.bcp("database move --from bcp.db", 1, "already holds data")
	output += s.bcp("database backup copy.db", 2, "pg_dump")

	s.start()
	if _, _, after := fetch(t, s.URLs.Gateway+"/.well-known/bcp"); string(after) != string(profile) {
		t.Errorf("the profile, with its keys, was\n%s\nand is\n%s", profile, after)
	}
	// With no call from the bank, only a job that was moved can find the payment.
	check(t, s.Bank.Pay(pixtest.PayRequest{Code: charged.pixCode(), Silent: true}))
	p.awaitWebhook(1)
	expectOneDelivery(p, charged.text("id"))
	p.send(p.signed(http.MethodPost, completion, withPix, key)).expect("status", "complete_in_progress") // the stored reply
	if strings.Contains(output+s.log(), "s3nha") {
		t.Errorf("the password is shown:\n%s", output)
	}
}

func TestABackupTakenUnderLoadStartsAGateway(t *testing.T) {
	s := startSite(t)
	p := s.newPlatform()
	charged := p.complete(p.ready())
	var (
		shoppers sync.WaitGroup
		stop     atomic.Bool
	)
	shoppers.Go(func() {
		for !stop.Load() && !t.Failed() {
			p.ready()
		}
	})
	output, err := s.command("bcp", "database", "backup", filepath.Join(s.dir, "copy.db"), "--json", "--config", s.Caddyfile).Output()
	stop.Store(true)
	shoppers.Wait()
	check(t, err)
	var made struct {
		File      string `json:"file"`
		Checkouts int    `json:"checkouts"`
	}
	if check(t, json.Unmarshal(output, &made)); made.Checkouts < 1 {
		t.Errorf("the backup is reported as %s", output)
	}
	s.bcp("database backup copy.db --database bcp.db", 1, "replaces nothing")

	s.kill()
	s.edit(filepath.Join(s.dir, "bcp.db"), made.File)
	s.start()
	expectOneSale(p, charged)
}
