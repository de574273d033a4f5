package gateway

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
)

// A body is read whole before anything is known of its sender. So a node holds only so many
// large ones at once, and an ordinary purchase, being smaller, needs no place among them.
const (
	largeBody       = 64 << 10
	mostLargeBodies = 32
)

// readBody returns the body, and what to call when the request is over, even after an error.
func (g *Gateway) readBody(w http.ResponseWriter, r *http.Request, client string) (_ []byte, done func(), err error) {
	if done = func() {}; r.ContentLength == 0 {
		return nil, done, nil
	}
	defer func() {
		// To keep the connection, net/http would wait for more of the body before it let the
		// refusal out. HTTP/2 does not wait, and there the header would end others' streams.
		if err != nil && r.ProtoMajor == 1 {
			w.Header().Set("Connection", "close")
		}
	}()
	// The deadline also bounds net/http's reading of a body that is refused. Where the
	// connection cannot have one, the server's own timeouts hold.
	controller, limit := http.NewResponseController(w), int64(g.engine.Config.Limits.BodySize)
	_ = controller.SetReadDeadline(time.Now().Add(g.engine.Config.Timeouts.Body.Std()))
	if r.ContentLength > limit {
		return nil, done, g.whyUnread(&http.MaxBytesError{Limit: limit})
	}
	source := http.MaxBytesReader(w, r.Body, limit)
	body, err := io.ReadAll(io.LimitReader(source, largeBody+1))
	if err == nil && len(body) > largeBody {
		release, taken := g.largeBodies.take(client)
		if !taken {
			// Closing on a sender who is still writing resets the connection, and may cost it the answer.
			// HTTP/2 closes only the stream, for whose end a sender that has stopped would be waiting.
			if r.ProtoMajor == 1 {
				done = func() {
					_ = controller.Flush()
					_, _ = io.Copy(io.Discard, source)
				}
			}
			return nil, done, &protocol.Error{
				Code: protocol.GatewayUnavailable, RetryAfter: 5 * time.Second,
				Content: "Too many large bodies are arriving at once. Send the same request again, with the same idempotency key.",
			}
		}
		done = release
		body, err = io.ReadAll(io.MultiReader(bytes.NewReader(body), source))
	}
	if err != nil {
		return nil, done, g.whyUnread(err)
	}
	// Left in place, the deadline would cancel the request while it is at work.
	_ = controller.SetReadDeadline(time.Time{})
	return body, done, nil
}

func (g *Gateway) whyUnread(err error) error {
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return protocol.Errorf(protocol.RequestTooLarge, "The body is larger than the limit of %d bytes.", over.Limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return protocol.Errorf(protocol.RequestTimeout, "The body did not arrive within %s.", g.engine.Config.Timeouts.Body.Std())
	}
	return protocol.Errorf(protocol.InvalidRequest, "The body broke off before its end.")
}
