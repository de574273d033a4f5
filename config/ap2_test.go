package config_test

import "testing"

func TestEachAP2ErrorNamesItsSettingAndCause(t *testing.T) {
	const bank = `{"issuer": "https://banco.test", "keys": "banco.json"}`
	for _, c := range []struct{ settings, setting, cause string }{
		{`{"ap2": {"issuers": [{"issuer": "https://banco.test"}]}}`, "ap2.issuers.0", "JWK Set"},
		{`{"ap2": {"issuers": [{"keys": "banco.json"}]}}`, "ap2.issuers.0", ""},
		{`{"ap2": {"issuers": [` + bank + `, ` + bank + `]}}`, "ap2.issuers.1", "twice"},
		{`{"ap2": {"issuers": [{"issuer": "banco", "keys": "http://banco.test/jwks"}]}}`, "ap2.issuers.0", "https://"},
		{`{"ap2": {"issuers": [{"issuer": "banco", "keys": "http://localhost/jwks"}]}}`, "ap2.issuers.0", "development"},
		{`{"ap2": {"non_refundable": [" "]}}`, "ap2.non_refundable.0", ""},
		{`{"protocols": ["ap2"]}`, "protocols", "ap2 goes with bcp or ucp"},
	} {
		_, err := shopWith(t, c.settings).Resolve()
		wantError(t, err, c.setting, c.cause)
	}
}

func TestAnIssuersKeysAreAFileOrAURL(t *testing.T) {
	issuers := resolved(t, `{"ap2": {"issuers": [{"issuer": "a", "keys": "C:\\chaves\\a.json"}, {"issuer": "b", "keys": "https://b.test/jwks"}]}}`).AP2.Issuers
	if issuers[0].Fetched() || !issuers[1].Fetched() {
		t.Errorf("only the second of %v is to be fetched", issuers)
	}
}
