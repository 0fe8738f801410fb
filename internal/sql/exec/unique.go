package exec

import (
	"bytes"
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// unique keeps the first row of each key, in order.
func (r *run) unique(n *plan.Unique, in stream) stream {
	in, at := r.inOrder(in), positions(n.Output(), n.Keys)
	if comesTogether(n.Inputs()[0], n.Keys) {
		return in.through(func(_ *worker, out consumer) (consumer, error) { return firstOfRuns(n.Keys, at, out), nil })
	}
	return stream{1, func(w *worker, out consumer) (producer, error) {
		u := &uniquer{w: w, node: n, at: at, out: out, seen: newKeyTable(n.Keys), memory: w.newAllowance(1)}
		w.closers = append(w.closers, u.close)
		produce, err := in.open(w, u.push)
		return func(morsel int) error {
			if err := produce(morsel); err != nil {
				return err
			}
			return u.finish()
		}, err
	}}
}

// comesTogether reports whether a node's rows with equal keys follow each other.
func comesTogether(n plan.Node, keys []ir.Column) bool {
	s, ok := n.(*plan.Sort)
	if !ok {
		return false
	}
	leading := keyColumns(s.Keys)
	if i := slices.IndexFunc(leading, func(c ir.Column) bool { return position(keys, c.ID) < 0 }); i >= 0 {
		leading = leading[:i]
	}
	return !slices.Contains(positions(leading, keys), -1)
}

func ascending(columns []ir.Column) []plan.SortKey {
	keys := make([]plan.SortKey, len(columns))
	for i, c := range columns {
		keys[i].Column = c
	}
	return keys
}

// firstOfRuns keeps the rows of flat batches whose keys, at some positions, differ
// from those of the row before.
func firstOfRuns(columns []ir.Column, at []int, out consumer) consumer {
	var (
		encoder   = newKeyEncoder(ascending(columns))
		key, last []byte
		keys      []*vector.Vector
		rows      []int32
	)
	return func(b *vector.Batch) error {
		keys, rows = pickVectors(keys[:0], b.Columns, at), rows[:0]
		for row := range b.Rows {
			if key = encoder.append(key[:0], keys, row); !bytes.Equal(key, last) {
				rows, key, last = append(rows, int32(row)), last, key
			}
		}
		if len(rows) == 0 {
			return nil
		}
		return out(&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: rows})
	}
}

// uniquer remembers keys for as long as memory lasts. Later rows with other keys
// are sorted by key to find the first of each, and then back into their order.
type uniquer struct {
	w    *worker
	node *plan.Unique
	at   []int
	out  consumer

	seen    *keyTable
	probe   keyProbe
	keys    []*vector.Vector
	memory  *allowance
	charged int

	// late takes each row with its place, by way of hold.
	late   *rowSorter
	hold   consumer
	places vector.Vector
	placed int64
	rows   []int32
}

var placeColumn = ir.Column{Type: sqltype.Int8}

func (u *uniquer) push(b *vector.Batch) (err error) {
	if u.keys = pickVectors(u.keys[:0], b.Columns, u.at); u.late != nil {
		return u.pushLate(b)
	}
	_, fresh, err := u.seen.insert(&u.probe, u.keys, b.Rows)
	if err != nil || len(fresh) == 0 {
		return err
	}
	grown := u.seen.size() - u.charged
	if u.charged += grown; !u.memory.charge(grown) {
		u.late = u.w.newRowSorter(u.node, ascending(u.node.Keys), append(slices.Clone(u.node.Output()), placeColumn), 2)
		if u.hold, err = flatten(u.w, u.late.push); err != nil {
			return err
		}
	}
	slices.Sort(fresh)
	return u.out(&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: fresh})
}

func (u *uniquer) pushLate(b *vector.Batch) error {
	if u.rows = missing(u.rows, u.seen.find(&u.probe, u.keys, b.Rows)); len(u.rows) == 0 {
		return nil
	}
	u.places.Reset(placeColumn.Type, 0)
	appendCount(&u.places, u.placed, b.Rows)
	u.placed += int64(b.Rows)
	return u.hold(&vector.Batch{Columns: append(append(u.keys, b.Columns...), &u.places), Rows: b.Rows, Sel: u.rows})
}

// missing returns, in dst, the rows whose key a table did not have.
func missing(dst, numbers []int32) []int32 {
	dst = dst[:0]
	for row, number := range numbers {
		if number < 0 {
			dst = append(dst, int32(row))
		}
	}
	return dst
}

func (u *uniquer) finish() error {
	if u.late == nil {
		return nil
	}
	u.seen = nil
	u.memory.release()
	columns := u.node.Output()
	firsts := u.w.newRowSorter(u.node, ascending([]ir.Column{placeColumn}), columns, 2)
	defer firsts.close()
	hold, err := flatten(u.w, firsts.push)
	if err != nil {
		return err
	}
	err = u.late.finish(u.w, firstOfRuns(u.node.Keys, u.at, func(b *vector.Batch) error {
		return hold(&vector.Batch{Columns: slices.Concat(b.Columns[len(columns):], b.Columns[:len(columns)]), Rows: b.Rows, Sel: b.Sel})
	}))
	if err != nil {
		return err
	}
	return firsts.finish(u.w, u.out)
}

func (u *uniquer) close() {
	if u.memory.release(); u.late != nil {
		u.late.close()
	}
}
