package command

import (
	"bufio"
	"context"
	"io"
	"sync/atomic"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// copyOutBuffer gathers small writes. Larger ones pass it by.
const copyOutBuffer = 64 << 10

func (x *execution) copyTo(ctx context.Context, s *ir.Copy) (rows int64, err error) {
	if s.Relation != nil {
		if _, err := x.Txn.Read(s.Relation, x.snapshot); pgerr.CodeOf(err) == pgerr.ObjectNotInPrerequisiteState {
			return 0, pgerr.New(pgerr.FeatureNotSupported, `cannot copy from unpopulated materialized view "%s"`, s.Relation.Name).
				WithHint("%s", pgerr.From(err).Hint)
		}
	}
	write := x.writeRows
	if s.Options.Kind == format.Parquet {
		if _, err := format.ParquetCodec(); err != nil {
			return 0, err
		}
		write = x.writeParquet
	}
	var target io.WriteCloser
	if s.Client {
		if target, err = x.Session.CopyOut(len(s.Columns), s.Options.IsBinary()); err != nil {
			return 0, err
		}
	} else {
		file, err := createCopyFile(ctx, s.File)
		if err != nil {
			return 0, err
		}
		defer file.Discard()
		// That also ends a write that is waiting on a pipe.
		defer context.AfterFunc(ctx, work.Contained(file.Discard))()
		target = file
	}
	if err := write(ctx, s, countedWriter{target, &x.copied.Bytes}); err != nil {
		return 0, err
	}
	return x.copied.Processed.Load(), target.Close()
}

type countedWriter struct {
	io.Writer
	bytes *atomic.Int64
}

func (w countedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.bytes.Add(int64(n))
	return n, err
}

func (x *execution) writeRows(ctx context.Context, s *ir.Copy, out io.Writer) error {
	compression := s.Options.Compression.ForName(s.File)
	if s.Client && compression == format.Uncompressed {
		// Drivers take each message for a row.
		return x.printRows(ctx, s, out, true)
	}
	packed, err := format.Compress(out, compression, x.Settings.Workers)
	if err != nil {
		return err
	}
	defer packed.Abort()
	if err := x.printRows(ctx, s, packed, false); err != nil {
		return err
	}
	return packed.Finish()
}

func (x *execution) printRows(ctx context.Context, s *ir.Copy, out io.Writer, rowByRow bool) error {
	w, err := format.NewWriter(out, x.copyLayout(ctx, s))
	if err != nil {
		return err
	}
	w.RowByRow = rowByRow
	emit := func(p *format.Printed) error {
		x.copied.Processed.Add(int64(p.Rows()))
		return w.Write(p)
	}
	if namesObjects(s) {
		_, err = x.stream(ctx, s.Query, func(b *vector.Batch) error {
			return w.Print(b, func(p *format.Printed, _ int) error { return emit(p) })
		})
	} else {
		var p *plan.Plan
		if p, err = x.plan(ctx, s.Query); err == nil {
			err = x.runCTEs(ctx, p.CTEs)
		}
		if err == nil {
			err = exec.Render(ctx, x.env(ctx), p, w.Print, emit)
		}
	}
	if err != nil {
		return err
	}
	return w.Finish()
}

func (x *execution) writeParquet(ctx context.Context, s *ir.Copy, out io.Writer) error {
	codec, err := format.ParquetCodec()
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(out, copyOutBuffer)
	workers := x.Settings.Workers
	if namesObjects(s) {
		workers = 1
	}
	w, err := codec.Create(buffered, x.copyLayout(ctx, s), workers, x.Txn.TempFile)
	if err != nil {
		return err
	}
	defer w.Abort()
	_, err = x.stream(ctx, s.Query, func(b *vector.Batch) error {
		x.copied.Processed.Add(int64(b.Rows))
		return w.Append(ctx, b)
	})
	if err == nil {
		err = w.Finish(ctx)
	}
	if err != nil {
		return err
	}
	return buffered.Flush()
}
