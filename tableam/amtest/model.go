package amtest

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// value is the model of one value. The zero value is not NULL.
type value struct {
	null  bool
	word  int64
	scale uint8
	bytes string
}

var null = value{null: true}

func integer(x int) value   { return value{word: int64(x)} }
func float(x float64) value { return value{word: int64(math.Float64bits(x))} }
func text(s string) value   { return value{bytes: s} }
func wide(s string) value   { return value{scale: vector.Wide, bytes: s} }

func (v value) String() string {
	if v.null {
		return "NULL"
	}
	return fmt.Sprintf("{word %d, scale %d, %d bytes %.24q}", v.word, v.scale, len(v.bytes), v.bytes)
}

// row has a value for each column. The first is a key, by which rows are sorted
// where the contract promises no order.
type row []value

func (r row) key() int { return int(r[0].word) }

func sorted(rows []row) []row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b row) int { return cmp.Compare(a.key(), b.key()) })
}

func project(rows []row, columns ...int) []row {
	return makeRows(0, len(rows), func(i int) row {
		r := make(row, len(columns))
		for j, id := range columns {
			r[j] = rows[i][id]
		}
		return r
	})
}

// keep returns the elements at whose positions f is true.
func keep[T any](all []T, f func(i int) bool) (kept []T) {
	for i, x := range all {
		if f(i) {
			kept = append(kept, x)
		}
	}
	return kept
}

func difference(got, want []row) error {
	for i := range min(len(got), len(want)) {
		for j := range want[i] {
			if got[i][j] != want[i][j] {
				return fmt.Errorf("row %d, column %d is %v, want %v (%d rows, want %d)", i, j, got[i][j], want[i][j], len(got), len(want))
			}
		}
	}
	if len(got) != len(want) {
		return fmt.Errorf("%d rows, want %d", len(got), len(want))
	}
	return nil
}

func schemaOf(types ...sqltype.Type) *tableam.Schema {
	s := new(tableam.Schema)
	for i, t := range types {
		s.Columns = append(s.Columns, tableam.Column{Name: "c" + strconv.Itoa(i), Type: t, Storage: t.Storage})
	}
	return s
}

func liveColumns(s *tableam.Schema) (ids []int) {
	for id, c := range s.Columns {
		if !c.Dropped {
			ids = append(ids, id)
		}
	}
	return ids
}

func vectorOf(t sqltype.Type, values ...value) *vector.Vector {
	v := vector.New(t)
	v.Reset(t, len(values))
	for i, x := range values {
		v.Words[i] = x.word
		if x.null {
			v.SetNull(i)
			continue
		}
		if t.Kind == sqltype.Bytes || x.scale == vector.Wide {
			v.SetString(i, x.bytes)
		}
		v.SetScale(i, x.scale)
	}
	v.UnifyScale()
	return v
}

func batchOf(s *tableam.Schema, rows []row) *vector.Batch {
	b := &vector.Batch{Rows: len(rows), Columns: make([]*vector.Vector, len(s.Columns))}
	values := make([]value, len(rows))
	for _, id := range liveColumns(s) {
		for i, r := range rows {
			values[i] = r[id]
		}
		b.Columns[id] = vectorOf(s.Columns[id].Type, values...)
	}
	return b
}

func valueAt(v *vector.Vector, i int) value {
	switch {
	case v.IsNull(i):
		return value{null: true, word: v.Words[i]}
	case v.Type.Kind == sqltype.Bytes:
		return text(string(v.Bytes(i)))
	case v.Type.Kind != sqltype.Decimal:
		return value{word: v.Words[i]}
	case v.IsSpan(i):
		return wide(string(v.Bytes(i)))
	}
	return value{word: v.Words[i], scale: v.ScaleAt(i)}
}

// rowsOf reads the selected rows of a batch. It starts with the last column,
// since a method must not count on the order in which they are loaded.
func rowsOf(b *vector.Batch) ([]row, error) {
	width := len(b.Columns)
	values := make([]value, b.Len()*width)
	for j, column := range slices.Backward(b.Columns) {
		noNulls := column.Stored() != nil && !column.Stored().MayHaveNulls()
		v, err := vector.Values(column, b.Sel, new(vector.Vector))
		if err != nil {
			return nil, err
		}
		if column.Len() != b.Rows || noNulls && v.HasNulls() {
			return nil, fmt.Errorf("column %d has %d rows of %d, or NULLs that it denied", j, column.Len(), b.Rows)
		}
		for i := range v.Len() {
			values[i*width+j] = valueAt(v, i)
		}
	}
	return makeRows(0, b.Len(), func(i int) row { return values[i*width : (i+1)*width : (i+1)*width] }), nil
}

func makeRows(from, to int, f func(i int) row) []row {
	rows := make([]row, to-from)
	for i := range rows {
		rows[i] = f(from + i)
	}
	return rows
}

func simpleSchema() *tableam.Schema { return schemaOf(sqltype.Int4, sqltype.Text, sqltype.Numeric) }

func simpleRow(i int) row {
	r := row{integer(i), text(strings.Repeat("x", i*i%23) + strconv.Itoa(i)), {word: int64(i) * 7, scale: 2}}
	if i%11 == 5 {
		r[1] = null
	}
	return r
}

