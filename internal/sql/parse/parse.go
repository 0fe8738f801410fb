// Package parse turns SQL text into the pg_query tree, with PostgreSQL's
// SQLSTATEs and positions.
//
// The grammar is oliphant's, which recurses without limit, backtracks and
// cannot be cancelled. So one lexical pass runs first and refuses input that
// would overflow the stack or take exponential time. Trees share subtrees and
// are read-only. The package has no state.
package parse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/oliphant/ast"
	"github.com/sqlc-dev/oliphant/parser"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// Statement is one parsed statement.
type Statement struct {
	Node *ast.Node
	// Text is this statement, and Source the whole input.
	Text, Source string
	// Notices report the identifiers that were cut short.
	Notices []*pgerr.Error

	added insertions
	claim *mem.Claim
}

// Position converts a node's location to the position of an error, which is
// zero if the location is unknown.
func (s *Statement) Position(location int32) int {
	if location < 0 {
		return 0
	}
	return position(s.Source, s.added.original(int(location)))
}

func position(source string, offset int) int {
	return utf8.RuneCountInString(source[:min(offset, len(source))]) + 1
}

// Parse returns the statements of sql, leaving out empty ones.
func Parse(sql string) ([]*Statement, error) {
	g := guard{lexer: lexer{src: sql}}
	if err := g.check(); err != nil {
		return nil, err
	}
	return g.parse()
}

// parse parses a text that has passed the check.
func (g *guard) parse() ([]*Statement, error) {
	sql, text := g.src, g.text()
	quoted, added := rewrite(text, g.calls, g.tests.found)
	statements, err := parse(sql, quoted, added)
	if err != nil && len(g.operators) > 0 {
		// The grammar takes every "operator" in an expression for the keyword.
		quoted, added = rewrite(text, append(g.calls, g.operators...), g.tests.found)
		again, errAgain := parse(sql, quoted, added)
		if errAgain == nil || pgerr.From(errAgain).Position > pgerr.From(err).Position {
			statements, err = again, errAgain
		}
	}
	if len(statements) > 0 {
		statements[0].Notices = g.notices
	}
	return statements, err
}

// QuickBytes is the length up to which a text of ordinary SQL parses in a few milliseconds.
const QuickBytes = 16 << 10

// Within is Parse that charges a long text to memory, and returns as soon as ctx is done. The
// parser may run on for a while.
func Within(ctx context.Context, memory *mem.Account, sql string) ([]*Statement, error) {
	if len(sql) <= QuickBytes {
		g := guard{lexer: lexer{src: sql}}
		if err := g.check(); err != nil {
			return nil, err
		} else if !g.slow {
			return g.parse()
		}
	}
	return work.Detach(ctx, func() ([]*Statement, error) { return charged(memory, sql) })
}

// Canonical parses SQL that the deparser wrote. That is wordier than the
// statement it was made from, which has passed the limits already, and has no
// form that makes the parser backtrack.
func Canonical(sql string) ([]*Statement, error) { return parse(sql, sql, nil) }

// parse parses text, which is source with comments blanked and quotes added.
func parse(source, text string, added insertions) (statements []*Statement, err error) {
	defer work.Recover(&err)
	tree, err := parser.ParseToTree(text)
	if e, ok := errors.AsType[*parser.Error](err); ok {
		failure := pgerr.New(codeOf(e.Message), "%s", e.Message)
		if e.Cursorpos > 0 {
			failure.Position = position(source, added.original(byteOffset(text, e.Cursorpos-1)))
		}
		return nil, failure
	} else if err != nil {
		return nil, pgerr.From(err)
	}
	for _, raw := range tree.Stmts {
		start, end := added.original(int(raw.StmtLocation)), len(source)
		if raw.StmtLen > 0 {
			end = added.original(int(raw.StmtLocation + raw.StmtLen))
		}
		own := strings.Trim(source[start:end], spaces)
		statements = append(statements, &Statement{Node: raw.Stmt, Text: own, Source: source, added: added})
	}
	return statements, nil
}

func byteOffset(s string, characters int) int {
	for offset := range s {
		if characters == 0 {
			return offset
		}
		characters--
	}
	return len(s)
}

// codeOf tells from its message which SQLSTATE an error of the grammar has.
func codeOf(message string) pgerr.Code {
	has := func(prefix string) bool { return strings.HasPrefix(message, prefix) }
	switch {
	case has("invalid byte sequence"):
		return pgerr.CharacterNotInRepertoire
	case has("role name \""), strings.HasSuffix(message, "cannot be used as a role name here"):
		return pgerr.ReservedName
	case has("precision for type float"):
		return pgerr.InvalidParameterValue
	case strings.Contains(message, " at or near "):
		return pgerr.SyntaxError
	case strings.Contains(message, "not yet implemented"), strings.Contains(message, "no longer supported"), has("CREATE OR REPLACE CONSTRAINT TRIGGER"):
		return pgerr.FeatureNotSupported
	}
	return pgerr.SyntaxError
}

// checkEncoding also refuses NUL, at which the parser would silently stop.
func checkEncoding(sql string) error {
	if utf8.ValidString(sql) && strings.IndexByte(sql, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(sql)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		sql = sql[size:]
	}
	size := 1
	switch c := sql[0]; {
	case c&0xe0 == 0xc0:
		size = 2
	case c&0xf0 == 0xe0:
		size = 3
	case c&0xf8 == 0xf0:
		size = 4
	}
	bytes := fmt.Sprintf("% #x", sql[:min(size, len(sql))])
	return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": %s`, bytes)
}

// insertions holds the ascending offsets of the bytes added to a text.
type insertions []int

// original converts an offset in the longer text back.
func (in insertions) original(offset int) int {
	before, _ := slices.BinarySearch(in, offset)
	return offset - before
}

// rewrite turns keywords into quoted identifiers, and puts a spacer before some tests.
func rewrite(text string, words, tests []token) (string, insertions) {
	if words = slices.Concat(words, tests); len(words) == 0 {
		return text, nil
	}
	slices.SortFunc(words, func(a, b token) int { return a.start - b.start })
	var (
		out   strings.Builder
		added insertions
		done  int
	)
	for _, w := range words {
		out.WriteString(text[done:w.start])
		if startsTest(w) {
			for i := range len(spacer) {
				added = append(added, out.Len()+i)
			}
			out.WriteString(spacer)
			done = w.start
			continue
		}
		added = append(added, out.Len(), out.Len()+1+len(w.text))
		out.WriteString(`"` + strings.ToLower(w.text) + `"`)
		done = w.start + len(w.text)
	}
	out.WriteString(text[done:])
	return out.String(), added
}

// QuotedNameFollows reports whether the token after the one at a location is a quoted name.
// The parser does not tell that from a string in the argument of an option.
func (s *Statement) QuotedNameFollows(location int32) bool {
	if location < 0 {
		return false
	}
	l := lexer{src: s.Source, pos: s.added.original(int(location))}
	l.next()
	t := l.next()
	for t.kind == comment {
		t = l.next()
	}
	return t.kind == quotedName
}

// EmptyParensAfter finds "()" right after the name at a location. The parser
// accepts that after some type names, and leaves no trace of it.
func (s *Statement) EmptyParensAfter(location int32) (int32, bool) {
	if location < 0 {
		return 0, false
	}
	start := s.added.original(int(location))
	l := lexer{src: s.Source, pos: start}
	l.next()
	open := l.next()
	return location + int32(open.start-start), open.is('(') && l.next().is(')')
}
