package importer

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/infer"
)

// jsonValues is what a key's values have been.
type jsonValues struct {
	// first has for each kind the line of its first value, or zero.
	first [datum.JSONObject + 1]int64
	// strings is the evidence of how they are spelled, and blank says that one is empty.
	strings *infer.Column
	blank   bool
	// words says that some string is not the name of a number, as "NaN" is.
	words  bool
	number numberClass
	// beyondText is the line of the first value with an escape that no text can hold.
	beyondText int64
}

// numberClass is the least that holds some numbers.
type numberClass uint8

const (
	fitsBigint numberClass = iota
	longInteger
	decimalNumber
	beyondNumeric
)

func (v *jsonValues) add(m *jsonMember, line int64) {
	value := datum.JSON(m.value)
	kind := value.Kind()
	if v.first[kind] == 0 {
		v.first[kind] = line
	}
	if (m.escaped || !kind.IsScalar()) && v.beyondText == 0 {
		if _, err := value.Checked(); err != nil {
			v.beyondText = line
		}
	}
	switch kind {
	case datum.JSONNumber:
		v.number = max(v.number, classOfNumber(value))
	case datum.JSONString:
		text := m.text
		v.strings.Add(text, line)
		v.blank = v.blank || len(bytes.TrimSpace(text)) == 0
		v.words = v.words || !slices.Contains(nonFinite[:], string(text))
	}
}

func classOfNumber(text []byte) numberClass {
	const digitsOfAnyBigint, digitsOfAnyNumeric = 18, 1000
	whole, exponent := true, false
	for _, c := range text {
		if c == '.' || c > '9' {
			whole, exponent = false, exponent || c|0x20 == 'e'
		}
	}
	if exponent || len(text) > digitsOfAnyNumeric {
		if _, err := datum.ParseNumeric(text); err != nil {
			return beyondNumeric
		}
	}
	if !whole {
		return decimalNumber
	}
	if len(text) > digitsOfAnyBigint {
		if _, err := strconv.ParseInt(string(text), 10, 64); err != nil {
			return longInteger
		}
	}
	return fitsBigint
}

// decide returns the narrowest type that keeps all the values, or none if all are null.
func (v *jsonValues) decide() (typ, reason string) {
	var kinds []datum.JSONKind
	for kind := datum.JSONString; kind <= datum.JSONObject; kind++ {
		if v.first[kind] != 0 {
			kinds = append(kinds, kind)
		}
	}
	switch {
	case len(kinds) == 0:
		return "", "only nulls"
	case v.beyondText != 0:
		return "json", "line " + strconv.FormatInt(v.beyondText, 10) + ` has \u0000 or half a surrogate pair, which only json can hold`
	case !kinds[len(kinds)-1].IsScalar():
		return "jsonb", v.describe(kinds)
	case slices.Equal(kinds, []datum.JSONKind{datum.JSONString, datum.JSONNumber}) && !v.words && v.number != beyondNumeric:
		return "numeric", "numbers, with NaN or infinities"
	case len(kinds) > 1:
		return "text", v.describe(kinds)
	case kinds[0] == datum.JSONBoolean:
		return "boolean", "true and false"
	case kinds[0] == datum.JSONNumber:
		return numberTypes[v.number].typ, numberTypes[v.number].reason
	}
	return "text", "strings"
}

// column leaves the type to package infer where all values are strings that hold dates or
// UUIDs. Other strings stay text, since JSON has its own numbers, booleans and null.
func (v *jsonValues) column(key string) column {
	c := column{header: key}
	c.typ, c.reason = v.decide()
	others := slices.ContainsFunc(v.first[datum.JSONNumber:], func(line int64) bool { return line != 0 })
	if family := v.strings.Family(); !others && !v.blank && (family == infer.Moment || family == infer.UUID) {
		c.evidence = v.strings
	}
	return c
}

var numberTypes = [...]struct{ typ, reason string }{
	fitsBigint:    {"bigint", "whole numbers"},
	longInteger:   {"numeric", "whole numbers beyond 64 bits"},
	decimalNumber: {"numeric", "decimal numbers"},
	beyondNumeric: {"text", "numbers beyond the range of numeric"},
}

// describe names some kinds, and if they are several the line where each starts.
func (v *jsonValues) describe(kinds []datum.JSONKind) string {
	if len(kinds) == 1 {
		return kinds[0].String() + "s"
	}
	var parts []string
	for _, kind := range kinds {
		parts = append(parts, kind.String()+"s (line "+strconv.FormatInt(v.first[kind], 10)+")")
	}
	return "a mix of " + strings.Join(parts, " and ")
}
