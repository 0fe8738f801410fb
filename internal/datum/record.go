package datum

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Shape is the type of the row in a value of systype.Record, which is
//
//	[ number of the shape : varint ] [ row ]
//
// The numbers mean nothing to another process, so records are never stored in tables.
// Shapes are never forgotten, but there is only one for each distinct description.
type Shape struct {
	// Type is of the category Composite.
	Type         sqltype.Type
	number       uint64
	row          *rowType
	holdsRecords bool
}

var shapes struct {
	// mu guards described and serialises the changes to numbered, which only grows.
	mu        sync.Mutex
	described map[string]*Shape
	numbered  atomic.Pointer[[]*Shape]
}

// ShapeOf returns the shape of a composite type or of a record with known fields. It is
// meant to be called for a batch, not for a value.
func ShapeOf(t sqltype.Type) *Shape {
	t = t.WithMod(sqltype.NoMod)
	var room [256]byte
	description := appendDescription(room[:0], t, map[*sqltype.Base]int{})
	shapes.mu.Lock()
	defer shapes.mu.Unlock()
	if s := shapes.described[string(description)]; s != nil {
		return s
	}
	if shapes.described == nil {
		shapes.described = map[string]*Shape{}
		shapes.numbered.Store(new([]*Shape))
	}
	all := *shapes.numbered.Load()
	s := &Shape{Type: t, number: uint64(len(all)), row: Forms{}.newRowType(t), holdsRecords: t.Contains(systype.Record.Is)}
	shapes.described[string(description)] = s
	shapes.numbered.Store(new(append(all, s)))
	return s
}

// appendDescription appends all that distinguishes a type. One that it has seen is given by number.
func appendDescription(dst []byte, t sqltype.Type, seen map[*sqltype.Base]int) []byte {
	for _, x := range [...]int64{int64(t.ID()), int64(t.Mod), int64(t.Collation), int64(seen[t.Base])} {
		dst = binary.AppendVarint(dst, x)
	}
	if t.IsBuiltin() || seen[t.Base] != 0 {
		return dst
	}
	seen[t.Base] = len(seen) + 1
	dst = fmt.Appendf(dst, "%q%d,%d,", t, len(t.Labels), len(t.Fields))
	for _, label := range t.Labels {
		dst = binary.AppendVarint(append(append(dst, label.Name...), 0), label.Word)
	}
	for _, field := range t.Fields {
		if dst = append(append(dst, field.Name...), 0, byte(boolWord(field.Dropped))); !field.Dropped {
			dst = appendDescription(dst, field.Type, seen)
		}
	}
	if t.Category == sqltype.Array {
		dst = appendDescription(dst, t.Element, seen)
	}
	return dst
}

// AppendRecord appends the record that holds a row of this shape.
func (s *Shape) AppendRecord(dst, row []byte) []byte {
	return append(binary.AppendUvarint(dst, s.number), row...)
}

// CheckNesting fails if a row of this shape has records within records to so great a depth
// that it could not safely be printed or compared. Other types have a depth of their own.
func (s *Shape) CheckNesting(row []byte) error {
	const maxNesting = 1000
	if s.holdsRecords && !nestsWithin(s.Type, row, maxNesting) {
		return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").WithDetail("A record is nested too deeply.")
	}
	return nil
}

func nestsWithin(t sqltype.Type, cells []byte, limit int) bool {
	if t.Is(systype.Record) {
		shape, row := CutRecord(cells)
		t, cells = shape.Type, row
	}
	if t.Category == sqltype.Array {
		_, cells = CutArray(cells, nil)
	}
	for k := 0; len(cells) > 0 && limit > 0; k++ {
		part := t.Element
		if k < len(t.Fields) && !t.Fields[k].Dropped {
			part = t.Fields[k].Type
		}
		var c cell
		if c, cells = cutCell(cells); c.tag == cellBytes && part.Base != nil && isContainer(part) && !nestsWithin(part, c.bytes, limit-1) {
			return false
		}
	}
	return limit > 0
}

// CutRecord takes a value of systype.Record apart.
func CutRecord(record []byte) (_ *Shape, row []byte) {
	number, n := binary.Uvarint(record)
	return (*shapes.numbered.Load())[number], record[n:]
}

func (f Forms) recordCodec() codec {
	refuse := func(*Style, []byte, *vector.Vector, int) error {
		return pgerr.New(pgerr.FeatureNotSupported, "input of anonymous composite types is not implemented")
	}
	var own sync.Map // from *Shape to a *rowType that prints with f
	return codec{
		parse: refuse, receive: refuse, compare: compareRecords, key: appendRecordKey,
		print: func(s *Style, dst []byte, v *vector.Vector, i int) []byte {
			shape, row := CutRecord(v.Bytes(i))
			if f.Printer == nil {
				return shape.row.print(s, dst, row)
			}
			r, ok := own.Load(shape)
			if !ok {
				r, _ = own.LoadOrStore(shape, f.newRowType(shape.Type))
			}
			return r.(*rowType).print(s, dst, row)
		},
		send: func(s *Style, dst []byte, v *vector.Vector, i int) []byte {
			shape, row := CutRecord(v.Bytes(i))
			return shape.row.send(s, dst, row)
		},
	}
}

func appendRecordKey(dst []byte, v *vector.Vector, i int) []byte {
	shape, row := CutRecord(v.Bytes(i))
	return shape.row.key(dst, row)
}

func compareRecords(a *vector.Vector, i int, b *vector.Vector, j int) int {
	x, xRow := CutRecord(a.Bytes(i))
	y, yRow := CutRecord(b.Bytes(j))
	if x == y {
		return x.row.compare(xRow, yRow)
	}
	return bytes.Compare(x.row.key(nil, xRow), y.row.key(nil, yRow))
}
