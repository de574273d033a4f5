package caddymodule

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	"github.com/caddybcp/caddy-bcp/internal/inert"

	caddycmd "github.com/caddyserver/caddy/v2/cmd"
	"github.com/spf13/cobra"
)

// adminClient is a command's way to the running Caddy.
type adminClient struct {
	command                            *cobra.Command
	address, configFile, adapter, shop string
	asJSON                             bool
	replyTimeout                       time.Duration
}

// newAdminClient gives a command about one shop the flags that all of its kind have.
func newAdminClient(command *cobra.Command) *adminClient {
	c := newProviderClient(command)
	command.Flags().StringVar(&c.shop, "shop", "", "the shop's `id`, if there are several")
	return c
}

// newProviderClient is for a command that takes no --shop.
func newProviderClient(command *cobra.Command) *adminClient {
	c, flags := &adminClient{command: command}, command.Flags()
	flags.StringVar(&c.address, "address", "", "the `address` of Caddy's admin endpoint, instead of the one in the configuration")
	flags.StringVarP(&c.configFile, "config", "c", "", "Caddy's configuration `file` (default: the Caddyfile here)")
	flags.StringVarP(&c.adapter, "adapter", "a", "", "the `name` of the configuration's adapter")
	flags.BoolVar(&c.asJSON, "json", false, "print JSON, with amounts in centavos")
	flags.DurationVar(&c.replyTimeout, "reply-timeout", 10*time.Minute, "for how long Caddy may be silent")
	return c
}

// findCaddy does as `caddy reload` does.
func (c *adminClient) findCaddy() (string, error) {
	if c.address != "" {
		return c.address, nil
	}
	configuration, file, _, err := caddycmd.LoadConfig(c.configFile, c.adapter)
	if err != nil {
		return "", err
	}
	if file == "" {
		return "", errors.New("there is no Caddyfile here: name the running Caddy by --config or --address")
	}
	// Whatever then listens on the default address is another Caddy.
	if (adapted{json: configuration}).adminIsOff() {
		return "", fmt.Errorf("%s turns off the admin endpoint, through which this command works", file)
	}
	return caddycmd.DetermineAdminAPIAddress("", configuration, file, c.adapter)
}

// Caddy's client tells of a status only in its error's text.
var adminRefusal = regexp.MustCompile(`(?s)^caddy responded with error: HTTP (\d+): (.*)`)

// open sends a wish. If it may have reached Caddy and has no clear answer, the error
// wraps cli.ErrUnknownOutcome.
func (c *adminClient) open(path string, wish any) (io.ReadCloser, error) {
	body, err := json.Marshal(wish)
	if err != nil {
		return nil, err
	}
	address, err := c.findCaddy()
	if err != nil {
		return nil, err
	}
	if c.replyTimeout <= 0 {
		return nil, errors.New("--reply-timeout must be above zero")
	}
	reply, err := untilSilent(c.replyTimeout, func() (*http.Response, error) {
		return caddycmd.AdminAPIRequest(address, http.MethodPost, path+"?"+wholeRefusals+"&shop="+url.QueryEscape(c.shop), nil, bytes.NewReader(body))
	})
	if err == nil {
		return reply, nil
	}
	switch refusal, text := adminRefusal.FindStringSubmatch(err.Error()), err.Error(); {
	case errors.Is(err, silence(c.replyTimeout)):
	case refusal != nil:
		status, _ := strconv.Atoi(refusal[1])
		return nil, c.refused(address, status, refusal[2])
	case strings.Contains(text, `": dial `) || (!strings.HasPrefix(text, "performing request") && !strings.HasPrefix(text, "HTTP ")):
		return nil, fmt.Errorf("no running Caddy was reached at %s: %w", address, err)
	}
	return nil, fmt.Errorf("%w: %w", cli.ErrUnknownOutcome, err)
}

type adminFailure struct {
	Error string `json:"error"`
}

func (c *adminClient) refused(address string, status int, body string) error {
	var failure adminFailure
	_ = json.Unmarshal([]byte(body), &failure) // another server's body says nothing
	err := errors.New(cmp.Or(failure.Error, fmt.Sprintf("%s answers HTTP %d; is it the admin endpoint of a Caddy with this module?", address, status)))
	switch {
	case status == http.StatusConflict:
		cli.PrintError(c.command.ErrOrStderr(), err)
		return cli.ErrFailed
	case status >= http.StatusInternalServerError:
		return fmt.Errorf("%w: %w", cli.ErrUnknownOutcome, err)
	}
	return err
}

// ask sends a wish and prints its report, as JSON or by show.
func ask[Report any](c *adminClient, path string, wish any, show func(Report)) (report Report, _ error) {
	body, err := c.open(path, wish)
	if err != nil {
		return report, err
	}
	defer body.Close()
	if err := json.UnmarshalRead(body, &report); err != nil {
		return report, fmt.Errorf("%w: reading Caddy's reply: %w", cli.ErrUnknownOutcome, err)
	}
	if c.asJSON {
		return report, json.MarshalEncode(c.jsonEncoder(), report)
	}
	show(report)
	return report, nil
}

func (c *adminClient) jsonEncoder() *jsontext.Encoder {
	return jsontext.NewEncoder(c.command.OutOrStdout(), jsontext.WithIndent("  "))
}

// say prints one line, whatever a shop or a PSP has put in it.
func (c *adminClient) say(format string, args ...any) {
	_, _ = fmt.Fprintln(c.command.OutOrStdout(), inert.Line(fmt.Sprintf(format, args...)))
}
