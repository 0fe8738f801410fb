package builtin

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

func addFormatting(t *table) {
	t.fn("concat", of(tAny), tText, printing(func(r *row, show showFunc, dst []byte) ([]byte, error) {
		return appendJoined(r, show, dst, 0, nil)
	}), stable, variadic, takesNulls)
	t.fn("concat_ws", of(tText, tAny), tText, printing(func(r *row, show showFunc, dst []byte) ([]byte, error) {
		if r.isNull(0) {
			r.setNull()
			return dst, nil
		}
		return appendJoined(r, show, dst, 1, r.bytes(0))
	}), stable, variadic, takesNulls)
	t.fn("format", of(tText), tText, printing(format), stable, takesNulls)
	t.fn("format", of(tText, tAny), tText, printing(format), stable, variadic, takesNulls)

	literal := texts(func(r *row, dst []byte) ([]byte, error) {
		if r.isNull(0) {
			return append(dst, "NULL"...), nil
		}
		return appendLiteral(dst, r.bytes(0)), nil
	})
	t.fn("quote_literal", of(tText), tText, literal)
	t.fn("quote_literal", of(tAnyElement), tText, castingToText(0, literal), stable)
	t.fn("quote_nullable", of(tText), tText, literal, takesNulls)
	t.fn("quote_nullable", of(tAnyElement), tText, castingToText(0, literal), stable, takesNulls)
	t.fn("quote_ident", of(tText), tText, texts(func(r *row, dst []byte) ([]byte, error) {
		return append(dst, QuoteIdent(r.string(0))...), nil
	}))
	for name, base := range map[string]int{"to_bin": 2, "to_oct": 8, "to_hex": 16} {
		t.fn(name, of(tInt4), tText, digitsIn(base, math.MaxUint32))
		t.fn(name, of(tInt8), tText, digitsIn(base, math.MaxUint64))
	}
}

func digitsIn(base int, mask uint64) ir.Kernel {
	return texts(func(r *row, dst []byte) ([]byte, error) {
		return strconv.AppendUint(dst, uint64(r.int(0))&mask, base), nil
	})
}

var scratchVectors = sync.Pool{New: func() any { return new(vector.Vector) }}

// castingToText runs a kernel after casting one argument, of any type, to text.
// The kernel must not borrow that argument's arena.
func castingToText(arg int, k ir.Kernel) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		v := args[arg]
		f, _, _ := Cast(v.Type, tText)
		if f == nil {
			return k(c, args, out)
		}
		text := scratchVectors.Get().(*vector.Vector)
		defer func() {
			if text.Reset(tText, 0); text.Size() < vector.TargetBytes {
				scratchVectors.Put(text)
			}
		}()
		text.Reset(tText, v.Len())
		if len(v.Nulls) != 0 {
			copy(text.NullMask(), v.Nulls)
		}
		if err := f.Kernel(c, args[arg:arg+1], text); err != nil {
			return err
		}
		args = slices.Clone(args)
		args[arg] = text
		return k(c, args, out)
	}
}

// showFunc appends the text form of an argument that is not NULL.
type showFunc func(dst []byte, arg int) []byte

// printing is like texts, for a function that takes values of any type.
func printing(f func(r *row, show showFunc, dst []byte) ([]byte, error)) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		printers := make([]datum.Printer, len(args))
		for k, v := range args {
			printers[k] = printer(c, v.Type)
		}
		var i int
		show := func(dst []byte, arg int) []byte { return printers[arg](c.Style, dst, args[arg], i) }
		return texts(func(r *row, dst []byte) ([]byte, error) {
			i = r.i
			return f(r, show, dst)
		})(c, args, out)
	}
}

// checkGrowth stops a function under texts whose result grows without a bound
// that it could have reserved.
func (r *row) checkGrowth(dst []byte, more int64) error {
	size := int64(len(dst)) + more
	switch {
	case size > mem.MaxArena && r.out.Len() > 1:
		return mem.ErrBatchTooLarge
	case size > vector.MaxValue:
		return errValueTooLarge
	}
	return cover(r.Context, int(size))
}

