package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// feedFiles is all that a directory holds, by name.
func feedFiles(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		check(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

func TestTheFeedIsTheCatalogAsTheShopHasItNow(t *testing.T) {
	s := startSite(t, "cache 1s", "cache 1h")
	s.newPlatform().catalog("search", object{"query": "receitas"})
	s.control("products/ebook", object{"price": 2500})
	s.operate("feed --check --out new/feed", 0, "so far", "5 products with 6 variants; 0 skipped", "Quoted 5 variants: 5 agree")

	files := feedFiles(t, filepath.Join(s.dir, "new", "feed"))
	parse(t, 0, nil, []byte(files["metadata.json"])).expect("target_country", "BR")
	products := "[" + strings.ReplaceAll(strings.TrimSpace(files["products.jsonl"]), "\n", ",") + "]"
	parse(t, 0, nil, []byte(products)).expect(
		"*/variants/*/id", "cafe-500g camiseta-p camiseta-m ebook vaso esgotado", "*/variants/*/price/amount", "3990 5990 5990 2500 10000 5000",
		"4/variants/0/availability/available", "false", "0/variants/0/seller/name", "Loja Exemplo")

	piped, err := s.command(strings.Fields("bcp feed --check" + s.adminFlag())...).Output()
	if err != nil || string(piped) != files["products.jsonl"] || len(files) != 2 {
		t.Errorf("standard output has %s (%v), and the directory %q", piped, err, files)
	}
	if s.orders() != "" {
		t.Errorf("the check ordered %s", s.orders())
	}
	s.operate("feed --out=", 2, "needs a directory")
	s.operate("feed --out shop.yaml", 2, "--out")
}

func TestTheFeedsCheckFindsAnotherPrice(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.editFile(s.dir+"/shop.yaml", "      price: $(reais(each.preco))", `      price: '$(reais(each.codigo == "ebook" ? "R$ 9,99" : each.preco))'`)
	s.start()
	s.operate("feed --check --out feed", 1, "price_differs  ebook: R$ 9,99 in the feed, R$ 19,99 at checkout", "4 agree, 1 differ")
	report := s.operateJSON("feed --check").expect("findings/*/variant", "ebook", "findings/0/checkout_price", "1999", "summary/differ", "1")
	if files := feedFiles(t, s.dir+"/feed"); report.status != 1 || !strings.Contains(files["products.jsonl"], "ebook") {
		t.Errorf("exit code %d, with the files %q", report.status, files)
	}
	s.operateJSON("feed").expect("findings/#", "0", "summary/checked", "0", "summary/products", "5")
}

func TestAFeedThatBreaksOffReplacesNone(t *testing.T) {
	s := startSite(t)
	s.fault("catalog", "error", 1)
	s.operate("feed --out feed", 0)
	before := feedFiles(t, s.dir+"/feed")
	s.control("products/cafe-500g", object{"price": 1})

	s.fault("quote", "error", 1000)
	s.operate("feed --check --out feed", 1, "the feed is incomplete", "quoting")
	s.operate("feed --check", 1, "\nINCOMPLETE")
	s.fault("catalog", "error", 1000)
	s.operate("feed --out feed", 1, "page 1 of the catalog")
	cut := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"product":{"id":"a","variants":[]}}`+"\n")
	}))
	defer cut.Close()
	s.bcp("feed --out feed --address "+cut.Listener.Addr().String(), 3, "broke off")

	after := feedFiles(t, s.dir+"/feed")
	if len(after) != 2 || after["products.jsonl"] != before["products.jsonl"] || after["metadata.json"] != before["metadata.json"] {
		t.Errorf("the feed was %q, and is %q", before, after)
	}
}
