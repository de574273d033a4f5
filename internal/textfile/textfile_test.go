package textfile

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/caddybcp/caddy-bcp/internal/testenv/editors"
)

func TestASecretIsTheSameFromAnyEditor(t *testing.T) {
	for form, content := range editors.Readable("pão de ló\n") {
		if secret, err := Secret(content); secret != "pão de ló" || err != nil {
			t.Errorf("%s gives %q, %v", form, secret, err)
		}
	}
}

func TestNoEncodingIsGuessed(t *testing.T) {
	forms := editors.Unreadable("one\ntwo\ntrês\n")
	forms["BOM on Windows-1252"] = []byte("\uFEFFone\rtr\xeas")
	for form, line := range map[string]int{"Windows-1252": 3, "UTF-16 with no BOM": 1, "BOM on Windows-1252": 2} {
		if _, err := Decode(forms[form]); !errors.Is(err, EncodingError{line}) {
			t.Errorf("%s gives %v; want line %d", form, err, line)
		}
	}
}

func TestJoinedPEMFilesKeepEveryBlock(t *testing.T) {
	const file = "-----BEGIN A-----\nYWJj\nZGVm\n-----END A-----\n"
	forms := editors.Readable(file + file)
	forms["a mark before each"] = []byte(strings.Repeat("\uFEFF"+file, 2))
	forms["a comment in Windows-1252"] = editors.Unreadable(file + "friendlyName: João\n" + file)["Windows-1252"]
	for form, content := range forms {
		var got []string
		for _, block := range PEM(content) {
			got = append(got, string(block.Bytes))
		}
		if !slices.Equal(got, []string{"abcdef", "abcdef"}) {
			t.Errorf("%s gives %q", form, got)
		}
	}
}