func simpleRows(from, to int) []row { return makeRows(from, to, simpleRow) }

// fullSchema has every kind at every size, with fixed and variable widths mixed.
func fullSchema() *tableam.Schema {
	return schemaOf(sqltype.Int4, sqltype.Text, sqltype.Bool, sqltype.Numeric, sqltype.Int2, sqltype.Bytea, sqltype.Int4,
		sqltype.Int8, systype.Oid, sqltype.Float4, sqltype.Interval, sqltype.Float8, sqltype.NumericOf(12, 2), sqltype.Timestamptz)
}

// fullRows returns rows for fullSchema. Long runs are extreme values, random
// values or a series, since a method may choose an encoding for each run.
func fullRows(n int, isNull func(row, column int) bool) []row {
	s, random := fullSchema(), rand.New(rand.NewPCG(uint64(n), 1))
	edges := make([][]value, len(s.Columns))
	for id, c := range s.Columns {
		edges[id] = extremes(c.Type)
	}
	return makeRows(0, n, func(i int) row {
		r := append(make(row, 0, len(edges)), integer(i))
		for id := 1; id < len(s.Columns); id++ {
			v := sample(s.Columns[id].Type, edges[id], i, random)
			if isNull != nil && isNull(i, id) {
				v = null
			}
			r = append(r, v)
		}
		return r
	})
}

func sample(t sqltype.Type, edges []value, i int, random *rand.Rand) value {
	x := int64(i)
	switch i / 2100 % 3 {
	case 0:
		if i%3 != 0 {
			return edges[random.IntN(len(edges))]
		}
	case 1:
		x = int64(random.Uint64()) >> random.IntN(64)
	}
	switch shift := 64 - 8*int(t.Size); {
	case t.Is(sqltype.Bool):
		return value{word: x & 1}
	case t.Unsigned:
		return value{word: int64(uint32(x))}
	case t.Kind == sqltype.Int:
		return value{word: x << shift >> shift}
	case t.Is(sqltype.Float4):
		return float(float64(float32(x) / 8))
	case t.Kind == sqltype.Float:
		return float(float64(x) / 100)
	case t.Kind == sqltype.Decimal && t.Mod != sqltype.NoMod:
		return value{word: x % 1e12, scale: 2}
	case t.Kind == sqltype.Decimal:
		return value{word: x | 1, scale: uint8(uint64(x) % (vector.MaxScale + 1))}
	case t.Size > 0:
		return text(fmt.Sprintf("%016x", uint64(x)))
	}
	return text("value " + strconv.FormatInt(x, 36))
}

func extremes(t sqltype.Type) []value {
	switch shift := 64 - 8*int(t.Size); {
	case t.Is(sqltype.Bool):
		return []value{{}, {word: 1}}
	case t.Unsigned:
		return []value{{}, {word: math.MaxInt32 + 1}, {word: math.MaxUint32}}
	case t.Kind == sqltype.Int:
		return []value{{}, {word: -1}, {word: math.MinInt64 >> shift}, {word: math.MaxInt64 >> shift}}
	case t.Kind == sqltype.Float:
		e := []value{{}, {word: math.MinInt64}, {word: 0x7ff8 << 48}, float(math.Inf(1)), float(math.Inf(-1)),
			float(math.MaxFloat32), float(math.SmallestNonzeroFloat32)}
		if t.Size == 8 {
			e = append(e, float(-math.MaxFloat64), float(math.SmallestNonzeroFloat64), float(math.NaN()))
		}
		return e
	case t.Kind == sqltype.Decimal && t.Mod != sqltype.NoMod:
		return []value{{scale: 2}, {word: 1e12 - 1, scale: 2}, {word: 1 - 1e12, scale: 2}}
	case t.Kind == sqltype.Decimal:
		e := []value{{}, {scale: vector.MaxScale}, {word: math.MaxInt64}, {word: -math.MaxInt64, scale: 7}, wide("N"), wide(noise(1, 130))}
		for bit := 7; bit < 63; bit += 8 {
			e = append(e, value{word: 1 << bit}, value{word: 1<<bit - 1}, value{word: -1 << bit}, value{word: -1<<bit - 1})
		}
		return e
	case t.Size > 0:
		return []value{text(strings.Repeat("\x00", 16)), text(strings.Repeat("\xff", 16))}
	}
	return []value{text(""), text("\x00"), text("\xff\xfe"), text("žluťoučký 馬"), text(prose(1, 127)), text(prose(2, 128)), text(prose(3, 256))}
}

// noise returns n bytes that do not compress.
func noise(seed, n int) string {
	random, b := rand.NewPCG(uint64(seed), 2), make([]byte, n)
	for i := range b {
		b[i] = byte(random.Uint64())
	}
	return string(b)
}

// prose returns n bytes that compress to about half.
func prose(seed, n int) string {
	words := [...]string{"river ", "barge ", "lock ", "towpath ", "cargo ", "upstream ", "weir ", "mooring "}
	random, b := rand.NewPCG(uint64(seed), 3), make([]byte, 0, n+16)
	for len(b) < n {
		b = append(b, words[random.Uint64()%uint64(len(words))]...)
	}
	return string(b[:n])
}
