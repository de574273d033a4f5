package a2a

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/caddybcp/caddy-bcp/internal/pipeline"
	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

const extensionPage = "/specification/reference"

var extensionForm = regexp.MustCompile(`^https://([^/]+)/([\w.-]{1,64})` + extensionPage + `$`)

// extensionURI names a version of a dialect as an extension of A2A.
func extensionURI(dialect protocol.Dialect, version string) string {
	if version == dialect.Current() {
		return dialect.Site(version) + extensionPage
	}
	return "https://" + dialect.Authority() + "/" + version + extensionPage
}

// isExtensionOf takes any label for BCP, whose own documents use several.
func isExtensionOf(p *pipeline.Pipeline, uri string) bool {
	match := extensionForm.FindStringSubmatch(uri)
	if match == nil || match[1] != p.Dialect.Authority() {
		return false
	}
	_, served := p.Offers[match[2]]
	return served || p.Dialect == protocol.BCP
}

// activate picks one of the extensions that a request asks for, or else no URI and
// the first pipeline. Between two dialects, the name of the agent header decides.
func (s Server) activate(header http.Header) (active *pipeline.Pipeline, uri string) {
	active = s[0]
	for _, candidate := range extensionsAsked(header) {
		for _, p := range s {
			switch {
			case !isExtensionOf(p, candidate):
			case header.Get(p.Dialect.AgentHeader()) != "":
				return p, candidate
			case uri == "":
				active, uri = p, candidate
			}
		}
	}
	return active, uri
}

func extensionsAsked(header http.Header) []string {
	asked := strings.Join(slices.Concat(header.Values(current.extensionsHeader), header.Values(older.extensionsHeader)), ",")
	return strings.FieldsFunc(asked, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
}

// ap2URI is the specification's. AP2's own samples send the other.
const ap2URI, ap2SamplesURI = "https://github.com/google-agentic-commerce/ap2/tree/v0.1", "https://github.com/google-agentic-commerce/ap2/v1"

func (s Server) activateAP2(header http.Header) string {
	for _, uri := range extensionsAsked(header) {
		if s[0].AP2 != nil && (uri == ap2URI || uri == ap2SamplesURI) {
			return uri
		}
	}
	return ""
}

// namedBy is the pipeline whose agent header the request has, or else the first.
func (s Server) namedBy(header http.Header) *pipeline.Pipeline {
	return s[max(slices.IndexFunc(s, func(p *pipeline.Pipeline) bool { return header.Get(p.Dialect.AgentHeader()) != "" }), 0)]
}

func (s Server) extensionRequired(v *version) error {
	var uris []string
	for _, p := range s {
		for _, version := range versionsOf(p) {
			uris = append(uris, extensionURI(p.Dialect, version))
		}
	}
	if s[0].AP2 != nil {
		uris = append(uris, ap2URI)
	}
	return sdk.NewError(sdk.ErrExtensionSupportRequired,
		fmt.Sprintf("Name one of these extensions in the %s header: %s", v.extensionsHeader, strings.Join(uris, ", ")))
}
