package exec

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/extsort"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// sort turns rows into records, and each range of their merge into one morsel of
// the output.
func (r *run) sort(ctx context.Context, n *plan.Sort, in stream) (stream, error) {
	top := int64(math.MaxInt64)
	if n.Top != nil {
		limit, offset, err := r.window(ctx, *n.Top)
		if err != nil {
			return stream{}, err
		}
		top = limit + min(offset, top-limit)
	}
	at := positions(n.Inputs()[0].Output(), slices.Concat(keyColumns(n.Keys), n.Output()))
	in = in.through(rearrange(at)).through(flatten)
	workers := r.workersFor(in)
	records := extsort.New(ctx, extsort.Options{
		Budget: r.env.Budget, TempFile: r.env.TempFile, Workers: workers, Top: top, Spilled: &r.env.Profile.Of(n).SpilledBytes,
		Memory: r.env.Context.Memory,
	})
	r.cleanups = append(r.cleanups, records.Close)
	err := r.drain(ctx, in, workers, func(*worker) (sink, error) {
		s := &sorter{records: records.Writer(), encoder: newKeyEncoder(n.Keys)}
		return sink{begin: func(morsel int) { s.morsel = uint32(morsel) }, push: s.push, done: s.records.Flush}, nil
	})
	if err != nil {
		return stream{}, err
	}
	return stream{records.Finish(), func(w *worker, out consumer) (producer, error) {
		m := &merger{w: w, out: out, records: records.Reader()}
		m.batch.Columns = newVectors(n.Output())
		return m.merge, nil
	}}, nil
}

// rowSorter sorts rows on one goroutine, for an operator that needs them in another
// order. The batches pushed to it are flat, and have the keys and then the columns.
type rowSorter struct {
	sorter
	store   *extsort.Sort
	columns []ir.Column
}

// newRowSorter returns one of so many sorters that run at once. It must be closed.
func (r *run) newRowSorter(n plan.Node, keys []plan.SortKey, columns []ir.Column, sorters int) *rowSorter {
	store := extsort.New(r.lifetime, extsort.Options{
		Budget: r.env.Budget, TempFile: r.env.TempFile, Workers: sorters, Spilled: &r.env.Profile.Of(n).SpilledBytes,
		Memory: r.env.Context.Memory,
	})
	return &rowSorter{sorter{records: store.Writer(), encoder: newKeyEncoder(keys)}, store, columns}
}

// finish passes on the columns in order, and closes the sorter.
func (s *rowSorter) finish(w *worker, out consumer) error {
	defer s.close()
	if err := s.records.Flush(); err != nil {
		return err
	}
	s.records = nil
	ranges := s.store.Finish()
	m := &merger{w: w, out: out, records: s.store.Reader()}
	m.batch.Columns = newVectors(s.columns)
	for i := range ranges {
		if err := m.merge(i); err != nil {
			return err
		}
	}
	return nil
}

func (s *rowSorter) close() { s.store.Close() }

// keyEncoder writes sort keys.
type keyEncoder []extsort.KeyColumn

func newKeyEncoder(keys []plan.SortKey) keyEncoder {
	e := make(keyEncoder, len(keys))
	for i, k := range keys {
		e[i] = extsort.NewKeyColumn(k.Column.Type, k.Desc, k.NullsFirst)
	}
	return e
}

func (e keyEncoder) append(dst []byte, keys []*vector.Vector, row int) []byte {
	for i := range e {
		dst = e[i].Append(dst, keys[i], row)
	}
	return dst
}

// sorter makes records from one worker's rows.
type sorter struct {
	records *extsort.Writer
	encoder keyEncoder
	morsel  uint32
	// strip is nil until there are enough rows to be worth it.
	strip *extsort.Strip
}

func (s *sorter) push(b *vector.Batch) error {
	keys, values := b.Columns[:len(s.encoder)], b.Columns[len(s.encoder):]
	slow := slices.ContainsFunc(keys, func(v *vector.Vector) bool { return collation.OrderOf(v.Type.Collation) != nil })
	inStrip := false
	for row := range b.Rows {
		if row%extsort.StripRows == 0 {
			inStrip = s.writeStrip(values, row, min(extsort.StripRows, b.Rows-row))
		}
		// The key of a text in a language's order takes long to make.
		if slow && s.records.Err() != nil {
			return s.records.Err()
		}
		// Ending keys with the morsel keeps equal rows in input order across workers.
		buf := binary.BigEndian.AppendUint32(s.encoder.append(s.records.Begin(), keys, row), s.morsel)
		if !s.records.EndKey(buf) {
			continue
		}
		if inStrip {
			buf = append(buf, s.strip.Row(row%extsort.StripRows)...)
		} else {
			buf = extsort.AppendValues(buf, values, row)
		}
		if err := s.records.End(buf); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) writeStrip(values []*vector.Vector, first, n int) bool {
	if n < extsort.StripRows/4 || s.records.Choosy() {
		return false
	}
	if s.strip == nil {
		s.strip = new(extsort.Strip)
	}
	return s.strip.Write(values, first, n)
}

// merger turns sorted records back into batches.
type merger struct {
	w       *worker
	out     consumer
	records *extsort.Reader
	rows    extsort.Collector
	batch   vector.Batch
}

func (m *merger) merge(morsel int) error {
	if err := m.records.Seek(morsel); err != nil {
		return err
	}
	for m.records.Valid() {
		if err := m.w.cancelled(); err != nil {
			return err
		}
		if err := m.fill(); err != nil {
			return err
		}
		if err := m.out(&m.batch); err != nil {
			return err
		}
	}
	return nil
}

// fill makes the next batch.
func (m *merger) fill() error {
	for m.records.Valid() {
		if _, values := m.records.Record(); !m.rows.Add(values) {
			break
		}
		if err := m.records.Next(); err != nil {
			return err
		}
	}
	m.batch.Rows = m.rows.Len()
	m.rows.Take(m.batch.Columns)
	return nil
}
