package command

import (
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/vector"
)

// A rowMaker turns the fields that one worker has read into rows of the table: it checks
// domains, computes defaults and applies WHERE.
//
// Each step works on a list of slots, one for each row of the input in order. A slot has the
// row's position in the batch, or is vacant if the row has been skipped.
type rowMaker struct {
	*copyPart
	evaluators []*exec.Evaluator

	rows *format.Rows
	// columns is indexed like ir.Copy.Defaults. merged holds those that are put together from
	// the values in pools, and places has each row's position in a pool.
	columns       []*vector.Vector
	merged, pools []vector.Vector
	places        []int32

	slots, chosen, wanting []int32
	batch                  vector.Batch
	// stop is the error of the earliest row so far that ends the load, and end is that row. The
	// rows before it go on, since a later step may fail on one of them.
	stop error
	end  int32
}

const vacant = -1

func (m *rowMaker) start(p *copyPart) {
	n := len(p.load.Defaults)
	m.copyPart, m.evaluators = p, make([]*exec.Evaluator, p.load.expressions)
	m.columns, m.merged, m.pools = make([]*vector.Vector, n), make([]vector.Vector, n), make([]vector.Vector, n)
}

func (m *rowMaker) close() {
	for _, e := range m.evaluators {
		if e != nil {
			e.Close()
		}
	}
}

// make passes the rows of a batch on to the part's store.
func (m *rowMaker) make(ctx context.Context, rows *format.Rows) error {
	m.rows, m.stop, m.end = rows, nil, int32(rows.Rows)
	copy(m.columns, rows.Columns)
	m.listSlots()
	for _, check := range m.load.domains {
		if err := m.checkDomain(check); err != nil {
			return err
		}
	}
	stride := vector.MaxRows
	if m.load.interleaved && (m.load.reader.BatchRows == 1 || slices.ContainsFunc(m.load.defaults, m.drawsNow)) {
		stride = 1
	}
	for slots := range slices.Chunk(m.slots, stride) {
		if err := m.complete(ctx, m.load.defaults, slots); err != nil {
			return err
		}
	}
	return m.stop
}

func (m *rowMaker) listSlots() {
	rows, row := m.rows, 0
	if m.slots = m.slots[:0]; m.load.drawsAlways {
		for _, line := range slices.Sorted(slices.Values(rows.Refused)) {
			for ; row < rows.Rows && rows.Origin(row).Line < line; row++ {
				m.slots = append(m.slots, int32(row))
			}
			m.slots = append(m.slots, vacant)
		}
	}
	m.slots = append(m.slots, vector.Range(row, rows.Rows)...)
}

// absent returns the flags of the rows that ask for a field's default, or nothing.
func (m *rowMaker) absent(field int) []bool {
	if field >= min(len(m.rows.Absent), len(m.load.Columns)) || len(m.rows.Absent[field]) == 0 {
		return nil
	}
	return m.rows.Absent[field][:m.rows.Rows]
}

func (m *rowMaker) drawsNow(d *copyExpr) bool {
	return d.ordered && slices.Contains(m.absent(d.column), true)
}

// live returns the rows in some slots, but for those that except flags. It is valid until
// the next call.
func (m *rowMaker) live(slots []int32, except []bool) []int32 {
	m.chosen = m.chosen[:0]
	for _, row := range slots {
		if row != vacant && row < m.end && (except == nil || !except[row]) {
			m.chosen = append(m.chosen, row)
		}
	}
	return m.chosen
}

// refuse reports a row on which an expression has failed. The column is nil unless that
// checks the domain of a field.
func (m *rowMaker) refuse(row int, column *format.Column, err error) {
	fault := format.FileFault
	if column != nil && table.BreaksDomain(err) {
		fault = format.ValueFault
	} else if table.IsRowFault(err) {
		fault = format.RowFault
	}
	if err := m.rows.Refuse(row, column, fault, err); err != nil {
		m.stop, m.end = err, int32(row)
	}
}

