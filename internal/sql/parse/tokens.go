package parse

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
)

// Token is a piece of procedural code, which embeds SQL and is cut up as SQL is. The
// zero Token stands for the end of the input.
type Token struct{ token }

// pairs are the symbols of two characters that procedural code tells apart.
var pairs = []string{":=", "::", "..", "<<", ">>", "=>"}

// Tokens returns the tokens of source, without its comments.
func Tokens(source string) []Token {
	var tokens []Token
	l := lexer{src: source}
	for t := l.next(); t.kind != endOfInput; t = l.next() {
		end := l.pos
		switch {
		case t.kind == comment:
			continue
		case t.kind == symbol && end < len(source) && slices.Contains(pairs, source[t.start:end+1]):
			end++
		case chars.IsDigit(t.text[0]) && strings.Contains(t.text, ".."):
			end = t.start + strings.Index(t.text, "..")
		}
		t.text, l.pos = source[t.start:end], end
		tokens = append(tokens, Token{t})
	}
	return tokens
}

// Text returns the token as it is written.
func (t Token) Text() string { return t.text }

// Span returns the offsets at which the token starts and ends.
func (t Token) Span() (start, end int) { return t.start, t.start + len(t.text) }

// Is reports whether t is one of some symbols and lower-case keywords.
func (t Token) Is(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return t.isWord(text) || t.kind == symbol && t.text == text })
}

// IsString reports whether t is a string constant.
func (t Token) IsString() bool { return t.kind == literal && !chars.IsDigit(t.text[0]) }

// Name returns the identifier that t spells, or $n for a parameter. It is empty for
// any other token.
func (t Token) Name() string {
	var name string
	switch t.kind {
	case word, parameter:
		name = strings.Map(lowerLetter, t.text)
	case quotedName:
		name = strings.ReplaceAll(strings.TrimSuffix(t.text[1:], `"`), `""`, `"`)
	}
	for len(name) > maxName {
		_, size := utf8.DecodeLastRuneInString(name)
		name = name[:len(name)-size]
	}
	return name
}

func lowerLetter(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}
