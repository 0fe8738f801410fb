package host

import (
	"github.com/barge/barge/internal/storage/txn"
	"github.com/barge/barge/tableam"
)

type (
	// Bookmark is a snapshot that can be stored.
	Bookmark = txn.Bookmark
	// Watcher ties a bookmark to a generation.
	Watcher = txn.Watcher
	// Watching says what a watcher is for.
	Watching = txn.Watching
)

// DecodeBookmark reads the stored form of a bookmark whose transaction has committed.
func (s *Store) DecodeBookmark(stored []byte) (*Bookmark, error) {
	return s.txns.DecodeBookmark(stored)
}

// Watch places a watcher, for a bookmark from a snapshot that has not been released yet. The
// caller releases the watcher, even after an error or an abort.
func (x *Txn) Watch(g *Generation, o Watching) (*Watcher, error) { return x.state.Place(&g.stamps, o) }

// HasChanged reports whether the transaction has changed a watcher's generation, unseen by the
// bookmark. It is safe for concurrent use.
func (x *Txn) HasChanged(w *Watcher) bool { return x.state.HasChanged(w) }

// Resume brings back a stored watcher, before anything writes to the generation or vacuums it.
func (g *Generation) Resume(o Watching) *Watcher { return g.store.txns.Resume(&g.stamps, o) }

// Resumed says that every stored watcher has been brought back.
func (s *Store) Resumed() { s.txns.Resumed() }

func (a *area) SeenByAll(id tableam.WriteID) bool {
	return a.store.txns.SeenByAllIn(&a.generation.stamps, id)
}

func (a *area) Obsolete(begin, end tableam.WriteID) bool {
	return a.store.txns.ObsoleteIn(&a.generation.stamps, begin, end)
}
