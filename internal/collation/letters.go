package collation

import (
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/transform"

	"github.com/barge/barge/sqltype"
)

// Alphabet is what a collation takes for letters, digits and punctuation.
type Alphabet uint8

// The alphabets.
const (
	// ASCII gives no other character a class or a case.
	ASCII Alphabet = iota
	// Posix knows all letters but only the ten digits, and takes symbols for punctuation.
	Posix
	// Unicode follows the general categories.
	Unicode
)

// AlphabetOf returns the alphabet of a collation.
func AlphabetOf(c sqltype.Collation) Alphabet {
	switch c &^= defaultFlag; {
	case c == cUTF8 || c == libcUTF8:
		return Posix
	case c == unicodeFast || c == root:
		return Unicode
	case c < firstLocale:
		return ASCII
	}
	return [...]Alphabet{icuStyle: Unicode, libcStyle: Posix, encodedStyle: Posix, orderOnly: ASCII}[c&(1<<regionShift-1)]
}

func (a Alphabet) isLetter(r rune) bool {
	return unicode.IsLetter(r) || a == Posix && unicode.In(r, unicode.Nl, unicode.Other_Alphabetic)
}

func (a Alphabet) isDigit(r rune) bool {
	return unicode.IsDigit(r) && (a == Unicode || r < utf8.RuneSelf)
}

func (a Alphabet) isAlnum(r rune) bool { return a.isLetter(r) || a.isDigit(r) }

func isVisible(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Cf)
}

// Class returns the test of a class of regular expressions, such as alpha. It returns
// nil if the class has just its ASCII members.
func (a Alphabet) Class(name string) func(rune) bool {
	if a == ASCII {
		return nil
	}
	switch name {
	case "alpha":
		return a.isLetter
	case "digit":
		return a.isDigit
	case "alnum":
		return a.isAlnum
	case "word":
		return func(r rune) bool { return r == '_' || a.isAlnum(r) }
	case "upper":
		return unicode.IsUpper
	case "lower":
		return unicode.IsLower
	case "space":
		return unicode.IsSpace
	case "punct":
		return func(r rune) bool { return unicode.IsPunct(r) || a == Posix && unicode.IsSymbol(r) }
	case "graph":
		return isVisible
	case "print":
		return func(r rune) bool { return isVisible(r) || unicode.Is(unicode.Zs, r) }
	}
	return nil
}

// Case is a form of letters.
type Case uint8

// The cases. Title is upper case at the start of each word and lower case elsewhere.
const (
	Lower Case = iota
	Upper
	Title
	Folded
)

// Mapping appends a string in another case. It is safe for concurrent use.
type Mapping func(dst, s []byte) []byte

type mappingKey struct {
	sqltype.Collation
	Case
}

// mappings has the Mapping for each mappingKey that has been used.
var mappings sync.Map

// MappingTo returns nil if only ASCII letters have a case under c.
func MappingTo(to Case, c sqltype.Collation) Mapping {
	if AlphabetOf(c) == ASCII {
		return nil
	}
	key := mappingKey{c &^ defaultFlag, to}
	m, ok := mappings.Load(key)
	if !ok {
		m, _ = mappings.LoadOrStore(key, newMapping(to, key.Collation))
	}
	return m.(Mapping)
}

func newMapping(to Case, c sqltype.Collation) Mapping {
	l := locale{language: "und"}
	if c >= firstLocale {
		l = localeOf(c)
	}
	switch {
	case c == cUTF8 && to == Folded:
		return func(dst, s []byte) []byte { return simpleMapping(Lower, nil)(dst, simpleMapping(Upper, nil)(nil, s)) }
	case c == unicodeFast && to == Title:
		return byWord(fullMapping(Title, l))
	case AlphabetOf(c) == Unicode:
		return fullMapping(to, l)
	case slices.Contains([]string{"tr", "az"}, l.language):
		return simpleMapping(to, unicode.TurkishCase)
	}
	return simpleMapping(to, nil)
}

// simpleMapping gives one character for each.
func simpleMapping(to Case, special unicode.SpecialCase) Mapping {
	return func(dst, s []byte) []byte {
		inWord := false
		for len(s) > 0 {
			r, size := utf8.DecodeRune(s)
			if s = s[size:]; to == Upper || to == Title && !inWord {
				r = special.ToUpper(r)
			} else {
				r = special.ToLower(r)
			}
			dst, inWord = utf8.AppendRune(dst, r), to == Title && Posix.isAlnum(r)
		}
		return dst
	}
}

// fullMapping knows that ß is SS in upper case, and that sigma has a form for the end of a word.
func fullMapping(to Case, l locale) Mapping {
	casers := sync.Pool{New: func() any {
		switch to {
		case Lower:
			return new(cases.Lower(l.tag()))
		case Upper:
			return new(cases.Upper(l.tag()))
		case Title:
			return new(cases.Title(l.tag()))
		}
		return new(cases.Fold())
	}}
	return func(dst, s []byte) []byte {
		caser := casers.Get().(*cases.Caser)
		// A caser fails only for want of room, which Append makes.
		dst, _, _ = transform.Append(caser, slices.Grow(dst, len(s)), s)
		casers.Put(caser)
		return dst
	}
}

// byWord applies a mapping to each run of letters and digits.
func byWord(m Mapping) Mapping {
	return func(dst, s []byte) []byte {
		start := 0
		for at := 0; at < len(s); {
			r, size := utf8.DecodeRune(s[at:])
			if at += size; at == len(s) || !Unicode.isAlnum(r) {
				dst, start = m(dst, s[start:at]), at
			}
		}
		return dst
	}
}
