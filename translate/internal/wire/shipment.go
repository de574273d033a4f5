package wire

import "github.com/caddybcp/caddy-bcp/commerce"

// SplitByDelivery tells the lines that are shipped from the digital ones. If the quote needs
// shipping and yet has nothing but digital items, the shipping is for all of them.
func SplitByDelivery(quote commerce.Quote, lines []commerce.Line) (shipped, digital []commerce.Line) {
	if !quote.NeedsShipping {
		return nil, lines
	}
	isDigital := map[string]bool{}
	for _, item := range quote.Items {
		if item.Digital {
			isDigital[item.ID] = true
		}
	}
	if len(isDigital) == 0 || len(isDigital) == len(quote.Items) {
		return lines, nil
	}
	for _, line := range lines {
		if isDigital[line.ItemID] {
			digital = append(digital, line)
		} else {
			shipped = append(shipped, line)
		}
	}
	return shipped, digital
}
