package format

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

const (
	// maxWorkers bounds the memory in pieces. More workers would wait for the input,
	// which one reads at a time.
	maxWorkers       = 16
	defaultChunkSize = 8 << 20
)

// Reader reads files into the parts of a write.
type Reader struct {
	Layout
	// Table is the name that errors give.
	Table string
	// Workers is the most goroutines to use, with the caller's; at least 1.
	Workers int
	// ReadAhead gives a lone worker a second goroutine, so that one piece is received and
	// decompressed while another is decoded. The two take turns at being worker 0.
	ReadAhead bool
	// BatchRows and ChunkSize limit a batch and suggest the bytes of a piece.
	// Zero means the default, which a format finds filled in.
	BatchRows, ChunkSize int
	// Part opens a part on a worker's goroutine. Parts are numbered in input order.
	Part func(worker, n int) Part
	// Tolerated is the worst fault for which a row is skipped. Skipped gets such rows in
	// input order, one call at a time, while other workers may be appending.
	Tolerated Fault
	Skipped   func(context.Context, []BadRow) error
	// Memory, if set, is charged with rows that are longer than a piece.
	Memory *mem.Account
	// Placed, if set, is told where each piece starts, in order, up to the first that fails.
	Placed func(file string, linesBefore int64)
}

// Read returns the number of rows given to parts, or the error of the first bad
// line. It may stop reading a file at an end marker. It closes the files.
func (r Reader) Read(ctx context.Context, files ...File) (int64, error) {
	r.Workers, r.BatchRows, r.ChunkSize = min(r.Workers, maxWorkers), r.batchLimit(), cmp.Or(r.ChunkSize, defaultChunkSize)
	defer func() {
		for _, f := range files {
			f.Close()
		}
	}()
	l := &load{Reader: &r, unread: files, namesFiles: len(files) > 1}
	first := l.take(ctx, nil)
	goroutines := r.Workers
	if l.source == nil && len(l.unread) == 0 {
		goroutines = 1
	} else if r.Workers == 1 && r.ReadAhead && r.Kind != Parquet {
		// A codec reads as it decodes, and may use the session to open a file.
		goroutines = 2
	}
	err := work.Together(ctx, goroutines, func(_ context.Context, crew *work.Crew, worker int) error {
		t := first
		if worker > 0 {
			t = l.take(ctx, nil)
		}
		for ; t != nil; t = l.take(ctx, t.piece) {
			l.run(worker, t)
			crew.Pause(worker)
		}
		return nil
	})
	if err = cmp.Or(err, l.err); err != nil {
		return 0, err
	}
	return l.rows, nil
}

