package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/barge/barge/pgerr"
)

const (
	// maxZstdWindow bounds the decoder's memory. It is what the zstd program accepts unasked,
	// and is enough for its --long and --ultra.
	maxZstdWindow = 128 << 20
	inputBuffer   = 64 << 10
	// MagicSize is how many bytes tell the kind of a file.
	MagicSize = 4
)

func (c Compression) String() string {
	return [...]string{"auto", "none", "gzip", "zstd", "snappy"}[c]
}

// Decompress returns the data in a file, whose name may be empty. It reads the first bytes at
// once. Closing the result leaves r open, and r is only ever read inside a call of Read.
// A Parquet file is left as it is unless all of it has been compressed.
func Decompress(r io.Reader, name string, o Options) (_ io.ReadCloser, err error) {
	source := &stickyReader{r: r}
	start := make([]byte, MagicSize)
	n, _ := io.ReadFull(source, start)
	r = io.MultiReader(bytes.NewReader(start[:n]), source)
	kind := o.CompressionOf(start[:n], name)
	d := &decompressor{kind: kind, source: source, viaText: name == "" && !o.IsBinary()}
	switch kind {
	case Gzip:
		d.ReadCloser, err = gzip.NewReader(bufio.NewReaderSize(r, inputBuffer))
	case Zstd:
		var z *zstd.Decoder
		z, err = zstd.NewReader(bufio.NewReaderSize(r, inputBuffer), zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false),
			zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderMaxMemory(maxZstdWindow))
		if err == nil {
			d.ReadCloser = z.IOReadCloser()
		}
	default:
		return io.NopCloser(r), nil
	}
	if n == 0 {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, d.explain(err)
	}
	return d, nil
}

// CompressionOf tells how a whole file is compressed. No valid UTF-8 starts with the magic
// number of gzip or of a zstd frame, but text in another encoding may.
func (o *Options) CompressionOf(start []byte, name string) Compression {
	if o.Compression != Detected && o.Kind != Parquet {
		return o.Compression
	}
	suffix := strings.ToLower(filepath.Ext(name))
	switch magic := string(start); {
	case strings.HasPrefix(magic, "\x1f\x8b") && (o.Encoding == nil || suffix == ".gz"):
		return Gzip
	case magic == "\x28\xb5\x2f\xfd" && (o.Encoding == nil || suffix == ".zst"):
		return Zstd
	case len(magic) == MagicSize && magic[0]>>4 == 5 && magic[1:] == "\x2a\x4d\x18" && suffix == ".zst":
		// A skippable frame, with which pzstd starts, is valid text.
		return Zstd
	}
	return Uncompressed
}

// stickyReader remembers why its input has stopped.
type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

// decompressor tells damaged data from a failure to read it.
type decompressor struct {
	io.ReadCloser
	kind   Compression
	source *stickyReader
	// viaText is set if the client has been told that it is sending text.
	viaText bool
}

func (d *decompressor) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = d.explain(err)
	}
	return n, err
}

func (d *decompressor) explain(err error) error {
	e := malformed("invalid %s data", d.kind).WithDetail("The decoder reports: %v.", err)
	switch {
	case d.source.err != nil && !errors.Is(d.source.err, io.EOF):
		return d.source.err
	case isEOF(err):
		e = malformed("%s data ends too early", d.kind).WithDetail("The file is truncated or damaged.")
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return pgerr.New(pgerr.ProgramLimitExceeded, "zstd data needs a window of more than %d MB", maxZstdWindow>>20).
			WithHint("Decompress it first, with zstd -d --long=31.")
	}
	if d.viaText {
		e.Hint = `psql's \copy sends a compressed file unchanged only if given COMPRESSION ` + d.kind.String() + "."
	}
	return e
}
