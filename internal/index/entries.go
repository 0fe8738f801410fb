package index

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/barge/barge/internal/access/btree"
	"github.com/barge/barge/internal/extsort"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Entries is a reusable list of encoded entries, for one goroutine. The zero value
// is empty.
type Entries struct {
	data  []byte
	items []item
	whole []*vector.Vector
}

// item locates a key and its payload in data. The id goes between them later.
type item struct {
	start        int
	key, payload int32
	id           tableam.RowID
	null         bool
}

// Len returns the number of entries.
func (e *Entries) Len() int { return len(e.items) }

// Reset empties the list.
func (e *Entries) Reset() { e.data, e.items = e.data[:0], e.items[:0] }

// Key returns the key of an entry. Keys are equal just when their values are.
func (e *Entries) Key(i int) []byte {
	it := &e.items[i]
	end := it.start + int(it.key)
	return e.data[it.start:end:end]
}

func (e *Entries) payload(i int) []byte {
	it := &e.items[i]
	return e.data[it.start+int(it.key):][:it.payload]
}

// SetID sets the row of an entry.
func (e *Entries) SetID(i int, id tableam.RowID) { e.items[i].id = id }

// ID returns the row of an entry.
func (e *Entries) ID(i int) tableam.RowID { return e.items[i].id }

// HasNull reports whether any key column of an entry is NULL.
func (e *Entries) HasNull(i int) bool { return e.items[i].null }

// Append adds a copy of an entry of another list.
func (e *Entries) Append(from *Entries, i int) {
	e.add(from.Key(i), from.payload(i), from.ID(i), from.HasNull(i))
}

func (e *Entries) add(key, payload []byte, id tableam.RowID, null bool) {
	e.items = append(e.items, item{len(e.data), int32(len(key)), int32(len(payload)), id, null})
	e.data = append(append(e.data, key...), payload...)
}

// appendEntry appends an entry as the tree holds it.
func (e *Entries) appendEntry(dst []byte, i int) []byte {
	dst = btree.AppendID(append(dst, e.Key(i)...), e.items[i].id)
	if e.items[i].payload == 0 {
		return dst
	}
	return append(dst, e.payload(i)...)
}

// Encode appends to dst an entry, as yet without an id, for each of the first n
// rows of columns: one loaded, unpacked vector for each column of the index.
func (x *Index) Encode(dst *Entries, columns []*vector.Vector, n int) error {
	dst.items, dst.whole = slices.Grow(dst.items, n), dst.whole[:0]
	for _, i := range x.whole {
		dst.whole = append(dst.whole, columns[i])
	}
	data := dst.data
	for row := range n {
		start, null := len(data), false
		for i := range x.keys {
			null = null || columns[i].IsNull(row)
			data = x.keys[i].append(data, columns[i], row)
		}
		keyEnd := len(data)
		for _, i := range x.residues {
			data = binary.AppendUvarint(data, x.keys[i].residue(columns[i], row))
		}
		if len(dst.whole) > 0 {
			data = extsort.AppendValues(data, dst.whole, row)
		}
		if len(data)-start+btree.MaxID > btree.MaxEntry {
			if err := x.checkSize(data[start:keyEnd], data[keyEnd:]); err != nil {
				dst.data = data[:start]
				return err
			}
		}
		dst.items = append(dst.items, item{start: start, key: int32(keyEnd - start), payload: int32(len(data) - keyEnd), null: null})
	}
	dst.data = data
	return nil
}

// checkSize tries an entry with an id that is as long as any and does not compress.
func (x *Index) checkSize(key, payload []byte) error {
	const awkwardID = math.MaxUint64 - 0x0123456789abcdef
	return x.tree.CheckSize(slices.Concat(key, btree.AppendID(nil, awkwardID), payload))
}
