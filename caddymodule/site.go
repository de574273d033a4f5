package caddymodule

import (
	"errors"
	"fmt"
	"net"
	"reflect"
	"strings"

	"github.com/caddyserver/caddy/v2/caddyconfig/httpcaddyfile"

	"github.com/caddybcp/caddy-bcp/config"
)

var errNoSingleHost = errors.New("url: is required, because this site does not have exactly one host name: " +
	"set it to the public address at which agents reach the gateway")

// siteURL is the address of the site block around a directive.
func siteURL(helper httpcaddyfile.Helper) (string, error) {
	var site httpcaddyfile.Address
	for _, key := range siteKeys(helper) {
		address, err := httpcaddyfile.ParseAddress(key)
		address = address.Normalize()
		if err != nil || address.Host == "" || strings.ContainsAny(address.Host, "*{") || (site.Host != "" && site.Host != address.Host) {
			return "", errNoSingleHost
		}
		if address.Scheme == "" {
			address.Scheme = "https"
			if address.Port == "80" || address.Port == fmt.Sprint(helper.Option("http_port")) {
				address.Scheme = "http"
			}
		}
		if site.Scheme != "https" {
			site = address
		}
	}
	if site.Host == "" || helper.IsNamedRoute() {
		return "", errNoSingleHost
	}
	if site.Port == "" {
		site.Port = map[string]string{"http": "80", "https": "443"}[site.Scheme]
		// Elsewhere these options are for ports that the standard ones lead to.
		if port := helper.Option(site.Scheme + "_port"); port != nil && config.IsLoopback(site.Host) {
			site.Port = fmt.Sprint(port)
		}
	}
	standardPort := map[string]string{"http": ":80", "https": ":443"}[site.Scheme]
	return site.Scheme + "://" + strings.TrimSuffix(net.JoinHostPort(site.Host, site.Port), standardPort), nil
}

// siteKeys reads the site's addresses, which Caddy gives a directive in a field
// that it does not export. Should that field go, url has to be set, and the
// error says so.
func siteKeys(helper httpcaddyfile.Helper) (keys []string) {
	block := reflect.ValueOf(helper).FieldByName("parentBlock")
	if block.Kind() != reflect.Struct {
		return nil
	}
	for _, token := range block.FieldByName("Keys").Seq2() {
		keys = append(keys, token.FieldByName("Text").String())
	}
	return keys
}
