package table

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// checkNotNull reports the first violation in the first row that has one.
func (w *writer) checkNotNull(b *vector.Batch) error {
	row, column := -1, 0
	for _, i := range w.notNull {
		r, err := firstNull(b.Columns[i], b.Sel)
		if err != nil {
			return err
		}
		if r >= 0 && (row < 0 || r < row) {
			row, column = r, i
		}
	}
	if row < 0 {
		return nil
	}
	values, err := describeRow(w.target.Style, b, row)
	if err != nil {
		return err
	}
	rel := w.target.Relation
	name := rel.Schema.Columns[w.ids[column]].Name
	e := pgerr.New(pgerr.NotNullViolation, `null value in column "%s" of relation "%s" violates not-null constraint`, name, rel.Name).
		WithDetail("Failing row contains (%s).", values)
	e.Schema, e.Table, e.Column = w.target.Namespace, rel.Name, name
	return &RowError{Row: row, Err: e}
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

// maxDescribed is the number of bytes of a value that an error shows.
const maxDescribed = 64

func describeRow(style *datum.Style, b *vector.Batch, row int) (string, error) {
	if style == nil {
		style = datum.DefaultStyle()
	}
	values := make([]string, len(b.Columns))
	var scratch vector.Vector
	for i, column := range b.Columns {
		v, err := vector.Values(column, vector.Range(row, row+1), &scratch)
		if err != nil {
			return "", err
		}
		if values[i] = "null"; !v.IsNull(0) {
			values[i] = clip(datum.Text(style, v, 0))
		}
	}
	return strings.Join(values, ", "), nil
}

func clip(s string) string {
	if len(s) <= maxDescribed {
		return s
	}
	n := maxDescribed
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n] + "..."
}

// ValidateNotNull fails if a column is NULL in any row that the snapshot sees.
func ValidateNotNull(ctx context.Context, target Target, t tableam.Table, snapshot tableam.Snapshot, column int) error {
	rel := target.Relation
	o := tableam.ScanOptions{Schema: rel.Schema, Snapshot: snapshot, Columns: []int{column}}
	return Scan(ctx, t, o, func(b *vector.Batch, _ []tableam.RowID) error {
		row, err := firstNull(b.Columns[0], b.Sel)
		if row < 0 {
			return err
		}
		name := rel.Schema.Columns[column].Name
		e := pgerr.New(pgerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, name, rel.Name)
		e.Schema, e.Table, e.Column = target.Namespace, rel.Name, name
		return e
	})
}
