package table

import (
	"slices"

	"github.com/barge/barge/tableam"
)

// A duplicate key is found long after its row was appended, when only the row's id is known.
// This file leads from there back to the line of a file.

// LineError is a duplicate key in a row whose line is known.
type LineError struct {
	Part int
	Line int64
	Err  error
}

func (e *LineError) Error() string { return e.Err.Error() }

// Unwrap returns the error with its SQLSTATE.
func (e *LineError) Unwrap() error { return e.Err }

// NumberRows has a part ask for the line of each row in the batches that are appended to it,
// if it may need that for a LineError.
func NumberRows(p tableam.Part, lineOf func(row int) int64) {
	if p, ok := p.(*part); ok && slices.ContainsFunc(p.writer.indexes, func(ix *indexShape) bool { return ix.Unique }) {
		p.lineOf = lineOf
	}
}

// A lineRun is rows whose ids and lines both rise by one.
type lineRun struct {
	id         tableam.RowID
	line       int64
	part, rows int32
}

// maxLineRuns bounds what the load of a fresh generation, whose keys are checked only at its
// end, remembers of its lines.
const maxLineRuns = 1 << 18

// appendRuns adds the lines of some chunks that have their ids.
func appendRuns(runs []lineRun, chunks []*chunk) []lineRun {
	for _, c := range chunks {
		for i, line := range c.lines {
			if n := len(runs); n > 0 {
				if r := &runs[n-1]; int(r.part) == c.part && r.id+tableam.RowID(r.rows) == c.ids[i] && r.line+int64(r.rows) == line {
					r.rows++
					continue
				}
			}
			if len(runs) == maxLineRuns {
				return runs
			}
			runs = append(runs, lineRun{c.ids[i], line, int32(c.part), 1})
		}
	}
	return runs
}

// atLine gives an error the line of the duplicate that w has found, if there is one.
func (w *workspace) atLine(err error, runs []lineRun) error {
	for _, r := range runs {
		if r.id <= w.duplicate && w.duplicate-r.id < tableam.RowID(r.rows) {
			return &LineError{int(r.part), r.line + int64(w.duplicate-r.id), err}
		}
	}
	return err
}
