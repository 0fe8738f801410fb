package vector

import "github.com/barge/barge/sqltype"

// Stored is a column as an access method keeps it. It is decoded on first use
// and only if used; a writer that recognises the concrete type may copy it as
// it is.
type Stored interface {
	// Decode fills dst, which has been Reset to the column's type and no rows,
	// with every row. It may call Reset again, may borrow memory that lives as
	// long as the batch, and leaves large values packed.
	Decode(dst *Vector) error
	// MayHaveNulls reports false if no row is NULL, without decoding.
	MayHaveNulls() bool
}

// SetStored puts v in stored form.
func (v *Vector) SetStored(t sqltype.Type, s Stored) {
	v.Reset(t, 0)
	v.stored, v.unloaded = s, true
}

// Stored returns the form that v came in, loaded since or not, or nil.
func (v *Vector) Stored() Stored { return v.stored }

// Loaded reports whether v's words can be read.
func (v *Vector) Loaded() bool { return !v.unloaded }

// Load decodes v if it is still in stored form. Large values stay packed.
func (v *Vector) Load() error {
	if !v.unloaded {
		return nil
	}
	s := v.stored
	if err := s.Decode(v); err != nil {
		v.SetStored(v.Type, s)
		return err
	}
	v.stored, v.unloaded = s, false
	return nil
}

// LargeReader reads packed values: those that are compressed, out of line or
// both. A method gets one from its storage. It is safe for concurrent use.
type LargeReader interface {
	// Describe looks at the packed bytes alone, and does no I/O.
	Describe(packed []byte) (LargeInfo, error)
	// Read appends up to n bytes of the value, starting at offset, to dst. It
	// reads and decompresses only the chunks that those bytes are in.
	Read(dst, packed []byte, offset, n int) ([]byte, error)
}

// LargeInfo describes a packed value.
type LargeInfo struct {
	_ struct{}

	// Size is the length of the value, and StoredSize what it takes on disk.
	Size, StoredSize int
	// Compression is the declared name of the method, or empty.
	Compression string
	// OutOfLine says that the packed bytes only refer to the value.
	OutOfLine bool
}

// IsPacked reports whether the bytes of row i are a packed value.
func (v *Vector) IsPacked(i int) bool {
	return v.Large != nil && v.Words[i]&packedBit != 0 && v.IsSpan(i)
}

// MarkPacked flags the bytes of row i as a packed value that r can read.
func (v *Vector) MarkPacked(i int, r LargeReader) {
	v.Words[i] |= packedBit
	v.Large = r
}

// Select returns the given rows of src, or all if rows is nil, loaded but with
// large values still packed. The result is src itself or scratch.
func Select(src *Vector, rows []int32, scratch *Vector) (*Vector, error) {
	if err := src.Load(); err != nil {
		return nil, err
	}
	if rows == nil {
		return src, nil
	}
	scratch.Gather(src, rows)
	return scratch, nil
}

// Values is like [Select], but also unpacks the large values of those rows.
func Values(src *Vector, rows []int32, scratch *Vector) (*Vector, error) {
	v, err := Select(src, rows, scratch)
	if err != nil || v.Large == nil {
		return v, err
	}
	if v == src {
		scratch.Slice(src, 0, src.Len())
	}
	return scratch, scratch.unpack()
}

// unpack moves a vector with a borrowed arena into its own, expanding packed
// values on the way.
func (v *Vector) unpack() error {
	data := v.arena[:0]
	for i := range v.Words {
		if !v.IsSpan(i) || v.IsNull(i) {
			continue
		}
		start := len(data)
		if v.IsPacked(i) {
			var err error
			if data, err = v.Large.Read(data, v.Bytes(i), 0, MaxValue); err != nil {
				return err
			}
		} else {
			data = append(data, v.Bytes(i)...)
		}
		v.Words[i] = Span(start, len(data)-start)
	}
	v.Data, v.arena, v.borrowed, v.Large = data, nil, false, nil
	return nil
}
