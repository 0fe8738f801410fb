package builtin

import (
	"bytes"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

var errNegativeLength = pgerr.New(pgerr.SubstringError, "negative substring length not allowed")

func addSubstrings(t *table) {
	size := ints((*row).size)
	for _, s := range of(tText, tBytea) {
		t.optional("substr", 2, of(s, tInt4, tInt4), s, sliced(substring), takesPacked)
		t.optional("substring", 2, of(s, tInt4, tInt4), s, sliced(substring), takesPacked)
		t.optional("overlay", 3, of(s, s, tInt4, tInt4), s, texts(overlay))
		t.fn("position", of(s, s), tInt4, ints(position))
		t.fn("octet_length", of(s), tInt4, size, takesPacked)
		t.fn("bit_length", of(s), tInt4, ints(func(r *row) (int64, error) {
			n, err := r.size()
			if err != nil {
				return 0, err
			}
			return fitUnsigned(tInt4, 0, uint64(8*n))
		}), takesPacked)
	}
	t.fn("octet_length", of(tBpchar), tInt4, size, takesPacked)
	t.fn("length", of(tBytea), tInt4, size, takesPacked)
	for _, name := range []string{"length", "char_length", "character_length"} {
		t.fn(name, of(tText), tInt4, charLengths, total)
		t.fn(name, of(tBpchar), tInt4, ints(func(r *row) (int64, error) { return chars.Count(trimBlanks(r.bytes(0))), nil }))
	}
	t.fn("strpos", of(tText, tText), tInt4, ints(position))
	t.fn("left", of(tText, tInt4), tText, sliced(left), takesPacked)
	t.fn("right", of(tText, tInt4), tText, sliced(right), takesPacked)
	startsWith := bools(func(r *row) (bool, error) {
		head, err := r.window(0, int64(len(r.bytes(1))))
		return bytes.Equal(head, r.bytes(1)), err
	})
	t.fn("starts_with", of(tText, tText), tBool, startsWith, takesPacked)
	t.op("^@", of(tText, tText), tBool, startsWith, takesPacked)
}

func charLengths(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Words {
		out.Words[i] = chars.Count(args[0].Bytes(i))
	}
	return nil
}

// binary reports whether the function counts bytes, and not characters.
func (r *row) binary() bool { return r.args[0].Type.Is(tBytea) }

// count returns the length of s in the units of the first argument.
func (r *row) count(s []byte) int64 {
	if r.binary() {
		return int64(len(s))
	}
	return chars.Count(s)
}

// skip is like skipChars, in the units of the first argument.
func (r *row) skip(s []byte, n int64) int {
	if r.binary() {
		return int(max(0, min(n, int64(len(s)))))
	}
	return chars.Skip(s, n)
}

// size returns the bytes in the first argument, which may be packed.
func (r *row) size() (int64, error) {
	v := r.args[0]
	if !v.IsPacked(r.i) {
		return int64(vector.SpanLen(v.Words[r.i])), nil
	}
	info, err := v.Large.Describe(v.Bytes(r.i))
	return int64(info.Size), err
}

// window returns up to n bytes of the first argument from an offset. It reads
// no more than that of a packed value, into memory that the next call reuses.
func (r *row) window(offset, n int64) ([]byte, error) {
	size, err := r.size()
	n = min(n, size-offset)
	switch v := r.args[0]; {
	case err != nil || n <= 0:
		return nil, err
	case v.IsPacked(r.i):
		r.scratch, err = v.Large.Read(r.scratch[:0], v.Bytes(r.i), int(offset), int(n))
		return r.scratch, err
	default:
		return v.Bytes(r.i)[offset : offset+n], nil
	}
}

// sliced adapts a function that returns a part of a window.
func sliced(f func(*row) ([]byte, error)) ir.Kernel {
	shared := parts(f)
	copied := texts(func(r *row, dst []byte) ([]byte, error) {
		part, err := f(r)
		return append(dst, part...), err
	})
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		if args[0].Large != nil {
			return copied(c, args, out)
		}
		return shared(c, args, out)
	}
}

func substring(r *row) ([]byte, error) {
	from, to := r.int(1)-1, int64(vector.MaxValue)
	if r.has(2) {
		if r.int(2) < 0 {
			return nil, errNegativeLength
		}
		to = from + r.int(2)
	}
	from = max(from, 0)
	if r.binary() {
		return r.window(from, to-from)
	}
	s, err := r.window(0, to*utf8.UTFMax)
	s = s[chars.Skip(s, from):]
	if to-from >= int64(len(s)) {
		return s, err
	}
	return s[:chars.Skip(s, to-from)], err
}

func left(r *row) ([]byte, error) {
	n := r.int(1)
	if n < 0 {
		s, err := r.window(0, vector.MaxValue)
		return s[:chars.Last(s, -n)], err
	}
	s, err := r.window(0, n*utf8.UTFMax)
	return s[:chars.Skip(s, n)], err
}

func right(r *row) ([]byte, error) {
	n := r.int(1)
	if n < 0 {
		s, err := r.window(0, vector.MaxValue)
		return s[chars.Skip(s, -n):], err
	}
	size, err := r.size()
	if err != nil {
		return nil, err
	}
	s, err := r.window(max(0, size-n*utf8.UTFMax), size)
	return s[chars.Last(s, n):], err
}

func position(r *row) (int64, error) {
	s := r.bytes(0)
	at := bytes.Index(s, r.bytes(1))
	if at < 0 {
		return 0, nil
	}
	return r.count(s[:at]) + 1, nil
}

func overlay(r *row, dst []byte) ([]byte, error) {
	s, placing, from := r.bytes(0), r.bytes(1), r.int(2)
	to := from + r.intOr(3, r.count(placing))
	switch {
	case from <= 0:
		return nil, errNegativeLength
	case !fitsInt32(to):
		return nil, outOfRange(tInt4)
	}
	dst = append(append(dst, s[:r.skip(s, from-1)]...), placing...)
	return append(dst, s[r.skip(s, to-1):]...), nil
}
