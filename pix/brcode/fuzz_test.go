package brcode

import (
	"strings"
	"testing"
)

// The checksum finds any one wrong character, so a code that passes has no such neighbour.
func FuzzCheck(f *testing.F) {
	code, _ := Dynamic("pix.example/qr/1", "Loja", "Santos")
	f.Add(code[:len(code)-4], 7, byte(1))
	f.Add("0002015902Sé6304", 9, byte(32))
	f.Fuzz(func(t *testing.T, body string, at int, flip byte) {
		code := body + checksum(body)
		if Check(code) != nil || flip == 0 {
			return
		}
		damaged := []byte(code)
		damaged[uint(at)%uint(len(body))] ^= flip
		if Check(string(damaged)) == nil {
			t.Fatalf("both %q and %q pass", code, damaged)
		}
	})
}

func FuzzDynamic(f *testing.F) {
	f.Add("https://pix.example/qr/v2/9d36b84f", "Açaí  do João Comércio de Alimentos", "São José dos Campos")
	f.Fuzz(func(t *testing.T, location, name, city string) {
		code, err := Dynamic(location, name, city)
		if err == nil && (Check(code) != nil || !isPrintableASCII(code) || !strings.Contains(code, strings.TrimPrefix(location, "https://"))) {
			t.Fatalf("%q: %v", code, Check(code))
		}
	})
}
