package parse

import (
	"strings"

	"github.com/barge/barge/internal/chars"
)

const (
	spaces        = " \t\n\r\f\v"
	operatorChars = "+-*/<>=~!@#%^&|`?:"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	word
	quotedName
	literal
	parameter
	comment
	// symbol is one character of an operator or of punctuation.
	symbol
)

type token struct {
	kind  tokenKind
	start int
	text  string
}

func (t token) is(c byte) bool { return t.kind == symbol && t.text[0] == c }

// isWord compares with a lower-case keyword.
func (t token) isWord(keyword string) bool {
	return t.kind == word && len(t.text) == len(keyword) && strings.EqualFold(t.text, keyword)
}

// lexer finds where tokens begin and end. It leaves malformed ones for the
// parser to report: an unterminated quote or comment runs to the end.
type lexer struct {
	src string
	pos int
}

func isLetter(c byte) bool { return chars.IsAlpha(c) || c == '_' || c >= 0x80 }

func isTagPart(c byte) bool    { return isLetter(c) || chars.IsDigit(c) }
func isWordPart(c byte) bool   { return isTagPart(c) || c == '$' }
func isNumberPart(c byte) bool { return isTagPart(c) || c == '.' }
func isInLine(c byte) bool     { return c != '\n' && c != '\r' }

// peek returns the byte n places ahead, or zero past the end.
func (l *lexer) peek(n int) byte {
	if l.pos+n < len(l.src) {
		return l.src[l.pos+n]
	}
	return 0
}

func (l *lexer) skip(match func(byte) bool) {
	for l.pos < len(l.src) && match(l.src[l.pos]) {
		l.pos++
	}
}

func (l *lexer) next() token {
	l.skip(chars.IsSpace)
	start := l.pos
	kind := l.scan()
	l.pos = min(l.pos, len(l.src))
	return token{kind, start, l.src[start:l.pos]}
}

func (l *lexer) scan() tokenKind {
	switch c := l.peek(0); {
	case l.pos == len(l.src):
		return endOfInput
	case c|0x20 == 'e' && l.peek(1) == '\'':
		l.pos++
		for l.quoted(true); l.continues(); {
			l.quoted(true)
		}
		return literal
	case isLetter(c):
		l.skip(isWordPart)
		return word
	case chars.IsDigit(c):
		l.skip(isNumberPart)
		return literal
	case c == '\'':
		l.quoted(false)
		return literal
	case c == '"':
		l.quoted(false)
		return quotedName
	case c == '$':
		return l.dollar()
	case c == '-' && l.peek(1) == '-':
		l.skip(isInLine)
		return comment
	case c == '/' && l.peek(1) == '*':
		l.blockComment()
		return comment
	}
	l.pos++
	return symbol
}

func (l *lexer) quoted(backslashes bool) {
	quote := l.src[l.pos]
	for l.pos++; l.pos < len(l.src); l.pos++ {
		switch c := l.src[l.pos]; {
		case c == quote && l.peek(1) != quote:
			l.pos++
			return
		case c == quote, c == '\\' && backslashes:
			l.pos++
		}
	}
}

// continues moves to the next piece of a string that goes on in a later line.
func (l *lexer) continues() bool {
	ahead := *l
	for ahead.skip(chars.IsSpace); ahead.peek(0) == '-' && ahead.peek(1) == '-'; ahead.skip(chars.IsSpace) {
		ahead.skip(isInLine)
	}
	if ahead.peek(0) != '\'' || !strings.ContainsAny(l.src[l.pos:ahead.pos], "\r\n") {
		return false
	}
	*l = ahead
	return true
}

func (l *lexer) dollar() tokenKind {
	start := l.pos
	l.pos++
	if chars.IsDigit(l.peek(0)) {
		l.skip(isTagPart)
		return parameter
	}
	if l.skip(isTagPart); l.peek(0) != '$' {
		l.pos = start + 1
		return symbol
	}
	l.pos++
	tag := l.src[start:l.pos]
	if n := strings.Index(l.src[l.pos:], tag); n >= 0 {
		l.pos += n + len(tag)
	} else {
		l.pos = len(l.src)
	}
	return literal
}

func (l *lexer) blockComment() {
	for depth := 0; l.pos < len(l.src); {
		switch {
		case l.peek(0) == '/' && l.peek(1) == '*':
			l.pos += 2
			depth++
		case l.peek(0) == '*' && l.peek(1) == '/':
			l.pos += 2
			if depth--; depth == 0 {
				return
			}
		default:
			l.pos++
		}
	}
}

func opensBody(previous, t token) bool { return t.isWord("atomic") && previous.isWord("begin") }

func closesBody(previous, t token) bool {
	return t.isWord("end") && (previous.is(';') || previous.isWord("atomic"))
}
