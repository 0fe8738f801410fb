package engine

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A generation is the storage of a relation from one CREATE, TRUNCATE, REFRESH
// or first load to the next.
type generation struct {
	systable.Storage
	relation  catalog.OID
	stamp     tableam.WriteID
	temporary bool
	// method is the access method of a table, which a later generation may change.
	method string
	// reshaped is set if earlier generations have other columns, or keys of another form.
	reshaped atomic.Bool
	// damaged is set once a read of its files has failed a check.
	damaged atomic.Bool
	// madeBy is the transaction that made it, or 0 if it was found on disk.
	madeBy uint64

	// For an index, base is the number of the table's generation, or 0 if both were
	// found on disk. builtAt is the commit number of the state that it was built from.
	base    uint64
	builtAt atomic.Uint64

	// These are for the transaction that makes the generation.
	listed, written bool
	// retiredBy is a write of the transaction that replaced or dropped the
	// generation. It is guarded by reaper.mu.
	retiredBy tableam.WriteID

	// statistics passes from a table's generation to the next.
	statistics atomic.Pointer[Statistics]
	// sampled has the columns that the planner has asked about, by id.
	sampled atomic.Pointer[map[int]Sampled]

	// mu is held while the storage is opened, as whichever of these it is.
	mu       sync.Mutex
	stored   atomic.Pointer[table.Stored]
	index    atomic.Pointer[index.Index]
	sequence *sequence
}

func (g *generation) files(store *host.Store) *host.Generation {
	return store.Generation(g.Generation, g.temporary)
}

// open returns the rows of a table or of a sequence.
func (g *generation) open(e *Engine, rel *catalog.Relation) (tableam.Table, error) {
	if rel.Kind == catalog.SequenceRelation {
		s, err := g.openSequence(e.store)
		return sequenceTable{s}, err
	}
	stored, err := g.openStored(e, rel)
	if err != nil {
		return nil, err
	}
	return stored.Table, nil
}

// openStored returns the one table on the generation's storage.
func (g *generation) openStored(e *Engine, rel *catalog.Relation) (*table.Stored, error) {
	if stored := g.stored.Load(); stored != nil {
		return stored, nil
	}
	if rel.Index != nil || rel.Sequence != nil {
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a table`, rel.Name)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if stored := g.stored.Load(); stored != nil {
		return stored, nil
	}
	method, err := e.method(g.method)
	if err != nil {
		return nil, err
	}
	files := g.files(e.store)
	t, err := method.Open(files)
	if err != nil {
		return nil, err
	}
	g.stored.Store(table.NewStored(t, files))
	return g.stored.Load(), nil
}

// openIndex returns the index on the generation's storage, with the types that rel has.
func (g *generation) openIndex(e *Engine, rel *catalog.Relation) *index.Index {
	if last := g.index.Load(); last != nil {
		ix := last.As(rel)
		if ix != last {
			g.index.Store(ix)
		}
		return ix
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.index.Load() == nil {
		g.index.Store(index.Open(g.files(e.store).Stampless(), rel))
	}
	return g.index.Load().As(rel)
}

// indexes reports whether an index's generation holds the row ids of a table's.
func (g *generation) indexes(rows *generation) bool {
	return g.base == rows.Generation || g.base == 0 && rows.madeBy == 0
}

// generations lists the generations of each relation.
type generations struct{ versions[generation] }

// seenBy returns the newest generation that a snapshot sees. A snapshot from
// before the relation's creation gets the first, which is never frozen and so
// shows it no rows. The result is nil if the relation has no storage.
func (s *generations) seenBy(relation catalog.OID, snapshot tableam.Snapshot) (g *generation, seen bool) {
	for _, g = range slices.Backward(s.of(relation)) {
		if snapshot.Sees(g.stamp) {
			return g, true
		}
	}
	return g, false
}

func (s *generations) add(g *generation) {
	s.change(g.relation, func(list []*generation) []*generation {
		if len(list) > 0 {
			g.statistics.Store(list[len(list)-1].statistics.Load())
		}
		return append(list, g)
	})
}

func (s *generations) remove(g *generation) {
	s.change(g.relation, func(list []*generation) []*generation {
		if i := slices.Index(list, g); i >= 0 {
			return slices.Concat(list[:i], list[i+1:])
		}
		return list
	})
}
