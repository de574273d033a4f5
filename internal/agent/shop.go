package agent

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

// Shop is what discovery tells of a business.
type Shop struct {
	Version  string
	Endpoint string
	// PixHandlerID is empty if the shop takes no Pix.
	PixHandlerID string
	// Sandbox says that its Pix moves no real money.
	Sandbox bool
	// Searches says that its catalog can be searched.
	Searches bool
	key      signing.PublicKey
}

// Discover reads the profile of the shop at an origin.
func Discover(ctx context.Context, origin string) (Shop, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, origin+protocol.ProfilePath, nil)
	if err != nil {
		return Shop{}, err
	}
	response, err := client.Do(request)
	if err != nil {
		return Shop{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return Shop{}, fmt.Errorf("%s answers HTTP %s", request.URL, response.Status)
	}
	type entity struct {
		ID        string             `json:"id"`
		Endpoint  string             `json:"endpoint"`
		Transport protocol.Transport `json:"transport"`
		Config    struct {
			Environment string `json:"environment"`
		} `json:"config"`
	}
	var profile struct {
		UCP struct {
			Version      string                    `json:"version"`
			Services     map[string][]entity       `json:"services"`
			Capabilities map[string]jsontext.Value `json:"capabilities"`
			Handlers     map[string][]entity       `json:"payment_handlers"`
		} `json:"ucp"`
		Keys []jsontext.Value `json:"keys"`
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxResponseSize), &profile); err != nil {
		return Shop{}, fmt.Errorf("reading the shop's profile: %w", err)
	}
	services := profile.UCP.Services[protocol.Shopping]
	rest := slices.IndexFunc(services, func(service entity) bool { return service.Transport == protocol.REST })
	if rest < 0 || len(profile.Keys) == 0 {
		return Shop{}, errors.New("the shop's profile has no shopping service over REST, or no key")
	}
	shop := Shop{Version: profile.UCP.Version, Endpoint: services[rest].Endpoint, Searches: profile.UCP.Capabilities[protocol.CatalogSearch] != nil}
	for _, handler := range profile.UCP.Handlers[protocol.PixHandler] {
		shop.PixHandlerID, shop.Sandbox = handler.ID, handler.Config.Environment == "sandbox"
	}
	var forSignatures bool
	if shop.key, forSignatures = signing.ParsePublicKey(profile.Keys[0]); !forSignatures {
		return Shop{}, errors.New("the shop's key is not for signatures")
	}
	return shop, shop.key.Unusable
}

// VerifyResponse checks that the shop signed a response.
func (s Shop) VerifyResponse(response *http.Response, body []byte) error {
	return errors.Join(signing.CheckDigest(response.Header, body), s.key.VerifyResponse("sig1", response))
}

// VerifyWebhook checks that the shop signed a request.
func (s Shop) VerifyWebhook(request *http.Request, body []byte) error {
	return errors.Join(signing.CheckDigest(request.Header, body), s.key.VerifyRequest("sig1", request))
}
