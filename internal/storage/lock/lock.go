// Package lock grants the locks on schema objects, on names that are being
// created and on advisory keys. Every other wait of one transaction for another
// goes through Owner.WaitFor, so that all of them take part in deadlock
// detection and obey the lock timeout.
//
// Requests are served in order of arrival, except that one passes the queue if
// waiting in it would close a cycle. Only a new wait can close a cycle, so each
// is checked as it begins and no timer is needed.
//
// Lock order: Owner.mu, then Manager.mu.
package lock

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// Kind is a class of lockable things.
type Kind uint8

// The kinds of tag.
const (
	// Object is a relation, function or schema, by its id.
	Object Kind = iota
	// Name is a name within the schema that has the tag's id.
	Name
	// Advisory is an application's 64-bit key.
	Advisory
	// AdvisoryPair is an application's two 32-bit keys, the first in the high half.
	AdvisoryPair
	// Shared is a role or a database by its id or, with a Name, one aspect of it. This
	// kind and the next mean the same in every database.
	Shared
	// SharedName is a name within the class of shared objects that has the tag's id.
	SharedName
)

// Tag identifies what is locked.
type Tag struct {
	Kind Kind
	// Database is filled in for the manager by the Owner.
	Database uint32
	ID       uint64
	Name     string
}

func (t Tag) String() string {
	switch t.Kind {
	case Name, SharedName:
		return fmt.Sprintf("name %q", t.Name)
	case Advisory:
		return fmt.Sprintf("advisory lock %d", int64(t.ID))
	case AdvisoryPair:
		return fmt.Sprintf("advisory lock (%d, %d)", int32(t.ID>>32), int32(t.ID))
	default:
		return fmt.Sprintf("object %d", t.ID)
	}
}

// Manager is the lock table of all the databases of a directory, since a cycle of waits
// may run through several. Its zero value is ready for use.
type Manager struct {
	mu      sync.Mutex
	entries map[Tag]*entry
	// spare keeps a few unused entries, so that short transactions allocate none.
	spare   []*entry
	waiting []*request
}

const maxSpare = 64

// An entry exists while its tag is held or awaited.
type entry struct {
	tag     Tag
	holders []holder
	queue   []*request
}

type holder struct {
	owner *Owner
	modes modeSet
	// gone is closed, if anyone has asked for it, when no mode is left.
	gone chan struct{}
}

// A request waits for a mode of an entry or, without one, for other owners to
// close done.
type request struct {
	owner *Owner
	entry *entry
	mode  Mode
	cause Cause
	since time.Time
	// passes exempts the request from waiting for those ahead of it.
	passes  bool
	granted chan struct{}

	others []*Owner
	done   <-chan struct{}
}

// Waiters returns the number of requests that are waiting, and have not been
// told to go on.
func (m *Manager) Waiters() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	n := 0
	for _, r := range m.waiting {
		if !r.over() {
			n++
		}
	}
	return n
}

// over reports whether a request is only left because its goroutine has yet to wake.
func (r *request) over() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// request grants a lock at once, or else returns the request that it has queued
// if wait is set.
func (m *Manager) request(o *Owner, tag Tag, mode Mode, wait bool) (granted bool, r *request, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.entry(o.qualify(tag))
	if !e.heldAgainst(o, mode) && !queuedAgainst(e.ahead(o), mode) {
		e.grant(o, mode)
		return true, nil, nil
	}
	if !wait {
		return false, nil, nil
	}
	r = &request{owner: o, entry: e, mode: mode, granted: make(chan struct{})}
	r.done = r.granted
	e.queue = append(e.queue, r)
	return false, r, m.enqueue(r)
}

// enqueue records a wait, unless it would be a deadlock.
func (m *Manager) enqueue(r *request) error {
	r.owner.waiting, r.since = r, time.Now()
	m.waiting = append(m.waiting, r)
	err := m.breakCycles(r)
	if err != nil {
		m.withdraw(r)
	}
	return err
}

func (m *Manager) dequeue(r *request) {
	r.owner.waiting = nil
	m.waiting = slices.DeleteFunc(m.waiting, func(q *request) bool { return q == r })
}

func (m *Manager) entry(tag Tag) *entry {
	if e := m.entries[tag]; e != nil {
		return e
	}
	if m.entries == nil {
		m.entries = map[Tag]*entry{}
	}
	var e *entry
	if n := len(m.spare); n > 0 {
		e, m.spare = m.spare[n-1], m.spare[:n-1]
	} else {
		e = new(entry)
	}
	e.tag = tag
	m.entries[tag] = e
	return e
}

// reduce leaves a holder with only the given modes.
func (m *Manager) reduce(o *Owner, tag Tag, modes modeSet) {
	e := m.entries[o.qualify(tag)]
	if i := e.holder(o); modes == 0 {
		if gone := e.holders[i].gone; gone != nil {
			close(gone)
		}
		e.holders = slices.Delete(e.holders, i, i+1)
	} else {
		e.holders[i].modes = modes
	}
	m.serve(e)
}

func (m *Manager) withdraw(r *request) {
	m.dequeue(r)
	if e := r.entry; e != nil {
		e.queue = slices.DeleteFunc(e.queue, func(q *request) bool { return q == r })
		m.serve(e)
	}
}

// serve grants every request that can be granted, and forgets an unused entry.
func (m *Manager) serve(e *entry) {
	left := e.queue[:0]
	for _, r := range e.queue {
		if e.heldAgainst(r.owner, r.mode) || !r.passes && queuedAgainst(left, r.mode) {
			left = append(left, r)
			continue
		}
		e.grant(r.owner, r.mode)
		m.dequeue(r)
		close(r.granted)
	}
	clear(e.queue[len(left):])
	e.queue = left
	if len(e.holders) == 0 {
		delete(m.entries, e.tag)
		if len(m.spare) < maxSpare {
			m.spare = append(m.spare, e)
		}
	}
}

func (e *entry) holder(o *Owner) int {
	return slices.IndexFunc(e.holders, func(h holder) bool { return h.owner == o })
}

func (e *entry) grant(o *Owner, mode Mode) {
	if i := e.holder(o); i >= 0 {
		e.holders[i].modes |= setOf(mode)
	} else {
		e.holders = append(e.holders, holder{owner: o, modes: setOf(mode)})
	}
}

func (h holder) blocks(o *Owner, mode Mode) bool {
	return h.owner != o && h.modes&conflicts[mode] != 0
}

func (e *entry) heldAgainst(o *Owner, mode Mode) bool {
	return slices.ContainsFunc(e.holders, func(h holder) bool { return h.blocks(o, mode) })
}

func queuedAgainst(queue []*request, mode Mode) bool {
	return slices.ContainsFunc(queue, func(r *request) bool { return conflicts[mode].has(r.mode) })
}

// ahead returns the requests that come before a new one of o: those up to the
// first that is waiting for o anyway.
func (e *entry) ahead(o *Owner) []*request {
	if len(e.queue) == 0 {
		return nil
	}
	if h := e.holder(o); h >= 0 {
		if i := slices.IndexFunc(e.queue, func(r *request) bool { return e.holders[h].blocks(r.owner, r.mode) }); i >= 0 {
			return e.queue[:i]
		}
	}
	return e.queue
}
