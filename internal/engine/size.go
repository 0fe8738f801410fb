package engine

import "github.com/barge/barge/internal/systable"

// Size returns the bytes that the database's relations and its catalog take.
func (e *Engine) Size() (bytes int64) {
	add := func(g *generation) {
		rows, large := g.files(e.store).Size()
		bytes += rows + large
	}
	for id := uint64(1); systable.Owns(id); id++ {
		add(&generation{Storage: systable.Storage{Generation: e.base + id}})
	}
	// A generation is deleted only once it is out of the lists.
	e.generations.mu.RLock()
	defer e.generations.mu.RUnlock()
	for _, list := range e.generations.lists {
		for _, g := range list {
			add(g)
		}
	}
	return bytes
}
