package faulttest

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

// A round is one run of the process, from opening the database to its end.
type round struct {
	*life
	disk     *vfs.Sim
	engine   *engine.Engine
	saboteur atomic.Pointer[saboteur]
	// stopped is set once an error has said that the database has, and full once one has said
	// that of the disk.
	stopped, full atomic.Bool
}

// arm has a mishap strike after about so many operations.
func (r *round) arm(m mishap, when string, operations int) *saboteur {
	s := &saboteur{
		disk: r.disk, mishap: m, counts: r.counts, trace: r.trace, when: when, yield: r.parallel,
		rand: r.fork(), sites: r.sites[when], odds: 1 / float64(operations), left: 1,
	}
	if m == fault {
		s.left = pick(r.rand, 1, 2, 4, 8)
	}
	r.saboteur.Store(s)
	r.disk.InterceptAll(s.hook)
	return s
}

// isCut reports whether the process is dead, or the power off.
func (r *round) isCut() bool {
	s := r.saboteur.Load()
	return s != nil && s.mishap <= kill && s.hasStruck()
}

func (r *round) going() bool { return !r.stopped.Load() && !r.isCut() && r.err() == nil }

// judge fails the test unless an error is one that the round accounts for.
func (r *round) judge(doing string, err error) {
	if err == nil {
		return
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			r.judge(doing, err)
		}
		return
	}
	s := r.saboteur.Load()
	struck := s != nil && s.hasStruck()
	switch code := pgerr.CodeOf(err); {
	case code == pgerr.DeadlockDetected, code == pgerr.SerializationFailure, code == pgerr.LockNotAvailable:
	case struck && s.mishap == fullDisk && code == pgerr.DiskFull && !saysStopped(err):
		r.full.Store(true)
	case struck && s.mishap != fullDisk && (code == pgerr.IOError || code == pgerr.DiskFull):
	default:
		e := pgerr.From(err)
		r.fail(fmt.Errorf("%s: %w %s", shorten(doing), err, []string{e.Detail, e.Hint, e.Where}))
	}
	if saysStopped(err) {
		r.stopped.Store(true)
	}
}

// Handle judges the errors of work in the background.
func (r *round) Handle(_ context.Context, record slog.Record) error {
	record.Attrs(func(a slog.Attr) bool {
		if err, ok := a.Value.Any().(error); ok {
			r.trace("%s: %v", record.Message, err)
			r.judge(record.Message, err)
		}
		return true
	})
	return nil
}

func (*round) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (r *round) WithAttrs([]slog.Attr) slog.Handler             { return r }
func (r *round) WithGroup(string) slog.Handler                  { return r }

func (r *round) open() bool {
	o := r.options
	o.FS, o.Logger = r.wrap(r.disk), slog.New(r)
	var err error
	if r.engine, err = engine.Open(o); err != nil {
		r.trace("opening: %v", err)
		r.judge("opening", err)
		r.checkClosed()
		return false
	}
	r.engine.SetEvaluator(session.Evaluator(r.settings))
	return true
}

func (r *round) close() {
	r.judge("closing", r.engine.Close())
	if used := r.engine.Budget().Used(); used != 0 {
		r.fail(fmt.Errorf("%d bytes of the budget are in use after closing", used))
	}
	r.checkClosed()
}

// abandon ends a process that has no chance to close the database.
func (r *round) abandon() {
	r.saboteur.Store(&saboteur{mishap: kill, struck: true})
	r.disk.InterceptAll(nil)
	r.disk.Restart()
	r.close()
}

func (r *round) checkClosed() {
	if n := r.disk.OpenFiles(); n != 0 {
		r.fail(fmt.Errorf("%d files are left open", n))
	}
}

// work has each client run so many transactions, unless the database stops first.
func (r *round) work(transactions int) {
	var running sync.WaitGroup
	var turns []func() (struct{}, bool)
	for _, c := range r.clients {
		c.round, c.pause = r, func() {}
		if r.parallel {
			running.Go(func() { c.work(transactions) })
			continue
		}
		turn, stop := iter.Pull(func(yield func(struct{}) bool) {
			c.pause = func() { yield(struct{}{}) }
			c.work(transactions)
		})
		defer stop()
		turns = append(turns, turn)
	}
	running.Wait()
	for i := 0; len(turns) > 0; {
		if i >= len(turns) || r.rand.IntN(3) == 0 {
			i = r.rand.IntN(len(turns))
		}
		if _, more := turns[i](); !more {
			turns = slices.Delete(turns, i, i+1)
		}
	}
}
