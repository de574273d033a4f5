package mapping

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"

	"github.com/expr-lang/expr/types"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
	"github.com/caddybcp/caddy-bcp/internal/mapping/steps"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

type webhook struct {
	// Either header or parameter names where the proof is, after the prefix.
	header, parameter, prefix string
	secret                    []byte
	// decodeSignature is nil if the proof is the secret itself.
	decodeSignature func(string) ([]byte, error)

	api      *steps.API
	orders   *expression.Scalar
	settings expression.Variables
	logger   *slog.Logger
}

// compileWebhook returns nil if there is none, or its optional secret is not set.
func compileWebhook(node source.Node, api *steps.API, scope expression.Scope, settings expression.Variables, logger *slog.Logger) *webhook {
	if !node.Present() {
		return nil
	}
	node.Only("verify", "secret", "header", "query", "prefix", "encoding", "orders")
	if !node.Either("header", "query").Present() {
		node.Fail("webhook needs header or query: the name under which the shop sends its proof")
	}
	w := &webhook{
		header: node.Get("header").Text(), parameter: node.Get("query").Text(), prefix: node.Get("prefix").Text(),
		api: api, settings: settings, logger: logger,
	}
	if node.Need("verify").OneOf("hmac_sha256", "token") == "hmac_sha256" {
		w.decodeSignature = hex.DecodeString
		if node.Get("encoding").OneOf("hex", "base64") == "base64" {
			w.decodeSignature = base64.StdEncoding.DecodeString
		}
	} else if encoding := node.Get("encoding"); encoding.Present() {
		encoding.Fail("only hmac_sha256 has an encoding")
	}
	w.orders = scope.Lenient().With("body", types.Any).With("headers", types.Any).With("query", types.Any).Expression(node.Need("orders"))

	// Were text allowed around it, an unset secret would leave a known one.
	scope.WithSecrets().Expression(node.Need("secret"))
	secret := scope.FixedSecret(node.Get("secret"), settings)
	if w.secret = []byte(secret); secret == "" {
		return nil
	}
	return w
}

// ChangedOrders implements [adapters.Notifier].
func (s *Shop) ChangedOrders(notification adapters.Notification) ([]string, error) {
	w := s.webhook
	if w == nil {
		return nil, errors.New("the mapping has no webhook")
	}
	if err := w.verify(notification); err != nil {
		return nil, err
	}
	variables := w.settings.
		With("body", w.body(notification)).
		With("headers", value.FromHeader(notification.Header)).
		With("query", value.FromForm(notification.Query))
	ids, err := expression.As(w.orders, variables, orderIDs)
	if err != nil {
		// It is authentic, and polling will find what it was about.
		w.logger.Warn("the shop's webhook could not be read", "request_id", notification.RequestID, "error", err)
		return nil, nil
	}
	return ids, nil
}

func (w *webhook) verify(notification adapters.Notification) error {
	proof := notification.Header.Get(w.header)
	if w.header == "" {
		proof = notification.Query.Get(w.parameter)
	}
	proof, prefixed := strings.CutPrefix(proof, w.prefix)
	if proof == "" || !prefixed {
		return fmt.Errorf("the webhook has no proof in %s", w.header+w.parameter)
	}
	if w.decodeSignature == nil {
		// Digests have one length, so the time taken does not tell the secret's.
		if !hmac.Equal(w.sign([]byte(proof)), w.sign(w.secret)) {
			return errors.New("the webhook's token is wrong")
		}
		return nil
	}
	if signature, err := w.decodeSignature(proof); err != nil || !hmac.Equal(signature, w.sign(notification.Body)) {
		return errors.New("the webhook's signature does not match its body and the secret")
	}
	return nil
}

func (w *webhook) sign(message []byte) []byte {
	mac := hmac.New(sha256.New, w.secret)
	mac.Write(message)
	return mac.Sum(nil)
}

// body reads JSON, XML or a form, whatever the Content-Type claims.
func (w *webhook) body(notification adapters.Notification) any {
	if body, err := value.FromJSON(notification.Body); err == nil {
		return body
	}
	if body, err := w.api.ReadXML(notification.Body, notification.Header); err == nil {
		return body
	}
	fields, _ := url.ParseQuery(string(notification.Body))
	return value.FromForm(fields)
}

// orderIDs reads one id, a list of them, or nothing.
func orderIDs(v any) ([]string, error) {
	ids, err := value.Texts(v)
	slices.Sort(ids)
	return slices.Compact(ids), err
}
