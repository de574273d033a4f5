// Package e2e tests the gateway over the wire: each test runs real Caddy as a
// process of its own, in front of the demo's shop and bank.
package e2e
