package agent

import (
	"encoding/pem"
	"errors"
	"fmt"
	"os"

	"github.com/caddybcp/caddy-bcp/internal/newfile"
	"github.com/caddybcp/caddy-bcp/internal/signing"
)

const pemType = "PRIVATE KEY"

// KeepKey reads the key in a PEM file, or makes both if there is no such file.
func KeepKey(path string) (key *signing.Key, made bool, err error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		key, der, err := newKey()
		if err != nil {
			return nil, false, err
		}
		return key, true, newfile.Write(path, pem.EncodeToMemory(&pem.Block{Type: pemType, Bytes: der}), 0o600)
	}
	if err != nil {
		return nil, false, err
	}
	block, _ := pem.Decode(content)
	if block == nil || block.Type != pemType {
		return nil, false, fmt.Errorf("%s is not a private key in PEM (PKCS #8); name a file that does not exist to have one made", path)
	}
	if key, err = signing.ParseKey(block.Bytes); err != nil {
		return nil, false, fmt.Errorf("%s: %w", path, err)
	}
	return key, false, nil
}

func newKey() (key *signing.Key, der []byte, err error) {
	if der, err = signing.GenerateKey(); err == nil {
		key, err = signing.ParseKey(der)
	}
	return key, der, err
}
