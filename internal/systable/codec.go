package systable

import (
	"strconv"
	"strings"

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

func (c *codec) oid(name string, id *sqltype.OID) { integer(c, name, sqltype.Oid, id) }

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

// sqlType takes two columns: the type's id and its modifier.
func (c *codec) sqlType(name string, t *sqltype.Type) {
	var id sqltype.OID
	mod := t.Mod
	if c.direction == encoding {
		id = t.OID
	}
	c.oid(name, &id)
	integer(c, name+"_modifier", sqltype.Int4, &mod)
	if c.direction != decoding {
		return
	}
	base, ok := sqltype.ByOID(id)
	if !ok {
		c.err = pgerr.Corrupt("the catalog refers to unknown type %d", id)
	}
	*t = base.WithMod(mod)
}
