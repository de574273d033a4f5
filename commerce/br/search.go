package br

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// fillers are the words that say nothing of a product. "sem" is not one.
var fillers = []string{"a", "as", "o", "os", "e", "de", "da", "das", "do", "dos", "em", "com", "para", "um", "uma"}

// SearchWords splits a search into its words, in lower case, each once and in the
// order typed. Fillers such as "de" count only where there is nothing else.
//
// Gateway only.
func SearchWords(text string) (words []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(norm.NFC.String(text)), isPunctuation) {
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	telling := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(fillers, Fold(word)) })
	if len(telling) == 0 {
		return words
	}
	return telling
}

func isPunctuation(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
