package regex

import (
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/barge/barge/internal/collation"
)

// The classes, cases and word boundaries of package regexp stop at ASCII. This file
// spells them out for the collations that go further.

type classKey struct {
	collation.Alphabet
	class string
}

// classRanges has the text of each classKey that has been used.
var classRanges sync.Map

// members rewrites a class such as [:alpha:] or [:^digit:] for use inside brackets.
func (t *translator) members(class string) string {
	name, negated := strings.CutPrefix(strings.Trim(class, "[:]"), "^")
	has := t.alphabet.Class(name)
	if has == nil {
		return class
	}
	// Each use is thousands of bytes, for which the size of the source is no measure.
	const maxClasses = 1000
	if t.classes++; t.classes > maxClasses {
		t.fail(errTooComplex)
	}
	key := classKey{t.alphabet, class}
	if text, ok := classRanges.Load(key); ok {
		return text.(string)
	}
	var set []byte
	for c := rune(0); c <= utf8.MaxRune; c++ {
		low := c
		for c <= utf8.MaxRune && has(c) != negated {
			c++
		}
		set = appendSpan(set, low, c-1)
	}
	classRanges.Store(key, string(set))
	return string(set)
}

func appendSpan(set []byte, low, high rune) []byte {
	if low > high {
		return set
	}
	set = strconv.AppendInt(append(set, `\x{`...), int64(min(low, utf8.MaxRune)), 16)
	return append(strconv.AppendInt(append(set, `}-\x{`...), int64(min(high, utf8.MaxRune)), 16), '}')
}

// appendOtherCases adds the upper and lower cases of a range that are outside it.
func appendOtherCases(set []byte, low, high rune) []byte {
	for _, cased := range unicode.CaseRanges {
		for c := max(low, rune(cased.Lo)); c <= min(high, rune(cased.Hi)); c++ {
			for _, other := range [...]rune{unicode.ToLower(c), unicode.ToUpper(c)} {
				if other < low || other > high {
					set = appendSpan(set, other, other)
				}
			}
		}
	}
	return set
}

// wordEdge translates a constraint on words, if there is one and \b cannot express it.
func (t *translator) wordEdge() (text string, ok bool) {
	if t.alphabet == collation.ASCII {
		return "", false
	}
	between := func(wordBefore, wordAfter bool) string {
		word := "[" + t.members("[:word:]") + "]"
		return t.require(condition{text: word, behind: true, negative: !wordBefore}).text + t.require(condition{text: word, negative: !wordAfter}).text
	}
	switch {
	case t.accept(`\m`) || t.accept("[[:<:]]"):
		return between(false, true), true
	case t.accept(`\M`) || t.accept("[[:>:]]"):
		return between(true, false), true
	case t.accept(`\y`):
		return "(?:" + between(false, true) + "|" + between(true, false) + ")", true
	case t.accept(`\Y`):
		return "(?:" + between(true, true) + "|" + between(false, false) + ")", true
	}
	return "", false
}
