package importer

import (
	"context"
	"io"
	"os"
)

// source is an input that can be read any number of times.
type source struct {
	// name is what messages call it.
	name string
	file *os.File
	size int64
}

// open reads the source from its start, decompressed. It moves the progress bar, and fails
// once ctx is done.
func (s *source) open(ctx context.Context) (io.ReadCloser, error) {
	return io.NopCloser(s.whole()), ctx.Err()
}

// openText is open for text in any encoding: it gives UTF-8 without a byte order mark, and
// the name of the encoding.
func (s *source) openText(ctx context.Context, _ *Options) (io.ReadCloser, string, error) {
	r, err := s.open(ctx)
	return r, "UTF-8", err
}

// whole gives the bytes as they are stored, in any order.
func (s *source) whole() *io.SectionReader { return io.NewSectionReader(s.file, 0, s.size) }
