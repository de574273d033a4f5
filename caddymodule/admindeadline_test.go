package caddymodule

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/spf13/cobra"
)

func TestACommandGivesUpOnASilentCaddy(t *testing.T) {
	t.Parallel()
	for name, said := range map[string]string{"from the start": "", "midway": `{"orders": [`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ended := make(chan struct{})
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if said != "" {
					_, _ = io.WriteString(w, said)
					_ = http.NewResponseController(w).Flush()
				}
				<-ended
			}))
			defer server.Close()
			defer close(ended)
			command := &cobra.Command{}
			client := newAdminClient(command)
			if err := command.ParseFlags([]string{"--address", server.Listener.Addr().String(), "--reply-timeout", "300ms"}); err != nil {
				t.Fatal(err)
			}
			_, err := ask(client, "/bcp/orders", struct{}{}, func(any) { t.Error("a report is shown") })
			if !errors.Is(err, cli.ErrUnknownOutcome) || !strings.Contains(err.Error(), "silent for 300ms") {
				t.Errorf("got %v", err)
			}
		})
	}
}
