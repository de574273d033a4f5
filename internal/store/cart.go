package store

import "strings"

// CartPrefix starts the id of a row of checkouts that is a cart.
const CartPrefix = "cart_"

// whereCart is IsCart in SQL.
const whereCart = `(id LIKE '` + CartPrefix + `%')`

// IsCart tells a cart's id from a checkout's.
func IsCart(id string) bool { return strings.HasPrefix(id, CartPrefix) }
