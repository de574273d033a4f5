package signing

import (
	"errors"
	"net/url"
)

// ErrQuery marks a request whose query is valid to RFC 9421 but not to net/url,
// through which httpsign reads it. Such a request is neither signed nor verified.
var ErrQuery = errors.New(`the query must have ";" written as %3B, and "%" as %25`)

// checkQuery comes before httpsign, whose own error quotes the query. That of a
// webhook URL may hold a secret, and errors are logged.
func checkQuery(target *url.URL) error {
	if _, err := url.ParseQuery(target.RawQuery); err != nil {
		return ErrQuery
	}
	return nil
}
