// Package setup turns a merchant's answers into a first Caddyfile.
package setup

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Answers are those given beforehand, each by the flag of its name. An empty one
// is asked for.
type Answers struct {
	URL, Seller, CNPJ       string
	Shop, Mapping, ShopURL  string
	Pix, Front, Storefront  string
	ShopSetting, PixSetting []string // Each is NAME=VALUE.
}

// Wizard asks the questions.
type Wizard struct {
	In  io.Reader
	Out io.Writer
	// Quote writes text as one token that Caddy reads back unchanged, or says why
	// it cannot.
	Quote func(text string) (string, error)
}

// Plan is a Caddyfile, and what it needs before it can run.
type Plan struct {
	Caddyfile []byte `json:"-"`
	// Path is where it is to be written.
	Path string `json:"caddyfile"`
	URL  string `json:"url"`
	Shop string `json:"shop"`
	Pix  string `json:"pix"`
	// Variables are those of the environment.
	Variables []Need   `json:"variables"`
	Files     []Need   `json:"files"`
	Notes     []string `json:"notes"`
	// Next are the commands to run, in order.
	Next []string `json:"next"`
}

// Need is something that the merchant has to provide.
type Need struct {
	Name    string `json:"name"`
	Meaning string `json:"meaning"`
}

// Plan asks for what the answers lack. It writes no file.
func (w Wizard) Plan(answers Answers, path string) (Plan, error) {
	path, err := freePath(path)
	if err != nil {
		return Plan{}, err
	}
	// A file of answers may come from Notepad or PowerShell, in UTF-16 too.
	lines := bufio.NewScanner(transform.NewReader(w.In, unicode.BOMOverride(transform.Nop)))
	s := &site{interview: interview{lines: lines, out: w.Out}, answers: answers, quote: w.Quote, plan: Plan{Path: path}}
	for _, step := range []func() error{
		s.askURL, s.askSeller, s.askShop, s.askShopURL, s.askPix, s.askShopSettings, s.askPixSettings, s.askStorefront, s.render,
	} {
		if err := step(); err != nil {
			return Plan{}, err
		}
	}
	s.advise()
	return s.plan, nil
}

// freePath spares the merchant questions whose answers could not be saved.
func freePath(path string) (string, error) {
	path, err := filepath.Abs(cmp.Or(path, "Caddyfile"))
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(path); err == nil {
		return "", fmt.Errorf("%s exists, and nothing was written; name another file with --output", path)
	} else if !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return "", fmt.Errorf("the folder of --output: %w", err)
	}
	return path, nil
}
