// Package lock grants the locks that a transaction holds until it ends: on
// schema objects, on names that are being created, and on transactions
// themselves, so that waiting for one takes part in deadlock detection.
//
// Requests are served in order of arrival, except that one passes the queue if
// waiting in it would close a cycle. Only a new wait can close a cycle, so each
// is checked as it begins and no timer is needed.
//
// Lock order: Owner.mu, then Manager.mu.
package lock

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/barge/barge/internal/work"
)

// Kind is a class of lockable things.
type Kind uint8

// The kinds of tag.
const (
	// Object is a relation, function or schema, by its id.
	Object Kind = iota
	// Name is a name within the schema that has the tag's id.
	Name
	// Transaction is held exclusively by the transaction with the tag's id.
	Transaction
)

// Tag identifies what is locked.
type Tag struct {
	Kind Kind
	ID   uint64
	Name string
}

func (t Tag) String() string {
	switch t.Kind {
	case Name:
		return fmt.Sprintf("name %q", t.Name)
	case Transaction:
		return fmt.Sprintf("transaction %d", t.ID)
	default:
		return fmt.Sprintf("object %d", t.ID)
	}
}

// Manager is the lock table of one database. Its zero value is ready for use.
type Manager struct {
	mu      sync.Mutex
	entries map[Tag]*entry
	// spare keeps a few unused entries, so that short transactions allocate none.
	spare   []*entry
	waiters int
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
}

type request struct {
	owner *Owner
	entry *entry
	mode  Mode
	// passes exempts the request from waiting for those ahead of it.
	passes  bool
	granted chan struct{}
}

// Owner holds the locks of one transaction at a time. It is safe for
// concurrent use; its requests are made one after another.
type Owner struct {
	manager *Manager
	id      uint64

	mu   sync.Mutex
	held map[Tag]modeSet

	waiting *request // guarded by Manager.mu
}

// NewOwner returns an owner without locks. The id names it in deadlock reports.
func (m *Manager) NewOwner(id uint64) *Owner {
	return &Owner{manager: m, id: id, held: map[Tag]modeSet{}}
}

// Waiters returns the number of requests that are waiting.
func (m *Manager) Waiters() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.waiters
}

// Acquire takes a lock, waiting for it if need be, and reports whether the
// owner did not have it in that mode before. It fails with 40P01 if waiting
// would be a deadlock, and with the context's error if that ends first.
func (o *Owner) Acquire(ctx context.Context, tag Tag, mode Mode) (fresh bool, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	held := o.held[tag]
	if mode == None || held.has(mode) {
		return false, nil
	}
	r, err := o.manager.request(o, tag, mode)
	if r != nil {
		err = o.manager.await(ctx, r)
	}
	if err != nil {
		return false, err
	}
	o.held[tag] = held | setOf(mode)
	return true, nil
}

// Release gives up one mode of one lock before the transaction ends.
func (o *Owner) Release(tag Tag, mode Mode) {
	o.mu.Lock()
	defer o.mu.Unlock()
	held := o.held[tag]
	if !held.has(mode) {
		return
	}
	if held &^= setOf(mode); held == 0 {
		delete(o.held, tag)
	} else {
		o.held[tag] = held
	}
	o.manager.mu.Lock()
	defer o.manager.mu.Unlock()
	o.manager.reduce(o, tag, held)
}

// ReleaseAll gives up every lock. The owner can be used again.
func (o *Owner) ReleaseAll() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.held) == 0 {
		return
	}
	o.manager.mu.Lock()
	for tag := range o.held {
		o.manager.reduce(o, tag, 0)
	}
	o.manager.mu.Unlock()
	if len(o.held) > maxSpare {
		// A cleared map keeps its size, which every later transaction would walk.
		o.held = map[Tag]modeSet{}
	}
	clear(o.held)
}

// request grants a lock at once, or returns the request that it has queued.
func (m *Manager) request(o *Owner, tag Tag, mode Mode) (*request, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.entry(tag)
	if !e.heldAgainst(o, mode) && !queuedAgainst(e.queue, mode) {
		e.grant(o, mode)
		return nil, nil
	}
	r := &request{owner: o, entry: e, mode: mode, granted: make(chan struct{})}
	e.queue = append(e.queue, r)
	o.waiting = r
	m.waiters++
	if err := m.breakCycles(r); err != nil {
		m.withdraw(r)
		return nil, err
	}
	return r, nil
}

func (m *Manager) await(ctx context.Context, r *request) error {
	select {
	case <-r.granted:
		return nil
	case <-ctx.Done():
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if r.owner.waiting != r {
		return nil
	}
	m.withdraw(r)
	return work.Err(ctx)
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
	e := m.entries[tag]
	if i := e.holder(o); modes == 0 {
		e.holders = slices.Delete(e.holders, i, i+1)
	} else {
		e.holders[i].modes = modes
	}
	m.serve(e)
}

func (m *Manager) withdraw(r *request) {
	e := r.entry
	e.queue = slices.DeleteFunc(e.queue, func(q *request) bool { return q == r })
	r.owner.waiting = nil
	m.waiters--
	m.serve(e)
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
		r.owner.waiting = nil
		m.waiters--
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
		e.holders = append(e.holders, holder{o, setOf(mode)})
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
