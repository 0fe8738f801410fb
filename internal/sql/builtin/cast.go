package builtin

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// CastContext says how plainly a cast was asked for.
type CastContext uint8

// The contexts. Each allows the casts of those before it.
const (
	Implicit CastContext = iota
	Assignment
	Explicit
)

type castKey struct{ from, to *sqltype.Base }

type cast struct {
	f     *ir.Func
	least CastContext
}

// Cast finds the conversion between two base types, and the least context that
// allows it. f is nil when the words stay as they are. It does not apply a
// modifier: see ModCast.
func Cast(from, to sqltype.Type) (f *ir.Func, least CastContext, ok bool) {
	c, ok := builtins().findCast(from, to)
	return c.f, c.least, ok
}

// cast adds a conversion unless there is one. A nil kernel keeps the words.
func (t *table) cast(from, to sqltype.Type, least CastContext, k ir.Kernel, list ...traits) {
	key := castKey{from.Base, to.Base}
	if _, ok := t.casts[key]; ok {
		return
	}
	c := cast{least: least}
	if k != nil {
		c.f = newScalar(to.Name, of(from), to, k, list...)
	}
	t.casts[key] = c
}

func addCasts(t *table) {
	addNumberCasts(t)
	addOidCasts(t)
	addStringCasts(t)
	addTimeCasts(t)
	addCastRules(t)
}

func addNumberCasts(t *table) {
	for i, n := range intTypes {
		for _, wider := range intTypes[i+1:] {
			t.cast(n, wider, Implicit, nil)
			t.cast(wider, n, Assignment, narrowInts)
		}
		for _, f := range floatTypes {
			t.cast(n, f, Implicit, intsToFloats, total)
			t.cast(f, n, Assignment, floatsToInts)
		}
		t.cast(n, tNumeric, Implicit, intsToNumerics, total)
		t.cast(tNumeric, n, Assignment, numericsToInts)
		t.cast(n, tBytea, Explicit, texts(intToBytea))
		t.cast(tBytea, n, Explicit, ints(byteaToInt))
	}
	t.cast(tFloat4, tFloat8, Implicit, nil)
	t.cast(tFloat8, tFloat4, Assignment, floats(func(r *row) (float64, error) {
		x := r.float(0)
		narrow := float64(float32(x))
		return narrow, checkProduct(x, 1, narrow)
	}))
	for _, f := range floatTypes {
		t.cast(f, tNumeric, Assignment, numerics(func(r *row) (numeric, error) {
			return datum.NumericFromFloat(r.float(0), 8*int(f.Size)), nil
		}))
	}
	t.cast(tNumeric, tFloat4, Implicit, floats(func(r *row) (float64, error) { return r.numeric(0).Float32() }))
	t.cast(tNumeric, tFloat8, Implicit, numericsToFloats)
	t.cast(tBool, tInt4, Explicit, nil)
	t.cast(tInt4, tBool, Explicit, mapInts(func(x int64) int64 { return flag(x != 0) }), total)
}

func addOidCasts(t *table) {
	unsigned := mapInts(func(x int64) int64 { return int64(uint32(x)) })
	for _, id := range append(of(tOid), systype.RegTypes...) {
		t.cast(tInt2, id, Implicit, unsigned, total)
		t.cast(tInt4, id, Implicit, unsigned, total)
		t.cast(tInt8, id, Implicit, ints(func(r *row) (int64, error) {
			if uint64(r.int(0)) > math.MaxUint32 {
				return 0, pgerr.New(pgerr.NumericValueOutOfRange, "OID out of range")
			}
			return r.int(0), nil
		}))
		t.cast(id, tInt4, Assignment, mapInts(func(x int64) int64 { return int64(int32(x)) }), total)
		t.cast(id, tInt8, Assignment, nil)
		t.cast(id, tOid, Implicit, nil)
		t.cast(tOid, id, Implicit, nil)
	}
	t.cast(systype.Regproc, systype.Regprocedure, Implicit, nil)
	t.cast(systype.Regprocedure, systype.Regproc, Implicit, nil)
	t.cast(systype.Regoper, systype.Regoperator, Implicit, nil)
	t.cast(systype.Regoperator, systype.Regoper, Implicit, nil)
}

func addStringCasts(t *table) {
	unpad := parts(func(r *row) ([]byte, error) { return trimBlanks(r.bytes(0)), nil })
	for _, s := range of(tText, tVarchar) {
		for _, to := range of(tText, tVarchar, tBpchar) {
			t.cast(s, to, Implicit, nil)
		}
		t.cast(tBpchar, s, Implicit, unpad, total)
		t.cast(s, tName, Implicit, parts(func(r *row) ([]byte, error) { return datum.ClipName(r.bytes(0)), nil }), total)
		t.cast(s, tRegclass, Implicit, parseText, stable, serial)
	}
	t.cast(tBpchar, tName, Implicit, parts(func(r *row) ([]byte, error) { return trimBlanks(datum.ClipName(r.bytes(0))), nil }), total)
	t.cast(tName, tText, Implicit, nil)
	t.cast(systype.NodeTree, tText, Implicit, nil)
	t.cast(systype.Char, tInt4, Explicit, ints(charToInt))
	t.cast(tInt4, systype.Char, Explicit, texts(intToChar))
	t.cast(systype.Char, tText, Implicit, toText)
	for _, s := range of(tText, tVarchar, tBpchar) {
		t.cast(s, systype.Char, Assignment, fromText(systype.Char))
	}
	for _, s := range of(tText, tVarchar, tBpchar) {
		t.cast(tName, s, Assignment, nil)
		t.cast(systype.Unknown, s, Implicit, nil)
		t.cast(tBool, s, Assignment, texts(func(r *row, dst []byte) ([]byte, error) {
			return strconv.AppendBool(dst, r.int(0) != 0), nil
		}))
	}
}

