package caddymodule

import (
	"fmt"

	"github.com/caddyserver/caddy/v2"
	"github.com/spf13/cobra"

	"github.com/caddybcp/caddy-bcp/config"
	"github.com/caddybcp/caddy-bcp/internal/books"
	"github.com/caddybcp/caddy-bcp/internal/gateway"
	"github.com/caddybcp/caddy-bcp/internal/keys"
)

const (
	listKeysPath  = "/bcp/keys/list"
	rotateKeyPath = "/bcp/keys/rotate"
	revokeKeyPath = "/bcp/keys/revoke"
)

func init() {
	registerCommand(keysCommand,
		route(listKeysPath, ofShop, gateway.Operator.Keys),
		route(rotateKeyPath, ofShop, gateway.Operator.RotateKey),
		route(revokeKeyPath, ofShop, gateway.Operator.RevokeKey),
	)
}

func keysCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "keys",
		Short: "Lists, rotates and revokes a shop's signing keys",
		Long:  "The keys sign replies, webhooks and AP2's terms. Every node takes up a change within a second or two.",
	}, listKeysCommand(), rotateKeyCommand(), revokeKeyCommand())
}

func listKeysCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "list",
		Short: "Lists the keys that the shop's profile publishes",
		Long: `Lists each published key's id, and whether it signs, is next or is retiring.

Exit codes: 0 listed; 1 the shop cannot be loaded; 2 could not run; 3 the reply was lost.`,
		Example: "  caddy bcp keys list --shop loja.example.com.br",
	}
	client := newAdminClient(command)
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		_, err := ask(client, listKeysPath, struct{}{}, client.showKeys)
		return err
	})
	return command
}

func rotateKeyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rotate",
		Short: "Replaces the signing key, with an overlap",
		Long: `Publishes a new key at once, signs with it after --lead, and drops the old one
--overlap later. A shop that serves a copy of its profile must replace that copy
within the lead: see caddy bcp profile.

Exit codes: 0 begun; 1 a new key is already waiting; 2 could not run;
3 the reply was lost, so list the keys.`,
		Example: `  caddy bcp keys rotate
  caddy bcp keys rotate --lead 1d --overlap 30d`,
	}
	client := newAdminClient(command)
	lead := command.Flags().String("lead", "10m", "for what `duration` the new key is published before it signs")
	overlap := command.Flags().String("overlap", "7d", "for what `duration` the old key is published after that")
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) (err error) {
		var wish gateway.RotateWish
		if wish.Lead, err = parseDuration("lead", *lead); err != nil {
			return err
		}
		if wish.Overlap, err = parseDuration("overlap", *overlap); err != nil {
			return err
		}
		_, err = ask(client, rotateKeyPath, wish, client.showKeys)
		return err
	})
	return command
}

func parseDuration(flag, text string) (*config.Duration, error) {
	parsed, err := caddy.ParseDuration(text)
	if err != nil {
		return nil, fmt.Errorf("--%s: %q is not a duration such as 10m, 6h or 7d", flag, text)
	}
	return new(config.Duration(parsed)), nil
}

func revokeKeyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "revoke --id KEY",
		Short: "Withdraws a key at once",
		Long: `Deletes a key, as after a leak. If it is the one that signs, the next one or else a
new one signs from now on. A platform may trust it until its copy of the profile expires.

Exit codes: 0 revoked; 1 the shop cannot be loaded; 2 there is no such key, or could
not run; 3 the reply was lost, so list the keys.`,
		Example: "  caddy bcp keys revoke --id NzbLsXh8uDCcd-6MNwXF4W_7noWXFZAfHkxZsRGC9Xs",
	}
	client := newAdminClient(command)
	var wish gateway.RevokeWish
	// It is a flag because an id may start with a hyphen.
	command.Flags().StringVar(&wish.ID, "id", "", "the `id` of the key, as list prints it")
	command.RunE = running(cobra.NoArgs, func(*cobra.Command, []string) error {
		_, err := ask(client, revokeKeyPath, wish, client.showKeys)
		return err
	})
	return command
}

func (c *adminClient) showKeys(listed []keys.Key) {
	for _, key := range listed {
		line := fmt.Sprintf("%s  %-8s  made %s", key.ID, key.Role, books.LocalTime(key.CreatedAt))
		if !key.SignsFrom.IsZero() {
			line += ", signs from " + books.LocalTime(key.SignsFrom)
		}
		if !key.PublishedUntil.IsZero() {
			line += ", published until " + books.LocalTime(key.PublishedUntil)
		}
		c.say("%s", line)
	}
}
