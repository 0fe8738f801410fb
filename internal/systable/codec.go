package systable

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A row lists its fields once, in column order. That one list gives the table's
// schema, writes the row and reads it.
type row interface{ fields(c *codec) }

type direction uint8

const (
	describing direction = iota
	encoding
	decoding
)

// A codec moves one row's fields to or from the vectors of a batch.
type codec struct {
	direction direction
	columns   []tableam.Column // what describing has found
	vectors   []*vector.Vector
	row, next int
	err       error
}

func schemaOf(r row) *tableam.Schema {
	c := codec{direction: describing}
	r.fields(&c)
	return &tableam.Schema{Columns: c.columns}
}

// column returns the vector of the next field, or nil when describing.
func (c *codec) column(name string, t sqltype.Type) *vector.Vector {
	if c.direction == describing {
		c.columns = append(c.columns, tableam.Column{Name: name, Type: t, Storage: t.Storage})
		return nil
	}
	c.next++
	return c.vectors[c.next-1]
}

type integral interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64
}

func integer[T integral](c *codec, name string, t sqltype.Type, x *T) {
	switch v := c.column(name, t); c.direction {
	case encoding:
		v.AppendInt(int64(*x))
	case decoding:
		*x = T(v.Words[c.row])
	}
}

func (c *codec) oid(name string, id *sqltype.OID) { integer(c, name, systype.Oid, id) }

func (c *codec) boolean(name string, b *bool) {
	var x uint8
	if *b {
		x = 1
	}
	if integer(c, name, sqltype.Bool, &x); c.direction == decoding {
		*b = x != 0
	}
}

func (c *codec) text(name string, s *string) {
	switch v := c.column(name, sqltype.Text); c.direction {
	case encoding:
		v.AppendString(*s)
	case decoding:
		*s = string(v.Bytes(c.row))
	}
}

func (c *codec) bytes(name string, b *[]byte) {
	switch v := c.column(name, sqltype.Bytea); c.direction {
	case encoding:
		v.AppendBytes(*b)
	case decoding:
		*b = slices.Clone(v.Bytes(c.row))
	}
}

// columnIDs keeps a list as text, with a space after each number.
func (c *codec) columnIDs(name string, ids *[]int) {
	var text string
	for _, id := range *ids {
		text += strconv.Itoa(id) + " "
	}
	if c.text(name, &text); c.direction != decoding {
		return
	}
	for word := range strings.FieldsSeq(text) {
		id, err := strconv.Atoi(word)
		if err != nil || id < 0 {
			c.err = pgerr.Corrupt("the catalog has a bad list of columns: %q", text)
		}
		*ids = append(*ids, id)
	}
}

// sqlType takes three columns: the type's id, its modifier and its collation. Of a
// user's type only the id is read, and the catalog fills in the rest.
func (c *codec) sqlType(name string, t *sqltype.Type) {
	var id sqltype.OID
	mod, collation := t.Mod, t.Collation
	if t.Base != nil {
		id = t.ID()
	}
	c.oid(name, &id)
	integer(c, name+"_modifier", sqltype.Int4, &mod)
	integer(c, name+"_collation", systype.Oid, &collation)
	if c.direction != decoding || id == 0 {
		return
	}
	known, ok := systype.ByOID(id)
	if !ok && id < catalog.FirstRowType {
		c.err = pgerr.Corrupt("the catalog refers to unknown type %d", id)
	} else if !ok {
		known.Base = &sqltype.Base{OID: id}
	}
	*t = sqltype.Type{Base: known.Base, Mod: mod, Collation: collation}
}

// value keeps a vector of one row that is not NULL, or nil, without knowing its type:
//
//	[ scale | word, 8 bytes little-endian | the bytes that the word spans, if any ]
func (c *codec) value(name string, t sqltype.Type, p **vector.Vector) {
	const header = 9
	switch column, v := c.column(name, sqltype.Bytea), *p; {
	case c.direction == encoding && v == nil:
		column.AppendNull()
	case c.direction == encoding:
		word, data := v.Words[0], []byte(nil)
		if v.IsSpan(0) {
			data = v.Bytes(0)
			word = vector.Span(0, len(data))
		}
		column.AppendBytes(append(binary.LittleEndian.AppendUint64([]byte{v.ScaleAt(0)}, uint64(word)), data...))
	case c.direction == describing || column.IsNull(c.row):
	case len(column.Bytes(c.row)) < header:
		c.err = pgerr.Corrupt("the catalog has a value that is cut short")
	default:
		b := column.Bytes(c.row)
		v = &vector.Vector{Type: t, Words: []int64{int64(binary.LittleEndian.Uint64(b[1:]))}, Data: slices.Clone(b[header:]), Scale: b[0]}
		if v.Scale == vector.Wide {
			v.Scale, v.Scales = 0, []uint8{vector.Wide}
		}
		*p = v
	}
}
