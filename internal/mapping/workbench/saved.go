package workbench

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/workbench/internal/operation"
)

// savedCheckout is a checkout that outlives the command, and its adapter's state.
type savedCheckout struct {
	operation.Checkout
	// Placed is set from just before Place until it is certain that there is no order.
	Placed bool

	// file is empty if nothing is kept.
	file, shop string
	lock       *flock.Flock
	state      []byte
}

// stateFile is what is on disk.
type stateFile struct {
	Shop          string            `json:"shop"`
	Placed        bool              `json:"placed"`
	Reference     string            `json:"reference"`
	CheckoutID    string            `json:"checkout_id"`
	OrderID       string            `json:"order_id"`
	StartedAt     time.Time         `json:"started_at"`
	Basket        commerce.Basket   `json:"basket"`
	Quote         *commerce.Quote   `json:"quote"`
	Payment       *commerce.Payment `json:"payment"`
	State         []byte            `json:"state"`
	Method        adapters.Method   `json:"method,omitzero"`
	HandOverState []byte            `json:"hand_over_state,omitempty"`
}

func newStateFile(shop string, now time.Time) stateFile {
	random := make([]byte, 16)
	rand.Read(random)
	reference := hex.EncodeToString(random)
	buyer := commerce.Buyer{
		FirstName: "Comprador", LastName: "de Teste", Email: "teste@example.com", Phone: "+5511912345678", TaxID: "12345678909", TaxIDKind: commerce.CPF,
	}
	return stateFile{Shop: shop, Reference: reference, CheckoutID: "chk_" + reference, StartedAt: now, Basket: commerce.Basket{
		Buyer: buyer,
		Address: &commerce.Address{
			FirstName: buyer.FirstName, LastName: buyer.LastName, Phone: buyer.Phone, Line1: "Avenida Paulista, 1000", Line2: "Bairro: Bela Vista",
			Street: "Avenida Paulista", Number: "1000", District: "Bela Vista", City: "São Paulo", State: "SP", PostalCode: "01310100", Country: "BR",
		},
	}}
}

// openCheckout reads the file if there is one, and keeps other commands from it until close.
func openCheckout(file, shop string, now time.Time) (*savedCheckout, error) {
	s, stored := &savedCheckout{file: file, shop: shop}, newStateFile(shop, now)
	if file != "" {
		s.lock = flock.New(file + ".lock")
		if locked, err := s.lock.TryLock(); err != nil {
			return nil, fmt.Errorf("the state: %w", err)
		} else if !locked {
			return nil, fmt.Errorf("another command is using %s", file)
		}
		if err := stored.read(file); err != nil {
			s.close()
			return nil, err
		}
	}
	s.Placed, s.state, s.HandOverState = stored.Placed, stored.State, stored.HandOverState
	s.Purchase = adapters.Purchase{
		Reference: stored.Reference, CheckoutID: stored.CheckoutID, Agent: "caddy bcp adapter try", StartedAt: stored.StartedAt,
		Basket: stored.Basket, OrderID: stored.OrderID, Method: stored.Method, Payment: stored.Payment, State: s,
	}
	if s.Quoted = stored.Quote != nil; s.Quoted {
		s.Quote = *stored.Quote
	}
	return s, nil
}

func (f *stateFile) read(name string) error {
	content, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(content) == 0) {
		return nil
	} else if err != nil {
		return fmt.Errorf("the state: %w", err)
	}
	var stored stateFile
	switch err := json.Unmarshal(content, &stored, json.RejectUnknownMembers(true)); {
	case err != nil || stored.Reference == "":
		return fmt.Errorf("%s is not a state that try has written, and is left as it is; name a new file", name)
	case stored.Shop != f.Shop:
		// The same order id would be a stranger's there.
		return fmt.Errorf("%s belongs to the shop at %s; name a new file", name, stored.Shop)
	}
	*f = stored
	return nil
}

func (s *savedCheckout) close() {
	if s.lock != nil {
		_ = os.Remove(s.lock.Path()) // It is empty, and harmless if it stays.
		_ = s.lock.Close()
	}
}

// write replaces the file whole, readable only by its owner: a state may hold tokens.
func (s *savedCheckout) write() error {
	if s.file == "" {
		return nil
	}
	stored := stateFile{
		Shop: s.shop, Placed: s.Placed, Reference: s.Reference, CheckoutID: s.CheckoutID, StartedAt: s.StartedAt,
		Basket: s.Basket, State: s.state, Method: s.Method, HandOverState: s.HandOverState,
	}
	if s.Quoted {
		stored.Quote = &s.Quote
	}
	if s.Placed {
		stored.OrderID, stored.Payment = s.OrderID, s.Payment
	}
	content, err := json.Marshal(stored, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		err = os.WriteFile(s.file+".part", content, 0o600)
	}
	if err == nil {
		err = os.Rename(s.file+".part", s.file)
	}
	if err != nil {
		return fmt.Errorf("saving the state: %w", err)
	}
	return nil
}

// Load implements [adapters.State].
func (s *savedCheckout) Load() []byte {
	if len(s.state) == 0 {
		return nil
	}
	return s.state
}

// Save implements [adapters.State].
func (s *savedCheckout) Save(_ context.Context, data []byte) error {
	s.state = data
	return s.write()
}