// open returns the source for a file.
func (r *Reader) open(f File) (Source, error) {
	if r.Kind == Parquet {
		return parquet.Open(r, f)
	}
	if r.Kind == JSONL {
		return openJSONL(r, f)
	}
	return openChunks(r, f)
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

// Locate gives an error the place of a row whose line is counted from the start.
func (r *Reader) Locate(err error, bad *BadRow, nameFile bool) *pgerr.Error {
	file, unit := "", "line"
	if nameFile {
		file = `, file "` + bad.File + `"`
	}
	if r.Kind == Parquet {
		unit = "row"
	}
	return pgerr.From(err).WithWhere("COPY %s%s, %s %d%s", r.Table, file, unit, bad.Line, bad.Place())
}

// load is the state that the workers of one Read share. When a piece fails,
// later ones are cancelled, but earlier ones go on: they may hold an earlier error.
type load struct {
	*Reader
	namesFiles bool

	input  sync.Mutex
	unread []File
	// source is that of unread[0], or nil if that has not been opened.
	source Source
	taken  int
	// users counts the running tasks of unread[0], and one more until its last is taken.
	users *atomic.Int32

	progress sync.Mutex
	// tasks starts with the earliest that has not ended, and lines counts those of its
	// file before it.
	tasks []*task
	lines int64
	rows  int64
	// failing is set once any task has failed, and err when that is known to be the first.
	failing bool
	err     error
}

// A task is the work on one piece.
type task struct {
	ctx    context.Context
	cancel context.CancelFunc
	number int
	piece  Piece
	file   File
	users  *atomic.Int32
	// last says that the piece ends its file.
	last bool
	// turn is closed when all earlier tasks have succeeded.
	turn chan struct{}

	ended bool
	lines int64
	err   error
}

// failure is the piece of a file that cannot be opened.
type failure struct{ err error }

func (f failure) Decode(context.Context, *Sink) (int64, error) { return 0, f.err }

// take returns the next task, if there is any need for it.
func (l *load) take(ctx context.Context, spent Piece) *task {
	l.input.Lock()
	defer l.input.Unlock()
	l.progress.Lock()
	failing := l.failing
	l.progress.Unlock()
	if failing || len(l.unread) == 0 {
		return nil
	}
	if l.source == nil {
		l.users = new(atomic.Int32)
		l.users.Store(1)
	}
	t := &task{number: l.taken, file: l.unread[0], users: l.users, turn: make(chan struct{})}
	err := work.Protect(func() (err error) {
		if l.source == nil {
			if l.source, err = l.open(t.file); err != nil {
				return err
			}
		}
		t.piece, t.last = l.source.Next(spent)
		return nil
	})
	if l.taken++; err != nil {
		t.piece, l.source, l.unread = failure{err}, nil, nil
	} else if t.last {
		l.source, l.unread = nil, l.unread[1:]
	} else {
		l.users.Add(1)
	}

	l.progress.Lock()
	defer l.progress.Unlock()
	if t.ctx, t.cancel = context.WithCancel(ctx); l.failing {
		t.cancel()
	} else if len(l.tasks) == 0 {
		close(t.turn)
	}
	l.tasks = append(l.tasks, t)
	return t
}

// awaitTurn returns the number of lines that a task's file has before it.
func (l *load) awaitTurn(ctx context.Context, t *task) (int64, error) {
	select {
	case <-t.turn:
		return l.lines, nil
	case <-ctx.Done():
		return 0, work.Err(ctx)
	}
}

func (l *load) run(worker int, t *task) {
	defer t.cancel()
	sink := &Sink{load: l, task: t}
	var lines int64
	err := work.Protect(func() (err error) {
		if l.Workers == 1 {
			if _, err := l.awaitTurn(t.ctx, t); err != nil {
				return err
			}
			worker = 0
		}
		sink.part = l.Part(worker, t.number)
		lines, err = sink.drain(t.ctx, t.piece)
		return err
	})
	// Files must not pile up open behind an earlier piece that waits for a lock.
	if t.users.Add(-1) == 0 {
		t.file.Close()
	}

	l.progress.Lock()
	defer l.progress.Unlock()
	l.rows += sink.rows
	if t.ended, t.lines, t.err = true, lines, err; err != nil {
		l.failing = true
		for _, other := range l.tasks {
			if other.number > t.number {
				other.cancel()
			}
		}
	}
	l.retire()
}

// retire counts the tasks that have ended, in order, up to the first that has failed.
func (l *load) retire() {
	for l.err == nil && len(l.tasks) > 0 && l.tasks[0].ended {
		t := l.tasks[0]
		if l.Placed != nil {
			l.Placed(t.file.Name(), l.lines)
		}
		if t.err != nil {
			l.err = l.placed(t)
			return
		}
		if l.lines += t.lines; t.last {
			l.lines = 0
		}
		if l.tasks[0], l.tasks = nil, l.tasks[1:]; len(l.tasks) > 0 {
			close(l.tasks[0].turn)
		}
	}
}

// placed returns the error of the earliest task, with as much as is known of its place.
func (l *load) placed(t *task) error {
	if bad, ok := errors.AsType[*rowError](t.err); ok {
		bad.File, bad.Line = t.file.Name(), bad.Line+l.lines
		return l.Locate(bad.Err, &bad.BadRow, l.namesFiles)
	}
	if e := pgerr.From(t.err); l.namesFiles && e.Where == "" {
		return e.WithWhere(`COPY %s, file "%s"`, l.Table, t.file.Name())
	}
	return t.err
}
