package table

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A side is one of the two tables of a foreign key, open for finding rows by key.
// Keys are compared in the types of the referenced columns.
type side struct {
	*workspace
	// columns has the ids of the key's columns, and wanted the same without repeats.
	columns, wanted []int
	// convert is nil unless the columns must be converted for comparing.
	convert *converter
	// guarded says that searches read the latest state, for keys whose referenced rows
	// the transaction has removed. Those rows' locks keep out every writer that could
	// change the answer, so a serializable transaction need not report the reads.
	guarded bool
}

func newSide(t target, columns []int) *side {
	return &side{workspace: t.newWorkspace(nil), columns: columns, wanted: union(columns, nil)}
}

// matches are rows, each with the number of its key in some set.
type matches struct {
	ids  []tableam.RowID
	keys []int32
}

func (m *matches) add(id tableam.RowID, key int32) {
	m.ids, m.keys = append(m.ids, id), append(m.keys, key)
}

// errStop ends a search early.
var errStop = errors.New("the search has its answer")

// search calls emit, a batch at a time, with the rows that a snapshot sees and that
// have one of the keys. It goes through an index if there is one.
func (s *side) search(ctx context.Context, keys *keySet, snapshot tableam.Snapshot, emit func(matches) error) (err error) {
	var m matches
	var rows int64
	found := func(b *vector.Batch, ids []tableam.RowID) error {
		rows += int64(b.Len())
		m.ids, m.keys = m.ids[:0], m.keys[:0]
		if err := s.match(keys, b, ids, &m); err != nil || len(m.ids) == 0 {
			return err
		}
		return emit(m)
	}
	o := tableam.ScanOptions{Schema: s.rel.Schema, Snapshot: snapshot, Columns: s.wanted, Stats: &s.stats}
	backend := s.statement.txn.db.Backend()
	if path := s.bestPath(snapshot); path.tree != nil {
		o.Indexed = true
		var entries int64
		err = s.probe(ctx, path, keys, func(ids []tableam.RowID) error {
			entries += int64(len(ids))
			return s.stored.Table.Fetch(ctx, o, ids, func(f tableam.Fetched) error { return found(f.Batch, f.IDs) })
		})
		backend.Count(path.rel.OID, activity.Use{Scans: int64(keys.len()), Read: entries, Fetched: rows})
	} else if err = s.reportScan(); err == nil {
		o.RowIDs, o.Filters = true, s.bounds(keys)
		err = Scan(ctx, s.stored.Table, o, found)
		backend.Count(s.rel.OID, activity.Use{Scans: 1, Read: rows})
	}
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}

func (s *side) reportScan() error {
	if serial := s.statement.txn.db.Serializable(); serial != nil && !s.guarded {
		return serial.ReadTable(s.rel.OID)
	}
	return nil
}

// bounds returns filters that let a scan skip rows far from every key.
func (s *side) bounds(keys *keySet) (filters []tableam.Range) {
	for i, id := range s.columns {
		if v := keys.values[i]; s.convert == nil && v.Type.Kind == sqltype.Int && !v.HasNulls() {
			filters = append(filters, tableam.Range{Column: id, Min: slices.Min(v.Words), Max: slices.Max(v.Words)})
		}
	}
	return filters
}

// keysIn returns the key's columns, in their own types, from a batch of the wanted.
func (s *side) keysIn(b *vector.Batch) ([]*vector.Vector, error) {
	positions := make([]int, len(s.columns))
	for i, id := range s.columns {
		positions[i] = slices.Index(s.wanted, id)
	}
	return s.columnValues(b, positions)
}

// match adds the selected rows of b that have one of the keys to m.
func (s *side) match(keys *keySet, b *vector.Batch, ids []tableam.RowID, m *matches) error {
	own, err := s.keysIn(b)
	if err != nil {
		return err
	}
	compared := own
	if s.convert != nil {
		if compared, err = s.convert.apply(own); err != nil {
			return err
		}
	}
	for i, row := range b.Selection() {
		// A value that has no equal among the referenced type's is converted to NULL.
		if number := keys.numberOf(compared, i); number >= 0 && (s.convert == nil || countNulls(own, i) < len(own)) {
			m.add(ids[row], int32(number))
		}
	}
	return nil
}

// A path is an index whose leading columns are some of a key's.
type path struct {
	*indexShape
	tree *index.Index
	// parts has, for each of those, its place in the key.
	parts []int
}

func (s *side) bestPath(snapshot tableam.Snapshot) (best path) {
	if s.convert != nil {
		return best
	}
	for _, ix := range s.indexes {
		var parts []int
		for _, c := range ix.Columns[:ix.Keys] {
			at := slices.Index(s.columns, c.Column)
			if at < 0 || ix.predicate != nil {
				break
			}
			parts = append(parts, at)
		}
		if len(parts) > len(best.parts) {
			if tree, ok := s.statement.txn.db.ReadIndex(s.rel, ix.rel, snapshot); ok {
				best = path{ix, tree, parts}
			}
		}
	}
	return best
}

