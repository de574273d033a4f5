package operation

import (
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/tree"
)

func readCustomer(node source.Node) (customer commerce.Customer) {
	readers{"id": textInto(&customer.ID), "email": textInto(&customer.Email)}.read(node)
	return customer
}

func readConsent(node source.Node) commerce.Consent {
	granted, each := map[commerce.Purpose]bool{}, readers{}
	for _, purpose := range commerce.Purposes() {
		each[string(purpose)] = func(decision source.Node) { granted[purpose] = decision.Bool(false) }
	}
	each.read(node)
	return commerce.Consent{Granted: granted}
}

func membersInto(target *map[string]string, read func(source.Node) string) func(source.Node) {
	return func(node source.Node) {
		*target = map[string]string{}
		for _, entry := range node.Entries() {
			(*target)[entry.Key] = read(entry)
		}
	}
}

func asJSON(node source.Node) string { return tree.FromYAML(node).JSON() }
