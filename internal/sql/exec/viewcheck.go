package exec

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

const checkOptionViolation pgerr.Code = "44000"

func (m *modifier) compileChecks() error {
	for _, check := range m.change.Checks {
		a, err := m.w.compiler(m.change.Checked).action(&ir.Action{Condition: check.Condition})
		if err != nil {
			return err
		}
		m.checks = append(m.checks, a)
	}
	return nil
}

// checkViews fails for the first of some new rows that a view with a check option does not show.
func (m *modifier) checkViews(values *vector.Batch, rows []int32) error {
	var view string
	var culprit int32
	for i, check := range m.checks {
		passed, err := check.applicable(values, slices.Clone(rows))
		if err != nil {
			return err
		}
		n := 0
		for n < len(passed) && passed[n] == rows[n] {
			n++
		}
		if n < len(rows) {
			view, culprit, rows = m.change.Checks[i].View, rows[n], rows[:n]
		}
	}
	if view == "" {
		return nil
	}
	// The table's own unique keys come first.
	if err := m.Flush(m.w.ctx()); err != nil {
		return err
	}
	text, err := m.FailingRow(values, int(culprit))
	if err != nil {
		return err
	}
	return pgerr.New(checkOptionViolation, `new row violates check option for view "%s"`, view).WithDetail("%s", text)
}
