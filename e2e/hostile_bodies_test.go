//go:build linux

package e2e

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/v2"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/caddybcp/caddy-bcp/internal/protocol"
	"github.com/caddybcp/caddy-bcp/internal/testenv/stripetest"
)

// A door is a path that takes a body.
type door struct {
	name string
	// sample is a body for it, with the member slot where a test puts its own.
	sample any
	// request is one with all the proof that the sender can give.
	request func(body string) *http.Request
}

const slot = `"x":"slot"`

func (d door) with(t *testing.T, member string) string {
	body, err := json.Marshal(d.sample)
	check(t, err)
	return strings.Replace(string(body), slot, member, 1)
}

// doors has those of agents, whose samples make a checkout, and the others.
func (p *platform) doors() (agents, others []door) {
	s, a2a, slotted := p.site, p.overA2A("1.0"), object{"x": "slot"}
	basket := with(ebook, slotted)
	plain := func(address string) func(string) *http.Request {
		return func(body string) *http.Request {
			request, _ := p.unsignedTo(http.MethodPost, address, body, newKey())
			return request
		}
	}
	shopSecret := regexp.MustCompile(`token \S+\s+webhook_secret (\S+)`).FindStringSubmatch(s.caddyfile())[1]
	hook := func(path, header string, sign func(body string) string) func(string) *http.Request {
		return func(body string) *http.Request {
			request := plain(s.URLs.Gateway + path)(body)
			request.Header.Set(header, sign(body))
			return request
		}
	}
	agents = []door{
		{"REST", basket, func(body string) *http.Request { return p.signed(http.MethodPost, sessions, body, newKey()) }},
		{"MCP", p.mcpToolCall(1, "create_checkout", object{"checkout": basket}, ""), func(body string) *http.Request { return p.sign(p.mcpUnsigned(body)) }},
		{"A2A", a2a.message("", "m", a2aAction("create_checkout", basket)), func(body string) *http.Request {
			return p.sign(a2a.request(strings.Replace(body, `"messageId":"m"`, fmt.Sprintf(`"messageId":%q`, newKey()), 1)))
		}},
		{"ACP", with(acpEbook, slotted), func(body string) *http.Request {
			request := plain(s.URLs.Gateway + protocol.ACPBasePath + acpSessions)(body)
			request.Header.Set("Authorization", "Bearer "+s.URLs.ACPKey)
			request.Header.Set("API-Version", protocol.ACPVersion)
			return request
		}},
	}
	return agents, []door{
		{"page", slotted, plain(p.create(object{"line_items": []object{line("ebook", 1)}}).text("continue_url"))},
		{"pix", slotted, plain(s.URLs.Gateway + protocol.PixHookPath)},
		{"card", slotted, plain(s.URLs.Gateway + protocol.CardHookPath)},
		{"shop", slotted, plain(s.URLs.Gateway + protocol.ShopHookPath)},
		{"card, signed", slotted, hook(protocol.CardHookPath, "Stripe-Signature", func(body string) string {
			now := fmt.Sprint(time.Now().Unix())
			return "t=" + now + ",v1=" + hexHMAC(stripetest.WebhookSecret, now+"."+body)
		})},
		{"shop, signed", slotted, hook(protocol.ShopHookPath, "X-Assinatura", func(body string) string { return hexHMAC(shopSecret, body) })},
		{"callback", slotted, plain(s.URLs.Gateway + protocol.CallbackPath + "/1001")},
	}
}

func hexHMAC(secret, message string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(message))
	return hex.EncodeToString(mac.Sum(nil))
}

// patientWithBodies keeps a busy machine from turning a large body into a slow one. It
// outlasts stream, so a refusal that waited for the deadline would never be heard.
var patientWithBodies = []string{"shop 5s", "shop 5s\nbody 60s"}

