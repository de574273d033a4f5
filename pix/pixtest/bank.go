// Package pixtest is a fake bank for tests and the demo. It serves the part of
// API Pix that the gateway uses, behind OAuth and mutual TLS, and has controls
// that play the payer. It listens on loopback and calls nothing else.
//
// It is the gateway's own, and no part of the promised API.
package pixtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
	"uuid"

	"github.com/caddybcp/caddy-bcp/pix/bacen"
)

// Options adjusts a Bank. The zero value is ready for use.
type Options struct {
	// Imitate is the name of one of [bacen.Presets]. The bank then has that PSP's
	// paths, demands and departures from the standard. Default: none.
	Imitate string
	// Now is the clock of charges and tokens. Default: time.Now.
	Now func() time.Time
	// Observe is told of each API call before it is answered, and of each
	// callback before it is sent. It may be called concurrently.
	Observe func(Exchange)
}

// Exchange is an API call with its reply, or a callback.
type Exchange struct {
	// Callback is true for a request that the bank sends. It has no reply.
	Callback bool
	Method   string
	// Path is that of the request's URL.
	Path                 string
	RequestType, Request string
	Status               int
	ReplyType, Reply     string
}

// Bank is a running fake bank with one customer, who has one Pix key. Its
// methods may be called concurrently.
type Bank struct {
	// ControlURL is the base URL of the controls, in plain HTTP:
	//
	//	POST /control/pay {copia_e_cola, amount?, notify?, force?}
	//	GET  /control/charges
	//	POST /control/return {txid, amount?, notify?}
	//	POST /control/refunds {mode}
	//
	// The first three do what [Bank.Pay], [Bank.Charges] and [Bank.ImposeReturn] do.
	// The last decides what becomes of refunds, those already held too: they
	// "succeed", "fail", or are on "hold".
	ControlURL string

	options           Options
	quirks            quirks
	apiURL            string
	key, clientSecret string
	appKey            string
	credentials       credentials
	api, control      *http.Server
	calls             atomic.Int64
	// running ends with Close, which then waits for the background work.
	running    context.Context
	stop       context.CancelFunc
	background sync.WaitGroup

	// mu guards the members below it. It is never held across a network call.
	mu          sync.Mutex
	charges     []*charge
	byTxID      map[string]*charge
	byCode      map[string]*charge
	payments    map[string]*payment
	grants      map[string]grant
	faults      map[string]fault
	webhook     webhook
	failRefunds bool
	holdRefunds bool
}

// Start opens a bank on free ports of 127.0.0.1.
func Start(options Options) (*Bank, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Observe == nil {
		options.Observe = func(Exchange) {}
	}
	quirks, known := imitations[options.Imitate]
	if !known {
		return nil, fmt.Errorf("the bank cannot imitate %q", options.Imitate)
	}
	credentials, err := newCredentials()
	if err != nil {
		return nil, fmt.Errorf("making the bank's certificates: %w", err)
	}
	apiListener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	controlListener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, apiListener.Close())
	}
	b := &Bank{
		ControlURL:   "http://" + controlListener.Addr().String(),
		options:      options,
		quirks:       quirks,
		appKey:       rand.Text(),
		apiURL:       "https://" + apiListener.Addr().String(),
		key:          uuid.New().String(),
		clientSecret: rand.Text(),
		credentials:  credentials,
		byTxID:       map[string]*charge{},
		byCode:       map[string]*charge{},
		payments:     map[string]*payment{},
		grants:       map[string]grant{},
		faults:       map[string]fault{},
	}
	b.running, b.stop = context.WithCancel(context.Background())
	b.api, b.control = newServer(b.apiRoutes()), newServer(b.controlRoutes())
	// Serve returns only once Close has been called.
	b.background.Go(func() { _ = b.api.Serve(credentials.secure(apiListener)) })
	b.background.Go(func() { _ = b.control.Serve(controlListener) })
	return b, nil
}

func newServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		// Refused handshakes are expected, and would clutter the demo's output.
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
}

// Close stops the bank and breaks off its calls. It may be called again.
func (b *Bank) Close() {
	// Under the lock, so that no callback starts once the wait has begun.
	b.mu.Lock()
	b.stop()
	b.mu.Unlock()
	_ = b.api.Close()
	_ = b.control.Close()
	b.background.Wait()
}

// WriteConfig writes the customer's certificate and the bank's root into dir,
// and returns settings that reach the bank with them from any folder. For an
// imitation they are what a merchant would write, and lack what the preset adds.
func (b *Bank) WriteConfig(dir string) (bacen.Config, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return bacen.Config{}, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return bacen.Config{}, err
	}
	config := bacen.Config{
		BaseURL:      b.apiURL + b.quirks.basePath,
		TokenURL:     b.apiURL + b.quirks.tokenPath,
		Key:          b.key,
		ClientID:     clientID,
		ClientSecret: b.clientSecret,
		Certificate:  filepath.Join(dir, "bank-client.pem"),
		RootCA:       filepath.Join(dir, "bank-root.pem"),
		Sandbox:      true,
	}
	if b.quirks.noSecret {
		config.ClientSecret = ""
	}
	if b.quirks.appKeyQuery != "" {
		config.Query = map[string]string{b.quirks.appKeyQuery: b.appKey}
	}
	return config, errors.Join(
		os.WriteFile(config.Certificate, b.credentials.clientPEM, 0o600),
		os.WriteFile(config.RootCA, b.credentials.rootPEM, 0o600),
	)
}

// Calls is the number of API calls so far, with token requests and failed calls.
func (b *Bank) Calls() int { return int(b.calls.Load()) }
