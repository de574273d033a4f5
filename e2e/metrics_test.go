package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/caddybcp/caddy-bcp/internal/demo/legacyshop"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv"
	"github.com/caddybcp/caddy-bcp/pix/pixtest"
)

// scrape has the gateway's series, without their prefix.
func (s *site) scrape() map[string]float64 {
	s.t.Helper()
	status, _, body := fetch(s.t, s.URLs.Admin+"/metrics")
	if status != http.StatusOK {
		s.t.Fatalf("the metrics get %d: %s", status, body)
	}
	all := map[string]float64{}
	for _, match := range regexp.MustCompile(`(?m)^caddy_bcp_(.+) (\S+)$`).FindAllStringSubmatch(string(body), -1) {
		value, err := strconv.ParseFloat(match[2], 64)
		check(s.t, err)
		all[match[1]] = value
	}
	return all
}

func (s *site) awaitMetrics(want map[string]float64) {
	s.t.Helper()
	var wrong []string
	defer func() {
		if wrong != nil {
			s.t.Error(strings.Join(wrong, "\n"))
		}
	}()
	eventually(s.t, "the metrics", func() bool {
		got := s.scrape()
		wrong = nil
		for series, value := range want {
			if have, exported := got[series]; !exported || have != value {
				wrong = append(wrong, fmt.Sprintf("%s is %v (exported: %t), want %v", series, have, exported, value))
			}
		}
		return wrong == nil
	})
}

func TestMetricsCountEachStepOnceAndSurviveAReload(t *testing.T) {
	s, acp := startACP(t, setting("id segredo-da-loja")...)
	p := s.newCardPlatform()

	request := func() *http.Request { return p.signed(http.MethodPost, sessions, ebook, "the-same-key") }
	id := p.send(request()).text("id")
	p.send(request()).expect("id", id)
	charged := p.complete(id)
	s.pay(charged)
	p.awaitWebhook(1)
	check(t, s.Bank.Pay(pixtest.PayRequest{Code: charged.pixCode(), Force: true}))

	id = p.ready()
	card := byCard(demoCard, legacyshop.TokenChallenged)
	p.completeWith(id, card).expect("status", "requires_escalation")
	link := p.completeWith(id, card).expect("status", "requires_escalation").text("continue_url")
	response, err := client.PostForm(openPage(t, link).challenge(), url.Values{"resposta": {"sim"}})
	check(t, err)
	check(t, response.Body.Close())
	p.awaitStatus(id, "completed")

	id = p.ready()
	p.cancel(id)
	p.cancel(id)
	p.get(sessions + "/chk_none")
	p.catalog("search", object{"query": "café"})
	fetch(t, s.URLs.Gateway+"/bcp/v1/nowhere")
	s.fault("quote", "error", 1)
	p.create(ebook).expectError(503, "shop_unavailable", "")
	acp.cancel(acp.ready())

	s.edit("development\n", "development\nlifetimes {\ncheckout 1s\ncart 1s\n}\n")
	check(t, s.reload())
	s.newPlatformOf(protocol.UCP, protocol.UCPCurrent).create(ebook)
	p.send(p.signed(http.MethodPost, "/carts", object{"line_items": []object{line("ebook", 1)}}, newKey()))

	s.awaitMetrics(map[string]float64{
		`checkouts_started_total{protocol="bcp"}`:                                                       3,
		`checkouts_started_total{protocol="acp"}`:                                                       1,
		`checkouts_started_total{protocol="ucp"}`:                                                       1,
		`checkouts_ended_total{outcome="completed",protocol="bcp"}`:                                     2,
		`checkouts_ended_total{outcome="canceled",protocol="bcp"}`:                                      1,
		`checkouts_ended_total{outcome="canceled",protocol="acp"}`:                                      1,
		`checkouts_ended_total{outcome="expired",protocol="ucp"}`:                                       1,
		`checkouts_ended_total{outcome="expired",protocol="bcp"}`:                                       0,
		`checkouts_escalated_total{protocol="bcp",reason="authentication"}`:                             1,
		`checkouts_recovered_total{protocol="bcp",reason="authentication"}`:                             1,
		`duplicates_total{kind="request"}`:                                                              1,
		`duplicates_total{kind="payment"}`:                                                              1,
		`duplicates_total{kind="order"}`:                                                                0,
		`webhook_deliveries_total{result="delivered"}`:                                                  2,
		`requests_total{operation="create_checkout",protocol="bcp",result="ok"}`:                        3,
		`requests_total{operation="create_checkout",protocol="bcp",result="replayed"}`:                  1,
		`requests_total{operation="create_checkout",protocol="bcp",result="shop_unavailable"}`:          1,
		`requests_total{operation="create_checkout",protocol="acp",result="ok"}`:                        1,
		`requests_total{operation="get_checkout",protocol="bcp",result="refused"}`:                      1,
		`requests_total{operation="none",protocol="bcp",result="` + string(protocol.NoSuchRoute) + `"}`: 1,
		`calls_total{operation="quote",party="shop",result="unavailable"}`:                              1,
		`call_duration_seconds_count{operation="create_charge",party="psp"}`:                            1,
		`open_cases{kind="shop_misconfigured"}`:                                                         0,
		`database_up`:                                                                                   1,
	})
	exported := s.scrape()
	if exported[`call_duration_seconds_count{operation="search",party="shop"}`] == 0 {
		t.Error("the catalog's calls are not timed")
	}
	for series := range exported {
		if strings.Contains(series, "segredo") || strings.Contains(series, "127.0.0.1") {
			t.Errorf("%s names a shop or a platform", series)
		}
	}
	expectRulesToFit(t, exported)
	expectTheManualToList(t, exported)
}

