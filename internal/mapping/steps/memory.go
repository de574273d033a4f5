package steps

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/caddybcp/caddy-bcp/adapters"
	"github.com/caddybcp/caddy-bcp/commerce"
	"github.com/caddybcp/caddy-bcp/internal/mapping/value"
)

// jar holds cookies by name, as the shop wrote them. All calls go to one host,
// often by another name and scheme than browsers use, so a cookie's Domain,
// Path and Secure are not heeded.
type jar map[string]string

// with returns a copy of the jar in which the other's cookies prevail.
func (j jar) with(other jar) jar {
	merged := jar{}
	maps.Copy(merged, j)
	maps.Copy(merged, other)
	return merged
}

func (j jar) set(cookie *http.Cookie, now time.Time) {
	switch {
	case cookie.MaxAge < 0, cookie.MaxAge == 0 && !cookie.Expires.IsZero() && !cookie.Expires.After(now):
		delete(j, cookie.Name)
	case cookie.Quoted:
		j[cookie.Name] = `"` + cookie.Value + `"`
	default:
		j[cookie.Name] = cookie.Value
	}
}

// memory is what a mapping remembers of one checkout.
type memory struct {
	kept    map[string]any
	cookies jar

	state adapters.State
	// saved is the encoding of what the state holds.
	saved []byte
}

// stored is a memory in the State. Later versions must go on reading it.
type stored struct {
	Kept    jsontext.Value `json:"kept"`
	Cookies jar            `json:"cookies"`
}

func loadMemory(state adapters.State) (m *memory, err error) {
	m = &memory{kept: map[string]any{}, cookies: jar{}, state: state}
	if data := state.Load(); len(data) > 0 {
		var read stored
		malformed := json.Unmarshal(data, &read)
		kept, _ := value.FromJSON(read.Kept)
		object, ok := kept.(map[string]any)
		if malformed != nil || !ok {
			return nil, errors.New("the checkout's saved state was not written by a mapping")
		}
		m.kept, m.cookies = object, read.Cookies.with(nil)
	}
	m.saved, err = m.encode()
	return m, err
}

func (m *memory) encode() ([]byte, error) {
	kept, err := value.ToJSON(m.kept)
	if err != nil {
		return nil, err
	}
	return json.Marshal(stored{kept, m.cookies}, json.Deterministic(true))
}

// save writes the memory to the state, if it has changed. Its error is a
// [commerce.Failure].
func (m *memory) save(ctx context.Context) error {
	data, err := m.encode()
	if err == nil && len(data) > maxMemory {
		err = fmt.Errorf("the checkout's kept values and cookies take more than %d KiB", maxMemory>>10)
	}
	if err != nil {
		return commerce.Fail(commerce.Misconfigured, err)
	}
	if bytes.Equal(data, m.saved) {
		return nil
	}
	if err := m.state.Save(ctx, data); err != nil {
		return commerce.Fail(commerce.NothingHappened, fmt.Errorf("saving the kept values: %w", err))
	}
	m.saved = data
	return nil
}

// keepable refuses what would not come back from the state as it went in.
func keepable(v any) (any, error) {
	if v == nil {
		return nil, errors.New("the value to keep is missing")
	}
	_, err := value.ToJSON(v)
	return v, err
}
