package caddymodule

import (
	"fmt"
	"io"
	"net/http"
	"time"
)

// silence is the failure of a Caddy that has said nothing for so long.
type silence time.Duration

func (s silence) Error() string {
	return fmt.Sprintf("Caddy has been silent for %s; if it has much to do, raise --reply-timeout", time.Duration(s))
}

// untilSilent gives a request the deadline that Caddy's client lacks. It bounds each wait and
// not their sum, since a large feed or period takes as long as it takes.
func untilSilent(limit time.Duration, send func() (*http.Response, error)) (io.ReadCloser, error) {
	type answer struct {
		response *http.Response
		err      error
	}
	answered := make(chan answer, 1)
	go func() {
		response, err := send() //nolint:bodyclose // the caller closes it, or has given up and exits
		answered <- answer{response, err}
	}()
	select {
	case a := <-answered:
		if a.err != nil {
			return nil, a.err
		}
		return &watchedBody{ReadCloser: a.response.Body, limit: limit}, nil
	case <-time.After(limit):
		return nil, silence(limit)
	}
}

type watchedBody struct {
	io.ReadCloser
	limit time.Duration
	// gaveUp keeps the cause for a decoder that reads again.
	gaveUp bool
}

func (b *watchedBody) Read(into []byte) (int, error) {
	timer := time.AfterFunc(b.limit, func() { _ = b.Close() })
	n, err := b.ReadCloser.Read(into)
	if b.gaveUp = !timer.Stop() || b.gaveUp; b.gaveUp {
		err = silence(b.limit)
	}
	return n, err
}
