package command

import (
	"context"
	"fmt"
	"strings"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// skippedRows counts and reports the bad rows that a COPY FROM goes on without.
type skippedRows struct {
	*ir.Copy
	x *execution
	// rejects is nil without REJECT_TABLE.
	rejects *rejectTable
	count   int64

	load       *copyLoad
	namesFiles bool
}

func (x *execution) startSkipping(ctx context.Context, s *ir.Copy) (_ *skippedRows, err error) {
	k := &skippedRows{Copy: s, x: x}
	if s.RejectTable != "" {
		k.rejects, err = x.openRejectTable(ctx, s)
	}
	return k, err
}

func (k *skippedRows) attach(l *copyLoad, namesFiles bool) {
	k.load, k.namesFiles = l, namesFiles
	if l.reader.Tolerated, l.reader.Skipped = format.ValueFault, k.add; k.rejects != nil {
		l.reader.Tolerated = format.RowFault
	}
}

func (k *skippedRows) add(_ context.Context, rows []format.BadRow) error {
	for i := range rows {
		bad := &rows[i]
		if k.Verbosity == ir.Verbose {
			_ = k.load.exclusively(func() error {
				k.x.Session.Notify(Notice, k.notice(bad))
				return nil
			})
		}
		k.x.copied.Skipped.Add(1)
		if k.count++; k.RejectLimit > 0 && k.count > k.RejectLimit {
			return k.load.reader.Locate(k.errLimit(bad), bad, k.namesFiles)
		}
		if k.rejects != nil {
			if err := k.rejects.add(bad); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *skippedRows) notice(bad *format.BadRow) *pgerr.Error {
	place := fmt.Sprintf("line %d", bad.Line)
	if k.Options.Kind == format.Parquet {
		place = fmt.Sprintf("row %d", bad.Line)
	}
	if k.namesFiles {
		place += ` of file "` + bad.File + `"`
	}
	var e *pgerr.Error
	if bad.Fault == format.ValueFault && bad.Column != nil {
		value := strings.TrimPrefix(bad.Place(), ", column "+bad.Column.Name)
		e = pgerr.New(pgerr.SuccessfulCompletion, `skipping row due to data type incompatibility at %s for column "%s"%s`, place, bad.Column.Name, value)
	} else {
		e = pgerr.New(pgerr.SuccessfulCompletion, "skipping row at %s: %s", place, pgerr.From(bad.Err).Message)
	}
	return e.WithWhere("COPY %s", k.Relation.Name)
}

func (k *skippedRows) errLimit(bad *format.BadRow) error {
	if k.rejects == nil {
		return pgerr.New(pgerr.InvalidTextRepresentation, "skipped more than REJECT_LIMIT (%d) rows due to data type incompatibility", k.RejectLimit)
	}
	// The reject table will not be there to say what is wrong.
	return pgerr.New(pgerr.InvalidTextRepresentation, "skipped more than REJECT_LIMIT (%d) rows", k.RejectLimit).
		WithDetail("The last was skipped for this reason: %s", reasonOf(bad))
}

// finish follows a load that has succeeded.
func (k *skippedRows) finish(ctx context.Context) error {
	if k.count == 0 {
		return nil
	}
	rows, how := "rows were", "due to data type incompatibility"
	if k.count == 1 {
		rows = "row was"
	}
	if k.rejects != nil {
		if err := k.rejects.save(ctx); err != nil {
			return err
		}
		how = `and recorded in "` + k.rejects.fill.Relation.Name + `"`
	}
	if k.Verbosity != ir.Silent {
		k.x.Session.Notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, "%d %s skipped %s", k.count, rows, how))
	}
	return nil
}

func (k *skippedRows) close() {
	if k.rejects != nil {
		k.rejects.close()
	}
}
