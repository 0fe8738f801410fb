package engine

import (
	"slices"
	"sync"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/tableam"
)

// A generation is the storage of a relation from one CREATE, TRUNCATE, REFRESH
// or first load to the next.
type generation struct {
	systable.Storage
	relation  catalog.OID
	stamp     tableam.WriteID
	temporary bool

	// These are for the transaction that makes the generation.
	listed, written bool
	// retiredBy is a write of the transaction that replaced or dropped the
	// generation. It is guarded by reaper.mu.
	retiredBy tableam.WriteID

	mu    sync.Mutex
	table tableam.Table
}

func (g *generation) files(store *host.Store) *host.Generation {
	return store.Generation(g.Generation, g.temporary)
}

// open returns the one Table on the generation's storage.
func (g *generation) open(e *Engine, rel *catalog.Relation) (tableam.Table, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.table != nil {
		return g.table, nil
	}
	method, err := e.method(rel.Method)
	if err != nil {
		return nil, err
	}
	t, err := method.Open(g.files(e.store))
	if err == nil {
		g.table = t
	}
	return t, err
}

// generations lists the generations of each relation, the oldest first. A list
// that has been handed out is never changed.
type generations struct {
	mu    sync.RWMutex
	lists map[catalog.OID][]*generation
}

func (s *generations) of(relation catalog.OID) []*generation {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.lists[relation]
}

// last returns the newest generation, committed or not, or nil.
func (s *generations) last(relation catalog.OID) *generation {
	if list := s.of(relation); len(list) > 0 {
		return list[len(list)-1]
	}
	return nil
}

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
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lists == nil {
		s.lists = map[catalog.OID][]*generation{}
	}
	s.lists[g.relation] = append(s.lists[g.relation], g)
}

func (s *generations) remove(g *generation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := s.lists[g.relation]
	switch i := slices.Index(list, g); {
	case i < 0:
	case len(list) == 1:
		delete(s.lists, g.relation)
	default:
		s.lists[g.relation] = slices.Concat(list[:i], list[i+1:])
	}
}
