package agent

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

var client = &http.Client{Timeout: time.Minute}

// Shop is what discovery tells of a business.
type Shop struct {
	Version  string
	Endpoint string
	// PixHandlerID is empty if the shop takes no Pix.
	PixHandlerID string
	key          signing.PublicKey
}

// Discover reads the profile of the shop at an origin.
func Discover(origin string) (Shop, error) {
	response, err := client.Get(origin + protocol.ProfilePath)
	if err != nil {
		return Shop{}, err
	}
	defer response.Body.Close()
	type entity struct {
		ID       string `json:"id"`
		Endpoint string `json:"endpoint"`
	}
	var profile struct {
		UCP struct {
			Version  string              `json:"version"`
			Services map[string][]entity `json:"services"`
			Handlers map[string][]entity `json:"payment_handlers"`
		} `json:"ucp"`
		Keys []jsontext.Value `json:"keys"`
	}
	if err := json.UnmarshalRead(response.Body, &profile); err != nil {
		return Shop{}, fmt.Errorf("reading the shop's profile: %w", err)
	}
	services := profile.UCP.Services[protocol.Shopping]
	if len(services) == 0 || len(profile.Keys) == 0 {
		return Shop{}, errors.New("the shop's profile has no shopping service or no key")
	}
	shop := Shop{Version: profile.UCP.Version, Endpoint: services[0].Endpoint}
	for _, handler := range profile.UCP.Handlers[protocol.PixHandler] {
		shop.PixHandlerID = handler.ID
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
