// Package activity knows who is connected to a directory and what they are doing. It
// has the one registry of backends, their counts of work, and the notifications that
// pass between them. All of it is in memory.
//
// A backend writes its status and its counts under a mutex of its own, which others
// take only to report on it, so statements share nothing. Whoever reads the counts of a
// database first gathers them from its backends, and so gets exact ones.
//
// Lock order: Backend.mu, then Totals.mu. Registry.mu and Hub.mu are taken alone. A
// Client's methods may be called under Hub.mu.
package activity

import (
	"cmp"
	"crypto/subtle"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
)

// ErrTerminated is why a backend ends when it is told to.
var ErrTerminated = pgerr.New(pgerr.AdminShutdown, "terminating connection due to administrator command")

// Now returns the time as a timestamptz, which is how this package keeps all times.
func Now() int64 { return datum.TimestampFromTime(time.Now()) }

// Registry lists the backends of one directory.
type Registry struct {
	// Started is when the directory was opened.
	Started int64

	// crowdedAt is the heap's limit while more than half of that is live, and otherwise zero.
	crowdedAt atomic.Int64

	mu       sync.Mutex
	backends map[int32]*Backend
	lastID   int32
}

// NewRegistry returns an empty registry.
func NewRegistry() *Registry { return &Registry{Started: Now(), backends: map[int32]*Backend{}} }

// NewBackend returns a backend with a process id of its own, which is not listed yet. Its
// counts go to totals.
func (r *Registry) NewBackend(who Identity, totals *Totals) *Backend {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.lastID = r.lastID%math.MaxInt32 + 1; r.backends[r.lastID] != nil; {
		r.lastID = r.lastID%math.MaxInt32 + 1
	}
	return &Backend{Identity: who, ProcessID: r.lastID, totals: totals}
}

// Census counts the sessions that a new one would join: those in its database, and those of
// its role in any.
type Census struct{ Database, Role int }

// Add lists a backend, unless admit refuses it. Admit may be nil, and must not block.
func (r *Registry) Add(b *Backend, client Client, admit func(Census) error) error {
	b.start(client)
	r.mu.Lock()
	defer r.mu.Unlock()
	if admit != nil {
		if err := admit(r.census(b.Database, b.Role)); err != nil {
			return err
		}
	}
	r.backends[b.ProcessID] = b
	return nil
}

func (r *Registry) census(database, role catalog.OID) (c Census) {
	for _, b := range r.backends {
		if b.Kind != Session {
			continue
		}
		if b.Database == database {
			c.Database++
		}
		if b.Role == role {
			c.Role++
		}
	}
	return c
}

// Remove takes a backend off the list, once it holds nothing. Cause is why it has ended,
// or nil if its client asked.
func (r *Registry) Remove(b *Backend, cause error) {
	b.finish(cause)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.backends, b.ProcessID)
	close(b.gone)
}

// Find returns nil unless a listed backend has the process id.
func (r *Registry) Find(processID int32) *Backend {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.backends[processID]
}

// All returns the listed backends, by process id.
func (r *Registry) All() []*Backend {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.backends), func(a, b *Backend) int { return cmp.Compare(a.ProcessID, b.ProcessID) })
}

// In returns the listed backends of one database.
func (r *Registry) In(database catalog.OID) []*Backend {
	return slices.DeleteFunc(r.All(), func(b *Backend) bool { return b.Database != database })
}

// Cancel interrupts the request of a session, for whoever knows its secret.
func (r *Registry) Cancel(processID int32, secret []byte) {
	if b := r.Find(processID); b != nil && subtle.ConstantTimeCompare(b.Secret[:], secret) == 1 {
		b.Cancel()
	}
}
