package command

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

const spoolBuffer = 256 << 10

func (x *execution) copyIn(ctx context.Context, s *ir.Copy) (int64, error) {
	if !s.Client {
		return x.copyFiles(ctx, s)
	}
	in, err := x.Session.CopyIn(len(s.Columns), s.Options.IsBinary())
	if err != nil {
		return 0, err
	}
	input := x.newCopyInput(ctx, s, "")
	input.source = in
	rows, err := x.readRows(ctx, s, input)
	if err == nil {
		// The client may send more after an end marker, or still give up.
		_, err = io.Copy(io.Discard, in)
	}
	return rows, err
}

func (x *execution) copyFiles(ctx context.Context, s *ir.Copy) (int64, error) {
	paths, err := expandGlob(ctx, s.File)
	if err != nil {
		return 0, err
	}
	files := make([]format.File, len(paths))
	for i, path := range paths {
		input := x.newCopyInput(ctx, s, path)
		if files[i] = input; i == 0 {
			// A wrong name is no fault of the first line.
			if err := input.open(); err != nil {
				return 0, err
			}
			defer input.Close()
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			x.copied.Total.Add(info.Size())
		}
	}
	return x.readRows(ctx, s, files...)
}

// copyInput is a file of COPY FROM, or the client's data.
type copyInput struct {
	ctx      context.Context
	name     string
	options  *format.Options
	tempFile func() (vfs.File, error)
	// progress counts the bytes of all files, and unread those of this one that it lacks, if
	// that is read out of order.
	progress *atomic.Int64
	unread   atomic.Int64

	// source gives the bytes as they are, and data decompresses them.
	source io.Reader
	data   io.ReadCloser
	file   *os.File
	// stopWatch ends the wait for ctx.
	stopWatch func() bool
	spool     vfs.File
}

func (x *execution) newCopyInput(ctx context.Context, s *ir.Copy, name string) *copyInput {
	return &copyInput{ctx: ctx, name: name, options: &s.Options, tempFile: x.Txn.TempFile, progress: &x.copied.Bytes}
}

func (in *copyInput) Name() string { return in.name }

func (in *copyInput) open() error {
	if in.source != nil {
		return nil
	}
	file, err := openToRead(in.ctx, in.name)
	if err != nil {
		return cmp.Or(work.Err(in.ctx), openError(err, in.name, "reading", "COPY FROM instructs the server process to read a file."))
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		file.Close()
		return pgerr.New(pgerr.WrongObjectType, `"%s" is a directory`, in.name)
	}
	// Closing the file ends a read that is waiting on a pipe.
	in.source, in.file, in.stopWatch = file, file, context.AfterFunc(in.ctx, work.Contained(func() { file.Close() }))
	return nil
}

func (in *copyInput) Read(b []byte) (n int, err error) {
	// A few compressed bytes can stand for a great many.
	if err := work.Err(in.ctx); err != nil {
		return 0, err
	}
	if in.data == nil {
		if err := in.open(); err != nil {
			return 0, err
		}
		if in.data, err = format.Decompress(rawInput{in}, in.name, *in.options); err != nil {
			return 0, err
		}
	}
	return in.data.Read(b)
}

func (in *copyInput) Whole() (_ *io.SectionReader, err error) {
	if err := in.open(); err != nil {
		return nil, err
	}
	if size, ok := in.plainSize(); ok {
		in.unread.Store(size)
		return io.NewSectionReader(rawInput{in}, 0, size), nil
	}
	if in.spool, err = in.tempFile(); err != nil {
		return nil, err
	}
	// The client's messages are small, and each write is a system call.
	out := bufio.NewWriterSize(io.NewOffsetWriter(in.spool, 0), spoolBuffer)
	size, err := io.Copy(out, in)
	if err == nil {
		err = out.Flush()
	}
	return io.NewSectionReader(in.spool, 0, size), err
}

// plainSize returns the size of a regular file that is not compressed.
func (in *copyInput) plainSize() (size int64, ok bool) {
	if in.file == nil {
		return 0, false
	}
	info, err := in.file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0, false
	}
	var start [format.MagicSize]byte
	n, _ := in.file.ReadAt(start[:], 0)
	return info.Size(), in.options.CompressionOf(start[:n], in.name) == format.Uncompressed
}

func (in *copyInput) Close() {
	if in.data != nil {
		in.data.Close()
	}
	if in.file != nil {
		in.stopWatch()
		in.file.Close()
	}
	if in.spool != nil {
		in.spool.Close()
	}
	in.progress.Add(max(in.unread.Swap(0), 0))
	in.data, in.file, in.spool = nil, nil, nil
}

// rawInput reads the bytes as they are, and counts them.
type rawInput struct{ in *copyInput }

func (r rawInput) Read(b []byte) (int, error) {
	n, err := r.in.source.Read(b)
	r.in.progress.Add(int64(n))
	return n, r.explain(err)
}

func (r rawInput) ReadAt(b []byte, offset int64) (int, error) {
	n, err := r.in.file.ReadAt(b, offset)
	// Some bytes are read twice.
	left := r.in.unread.Add(-int64(n))
	r.in.progress.Add(max(int64(n)+min(left, 0), 0))
	return n, r.explain(err)
}

func (r rawInput) explain(err error) error {
	switch {
	case err == nil || errors.Is(err, io.EOF) || r.in.file == nil:
		return err
	case r.in.ctx.Err() != nil:
		return work.Err(r.in.ctx)
	}
	return fileError(err, "could not read from COPY file")
}
