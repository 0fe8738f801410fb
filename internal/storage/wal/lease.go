package wal

import "sync"

// Lease hands out numbers that never recur, even after a crash, at the cost of
// one sync for many. Its record is
//
//	kind | limit (uvarint)
//
// and says that numbers below the limit may be in use. A Lease is safe for
// concurrent use, and its mutex is held while it syncs the log.
type Lease struct {
	log  *Log
	kind Kind
	step uint64

	mu          sync.Mutex
	next, limit uint64
}

// NewLease returns a lease that starts at next, and logs step numbers ahead. The
// log is nil for a database that has none.
func NewLease(log *Log, kind Kind, next, step uint64) *Lease {
	return &Lease{log: log, kind: kind, step: step, next: next, limit: next}
}

// Take returns the first of n consecutive numbers.
func (l *Lease) Take(n uint64) (uint64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next+n > l.limit && l.log != nil {
		limit := l.next + n + l.step
		if err := l.log.AppendSync(AppendUints([]byte{l.kind}, limit)); err != nil {
			return 0, err
		}
		l.limit = limit
	}
	l.next += n
	return l.next - n, nil
}

// Limit returns what a checkpoint must store in place of the lease's records.
func (l *Lease) Limit() uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.limit
}

// Surrender gives up the numbers not yet taken, so that the next checkpoint
// leaves no gap.
func (l *Lease) Surrender() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.limit = l.next
}
