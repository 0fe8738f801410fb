package builtin

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var (
	errDanglingEscape = pgerr.New(pgerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
	errLongEscape     = pgerr.New(pgerr.InvalidEscapeSequence, "invalid escape string").
				WithHint("Escape string must be empty or one character.")
)

func addLike(t *table) {
	exact, folded := like(false), like(true)
	for _, args := range [][]sqltype.Type{of(tText, tText), of(tName, tText), of(tBpchar, tText), of(tBytea, tBytea)} {
		t.op("~~", args, tBool, exact)
		t.op("!~~", args, tBool, negated(exact))
		if args[0] != tBytea {
			t.op("~~*", args, tBool, folded)
			t.op("!~~*", args, tBool, negated(folded))
		}
		if args[0] != tBpchar {
			t.fn("like", args, tBool, exact)
			t.fn("notlike", args, tBool, negated(exact))
		}
	}
	t.fn("like_escape", of(tText, tText), tText, texts(likeEscape))
	t.fn("like_escape", of(tBytea, tBytea), tBytea, texts(likeEscape))
}

// likePattern is a LIKE pattern cut at its percent signs. The first run must
// match at the start of a string and the last at its end. Each of the others
// has a fixed number of characters, so its earliest match is the best one, and
// nothing is ever tried twice.
type likePattern struct {
	runs   [][]likePiece
	binary bool
	// dangling is set for a pattern that ends in the escape character, which is
	// an error only for a string that gets that far.
	dangling bool
	length   int

	pieces   []likePiece
	literals []byte
	// meter counts the bytes compared, and err says why matching has given up.
	meter work.Meter
	err   error
}

// likePiece is a literal followed by a number of underscores.
type likePiece struct {
	literal []byte
	wild    int
}

// compile reuses the memory of the previous pattern.
func (p *likePattern) compile(text []byte) {
	p.runs, p.pieces, p.literals, p.dangling = p.runs[:0], append(p.pieces[:0], likePiece{}), p.literals[:0], false
	p.length = len(text)
	run := 0
	endRun := func() {
		p.runs, run = append(p.runs, p.pieces[run:]), len(p.pieces)
		p.pieces = append(p.pieces, likePiece{})
	}
	for i := 0; i < len(text); i++ {
		switch last := &p.pieces[len(p.pieces)-1]; {
		case text[i] == '%':
			endRun()
		case text[i] == '_':
			last.wild++
		case text[i] == '\\' && i+1 == len(text):
			p.dangling = true
			last.wild++
			endRun()
		default:
			i += int(flag(text[i] == '\\'))
			if last.wild != 0 {
				p.pieces = append(p.pieces, likePiece{})
				last = &p.pieces[len(p.pieces)-1]
			}
			p.literals = append(p.literals, text[i])
			last.literal = p.literals[len(p.literals)-len(last.literal)-1:]
		}
	}
	endRun()
}

// shortcut returns the literal of a pattern that only asks whether a string is
// it, starts or ends with it, or contains it, and the function that tells.
func (p *likePattern) shortcut() (literal []byte, test func(s, literal []byte) bool) {
	if p.dangling || slices.ContainsFunc(p.pieces, func(piece likePiece) bool { return piece.wild != 0 }) {
		return nil, nil
	}
	whole := func(run int) bool { return len(p.runs[run][0].literal) == len(p.literals) }
	switch n := len(p.runs); {
	case n == 1:
		test = bytes.Equal
	case whole(0):
		test = bytes.HasPrefix
	case whole(n - 1):
		test = bytes.HasSuffix
	case whole(1):
		test = bytes.Contains
	}
	return p.literals, test
}

func (p *likePattern) match(s []byte) bool {
	last := len(p.runs) - 1
	s, ok := p.cutPrefix(s, p.runs[0])
	if !ok || last == 0 {
		return ok && len(s) == 0
	}
	if s, ok = p.cutSuffix(s, p.runs[last]); !ok {
		return false
	}
	for _, run := range p.runs[1:last] {
		if s, ok = p.cutThrough(s, run); !ok {
			return false
		}
	}
	return true
}

// first returns the bytes in the first character of s, which is not empty.
func (p *likePattern) first(s []byte) int {
	if p.binary || s[0] < utf8.RuneSelf {
		return 1
	}
	return chars.Skip(s, 1)
}

func (p *likePattern) cutPrefix(s []byte, run []likePiece) (_ []byte, ok bool) {
	for _, piece := range run {
		if s, ok = bytes.CutPrefix(s, piece.literal); !ok {
			return nil, false
		}
		for range piece.wild {
			if len(s) == 0 {
				return nil, false
			}
			s = s[p.first(s):]
		}
	}
	return s, true
}

func (p *likePattern) cutSuffix(s []byte, run []likePiece) (_ []byte, ok bool) {
	for i := len(run) - 1; i >= 0; i-- {
		for range run[i].wild {
			switch {
			case len(s) == 0:
				return nil, false
			case p.binary:
				s = s[:len(s)-1]
			default:
				s = s[:chars.Last(s, 1)]
			}
		}
		if s, ok = bytes.CutSuffix(s, run[i].literal); !ok {
			return nil, false
		}
	}
	return s, true
}

// cutThrough returns what follows the earliest match of a run.
func (p *likePattern) cutThrough(s []byte, run []likePiece) ([]byte, bool) {
	for {
		at := bytes.Index(s, run[0].literal)
		if at < 0 {
			return nil, false
		}
		s = s[at:]
		if rest, ok := p.cutPrefix(s, run); ok || len(s) == 0 {
			return rest, ok
		}
		// Each try may go nearly to the end of the pattern.
		if p.err = p.meter.Spend(p.length); p.err != nil {
			return nil, false
		}
		s = s[p.first(s):]
	}
}

func like(fold bool) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		values, patterns := args[0], args[1]
		p := likePattern{binary: values.Type.Is(tBytea), meter: work.Meter{Ctx: c.Ctx}}
		var lowered []byte
		lower := lowering(values.Type.Collation)
		read := func(v *vector.Vector, i int) []byte {
			if !fold {
				return v.Bytes(i)
			}
			lowered = lower(lowered[:0], v.Bytes(i))
			return lowered
		}
		var literal []byte
		var test func(s, literal []byte) bool
		mask := checkMask(args)
		for i := range out.Words {
			if i&mask == mask && c.Ctx.Err() != nil {
				return work.Err(c.Ctx)
			}
			if i == 0 || !patterns.Const && !bytes.Equal(patterns.Bytes(i), patterns.Bytes(i-1)) {
				p.compile(read(patterns, i))
				literal, test = p.shortcut()
			}
			if test != nil {
				out.Words[i] = flag(test(read(values, i), literal))
				continue
			}
			matched := p.match(read(values, i))
			if p.err != nil {
				return p.err
			}
			if matched && p.dangling {
				return errDanglingEscape
			}
			out.Words[i] = flag(matched)
		}
		return nil
	}
}

// likeEscape rewrites a pattern to have the backslash as its escape character.
func likeEscape(r *row, dst []byte) ([]byte, error) {
	s, escape := r.bytes(0), r.bytes(1)
	if r.count(escape) > 1 {
		return nil, errLongEscape
	}
	for escaped := false; len(s) > 0; {
		c := s[:r.skip(s, 1)]
		s = s[len(c):]
		switch {
		case escaped:
			dst, escaped = append(dst, c...), false
		case bytes.Equal(c, escape):
			dst, escaped = append(dst, '\\'), true
		case c[0] == '\\':
			dst = append(dst, `\\`...)
		default:
			dst = append(dst, c...)
		}
	}
	return dst, nil
}
