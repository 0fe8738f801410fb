package exec

import (
	"context"
	"slices"
	"sync"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/vector"
)

// consumer takes a batch that selects at least one row, and does not keep it.
type consumer func(*vector.Batch) error

// producer pushes the batches of one morsel.
type producer func(morsel int) error

// operator builds one worker's copy of a step that feeds out.
type operator func(w *worker, out consumer) (consumer, error)

// stream is a pipeline without its sink.
type stream struct {
	morsels int
	// open builds one worker's copy of the pipeline.
	open func(w *worker, out consumer) (producer, error)
}

func (s stream) through(op operator) stream {
	return stream{s.morsels, func(w *worker, out consumer) (producer, error) {
		in, err := op(w, out)
		if err != nil {
			return nil, err
		}
		return s.open(w, in)
	}}
}

// worker is one goroutine's share of a pipeline.
type worker struct {
	*run
	context ir.Context
	closers []func()
	// crew is nil outside a drain.
	crew *work.Crew
}

func (r *run) newWorker(ctx context.Context) *worker {
	w := &worker{run: r, context: r.env.Context}
	w.context.Ctx = ctx
	return w
}

func (w *worker) ctx() context.Context { return w.context.Ctx }

// cancelled returns an error once the statement or another worker has failed.
// Every loop that can produce batches without end calls it.
func (w *worker) cancelled() error {
	w.crew.Offer()
	return work.Err(w.ctx())
}

func (w *worker) stop() {
	for _, f := range slices.Backward(w.closers) {
		f()
	}
}

// sink is one worker's end of a pipeline. Only push is required.
type sink struct {
	push consumer
	// begin and end surround each morsel, and done follows the last.
	begin     func(morsel int)
	end, done func() error
}

func (r *run) workersFor(s stream) int { return max(1, min(r.workers, s.morsels)) }

// drain runs a pipeline to its end.
func (r *run) drain(ctx context.Context, s stream, workers int, newSink func(*worker) (sink, error)) error {
	return work.Together(ctx, workers, func(ctx context.Context, crew *work.Crew, me int) error {
		w := r.newWorker(ctx)
		w.crew = crew
		defer w.stop()
		k, err := newSink(w)
		if err != nil {
			return err
		}
		produce, err := s.open(w, k.push)
		if err != nil {
			return err
		}
		for morsel := crew.Next(me); morsel < s.morsels; morsel = crew.Next(me) {
			if err := k.take(produce, morsel); err != nil {
				return err
			}
		}
		if k.done != nil {
			return k.done()
		}
		return nil
	})
}

func (k *sink) take(produce producer, morsel int) error {
	if k.begin != nil {
		k.begin(morsel)
	}
	if err := produce(morsel); err != nil || k.end == nil {
		return err
	}
	return k.end()
}

// serial returns s as a single morsel that one worker reads from end to end.
func serial(s stream) stream {
	return stream{1, func(w *worker, out consumer) (producer, error) {
		produce, err := s.open(w, out)
		return func(int) error {
			for morsel := range s.morsels {
				if err := produce(morsel); err != nil {
					return err
				}
			}
			return nil
		}, err
	}}
}

// turnstile is a counter that goroutines can wait on.
type turnstile struct {
	mu      sync.Mutex
	count   int
	changed chan struct{}
}

func (t *turnstile) advance() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.count++
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// await returns once the count has reached n.
func (t *turnstile) await(ctx context.Context, n int) error {
	for {
		t.mu.Lock()
		if t.count >= n {
			t.mu.Unlock()
			return nil
		}
		if t.changed == nil {
			t.changed = make(chan struct{})
		}
		changed := t.changed
		t.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return work.Err(ctx)
		}
	}
}
