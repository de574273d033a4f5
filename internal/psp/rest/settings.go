package rest

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"github.com/caddybcp/caddy-bcp/host"
)

// Setting is one text of a configuration, which may hold {env.NAME} or {file.PATH}.
type Setting struct {
	Name     string
	Value    *string
	Required bool
	// Check, if set, judges a value that is not empty. Its error must not quote it.
	Check func(string) error
}

// Settings are checked together. Each error starts with its setting's name.
type Settings []Setting

// Validate does the checks that need no environment and no file.
func (settings Settings) Validate() error { return settings.Check(HasReference) }

// HasReference reports whether a value has yet to be resolved.
func HasReference(value string) bool {
	return strings.Contains(value, "{env.") || strings.Contains(value, "{file.")
}

// Check judges the values that are not to be skipped.
func (settings Settings) Check(skip func(value string) bool) error {
	var problems []error
	for _, s := range settings {
		if !skip(*s.Value) {
			problems = append(problems, s.check())
		}
	}
	return errors.Join(problems...)
}

// Resolve replaces the references in place, and checks the results.
func (settings Settings) Resolve(h host.Host) error {
	var problems []error
	for _, s := range settings {
		resolved, err := h.Resolve(*s.Value)
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", s.Name, err))
			continue
		}
		*s.Value = resolved
		problems = append(problems, s.check())
	}
	return errors.Join(problems...)
}

func (s Setting) check() error {
	if *s.Value == "" && s.Required {
		return fmt.Errorf("%s: a value is required", s.Name)
	}
	if *s.Value != "" && s.Check != nil {
		if err := s.Check(*s.Value); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	return nil
}

// Matching is the check that a value fits a pattern.
func Matching(pattern, otherwise string) func(string) error {
	compiled := regexp.MustCompile(pattern)
	return func(value string) error {
		if !compiled.MatchString(value) {
			return errors.New(otherwise)
		}
		return nil
	}
}

// CheckSecret accepts what can go into a header unchanged.
var CheckSecret = Matching(`^[!-~]+$`, "it holds a space, a line break or a character beyond ASCII; copy it again")

// CheckBaseURL accepts an address that credentials may be sent to.
func CheckBaseURL(text string) error {
	if strings.ContainsAny(text, "?#") {
		return errors.New("the address must end with its path")
	}
	return CheckSecureURL(text)
}

// CheckSecureURL accepts HTTPS, and plain HTTP on loopback.
func CheckSecureURL(text string) error {
	address, err := host.ParseBaseURL(text)
	if err != nil {
		return err
	}
	if IsExposed(address) {
		return errors.New("plain http is allowed only on loopback; use https")
	}
	return nil
}

// IsExposed reports whether requests to the address would leave the machine unencrypted.
func IsExposed(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname())
	return address.Scheme == "http" && address.Hostname() != "localhost" && !ip.IsLoopback()
}
