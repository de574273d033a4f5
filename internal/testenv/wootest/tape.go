package wootest

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Exchange is a request to a real shop and its answer.
type Exchange struct {
	Method string `json:"method"`
	// Route has its query, without the key.
	Route string `json:"route"`
	// Token and Nonce are the request's headers, and NewToken names the cart that the answer is about.
	Token    string         `json:"token,omitempty"`
	Nonce    string         `json:"nonce,omitempty"`
	Request  jsontext.Value `json:"request,omitempty"`
	Status   int            `json:"status"`
	NewToken string         `json:"new_token,omitempty"`
	Answer   jsontext.Value `json:"answer"`
}

// Nonce stands in an [Exchange] for a valid one.
const Nonce = "NONCE"

// Player puts recorded requests to a fake.
type Player struct {
	m *Merchant
	// tokens has the fake's for each recorded one.
	tokens map[string]string
}

// Player starts a replay.
func (m *Merchant) Player() *Player { return &Player{m, map[string]string{}} }

// Play lists all that the fake answers and the real shop did not. It may leave
// members out, which the adapter then misses. What it makes gets the recorded id.
func (p *Player) Play(e Exchange) (differences []string) {
	var recorded, answered any
	if err := json.Unmarshal(e.Answer, &recorded); err != nil {
		return []string{err.Error()}
	}
	f := p.m.Fake
	if id, made := idIn(recorded); made && id != 0 {
		f.lastID = id - 1
		// A draft that came of a refusal is named only by a later answer.
		if s := f.sessions[p.tokens[e.Token]]; s != nil && s.draft != nil && s.draft.Status == statusDraft && defersDrafts(f.Version) {
			s.draft.ID = id
		}
	}
	fill := []string{`"` + Nonce + `"`, `"` + f.nonce + `"`}
	header := http.Header{"Nonce": {strings.Replace(e.Nonce, Nonce, f.nonce, 1)}}
	if token, known := p.tokens[e.Token]; known {
		header.Set("Cart-Token", token)
		fill = append(fill, `"`+e.Token+`"`, `"`+token+`"`)
	}
	status, answerHeader, answer, err := p.m.send(e.Method, e.Route, header, []byte(strings.NewReplacer(fill...).Replace(string(e.Request))))
	if err == nil {
		err = json.Unmarshal(answer, &answered)
	}
	if err != nil || status != e.Status {
		return []string{fmt.Sprintf("HTTP %d, not %d: %.200s %v", status, e.Status, answer, err)}
	}
	if e.NewToken != "" {
		p.tokens[e.NewToken] = TokenOf(answerHeader, answer)
	}
	return differ("", settled(e.Route, answered), settled(e.Route, recorded))
}

// settled puts a list of orders or of notes in order. Drafts are left out, as a
// browser that opens the checkout page makes them too.
func settled(route string, answer any) any {
	list, isList := answer.([]any)
	if !isList || !strings.HasPrefix(route, "/wc/v3/orders") {
		return answer
	}
	list = where(list, func(member any) bool { return member.(object)["status"] != statusDraft })
	slices.SortStableFunc(list, func(a, b any) int {
		one, _ := idIn(a)
		other, _ := idIn(b)
		return one - other
	})
	return list
}

// TokenOf finds the token of the cart that an answer, or a batch's, is about.
func TokenOf(header http.Header, answer []byte) string {
	var batch struct {
		Responses []struct {
			Headers object `json:"headers"`
		} `json:"responses"`
	}
	if json.Unmarshal(answer, &batch) == nil && len(batch.Responses) > 0 {
		token, _ := batch.Responses[0].Headers["Cart-Token"].(string)
		return token
	}
	return header.Get("Cart-Token")
}

func idIn(answer any) (int, bool) {
	members, _ := answer.(object)
	if list, _ := members["create"].([]any); len(list) > 0 {
		return idIn(list[0])
	}
	for _, name := range []string{"order_id", "id"} {
		if id, found := members[name].(float64); found {
			return int(id), true
		}
	}
	return 0, false
}

// differ ignores the shop's wording, tokens and times.
func differ(path string, fake, recorded any) (differences []string) {
	name := path[strings.LastIndex(path, "/")+1:]
	members, isObject := recorded.(object)
	list, isList := recorded.([]any)
	switch fake := fake.(type) {
	case object:
		for _, member := range slices.Sorted(maps.Keys(fake)) {
			if value, there := members[member]; there {
				differences = append(differences, differ(path+"/"+member, fake[member], value)...)
			} else if member != "headers" && member != "message" {
				differences = append(differences, path+"/"+member+" is not in the real answer")
			}
		}
		if isObject {
			return differences
		}
	case []any:
		// A real shop has more of these.
		some := name == "meta_data" || (path == "" && len(fake) > 0 && isSettingOrCategory(fake[0]))
		for i, element := range fake {
			if some && !slices.ContainsFunc(list, func(other any) bool { return len(differ("/", element, other)) == 0 }) {
				differences = append(differences, fmt.Sprintf("%s has %v, which the real answer lacks", path, element))
			} else if !some && len(fake) == len(list) {
				differences = append(differences, differ(path+"/"+itoa(i), element, list[i])...)
			}
		}
		if isList && (some || len(fake) == len(list)) {
			return differences
		}
	default:
		if fake == recorded || name == "message" || strings.HasSuffix(path, "/params/payment_method") || name == "Cart-Token" || (name == "date_paid_gmt" && fake != nil && recorded != nil) {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %.200s, not %.200s", path, fmt.Sprint(fake), fmt.Sprint(recorded))}
}

func isSettingOrCategory(element any) bool {
	members, _ := element.(object)
	return len(members) == 2 && members["id"] != nil && (members["value"] != nil || members["name"] != nil)
}