func appendJoined(r *row, show showFunc, dst []byte, first int, separator []byte) ([]byte, error) {
	var before []byte
	for arg := first; r.has(arg); arg++ {
		if !r.isNull(arg) {
			dst, before = show(append(dst, before...), arg), separator
		}
		if err := r.checkGrowth(dst, 0); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

func appendLiteral(dst, s []byte) []byte {
	if bytes.IndexByte(s, '\\') >= 0 {
		dst = append(dst, 'E')
	}
	dst = append(dst, '\'')
	for _, c := range s {
		if c == '\'' || c == '\\' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '\'')
}

const percentHint = `For a single "%%" use "%%%%".`

var (
	errUnterminatedSpec = invalidParameter("unterminated format() type specifier").WithHint(percentHint)
	errSpecRange        = pgerr.New(pgerr.NumericValueOutOfRange, "number is out of range")
	errTooFewArguments  = invalidParameter("too few arguments for format()")
)

// formatSpec is %[position$][-][width | * | *position$]kind.
type formatSpec struct {
	// position and widthPosition are 0 for the next argument.
	position, widthPosition int64
	width                   int64
	left, widthFromArg      bool
	kind                    byte
}

// specReader consumes a format string, and keeps the first error.
type specReader struct {
	rest []byte
	err  error
}

func (p *specReader) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *specReader) accept(c byte) bool {
	if len(p.rest) == 0 {
		p.fail(errUnterminatedSpec)
	}
	if p.err != nil || p.rest[0] != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *specReader) number() (n int64, found bool) {
	for ; len(p.rest) > 0 && chars.IsDigit(p.rest[0]) && p.err == nil; p.rest = p.rest[1:] {
		if n, found = 10*n+int64(p.rest[0]-'0'), true; !fitsInt32(n) {
			p.fail(errSpecRange)
		}
	}
	return n, found
}

// endsPosition consumes the dollar sign after the number n, if there is one.
func (p *specReader) endsPosition(n int64) bool {
	ends := p.accept('$')
	if ends && n == 0 {
		p.fail(invalidParameter("format specifies argument 0, but arguments are numbered from 1"))
	}
	return ends
}

func (p *specReader) spec() (s formatSpec) {
	n, isWidth := p.number()
	if isWidth && p.endsPosition(n) {
		s.position, isWidth = n, false
	}
	if s.width = n; !isWidth {
		for p.accept('-') {
			s.left = true
		}
		s.widthFromArg = p.accept('*')
		if s.width, isWidth = p.number(); s.widthFromArg && isWidth {
			if s.widthPosition = s.width; !p.endsPosition(s.width) {
				p.fail(invalidParameter(`width argument position must be ended by "$"`))
			}
		}
	}
	for _, s.kind = range []byte("sIL") {
		if p.accept(s.kind) {
			return s
		}
	}
	p.fail(invalidParameter(`unrecognized format() type specifier "%s"`, p.rest[:chars.Skip(p.rest, 1)]).WithHint(percentHint))
	return s
}

func format(r *row, show showFunc, dst []byte) ([]byte, error) {
	if r.isNull(0) {
		r.setNull()
		return dst, nil
	}
	p, arg := specReader{rest: r.bytes(0)}, 0
	next := func(position int64) bool {
		if arg++; position != 0 {
			arg = int(position)
		}
		if !r.has(arg) {
			p.fail(errTooFewArguments)
		}
		return p.err == nil
	}
	for p.err == nil {
		plain, rest, found := bytes.Cut(p.rest, []byte("%"))
		if dst, p.rest = append(dst, plain...), rest; !found {
			break
		}
		if p.accept('%') {
			dst = append(dst, '%')
			continue
		}
		s := p.spec()
		if s.widthFromArg && next(s.widthPosition) {
			s.width, p.err = widthArgument(r, show, arg)
		}
		if next(s.position) {
			dst, p.err = s.append(r, show, dst, arg)
		}
	}
	return dst, p.err
}

func widthArgument(r *row, show showFunc, arg int) (int64, error) {
	if r.isNull(arg) || r.args[arg].Type.Is(tInt4) {
		return r.int(arg), nil
	}
	v, err := datum.Parse(r.Style, tInt4, string(show(nil, arg)))
	if err != nil {
		return 0, err
	}
	return v.Words[0], nil
}

func (s formatSpec) append(r *row, show showFunc, dst []byte, arg int) ([]byte, error) {
	if s.width == math.MinInt32 {
		return nil, errSpecRange
	}
	if err := r.checkGrowth(dst, abs(s.width)); err != nil {
		return nil, err
	}
	start := len(dst)
	switch null := r.isNull(arg); {
	case null && s.kind == 'I':
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier")
	case null && s.kind == 'L':
		dst = append(dst, "NULL"...)
	case null:
	case s.kind == 's':
		dst = show(dst, arg)
	case s.kind == 'L':
		r.scratch = show(r.scratch[:0], arg)
		dst = appendLiteral(dst, r.scratch)
	default:
		r.scratch = show(r.scratch[:0], arg)
		dst = append(dst, QuoteIdent(string(r.scratch))...)
	}
	missing := abs(s.width) - chars.Count(dst[start:])
	if s.left || s.width < 0 || missing <= 0 {
		return appendCopies(dst, blank, missing), nil
	}
	r.scratch = append(r.scratch[:0], dst[start:]...)
	return append(appendCopies(dst[:start], blank, missing), r.scratch...), nil
}
