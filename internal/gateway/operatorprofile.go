package gateway

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Document is a discovery document as it is served.
type Document struct {
	// Name is its path, short of a leading /.well-known/ and a trailing .json.
	Name string `json:"name"`
	Path string `json:"path"`
	// Headers are those that a copy needs.
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
}

// Documents lists them by path.
func (o Operator) Documents(context.Context, struct{}) (documents []Document, _ error) {
	for _, path := range slices.Sorted(maps.Keys(o.gateway.documents)) {
		served := &servedDocument{header: http.Header{}}
		o.gateway.serveDocument(served, &http.Request{Method: http.MethodGet, URL: &url.URL{Path: path}}, o.gateway.documents[path])
		document := Document{Name: DocumentName(path), Path: path, Headers: map[string]string{}, Body: served.body.String()}
		for _, name := range []string{"Content-Type", "Cache-Control", "Access-Control-Allow-Origin"} {
			document.Headers[name] = served.header.Get(name)
		}
		documents = append(documents, document)
	}
	return documents, nil
}

// DocumentName takes a path or a name.
func DocumentName(path string) string {
	name := strings.Trim(strings.ToLower(strings.TrimSpace(path)), "/")
	return strings.TrimSuffix(strings.TrimPrefix(name, ".well-known/"), ".json")
}

type servedDocument struct {
	header http.Header
	body   strings.Builder
}

func (s *servedDocument) Header() http.Header         { return s.header }
func (*servedDocument) WriteHeader(int)               {}
func (s *servedDocument) Write(p []byte) (int, error) { return s.body.Write(p) }
