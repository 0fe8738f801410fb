package builtin

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

var blank = []byte(" ")

func addStrings(t *table) {
	one, two, three := of(tText), of(tText, tText), of(tText, tText, tText)
	t.op("||", two, tText, concatenate)
	t.op("||", of(tBytea, tBytea), tBytea, concatenate)
	t.op("||", of(tText, systype.AnyNonArray), tText, castingToText(1, concatenate), stable)
	t.op("||", of(systype.AnyNonArray, tText), tText, castingToText(0, concatenate), stable)
	t.fn("upper", one, tText, inCase(collation.Upper, changeCase('a')), total)
	t.fn("lower", one, tText, inCase(collation.Lower, changeCase('A')), total)
	t.fn("casefold", one, tText, inCase(collation.Folded, changeCase('A')), total)
	t.fn("initcap", one, tText, inCase(collation.Title, texts(initcap)))
	for name, k := range map[string]ir.Kernel{"ltrim": trim(true, false), "rtrim": trim(false, true), "btrim": trim(true, true)} {
		t.optional(name, 1, two, tText, k)
		t.fn(name, of(tBytea, tBytea), tBytea, k)
	}
	t.optional("lpad", 2, of(tText, tInt4, tText), tText, pad(true))
	t.optional("rpad", 2, of(tText, tInt4, tText), tText, pad(false))
	t.fn("repeat", of(tText, tInt4), tText, texts(repeat))
	t.fn("replace", three, tText, texts(replace))
	t.fn("translate", three, tText, texts(translate))
	t.fn("split_part", of(tText, tText, tInt4), tText, parts(splitPart))
	t.fn("reverse", one, tText, texts(reverse))
	t.fn("reverse", of(tBytea), tBytea, texts(reverse))
	t.fn("ascii", one, tInt4, ints(func(r *row) (int64, error) {
		c, size := utf8.DecodeRune(r.bytes(0))
		return int64(c) * flag(size != 0), nil
	}))
	t.fn("chr", of(tInt4), tText, texts(chr))
	t.set("string_to_table", two, tText, generator[stringFields], takesNulls)
	t.set("string_to_table", three, tText, generator[stringFields], takesNulls)
}

func concatenate(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	a, b := args[0], args[1]
	if err := reserve(c, out, totalLength(a)+totalLength(b)); err != nil {
		return err
	}
	data := out.Data
	for i := range out.Words {
		start := len(data)
		data = append(append(data, a.Bytes(i)...), b.Bytes(i)...)
		out.Words[i] = vector.Span(start, len(data)-start)
	}
	out.Data = data
	return nil
}

// trim takes the characters of a set, by default the space, off the ends.
func trim(leading, trailing bool) ir.Kernel {
	return parts(func(r *row) ([]byte, error) {
		s, set := r.bytes(0), r.bytesOr(1, blank)
		for leading && len(s) > 0 {
			if err := r.meter.Spend(len(set)); err != nil {
				return nil, err
			}
			n := r.skip(s, 1)
			if !bytes.Contains(set, s[:n]) {
				break
			}
			s = s[n:]
		}
		for trailing && len(s) > 0 {
			if err := r.meter.Spend(len(set)); err != nil {
				return nil, err
			}
			n := len(s) - 1
			if !r.binary() {
				n = chars.Last(s, 1)
			}
			if !bytes.Contains(set, s[n:]) {
				break
			}
			s = s[:n]
		}
		return s, nil
	})
}

// appendCopies appends n copies of s, doubling what it copies each time.
func appendCopies(dst, s []byte, n int64) []byte {
	if n <= 0 || len(s) == 0 {
		return dst
	}
	start, end := len(dst), len(dst)+int(n)*len(s)
	dst = append(dst, s...)
	for len(dst) < end {
		dst = append(dst, dst[start:min(len(dst), start+end-len(dst))]...)
	}
	return dst
}

// room is reserve for a function under texts. Its result replaces dst, to which
// nothing has been appended yet.
func (r *row) room(n int64) ([]byte, error) {
	err := reserve(r.Context, r.out, max(n, 0))
	return r.out.Data, err
}

func repeat(r *row, _ []byte) ([]byte, error) {
	dst, err := r.room(int64(len(r.bytes(0))) * r.int(1))
	if err != nil {
		return nil, err
	}
	return appendCopies(dst, r.bytes(0), r.int(1)), nil
}