func startWithEveryDoor(t *testing.T, edits ...string) (s *site, agents, others []door) {
	t.Parallel()
	s = newSite(t, append(edits, stripeCards(stripetest.Start(t).URL)...)...)
	s.editMapping("\nwebhook:", "\ncallback: {json: {about: $(path)}}\nwebhook:")
	s.startCapped()
	agents, others = s.newPlatform().doors()
	return s, agents, others
}

// heard is an answer in any door's form, as its status and then its body.
func heard(response *http.Response, err error) string {
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return fmt.Sprintf("%v, after %d %s", err, response.StatusCode, body)
	}
	return fmt.Sprintf("%d %s", response.StatusCode, body)
}

func knock(request *http.Request) string {
	if request.ContentLength > 16<<10 {
		request.Header.Set("Expect", "100-continue") // see roundTrip
	}
	return heard(client.Do(request))
}

// expectHeard takes the start of a status, and words from the body after it.
func expectHeard(t *testing.T, what, got, want string) {
	t.Helper()
	if status, words, _ := strings.Cut(want, " "); !strings.HasPrefix(got, status) || !strings.Contains(got, words) {
		t.Errorf("%s: got %.400s; want %s", what, got, want)
	}
}

// sendHead sends a request's head, with a framing of its own.
func sendHead(request *http.Request, framing string) (net.Conn, error) {
	connection, err := net.Dial("tcp", request.URL.Host)
	if err != nil {
		return nil, err
	}
	_ = connection.SetDeadline(time.Now().Add(55 * time.Second))
	var head bytes.Buffer
	_ = request.Header.Write(&head)
	fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: %s\r\n%s%s\r\n\r\n", request.URL.Path, request.URL.Host, &head, framing)
	return connection, nil
}

// stream sends a request's head, and then whatever the body writes, until the answer comes.
func stream(request *http.Request, framing string, body func(io.Writer)) string {
	connection, err := sendHead(request, framing)
	if err != nil {
		return err.Error()
	}
	defer connection.Close()
	go body(connection)
	return heard(http.ReadResponse(bufio.NewReader(connection), nil))
}

func drip(w io.Writer) {
	for err := error(nil); err == nil; time.Sleep(100 * time.Millisecond) {
		_, err = io.WriteString(w, " ")
	}
}

const unreadableForm = "400 Não foi possível ler o formulário"

// expectRefused streams to each door so many times at once. The page has one answer to all that it cannot read.
func expectRefused(t *testing.T, doors []door, each int, framing string, body func(io.Writer), want string) {
	together(each*len(doors), func(i int) {
		d, want := doors[i%len(doors)], want
		if d.name == "page" {
			want = unreadableForm
		}
		request := d.request("{}")
		request.Header.Set("X-Forwarded-For", eachItsOwn(i))
		expectHeard(t, framing+" at "+d.name, stream(request, framing, body), want)
	})
}

// stallOverHTTP2 sends so much of a body that never ends, and reads the answer to its end.
func stallOverHTTP2(d door, address string, written int) string {
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	defer transport.CloseIdleConnections()
	body, sender := io.Pipe()
	defer sender.Close()
	go func() { _, _ = sender.Write(bytes.Repeat([]byte(" "), written)) }()
	request := d.request("{}")
	request.Header.Set("X-Forwarded-For", address)
	request.Body, request.GetBody, request.ContentLength = body, nil, -1
	return heard((&http.Client{Transport: transport, Timeout: 55 * time.Second}).Do(request))
}

