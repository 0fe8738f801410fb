package table

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// IsRowFault reports whether the values of one row have caused the error of an expression
// or of an index key, so that work can go on without that row. An error from within a
// user's function never counts, since nothing would undo what the function has done.
func IsRowFault(err error) bool {
	e, ok := errors.AsType[*pgerr.Error](err)
	if !ok || e.Where != "" || e.Code == pgerr.SequenceGeneratorLimitExceeded || errors.Is(err, mem.ErrBatchTooLarge) {
		return false
	}
	return strings.HasPrefix(string(e.Code), "22") || e.Code == pgerr.ProgramLimitExceeded || BreaksDomain(err)
}

// BreaksDomain reports whether an error is a domain's refusal of a value.
func BreaksDomain(err error) bool {
	e := pgerr.From(err)
	return e.DataType != "" && e.Where == "" && (e.Code == pgerr.CheckViolation || e.Code == pgerr.NotNullViolation)
}

// Isolate calls try for some rows, and for each half of them in turn if a row is at fault
// or the results are too large. It calls fail, in order, for the rows that fail alone.
func Isolate(rows []int32, try func(rows []int32) error, fail func(row int, err error) error) error {
	if len(rows) == 0 {
		return nil
	}
	switch err := try(rows); {
	case err == nil:
		return nil
	case len(rows) == 1:
		return fail(int(rows[0]), err)
	case !IsRowFault(err) && !errors.Is(err, mem.ErrBatchTooLarge):
		return err
	}
	if err := Isolate(rows[:len(rows)/2], try, fail); err != nil {
		return err
	}
	return Isolate(rows[len(rows)/2:], try, fail)
}

// A trial is a batch whose faulty rows drop out of its selection, rule by rule.
type trial struct {
	vector.Batch
	// faults has the first fault of each row, and found counts them.
	faults []error
	found  int
	sound  []int32
}

// start borrows the vectors of b.
func (t *trial) start(b *vector.Batch) {
	t.Batch = vector.Batch{Columns: append(t.Columns[:0], b.Columns...), Rows: b.Rows}
	if t.sound = append(mem.Resize(t.sound, b.Rows)[:0], b.Selection()...); b.Sel != nil {
		t.Sel = t.sound
	}
	t.faults, t.found = mem.Resize(t.faults, b.Rows), 0
	clear(t.faults)
}

func (t *trial) fault(row int, err error) { t.faults[row], t.found = err, t.found+1 }

// narrow takes the rows that have faults out of the selection.
func (t *trial) narrow() {
	if t.found > 0 {
		t.sound = slices.DeleteFunc(t.sound, func(row int32) bool { return t.faults[row] != nil })
		t.Sel = t.sound
	}
}

// each passes the sound rows to try, in one batch or several, and drops those that it
// fails on or finds fault with.
func (t *trial) each(try func(*vector.Batch) error) error {
	defer t.narrow()
	return Isolate(t.sound, func(rows []int32) error {
		if len(rows) == len(t.sound) {
			return try(&t.Batch)
		}
		return try(&vector.Batch{Columns: t.Columns, Rows: t.Rows, Sel: rows})
	}, func(row int, err error) error {
		if !IsRowFault(err) {
			return &RowError{Row: row, Err: err}
		}
		t.fault(row, err)
		return nil
	})
}

// whole is like each, but its last call of try has all the rows that are left, if any.
func (t *trial) whole(try func(*vector.Batch) error) error {
	before := t.found
	if err := t.each(try); err != nil || t.found == before || len(t.sound) == 0 {
		return err
	}
	return try(&t.Batch)
}

// tryRules is applyRules for a caller that wants every faulty row.
func (w *workspace) tryRules(ctx context.Context, t *trial) error {
	if w.generators != nil {
		if err := t.whole(func(b *vector.Batch) error { return w.generate(ctx, b) }); err != nil {
			return err
		}
	}
	broken := func(row int, e *pgerr.Error) error {
		detail, err := w.failingRow(&t.Batch, row)
		t.fault(row, e.WithDetail("%s", detail))
		return err
	}
	for i := 0; i < len(w.notNull) && len(t.sound) > 0; i++ {
		v := t.Columns[w.notNull[i]]
		first, err := firstNull(v, t.Sel)
		if err != nil {
			return err
		}
		if first < 0 {
			continue
		}
		e := w.errNull(w.notNull[i])
		for _, row := range t.sound {
			if v.IsNull(int(row)) {
				if err := broken(int(row), e); err != nil {
					return err
				}
			}
		}
		t.narrow()
	}
	for _, c := range w.checks {
		err := t.each(func(b *vector.Batch) error {
			results, err := w.exprs.eval(ctx, c.test, b)
			for i := 0; i < b.Len() && err == nil; i++ {
				if results[0].Words[i] == 0 && !results[0].IsNull(i) {
					err = broken(b.Row(i), w.errCheck(c.name))
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// pinDown turns an error of applyRules into that of the first faulty row of b, if it is
// an expression's and so does not say which row that is.
func (w *workspace) pinDown(ctx context.Context, b *vector.Batch, err error) error {
	var t trial
	if _, known := errors.AsType[*RowError](err); known || !IsRowFault(err) {
		return err
	}
	if t.start(b); w.tryRules(ctx, &t) != nil || t.found == 0 {
		return err
	}
	row := slices.IndexFunc(t.faults, func(fault error) bool { return fault != nil })
	return &RowError{Row: row, Err: t.faults[row]}
}
