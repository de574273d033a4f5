// Package host is what the gateway lends a shop or PSP adapter: the network,
// secrets, files, a clock and a logger. An adapter reaches nothing else, so
// that it can be confined and its time simulated.
package host

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"regexp"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/textfile"
)

// Host is an adapter's whole outside world. Start from [System] and replace
// members, so that those added later have a value.
type Host struct {
	// Dial opens the connections of every [Client].
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// LookupEnv reads an environment variable.
	LookupEnv func(name string) (string, bool)
	// ReadFile reads a file that the configuration names.
	ReadFile func(name string) ([]byte, error)
	Now      func() time.Time
	// Logger must be given no secret and no buyer data.
	Logger *slog.Logger

	// Origin is heeded by [Host.NewShopClient].
	Origin Origin
	// Intercept, if set, stands between every [Client] and the network, for tools
	// that show or stand in for an adapter's calls.
	Intercept func(network http.RoundTripper) http.RoundTripper

	// PublicURL is the origin at which agents and buyers reach the gateway. It and the
	// next two are empty where no gateway is configured.
	PublicURL string
	// WebhookURL is where this adapter's notifications are to be sent. It is also empty
	// in tools that must not register a webhook.
	WebhookURL string
	// CallbackURL is where a shop's adapter answers the calls that its shop insists on.
	CallbackURL string
}

// System is the machine's own network, environment, files and clock.
func System() Host {
	return Host{
		Dial:      (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		LookupEnv: os.LookupEnv,
		ReadFile:  os.ReadFile,
		Now:       time.Now,
		Logger:    slog.Default(),
	}
}

var reference = regexp.MustCompile(`\{(env|file)\.([^{}]+)\}`)

// Resolve replaces each {env.NAME} and {file.PATH} in a configured value. A
// reference that leads to nothing is an error, never an empty secret. A file
// is text, and the blanks around its value do not count. Resolve must not be given
// text from a request.
func (h Host) Resolve(value string) (resolved string, err error) {
	resolved = reference.ReplaceAllStringFunc(value, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		text, lookupErr := h.lookup(parts[1], parts[2])
		if err == nil {
			err = lookupErr
		}
		return text
	})
	if err != nil {
		return "", err
	}
	return resolved, nil
}

func (h Host) lookup(kind, name string) (string, error) {
	if kind == "env" {
		value, _ := h.LookupEnv(name)
		if value == "" {
			return "", fmt.Errorf("the environment variable %s is not set, or empty", name)
		}
		return value, nil
	}
	content, err := h.ReadFile(name)
	if err != nil {
		return "", err
	}
	value, err := textfile.Secret(content)
	if err != nil {
		return "", fmt.Errorf("the file %s: %w", name, err)
	}
	if value == "" {
		return "", fmt.Errorf("the file %s is empty", name)
	}
	return value, nil
}
