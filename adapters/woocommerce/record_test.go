package woocommerce_test

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/testenv/wootest"
)

var recordFlag = flag.Bool("record", false, "write TestScenarios' or TestTieBack's exchanges with the live shop, which must be empty, to testdata")

// tape is nil unless a live shop is being recorded.
var tape *recorder

type recorder struct {
	home   string
	tokens []string
	lines  []byte
}

// The tapes' names, around a version.
const scenariosTape, tieBackTape = "testdata/%s.jsonl", "testdata/%s-tie-back.jsonl"

func record(t *testing.T, merchant *wootest.Merchant, name string) (stop func()) {
	if !*recordFlag || merchant.Fake != nil {
		return func() {}
	}
	tape = &recorder{home: merchant.Home}
	merchant.Transport = recording(merchant.Transport)
	return func() {
		if err := os.WriteFile(fmt.Sprintf(name, merchant.Version), tape.lines, 0o644); err != nil {
			t.Error(err)
		}
		tape = nil
	}
}

func recording(network http.RoundTripper) http.RoundTripper {
	return host.RoundTripperFunc(func(request *http.Request) (*http.Response, error) {
		if tape == nil {
			return network.RoundTrip(request)
		}
		var sent []byte
		if request = request.Clone(request.Context()); request.ContentLength > 0 {
			sent, _ = io.ReadAll(request.Body)
			request.Body = io.NopCloser(bytes.NewReader(sent))
		}
		response, err := network.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		// The player signs for itself, and rightly at the first try.
		if response.StatusCode != http.StatusUnauthorized || !strings.HasPrefix(routeOf(request), "/wc/v3/") {
			tape.add(request, sent, response, answer)
		}
		kept := *response
		kept.Body = io.NopCloser(bytes.NewReader(answer))
		return &kept, err
	})
}

var (
	nonceMember  = regexp.MustCompile(`"Nonce":"\w+"`)
	secretMember = regexp.MustCompile(`"(secret|password)":"\w+"`)
	tokenText    = regexp.MustCompile(`eyJ[\w.-]+`)
	loopback     = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
)

func (r *recorder) add(request *http.Request, sent []byte, response *http.Response, answer []byte) {
	query := request.URL.Query()
	for name := range query {
		if strings.HasPrefix(name, "oauth_") || name == "rest_route" || name == "api" {
			query.Del(name)
		}
	}
	// A replay is on another day.
	if after, err := time.Parse("2006-01-02T15:04:05", query.Get("modified_after")); err == nil {
		query.Set("modified_after", map[bool]string{true: "2000", false: "2099"}[after.Before(time.Now())]+"-01-01T00:00:00")
	}
	var document any
	_ = json.Unmarshal(answer, &document)
	e := wootest.Exchange{
		Method: request.Method, Route: routeOf(request) + "?" + strings.ReplaceAll(query.Encode(), "%2C", ","), Request: sent,
		Token: request.Header.Get("Cart-Token"), Status: response.StatusCode, NewToken: wootest.TokenOf(response.Header, answer),
	}
	if request.Header.Get("Nonce") != "" {
		e.Nonce = wootest.Nonce
	}
	e.Answer, _ = json.Marshal(pruned(document), json.Deterministic(true))
	line, _ := json.Marshal(e, jsontext.EscapeForHTML(false))
	text := loopback.ReplaceAllString(strings.ReplaceAll(string(line), r.home, "http://loja.example"), "http://agentes.loja.example")
	text = secretMember.ReplaceAllString(nonceMember.ReplaceAllString(text, `"Nonce":"`+wootest.Nonce+`"`), `"$1":"SECRET"`)
	text = tokenText.ReplaceAllStringFunc(text, func(token string) string {
		if !slices.Contains(r.tokens, token) {
			r.tokens = append(r.tokens, token)
		}
		return fmt.Sprint("TOKEN_", slices.Index(r.tokens, token))
	})
	r.lines = append(r.lines, text+"\n"...)
}

// bulk names members that are large or secret, and that nothing here reads.
var bulk = regexp.MustCompile(`^(_links|headers|extensions|destination|raw_prices|price_range|item_data|short_description|permalink|` +
	`order_key|payment_url|cart_hash|customer_.*(address|agent)|display_.*|currency_(symbol|prefix|suffix|.*separator)|date_(created|modified|completed).*|` +
	`low_stock_remaining|show_backorder_badge|editable|multiple_of|instance_id|coupon_lines|fee_lines)$`)

func pruned(value any) any {
	switch value := value.(type) {
	case object:
		_, isCartPart := value["quantity_limits"]
		_, isRate := value["rate_id"]
		for name, member := range value {
			switch {
			case bulk.MatchString(name), isRate && name == "meta_data",
				isCartPart && slices.Contains([]string{"description", "sku", "type", "images", "backorders_allowed", "sold_individually"}, name):
				delete(value, name)
			default:
				value[name] = pruned(member)
			}
		}
	case []any:
		for i, element := range value {
			value[i] = pruned(element)
		}
	}
	return value
}
