package checkout

import (
	"encoding/json/jsontext"
	"strings"
	"testing"
)

// A name that the mask knows is gone from any text around it, and an adapter's JSON stays JSON.
func FuzzMask(f *testing.F) {
	f.Add("Ana Sílvia", `{"nome": "ANA-SÍLVIA", "n": [1, 2e3]}`)
	f.Add("111.444.777-35", `{"cpf": 11144477735, "cookie": "a%3D111.444.777-35"}`)
	f.Fuzz(func(t *testing.T, name, text string) {
		m := mask{}
		if m.add(name); len(m) == 0 {
			return
		}
		if left := m.apply(text + "\n" + name + "\n" + text); strings.Contains(left, "\n"+name+"\n") {
			t.Fatalf("%q is left in %q", name, left)
		}
		state := jsontext.Value(text)
		if left := jsontext.Value(m.applyToState(state)); state.IsValid() && !left.IsValid() {
			t.Fatalf("without %q, %s is %s", name, state, left)
		}
	})
}
