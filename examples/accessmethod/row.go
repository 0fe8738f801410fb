package ledger

import (
	"encoding/binary"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A block has a value for each column that the table had when it was written:
//
//	null           | form 1 | scale 1 | 0 varint |
//	word           | form 1 | scale 1 | word varint |
//	plain, packed  | form 1 | scale 1 | length varint | bytes |
//
// No SQL type is named here. To a method every value is a word or some bytes.
const (
	null = iota
	word
	plain
	packed
)

type value struct {
	form, scale byte
	word        int64
	bytes       []byte
}

func (x value) encode(dst []byte) []byte {
	return append(binary.AppendVarint(append(dst, x.form, x.scale), x.word), x.bytes...)
}

// encodeRows returns a block for each selected row. The packer decides which values
// are compressed or moved out of line.
func encodeRows(schema *tableam.Schema, b *vector.Batch, packer tableam.Packer) ([][]byte, error) {
	blocks := make([][]byte, b.Len())
	var scratch []byte
	for id, v := range b.Columns {
		column := &schema.Columns[id]
		if !column.Dropped {
			if err := v.Load(); err != nil {
				return nil, err
			}
		}
		for i, r := range b.Selection() {
			var x value
			if !column.Dropped {
				var err error
				if x, err = valueOf(v, int(r), column, packer, scratch[:0]); err != nil {
					return nil, err
				}
			}
			blocks[i], scratch = x.encode(blocks[i]), x.bytes
		}
	}
	return blocks, packer.Flush()
}

func valueOf(v *vector.Vector, r int, c *tableam.Column, packer tableam.Packer, buf []byte) (value, error) {
	if v.IsNull(r) {
		return value{form: null}, nil
	}
	x := value{form: word, word: v.Words[r]}
	if c.Type.Kind == sqltype.Decimal {
		x.scale = v.ScaleAt(r)
	}
	if !v.IsSpan(r) {
		return x, nil
	}
	// A block can have any size, so there is never a need for the last resort.
	bytes, isPacked, err := packer.Pack(buf, v, r, c, tableam.LargeThreshold, false)
	x.form, x.word, x.bytes = plain, int64(len(bytes)), bytes
	if isPacked {
		x.form = packed
	}
	return x, err
}

// row is a decoded block. Its values last until the next read.
type row struct {
	block  []byte
	values []value
}

func (r *row) read(blocks tableam.BlockFile, ref tableam.BlockRef, schema *tableam.Schema) (err error) {
	if r.block, err = blocks.Read(ref, r.block); err != nil {
		return err
	}
	r.values = r.values[:0]
	for rest := r.block; len(rest) > 0; {
		x, size := decode(rest)
		if id := len(r.values); size == 0 || id < len(schema.Columns) && !x.fits(&schema.Columns[id]) {
			return pgerr.Corrupt("invalid row in the block at offset %d", ref.Offset)
		}
		r.values, rest = append(r.values, x), rest[size:]
	}
	return nil
}

// decode returns the first value of b and its size, which is zero if it is damaged.
func decode(b []byte) (value, int) {
	if len(b) < 3 || b[0] > packed {
		return value{}, 0
	}
	n, size := binary.Varint(b[2:])
	if size <= 0 {
		return value{}, 0
	}
	x, rest := value{form: b[0], scale: b[1], word: n}, b[2+size:]
	if x.form >= plain {
		if n < 0 || n > int64(len(rest)) {
			return value{}, 0
		}
		x.bytes = rest[:n]
	}
	return x, 2 + size + len(x.bytes)
}

// fits keeps a damaged word from being taken for a span.
func (x value) fits(c *tableam.Column) bool {
	switch {
	case x.form == null || c.Dropped:
		return true
	case c.Type.Kind != sqltype.Decimal:
		return x.scale == 0 && (x.form != word) == (c.Type.Kind == sqltype.Bytes)
	case x.form == word:
		return x.scale <= vector.MaxScale
	}
	return x.scale == vector.Wide
}

func (r *row) eachPacked(visit func(packed []byte) error) error {
	for _, x := range r.values {
		if x.form == packed {
			if err := visit(x.bytes); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendTo adds x to v, still packed, and returns its size once unpacked.
func (x value) appendTo(v *vector.Vector, large vector.LargeReader) (int, error) {
	i := v.Extend(1)
	switch x.form {
	case null:
		v.SetNull(i)
		return 0, nil
	case word:
		v.Words[i] = x.word
	default:
		v.SetBytes(i, x.bytes)
	}
	v.SetScale(i, x.scale)
	if x.form != packed {
		return len(x.bytes), nil
	}
	v.MarkPacked(i, large)
	info, err := large.Describe(x.bytes)
	return info.Size, err
}
