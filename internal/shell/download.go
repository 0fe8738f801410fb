package shell

import (
	"io"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/progress"
	"github.com/barge/barge/internal/safefile"
	"github.com/barge/barge/internal/sql/parse"
)

// destination is the file of \copy ... TO. The zero value is none.
type destination struct {
	path        string
	compression format.Compression
}

// newDestination goes by the file's name as COPY does, unless the options leave
// compression to the server.
func newDestination(path, options string) destination {
	if slices.ContainsFunc(parse.Tokens(options), func(t parse.Token) bool { return t.Is("compression", "parquet", "'parquet'") }) {
		return destination{path, format.Uncompressed}
	}
	return destination{path, format.Detected.ForName(path)}
}

// download is a destination that is being written.
type download struct {
	io.Writer
	file   *safefile.File
	packed format.Compressor
	bar    *progress.Bar
}

func (s *shell) startDownload(to destination) (*download, error) {
	file, err := safefile.Create(to.path, 0o666)
	if err != nil {
		return nil, err
	}
	s.unfinished.Store(file)
	packed, err := format.Compress(file, to.compression, runtime.GOMAXPROCS(0))
	if err != nil {
		file.Discard()
		return nil, err
	}
	if _, ok := terminal(file.InPlace()); ok {
		return &download{Harmless(packed), file, packed, new(progress.Bar)}, nil
	}
	bar := s.startProgress(filepath.Base(to.path), 0)
	return &download{bar.Writer(packed), file, packed, bar}, nil
}

func (d *download) keep() error {
	if err := d.packed.Finish(); err != nil {
		return err
	}
	return d.file.Keep()
}

// close discards the file unless it has been kept.
func (d *download) close() {
	d.bar.Stop()
	d.packed.Abort()
	d.file.Discard()
}

// abandonDownload cleans up after a statement that the program will not wait for.
func (s *shell) abandonDownload() {
	if file := s.unfinished.Load(); file != nil {
		file.Discard()
	}
}
