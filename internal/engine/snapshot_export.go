package engine

import (
	"fmt"
	"sync"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/pgerr"
)

// exports has the snapshots that running transactions offer to others, in one database.
// Its lock comes before that of the transaction table.
type exports struct {
	mu     sync.Mutex
	count  uint64
	byName map[string]*host.Snapshot
}

// ExportSnapshot returns a name by which other transactions can see the commits that this
// one sees now, for as long as it runs.
func (t *Txn) ExportSnapshot() string {
	snapshot, x := t.Snapshot(), &t.Engine().exports
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.byName == nil {
		x.byName = map[string]*host.Snapshot{}
	}
	x.count++
	// The database's number keeps a name from meaning something in another.
	name := fmt.Sprintf("%08X-%08X-1", t.Engine().Database().Number, x.count)
	x.byName[name], t.exported = snapshot, append(t.exported, name)
	return name
}

// ImportSnapshot makes an exported snapshot the first of a REPEATABLE READ transaction.
func (t *Txn) ImportSnapshot(name string) error {
	switch t.level {
	case ReadCommitted:
		return pgerr.New(pgerr.FeatureNotSupported, "a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ")
	case Serializable:
		return pgerr.Unsupported("importing a snapshot into a SERIALIZABLE transaction")
	}
	x := &t.Engine().exports
	x.mu.Lock()
	defer x.mu.Unlock()
	exported, ok := x.byName[name]
	if !ok {
		return pgerr.New(pgerr.UndefinedObject, `snapshot "%s" does not exist`, name)
	}
	t.base = t.storage.SnapshotSince(exported)
	return nil
}

func (t *Txn) endExports() {
	for _, name := range t.exported {
		x := &t.Engine().exports
		x.mu.Lock()
		snapshot := x.byName[name]
		delete(x.byName, name)
		x.mu.Unlock()
		snapshot.Release()
	}
	t.exported = nil
}
