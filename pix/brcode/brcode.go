// Package brcode checks, builds and draws BR Codes: the "copia e cola" text of
// a Pix charge, which is also the content of its QR code.
//
// A code is a row of fields, each a two-digit id, a two-digit length in
// characters and a value. The last field is a checksum.
package brcode

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// checksumHeader is the id and length of the last field. The checksum covers it.
const checksumHeader = "6304"

// Check reports whether a code is whole: its fields are well formed and its
// checksum is right. It does not judge what the fields say, which differs from
// PSP to PSP. The error never quotes the code.
func Check(code string) error {
	if !utf8.ValidString(code) {
		return errors.New("the BR Code is not UTF-8")
	}
	fields, err := parse([]rune(code))
	if err != nil {
		return fmt.Errorf("the BR Code is malformed: %w", err)
	}
	for _, f := range fields {
		if !f.isTemplate() {
			continue
		}
		if _, err := parse(f.value); err != nil {
			return fmt.Errorf("the BR Code is malformed: inside field %02d, %w", f.id, err)
		}
	}
	if len(fields) == 0 || !fields[len(fields)-1].isChecksum() {
		return errors.New("the BR Code does not end in a checksum")
	}
	stated := string(fields[len(fields)-1].value)
	if !strings.EqualFold(stated, checksum(strings.TrimSuffix(code, stated))) {
		return errors.New("the BR Code has a wrong checksum")
	}
	return nil
}

type field struct {
	id    int
	value []rune
}

// isTemplate reports whether the value is itself a row of fields.
func (f field) isTemplate() bool {
	return (f.id >= 26 && f.id <= 51) || f.id == 62 || f.id == 64 || f.id >= 80
}

func (f field) isChecksum() bool { return f.id == 63 && len(f.value) == 4 }

func parse(text []rune) ([]field, error) {
	var fields []field
	for len(text) > 0 {
		if len(text) < 4 {
			return nil, errors.New("stray characters follow the last field")
		}
		id, idOK := twoDigits(text[0], text[1])
		length, lengthOK := twoDigits(text[2], text[3])
		if !idOK || !lengthOK {
			return nil, errors.New("a field does not start with four digits")
		}
		text = text[4:]
		if length > len(text) {
			return nil, fmt.Errorf("field %02d is cut short", id)
		}
		fields = append(fields, field{id: id, value: text[:length]})
		text = text[length:]
	}
	return fields, nil
}

// twoDigits is stricter than strconv, which would take "+2".
func twoDigits(tens, units rune) (int, bool) {
	return int(tens-'0')*10 + int(units-'0'), tens >= '0' && tens <= '9' && units >= '0' && units <= '9'
}

// checksum is CRC-16/CCITT-FALSE over the text's bytes, always as four digits.
func checksum(text string) string {
	crc := uint16(0xFFFF)
	for _, b := range []byte(text) {
		crc ^= uint16(b) << 8
		for range 8 {
			if crc&0x8000 != 0 {
				crc = crc<<1 ^ 0x1021
			} else {
				crc <<= 1
			}
		}
	}
	return fmt.Sprintf("%04X", crc)
}
