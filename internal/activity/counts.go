package activity

import (
	"maps"
	"sync"

	"github.com/barge/barge/internal/catalog"
)

// Use counts the work on one table or index.
type Use struct {
	// Scans counts the scans of a whole table, or the searches of an index. Read counts the
	// rows or entries that they gave, and Fetched the rows that the entries led to.
	Scans, Read, Fetched int64
	LastScan             int64
	// Chained counts the updates that needed no index entry.
	Inserted, Updated, Deleted, Chained int64
}

// Add adds v to u.
func (u *Use) Add(v *Use) {
	u.Scans += v.Scans
	u.Read += v.Read
	u.Fetched += v.Fetched
	u.LastScan = max(u.LastScan, v.LastScan)
	u.Inserted += v.Inserted
	u.Updated += v.Updated
	u.Deleted += v.Deleted
	u.Chained += v.Chained
}

// Work counts what the backends of a database have done. Times are in microseconds.
type Work struct {
	Commits, Rollbacks int64
	// Abandoned, Fatal and Killed count the sessions that ended with a lost connection, with
	// another error, and by order.
	Sessions, Abandoned, Fatal, Killed             int64
	SessionTime, ActiveTime, IdleInTransactionTime int64
	Deadlocks, TempFiles, TempBytes                int64
}

func (w *Work) add(v *Work) {
	w.Commits += v.Commits
	w.Rollbacks += v.Rollbacks
	w.Sessions += v.Sessions
	w.Abandoned += v.Abandoned
	w.Fatal += v.Fatal
	w.Killed += v.Killed
	w.SessionTime += v.SessionTime
	w.ActiveTime += v.ActiveTime
	w.IdleInTransactionTime += v.IdleInTransactionTime
	w.Deadlocks += v.Deadlocks
	w.TempFiles += v.TempFiles
	w.TempBytes += v.TempBytes
}

// A ledger has one backend's counts.
type ledger struct {
	Work
	relations map[catalog.OID]*Use
}

// maxLedger is the number of relations at which a ledger is handed in unasked.
const maxLedger = 512

// Count adds to the counts of a relation. A scan is dated by the running statement.
func (b *Backend) Count(relation catalog.OID, use Use) {
	b.mu.Lock()
	defer b.mu.Unlock()
	u := b.ledger.relations[relation]
	if u == nil {
		if len(b.ledger.relations) == maxLedger {
			b.totals.take(&b.ledger)
		}
		if b.ledger.relations == nil {
			b.ledger.relations = map[catalog.OID]*Use{}
		}
		u = new(Use)
		b.ledger.relations[relation] = u
	}
	if u.Add(&use); use.Scans > 0 {
		u.LastScan = b.status.QueryStart
	}
}

// Flush hands the backend's counts to the totals of its database.
func (b *Backend) Flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case <-b.gone:
	default:
		b.account(Now())
		b.totals.take(&b.ledger)
	}
}

// Chore is a kind of upkeep.
type Chore uint8

// The chores.
const (
	ManualVacuum Chore = iota
	AutomaticVacuum
	ManualAnalyze
	AutomaticAnalyze
	chores
)

// Upkeep tells how often a chore has been done, for how many microseconds, and when last.
type Upkeep struct{ Count, Time, Last int64 }

// RelationTotals is all that has been counted for a relation.
type RelationTotals struct {
	Use
	Upkeep [chores]Upkeep
}

// DatabaseTotals is all that has been counted for a database.
type DatabaseTotals struct {
	Work
	// Use is the sum over all relations, dropped ones included.
	Use
	// Reset is when counts were last reset, or zero.
	Reset int64
}

// Totals has the counts that the backends of one database have handed in.
type Totals struct {
	// Exists tells which relations are still worth their memory.
	Exists func(catalog.OID) bool

	mu        sync.Mutex
	database  DatabaseTotals
	relations map[catalog.OID]*RelationTotals
	// pruneAt is the number of relations at which the dropped ones are forgotten.
	pruneAt int
}

// take empties a ledger.
func (t *Totals) take(l *ledger) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.database.add(&l.Work)
	for id, use := range l.relations {
		t.database.Add(use)
		t.of(id).Add(use)
	}
	*l = ledger{}
}

func (t *Totals) of(id catalog.OID) *RelationTotals {
	if r := t.relations[id]; r != nil {
		return r
	}
	if t.relations == nil {
		t.relations = map[catalog.OID]*RelationTotals{}
	}
	if len(t.relations) >= t.pruneAt {
		maps.DeleteFunc(t.relations, func(id catalog.OID, _ *RelationTotals) bool { return !t.Exists(id) })
		t.pruneAt = 2*len(t.relations) + maxLedger
	}
	r := new(RelationTotals)
	t.relations[id] = r
	return r
}

// Add counts rare events, which need no ledger.
func (t *Totals) Add(w Work) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.database.add(&w)
}

// Done counts a chore that began at some time and has just ended.
func (t *Totals) Done(table catalog.OID, chore Chore, began int64) {
	now := Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	u := &t.of(table).Upkeep[chore]
	*u = Upkeep{u.Count + 1, u.Time + max(now-began, 0), now}
}

// Database returns the counts of the whole database.
func (t *Totals) Database() DatabaseTotals {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.database
}

// Relation returns the counts of a table or an index.
func (t *Totals) Relation(id catalog.OID) (r RelationTotals) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if found := t.relations[id]; found != nil {
		r = *found
	}
	return r
}

// Reset sets every count to zero.
func (t *Totals) Reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.database, t.relations = DatabaseTotals{Reset: Now()}, nil
}

// ResetRelation sets the counts of a table or an index to zero.
func (t *Totals) ResetRelation(id catalog.OID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.database.Reset = Now()
	delete(t.relations, id)
}
