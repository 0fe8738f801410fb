package command

import (
	"context"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

func (x *execution) copy(ctx context.Context, s *ir.Copy) (tag string, err error) {
	if err := x.checkServerFile(s); err != nil {
		return "", err
	}
	defer x.showCopy(s)()
	run := x.copyFrom
	if s.Query != nil {
		run = x.copyTo
	}
	rows, err := run(ctx, s)
	return "COPY " + strconv.FormatInt(rows, 10), err
}

// namesObjects reports whether the columns' parsers and printers look names up, which no
// goroutine may do beside the session's.
func namesObjects(s *ir.Copy) bool {
	return slices.ContainsFunc(s.Columns, func(c format.Column) bool { return ir.NamesObject(c.Type) })
}

func (x *execution) copyLayout(ctx context.Context, s *ir.Copy) format.Layout {
	layout := format.Layout{Options: s.Options, Columns: slices.Clone(s.Columns), Style: x.Settings.Style}
	layout.Forms = datum.Forms{Parser: func(t sqltype.Type) datum.Parser { return x.TextParser(ctx, t) }, Printer: x.TextPrinter}
	for i := range layout.Columns {
		if c := &layout.Columns[i]; s.Options.Kind == format.Binary {
			c.Parse, c.Print = datum.BinaryParser(c.Type), datum.BinaryPrinter(c.Type)
		} else {
			c.Parse, c.Print = x.TextParser(ctx, c.Type), x.TextPrinter(c.Type)
		}
	}
	return layout
}
