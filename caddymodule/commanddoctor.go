package caddymodule

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/cli"

	caddycmd "github.com/caddyserver/caddy/v2/cmd"
	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/doctor"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
)

const examinePath = "/bcp/doctor"

func init() {
	ofAnyShop := subject[gateway.Examiner]{(*gateway.Shops).Examiner, ofShop.mostBytes}
	registerCommand(doctorCommand, route(examinePath, ofAnyShop, gateway.Examiner.Examine))
}

func doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Tries all that a gateway depends on, and says how to mend what fails",
		Long: `Tries the shop, the PSPs, certificates, the database, the clock and the public profile,
of every site or of the site or tenant that --shop names. It places no order and makes no
charge. The running Caddy makes the calls. If none runs, the command makes them from the
configuration, and starts, migrates and creates nothing.

Exit codes: 0 nothing failed; 1 a check failed or, with --strict, gave a warning;
2 could not run.`,
		Example: `  caddy bcp doctor
  caddy bcp doctor --config /etc/caddy/Caddyfile --shop loja.example.com.br
  caddy bcp doctor --strict --json`,
	}
	client, flags := newAdminClient(command), command.Flags()
	var wish gateway.ExamWish
	flags.StringVar(&wish.Item, "item", "", "the `id` of an item to quote (default: the first in stock)")
	timeout := flags.String("timeout", gateway.DefaultExamTime.String(), "the `duration` after which a check that has not ended fails")
	strict := flags.Bool("strict", false, "exit with 1 after a warning too")
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		limit, err := parseDuration("timeout", *timeout)
		if err != nil {
			return err
		}
		if wish.Timeout = *limit; wish.Timeout <= 0 || wish.Timeout > config.Duration(time.Hour) {
			return errors.New("--timeout: it must be more than zero, and at most an hour")
		}
		report, err := client.examine(wish)
		if err == nil {
			err = client.showFindings(report)
		}
		if err == nil && (report.Count(doctor.Failure) > 0 || (*strict && report.Count(doctor.Warning) > 0)) {
			return cli.ErrFailed
		}
		return err
	})
	return command
}

// examine asks the running Caddy, and failing that goes by the configuration.
func (c *adminClient) examine(wish gateway.ExamWish) (doctor.Report, error) {
	topic := doctor.Topic{Check: doctor.CheckCaddy}
	// It is read once, since it may come from standard input.
	load := onceLoaded(c.configFile, c.adapter)
	if c.address == "" {
		configuration, err := load()
		if errors.Is(err, errNoConfiguration) {
			return doctor.Report{}, err
		}
		if err == nil && configuration.adminIsOff() {
			return c.examineAlone(load, wish, true, topic.Skip("its admin endpoint is off, so all is tried from the configuration"))
		}
		if err == nil {
			c.address, err = caddycmd.DetermineAdminAPIAddress("", configuration.json, configuration.file, c.adapter)
		}
		if err != nil {
			return c.examineAlone(load, wish, true, topic.Skip("its address is in the configuration; name it with --address"))
		}
	}
	report, err := c.examineThroughCaddy(wish)
	const fromConfiguration = ", so all is tried from the configuration"
	// Caddy's client tells its errors apart only by their text.
	switch text := fmt.Sprint(err); {
	case err == nil:
		report.Findings = slices.Insert(report.Findings, 0, topic.OK("it runs at %s, and has made these calls", c.address))
		return report, nil
	case strings.HasPrefix(text, "no running Caddy") && strings.Contains(text, "dial "):
		return c.examineAlone(load, wish, false, topic.Warn("Start it with `caddy run` or as a service. If it will not start and nothing below fails, `caddy validate` and its log say why.",
			"none answers at %s"+fromConfiguration, c.address))
	case strings.Contains(text, "has no bcp block"), strings.Contains(text, "a Caddy with this module"), strings.Contains(text, "resource not found"):
		return c.examineAlone(load, wish, false, topic.Warn("Load the configuration with `caddy reload`, in a Caddy that is built with this module.",
			"what answers at %s runs no gateway"+fromConfiguration, c.address))
	case errors.Is(err, cli.ErrUnknownOutcome):
		return c.examineAlone(load, wish, true, topic.Fail("Look in its log, and restart it.", "the one at %s gave no report (%s)"+fromConfiguration,
			c.address, strings.TrimPrefix(text, cli.ErrUnknownOutcome.Error()+": ")))
	}
	return report, err
}

// examineThroughCaddy has a deadline, which Caddy's client lacks.
func (c *adminClient) examineThroughCaddy(wish gateway.ExamWish) (doctor.Report, error) {
	var report doctor.Report
	done := make(chan error, 1)
	go func() {
		body, err := c.open(examinePath, wish)
		if err == nil {
			defer body.Close()
			if err = json.UnmarshalRead(body, &report); err != nil || len(report.Findings) == 0 {
				err = errors.New("the reply is not that of a Caddy with this module")
			}
		}
		done <- err
	}()
	select {
	case err := <-done:
		return report, err
	case <-time.After(wish.Timeout.Std() + 10*time.Second):
		return doctor.Report{}, fmt.Errorf("%w: it does not answer", cli.ErrUnknownOutcome)
	}
}

func (c *adminClient) examineAlone(load func() (adapted, error), wish gateway.ExamWish, mayRun bool, why doctor.Finding) (doctor.Report, error) {
	configuration, err := load()
	if errors.Is(err, errNoConfiguration) {
		return doctor.Report{}, fmt.Errorf("no running gateway was reached at %s, and %w", c.address, err)
	}
	if err != nil {
		return doctor.Report{Findings: []doctor.Finding{why, doctor.Unloadable("", err)}}, nil
	}
	unstarted, release := configuration.unstarted(c.command.Context())
	defer release()
	unstarted.MayRun, unstarted.Findings = mayRun, slices.Insert(unstarted.Findings, 0, why)
	return unstarted.Examine(c.command.Context(), c.shop, wish)
}

func (c *adminClient) showFindings(report doctor.Report) error {
	if c.asJSON {
		return json.MarshalEncode(c.jsonEncoder(), report)
	}
	shops := []string{""}
	for _, finding := range report.Findings {
		if !slices.Contains(shops, finding.Shop) {
			shops = append(shops, finding.Shop)
		}
	}
	for _, shop := range shops {
		if shop != "" {
			c.say("Shop %s", shop)
		}
		for _, finding := range report.Findings {
			if finding.Shop != shop {
				continue
			}
			c.say("%-8s %s: %s", finding.Status, strings.TrimSpace(string(finding.Check)+" "+finding.Subject), finding.Detail)
			if finding.Cure != "" {
				c.say("%-8s To mend: %s", "", finding.Cure)
			}
		}
		c.say("")
	}
	c.say("ok %d, warning %d, failure %d, skipped %d", report.Count(doctor.OK), report.Count(doctor.Warning), report.Count(doctor.Failure), report.Count(doctor.Skipped))
	return nil
}
