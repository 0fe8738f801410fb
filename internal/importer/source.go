package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/progress"
	"github.com/barge/barge/internal/shell"
	"github.com/barge/barge/pgerr"
)

// source is an input that can be read any number of times.
type source struct {
	// name is what messages call it.
	name     string
	file     *os.File
	size     int64
	modified time.Time
	// temporary is the name of a copy that could not be removed while it was open.
	temporary string

	charset charset
	// undecodable is set once text has been read that is not in charset.
	undecodable bool

	// startBar begins the bar for a reading of the source.
	startBar func() *progress.Bar
	bar      *progress.Bar
}

// openSource copies standard input, or a pipe, to a file that only this process can reach.
func openSource(ctx context.Context, path string, stdin io.Reader, stderr io.Writer) (*source, error) {
	s := &source{name: path, bar: &progress.Bar{}}
	if path == shell.StandardInput {
		s.name = "stdin"
		return s, s.spool(ctx, func() (io.ReadCloser, error) { return io.NopCloser(stdin), nil }, stderr)
	}
	info, err := os.Stat(path)
	if err != nil {
		return s, err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 {
		return s, s.spool(ctx, func() (io.ReadCloser, error) { return os.Open(path) }, stderr)
	}
	s.size, s.modified = info.Size(), info.ModTime()
	s.file, err = os.Open(path)
	return s, err
}

func (s *source) spool(ctx context.Context, open func() (io.ReadCloser, error), stderr io.Writer) error {
	file, err := os.CreateTemp("", "barge-import-")
	if err != nil {
		return fmt.Errorf("keep a copy of %s: %w", s.name, err)
	}
	if s.file = file; os.Remove(file.Name()) != nil {
		s.temporary = file.Name()
	}
	bar := progress.Start(stderr, "Receiving "+printable(s.name), 0)
	defer bar.Stop()
	// Neither opening a pipe nor reading it can be interrupted, so they are not waited for.
	copied := make(chan error, 1)
	go func() {
		r, err := open()
		if err == nil {
			_, err = io.Copy(file, bar.Reader(r))
			_ = r.Close()
		}
		copied <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err = <-copied:
	}
	if err != nil {
		return fmt.Errorf("keep a copy of %s: %w", s.name, err)
	}
	s.size, err = file.Seek(0, io.SeekCurrent)
	return err
}

func (s *source) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
	if s.temporary != "" {
		_ = os.Remove(s.temporary)
	}
}

// checkUnchanged lets a file grow, since only its first size bytes are ever read.
func (s *source) checkUnchanged() error {
	info, err := s.file.Stat()
	if err == nil && !s.modified.IsZero() && info.Size() <= s.size && !info.ModTime().Equal(s.modified) {
		return pgerr.New(pgerr.ObjectInUse, "%s was changed during the import", s.name)
	}
	return err
}

// splitName returns the base of the file's name, and its extension less that of compression.
func (s *source) splitName() (stem, extension string) {
	stem = filepath.Base(s.name)
	for range 2 {
		extension = strings.ToLower(filepath.Ext(stem))
		if strings.Trim(extension, ".0123456789") == "" || len(extension) == len(stem) {
			return stem, ""
		}
		if stem = strings.TrimSuffix(stem, filepath.Ext(stem)); extension != ".gz" && extension != ".zst" {
			break
		}
	}
	return stem, extension
}

func (s *source) extension() string {
	_, extension := s.splitName()
	return extension
}

// open reads the source from its start, decompressed. It moves the progress bar, and fails
// once ctx is done.
func (s *source) open(ctx context.Context) (io.ReadCloser, error) {
	if s.startBar != nil {
		s.bar.Stop()
		s.bar = s.startBar()
	}
	r, err := format.Decompress(s.bar.Reader(s.whole()), s.name, format.Options{})
	if err != nil {
		return nil, s.failure(err)
	}
	return readCloser{func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n, err := r.Read(p)
		if err != nil && !errors.Is(err, io.EOF) {
			err = s.failure(err)
		}
		return n, err
	}, r}, nil
}

type readCloser struct {
	read func([]byte) (int, error)
	io.Closer
}

func (r readCloser) Read(p []byte) (int, error) { return r.read(p) }

// whole gives the bytes as they are stored, in any order.
func (s *source) whole() *io.SectionReader { return io.NewSectionReader(s.file, 0, s.size) }

// head returns the first bytes, decompressed.
func (s *source) head(ctx context.Context) ([]byte, error) {
	const headBytes = 16 << 10
	r, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, headBytes))
}

func (s *source) failure(err error) error {
	if _, ok := errors.AsType[*pgerr.Error](err); !ok {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	return prefixed(s.name, err)
}

// at places an error on a line.
func (s *source) at(line int64, err error) *pgerr.Error {
	return prefixed(fmt.Sprintf("%s, line %d", s.name, line), err)
}

func prefixed(prefix string, err error) *pgerr.Error {
	e := *pgerr.From(err)
	e.Message = prefix + ": " + e.Message
	return &e
}
