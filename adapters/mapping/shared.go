package mapping

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/caddybcp/caddy-bcp/host"
	"github.com/caddybcp/caddy-bcp/internal/mapping/expression"
	"github.com/caddybcp/caddy-bcp/internal/mapping/source"
)

// text is what follows from a mapping's text alone, which all shops with that text share.
// Settings, secrets, sessions and clients are each shop's own.
type text struct {
	// file is only ever forked.
	file *source.File

	loading     sync.Mutex
	expressions expression.Shared
}

// textKey has the name too, since errors tell it.
type textKey struct {
	name   string
	digest [sha256.Size]byte
}

// These bound what tenants' own mappings can keep in memory.
const (
	sharedTexts   = 32
	maxSharedText = 128 << 10
)

var recentTexts, _ = lru.New[textKey, *text](sharedTexts) // It only refuses a size below one.

// read parses the mapping's file, unless another shop has lately had the same.
func (cfg Config) read(h host.Host) (*text, error) {
	name, content, err := cfg.content(h)
	if err != nil {
		return nil, err
	}
	key := textKey{name, sha256.Sum256(content)}
	if known, ok := recentTexts.Get(key); ok {
		return known, nil
	}
	file, err := source.Parse(name, content)
	if err == nil {
		err = extend(file)
	}
	if err != nil {
		return nil, err
	}
	file.Finish()
	parsed := &text{file: file}
	if len(content) <= maxSharedText {
		recentTexts.Add(key, parsed)
	}
	return parsed, nil
}

func (cfg Config) content(h host.Host) (name string, content []byte, err error) {
	switch {
	case (cfg.File == "") == (cfg.Preset == ""):
		return "", nil, errors.New("a mapping needs either a file or a preset")
	case cfg.Preset != "":
		content, err = PresetSource(cfg.Preset)
		return presetFile(cfg.Preset), content, err
	}
	if content, err = h.ReadFile(cfg.File); err != nil {
		return "", nil, fmt.Errorf("reading the mapping: %w", err)
	}
	return cfg.File, content, nil
}
