package colenc

import (
	"math"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

const (
	packedBit = 1 << 31
	// maxSize bounds the text of a block, so that spans can address it.
	maxSize = math.MaxInt32
)

type words = [vector.MaxRows]int64

// Encoder is the scratch space for encoding. It is large, so reuse it; it keeps
// no reference to its input. The zero value is ready for one goroutine.
type Encoder struct {
	ints intEncoder
	// present holds the words of the rows that are not NULL; derived and extra
	// hold the streams that a body makes of them.
	present, derived, extra words
	positions               [vector.MaxRows]uint16
	text                    *textEncoder
}

// Model is what earlier blocks of a column have taught about it. It saves time
// and never affects correctness. The zero value knows nothing.
type Model struct {
	symbols *symbolTable
	// ratio is the compressed size, in 256ths, when the symbols were new.
	ratio int
	// After an attempt has not paid, these count the blocks until the next.
	dictionaryRest, trainingRest int
}

// Encode appends the block for v, a loaded vector of at least one row, to dst.
func (e *Encoder) Encode(dst []byte, v *vector.Vector, m *Model) ([]byte, Info, error) {
	info := Info{Kind: v.Type.Kind, Rows: v.Len(), Min: 1}
	if info.Rows == 0 || info.Rows > vector.MaxRows {
		return dst, info, pgerr.Internal("cannot encode a block of %d rows", info.Rows)
	}
	values := v.Words
	if v.HasNulls() {
		if values = dropNulls(e.present[:], v.Words, v.Nulls); len(values) == 0 {
			info.flags = flagAllNull
			return info.appendTo(dst), info, nil
		}
		info.flags = flagSomeNull
	}
	if v.Const {
		info.flags |= flagConst
	}
	var shape intShape
	if info.Kind == sqltype.Int {
		shape = shapeOf(values, v.Const)
		info.Min, info.Max = shape.lo, shape.hi
	} else if err := info.measureSpans(v); err != nil {
		return dst, info, err
	}
	dst = info.appendTo(dst)
	if info.flags&flagSomeNull != 0 {
		dst = appendNullBits(dst, v.Nulls)
	}
	switch info.Kind {
	case sqltype.Int:
		dst = e.ints.appendShaped(dst, values, shape)
	case sqltype.Float:
		dst = e.appendFloats(dst, values, v.Type.Size == 4)
	case sqltype.Decimal:
		dst = e.appendDecimals(dst, v, values, m)
	case sqltype.Bytes:
		dst = e.appendText(dst, v.Data, values, v.Const, m)
	}
	return dst, info, nil
}

// measureSpans sets the sizes and the flags that describe the spans of v.
func (i *Info) measureSpans(v *vector.Vector) error {
	if v.Type.Kind == sqltype.Bytes && v.Large == nil {
		size, longest := 0, 0
		for _, w := range v.Words {
			size += vector.SpanLen(w)
			longest = max(longest, vector.SpanLen(w))
		}
		i.Size, i.Longest = size, longest
	} else if v.Type.Kind == sqltype.Bytes || len(v.Scales) != 0 {
		for row := range v.Words {
			if err := i.measureSpan(v, row); err != nil {
				return err
			}
		}
	}
	if i.Size > maxSize {
		return mem.ErrBatchTooLarge
	}
	return nil
}

func (i *Info) measureSpan(v *vector.Vector, row int) error {
	if !v.IsSpan(row) {
		return nil
	}
	size := vector.SpanLen(v.Words[row])
	i.Longest = max(i.Longest, size)
	if v.IsPacked(row) {
		large, err := v.Large.Describe(v.Bytes(row))
		if err != nil {
			return err
		}
		size = large.Size
		i.flags |= flagPacked
		if large.OutOfLine {
			i.flags |= flagOutOfLine
		}
	}
	i.Size += size
	return nil
}
