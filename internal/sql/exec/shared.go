package exec

import (
	"context"
	"errors"
	"iter"
	"math"
	"sync"

	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/vector"
)

// sharedRows is the result of a WITH query that several scans read. The query runs as a
// coroutine, which whichever reader is ahead resumes.
type sharedRows struct {
	rows *spool

	mu     sync.Mutex
	resume func() (struct{}, bool)
	stop   func()
	cancel context.CancelFunc
	ended  bool
	err    error
}

var errAbandoned = errors.New("no reader is left")

// shared returns the rows of a scan's query, which belong to the outermost run in which
// they cannot change.
func (r *run) shared(n *plan.SharedScan) *sharedRows {
	scope := r.scopeOf(n.Subplan.Refs)
	scope.sharesRows.Store(true)
	entry, _ := scope.subqueries.LoadOrStore(n.CTE, new(sharedRows))
	s := entry.(*sharedRows)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rows != nil {
		return s
	}
	s.rows = scope.newSpool(n, n.Output())
	// A reader that is stopped must leave the query fit for the others.
	ctx, cancel := context.WithCancel(scope.lifetime)
	s.cancel = cancel
	s.resume, s.stop = iter.Pull(func(yield func(struct{}) bool) {
		s.err = scope.nested(ctx, n.Subplan.Root, nil, nil, func(b *vector.Batch) error {
			if err := s.rows.add(b); err != nil || yield(struct{}{}) {
				return err
			}
			return errAbandoned
		})
	})
	return s
}

// reach runs the query until it has given a batch, and reports whether it has so many.
func (s *sharedRows) reach(ctx context.Context, batch int) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.ended && s.rows.len() <= batch {
		if err := work.Err(ctx); err != nil {
			return false, err
		}
		_, more := s.resume()
		s.ended = !more
	}
	if s.rows.len() > batch {
		return true, nil
	}
	return false, s.err
}

// closeShared ends the WITH queries that belong to the run. All stop before any is
// closed, since one may be in the middle of reading another.
func (r *run) closeShared() {
	var all []*sharedRows
	r.subqueries.Range(func(_, entry any) bool {
		if s, ok := entry.(*sharedRows); ok {
			all = append(all, s)
		}
		return true
	})
	for _, s := range all {
		s.cancel()
	}
	for _, s := range all {
		s.mu.Lock()
		s.stop()
		s.mu.Unlock()
	}
	for _, s := range all {
		s.rows.close()
	}
}

func (r *run) sharedScan(ctx context.Context, n *plan.SharedScan) (stream, error) {
	s := r.shared(n)
	if !n.Lazy {
		_, err := s.reach(ctx, math.MaxInt)
		return s.rows.stream(), err
	}
	return stream{1, func(w *worker, out consumer) (producer, error) {
		reader := s.rows.reader()
		return func(int) error {
			for i := 0; ; i++ {
				if ok, err := s.reach(w.ctx(), i); !ok {
					return err
				}
				if err := pushSpooled(w, reader, i, out); err != nil {
					return err
				}
			}
		}, nil
	}}, nil
}

func pushSpooled(w *worker, reader *spoolReader, batch int, out consumer) error {
	if err := w.cancelled(); err != nil {
		return err
	}
	b, err := reader.read(batch)
	if err != nil {
		return err
	}
	return out(b)
}
