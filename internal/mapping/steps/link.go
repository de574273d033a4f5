package steps

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Libraries for the Link header split it at every comma, also inside a URL.
var (
	linkValue     = regexp.MustCompile(`^[\s,]*<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^",])*)`)
	linkParameter = regexp.MustCompile(`;\s*([^\s;=]+)\s*(?:=\s*("(?:[^"\\]|\\.)*"|[^\s;]*))?`)
)

// nextInHeader finds the target of rel="next" in a Link header (RFC 8288).
func nextInHeader(header string) (string, error) {
	for strings.Trim(header, ", \t") != "" {
		link := linkValue.FindStringSubmatch(header)
		if link == nil {
			// It may hold a next page, so it must not pass for the last.
			return "", errors.New("the Link header cannot be read")
		}
		header = header[len(link[0]):]
		for _, parameter := range linkParameter.FindAllStringSubmatch(strings.ToLower(link[2]), -1) {
			if parameter[1] == "rel" && slices.Contains(strings.Fields(strings.Trim(parameter[2], `"`)), "next") {
				return link[1], nil
			}
		}
	}
	return "", nil
}

// nextLink returns only the path and the query of the next page, so that it is
// asked of the step's own base, whatever scheme and port a proxy put in the link.
func (api *API) nextLink(step *step, reply reply, link string) (_ string, err error) {
	if step.paging.next == nil {
		link, err = nextInHeader(strings.Join(reply.Header.Values("Link"), ","))
	}
	if link == "" {
		return "", err
	}
	target, err := reply.from.Parse(link)
	if err != nil {
		return "", errors.New("the link to the next page is not a URL")
	}
	isTarget := func(host string) bool {
		return host != "" && strings.EqualFold((&url.URL{Host: host}).Hostname(), target.Hostname())
	}
	if base := step.request.address.base; !isTarget(base.Host) && (base.Host != api.base.Host || !isTarget(api.host.Origin.Host)) {
		return "", errors.New("the link to the next page names another host than the shop's, and is not followed; if that is the shop's public name, set it with the origin setting")
	}
	target.RawQuery = step.auth.withoutCredentials(target.RawQuery)
	return target.RequestURI(), nil
}

// following returns a copy of the step that asks for the link instead.
func (s step) following(link string) (*step, error) {
	base := s.request.address.base
	target, err := url.ParseRequestURI(link)
	if err != nil || climbs(target.Path) || !strings.HasPrefix(target.Path+"/", strings.TrimSuffix(base.Path, "/")+"/") {
		return nil, errors.New("the link to the next page leaves the shop's URL, and is not followed")
	}
	s.request.link = &url.URL{Scheme: base.Scheme, Host: base.Host, Path: target.Path, RawPath: target.RawPath, RawQuery: target.RawQuery}
	return &s, nil
}

// withoutCredentials takes out of a query what a shop has echoed of the auth,
// which adds its own anew.
func (a *auth) withoutCredentials(query string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		return a != nil && slices.Contains(a.parameters, name)
	}), "&")
}
