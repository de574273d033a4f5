package br_test

import (
	"fmt"
	"testing"

	"github.com/caddybcp/caddy-bcp/commerce/br"
)

func TestParsePhone(t *testing.T) {
	const mobile = "+5511912345678"
	checkParser(t, br.ParsePhone, map[string]any{
		"(11) 91234-5678":                    mobile,
		"11 9 1234.5678":                     mobile,
		"(+55) 011 91234-5678":               mobile,
		"0 21 11 91234-5678":                 mobile,
		"\u202a+55 11 91234\u20115678\u202c": mobile,
		"(11) 3123-4567":                     "+551131234567",
		"55 91234-5678":                      "+5555912345678",
		"55 55 3123-4567":                    "+555531234567",
		"+1 (202) 555-0100":                  "+12025550100",
		"91234-5678":                         br.ErrPhoneNoAreaCode,
		"+55 91234-5678":                     br.ErrPhoneNoAreaCode,
		"(20) 91234-5678":                    br.ErrPhoneAreaCode,
		"0800 123 4567":                      br.ErrPhoneAreaCode,
		"(11) 8123-4567":                     br.ErrPhoneMobile,
		"(11) 81234-5678":                    br.ErrPhoneMobile,
		"(11) 1123-4567":                     br.ErrPhoneFormat,
		"11 3123-4567 ramal 2":               br.ErrPhoneFormat,
		"119123456789":                       br.ErrPhoneFormat,
		"":                                   br.ErrPhoneFormat,
		"+":                                  br.ErrPhoneForeign,
		"+0123456789":                        br.ErrPhoneForeign,
		"+1234567890123456":                  br.ErrPhoneForeign,
	})
}

func TestSplitAndFormatPhone(t *testing.T) {
	for e164, want := range map[string][3]string{
		"+5511912345678": {"11", "912345678", "(11) 91234-5678"},
		"+551131234567":  {"11", "31234567", "(11) 3123-4567"},
		"+12025550100":   {"", "+12025550100", "+12025550100"},
		"+55":            {"", "+55", "+55"},
		"":               {},
	} {
		areaCode, number := br.SplitPhone(e164)
		if got := [3]string{areaCode, number, br.FormatPhone(e164)}; got != want {
			t.Errorf("%q gave %q, want %q", e164, got, want)
		}
	}
}

func TestEveryWayToDialGivesTheSameNumber(t *testing.T) {
	random := seeded()
	for range 2000 {
		national := fmt.Sprintf("%d%d%s%07d",
			1+random.IntN(9), 1+random.IntN(9), pick(random, "2", "5", "96", "99"), random.IntN(1e7))
		e164 := "+55" + national
		prefix := pick(random, "", "0", "015", "55", "55 0", "+55 ", "+55 0", "0055")
		checkParser(t, br.ParsePhone, map[string]any{prefix + national: e164, prefix + br.FormatPhone(e164): e164})
	}
}
