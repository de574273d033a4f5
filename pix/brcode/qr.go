package brcode

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"strings"

	"github.com/boombuler/barcode/qr"
	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// quietZone is the light margin, in modules, that the QR standard asks for.
	quietZone       = 4
	pixelsPerModule = 6
)

// drawn has the latest pictures. Drawing one takes milliseconds, and an agent that
// waits for a payment asks for the same one with every read.
var drawn, _ = lru.New[string, []byte](1024) // it fails only for a size below one

// PNG draws a code that passes [Check] as a black and white QR code, margin
// included. A usual code gives about 350 pixels a side and 1 KB.
//
// Gateway only.
func PNG(code string) ([]byte, error) {
	if file, known := drawn.Get(code); known {
		return bytes.Clone(file), nil
	}
	s, err := newSymbol(code)
	if err != nil {
		return nil, err
	}
	side := s.side() * pixelsPerModule
	picture := image.NewPaletted(image.Rect(0, 0, side, side), color.Palette{color.White, color.Black})
	for y := range side {
		for x := range side {
			if s.dark(x/pixelsPerModule, y/pixelsPerModule) {
				picture.SetColorIndex(x, y, 1)
			}
		}
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return nil, fmt.Errorf("encoding the QR code: %w", err)
	}
	drawn.Add(code, bytes.Clone(file.Bytes()))
	return file.Bytes(), nil
}

// Text draws a code that passes [Check] as a QR code in half-block characters,
// two rows to a line. The blocks are the light modules, which suits a terminal
// with light text on a dark background.
//
// Gateway only.
func Text(code string) (string, error) {
	s, err := newSymbol(code)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for y := 0; y < s.side(); y += 2 {
		for x := range s.side() {
			switch upper, lower := s.dark(x, y), s.dark(x, y+1); {
			case upper && lower:
				text.WriteRune(' ')
			case upper:
				text.WriteRune('▄')
			case lower:
				text.WriteRune('▀')
			default:
				text.WriteRune('█')
			}
		}
		text.WriteByte('\n')
	}
	return text.String(), nil
}

// symbol is a QR code with its quiet zone, measured in modules.
type symbol struct{ modules image.Image }

func newSymbol(code string) (symbol, error) {
	if err := Check(code); err != nil {
		return symbol{}, err
	}
	modules, err := qr.Encode(code, qr.M, qr.Unicode)
	if err != nil {
		// The library's error may quote the code.
		return symbol{}, errors.New("the BR Code is too long for a QR code")
	}
	return symbol{modules}, nil
}

func (s symbol) side() int { return s.modules.Bounds().Dx() + 2*quietZone }

func (s symbol) dark(x, y int) bool {
	at := image.Pt(x-quietZone, y-quietZone)
	if !at.In(s.modules.Bounds()) {
		return false
	}
	red, _, _, _ := s.modules.At(at.X, at.Y).RGBA()
	return red == 0
}
