package wire

import (
	"cmp"
	"strings"

	"github.com/caddybcp/caddy-bcp/commerce"
)

// OptionTitles tells the options apart, as BCP demands and shops do not: where
// titles are the same it adds the carrier, and then the id.
func OptionTitles(options []commerce.ShippingOption) []string {
	titles, carriers, ids := make([]string, len(options)), make([]string, len(options)), make([]string, len(options))
	for i, o := range options {
		titles[i], carriers[i], ids[i] = cmp.Or(o.Title, o.ID), o.Carrier, o.ID
	}
	for _, details := range [][]string{carriers, ids} {
		uses := make(map[string]int, len(titles))
		for _, title := range titles {
			uses[title]++
		}
		for i, title := range titles {
			if uses[title] > 1 && details[i] != "" {
				titles[i] += " (" + details[i] + ")"
			}
		}
	}
	return titles
}

// OptionDescription is empty if it would only repeat the title.
func OptionDescription(o commerce.ShippingOption) string {
	if strings.EqualFold(o.Description, o.Title) {
		return ""
	}
	return o.Description
}
