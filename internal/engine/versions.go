package engine

import (
	"maps"
	"slices"
	"sync"

	"github.com/barge/barge/internal/catalog"
)

// versions lists the versions of something that each relation has, the oldest first. No list is
// empty, and one that has been handed out is never changed.
type versions[T any] struct {
	mu    sync.RWMutex
	lists map[catalog.OID][]*T
}

func (s *versions[T]) of(relation catalog.OID) []*T {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.lists[relation]
}

func (s *versions[T]) all() [][]*T {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Values(s.lists))
}

// newest returns the last version, committed or not, or nil.
func (s *versions[T]) newest(relation catalog.OID) *T {
	if list := s.of(relation); len(list) > 0 {
		return list[len(list)-1]
	}
	return nil
}

// change replaces a list by what f, which runs under mu, makes of it.
func (s *versions[T]) change(relation catalog.OID, f func([]*T) []*T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lists == nil {
		s.lists = map[catalog.OID][]*T{}
	}
	if list := f(s.lists[relation]); len(list) > 0 {
		s.lists[relation] = list
	} else {
		delete(s.lists, relation)
	}
}
