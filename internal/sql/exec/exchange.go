package exec

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/vector"
)

// A Renderer turns a flat batch, which it does not keep, into any number of pieces, and
// gives each away with the memory that it takes. Several goroutines call it at once.
type Renderer[T any] func(b *vector.Batch, out func(piece T, bytes int) error) error

// exchange carries what workers make of a stream's batches to one consumer, in order.
type exchange[T any] struct {
	*run
	render Renderer[T]
	out    func(T) error
	// window is the number of morsels that may be under way, and aheadBytes how far a
	// worker may run ahead within one.
	window, aheadBytes int
}

const aheadPieces = 64

// inOrder returns s as a single morsel of flat batches. Other goroutines compute
// them, a bounded distance ahead of the consumer.
func (r *run) inOrder(s stream) stream {
	s = s.through(flatten)
	workers := r.workersFor(s)
	if workers == 1 {
		return serial(s)
	}
	clone := func(b *vector.Batch, out func(*vector.Batch, int) error) error {
		b = cloneBatch(b)
		return out(b, sizeOf(b.Columns))
	}
	return stream{1, func(w *worker, out consumer) (producer, error) {
		e := exchange[*vector.Batch]{run: r, render: clone, out: out, window: 2 * workers, aheadBytes: 8 << 20}
		return func(int) error { return e.byMorsel(w.ctx(), s) }, nil
	}}
}

// byMorsel renders each batch on the worker that made it.
func (e *exchange[T]) byMorsel(ctx context.Context, s stream) error {
	// A worker may be in any morsel of the window, and none leaves it before the
	// consumer has taken the oldest.
	lanes := make([]*lane[T], e.window)
	for i := range lanes {
		lanes[i] = e.newLane()
	}
	var consumed turnstile
	ordered := stream{s.morsels, func(w *worker, _ consumer) (producer, error) {
		var l *lane[T]
		send := func(piece T, bytes int) error { return l.send(w.ctx(), piece, bytes) }
		produce, err := s.open(w, func(b *vector.Batch) error { return e.render(b, send) })
		return func(morsel int) error {
			if err := consumed.await(w.ctx(), morsel-len(lanes)+1); err != nil {
				return err
			}
			l = lanes[morsel%len(lanes)]
			return l.end(w.ctx(), produce(morsel))
		}, err
	}}
	return work.Parallel(ctx, 2, func(ctx context.Context, side int) error {
		if side == 1 {
			return e.drain(ctx, ordered, e.workersFor(s), func(*worker) (sink, error) { return sink{}, nil })
		}
		for morsel := range s.morsels {
			if err := lanes[morsel%len(lanes)].receive(ctx, e.out); err != nil {
				return err
			}
			consumed.advance()
		}
		return nil
	})
}

// byBatch serves a stream that only one worker can read, such as that of a LIMIT. A copy
// of each batch is rendered on a goroutine of its own.
func (e *exchange[T]) byBatch(ctx context.Context, s stream) error {
	queue := make(chan *lane[T], e.workers)
	var renderers sync.WaitGroup
	defer renderers.Wait()
	var failure error
	return work.Parallel(ctx, 2, func(ctx context.Context, side int) error {
		if side == 0 {
			for l := range queue {
				if err := l.receive(ctx, e.out); err != nil {
					return err
				}
			}
			return failure
		}
		defer close(queue)
		push := func(b *vector.Batch) error {
			l := e.newLane()
			if err := put(ctx, queue, l); err != nil {
				return err
			}
			b = cloneBatch(b)
			renderers.Go(work.Contained(func() {
				send := func(piece T, bytes int) error { return l.send(ctx, piece, bytes) }
				// The consumer sees the end of ctx for itself.
				_ = l.end(ctx, work.Protect(func() error { return e.render(b, send) }))
			}))
			return nil
		}
		failure = e.drain(ctx, s, 1, func(*worker) (sink, error) { return sink{push: push}, nil })
		return nil
	})
}

func put[T any](ctx context.Context, c chan<- T, x T) error {
	select {
	case c <- x:
		return nil
	case <-ctx.Done():
		return work.Err(ctx)
	}
}

// lane carries the pieces of one morsel at a time.
type lane[T any] struct {
	parcels chan parcel[T]
	bytes   atomic.Int64
	limit   int64
	drained chan struct{}
}

// parcel is a piece, or else the end of a morsel.
type parcel[T any] struct {
	piece T
	bytes int64
	last  bool
	err   error
}

func (e *exchange[T]) newLane() *lane[T] {
	return &lane[T]{parcels: make(chan parcel[T], aheadPieces), limit: int64(e.aheadBytes), drained: make(chan struct{}, 1)}
}

func (l *lane[T]) send(ctx context.Context, piece T, bytes int) error {
	for l.bytes.Load() > l.limit {
		select {
		case <-l.drained:
		case <-ctx.Done():
			return work.Err(ctx)
		}
	}
	l.bytes.Add(int64(bytes))
	return put(ctx, l.parcels, parcel[T]{piece: piece, bytes: int64(bytes)})
}

// end closes a morsel. A failure waits for its turn like a row, since the consumer may be
// content with the rows before it, and end then waits for the consumer to stop.
func (l *lane[T]) end(ctx context.Context, failure error) error {
	if err := put(ctx, l.parcels, parcel[T]{last: true, err: failure}); err != nil || failure == nil {
		return err
	}
	<-ctx.Done()
	return work.Err(ctx)
}

func (l *lane[T]) receive(ctx context.Context, out func(T) error) error {
	for {
		select {
		case p := <-l.parcels:
			if p.last {
				return p.err
			}
			l.bytes.Add(-p.bytes)
			select {
			case l.drained <- struct{}{}:
			default:
			}
			if err := out(p.piece); err != nil {
				return err
			}
		case <-ctx.Done():
			return work.Err(ctx)
		}
	}
}
