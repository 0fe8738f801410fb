package builtin

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/regex"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

// appendCaptures writes the array of what the groups of a match hold, or of the
// whole match if there are none. elements is scratch space.
func appendCaptures(dst, text []byte, m []int, elements *vector.Vector) ([]byte, error) {
	if len(m) > 2 {
		m = m[2:]
	}
	elements.Reset(tText, len(m)/2)
	elements.Borrow(text)
	for i := range elements.Words {
		if start, end := m[2*i], m[2*i+1]; start < 0 {
			elements.SetNull(i)
		} else {
			elements.Words[i] = vector.Span(start, end-start)
		}
	}
	// Nested groups may each have the whole text.
	if int64(len(dst))+totalLength(elements) > vector.MaxValue {
		return nil, errValueTooLarge
	}
	return datum.AppendList(dst, elements, 0, elements.Len()), nil
}

func regexpMatch(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	var elements vector.Vector
	return texts(func(r *row, dst []byte) ([]byte, error) {
		if isGlobal(r.bytesOr(2, nil)) {
			return nil, invalidParameter(`regexp_match() does not support the "global" option`).
				WithHint("Use the regexp_matches function instead.")
		}
		p, err := r.pattern(r.bytes(1), r.bytesOr(2, nil))
		if err != nil {
			return nil, err
		}
		s := p.SearchFrom(r.Ctx, r.bytes(0), 1)
		if m := s.Next(); m != nil {
			return appendCaptures(dst, s.Text, m, &elements)
		}
		r.setNull()
		return dst, s.Err
	})(c, args, out)
}

// regexpMatches is regexp_matches.
type regexpMatches struct {
	row      row
	search   regex.Search
	global   bool
	elements vector.Vector
}

func (g *regexpMatches) Start(c *ir.Context, args []*vector.Vector, i int) error {
	r := &g.row
	r.Context, r.args, r.i = c, args, i
	p, err := r.pattern(r.bytes(1), r.bytesOr(2, nil))
	g.search, g.global = p.SearchFrom(c.Ctx, r.bytes(0), 1), isGlobal(r.bytesOr(2, nil))
	return err
}

func (g *regexpMatches) Next(out *vector.Vector, n int) error {
	s := &g.search
	for range n {
		m := s.Next()
		if m == nil {
			break
		}
		start := len(out.Data)
		data, err := appendCaptures(out.Data, s.Text, m, &g.elements)
		if err != nil {
			return err
		}
		out.Data = data
		if out.SetTail(out.Extend(1), start); !g.global {
			s.Stop()
		}
	}
	return s.Err
}

// regexpFields is regexp_split_to_table.
type regexpFields struct {
	row    row
	search regex.Search
	// start is where the next field begins, or -1 after the last.
	start int
}

func (g *regexpFields) Start(c *ir.Context, args []*vector.Vector, i int) error {
	g.row.Context, g.row.args, g.row.i = c, args, i
	return g.begin(&g.row, "regexp_split_to_table")
}

func (g *regexpFields) begin(r *row, function string) error {
	p, err := r.singlePattern(function, r.bytesOr(2, nil))
	g.search, g.start = p.SearchFrom(r.Ctx, r.bytes(0), 1), 0
	return err
}

func (g *regexpFields) Next(out *vector.Vector, n int) error {
	text := g.search.Text
	for n > 0 && g.start >= 0 {
		m := g.search.Next()
		if m == nil {
			m = []int{len(text), -1}
		} else if m[0] == len(text) || m[1] == g.start {
			continue // An empty match at an end, or next to the last match, separates nothing.
		}
		out.AppendBytes(text[g.start:m[0]])
		g.start, n = m[1], n-1
	}
	return g.search.Err
}

func regexpSplit(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	var g regexpFields
	return texts(func(r *row, dst []byte) ([]byte, error) {
		if err := g.begin(r, "regexp_split_to_array"); err != nil {
			return nil, err
		}
		return appendFields(r, dst, &g)
	})(c, args, out)
}
