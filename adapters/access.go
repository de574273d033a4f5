package adapters

import "context"

// AccessChecker lets `caddy bcp doctor` try the credentials for orders, where Find makes
// no request about a purchase that was never placed.
type AccessChecker interface {
	// CheckAccess makes a request that needs those credentials, and changes nothing. No
	// order has the purchase's Reference or OrderID. A refusal counts as success.
	CheckAccess(ctx context.Context, purchase Purchase) error
}
