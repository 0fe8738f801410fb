package parse

import (
	"math"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/chars"
)

// LiteralKind is the type that a literal has by itself.
type LiteralKind byte

// The kinds of literal that can be lifted.
const (
	StringLiteral  LiteralKind = 's'
	IntegerLiteral LiteralKind = 'i'
	BigintLiteral  LiteralKind = 'b'
	NumericLiteral LiteralKind = 'n'
)

// A Literal is a constant that has been lifted out of a statement.
type Literal struct {
	Kind LiteralKind
	// Text is the value, without quotes.
	Text string
}

// Shape is a statement with parameters in place of the literals that typically change from
// one run to the next: what a condition equals, what SET assigns or adds, and a row of VALUES.
//
// It is found from tokens alone, so it may not even be valid. Whether it means what the
// statement does can only be told once it has been bound.
type Shape struct {
	// Key is the text with parameters, a zero byte, and the kind of each literal.
	Key      []byte
	Literals []Literal
}

// Text returns the statement with parameters.
func (s *Shape) Text() string { return string(s.Key[:len(s.Key)-len(s.Literals)-1]) }

type clause uint8

const (
	inHead clause = iota
	inCondition
	inAssignments
	inRow
	inTail
)

// Lift makes s the shape of sql, and reports whether there is any literal in it.
func (s *Shape) Lift(sql string) bool {
	s.Key, s.Literals = s.Key[:0], s.Literals[:0]
	l := lexer{src: sql}
	previous := l.next()
	for previous.kind == comment {
		previous = l.next()
	}
	if !previous.isWord("select") && !previous.isWord("update") && !previous.isWord("insert") && !previous.isWord("delete") {
		return false
	}
	in, copied := inHead, 0
	for t := l.next(); t.kind != endOfInput; previous, t = t, l.next() {
		switch {
		case t.kind == parameter:
			return false
		case t.kind == word || t.is(')'):
			in = in.after(t)
		case in.lifts(previous, sql):
			if found, ok := l.literalAt(t); ok {
				s.Literals = append(s.Literals, found)
				s.Key = append(append(s.Key, sql[copied:t.start]...), '$')
				s.Key = append(strconv.AppendInt(s.Key, int64(len(s.Literals)), 10), ' ')
				t.kind, copied = literal, l.pos
			}
		}
	}
	s.Key = append(append(s.Key, sql[copied:]...), 0)
	for _, found := range s.Literals {
		s.Key = append(s.Key, byte(found.Kind))
	}
	return len(s.Literals) > 0
}

func (c clause) after(t token) clause {
	switch {
	case c == inTail, c == inRow && t.is(')'):
		return inTail
	case t.isWord("where"):
		return inCondition
	case c != inHead:
	case t.isWord("set"):
		return inAssignments
	case t.isWord("values"):
		return inRow
	}
	if t.isWord("returning") || t.isWord("group") || t.isWord("order") {
		return inTail
	}
	return c
}

// lifts reports whether a literal is wanted after a token of sql.
func (c clause) lifts(t token, sql string) bool {
	if c == inRow {
		return t.is('(') || t.is(',')
	}
	wanted := t.is('=') && (c == inCondition || c == inAssignments) || (t.is('+') || t.is('-')) && c == inAssignments
	return wanted && strings.IndexByte(operatorChars, sql[t.start-1]) < 0
}

// literalAt reads the plain string or decimal number that starts with the last token, which
// may be its sign.
func (l *lexer) literalAt(t token) (Literal, bool) {
	if t.text[0] == '\'' && len(t.text) > 1 && strings.Count(t.text, "'")%2 == 0 {
		return Literal{StringLiteral, strings.ReplaceAll(t.text[1:len(t.text)-1], "''", "'")}, true
	}
	ahead := *l
	if t.is('-') && chars.IsDigit(l.peek(0)) {
		ahead.next()
	}
	text := l.src[t.start:ahead.pos]
	whole, fraction, pointed := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	// Read as a float, a zero would keep its sign.
	if !allDigits(whole) || pointed && !allDigits(fraction) || text[0] == '-' && strings.Trim(text, "-0.") == "" {
		return Literal{}, false
	}
	*l = ahead
	if pointed {
		return Literal{NumericLiteral, text}, true
	}
	switch n, err := strconv.ParseInt(text, 10, 64); {
	case err != nil:
		return Literal{NumericLiteral, text}, true
	case n < math.MinInt32 || n > math.MaxInt32:
		return Literal{BigintLiteral, text}, true
	}
	return Literal{IntegerLiteral, text}, true
}

func allDigits(s string) bool {
	l := lexer{src: s}
	l.skip(chars.IsDigit)
	return s != "" && l.pos == len(s)
}
