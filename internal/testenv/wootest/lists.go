package wootest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

func each[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, member := range list {
		converted[i] = convert(member)
	}
	return converted
}

func where[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(member T) bool { return !keep(member) })
}

func first[T any](list []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(list, wanted); i >= 0 {
		return list[i]
	}
	return nil
}

func newestFirst[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}

func pageOf[T any](r *request, list []T) []T {
	page, _ := strconv.Atoi(cmp.Or(r.query.Get("page"), "1"))
	size, _ := strconv.Atoi(cmp.Or(r.query.Get("per_page"), "10"))
	return list[min((page-1)*size, len(list)):min(page*size, len(list))]
}

// lets reports whether a filter that lists values lets one through.
func (r *request) lets(filter, value string) bool {
	return r.query.Get(filter) == "" || slices.Contains(strings.Split(r.query.Get(filter), ","), value)
}

// hundredths reads "39.90".
func hundredths(text string) int {
	number, _ := decimal.NewFromString(text)
	return int(number.Shift(2).IntPart())
}

func reais(centavos int) string { return decimal.New(int64(centavos), -2).StringFixed(2) }

var itoa = strconv.Itoa

type field struct {
	Key   string `json:"key"`
	Value any    `json:"value"`
}

func valueOf(fields []field, key string) string {
	for _, f := range fields {
		if text, _ := f.Value.(string); f.Key == key {
			return text
		}
	}
	return ""
}
