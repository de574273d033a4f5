package e2e

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json/v2"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/doctor"
)

type diagnosis struct {
	doctor.Report
	t *testing.T
}

var secretSetting = regexp.MustCompile(`(?m)^\s*(?:token|\w*secret\w*|\w+_token|api_key|keys) (\S{6,})$`)

// doctor runs the command on the site's Caddyfile, and holds every report to the rules of all.
func (s *site) doctor(flags string, status int, environment ...string) diagnosis {
	s.t.Helper()
	command := s.command(append([]string{"bcp", "doctor", "--json", "--config", s.Caddyfile}, strings.Fields(flags)...)...)
	var complaints bytes.Buffer
	command.Stderr, command.Env = &complaints, append(command.Env, environment...)
	output, _ := command.Output()
	d := diagnosis{t: s.t}
	if err := json.Unmarshal(output, &d.Report); err != nil || command.ProcessState.ExitCode() != status {
		s.t.Fatalf("doctor %s exits with %d, want %d:\n%s%s", flags, command.ProcessState.ExitCode(), status, output, &complaints)
	}
	for _, finding := range d.Findings {
		if needsCure := finding.Status == doctor.Failure || finding.Status == doctor.Warning; needsCure != (finding.Cure != "") || finding.Detail == "" || strings.Contains(finding.Detail, "%!") {
			s.t.Errorf("a finding is malformed: %+v", finding)
		}
	}
	for _, secret := range secretSetting.FindAllStringSubmatch(s.caddyfile(), -1) {
		if strings.Contains(string(output)+complaints.String(), secret[1]) {
			s.t.Errorf("doctor shows %s", secret[0])
		}
	}
	return d
}

// finds wants a finding whose line, such as "failure shop: … its cure", starts so and has all the words.
func (d diagnosis) finds(start string, words ...string) diagnosis {
	d.t.Helper()
	var lines []string
next:
	for _, f := range d.Findings {
		line := string(f.Status) + " " + string(f.Check) + ": " + f.Subject + " " + f.Detail + " " + f.Cure
		lines = append(lines, line)
		for _, word := range words {
			if !strings.Contains(line, word) {
				continue next
			}
		}
		if strings.HasPrefix(line, start+":") {
			return d
		}
	}
	d.t.Errorf("no %s with %q among:\n%s", start, words, strings.Join(lines, "\n"))
	return d
}

func (s *site) expectNothingSold() {
	s.t.Helper()
	if s.orders() != "" || len(s.Bank.Charges()) > 0 {
		s.t.Errorf("the shop has the orders %q, and the bank %+v", s.orders(), s.Bank.Charges())
	}
}

// middlebox is a CDN or a firewall. It passes everything on until it is told to meddle.
type middlebox struct {
	*httptest.Server
	requests atomic.Int32
	meddle   atomic.Pointer[func(*http.Response, []byte) []byte]
}

func newMiddlebox(t *testing.T, behind string) *middlebox {
	target, err := url.Parse(behind)
	check(t, err)
	m := new(middlebox)
	m.Server = httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			m.requests.Add(1)
			r.SetURL(target)
			if body, _ := io.ReadAll(r.In.Body); len(body) > 0 {
				r.Out.Body = io.NopCloser(bytes.NewReader(body))
			}
		},
		ModifyResponse: func(response *http.Response) error {
			meddle := m.meddle.Load() //nolint:bodyclose // it is a function that takes a response
			if meddle == nil {
				return nil
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			response.Header.Del("Content-Length")
			response.Body = io.NopCloser(bytes.NewReader((*meddle)(response, body)))
			return err
		},
	})
	t.Cleanup(m.Close)
	return m
}

func (m *middlebox) set(meddle func(*http.Response, []byte) []byte) { m.meddle.Store(&meddle) }

func firewallPage(response *http.Response, _ []byte) []byte {
	response.StatusCode, response.Header = http.StatusForbidden, http.Header{"Content-Type": {"text/html"}, "Cf-Mitigated": {"challenge"}}
	return []byte("<!DOCTYPE html><html><title>Just a moment...</title></html>")
}

// certificateEnding is for 127.0.0.1, signs itself, and has its key after it.
func certificateEnding(t *testing.T, in time.Duration) []byte {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{NotBefore: time.Now().AddDate(0, -3, 0), NotAfter: time.Now().Add(in), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
}
