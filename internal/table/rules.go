package table

import (
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// applyRules puts the generated columns into b, which selects at least one row,
// and reports the first rule that the first faulty row breaks.
func (w *workspace) applyRules(ctx context.Context, b *vector.Batch) error {
	if w.generators != nil {
		if err := w.generate(ctx, b); err != nil {
			return err
		}
	}
	row, broken, err := w.firstNullViolation(b)
	for i := 0; i < len(w.checks) && err == nil; i++ {
		before := b
		if broken != nil {
			n, _ := slices.BinarySearch(b.Selection(), int32(row))
			if before = (&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: b.Selection()[:n]}); n == 0 {
				break
			}
		}
		var r int
		if r, err = w.firstFalse(ctx, w.checks[i].test, before); r >= 0 {
			row, broken = r, w.errCheck(w.checks[i].name)
		}
	}
	if broken == nil || err != nil {
		return err
	}
	detail, err := w.failingRow(b, row)
	if err != nil {
		return err
	}
	return &RowError{Row: row, Err: broken.WithDetail("%s", detail)}
}

func (w *workspace) generate(ctx context.Context, b *vector.Batch) error {
	values, err := w.exprs.eval(ctx, w.generators, b)
	if err != nil {
		return err
	}
	if b.Sel == nil {
		for i, at := range w.generated {
			b.Columns[at] = values[i]
		}
		return nil
	}
	w.rows, w.spread = mem.Resize(w.rows, b.Rows), mem.Resize(w.spread, len(values))
	clear(w.rows)
	for i, row := range b.Sel {
		w.rows[row] = int32(i)
	}
	for i, at := range w.generated {
		w.spread[i].Gather(values[i], w.rows)
		b.Columns[at] = &w.spread[i]
	}
	return nil
}

func (w *workspace) firstNullViolation(b *vector.Batch) (row int, _ *pgerr.Error, _ error) {
	row, column := -1, 0
	for _, i := range w.notNull {
		r, err := firstNull(b.Columns[i], b.Sel)
		if err != nil {
			return -1, nil, err
		}
		if r >= 0 && (row < 0 || r < row) {
			row, column = r, i
		}
	}
	if row < 0 {
		return -1, nil, nil
	}
	return row, w.errNull(column), nil
}

func (t *target) errCheck(name string) *pgerr.Error {
	return t.blame(pgerr.New(pgerr.CheckViolation, `new row for relation "%s" violates check constraint "%s"`, t.rel.Name, name), name)
}

func (t *target) errNull(column int) *pgerr.Error {
	name := t.rel.Schema.Columns[t.live[column]].Name
	e := t.blame(pgerr.New(pgerr.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`, name, t.rel.Name), "")
	e.Column = name
	return e
}

// firstNull returns the first selected row of v that is NULL, or -1.
func firstNull(v *vector.Vector, sel []int32) (int, error) {
	if !v.Loaded() && !v.Stored().MayHaveNulls() {
		return -1, nil
	}
	if err := v.Load(); err != nil {
		return -1, err
	}
	if sel == nil || len(v.Nulls) == 0 {
		return slices.Index(v.Nulls, true), nil
	}
	for _, row := range sel {
		if v.Nulls[row] {
			return int(row), nil
		}
	}
	return -1, nil
}

// firstFalse returns the first selected row for which a test is false, or -1.
func (w *workspace) firstFalse(ctx context.Context, test *Expressions, b *vector.Batch) (int, error) {
	results, err := w.exprs.eval(ctx, test, b)
	if err != nil {
		return -1, err
	}
	for i, word := range results[0].Words {
		if word == 0 && !results[0].IsNull(i) {
			return b.Row(i), nil
		}
	}
	return -1, nil
}

// maxDescribed is the number of bytes of a failing row's value that an error shows.
const maxDescribed = 64

func (t *target) describeValue(v *vector.Vector, row int) string {
	if v.IsNull(row) {
		return "null"
	}
	style := t.statement.options.Style
	if style == nil {
		style = datum.DefaultStyle()
	}
	return datum.Text(style, v, row)
}

// describeKey spells a key as in (a, b)=(1, 2).
func (t *target) describeKey(names []string, values []*vector.Vector, row int) string {
	texts := make([]string, len(names))
	for i := range texts {
		texts[i] = t.describeValue(values[i], row)
	}
	return "(" + strings.Join(names, ", ") + ")=(" + strings.Join(texts, ", ") + ")"
}

func clip(s string) string {
	if len(s) <= maxDescribed {
		return s
	}
	return chars.Clip(s, maxDescribed) + "..."
}
