package command

import (
	"context"
	"io"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

func (x *execution) writeParquet(ctx context.Context, s *ir.Copy, out io.Writer) (int64, error) {
	codec, err := format.ParquetCodec()
	if err != nil {
		return 0, err
	}
	w, err := codec.Create(out, x.copyLayout(ctx, s), x.Settings.Workers)
	if err != nil {
		return 0, err
	}
	defer w.Abort()
	rows, err := x.stream(ctx, s.Query, func(b *vector.Batch) error { return w.Append(ctx, b) })
	if err != nil {
		return 0, err
	}
	return rows, w.Finish(ctx)
}
