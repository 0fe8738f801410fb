package datum

import (
	"encoding/binary"
	"math"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// StoredChecker returns a function that reports whether row i of v is well formed for a type.
// Everything else here takes that for granted, since a checksum has vouched for the bytes.
// Unlike other functions for a type, it is not safe for concurrent use.
func StoredChecker(t sqltype.Type) func(v *vector.Vector, i int) error {
	valid := storedTest(t)
	return func(v *vector.Vector, i int) error {
		if !valid(v, i) {
			return pgerr.Corrupt("malformed value of type %s", t)
		}
		return nil
	}
}

type valueTest func(v *vector.Vector, i int) bool

func storedTest(t sqltype.Type) valueTest {
	bytesAre := func(valid func([]byte) bool) valueTest {
		return func(v *vector.Vector, i int) bool { return valid(v.Bytes(i)) }
	}
	switch {
	case t.Category == sqltype.Array:
		return bytesAre(storedArrayTest(t.Element))
	case t.Category == sqltype.Composite:
		return bytesAre(storedRowTest(t.Fields))
	case t.Is(sqltype.JSONB):
		return bytesAre(func(b []byte) bool { return JSONB(b).wellFormed(MaxJSONDepth) })
	case t.Is(systype.ACLItem), t.Is(sqltype.Timetz):
		return bytesAre(func(b []byte) bool { return len(b) == int(t.Size) })
	case t.Kind == sqltype.Int, t.Kind == sqltype.Float, t.Category == sqltype.Pseudo, t.Category == sqltype.Internal, t.Is(sqltype.Bytea):
		return func(*vector.Vector, int) bool { return true }
	}
	return storedScalarTest(t)
}

// storedScalarTest accepts what the type's binary input would, which knows its ranges.
func storedScalarTest(t sqltype.Type) valueTest {
	c, style, again := codecOf(t), DefaultStyle(), vector.New(t)
	var sent []byte
	return func(v *vector.Vector, i int) bool {
		if !hasStoredSize(t, v, i) {
			return false
		}
		again.Reset(t, 1)
		sent = c.send(style, sent[:0], v, i)
		return c.receive(style, sent, again, 0) == nil
	}
}

func hasStoredSize(t sqltype.Type, v *vector.Vector, i int) bool {
	switch {
	case t.Kind == sqltype.Decimal:
		return v.IsSpan(i) || v.ScaleAt(i) <= vector.MaxScale && v.Words[i] != math.MinInt64
	case t.Category == sqltype.Network:
		return len(v.Bytes(i)) > 0 && InetAt(v, i).IsValid()
	case t.Kind == sqltype.Bytes && t.Size > 0 && !t.Is(systype.Name):
		return len(v.Bytes(i)) == int(t.Size)
	}
	return true
}

func storedArrayTest(element sqltype.Type) func([]byte) bool {
	cutElement := storedCellTest(element)
	return func(b []byte) bool {
		if len(b) == 0 || b[0] > MaxDims {
			return false
		}
		var room [MaxDims]Dim
		dims, cells := room[:b[0]], b[1:]
		for k := range dims {
			for _, field := range []*int32{&dims[k].Len, &dims[k].Lower} {
				x, n := binary.Varint(cells)
				if n <= 0 || x != int64(int32(x)) {
					return false
				}
				*field, cells = int32(x), cells[n:]
			}
		}
		ok := CheckDims(dims) == nil && (len(dims) == 0 || Cardinality(dims) > 0)
		for n := Cardinality(dims); ok && n > 0; n-- {
			cells, ok = cutElement(cells)
		}
		return ok && len(cells) == 0
	}
}

func storedRowTest(fields []sqltype.Field) func([]byte) bool {
	cutters := make([]func([]byte) ([]byte, bool), len(fields))
	for k, f := range fields {
		if cutters[k] = cutWholeCell; !f.Dropped {
			cutters[k] = storedCellTest(f.Type)
		}
	}
	return func(cells []byte) bool {
		ok := true
		for k := 0; ok && k < len(cutters) && len(cells) > 0; k++ {
			cells, ok = cutters[k](cells)
		}
		return ok && len(cells) == 0
	}
}

// storedCellTest returns a function that passes over one cell, if that holds a value of a type.
func storedCellTest(t sqltype.Type) func(cells []byte) (rest []byte, ok bool) {
	valid, v := storedTest(t), vector.New(t)
	tag := map[sqltype.Kind]byte{sqltype.Int: cellInt, sqltype.Float: cellFloat, sqltype.Decimal: cellDecimal, sqltype.Bytes: cellBytes}[t.Kind]
	return func(cells []byte) ([]byte, bool) {
		rest, ok := cutWholeCell(cells)
		if !ok || cells[0] == cellNull {
			return rest, ok
		}
		if cells[0] != tag && (tag != cellDecimal || cells[0] != cellBytes) {
			return nil, false
		}
		v.Reset(t, 1)
		ReadCell(cells, v, 0)
		return rest, valid(v, 0)
	}
}

// cutWholeCell is skipCell for bytes that may not start with a cell.
func cutWholeCell(cells []byte) (rest []byte, ok bool) {
	if len(cells) == 0 {
		return nil, false
	}
	tag, rest := cells[0], cells[1:]
	switch {
	case tag == cellNull:
		return rest, true
	case tag == cellFloat && len(rest) >= 8:
		return rest[8:], true
	case tag == cellDecimal && len(rest) > 0 && rest[0] <= vector.MaxScale:
		rest = rest[1:]
	case tag != cellInt && tag != cellBytes:
		return nil, false
	}
	x, n := binary.Uvarint(rest)
	if tag != cellBytes {
		x = 0
	}
	if n <= 0 || x > uint64(len(rest)-n) {
		return nil, false
	}
	return rest[n+int(x):], true
}

// wellFormed reports whether j is a value with at most some levels of containers.
func (j JSONB) wellFormed(levels int) bool {
	if len(j) == 0 {
		return false
	}
	switch JSONKind(j[0]) {
	case JSONNull:
		return len(j) == 1
	case JSONString:
		return CheckUTF8(j[1:]) == nil
	case JSONBoolean:
		return len(j) == 2 && j[1] <= 1
	case JSONNumber:
		x, err := ParseNumeric(j[1:])
		return err == nil && CheckJSON(j[1:]) == nil && string(x.appendText(nil)) == string(j[1:])
	}
	shift := j[0] >> jsonbKindBits
	if kind := j.Kind(); kind != JSONArray && kind != JSONObject || levels == 0 || shift > 2 || len(j) <= 1<<shift {
		return false
	}
	t, start := j.items(), 1
	if t.n < 0 || t.ends < start {
		return false
	}
	for i := range t.n {
		end := j.word(t.ends + i<<shift)
		if end < start || end > t.ends {
			return false
		}
		if item := j[start:end]; j.Kind() == JSONObject && i%2 == 0 {
			if CheckUTF8(item) != nil || i > 0 && compareJSONKeys(t.at(i-2), item) >= 0 {
				return false
			}
		} else if !item.wellFormed(levels - 1) {
			return false
		}
		start = end
	}
	return start == t.ends
}
