package setup

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/caddybcp/caddy-bcp/internal/weburl"
)

// advise says what the merchant does next.
func (s *site) advise() {
	p, config := &s.plan, configFlags(s.plan.Path)
	p.Next = []string{"caddy validate" + config, "caddy run" + config, "caddy bcp doctor" + config}
	buy, profile := "caddy bcp buy "+shellWord(p.URL), s.pix.value("platforms")
	if !weburl.IsLoopback(s.url) {
		p.Notes = append(p.Notes, fmt.Sprintf("%s must lead to this machine, on ports 80 and 443, for Caddy to get its certificate.", s.url.Hostname()))
		if profile == "" {
			profile = "PROFILE_URL"
			p.Notes = append(p.Notes, "To rehearse, publish agent.json at any public HTTPS address, and put that in place of PROFILE_URL.")
		}
	}
	if profile != "" {
		// The command itself serves a profile that is on plain HTTP, and so on loopback.
		if !strings.HasPrefix(profile, "http://") {
			p.Next = append(p.Next, "caddy bcp buy --key agent.key --write-profile agent.json")
			if p.Pix == sandboxPix {
				p.Notes = append(p.Notes, "To rehearse, publish agent.json at "+profile+".")
			}
		}
		buy += " --key agent.key --profile-url " + shellWord(profile)
	}
	switch p.Pix {
	case sandboxPix:
		buy += " --order --sandbox-pay" + config
		p.Notes = append(p.Notes, "The sandbox sells nothing: replace `pix sandbox` before launch. Its test orders are real orders in the shop, cancelled after 10 minutes.")
	case noPix:
		p.Notes = append(p.Notes, "With no Pix, agents get prices and send their buyers to the shop's own checkout.")
	}
	if !s.fronts {
		p.Notes = append(p.Notes, fmt.Sprintf("For agents to find the gateway from the shop's domain, have the shop proxy /.well-known/bcp to %s, or serve a copy.", p.URL))
	}
	p.Next = append(p.Next, buy)
}

func configFlags(path string) string {
	if usual, err := filepath.Abs("Caddyfile"); err == nil && usual == path {
		return ""
	}
	flags := " --config " + shellWord(path)
	if !strings.HasPrefix(filepath.Base(path), "Caddyfile") || filepath.Ext(path) == ".json" {
		flags += " --adapter caddyfile"
	}
	return flags
}

var plainWord = regexp.MustCompile(`^[\w./:@%+-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Print tells what was written, and what is left to do.
func (p Plan) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Wrote %s.\n", p.Path)
	list := func(title string, needs []Need) {
		if len(needs) > 0 {
			fmt.Fprintf(table, "\n%s\n", title)
		}
		for _, need := range needs {
			fmt.Fprintf(table, "  %s\t%s\n", need.Name, need.Meaning)
		}
	}
	list("Set these variables in Caddy's environment:", p.Variables)
	list("Provide these files:", p.Files)
	fmt.Fprintf(table, "\nThen run, going on in a second terminal once Caddy is up:\n  %s\n", strings.Join(p.Next, "\n  "))
	for _, note := range p.Notes {
		fmt.Fprintf(table, "\n%s\n", note)
	}
	return table.Flush()
}
