package examples

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/message"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

var methods = []string{"get", "post", "put", "patch", "delete"}

// call is a request that an example expects, and the reply to it.
type call struct {
	at             source.Position
	method, target string
	charset        string

	query, headers, cookies tree.Tree
	// format is the key that gave the body, if any.
	format          string
	body, variables tree.Tree
	reply           reply
}

func readCall(node source.Node, readFile func(string) ([]byte, error)) call {
	node.Only(slices.Concat(methods, []string{"query", "headers", "cookies", "json", "form", "graphql", "variables", "xml", "soap", "charset", "reply"})...)
	target := node.Either(methods...)
	c := call{
		at: node.Position, method: strings.ToUpper(target.Key), target: target.Text(), charset: readCharset(node.Get("charset")),
		query: readMap(node.Get("query")), headers: readMap(node.Get("headers")), cookies: readMap(node.Get("cookies")),
		variables: readMap(node.Get("variables")), reply: readReply(node.Need("reply"), readFile),
	}
	switch {
	case !target.Present():
		node.Fail("a call needs one of %s, with its path", strings.Join(methods, ", "))
	case strings.Contains(c.target, "?"):
		target.Fail("a path has no ?; put the parameters under query")
	}
	for i := range c.headers.Children {
		c.headers.Children[i].Key = http.CanonicalHeaderKey(c.headers.Children[i].Key)
	}
	body := node.Either("json", "form", "graphql", "xml", "soap")
	switch c.format = body.Key; c.format {
	case "json":
		c.body = tree.FromYAML(body)
	case "form":
		c.body = readMap(body)
	case "graphql":
		c.body = readText(body)
	case "xml", "soap":
		var err error
		if c.body, err = tree.FromXML(body.Text(), body.Position); err != nil {
			body.Fail("%s must be XML text: %w", c.format, err)
		}
	}
	if c.variables.Kind != tree.Absent && c.format != "graphql" {
		node.Get("variables").Fail("variables goes with graphql")
	}
	return c
}

func readMap(node source.Node) tree.Tree {
	node.Entries()
	return tree.FromYAML(node)
}

// targetOf writes a request's address as an example does: as a path if it is
// under the shop's URL.
func targetOf(request *http.Request, base string) string {
	address := request.URL.Scheme + "://" + request.URL.Host + request.URL.EscapedPath()
	if path, under := strings.CutPrefix(address, strings.TrimSuffix(base, "/")); under && (path == "" || path[0] == '/') {
		return "/" + strings.TrimPrefix(path, "/")
	}
	return address
}

// isFor takes a path with or without its percent-encoding.
func (c call) isFor(method, target string) bool {
	decoded, _ := url.PathUnescape(target)
	return method == c.method && (target == c.target || decoded == c.target)
}

func (c call) compare(request *http.Request, sent message.Message) []tree.Difference {
	sent.Charset = c.charset
	cookies := url.Values{}
	for _, cookie := range request.Cookies() {
		cookies.Add(cookie.Name, cookie.Value)
	}
	return slices.Concat(
		tree.Compare("query", c.query, sent.Form(request.URL.RawQuery)),
		tree.Compare("headers", c.headers, tree.FromFields(sent.Header)),
		tree.Compare("cookies", c.cookies, tree.FromFields(cookies)),
		c.compareBody(sent),
	)
}

func (c call) compareBody(sent message.Message) []tree.Difference {
	var got tree.Tree
	var err error
	switch c.format {
	case "json", "graphql":
		got, err = tree.FromJSON(sent.Text())
	case "xml", "soap":
		got, err = tree.FromXML(sent.Text(), source.Position{})
	case "form":
		got = sent.Form(string(sent.Body))
	}
	switch {
	case err != nil || (c.format == "form" && !sent.IsForm()):
		return []tree.Difference{{At: c.body.At, What: "the body", Want: c.format, Got: fmt.Sprintf("%q", sent.Text())}}
	case c.format == "graphql":
		return append(contains("graphql", c.body, got.Get("query").Value), tree.Compare("variables", c.variables, got.Get("variables"))...)
	case c.format == "soap":
		got = got.Element("Envelope").Element("Body")
	}
	return tree.Compare(c.format, c.body, got)
}
