package vendure

import "testing"

// holdingChannel is the code of the channel that holdstock.cjs looks for.
const holdingChannel = "reserva"

// Channel is a second storefront, in which an unpaid order holds its stock. It
// sells ShirtP at ChannelPrice and nothing else, from the same stock, by PAC.
type Channel struct {
	Token string
	// Username and Password are those of an administrator of this channel alone.
	Username, Password string
}

// ChannelPrice is what ShirtP costs in the Channel.
const ChannelPrice = 2 * 5990

// AddChannel opens the Channel, and gives its administrator the permissions.
func (s *Server) AddChannel(t testing.TB, permissions ...string) Channel {
	t.Helper()
	channel := Channel{Token: "token-da-reserva", Username: "gateway", Password: "senha-do-gateway"}
	var main struct {
		ActiveChannel  struct{ DefaultTaxZone struct{ ID string } }
		StockLocations struct{ Items []struct{ ID string } }
	}
	s.Admin(t, `{ activeChannel { defaultTaxZone { id } } stockLocations { items { id } } }`, nil, &main)
	zone := main.ActiveChannel.DefaultTaxZone.ID
	id := s.mutate(t, `mutation($input: CreateChannelInput!) {
		createChannel(input: $input) { ... on Channel { id } ... on ErrorResult { message } }
	}`, object{"input": object{
		"code": holdingChannel, "token": channel.Token, "defaultLanguageCode": "en", "defaultCurrencyCode": "BRL",
		"pricesIncludeTax": true, "defaultTaxZoneId": zone, "defaultShippingZoneId": zone,
	}})
	s.Admin(t, `mutation($channel: ID!, $location: ID!, $variant: ID!, $method: ID!) {
		assignStockLocationsToChannel(input: {channelId: $channel, stockLocationIds: [$location]}) { id }
		assignProductVariantsToChannel(input: {channelId: $channel, productVariantIds: [$variant], priceFactor: 2}) { id }
		assignShippingMethodsToChannel(input: {channelId: $channel, shippingMethodIds: [$method]}) { id }
	}`, object{"channel": id, "location": main.StockLocations.Items[0].ID, "variant": s.Variants.ShirtP, "method": s.ShippingMethods.PAC}, nil)

	role := s.create(t, "Role", object{"code": "gateway", "description": "", "permissions": permissions, "channelIds": []string{id}})
	s.create(t, "Administrator", object{
		"firstName": "Gateway", "lastName": "BCP", "emailAddress": channel.Username, "password": channel.Password, "roleIds": []string{role},
	})
	return channel
}
