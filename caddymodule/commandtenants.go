package caddymodule

import (
	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/internal/gateway"
)

const (
	addTenantPath     = "/bcp/tenants/add"
	changeTenantPath  = "/bcp/tenants/change"
	removeTenantPath  = "/bcp/tenants/remove"
	listTenantsPath   = "/bcp/tenants/list"
	applyTenantsPath  = "/bcp/tenants/apply"
	resealTenantsPath = "/bcp/tenants/reseal"
)

func init() {
	registerCommand(tenantsCommand,
		route(addTenantPath, ofProvider, gateway.Provider.AddTenant),
		route(changeTenantPath, ofProvider, gateway.Provider.ChangeTenant),
		route(removeTenantPath, ofProvider, gateway.Provider.RemoveTenant),
		streamingRoute(listTenantsPath, ofProvider, gateway.Provider.ListTenants),
		route(applyTenantsPath, ofProvider, gateway.Provider.ApplyTenants),
		route(resealTenantsPath, ofProvider, gateway.Provider.ResealTenants),
	)
}

func tenantsCommand() *cobra.Command {
	return group(&cobra.Command{Use: "tenants", Short: "Manages a hosting provider's shops, with no reload"})
}
