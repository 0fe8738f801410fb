package page

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/interval"
)

// Footprint is what a transaction's commit must make durable. The zero value is
// empty. It is safe for concurrent use.
type Footprint struct {
	durable atomic.Bool

	mu     sync.Mutex
	direct map[*File]interval.Set // the pages written directly; none for a block file
}

// Durable reports whether the transaction wrote to a space that is not temporary.
func (fp *Footprint) Durable() bool { return fp.durable.Load() }

// Write is one statement's part in a footprint.
type Write struct {
	Footprint *Footprint
	appended  atomic.Int64
}

func (w *Write) touch(sp *Space) {
	if w != nil && !sp.temp {
		w.Footprint.durable.Store(true)
	}
}

// minDirectShare keeps the small appends of a large write in the log, where
// they cost neither padding nor a sync of one more file.
const minDirectShare = 32

// goesDirect counts an append, and decides whether it bypasses the log. Upkeep
// never does, since no commit would sync it.
func (w *Write) goesDirect(f *File, bytes int) bool {
	if w == nil {
		return false
	}
	w.touch(f.space)
	limit := f.space.store.opts.DirectBytes
	return w.appended.Add(int64(bytes)) >= limit && int64(bytes) >= limit/minDirectShare
}

func (w *Write) wroteDirectly(f *File, lo, hi uint64) {
	if f.space.temp {
		return
	}
	fp := w.Footprint
	fp.mu.Lock()
	defer fp.mu.Unlock()
	if fp.direct == nil {
		fp.direct = map[*File]interval.Set{}
	}
	pages := fp.direct[f]
	pages.Add(lo, hi)
	fp.direct[f] = pages
}

// Prepare syncs a transaction's direct writes and their directory, all at once,
// and logs that it has. The commit record may follow.
func (s *Store) Prepare(fp *Footprint) error {
	fp.mu.Lock()
	direct := fp.direct
	fp.direct = nil
	fp.mu.Unlock()
	maps.DeleteFunc(direct, func(f *File, _ interval.Set) bool { return f.space.dropped.Load() })
	if len(direct) == 0 {
		return nil
	}
	files := slices.SortedFunc(maps.Keys(direct), compareFiles)
	if err := s.disk.sync(files); err != nil {
		return err
	}
	for _, f := range files {
		f.mu.Lock()
		f.unsynced.RemoveSet(direct[f])
		f.mu.Unlock()
		if _, err := s.opts.Log.Append(syncedRecord(f, direct[f])); err != nil {
			return err
		}
	}
	return nil
}
