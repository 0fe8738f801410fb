package lock

import (
	"slices"
	"time"
)

// Held is one mode of a lock that has been granted.
type Held struct {
	Owner *Owner
	Tag   Tag
	Mode  Mode
}

// Cause says what a wait is for.
type Cause uint8

// The causes.
const (
	// ForLock is a wait for a mode of a tag.
	ForLock Cause = iota
	// ForRows is a wait for another transaction's row lock or uncommitted write.
	ForRows
	// ForHolder is a wait for a transaction to end, in no queue.
	ForHolder
	// ForSafety is a wait for a snapshot that no serializable transaction can spoil.
	ForSafety
)

// Wait is a request that has not been granted. Only one for a lock has a tag and a mode.
type Wait struct {
	Held
	Cause Cause
	Since time.Time
	// Blockers are those who hold something against it, or are ahead of it in the queue.
	Blockers []*Owner
}

// List returns every lock that is held, and every wait, as they are at one moment.
func (m *Manager) List() (held []Held, waits []Wait) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range m.entries {
		for _, h := range e.holders {
			for mode := AccessShare; mode <= AccessExclusive; mode++ {
				if h.modes.has(mode) {
					held = append(held, Held{h.owner, e.tag, mode})
				}
			}
		}
	}
	return held, m.waits()
}

// Waits returns the requests that are waiting, and have not been told to go on.
func (m *Manager) Waits() []Wait {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.waits()
}

func (m *Manager) waits() (waits []Wait) {
	for _, r := range m.waiting {
		w := Wait{Held: Held{Owner: r.owner, Mode: r.mode}, Cause: r.cause, Since: r.since}
		if r.entry != nil {
			w.Tag = r.entry.tag
		}
		for _, e := range r.edges(true) {
			if !slices.Contains(w.Blockers, e.to) {
				w.Blockers = append(w.Blockers, e.to)
			}
		}
		if len(w.Blockers) > 0 {
			waits = append(waits, w)
		}
	}
	return waits
}

// ID returns the number that the owner was made with.
func (o *Owner) ID() uint64 { return o.id }