func TestEveryDoorRefusesABodyThatIsTooLarge(t *testing.T) {
	// From one address, some would be refused for want of a place instead.
	s, agents, others := startWithEveryDoor(t, slices.Concat(patientWithBodies, behindAProxy)...)
	const tooLarge = "413 limit of 1048576 bytes"
	doors, chunk := append(agents, others...), "40\r\n"+strings.Repeat(" ", 0x40)+"\r\n"
	s.approvedPlatform().keepsBuyingDuring(func() {
		expectRefused(t, doors, 4, "Content-Length: 1099511627776", func(io.Writer) {}, tooLarge)
		// The byte past the limit is the last that is ever sent.
		expectRefused(t, doors, 1, "Transfer-Encoding: chunked", func(w io.Writer) { fmt.Fprintf(w, "%x\r\n%s\r\n", 1<<20+1, bytes.Repeat([]byte(" "), 1<<20+1)) }, tooLarge)
		expectRefused(t, doors, 1, "Transfer-Encoding: chunked", func(w io.Writer) { pour(w, chunk) }, tooLarge)
		for i, d := range agents {
			expectHeard(t, "HTTP/2 at "+d.name, stallOverHTTP2(d, eachItsOwn(i), 1<<20+1), tooLarge)
		}
	})
}

// Left to itself, net/http reads to the end of so short a body before it lets a refusal out.
func TestARefusalDoesNotWaitForTheRestOfAShortBody(t *testing.T) {
	_, agents, others := startWithEveryDoor(t, append(patientWithBodies, "limits {", "limits {\nbody_size 10000")...)
	expectRefused(t, append(agents, others...), 1, "Content-Length: 10001", func(io.Writer) {}, "413 limit of 10000 bytes")
}

func TestEveryDoorRefusesABodyThatDrips(t *testing.T) {
	s, agents, others := startWithEveryDoor(t, "shop 5s", "shop 5s\nbody 2s", "limits {", "limits {\nbody_size 10000")
	doors := append(agents, others...)
	s.approvedPlatform().keepsBuyingDuring(func() {
		expectRefused(t, doors, 8, "Content-Length: 10000", drip, "408 within 2s")
		expectRefused(t, doors, 8, "Content-Length: 10001", drip, "413 limit of 10000 bytes")
	})
}

func TestEveryDoorRefusesABodyThatIsDeepWideAmbiguousOrCompressed(t *testing.T) {
	s, agents, others := startWithEveryDoor(t, patientWithBodies...)
	const (
		// A form that is readable at all, and has no stamp, shows the checkout again.
		stale   = "409 A compra mudou"
		notPSP  = "400 not a notification"
		notShop = "401 not a notification"
		// A callback's body is never parsed, and the shop's own webhook is taken even if it names no order.
		echo = `200 {"about":["1001"]}`
	)
	s.approvedPlatform().keepsBuyingDuring(func() {
		for _, way := range []struct {
			name, member string
			// want is for REST, MCP, A2A, ACP, the page, the Pix, card and shop's webhooks, the last two signed, and the callback.
			want []string
		}{
			{"nothing wrong", slot, []string{"201 ready_for", "200 ready_for", "200 ready_for", "201 ready_for", stale, "200", notPSP, notShop, "200", "200", echo}},
			{"deep", `"x":` + strings.Repeat("[", 400_000) + strings.Repeat("]", 400_000),
				[]string{"400 64 levels", "400 64 levels", "400 64 levels", "400 64 levels", stale, notPSP, notPSP, notShop, notPSP, "200", echo}},
			{"wide", `"x":[` + strings.Repeat(`{"":0},`, 140_000) + "0]",
				[]string{"400 values", "400 values", "400 values", "400 values", stale, "200", notPSP, notShop, "200", "200", echo}},
			{"a name twice", `"x":1,"\u0078":2`, []string{"400 duplicate", "400 duplicate", "200 duplicate", "400 duplicate", stale, notPSP, notPSP, notShop, notPSP, "200", echo}},
			{"deep XML", "", []string{"400 JSON", "400 JSON", "200 not valid JSON", "400 JSON", stale, notPSP, notPSP, notShop, notPSP, "200", echo}},
			// To the page these bytes are a form that is either unreadable or stale.
			{"compressed", "", []string{"415 compressed", "415 compressed", "415 compressed", "415 compressed", "40", notPSP, notPSP, notShop, notPSP, "200", echo}},
		} {
			for i, d := range append(agents, others...) {
				together(2, func(int) {
					request := d.request(d.with(t, way.member))
					switch way.name {
					case "deep XML":
						request = d.request(strings.Repeat("<a>", 140_000) + strings.Repeat("</a>", 140_000))
					case "compressed":
						request = d.request(string(gzipBomb()))
						request.Header.Set("Content-Encoding", "gzip")
					}
					expectHeard(t, way.name+" at "+d.name, knock(request), way.want[i])
				})
			}
		}
	})
}

