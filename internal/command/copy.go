package command

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

const copyFileBuffer = 256 << 10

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

func (x *execution) copyLayout(ctx context.Context, s *ir.Copy) format.Layout {
	layout := format.Layout{Options: s.Options, Columns: slices.Clone(s.Columns), Style: x.Settings.Style}
	for i := range layout.Columns {
		if c := &layout.Columns[i]; s.Options.Kind == format.Binary {
			c.Parse, c.Print = datum.BinaryParser(c.Type), datum.BinaryPrinter(c.Type)
		} else {
			c.Parse, c.Print = x.TextParser(ctx, c.Type), x.TextPrinter(c.Type)
		}
	}
	return layout
}

func (x *execution) copyTo(ctx context.Context, s *ir.Copy) (rows int64, err error) {
	if s.Relation != nil {
		if _, err := x.Txn.Read(s.Relation, x.snapshot); pgerr.CodeOf(err) == pgerr.ObjectNotInPrerequisiteState {
			return 0, pgerr.New(pgerr.FeatureNotSupported, `cannot copy from unpopulated materialized view "%s"`, s.Relation.Name).
				WithHint("%s", pgerr.From(err).Hint)
		}
	}
	if s.Client {
		out, err := x.Session.CopyOut(len(s.Columns), s.Options.IsBinary())
		if err != nil {
			return 0, err
		}
		if rows, err = x.writeRows(ctx, s, out); err != nil {
			return 0, err
		}
		return rows, out.Close()
	}
	file, err := createCopyFile(s.File)
	if err != nil {
		return 0, err
	}
	defer file.discard()
	out := bufio.NewWriterSize(file, copyFileBuffer)
	if rows, err = x.writeRows(ctx, s, out); err != nil {
		return 0, err
	}
	if err := out.Flush(); err != nil {
		return 0, err
	}
	return rows, file.keep()
}

func (x *execution) writeRows(ctx context.Context, s *ir.Copy, out io.Writer) (int64, error) {
	if s.Options.Kind == format.Parquet {
		return x.writeParquet(ctx, s, out)
	}
	w, err := format.NewWriter(out, x.copyLayout(ctx, s))
	if err != nil {
		return 0, err
	}
	rows, err := x.stream(ctx, s.Query, w.Append)
	if err != nil {
		return 0, err
	}
	return rows, w.Finish()
}
