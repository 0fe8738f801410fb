// Package index keeps SQL indexes in B-trees: it turns rows into entries whose
// bytes order as SQL does, and back.
//
// An index knows nothing of visibility. It holds an entry for every row version
// that a writer gave it, until a vacuum names the row's id; so a unique index may
// hold one key several times, and its caller decides which rivals count.
//
// An entry is
//
//	| key column ... | row id | residue ... | value ... |
//
// Key columns are described at [column]. A residue is the little that the key of a
// float or a character(n) loses. Values, in the form of extsort.AppendValues, are
// those of the key columns that cannot be read back at all and of included columns.
//
// The package has no lock that it holds during a call to a tree.
package index

import (
	"context"
	"strconv"
	"sync"

	"github.com/barge/barge/internal/access/btree"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Index is one generation of an index. It is safe for concurrent use.
type Index struct {
	tree *btree.Tree
	name string
	// columns has the keys and then the included columns.
	columns, keys []column
	// residues and whole list the columns with something after the row id.
	residues, whole  []int
	nullsNotDistinct bool
}

// Open returns the index kept in s, without any I/O. At most one may be open on a
// storage.
func Open(s tableam.Storage, rel *catalog.Relation) *Index {
	return over(btree.Open(s, rel.Name, fillFactor(rel.Schema.Options)), rel)
}

// As returns the same entries as seen through another descriptor, in which a type may
// have gained a field or a label. That is x itself if the types are the same.
func (x *Index) As(rel *catalog.Relation) *Index {
	for i, c := range rel.Schema.Columns {
		if c.Type.Base != x.columns[i].typ.Base {
			return over(x.tree, rel)
		}
	}
	return x
}

func over(tree *btree.Tree, rel *catalog.Relation) *Index {
	x := &Index{tree: tree, name: rel.Name, nullsNotDistinct: rel.Index.NullsNotDistinct}
	for i, c := range rel.Schema.Columns {
		col := newColumn(c.Type, rel.Index.Columns[i])
		switch {
		case i >= rel.Index.Keys || col.form == numericForm || col.form == intervalForm || col.form == opaqueForm:
			col.whole = true
			x.whole = append(x.whole, i)
		case col.form == floatForm || col.form == paddedForm:
			x.residues = append(x.residues, i)
		}
		x.columns = append(x.columns, col)
	}
	x.keys = x.columns[:rel.Index.Keys]
	return x
}

func fillFactor(options []tableam.Option) int {
	for _, o := range options {
		if n, err := strconv.Atoi(o.Value); o.Name == "fillfactor" && err == nil {
			return min(max(n, 10), 100)
		}
	}
	return btree.DefaultFill
}

// parse returns the length of an entry's key, and its id and where that ends. The
// id is zero if the entry is malformed.
func (x *Index) parse(entry []byte) (key int, id tableam.RowID, end int) {
	for i := range x.keys {
		if key >= len(entry) {
			return 0, 0, 0
		}
		key += x.keys[i].size(entry[key:])
	}
	if key >= len(entry) {
		return 0, 0, 0
	}
	id, size := btree.ReadID(entry[key:])
	return key, id, key + size
}

func (x *Index) malformed() error {
	return pgerr.Corrupt(`index "%s" has a malformed entry`, x.name)
}

// hasNull reports whether any column of a whole key is NULL.
func (x *Index) hasNull(key []byte) bool {
	for i := range x.keys {
		if isNull(key) {
			return true
		}
		key = key[x.keys[i].size(key):]
	}
	return false
}

var finders = sync.Pool{New: func() any { return new(btree.Cursor) }}

// Find appends to dst the ids of the entries with a whole key, or with a prefix of
// whole columns.
func (x *Index) Find(key []byte, dst []tableam.RowID) ([]tableam.RowID, error) {
	c := finders.Get().(*btree.Cursor)
	defer finders.Put(c)
	defer c.Release()
	for c.SeekPrefix(x.tree, key); ; {
		n, err := c.Next(vector.MaxRows)
		if n == 0 {
			return dst, err
		}
		for i := range n {
			_, id, end := x.parse(c.Entry(i))
			if end == 0 {
				return dst, x.malformed()
			}
			dst = append(dst, id)
		}
	}
}

// Vacuum removes the entries of some rows, and gives back the space that is then
// spare. It runs beside any readers and writers.
func (x *Index) Vacuum(ctx context.Context, dead *tableam.RowSet) error {
	if dead == nil || dead.NumRanges() == 0 {
		return x.tree.Vacuum(ctx, nil)
	}
	return x.tree.Vacuum(ctx, func(entry []byte) bool {
		_, id, _ := x.parse(entry)
		return dead.Contains(id)
	})
}

// Summary returns the numbers of entries and of pages. After a restart, the first
// is an estimate for a large index until it is vacuumed.
func (x *Index) Summary() (entries, pages int64, err error) { return x.tree.Summary() }
