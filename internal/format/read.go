package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// maxWorkers bounds the memory in chunks. More workers would wait for the input,
// which one reads at a time.
const maxWorkers = 16

// Reader reads a file into the parts of a write.
type Reader struct {
	Layout
	// Table is the name that errors give.
	Table string
	// Workers is the most goroutines to use, with the caller's; at least 1.
	Workers int
	// BatchRows and ChunkSize limit a batch and suggest the bytes of a part.
	// Zero means the default.
	BatchRows, ChunkSize int
	// Part opens a part on a worker's goroutine, as [tableam.Writer] allows.
	Part func(worker, n int) tableam.Part
	// RowOf returns the row of the batch that an error from Append is about.
	RowOf func(error) (row int, ok bool)
}

// Read returns the number of rows in the input, or the error of its first bad
// line. It may stop reading at an end marker.
func (r Reader) Read(ctx context.Context, input io.Reader) (int64, error) {
	r.Workers, r.BatchRows = min(r.Workers, maxWorkers), r.batchLimit()
	if r.Kind == Binary {
		if err := readBinaryHeader(input); err != nil {
			return 0, err
		}
	} else if r.Encoding != nil {
		input = r.Encoding.reader(input)
	}
	l := &load{
		Reader:  &r,
		chunker: chunker{Layout: &r.Layout, input: input, size: cmp.Or(r.ChunkSize, defaultChunkSize)},
		cancels: map[int]context.CancelFunc{},
	}
	first, _ := l.take(nil)
	if first.last {
		r.Workers = 1
	}
	err := work.Parallel(ctx, r.Workers, func(ctx context.Context, worker int) error {
		c, ok := first, true
		if worker > 0 {
			c, ok = l.take(nil)
		}
		for p := newParser(&r); ok; c, ok = l.take(p.data) {
			l.run(ctx, p, worker, c)
		}
		return nil
	})
	if err = cmp.Or(err, l.result()); err != nil {
		return 0, err
	}
	return l.rows, nil
}

// batchLimit allows for the padding of character(n), which the size of the input
// does not show.
func (r *Reader) batchLimit() int {
	padding := 1
	for _, c := range r.Columns {
		if c.Type.Is(sqltype.Bpchar) && c.Type.Mod != sqltype.NoMod {
			padding += c.Type.Length()
		}
	}
	return min(cmp.Or(r.BatchRows, vector.MaxRows), max(vector.TargetBytes/padding, 1))
}

// load is the state that the workers of one Read share. When a chunk fails,
// later ones are cancelled, but earlier ones go on: they may hold an earlier error.
type load struct {
	*Reader

	input   sync.Mutex
	chunker chunker

	progress sync.Mutex
	// cancels stops the chunks that are being parsed.
	cancels map[int]context.CancelFunc
	// lines counts the lines of each chunk.
	lines []int64
	rows  int64
	// err is the error of the earliest chunk that has failed.
	err    error
	failed int
}

// take returns the next chunk, if there is any need for it.
func (l *load) take(buf []byte) (chunk, bool) {
	l.input.Lock()
	defer l.input.Unlock()
	l.progress.Lock()
	failed := l.err != nil
	l.lines = append(l.lines, 0)
	l.progress.Unlock()
	if failed || l.chunker.done {
		return chunk{}, false
	}
	return l.chunker.next(buf), true
}

func (l *load) run(ctx context.Context, p *parser, worker int, c chunk) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	l.progress.Lock()
	if l.cancels[c.number] = cancel; l.err != nil && l.failed < c.number {
		cancel()
	}
	l.progress.Unlock()

	var rows, lines int64
	err := work.Protect(func() (err error) {
		part := l.Part(worker, c.number)
		if rows, lines, err = p.parse(ctx, c, part); err != nil {
			return err
		}
		return part.Close(ctx)
	})

	l.progress.Lock()
	defer l.progress.Unlock()
	delete(l.cancels, c.number)
	l.rows += rows
	l.lines[c.number] = lines
	if err == nil || l.err != nil && l.failed < c.number {
		return
	}
	l.err, l.failed = err, c.number
	for number, cancel := range l.cancels {
		if number > c.number {
			cancel()
		}
	}
}

// result returns the first error, with its line counted from the start.
func (l *load) result() error {
	located, ok := errors.AsType[*lineError](l.err)
	if !ok {
		return l.err
	}
	line := located.line
	for _, n := range l.lines[:l.failed] {
		line += n
	}
	return pgerr.From(located.error).WithWhere("COPY %s, line %d%s", l.Table, line, located.place)
}
