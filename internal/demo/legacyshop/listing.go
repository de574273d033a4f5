package legacyshop

import (
	"cmp"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const (
	active = "ATIVO"
	hidden = "OCULTO"
	draft  = "RASCUNHO"

	listingsPerPage = 3
)

// listing is how a product, or the parent of some variants, is presented.
type listing struct {
	Code        string        `json:"codigo"`
	Name        string        `json:"nome"`
	Situation   string        `json:"situacao"`
	Description template.HTML `json:"descricao"`
	// Categories are joined by semicolons.
	Categories string `json:"categorias"`
}

var listings = []listing{
	{"cafe-500g", "Café Torrado 500g", active, "<p>Gr&atilde;os <b>ar&aacute;bica</b> do Sul de Minas, torra m&eacute;dia.</p>", "Cafés;Mercearia"},
	{"oculto", "Café Reservado", hidden, "<p>S&oacute; para funcion&aacute;rios.</p>", "Cafés"},
	{"camiseta", "Camiseta", active, "<p>De algod&atilde;o, com a marca da loja.</p>", "Vestuário"},
	{"ebook", "E-book de Receitas", active, "<p>Trinta receitas de bolos e biscoitos, em PDF.</p>", "Livros"},
	{"rascunho", "Café em Cápsulas", draft, "<p>Texto a escrever.</p>", "Cafés"},
	{"vaso", "Vaso de Cerâmica", active, "<p>Pe&ccedil;a &uacute;nica, feita &agrave; m&atilde;o.</p>", "Casa"},
	{"esgotado", "Moedor Manual", active, "<p>De a&ccedil;o, com regulagem da moagem.</p>", "Casa;Acessórios"},
}

// OnShow reports whether buyers can come across the product.
func (p product) OnShow() bool {
	return slices.ContainsFunc(listings, func(l listing) bool { return l.Code == cmp.Or(p.Parent, p.Code) && l.Situation == active })
}

// under returns a copy of the products that a listing presents.
func (c catalog) under(code string) []product {
	return slices.DeleteFunc(slices.Clone(c), func(p product) bool { return cmp.Or(p.Parent, p.Code) != code })
}

// wireListing is the API's produto.
type wireListing struct {
	listing
	Link string `json:"link"`
	// Grid has one entry for a product that has no variants.
	Grid []wireProduct `json:"grade"`
}

type wireProduct struct {
	Code  string   `json:"codigo"`
	Name  string   `json:"nome"`
	Size  string   `json:"tamanho"`
	Price centavos `json:"preco"`
	// InStock is S or N.
	InStock string `json:"em_estoque"`
}

// listProducts is the back office's list, so it has hidden products and drafts.
// Its busca finds only the very letters of a name, capitals and accents too, and
// its codigo is that of a product or a variant.
func (s *Shop) listProducts(r *http.Request, _ []byte) any {
	query := r.URL.Query()
	page, err := strconv.ParseUint(cmp.Or(query.Get("pagina"), "1"), 10, 16)
	if err != nil || page == 0 {
		return refuse(errMalformed)
	}
	found := []wireListing{}
	for _, l := range listings {
		entry, named := wireListing{listing: l, Link: "http://" + r.Host + "/produto/" + l.Code}, l.Code == query.Get("codigo")
		for _, p := range s.catalog.under(l.Code) {
			inStock := "N"
			if p.Available() > 0 {
				inStock = "S"
			}
			entry.Grid = append(entry.Grid, wireProduct{Code: p.Code, Name: p.Name, Size: p.Size, Price: p.Price, InStock: inStock})
			named = named || p.Code == query.Get("codigo")
		}
		if (named || !query.Has("codigo")) && strings.Contains(l.Name, query.Get("busca")) {
			found = append(found, entry)
		}
	}
	end := int(page) * listingsPerPage
	return struct {
		OK       bool          `json:"ok"`
		Total    int           `json:"total"`
		Listings []wireListing `json:"produtos"`
	}{true, len(found), found[min(end-listingsPerPage, len(found)):min(end, len(found))]}
}