func readOurs(t *testing.T, path string) string {
	content, err := os.ReadFile(filepath.Join(testenv.Root(), path))
	check(t, err)
	return string(content)
}

var labelPair = regexp.MustCompile(`(\w+)(?:=|!=|=~|!~)"([^"]*)"`)

// labelsOf has, for each metric, the values of each label.
func labelsOf(exported map[string]float64) map[string]map[string][]string {
	metrics := map[string]map[string][]string{}
	for series := range exported {
		name, labels, _ := strings.Cut(series, "{")
		if metrics[name] == nil {
			metrics[name] = map[string][]string{"job": nil, "instance": nil} // Prometheus adds these
		}
		for _, pair := range labelPair.FindAllStringSubmatch(labels, -1) {
			metrics[name][pair[1]] = append(metrics[name][pair[1]], pair[2])
		}
	}
	return metrics
}

func expectRulesToFit(t *testing.T, exported map[string]float64) {
	var file struct {
		Groups []struct {
			Rules []struct {
				Record, Alert, Expr string
				Annotations         map[string]string
			}
		}
	}
	check(t, yaml.Unmarshal([]byte(readOurs(t, "examples/monitoring/rules.yml")), &file))
	metrics, recorded, manual := labelsOf(exported), map[string]bool{}, readOurs(t, "docs/monitoring.md")
	// These values take troubles that the test does not cause.
	unseen := []string{string(protocol.GatewayUnavailable), string(protocol.ProcessorUnavailable), "unknown", "order_unreadable", "webhook_abandoned"}
	for _, group := range file.Groups {
		for _, rule := range group.Rules {
			name := rule.Record + rule.Alert
			if recorded[rule.Record] = true; !strings.Contains(manual, "`"+name+"`") {
				t.Errorf("the manual lacks the rule %s", name)
			}
			var used []string
			for _, match := range regexp.MustCompile(`(?:by \(|on \(|\$labels\.)([\w, ]+)`).FindAllStringSubmatch(rule.Expr+rule.Annotations["summary"], -1) {
				used = append(used, strings.Fields(strings.ReplaceAll(match[1], ",", " "))...)
			}
			selectors := regexp.MustCompile(`([\w:]*caddy_bcp_[\w:]+)(\{[^}]*\})?`).FindAllStringSubmatch(rule.Expr, -1)
			if selectors == nil {
				t.Errorf("%s names no metric", name)
			}
			known := map[string]bool{}
			for _, selector := range selectors {
				labels, isExported := metrics[strings.TrimPrefix(selector[1], "caddy_bcp_")]
				if !isExported && !recorded[selector[1]] {
					t.Errorf("%s names %s, which is not exported", name, selector[1])
				}
				for label := range labels {
					known[label] = true
				}
				for _, pair := range labelPair.FindAllStringSubmatch(selector[2], -1) {
					for value := range strings.SplitSeq(pair[2], "|") {
						if values := labels[pair[1]]; values == nil || !slices.Contains(slices.Concat(values, unseen), value) {
							t.Errorf("%s asks %s for %s=%q, which it does not have", name, selector[1], pair[1], value)
						}
					}
				}
			}
			for _, label := range used {
				if !known[label] {
					t.Errorf("%s uses the label %s, which its metrics lack", name, label)
				}
			}
		}
	}
	if len(recorded) < 4 {
		t.Error("the rules were not read")
	}
}

func expectTheManualToList(t *testing.T, exported map[string]float64) {
	manual := readOurs(t, "docs/monitoring.md")
	for name := range labelsOf(exported) {
		if name = regexp.MustCompile(`_(bucket|sum|count)$`).ReplaceAllString(name, ""); !strings.Contains(manual, "| `"+name+"`") {
			t.Errorf("the manual lacks the metric %s", name)
		}
	}
}

func TestPromtoolAcceptsTheRules(t *testing.T) {
	promtool, err := exec.LookPath("promtool")
	if err != nil {
		testenv.Missing(t, "promtool on the PATH, which is in Debian's package prometheus")
	}
	t.Parallel()
	for _, line := range []string{"check rules rules.yml", "test rules rules.test.yml"} {
		command := exec.Command(promtool, strings.Fields(line)...)
		command.Dir = filepath.Join(testenv.Root(), "examples", "monitoring")
		if output, err := command.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", line, err, output)
		}
	}
}
