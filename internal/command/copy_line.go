package command

import (
	"errors"
	"sync/atomic"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
)

// duplicateLine names the line of a duplicate key, which may come to light in the work on a
// later piece, or after the last.
type duplicateLine struct {
	// starts has the file of each piece so far, and the number of lines before it.
	starts []format.BadRow
	found  atomic.Pointer[table.LineError]
}

func (d *duplicateLine) place(file string, linesBefore int64) {
	d.starts = append(d.starts, format.BadRow{File: file, Origin: format.Origin{Line: linesBefore}})
}

// note passes on the error of a part.
func (d *duplicateLine) note(err error) error {
	if e, ok := errors.AsType[*table.LineError](err); ok {
		d.found.CompareAndSwap(nil, e)
	}
	return err
}

// locate returns the error of a load that has ended.
func (d *duplicateLine) locate(err error, r *format.Reader, namesFiles bool) error {
	if err == nil || pgerr.CodeOf(d.note(err)) != pgerr.UniqueViolation {
		return err
	}
	e := d.found.Load()
	if e == nil || e.Part >= len(d.starts) {
		return err
	}
	bad := d.starts[e.Part]
	bad.Line += e.Line
	return r.Locate(e.Err, &bad, namesFiles)
}
