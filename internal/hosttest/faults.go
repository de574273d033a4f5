// Package hosttest has what the three contract suites share: a wire behind the host, faults
// that stand in for the network on it, and a log that can be searched for leaks.
package hosttest

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"strings"
	"time"
)

// RetryAfter is the pause that a 429 of [Answer] asks for.
const RetryAfter = 7 * time.Second

// A Fault stands in for the network in one request.
type Fault func(request *http.Request, network http.RoundTripper) (*http.Response, error)

// Unreachable fails before there is a connection.
func Unreachable(*http.Request, http.RoundTripper) (*http.Response, error) {
	return nil, errors.New("connection refused")
}

// connect tells the client that there is a connection, as the network would.
func connect(request *http.Request) {
	if trace := httptrace.ContextClientTrace(request.Context()); trace != nil && trace.GotConn != nil {
		trace.GotConn(httptrace.GotConnInfo{})
	}
}

// AfterEffect lets the server carry the request out, and then goes on as the fault does.
func AfterEffect(then Fault) Fault {
	return func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
		response, err := network.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		_, _ = io.Copy(io.Discard, response.Body) // Only to wait until the server has done.
		response.Body.Close()
		return then(request, network)
	}
}

// HangUp closes the connection without a reply.
func HangUp(request *http.Request, _ http.RoundTripper) (*http.Response, error) {
	connect(request)
	return nil, io.ErrUnexpectedEOF
}

// Answer replies in the place of the server.
func Answer(status int, contentType, body string) Fault {
	return func(request *http.Request, _ http.RoundTripper) (*http.Response, error) {
		connect(request)
		header := http.Header{"Content-Type": {contentType}}
		if status == http.StatusTooManyRequests {
			header.Set("Retry-After", fmt.Sprint(RetryAfter.Seconds()))
		}
		return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body)), Request: request}, nil
	}
}

// Page answers with HTML, as a proxy or a firewall would.
func Page(status int, title string) Fault {
	return Answer(status, "text/html; charset=utf-8", "<!DOCTYPE html>\n<html><head><title>"+title+"</title></head><body><p>"+title+"<br></body></html>")
}

// Echo answers with an error that quotes the whole request, in the members where
// servers put their messages.
func Echo(status int) Fault {
	return func(request *http.Request, network http.RoundTripper) (*http.Response, error) {
		dump, err := httputil.DumpRequest(request.Clone(request.Context()), true)
		if err != nil {
			return nil, err
		}
		said, err := json.Marshal(strings.ToValidUTF8(string(dump), "?"))
		if err != nil {
			return nil, err
		}
		body := fmt.Sprintf(`{"code":"invalid","message":%[1]s,"error":%[1]s,"error_description":%[1]s,"errors":[{"message":%[1]s}]}`, said)
		return Answer(status, "application/json", body)(request, network)
	}
}
