package infer

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
)

// nullWords stand for NULL among typed values, in any case.
var nullWords = []string{"NA", "N/A", "#N/A", "N.A.", "<NA>", "NULL", "(null)", "None", "nil", "NaT", "-", "--", "–", "—", "?", "."}

func nullWord(v []byte, rules *Rules) int {
	if rules.NoNullWords {
		return -1
	}
	return slices.IndexFunc(nullWords, func(word string) bool { return is(v, word) })
}

// is compares without regard to case.
func is(v []byte, word string) bool { return len(v) == len(word) && bytes.EqualFold(v, []byte(word)) }

// trim drops white space, no-break spaces included.
func trim(v []byte) []byte {
	if n := len(v); n > 0 && v[0]-'!' < utf8.RuneSelf-'!' && v[n-1]-'!' < utf8.RuneSelf-'!' {
		return v
	}
	return bytes.TrimSpace(v)
}

// parseSpecial returns PostgreSQL's spelling of NaN or an infinity.
func parseSpecial(v []byte) (string, traits) {
	unsigned := bytes.TrimPrefix(bytes.TrimPrefix(v, []byte("-")), []byte("+"))
	switch {
	case is(v, "NaN"):
		return "NaN", notANumber
	case !is(unsigned, "inf") && !is(unsigned, "infinity"):
		return "", 0
	case v[0] == '-':
		return "-Infinity", infinite
	}
	return "Infinity", infinite
}

func parseBoolean(v []byte) (bool, traits) {
	switch {
	case is(v, "true"), is(v, "yes"):
		return true, truthWord
	case is(v, "false"), is(v, "no"):
		return false, truthWord
	case is(v, "t"), is(v, "y"):
		return true, trueLetter
	case is(v, "f"), is(v, "n"):
		return false, falseLetter
	}
	return false, 0
}

func isUUID(v []byte) bool {
	const shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
	if len(v) != len(shape) {
		return false
	}
	for i, b := range v {
		if isHex := chars.IsDigit(b) || (b|' ')-'a' < 6; isHex != (shape[i] == 'x') || !isHex && b != '-' {
			return false
		}
	}
	return true
}
