package negotiation

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/outbound"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

const (
	// maxProfileSize is twice the least that BCP lets a verifier accept.
	maxProfileSize = 256 << 10
	// A profile is fresh for its max-age, held between these two. The ceiling
	// bounds how long a revoked key goes on working.
	minFreshness = time.Minute
	maxFreshness = time.Hour
)

// fetched is the outcome of one fetch: a profile or a failure.
type fetched struct {
	profile   *Profile
	freshness time.Duration
	failure   *protocol.Error
	// passing marks a failure that says nothing about the profile itself.
	passing bool
}

func fetch(ctx context.Context, client *outbound.Client, address string, format KeyFormat, now func() time.Time) fetched {
	noun := format.noun()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return failed(protocol.InvalidProfileURL, "The %s URL is malformed.", noun)
	}
	request.Header.Set("Accept", "application/json")
	if format == Directory {
		request.Header.Set("Accept", directoryType)
	}
	response, err := client.Do(request)
	if err != nil {
		return connectionFailure(err, noun)
	}
	defer response.Body.Close()
	if status := response.StatusCode; status/100 != 2 {
		outcome := failed(protocol.ProfileUnreachable, "The %s URL answered with HTTP %d. It must answer 200; redirects are not followed.", noun, status)
		outcome.passing = status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
		return outcome
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxProfileSize+1))
	if err != nil {
		return connectionFailure(err, noun)
	}
	if len(body) > maxProfileSize {
		return failed(protocol.ProfileMalformed, "The %s is larger than %d KiB.", noun, maxProfileSize>>10)
	}
	if (protocol.Limits{}).CheckValues(body) != nil {
		return failed(protocol.ProfileMalformed, "The %s has more than %d JSON values.", noun, protocol.ValuesAllowed)
	}
	profile, err := format.parse(request, response, body, now())
	if err != nil {
		return failed(protocol.ProfileMalformed, "The %s is malformed: %.1000s.", noun, err.Error())
	}
	return fetched{profile: profile, freshness: freshness(response.Header)}
}

func failed(code protocol.Code, format string, args ...any) fetched {
	return fetched{failure: protocol.Errorf(code, format, args...)}
}

// connectionFailure does not quote the error, and says the same of a private
// name as of an unknown one. Otherwise a stranger could learn which names exist
// inside the operator's network.
func connectionFailure(err error, noun string) fetched {
	if lookup, ok := errors.AsType[*net.DNSError](err); (ok && lookup.IsNotFound) || errors.Is(err, outbound.ErrForbidden) {
		return failed(protocol.InvalidProfileURL, "The %s URL must use https, and its host must resolve to a public address.", noun)
	}
	cause := "no connection could be made, or its TLS certificate is not valid"
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		cause = "it timed out"
	}
	outcome := failed(protocol.ProfileUnreachable, "The %s could not be fetched: %s.", noun, cause)
	outcome.passing = true
	return outcome
}

var maxAge = regexp.MustCompile(`(?i)(?:^|[ ,])max-age=(\d{1,9})`)

func freshness(header http.Header) time.Duration {
	seconds := 0
	if match := maxAge.FindStringSubmatch(strings.Join(header.Values("Cache-Control"), ",")); match != nil {
		seconds, _ = strconv.Atoi(match[1])
	}
	return min(max(time.Duration(seconds)*time.Second, minFreshness), maxFreshness)
}
