package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/caddybcp/caddy-bcp/internal/inert"
)

var (
	//go:embed assets/console.css
	styleFile string
	//go:embed templates/*.html
	templateFiles embed.FS
)

// A browser hashes the style with LF, whatever a checkout of the source has made of it.
var style = strings.ReplaceAll(styleFile, "\r\n", "\n")

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) },
		"count": count, "counted": counted,
	}).ParseFS(templateFiles, "templates/*.html"))
})

// The one image is an empty icon, which keeps the browser from asking for one.
var contentPolicy = sync.OnceValue(func() string {
	digest := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) +
		"'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
})

// refusal is a page with no figures. Mend is for the operator, and so in English.
type refusal struct{ Title, Text, Mend string }

func refuse(w http.ResponseWriter, status int, why refusal) { render(w, status, "refusal", why) }

func render(w http.ResponseWriter, status int, name string, data any) {
	header := w.Header()
	// Compressed, its figures could be guessed from its length by whoever words a product.
	header.Set("Cache-Control", "no-store, no-transform")
	var body bytes.Buffer
	if err := templates().ExecuteTemplate(&body, name, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	content := inert.Page(body.Bytes())
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Length", strconv.Itoa(len(content)))
	header.Set("Content-Security-Policy", contentPolicy())
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("X-Robots-Tag", "noindex")
	w.WriteHeader(status)
	_, _ = w.Write(content) // a browser that has left can load it again
}
