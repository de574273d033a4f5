package agent

import (
	"encoding/pem"
	"errors"
	"fmt"
	"os"

	"github.com/caddybcp/caddy-bcp/internal/newfile"
	"github.com/caddybcp/caddy-bcp/internal/signing"
	"github.com/caddybcp/caddy-bcp/internal/textfile"
)

const pemType = "PRIVATE KEY"

// KeepKey reads the key in a PEM file, or makes both if there is no such file.
func KeepKey(path string) (*signing.Key, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		key, der, err := newKey()
		if err != nil {
			return nil, err
		}
		return key, newfile.Write(path, pem.EncodeToMemory(&pem.Block{Type: pemType, Bytes: der}), 0o600)
	}
	if err != nil {
		return nil, err
	}
	blocks := textfile.PEM(content)
	if blocks == nil || blocks[0].Type != pemType {
		return nil, fmt.Errorf("%s is not a private key in PEM (PKCS #8); name a file that does not exist to have one made", path)
	}
	key, err := signing.ParseKey(blocks[0].Bytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

func newKey() (key *signing.Key, der []byte, err error) {
	if der, err = signing.GenerateKey(); err == nil {
		key, err = signing.ParseKey(der)
	}
	return key, der, err
}
