package rowlock

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/tableam"
)

// A line has those who wait for one row, in order of arrival. It is listed under
// the latest version that its first has reached; the snapshots of its members keep
// that id from passing to another row.
type line struct {
	id     tableam.RowID
	places []*place
}

type place struct {
	line  *line
	locks *lock.Owner
	left  chan struct{}
}

// Wait returns when it is worth looking at the row again. The owner keeps its
// place in the row's line until it calls Leave.
func (t *Table) Wait(ctx context.Context, o *Owner, in Obstacle) error {
	// Whoever is in line may be waiting for the lock that is being upgraded.
	if !in.upgrade {
		if ahead := t.join(o, in.id); ahead != nil {
			return o.Locks.WaitFor(ctx, ahead.left, ahead.locks)
		}
	}
	if released := in.hold.watch(); released != nil {
		return o.Locks.WaitFor(ctx, released, in.hold.locks)
	}
	return nil
}

// join puts o in line unless it is, and returns the place ahead of it, if any.
func (t *Table) join(o *Owner, id tableam.RowID) *place {
	t.mu.Lock()
	defer t.mu.Unlock()
	if o.place == nil {
		l := t.lines[id]
		if l == nil {
			if t.lines == nil {
				t.lines = map[tableam.RowID]*line{}
			}
			l = &line{id: id}
			t.lines[id] = l
		}
		o.place = &place{l, o.Locks, make(chan struct{})}
		l.places = append(l.places, o.place)
	}
	l := o.place.line
	if i := slices.Index(l.places, o.place); i > 0 {
		return l.places[i-1]
	}
	t.move(l, id)
	return nil
}

func (t *Table) move(l *line, to tableam.RowID) {
	if t.lines[to] == nil {
		delete(t.lines, l.id)
		l.id, t.lines[to] = to, l
	}
}

// Leave gives up the owner's place in line, if it has one. reached is the latest
// version of the row that it knows.
func (t *Table) Leave(o *Owner, reached tableam.RowID) {
	p := o.place
	if p == nil {
		return
	}
	o.place = nil
	t.mu.Lock()
	defer t.mu.Unlock()
	l := p.line
	i := slices.Index(l.places, p)
	if l.places = slices.Delete(l.places, i, i+1); len(l.places) == 0 {
		delete(t.lines, l.id)
	} else if i == 0 {
		t.move(l, reached)
	}
	close(p.left)
}
