package hybrid

import (
	"context"
	"sync"

	"github.com/barge/barge/internal/work"
)

// maxBacklog bounds the memory of piles that wait for earlier parts.
const maxBacklog = 32 << 20

// leftover is what remains of a closed part.
type leftover struct {
	// pile has its rows if they were too few for a segment.
	pile *pile
	// stored is set if it made segments, which no merged one may straddle.
	stored bool
	memory int
}

// merger joins the leftovers of parts in order. It has no goroutine: whoever
// closes the part that is next in line merges until one is missing.
type merger struct {
	// The stream and stored belong to the goroutine that is merging.
	stream
	// stored is set once any part so far, or the merger, has made a segment.
	stored bool

	mu sync.Mutex
	// next is the first part that has not been merged.
	next    int
	waiting map[int]leftover
	backlog int
	// progress, if not nil, is closed when the backlog shrinks.
	progress chan struct{}
}

// deposit takes what part n has left. It waits only if the backlog is too large.
func (m *merger) deposit(ctx context.Context, w *writer, n int, left leftover) error {
	if !m.enqueue(n, left) {
		return m.throttle(ctx, n)
	}
	for more := true; more; n++ {
		if err := m.merge(ctx, w, n, left); err != nil {
			return err
		}
		left, more = m.advance()
	}
	return nil
}

// enqueue reports whether part n is next, and otherwise adds it to the backlog.
func (m *merger) enqueue(n int, left leftover) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if n == m.next {
		return true
	}
	if m.waiting == nil {
		m.waiting = map[int]leftover{}
	}
	if left.pile != nil {
		left.memory = left.pile.memory()
	}
	m.waiting[n], m.backlog = left, m.backlog+left.memory
	return false
}

// advance moves on to the next part, and returns its leftover if it has closed.
func (m *merger) advance() (leftover, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.next++
	left, ok := m.waiting[m.next]
	delete(m.waiting, m.next)
	m.backlog -= left.memory
	if m.progress != nil {
		close(m.progress)
		m.progress = nil
	}
	return left, ok
}

func (m *merger) throttle(ctx context.Context, n int) error {
	for {
		m.mu.Lock()
		if m.backlog <= maxBacklog || m.next >= n {
			m.mu.Unlock()
			return nil
		}
		if m.progress == nil {
			m.progress = make(chan struct{})
		}
		progress := m.progress
		m.mu.Unlock()
		select {
		case <-progress:
		case <-ctx.Done():
			return work.Err(ctx)
		}
	}
}

func (m *merger) merge(ctx context.Context, w *writer, n int, left leftover) error {
	m.stored = m.stored || left.stored
	if m.pile == nil {
		m.stream = stream{pile: left.pile, part: n}
		return nil
	}
	if !left.stored && left.pile == nil {
		return nil
	}
	e := w.takeEncoder()
	defer w.putEncoder(e)
	if left.stored {
		return m.finish(ctx, e)
	}
	defer left.pile.release()
	if err := m.absorb(e, left.pile); err != nil {
		return err
	}
	if err := m.cutFull(ctx, e); err != nil {
		return err
	}
	m.stored = m.stored || m.serial > 0
	// The next merge may have another encoder, which cannot flush for this one.
	return e.flush()
}

func (m *merger) absorb(e *encoder, from *pile) error {
	m.pile.origins = append(m.pile.origins, from.origins...)
	if len(from.groups) != 0 {
		if err := e.seal(m.pile); err != nil {
			return err
		}
		m.pile.takeGroups(from)
	}
	if from.stage.Rows == 0 {
		return nil
	}
	return e.stage(m.pile, &from.stage)
}

func (m *merger) finish(ctx context.Context, e *encoder) error {
	m.stored = true
	return m.stream.finish(ctx, e)
}

func (m *merger) release() {
	if m.pile != nil {
		m.pile.release()
	}
	m.pile, m.waiting = nil, nil
}
