package examples

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/operation"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

const (
	lost        = "lost"
	unreachable = "unreachable"
)

// reply is what the shop answers in an example.
type reply struct {
	// silence is lost or unreachable if there is no answer.
	silence string
	status  int
	header  http.Header
	body    []byte
}

func readReply(node source.Node, readFile func(string) ([]byte, error)) reply {
	if node.IsString() {
		return reply{silence: node.OneOf(lost, unreachable)}
	}
	node.Only("status", "headers", "json", "form", "xml", "soap", "text", "file", "charset")
	r := reply{header: operation.Header(node.Get("headers"))}
	if r.status, _ = strconv.Atoi(cmp.Or(node.Get("status").Text(), "200")); r.status < 200 || r.status > 599 {
		node.Get("status").Fail("status must be a number from 200 to 599")
	}
	body, charset := node.Either("json", "form", "xml", "soap", "text", "file"), readCharset(node.Get("charset"))
	encode := func(text string) string {
		encoding, _ := htmlindex.Get(cmp.Or(charset, "utf-8"))
		encoded, err := encoding.NewEncoder().String(text)
		if err != nil {
			body.Fail("%s has a character that %s lacks", body.Key, charset)
		}
		return encoded
	}
	var contentType string
	switch body.Key {
	case "json":
		contentType, r.body = "application/json", []byte(encode(tree.FromYAML(body).JSON()))
	case "form":
		form := url.Values{}
		for name, values := range operation.Fields(body) {
			for _, value := range values {
				form.Add(encode(name), encode(value))
			}
		}
		contentType, r.body = "application/x-www-form-urlencoded", []byte(form.Encode())
	case "xml":
		contentType, r.body = "text/xml", []byte(encode(body.Text()))
	case "soap":
		contentType, r.body = "text/xml", []byte(encode(
			`<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/"><soap:Body>`+body.Text()+`</soap:Body></soap:Envelope>`))
	case "text":
		contentType, r.body = "text/plain", []byte(encode(body.Text()))
	case "file":
		var err error
		if r.body, err = readFile(body.Text()); err != nil {
			body.Fail("%w", err)
		}
		contentType = "application/octet-stream"
	}
	if contentType != "" && charset != "" {
		contentType += "; charset=" + charset
	}
	if contentType != "" && r.header.Get("Content-Type") == "" {
		r.header.Set("Content-Type", contentType)
	}
	return r
}

func readCharset(node source.Node) string {
	if _, err := htmlindex.Get(node.Text()); node.Present() && err != nil {
		node.Fail("%q is no charset such as UTF-8 or ISO-8859-1", node.Text())
		return ""
	}
	return node.Text()
}

func (r reply) to(request *http.Request) (*http.Response, error) {
	if r.silence == unreachable {
		return nil, errors.New("the shop is unreachable")
	}
	// This is how the client learns that the request has left.
	if trace := httptrace.ContextClientTrace(request.Context()); trace != nil && trace.GotConn != nil {
		trace.GotConn(httptrace.GotConnInfo{})
	}
	if r.silence == lost {
		return nil, errors.New("the reply was lost")
	}
	return &http.Response{StatusCode: r.status, Header: r.header.Clone(), Body: io.NopCloser(bytes.NewReader(r.body)), Request: request}, nil
}
