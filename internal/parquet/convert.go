package parquet

import (
	"math"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// exactStyle prints what any session reads back as the same value.
func exactStyle(session *datum.Style) *datum.Style {
	return &datum.Style{Zone: session.Zone, FloatDigits: 1, Now: session.Now}
}

// A conversion takes a leaf's natural values to the type of the table, as if by their text.
type conversion struct {
	to             sqltype.Type
	session, exact *datum.Style
	parse          datum.Parser
	print          datum.Printer
	// unchanged reports whether a block is as it should be. It may be nil.
	unchanged func(*vector.Vector) bool
	// direct converts a word without its text, if it can. It may be nil.
	direct func(x int64) (int64, bool)
	out    vector.Vector
	text   []byte
}

func newConversion(from, to sqltype.Type, parse datum.Parser, session *datum.Style) *conversion {
	return &conversion{
		to: to, session: session, exact: exactStyle(session), parse: parse, print: datum.TextPrinter(from),
		unchanged: unchangedTest(from, to), direct: directConversion(from, to),
	}
}

func isAny(t sqltype.Type, types ...sqltype.Type) bool { return slices.ContainsFunc(types, t.Is) }
func isInteger(t sqltype.Type) bool                    { return isAny(t, sqltype.Int2, sqltype.Int4, sqltype.Int8) }

// within tests that all words are from least to greatest.
func within(least, greatest int64) func(*vector.Vector) bool {
	return func(v *vector.Vector) bool {
		return !slices.ContainsFunc(v.Words, func(x int64) bool { return x < least || x > greatest })
	}
}

func unchangedTest(from, to sqltype.Type) func(*vector.Vector) bool {
	always, free := func(*vector.Vector) bool { return true }, to.Mod == sqltype.NoMod
	switch {
	case isInteger(from) && isInteger(to) && to.Size < 8:
		// The file's own word for the range is not taken.
		return within(-1<<(8*to.Size-1), 1<<(8*to.Size-1)-1)
	case isInteger(from) && to.Is(sqltype.Numeric) && free:
		return within(-math.MaxInt64, math.MaxInt64)
	case from.Is(to) && free, isInteger(from) && to.Is(sqltype.Int8), from.Is(sqltype.Float4) && to.Is(sqltype.Float8),
		from.Is(sqltype.Text) && isAny(to, sqltype.Varchar, sqltype.Citext) && free:
		return always
	case from.Is(sqltype.Text) && to.Is(sqltype.Varchar):
		limit := to.Length()
		return func(v *vector.Vector) bool {
			return !slices.ContainsFunc(v.Words, func(span int64) bool { return vector.SpanLen(span) > limit })
		}
	case from.Is(sqltype.Numeric) && to.Is(sqltype.Numeric):
		precision, scale := to.PrecisionScale()
		limit := int64(math.MaxInt64)
		if precision <= vector.MaxScale {
			limit = int64(math.Pow10(precision)) - 1
		}
		fits := within(-limit, limit)
		return func(v *vector.Vector) bool { return len(v.Scales) == 0 && int(v.Scale) == scale && fits(v) }
	}
	return nil
}

func directConversion(from, to sqltype.Type) func(int64) (int64, bool) {
	switch {
	case isInteger(from) && to.Is(sqltype.Float8):
		return func(x int64) (int64, bool) { return int64(math.Float64bits(float64(x))), true }
	case from.Kind == sqltype.Float && isInteger(to):
		// pandas makes floats of integers that have a NULL among them, and the text of a
		// large one has an exponent.
		limit := math.Ldexp(1, 8*int(to.Size)-1)
		return func(x int64) (int64, bool) {
			f := math.Float64frombits(uint64(x))
			return int64(f), f == math.Trunc(f) && f >= -limit && f < limit
		}
	}
	return nil
}

func (c *conversion) apply(l *leafReader) *vector.Vector {
	src, dst := l.natural, &c.out
	if c.unchanged != nil && c.unchanged(src) {
		dst.Slice(src, 0, src.Len())
		dst.Type = c.to
		return dst
	}
	dst.Reset(c.to, src.Len())
	isText := src.Type.Is(sqltype.Text)
	for i, x := range src.Words {
		if src.IsNull(i) {
			dst.SetNull(i)
			continue
		}
		if c.direct != nil {
			var ok bool
			if dst.Words[i], ok = c.direct(x); ok {
				continue
			}
		}
		var text []byte
		if isText {
			text = src.Bytes(i)
		} else {
			c.text = c.print(c.exact, c.text[:0], src, i)
			text = c.text
		}
		if err := c.parse(c.session, text, dst, i); err != nil {
			l.fail(dst, i, err, text)
		}
	}
	dst.UnifyScale()
	return dst
}