// probe looks the keys up in the order of the index, and passes on what it finds.
func (s *side) probe(ctx context.Context, p path, keys *keySet, emit func([]tableam.RowID) error) (err error) {
	var arena []byte
	probes := make([][]byte, keys.len())
	for i := range probes {
		start := len(arena)
		for column, at := range p.parts {
			arena = p.tree.AppendKey(arena, column, keys.values[at], i)
		}
		probes[i] = arena[start:len(arena):len(arena)]
	}
	if err := work.Sort(ctx, probes, bytes.Compare); err != nil {
		return err
	}
	probes = slices.CompactFunc(probes, bytes.Equal)
	var ids []tableam.RowID
	for i, key := range probes {
		if !s.guarded {
			if err := s.reportLookup(p.indexShape, p.tree, key); err != nil {
				return err
			}
		}
		if ids, err = p.tree.Find(key, ids); err != nil {
			return err
		}
		if len(ids) < vector.MaxRows/2 && i < len(probes)-1 {
			continue
		}
		if err := work.Err(ctx); err != nil {
			return err
		}
		for some := range slices.Chunk(ids, vector.MaxRows) {
			if err := emit(some); err != nil {
				return err
			}
		}
		ids = ids[:0]
	}
	return nil
}

// lock locks rows that a search has found, and returns those that still have one of
// the keys, as their latest versions.
func (s *side) lock(ctx context.Context, keys *keySet, m matches, d demand) (locked matches, _ error) {
	outcomes := make([]tableam.Outcome, len(m.ids))
	if err := s.acquire(ctx, m.ids, d, outcomes); err != nil {
		return locked, err
	}
	if !slices.ContainsFunc(outcomes, func(o tableam.Outcome) bool { return o.Result != tableam.Done }) {
		return m, nil
	}
	var moved []tableam.RowID
	for i, o := range outcomes {
		switch o.Result {
		case tableam.Done:
			locked.add(m.ids[i], m.keys[i])
		case tableam.Updated:
			moved = append(moved, o.Successor)
		}
	}
	err := s.fetch(ctx, nil, moved, s.wanted, func(f tableam.Fetched) error { return s.match(keys, f.Batch, f.IDs, &locked) })
	return locked, err
}

var keyShare = demand{mode: rowlock.KeyShare}

// A converter turns referring values into the types of the referenced columns.
type converter struct {
	forth evaluator
	// back is set if that can lose something, as from timestamp to date.
	back *evaluator
}

// sameForm reports whether values of two types can be compared as they are.
func sameForm(a, b sqltype.Type) bool {
	numbers := a.Category == sqltype.Number && b.Category == sqltype.Number
	return a.Is(b) || a.Kind == b.Kind && (numbers || a.Bytewise && b.Bytewise)
}

// newConverter returns nil if none is needed.
func newConverter(ctx context.Context, compiler Compiler, from, to []sqltype.Type) (_ *converter, err error) {
	if slices.EqualFunc(from, to, sameForm) {
		return nil, nil
	}
	lossy := false
	for i, t := range to {
		if to[i] = t.WithMod(sqltype.NoMod); sameForm(from[i], t) {
			to[i] = from[i]
		}
		lossy = lossy || t.Is(sqltype.Date) && !from[i].Is(t)
	}
	c := new(converter)
	if c.forth.Evaluator, err = compiler.Cast(ctx, from, to); err != nil || !lossy {
		return c, err
	}
	c.back = new(evaluator)
	if c.back.Evaluator, err = compiler.Cast(ctx, to, from); err != nil {
		c.forth.Close()
	}
	return c, err
}

// apply converts up to vector.MaxRows rows. A value with no equal becomes NULL.
func (c *converter) apply(values []*vector.Vector) ([]*vector.Vector, error) {
	n := values[0].Len()
	converted, err := c.forth.values(&vector.Batch{Columns: values, Rows: n})
	if err != nil || c.back == nil {
		return converted, err
	}
	restored, err := c.back.values(&vector.Batch{Columns: converted, Rows: n})
	if err != nil {
		return nil, err
	}
	for i, v := range converted {
		if !v.Type.Is(sqltype.Date) {
			continue
		}
		converted[i] = v.Clone()
		for row := range n {
			if !identical(values[i], row, restored[i], row) {
				converted[i].SetNull(row)
			}
		}
	}
	return converted, nil
}

// convertAll returns the set in the referenced types. The values as they were follow
// each key.
func (c *converter) convertAll(keys *keySet) (*keySet, error) {
	all, some := new(keySet), make([]*vector.Vector, keys.width())
	for from := 0; from < keys.len(); from += vector.MaxRows {
		for i := range some {
			some[i] = new(vector.Vector)
			some[i].Slice(keys.values[i], from, min(from+vector.MaxRows, keys.len()))
		}
		converted, err := c.apply(some)
		if err != nil {
			return nil, err
		}
		all.collect(slices.Concat(converted, some), len(some), func(int) bool { return true })
	}
	return all, nil
}

func (c *converter) close() {
	if c.forth.Close(); c.back != nil {
		c.back.Close()
	}
}
