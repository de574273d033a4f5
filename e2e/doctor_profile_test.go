package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestProfilePrintsWhatIsServed(t *testing.T) {
	s := startSite(t)
	for name, path := range map[string]string{"": "/.well-known/bcp", "UCP": "/.well-known/ucp", "acp": "/.well-known/acp.json", "/.well-known/agent-card.json": "/.well-known/agent-card.json"} {
		printed, err := s.command(strings.Fields("bcp profile " + name + s.adminFlag())...).Output()
		if _, _, served := fetch(t, s.URLs.Gateway+path); err != nil || !bytes.Equal(printed, served) {
			t.Errorf("profile %s prints %.80s, %v; %s has %.80s", name, printed, err, path, served)
		}
	}
	s.operate("profile", 0, "Serve it at /.well-known/bcp", "Cache-Control: public, max-age=300", "Export again after a key is rotated")
	s.operate("profile --list", 0, "bcp/2026-04-08", "/.well-known/acp.json")
	s.operate("profile bpc", 2, `no document named "bpc"`, "agent-card")
	s.operate("profile --output Caddyfile", 1, "not a directory")
	s.operate("profile --output www", 0, "/.well-known/bcp/2026-04-08 from "+filepath.Join("www", ".well-known", "bcp.2026-04-08"), "max-age=3600")

	var exported []struct {
		Path    string            `json:"path"`
		File    string            `json:"file"`
		Headers map[string]string `json:"headers"`
	}
	check(t, json.Unmarshal([]byte(s.operate("profile --output www --json", 0)), &exported))
	if len(exported) < 6 {
		t.Errorf("only %+v are exported", exported)
	}
	for _, document := range exported {
		saved, err := os.ReadFile(filepath.Join(s.dir, document.File))
		_, header, served := fetch(t, s.URLs.Gateway+document.Path)
		if err != nil || !bytes.Equal(saved, served) || document.Headers["Cache-Control"] != header.Get("Cache-Control") {
			t.Errorf("%+v is not as it is served: %v", document, err)
		}
	}
}

func TestDoctorNoticesAStaleCopyOfTheProfile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	root := filepath.Join(s.dir, "www")
	storefront := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "public, max-age=300")
		http.FileServer(http.Dir(root)).ServeHTTP(w, r)
	}))
	defer storefront.Close()
	copied := storefront.URL + "/.well-known/bcp"
	s.edit("continue_url /carrinho", "continue_url "+storefront.URL+"/carrinho")
	s.start()
	s.doctor("", 0).finds("warning profile", copied, "HTTP 404", "caddy bcp profile")
	s.operate("profile --output www", 0)
	s.doctor("--strict", 0).finds("ok profile", copied)

	s.edit(setting("withdrawal {", "days 30", "}")...)
	check(t, s.reload())
	s.doctor("", 0).finds("warning profile", copied, "not its present settings")

	first := strings.Fields(s.operate("keys list", 0))[0]
	s.operate("keys rotate", 0)
	s.doctor("", 0).finds("warning profile", copied, "about to sign")
	s.operate("keys revoke --id="+first, 0)
	s.doctor("", 1).finds("failure profile", copied, "which signs now", "export it again").finds("ok profile", s.URLs.Gateway+"/.well-known/bcp")

	second := strings.Fields(s.operate("keys list", 0))[0]
	s.operate("keys rotate --lead 0", 0)
	s.operate("profile --output www", 0)
	s.operate("keys revoke --id="+second, 0)
	s.doctor("", 1).finds("failure profile", copied, second, "revoked")
	s.operate("profile --output www", 0)
	s.editFile(filepath.Join(root, ".well-known", "ucp"), s.URLs.Gateway+"/ucp/v1", storefront.URL+"/ucp/v1")
	s.doctor("", 1).finds("ok profile", copied).finds("failure profile", "/.well-known/ucp", "sends agents to")
}

func TestDoctorSeesWhatACDNDoes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	cdn := newMiddlebox(t, s.URLs.Gateway)
	s.edit("url "+s.URLs.Gateway, "url "+cdn.URL)
	s.start()
	s.doctor("", 0).finds("ok endpoint", cdn.URL).finds("warning psp_webhook", "another URL", "caddy bcp webhook register")

	cdn.set(func(response *http.Response, body []byte) []byte {
		response.Header.Set("Cache-Control", "no-store")
		return append(body, '\n')
	})
	s.doctor("", 1).finds("failure endpoint", "body of a signed reply was changed", "no-transform").finds("warning profile", "Cache-Control")

	cdn.set(func(response *http.Response, body []byte) []byte {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, _ = packer.Write(body)
		_ = packer.Close()
		response.Header.Set("Content-Encoding", "gzip")
		return packed.Bytes()
	})
	s.doctor("", 1).finds("failure endpoint", "compressed").finds("ok profile", "keys")

	cdn.set(func(response *http.Response, body []byte) []byte {
		response.Header.Set("Content-Type", "application/json; charset=utf-8")
		if response.Request.Method == http.MethodGet {
			return append([]byte("\ufeff"), body...)
		}
		return body
	})
	s.doctor("", 1).finds("failure endpoint", "Content-Type").finds("failure profile", "not a valid profile", "byte order mark")

	cdn.set(func(response *http.Response, _ []byte) []byte {
		response.StatusCode, response.Header = http.StatusMovedPermanently, http.Header{"Location": {s.URLs.Gateway + "/www?token=s3gredo"}}
		return nil
	})
	s.doctor("", 1).finds("failure profile", "a redirect to "+s.URLs.Gateway+"/www, which").finds("failure endpoint", "redirect")

	cdn.set(firewallPage)
	s.doctor("", 1).finds("failure profile", "HTML page", "bot check").finds("failure endpoint", "not the gateway's")

	// This Caddy has the same URL and a database of its own.
	cdn.meddle.Store(nil)
	twin := newSite(t)
	twin.edit("url "+twin.URLs.Gateway, "url "+cdn.URL)
	twin.start()
	twin.doctor("", 1).finds("failure endpoint", "another gateway answers").finds("failure profile", "lacks the key")
}
