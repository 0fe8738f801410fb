package regex

import (
	"bytes"
	"context"
	"io"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/work"
)

// Matches reports whether the pattern occurs in a text.
func (p *Pattern) Matches(ctx context.Context, text []byte) (bool, error) {
	switch {
	case p.program != nil:
		m, err := p.program.find(ctx, text, 0, false)
		return m != nil, err
	case p.isQuickOn(text):
		found := p.re.Match(text)
		return found, work.Err(ctx)
	}
	in := p.feed(ctx, text[p.firstChance(text):])
	found := p.re.MatchReader(in)
	return found, in.err
}

func (p *Pattern) isQuickOn(text []byte) bool { return len(text) <= quickSteps/p.size }

// firstChance returns an offset before which no match starts.
func (p *Pattern) firstChance(text []byte) int {
	prefix, _ := p.re.LiteralPrefix()
	if p.resumed != nil {
		return 0
	}
	if at := bytes.Index(text, []byte(prefix)); at >= 0 {
		return at
	}
	return len(text)
}

// feed gives a text to package regexp, and ends it early once the statement is cancelled.
// Nothing else interrupts a match.
type feed struct {
	rest  []byte
	size  int
	meter work.Meter
	err   error
}

func (p *Pattern) feed(ctx context.Context, text []byte) *feed {
	return &feed{rest: text, size: p.size, meter: work.Meter{Ctx: ctx}}
}

func (f *feed) ReadRune() (r rune, size int, err error) {
	if f.err == nil {
		f.err = f.meter.Spend(f.size)
	}
	if len(f.rest) == 0 || f.err != nil {
		return 0, 0, io.EOF
	}
	r, size = utf8.DecodeRune(f.rest)
	f.rest = f.rest[size:]
	return r, size, nil
}

// Search walks over the matches in a string.
type Search struct {
	*Pattern
	ctx  context.Context
	Text []byte
	// from is where to look next. It is past the end when there is no more.
	from int
	// Err says why the search ended early.
	Err error
}

// Next returns the offsets of the next match and of its groups, or nil.
func (s *Search) Next() (m []int) {
	switch {
	case s.from > len(s.Text):
	case s.program != nil:
		m, s.Err = s.program.find(s.ctx, s.Text, s.from, s.program.longest)
	default:
		m, s.Err = s.findLinear()
	}
	if m == nil {
		s.Stop()
	} else if s.from = m[1]; m[0] == m[1] {
		s.from += max(1, chars.Skip(s.Text[m[1]:], 1))
	}
	return m
}

func (s *Search) findLinear() (m []int, err error) {
	re, base := s.re, s.from
	if s.from > 0 && s.resumed != nil {
		re, base = s.resumed, chars.Last(s.Text[:s.from], 1)
	}
	if s.isQuickOn(s.Text[base:]) {
		m = re.FindSubmatchIndex(s.Text[base:])
	} else {
		base += s.firstChance(s.Text[base:])
		m = re.FindReaderSubmatchIndex(s.feed(s.ctx, s.Text[base:]))
	}
	if err := work.Err(s.ctx); err != nil {
		return nil, err
	}
	for i := range m {
		if m[i] >= 0 {
			m[i] += base
		}
	}
	if m != nil && re == s.resumed {
		m[0] += chars.Skip(s.Text[m[0]:], 1)
	}
	return m, nil
}

// Nth returns match number n, counting from 1, or nil.
func (s *Search) Nth(n int64) []int {
	m := s.Next()
	for ; n > 1 && m != nil; n-- {
		m = s.Next()
	}
	return m
}

// SearchFrom starts at a character position, counting from 1.
func (p *Pattern) SearchFrom(ctx context.Context, text []byte, position int64) Search {
	s := Search{Pattern: p, ctx: ctx, Text: text, from: chars.Skip(text, position-1)}
	if s.from == len(text) && position-1 > chars.Count(text) {
		s.from++
	}
	return s
}

// Stop makes Next find nothing more.
func (s *Search) Stop() { s.from = len(s.Text) + 1 }
