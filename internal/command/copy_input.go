package command

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

func (x *execution) copyIn(ctx context.Context, s *ir.Copy) (int64, error) {
	if !s.Client {
		file, err := openCopyFile(ctx, s.File)
		if err != nil {
			return 0, err
		}
		defer file.close()
		return x.readRows(ctx, s, &copyInput{Reader: file, name: s.File, tempFile: x.Txn.Engine().TempFile})
	}
	in, err := x.Session.CopyIn(len(s.Columns), s.Options.IsBinary())
	if err != nil {
		return 0, err
	}
	rows, err := x.readRows(ctx, s, &copyInput{Reader: in, tempFile: x.Txn.Engine().TempFile})
	if err == nil {
		// The client may send more after an end marker, or still give up.
		_, err = io.Copy(io.Discard, in)
	}
	return rows, err
}

// copySource is the file of COPY FROM.
type copySource struct {
	ctx  context.Context
	file *os.File
	stop func() bool
}

func openCopyFile(ctx context.Context, path string) (*copySource, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, openError(err, path, "reading", "COPY FROM instructs the server process to read a file.")
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		file.Close()
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is a directory`, path)
	}
	// Closing the file ends a read that is waiting on a pipe.
	return &copySource{ctx, file, context.AfterFunc(ctx, func() { file.Close() })}, nil
}

func (s *copySource) Read(b []byte) (int, error) {
	n, err := s.file.Read(b)
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	case s.ctx.Err() != nil:
		return n, work.Err(s.ctx)
	}
	return n, fileError(err, "could not read from COPY file")
}

func (s *copySource) close() {
	s.stop()
	s.file.Close()
}

// copyInput is a file of COPY FROM, or the client's data.
type copyInput struct {
	io.Reader
	name     string
	tempFile func() (vfs.File, error)
	spool    vfs.File
}

func (in *copyInput) Name() string { return in.name }

func (in *copyInput) Whole() (_ *io.SectionReader, err error) {
	if in.spool, err = in.tempFile(); err != nil {
		return nil, err
	}
	size, err := io.Copy(io.NewOffsetWriter(in.spool, 0), in.Reader)
	return io.NewSectionReader(in.spool, 0, size), err
}

func (in *copyInput) Close() {
	if in.spool != nil {
		in.spool.Close()
		in.spool = nil
	}
}