// Each of the faults has an error of its own, which is far larger than the fault.
func TestBodiesAndProfilesFullOfFaultsCannotFillTheMemory(t *testing.T) {
	s, agents, _ := startWithEveryDoor(t, append(patientWithBodies, "psp 5s", "psp 5s\nprofile 60s")...)
	stranger := s.newPlatform()
	stranger.mux.HandleFunc("GET /profile/{count}/", func(w http.ResponseWriter, r *http.Request) {
		count, _ := strconv.Atoi(r.PathValue("count"))
		fmt.Fprintf(w, `{"ucp": {"capabilities": {"a.b": [%s{}]}}}`, strings.Repeat("{},", count))
	})
	s.approvedPlatform().keepsBuyingDuring(func() {
		for count, words := range map[int]string{19_000: "codes[0]", 500_000: "20000 JSON values"} {
			faults := `"discounts":{"codes":[` + strings.Repeat("0,", count) + "0]}"
			together(2*len(agents), func(i int) {
				d := agents[i%len(agents)]
				if got := knock(d.request(d.with(t, faults))); !strings.HasPrefix(got, "400 ") || !strings.Contains(got, words) || len(got) > 4<<10 {
					t.Errorf("%d faults at %s get %d bytes: %.400s", count, d.name, len(got), got)
				}
			})
		}
		for count, words := range map[int]string{19_000: "malformed", 80_000: "20000 JSON values"} {
			together(4, func(i int) {
				stranger.createAs(fmt.Sprint(stranger.profileURL, "/", count, "/", i)).expectError(422, "profile_malformed", words)
			})
		}
	})
}

func TestTheLongestCheckoutCanBeSentBackWithinTheLimits(t *testing.T) {
	p := startSite(t).newPlatform()
	p.declare(protocol.Tax)
	longest := p.create(with(coffeeByPAC, object{
		"line_items": slices.Repeat([]object{line("cafe-500g", 1)}, 250), "discounts": object{"codes": []string{"DEZ"}},
	})).expect("line_items/249/taxes/#", "2")
	p.update(longest.text("id"), string(longest.body)).expect("status", "ready_for_complete", "line_items/#", "250")
}

func TestHugeQuantitiesNeitherOverflowNorBuy(t *testing.T) {
	s, agents, _ := startWithEveryDoor(t, patientWithBodies...)
	p := s.newPlatform()
	s.approvedPlatform().keepsBuyingDuring(func() {
		for _, quantity := range []string{"1000000001", "4294967297", "9223372036854775808", "18446744073709551617", "-1", "1.5", "1e999999999", strings.Repeat("9", 500_000)} {
			for _, d := range agents {
				body := strings.Replace(d.with(t, slot), `"quantity":1`, `"quantity":`+quantity, 1)
				if got := knock(d.request(body)); !strings.HasPrefix(got, "400 ") || !strings.Contains(got, "quantity") || len(got) > 4<<10 {
					t.Errorf("%.30s at %s gets %d bytes: %.400s", quantity, d.name, len(got), got)
				}
			}
		}
		// The most that may be asked for is priced to the centavo, or is out of stock.
		p.create(with(ebook, object{"line_items": []object{line("ebook", 1e9)}})).expect("totals/0/amount", "1999000000000")
		p.create(with(ebook, object{"line_items": []object{line("vaso", 1e9)}})).expect("status", "incomplete", "messages/0/code", "out_of_stock")
		p.create(with(ebook, object{"line_items": slices.Repeat([]object{line("ebook", 1e9)}, 250)})).expect("status", "incomplete", "messages/0/code", "out_of_stock")
	})
}