func pad(before bool) ir.Kernel {
	return texts(func(r *row, dst []byte) ([]byte, error) {
		s, width, filler := r.bytes(0), r.int(1), r.bytesOr(2, blank)
		s = s[:chars.Skip(s, width)]
		missing, each := width-chars.Count(s), chars.Count(filler)
		if missing <= 0 || each == 0 {
			return append(dst, s...), nil
		}
		if width > vector.MaxValue/utf8.UTFMax {
			return nil, errValueTooLarge
		}
		dst, err := r.room(int64(len(s)) + (missing/each+1)*int64(len(filler)))
		if err != nil {
			return nil, err
		}
		if !before {
			dst, s = append(dst, s...), nil
		}
		dst = append(appendCopies(dst, filler, missing/each), filler[:chars.Skip(filler, missing%each)]...)
		return append(dst, s...), nil
	})
}

func replace(r *row, dst []byte) (_ []byte, err error) {
	s, from, to := r.bytes(0), r.bytes(1), r.bytes(2)
	if len(from) == 0 {
		return append(dst, s...), nil
	}
	if growth := int64(len(to) - len(from)); growth > 0 {
		if dst, err = r.room(int64(len(s)) + growth*int64(bytes.Count(s, from))); err != nil {
			return nil, err
		}
	}
	for {
		before, after, found := bytes.Cut(s, from)
		if dst = append(dst, before...); !found {
			return dst, nil
		}
		dst, s = append(dst, to...), after
	}
}

func translate(r *row, dst []byte) ([]byte, error) {
	from, to := r.bytes(1), r.bytes(2)
	for s := r.bytes(0); len(s) > 0; {
		if err := r.meter.Spend(len(from)); err != nil {
			return nil, err
		}
		c := s[:chars.Skip(s, 1)]
		s = s[len(c):]
		if at := bytes.Index(from, c); at >= 0 {
			c = to[chars.Skip(to, chars.Count(from[:at])):]
			c = c[:chars.Skip(c, 1)]
		}
		dst = append(dst, c...)
	}
	return dst, nil
}

func splitPart(r *row) ([]byte, error) {
	s, separator, n := r.bytes(0), r.bytes(1), r.int(2)
	switch {
	case n == 0:
		return nil, invalidParameter("field position must not be zero")
	case len(separator) == 0 && abs(n) == 1:
		return s, nil
	case len(separator) == 0:
		return nil, nil
	case n < 0:
		n += int64(bytes.Count(s, separator)) + 2
	}
	for ; n > 0; n-- {
		field, rest, found := bytes.Cut(s, separator)
		if n == 1 {
			return field, nil
		}
		if !found {
			break
		}
		s = rest
	}
	return nil, nil
}

func reverse(r *row, dst []byte) ([]byte, error) {
	s := r.bytes(0)
	if r.count(s) == int64(len(s)) {
		dst = append(dst, s...)
		slices.Reverse(dst[len(dst)-len(s):])
		return dst, nil
	}
	for len(s) > 0 {
		last := chars.Last(s, 1)
		dst, s = append(dst, s[last:]...), s[:last]
	}
	return dst, nil
}

func chr(r *row, dst []byte) ([]byte, error) {
	switch c := rune(r.int(0)); {
	case c < 0:
		return nil, invalidParameter("character number must be positive")
	case c == 0:
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "null character not permitted")
	case c > utf8.MaxRune:
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "requested character too large for encoding: %d", c)
	case !utf8.ValidRune(c):
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", c)
	default:
		return utf8.AppendRune(dst, c), nil
	}
}

// stringFields is string_to_table.
type stringFields struct {
	row
	rest []byte
	more bool
}

func (g *stringFields) Start(_ *ir.Context, args []*vector.Vector, i int) error {
	g.args, g.i = args, i
	g.rest = g.bytes(0)
	g.more = len(g.rest) > 0
	return nil
}

func (g *stringFields) Next(out *vector.Vector, n int) error {
	for ; n > 0 && g.more; n-- {
		if field := g.cut(); g.has(2) && !g.isNull(2) && bytes.Equal(field, g.bytes(2)) {
			out.AppendNull()
		} else {
			out.AppendBytes(field)
		}
	}
	return nil
}

// cut takes the next field. A NULL separator splits into characters.
func (g *stringFields) cut() (field []byte) {
	switch separator := g.bytes(1); {
	case g.isNull(1):
		n := chars.Skip(g.rest, 1)
		field, g.rest, g.more = g.rest[:n], g.rest[n:], n < len(g.rest)
	case len(separator) == 0:
		field, g.more = g.rest, false
	default:
		field, g.rest, g.more = bytes.Cut(g.rest, separator)
	}
	return field
}
