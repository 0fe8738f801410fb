package format

import (
	"context"
	"io"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// A Codec is a format that is too heavy to be linked into every program.
type Codec interface {
	// Open matches the columns of a file with the reader's, by [Layout.Match].
	Open(r *Reader, f File) (Source, error)
	// Create starts a file, which up to workers goroutines may encode.
	// With one worker, the columns' printers are called only within the writer's methods.
	Create(out io.Writer, layout Layout, workers int, tempFile func() (vfs.File, error)) (BatchWriter, error)
}

// A BatchWriter writes one file.
type BatchWriter interface {
	// Append takes the next batch, which is loaded and has no packed values.
	Append(ctx context.Context, b *vector.Batch) error
	Finish(ctx context.Context) error
	// Abort releases what the writer holds, after Finish too.
	Abort()
}

var parquet Codec

// RegisterParquet is called by package parquet as it is initialized.
func RegisterParquet(c Codec) { parquet = c }

// ParquetCodec returns the codec, or the error for a program that has none.
func ParquetCodec() (Codec, error) {
	if parquet == nil {
		return nil, pgerr.New(pgerr.FeatureNotSupported, `COPY format "parquet" is not part of this program`).
			WithHint(`Add import _ "github.com/barge/barge/parquet" to it.`)
	}
	return parquet, nil
}