// try evaluates an expression in those rows of b that live has returned. It gives the results
// to use, and vacates the slots of the rows on which it fails.
func (m *rowMaker) try(e *copyExpr, b vector.Batch, rows, slots []int32, column *format.Column, use func(rows []int32, v *vector.Vector)) error {
	stride := vector.MaxRows
	if e.single {
		stride = 1
	}
	for some := range slices.Chunk(rows, stride) {
		err := table.Isolate(some, func(rows []int32) error {
			if b.Sel = rows; rows[0] >= m.end {
				return nil
			} else if len(rows) == b.Rows {
				b.Sel = nil
			}
			v, err := m.eval(e, &b)
			if err == nil {
				use(rows, v)
			}
			return err
		}, func(row int, err error) error {
			m.refuse(row, column, err)
			slots = slots[slices.Index(slots, int32(row)):]
			slots[0] = vacant
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *rowMaker) eval(e *copyExpr, b *vector.Batch) (v *vector.Vector, err error) {
	l, evaluator := m.load, &m.evaluators[e.number]
	if *evaluator == nil {
		err := l.exclusively(func() (err error) {
			*evaluator, err = exec.NewEvaluator(l.ctx, l.env, e.plan)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	apply := func() error {
		values, err := (*evaluator).Apply(b)
		if err == nil {
			v = values[0]
		}
		return err
	}
	if e.ordered {
		err = l.exclusively(apply)
	} else {
		err = apply()
	}
	return v, err
}

func (m *rowMaker) checkDomain(check *copyExpr) error {
	rows := m.live(m.slots, m.absent(check.column))
	return m.try(check, m.rows.Batch, rows, m.slots, &m.load.reader.Columns[check.column], func([]int32, *vector.Vector) {})
}

// complete computes some defaults for some slots, and stores those rows.
func (m *rowMaker) complete(ctx context.Context, defaults []*copyExpr, slots []int32) error {
	for i, d := range defaults {
		err := m.fill(ctx, d, slots)
		if errors.Is(err, mem.ErrBatchTooLarge) && len(slots) > 1 {
			if err := m.complete(ctx, defaults[i:], slots[:len(slots)/2]); err != nil {
				return err
			}
			return m.complete(ctx, defaults[i:], slots[len(slots)/2:])
		}
		if err != nil {
			return err
		}
	}
	rows := m.live(slots, nil)
	if len(rows) == 0 {
		return nil
	}
	m.batch = vector.Batch{Rows: m.rows.Rows, Columns: m.batch.Columns[:0]}
	for _, source := range m.load.Sources {
		m.batch.Columns = append(m.batch.Columns, m.columns[source])
	}
	if m.load.where != nil {
		var err error
		if rows, err = m.filter(rows, slots); err != nil || len(rows) == 0 {
			return err
		}
	}
	if len(rows) < m.batch.Rows {
		m.batch.Sel = rows
	}
	return m.store(ctx, m.rows, &m.batch)
}

// filter returns those of some rows that meet the condition.
func (m *rowMaker) filter(rows, slots []int32) ([]int32, error) {
	kept, excluded := m.wanting[:0], 0
	err := m.try(m.load.where, m.batch, rows, slots, nil, func(rows []int32, v *vector.Vector) {
		for i, row := range rows {
			if v.Words[i] != 0 && !v.IsNull(i) {
				kept = append(kept, row)
			} else {
				excluded++
			}
		}
	})
	m.load.x.copied.Excluded.Add(int64(excluded))
	m.wanting = kept
	return kept, err
}

// fill gives a column its default in the rows that want it.
func (m *rowMaker) fill(ctx context.Context, d *copyExpr, slots []int32) error {
	listed, flags := d.column < len(m.load.Columns), m.absent(d.column)
	if listed {
		if m.columns[d.column] = m.rows.Columns[d.column]; flags == nil {
			return nil
		}
	}
	// wanting has the places in slots that are to get a value.
	always, dense := !listed && d.ordered && d.plan.Volatile, len(slots) == m.rows.Rows
	m.wanting = m.wanting[:0]
	for i, row := range slots {
		if dense = dense && int(row) == i; row >= m.end {
			break
		}
		if row == vacant && always || row != vacant && (!listed || flags[row]) {
			m.wanting = append(m.wanting, int32(i))
		}
	}
	if len(m.wanting) == 0 {
		return nil
	}
	if d.ordered {
		if err := m.awaitTurn(ctx); err != nil {
			return err
		}
	}
	var all *vector.Vector
	if !d.single {
		var err error
		all, err = m.eval(d, &vector.Batch{Rows: len(m.wanting)})
		// Values of a sequence are gone once drawn, so a second try would blame the wrong row.
		if errors.Is(err, mem.ErrBatchTooLarge) && len(slots) > 1 || err != nil && d.ordered && len(m.wanting) > 1 {
			return err
		}
		if all != nil && dense && len(m.wanting) == len(slots) {
			m.columns[d.column] = all
			return nil
		}
	}
	return m.merge(d, slots, all)
}

// merge makes a column of the values in the input and of the defaults of the wanting slots,
// which are computed one by one unless all has them.
func (m *rowMaker) merge(d *copyExpr, slots []int32, all *vector.Vector) error {
	pool := &m.pools[d.column]
	pool.Reset(m.load.Defaults[d.column].Type(), 0)
	m.places = slices.Grow(m.places[:0], m.rows.Rows)[:m.rows.Rows]
	clear(m.places)
	if d.column < len(m.load.Columns) {
		field, present := m.rows.Columns[d.column], m.live(slots, m.absent(d.column))
		if pool.Reset(field.Type, 0); len(present) > 0 {
			pool.Append(field, present)
		}
		for i, row := range present {
			m.places[row] = int32(i)
		}
	}
	next := pool.Len()
	if all != nil {
		pool.Append(all, nil)
	}
	for _, slot := range m.wanting {
		row := slots[slot]
		if all == nil {
			v, err := m.eval(d, &vector.Batch{Rows: 1})
			switch {
			case err == nil:
				pool.Append(v, nil)
			case row != vacant:
				m.refuse(int(row), nil, err)
				slots[slot] = vacant
			case !table.IsRowFault(err):
				return err
			}
			if row >= m.end {
				break
			} else if err != nil {
				continue
			}
		}
		if next++; row != vacant {
			m.places[row] = int32(next - 1)
		}
	}
	if pool.Len() > 0 {
		m.merged[d.column].Gather(pool, m.places)
		m.merged[d.column].UnifyScale()
		m.columns[d.column] = &m.merged[d.column]
	}
	return nil
}
