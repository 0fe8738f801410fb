package amtest

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// indexed is a table with the model of an index on its first column. Like a real
// one, the index gains an entry for each version that is not Chained, whatever
// becomes of its write, and loses entries only to a vacuum.
type indexed struct {
	*table
	mu   sync.Mutex
	keys map[tableam.RowID]int
}

func (db *database) createIndexed(schema *tableam.Schema) *indexed {
	return &indexed{table: db.create(schema), keys: map[tableam.RowID]int{}}
}

func (x *indexed) enter(id tableam.RowID, key int) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if old, ok := x.keys[id]; ok {
		return fmt.Errorf("id %#x went to key %d while the index held it for key %d", id, key, old)
	}
	x.keys[id] = key
	return nil
}

func (x *indexed) forget(dead *tableam.RowSet) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	maps.DeleteFunc(x.keys, func(id tableam.RowID, _ int) bool { return dead.Contains(id) })
	return nil
}

// entries returns the ids for the keys from one up to another, with their keys.
func (x *indexed) entries(from, to int) (ids []tableam.RowID, keys []int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for id, key := range x.keys {
		if from <= key && key < to {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	for _, id := range ids {
		keys = append(keys, x.keys[id])
	}
	return ids, keys
}

const noKey = 1 << 30

func (x *indexed) add(w tableam.Write, how writing, rows []row) error {
	rest := rows
	how.placed = func(_ int, ids []tableam.RowID) error {
		for i, id := range ids {
			if err := x.enter(id, rest[i].key()); err != nil {
				return err
			}
		}
		rest = rest[len(ids):]
		return nil
	}
	return x.insert(w, how, rows)
}

func (x *indexed) commitRows(how writing, rows []row) *indexed {
	x.db.t.Helper()
	x.db.must(x.db.transact(func(w tableam.Write) error { return x.add(w, how, rows) }))
	return x
}

// replace updates rows, every one of which must be Done, and returns the outcomes.
func (x *indexed) replace(w tableam.Write, old contents, rows []row) (all []tableam.Outcome, err error) {
	for from := 0; from < len(rows); from += vector.MaxRows {
		some := rows[from:min(from+vector.MaxRows, len(rows))]
		o := tableam.ChangeOptions{Write: w}
		for i, r := range some {
			o.SameKeys = append(o.SameKeys, r.key() == old.rows[from+i].key())
		}
		outcomes, err := x.change(o, old.ids[from:][:len(some)], some)
		if err != nil {
			return nil, err
		}
		for i, outcome := range outcomes {
			if outcome.Result != tableam.Done || outcome.Successor == 0 || outcome.Chained && !o.SameKeys[i] {
				return nil, fmt.Errorf("update has outcome %+v, with SameKeys %t", outcome, o.SameKeys[i])
			}
			if outcome.Chained {
				continue
			}
			if err := x.enter(outcome.Successor, some[i].key()); err != nil {
				return nil, err
			}
		}
		all = append(all, outcomes...)
	}
	return all, nil
}

// lookUp reads a range of keys through the index, and returns them in order, with
// the ids of their versions.
func (x *indexed) lookUp(s tableam.Snapshot, from, to int) (contents, error) {
	ids, keys := x.entries(from, to)
	o, byKey := x.scanOptions(s), map[int]int{}
	o.Indexed = true
	var c, inOrder contents
	for at := 0; at < len(ids); at += vector.MaxRows {
		err := x.Fetch(x.db.t.Context(), o, ids[at:min(at+vector.MaxRows, len(ids))], func(got tableam.Fetched) error {
			first := len(c.rows)
			if len(got.Places) != got.Batch.Rows {
				return fmt.Errorf("batch of %d rows has %d places", got.Batch.Rows, len(got.Places))
			}
			if err := c.add(&o, got.Batch, got.IDs); err != nil {
				return err
			}
			for i, r := range c.rows[first:] {
				key := keys[at+int(got.Places[i])]
				if _, twice := byKey[key]; twice || key != r.key() {
					return fmt.Errorf("an entry for key %d leads to key %d; found already: %t", key, r.key(), twice)
				}
				byKey[key] = first + i
			}
			return nil
		})
		if err != nil {
			return c, err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		inOrder.rows, inOrder.ids = append(inOrder.rows, c.rows[byKey[key]]), append(inOrder.ids, c.ids[byKey[key]])
	}
	return inOrder, nil
}

// current returns a range of the committed keys.
func (x *indexed) current(from, to int) contents {
	x.db.t.Helper()
	s := x.db.store.Snapshot()
	defer s.Release()
	c, err := x.lookUp(s, from, to)
	x.db.must(err)
	return c
}

// compare checks a range of keys, through the index and by an indexed scan, which
// must give the ids that the index holds.
func (x *indexed) compare(s tableam.Snapshot, from, to int, want []row) error {
	c, err := x.lookUp(s, from, to)
	if err != nil {
		return err
	}
	if err := difference(c.rows, sorted(want)); err != nil {
		return fmt.Errorf("through the index: %w", err)
	}
	o := x.scanOptions(s)
	o.Indexed = true
	if c, err = x.read(o); err != nil {
		return err
	}
	inRange := func(i int) bool { return from <= c.rows[i].key() && c.rows[i].key() < to }
	x.mu.Lock()
	defer x.mu.Unlock()
	for i, id := range c.ids {
		if key, ok := x.keys[id]; inRange(i) && (!ok || key != c.rows[i].key()) {
			return fmt.Errorf("an indexed scan gives id %#x for key %d, which the index does not", id, c.rows[i].key())
		}
	}
	return difference(sorted(keep(c.rows, inRange)), sorted(want))
}

func (x *indexed) verifyAt(s tableam.Snapshot, want ...[]row) {
	x.db.t.Helper()
	x.db.must(x.compare(s, -noKey, noKey, slices.Concat(want...)))
}

func (x *indexed) verify(want ...[]row) {
	x.db.t.Helper()
	s := x.db.store.Snapshot()
	defer s.Release()
	x.verifyAt(s, want...)
}

// vacuum does what Barge does, in its order.
func (t *table) vacuum(o tableam.VacuumOptions) (tableam.VacuumStats, error) {
	g, ctx := t.db.store.Generation(t.generation, false), t.db.t.Context()
	if o.Schema = t.schema; o.Forget == nil {
		o.Forget = func(*tableam.RowSet) error { return nil }
	}
	done := g.BeginVacuum()
	stats, err := t.Vacuum(ctx, o)
	if err == nil {
		err = g.VacuumLarge(ctx)
	}
	if err == nil {
		err = done()
	}
	if err == nil {
		err = g.Reclaim()
	}
	return stats, err
}

func (x *indexed) clean() tableam.VacuumStats {
	x.db.t.Helper()
	stats, err := x.vacuum(tableam.VacuumOptions{Forget: x.forget})
	x.db.must(err)
	x.db.must(x.Check(x.db.t.Context(), x.schema))
	return stats
}
