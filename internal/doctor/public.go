package doctor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/outbound"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// Published is what a gateway shows the world.
type Published struct {
	// Keys has the one that signs first.
	Keys []signing.PublicKey
	// Documents are by path, and nil unless the gateway runs.
	Documents map[string][]byte
}

// publicTimeout is for one request. Platforms wait no longer.
const publicTimeout = 10 * time.Second

// publicExam calls only URLs of the configuration, and none that a reply names.
type publicExam struct {
	*Exam
	Shop
}

func (e *Exam) publicChecks(shop Shop) []check {
	if shop.Tenant {
		shop.Host.Dial = orPublic(shop.Host.Dial)
	}
	p, settings := publicExam{e, shop}, shop.Config
	topic := func(check Check, address string) Topic { return Topic{settings.ID, check, address} }
	checks := []check{single(topic(CheckCertificate, settings.URL), p.checkCertificate)}
	var endpoints []check
	for _, dialect := range []protocol.Dialect{protocol.BCP, protocol.UCP} {
		if !slices.Contains(settings.Protocols, string(dialect)) {
			continue
		}
		for _, origin := range slices.Compact([]string{settings.URL, originOf(settings.ContinueURL, settings.URL)}) {
			checks = append(checks, single(topic(CheckProfile, origin+dialect.ProfilePath(dialect.Current())), func(ctx context.Context, topic Topic) Finding {
				return p.checkProfile(ctx, topic, origin, dialect)
			}))
		}
		for _, transport := range []protocol.Transport{protocol.REST, protocol.MCP, protocol.A2A} {
			if slices.Contains(settings.Transports, string(transport)) {
				endpoints = append(endpoints, single(topic(CheckEndpoint, settings.URL+dialect.Path(transport)), func(ctx context.Context, topic Topic) Finding {
					return p.checkEndpoint(ctx, topic, transport)
				}))
			}
		}
	}
	return slices.Concat(checks, []check{single(topic(CheckProfile, ""), p.checkOtherDocuments)}, endpoints)
}

func originOf(address, otherwise string) string {
	parsed, err := protocol.ParseURL(address)
	if err != nil || parsed.Host == "" {
		return otherwise
	}
	return parsed.Scheme + "://" + parsed.Host
}

func isLocal(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && config.IsLoopback(parsed.Hostname())
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

var errNotPublic = errors.New("it is not a public address")

// orPublic is for a tenant, whose own domain its provider's list need not have.
func orPublic(allowed dialFunc) dialFunc {
	public := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(resolved); err != nil || !outbound.IsPublic(target.Addr()) {
			return errNotPublic
		}
		return nil
	}}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, refusal := allowed(ctx, network, address)
		if refusal == nil {
			return conn, nil
		}
		conn, err := public.DialContext(ctx, network, address)
		if errors.Is(err, errNotPublic) {
			return nil, refusal
		}
		return conn, err
	}
}

// fetch sends a GET or, with a body, a POST. It follows no redirect.
func (p publicExam) fetch(ctx context.Context, address, body string) (host.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, publicTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, strings.NewReader(body))
	if err != nil {
		return host.Reply{}, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "caddy-bcp")
	if body != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/json")
		// This invites a CDN to compress, and keeps net/http from undoing it.
		request.Header.Set("Accept-Encoding", "gzip, br, zstd")
	}
	// The shop's Host may count or trace calls as those to the shop.
	plain := host.System()
	plain.Dial = p.Host.Dial
	return plain.NewClient(nil).DoOnce(request)
}

const passOn = "Have whatever stands before the gateway pass /.well-known/, /bcp/, /ucp/ and /acp/ on to it, with no redirect, login or bot check."

// unreached is the finding of a public URL that does not answer at all.
func (p publicExam) unreached(topic Topic, err error) Finding {
	if p.Stopped {
		return topic.Skip("Caddy is not running, and nothing else answers for it")
	}
	cure := "Check that the name leads to this Caddy, that its port is open and its certificate valid, and that url is the address at which agents reach it."
	if p.Tenant {
		cure += " A tenant's URL is tried only at a public address, or one in the provider's allow."
	}
	return topic.Fail(cure, "%v", err)
}

// describe says what came instead of the gateway's answer.
func describe(reply host.Reply) string {
	// A query may hold a token.
	switch target, err := url.Parse(reply.Header.Get("Location")); {
	case reply.Status/100 == 3 && err == nil:
		return fmt.Sprintf("HTTP %d, a redirect to %s, which platforms do not follow", reply.Status, &url.URL{Scheme: target.Scheme, Host: target.Host, Path: target.Path})
	case reply.IsPage():
		return fmt.Sprintf("HTTP %d with an HTML page", reply.Status)
	}
	return fmt.Sprint("HTTP ", reply.Status)
}
