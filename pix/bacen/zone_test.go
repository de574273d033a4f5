package bacen_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/pix/bacen"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

func TestAChargeDatedInBrasiliaAsUTCIsNotBornExpired(t *testing.T) {
	t.Parallel()
	for zone, want := range map[string]time.Duration{"": coffee.Lifetime, "stated": coffee.Lifetime - 3*time.Hour} {
		var log strings.Builder
		h := host.System()
		h.Now, h.Logger = new(clock).now, slog.New(slog.NewTextHandler(&log, nil))
		bank := must(pixtest.Start(pixtest.Options{Imitate: "itau", Now: h.Now}))
		t.Cleanup(bank.Close)
		config := must(bank.WriteConfig(t.TempDir()))
		config.CreationZone = zone
		charge := must(must(bacen.New(must(preset("itau").Apply(config)), h)).CreateCharge(t.Context(), coffee))
		if lasts, advised := charge.ExpiresAt.Sub(start), strings.Contains(log.String(), "creation_zone brasilia"); lasts != want || advised != (want < 0) {
			t.Errorf("with creation_zone %q the charge lasts %s, want %s; the log has %q", zone, lasts, want, log.String())
		}
	}
}