func trimBlanks(s []byte) []byte { return bytes.TrimRight(s, " ") }

// printer is datum.TextPrinter with names for regclass and its relatives.
func printer(c *ir.Context, t sqltype.Type) datum.Printer {
	if ir.NamesObject(t) {
		return namesOf(c).TextPrinter(t)
	}
	return datum.TextPrinter(t)
}

// Output and Input convert to and from the text form of any type.
var (
	Output ir.Kernel = toText
	Input  ir.Kernel = parseText
)

func toText(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	v, show, clip := args[0], printer(c, args[0].Type), out.Type.Is(tName)
	written := checkBytes
	for i := range out.Words {
		start := len(out.Data)
		if start > written {
			if err := work.Err(c.Ctx); err != nil {
				return err
			}
			written = start + checkBytes
		}
		out.Data = show(c.Style, out.Data, v, i)
		if clip {
			out.Data = out.Data[:start+len(datum.ClipName(out.Data[start:]))]
		}
		if err := reserve(c, out, 0); err != nil {
			return err
		}
		if len(out.Data)-start > vector.MaxValue {
			return errValueTooLarge
		}
		out.SetTail(i, start)
	}
	return nil
}

// parseText reads the text form of the result's type.
func parseText(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	t := out.Type.WithMod(sqltype.NoMod)
	if ir.NamesObject(t) {
		return parsing(namesOf(c).TextParser(t))(c, args, out)
	}
	return fromText(t)(c, args, out)
}

// fromText is parseText for one type, whose text form does not need the catalog.
func fromText(t sqltype.Type) ir.Kernel { return parsing(datum.TextParser(t)) }

func parsing(parse datum.Parser) ir.Kernel {
	return each(func(r *row) error { return parse(r.Style, r.bytes(0), r.out, r.i) })
}

func narrowInts(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	copy(out.Words, args[0].Words)
	return checkWords(out)
}

// checkWords fails unless every word of v fits its integer type.
func checkWords(v *vector.Vector) error {
	var m uint64
	for _, x := range v.Words {
		m |= magnitude(x)
	}
	return checkMagnitude(v.Type, m)
}

func intsToFloats(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	src := args[0].Words
	dst := out.Floats()[:len(src)]
	if out.Type.Size == 4 {
		for i, x := range src {
			dst[i] = float64(float32(x))
		}
		return nil
	}
	for i, x := range src {
		dst[i] = float64(x)
	}
	return nil
}

func floatsToInts(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	limit := math.Ldexp(1, 8*int(out.Type.Size)-1)
	for i, x := range args[0].Floats() {
		x = math.RoundToEven(x)
		if fits := x >= -limit && x < limit; !fits {
			return outOfRange(out.Type)
		}
		out.Words[i] = int64(x)
	}
	return nil
}

func intsToNumerics(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	src := args[0].Words
	copy(out.Words, src)
	if args[0].Type.Size == 8 && slices.Contains(src, math.MinInt64) {
		for i, x := range src {
			datum.NumericFromInt(x).Store(out, i)
		}
	}
	return nil
}

func numericsToInts(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	if rescale(args[0], 0, out.Words) {
		return checkWords(out)
	}
	return ints(func(r *row) (int64, error) { return r.numeric(0).Int(r.out.Type) })(c, args, out)
}

// numericsToFloats divides where both sides are exact doubles, so that the
// quotient is correctly rounded.
func numericsToFloats(_ *ir.Context, args []*vector.Vector, out *vector.Vector) (err error) {
	v, dst := args[0], out.Floats()
	for i, x := range v.Words {
		if scale := v.ScaleAt(i); scale != vector.Wide && magnitude(x) < 1<<53 {
			dst[i] = float64(x) / float64(powersOfTen[scale])
		} else if dst[i], err = datum.NumericAt(v, i).Float64(); err != nil {
			return err
		}
	}
	return nil
}

func intToBytea(r *row, dst []byte) ([]byte, error) {
	for shift := 8 * (r.args[0].Type.Size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(r.int(0)>>shift))
	}
	return dst, nil
}

func byteaToInt(r *row) (x int64, _ error) {
	b, size := r.bytes(0), int(r.out.Type.Size)
	if len(b) > size {
		return 0, outOfRange(r.out.Type)
	}
	for _, c := range b {
		x = x<<8 | int64(c)
	}
	unused := 64 - 8*size
	return x << unused >> unused, nil
}

// charToInt reads a "char" as a signed byte. The zero byte is stored as none.
func charToInt(r *row) (int64, error) {
	if b := r.bytes(0); len(b) > 0 {
		return int64(int8(b[0])), nil
	}
	return 0, nil
}

func intToChar(r *row, dst []byte) ([]byte, error) {
	switch n := r.int(0); {
	case n != int64(int8(n)):
		return nil, pgerr.New(pgerr.NumericValueOutOfRange, `"char" out of range`)
	case n != 0:
		dst = append(dst, byte(n))
	}
	return dst, nil
}
