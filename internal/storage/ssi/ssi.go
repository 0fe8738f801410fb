// Package ssi makes snapshot isolation serializable, by failing one transaction
// of every group that might have no serial order.
//
// Each transaction's reads and writes are kept here, as whole tables and as ranges
// of index keys. A new read is checked against the writes of the transactions that
// overlap it in time, and a new write against their reads, so it does not matter
// which comes first and access methods take no part. A match is a conflict: the
// reader missed the write, and must come before the writer in any serial order.
//
// Every cycle has two such conflicts in a row, reader -> pivot -> writer, in which
// the writer commits first of the three, and does so before the reader's snapshot
// if the reader is read-only. Nothing fails until that writer commits. Then the
// pivot fails, or if it is too late for that whoever completes the pattern, so
// that a retry sees the writer's work and succeeds.
//
// A commit becomes visible at some moment between Prepare and End. Each test takes
// whichever of the two finds more danger.
//
// Lock order: Manager.mu, then whatever taking a snapshot needs.
package ssi

import (
	"math"
	"slices"
	"sync"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// OID identifies a table or an index.
type OID = sqltype.OID

// A moment is a reading of the manager's clock, which starts above zero.
type moment uint64

const never moment = math.MaxUint64

// maxEnded is the number of committed transactions that are remembered singly.
const maxEnded = 8192

// Manager has the serializable transactions of a database. Its zero value is
// ready for use.
type Manager struct {
	mu    sync.Mutex
	clock moment
	// running is in order of beginning. ended has the committed transactions that
	// overlap one of those, in order of ending.
	running, ended []*Txn
}

// Txn is a serializable transaction. It is safe for concurrent use.
type Txn struct {
	// Owner is for the caller, to find its own state in a wait.
	Owner any

	manager *Manager
	// The rest is guarded by manager.mu.
	began, prepared, ended moment
	readOnly, wrote        bool
	// doomed means that the transaction will never commit.
	doomed bool
	done   chan struct{}
	tables map[OID]*access

	// readers has the running transactions that have missed a write of this one,
	// and readersReach the greatest reach of those that have committed.
	readers      map[*Txn]struct{}
	readersReach moment
	// missed is the earliest commit that this one has missed a write of, among
	// those that began before this one ended.
	missed moment
}

func (m *Manager) tick() moment {
	m.clock++
	return m.clock
}

// Begin starts a transaction, and calls snapshot for it to take its snapshot. It
// returns nil for a read-only transaction that can be in no anomaly, because no
// other that may write is running.
func (m *Manager) Begin(owner any, readOnly bool, snapshot func()) *Txn {
	m.mu.Lock()
	defer m.mu.Unlock()
	snapshot()
	if readOnly && !slices.ContainsFunc(m.running, (*Txn).mayWrite) {
		return nil
	}
	x := &Txn{Owner: owner, manager: m, began: m.tick(), prepared: never, ended: never, missed: never, readOnly: readOnly}
	m.running = append(m.running, x)
	return x
}

func (x *Txn) mayWrite() bool { return !x.readOnly && !x.doomed }

// AwaitSafety reports whether the snapshot of a read-only transaction can be in
// no anomaly whatever it reads. To know, it waits for the older transactions that
// may write: wait is given the Owner of each, and a channel that its end closes.
func (x *Txn) AwaitSafety(wait func(owner any, done <-chan struct{}) error) (bool, error) {
	m := x.manager
	for _, other := range x.olderWriters() {
		if err := wait(other.Owner, other.done); err != nil {
			return false, err
		}
		m.mu.Lock()
		unsafe := other.isPivotFor(x)
		m.mu.Unlock()
		if unsafe {
			return false, nil
		}
	}
	return true, nil
}

func (x *Txn) isPivotFor(reader *Txn) bool { return x.mayWrite() && x.missed <= reader.began }

func (x *Txn) olderWriters() (found []*Txn) {
	x.manager.mu.Lock()
	defer x.manager.mu.Unlock()
	for other := range x.overlapping {
		if other.began > x.began || !other.mayWrite() {
			continue
		}
		if other.done == nil {
			if other.done = make(chan struct{}); other.ended != never {
				close(other.done)
			}
		}
		found = append(found, other)
	}
	return found
}

// overlapping yields the others that have been running since x began.
func (x *Txn) overlapping(yield func(*Txn) bool) {
	for _, other := range x.manager.running {
		if other != x && !other.doomed && !yield(other) {
			return
		}
	}
	for _, other := range slices.Backward(x.manager.ended) {
		if other.ended < x.began || !yield(other) {
			return
		}
	}
}

// reach returns the latest commit of a writer that is dangerous with x as the reader.
func (x *Txn) reach() moment {
	switch {
	case x.doomed:
		return 0
	case x.readOnly:
		return x.began
	}
	return min(x.ended, never-1)
}

// endangeredBy reports whether x is a pivot if it has missed a given commit.
func (x *Txn) endangeredBy(commit moment) bool {
	for r := range x.readers {
		if commit <= r.reach() {
			return true
		}
	}
	return commit <= x.readersReach
}

// conflict records that reader has missed a write. x is one of the two.
func (x *Txn) conflict(reader, writer *Txn) error {
	writer.addReader(reader)
	if writer.missed <= reader.reach() {
		switch {
		case writer == x:
			return x.fail("Canceled on identification as a pivot, during write.")
		case writer.prepared != never:
			return x.fail("Canceled on conflict out to a committed pivot, during read.")
		}
		writer.doomed = true
	}
	if reader == x && writer.prepared < x.missed {
		if x.missed = writer.prepared; x.endangeredBy(x.missed) {
			return x.fail("Canceled on identification as a pivot, during read.")
		}
	}
	return nil
}

func (x *Txn) addReader(r *Txn) {
	switch {
	case x.ended != never:
	case r.ended != never:
		x.readersReach = max(x.readersReach, r.reach())
	case x.readers == nil:
		x.readers = map[*Txn]struct{}{r: {}}
	default:
		x.readers[r] = struct{}{}
	}
}

func (x *Txn) fail(reason string) error {
	x.doomed = true
	return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to read/write dependencies among transactions").
		WithDetail("Reason code: %s", reason).WithHint("The transaction might succeed if retried.")
}

// Prepare decides whether the transaction may commit. After that no other can
// make it fail.
func (x *Txn) Prepare() error {
	m := x.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	if x.doomed {
		return x.fail("Canceled on identification as a pivot, during commit attempt.")
	}
	now := m.tick()
	for pivot := range x.readers {
		if pivot.prepared != never && pivot.endangeredBy(now) {
			return x.fail("Canceled on commit attempt with conflict in from prepared pivot.")
		}
	}
	x.prepared, x.readOnly = now, !x.wrote
	for pivot := range x.readers {
		pivot.missed = min(pivot.missed, now)
		pivot.doomed = pivot.doomed || pivot.endangeredBy(now)
	}
	return nil
}

// End is called once: when the commit is visible, or after an abort.
func (x *Txn) End(committed bool) {
	m := x.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	x.ended, x.doomed, x.readers = m.tick(), !committed, nil
	if x.done != nil {
		close(x.done)
	}
	m.running = slices.DeleteFunc(m.running, func(other *Txn) bool { return other == x })
	for _, writer := range m.running {
		if _, ok := writer.readers[x]; ok {
			delete(writer.readers, x)
			writer.addReader(x)
		}
	}
	if committed && len(x.tables) > 0 {
		m.ended = append(m.ended, x)
	}
	m.forget()
}

// forget drops the committed transactions that overlap no running one, and keeps
// the number of the rest bounded.
func (m *Manager) forget() {
	n := 0
	for n < len(m.ended) && (len(m.running) == 0 || m.ended[n].ended < m.running[0].began) {
		n++
	}
	clear(m.ended[:n])
	if m.ended = m.ended[n:]; len(m.ended) > maxEnded {
		const older = maxEnded / 2
		m.ended = slices.Replace(m.ended, 0, older, summarize(m.ended[:older]))
	}
}

// summarize returns one transaction that is at least as dangerous as any of several.
func summarize(all []*Txn) *Txn {
	sum := &Txn{prepared: never, missed: never, wrote: true}
	for _, x := range all {
		sum.prepared, sum.missed, sum.ended = min(sum.prepared, x.prepared), min(sum.missed, x.missed), x.ended
		for table, a := range x.tables {
			into := sum.access(table)
			if a.reads.any {
				into.reads.widen()
			}
			if a.writes.any {
				into.writes.widen()
			}
		}
	}
	return sum
}
