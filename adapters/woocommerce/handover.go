package woocommerce

import (
	"context"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
)

// OpenCart implements [adapters.CartOpener]. Only cookies carry a whole cart.
// Where the gateway cannot set the shop's, the address carries what it can.
func (s *Shop) OpenCart(ctx context.Context, basket commerce.Basket) (adapters.HandOver, error) {
	site, err := s.api.site(ctx)
	if err != nil {
		return adapters.HandOver{}, err
	}
	front, err := s.storefront.get(s.host.Now(), 10*time.Minute, func() (storefront, error) { return s.readStorefront(ctx) })
	if err != nil {
		return adapters.HandOver{}, err
	}
	cart, quote, err := s.price(ctx, basket)
	if err != nil {
		return adapters.HandOver{}, err
	}
	if len(quote.Items) == 0 {
		return adapters.HandOver{URL: front.cartPage.address(site.home, nil)}, nil
	}
	cookies := cookiesFor(cart.cookies, s.host.PublicURL, site.home.Hostname())
	page, query := front.checkoutPage, url.Values{}
	switch {
	case len(cookies) > 0 && cookies[0].Domain == "":
	case front.copiesCarts:
		// Also beside cookies for a whole domain, which lose to any that the browser has from the shop.
		query.Set("session", cart.token)
	case len(cookies) == 0:
		var whole bool
		if query, whole = front.addToCart(quote.Items); !whole {
			page = front.cartPage
			s.host.Logger.WarnContext(ctx, "a buyer was handed over with only a part of the cart: update WooCommerce to 10.0, "+
				"serve the gateway under the shop's domain, or make a grouped product, which may stay a draft")
		}
	}
	// The storefront's script takes the order's origin from the first address that it sees.
	maps.Copy(query, campaignOf(basket.Extras.Attribution))
	markHandOver(query, basket)
	return adapters.HandOver{URL: page.address(site.home, query), Cookies: cookies}, nil
}

// cookiesFor returns the cart's cookies as the gateway can set them, if it can.
func cookiesFor(setCookie []string, publicURL, shop string) (cookies []*http.Cookie) {
	gateway, err := url.Parse(publicURL)
	if err != nil {
		return nil
	}
	domain, reaches := cookieDomain(strings.ToLower(gateway.Hostname()), strings.ToLower(shop))
	for _, header := range setCookie {
		cookie, err := http.ParseSetCookie(header)
		if !reaches || err != nil || !strings.Contains(cookie.Name, "woocommerce") {
			continue
		}
		cookie.Domain, cookie.Secure, cookie.SameSite = domain, gateway.Scheme == "https", http.SameSiteLaxMode
		if domain != "" && cookie.MaxAge >= 0 {
			// The shop cannot replace such a cookie when the buyer logs in or out.
			cookie.MaxAge, cookie.Expires = int(time.Hour.Seconds()), time.Time{}
		}
		cookies = append(slices.DeleteFunc(cookies, func(earlier *http.Cookie) bool { return earlier.Name == cookie.Name }), cookie)
	}
	if !slices.ContainsFunc(cookies, func(c *http.Cookie) bool { return strings.Contains(c.Name, "session") }) {
		return nil
	}
	return cookies
}

// cookieDomain is the narrowest Domain that covers both hosts: none if they are one.
func cookieDomain(gateway, shop string) (domain string, ok bool) {
	if gateway == shop {
		return "", true
	}
	widest, err := publicsuffix.EffectiveTLDPlusOne(shop)
	if err != nil || net.ParseIP(shop) != nil {
		return "", false
	}
	for domain = shop; len(domain) >= len(widest); _, domain, _ = strings.Cut(domain, ".") {
		if strings.HasSuffix("."+gateway, "."+domain) {
			return domain, true
		}
	}
	return "", false
}

// addToCart is the query of the storefront's own form, which takes one product, or
// any number in the name of a grouped one. Only the first way takes choices.
func (f storefront) addToCart(items []commerce.QuotedItem) (query url.Values, whole bool) {
	query, whole = url.Values{}, true
	if len(items) == 1 || f.groupedProduct == "" {
		id, _ := parseItemID(items[0].ID)
		query.Set("add-to-cart", idText(id.number))
		query.Set("quantity", strconv.Itoa(items[0].Quantity))
		for _, chosen := range id.variation() {
			query.Set("attribute_"+slugOf(chosen.Attribute), chosen.Value)
		}
		return query, len(items) == 1
	}
	query.Set("add-to-cart", f.groupedProduct)
	for _, item := range items {
		if id, _ := parseItemID(item.ID); len(id.choices) == 0 {
			query.Set("quantity["+item.ID+"]", strconv.Itoa(item.Quantity))
		} else {
			whole = false
		}
	}
	return query, whole
}
