package regex

import (
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/pgerr"
)

var escapedClasses = map[rune]string{
	'd': "[:digit:]", 's': "[:space:]", 'w': "[:word:]", 'D': "[:^digit:]", 'S': "[:^space:]", 'W': "[:^word:]",
}

// escape reads what follows a backslash: a character, or a class.
func (t *translator) escape() (c rune, class string) {
	if t.rest != "" && chars.IsDigit(t.rest[0]) {
		return t.octal(), ""
	}
	if t.rest == "" || t.rest == "c" {
		t.fail(errBadEscape)
	}
	c = t.next()
	if class = escapedClasses[c]; class != "" || c == '_' || !isWordChar(c) {
		return c, class
	}
	if i := strings.IndexRune("abBefnrtv", c); i >= 0 {
		return rune("\a\b\\\x1b\f\n\r\t\v"[i]), ""
	}
	if c == 'c' {
		return t.next() & 0x1f, ""
	}
	if i := strings.IndexRune("xuU", c); i >= 0 {
		if value, count := t.digits(16, [...]int{255, 4, 8}[i]); count >= [...]int{1, 4, 8}[i] {
			return rune(value), ""
		}
	}
	t.fail(errBadEscape)
	return 0, ""
}

func (t *translator) octal() rune {
	limit := 3
	if t.rest[0] > '3' {
		limit = 2
	}
	_, namesGroup := t.groupNumber()
	value, count := t.digits(8, limit)
	if namesGroup || count == 0 {
		t.fail(errBadEscape)
	}
	return rune(value)
}

func (t *translator) bracket() fragment {
	set, isWord := []byte("["), true
	if t.accept("^") {
		if set, isWord = append(set, '^'), false; t.lineDot {
			set = append(set, `\n`...)
		}
	}
	for first := true; t.err == nil && (first || !t.accept("]")); first = false {
		low, class := t.bracketItem()
		high := low
		if t.atRange() {
			t.next()
			var highClass string
			if high, highClass = t.bracketItem(); class != "" || highClass != "" || high < low || t.atRange() {
				t.fail(errBadRange)
			}
		}
		if class != "" {
			set, isWord = append(set, t.members(class)...), isWord && isWordClass(class)
			continue
		}
		set = t.appendRange(set, low, high)
		for c := low; c <= high && isWord; c++ {
			isWord = isWordChar(c)
		}
	}
	return wordIf(string(set)+"]", isWord)
}

func (t *translator) atRange() bool { return len(t.rest) > 1 && t.rest[0] == '-' && t.rest[1] != ']' }

func (t *translator) bracketItem() (c rune, class string) {
	switch {
	case t.rest == "":
		t.fail(errOpenBracket)
	case t.accept("[:"):
		name := t.until(":]")
		if !chars.HasWord("alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit", name) {
			t.fail(invalidRegexp("invalid character class"))
		}
		if t.fold && (name == "lower" || name == "upper") {
			name = "alpha"
		}
		return 0, "[:" + name + ":]"
	case t.accept("[."):
		return t.element(".]"), ""
	case t.accept("[="):
		return t.element("=]"), ""
	case t.accept(`\`):
		return t.escape()
	}
	return t.next(), ""
}

func (t *translator) until(end string) (text string) {
	var found bool
	if text, t.rest, found = strings.Cut(t.rest, end); !found {
		t.fail(errOpenBracket)
	}
	return text
}

func (t *translator) element(end string) rune {
	name := t.until(end)
	c, size := utf8.DecodeRuneInString(name)
	if size != len(name) || size == 0 {
		t.fail(pgerr.Unsupported("a named collating element in a regular expression"))
	}
	return c
}

func (t *translator) appendRange(set []byte, low, high rune) []byte {
	switch set = appendSpan(set, low, high); {
	case !t.fold:
		return set
	case t.alphabet != collation.ASCII:
		return appendOtherCases(set, low, high)
	}
	return appendSpan(appendSpan(set, max(low, 'a')-0x20, min(high, 'z')-0x20), max(low, 'A')+0x20, min(high, 'Z')+0x20)
}
