package page

import (
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

// Footprint is what a transaction's commit must make durable. The zero value is
// empty. It is safe for concurrent use.
type Footprint struct {
	durable atomic.Bool

	mu       sync.Mutex
	direct   map[*File]*directWrites
	appended []extent
}

type directWrites struct {
	pages interval.Set // none for a piece
	cuts  int          // how many of the file's have been applied
}

// catchUp forgets the pages that have been truncated away. It needs f.mu.
func (d *directWrites) catchUp(f *File) {
	if len(d.pages) == 0 {
		d.cuts = len(f.cuts)
	}
	for ; d.cuts < len(f.cuts); d.cuts++ {
		d.pages.Remove(f.cuts[d.cuts], math.MaxUint64)
	}
}

// Durable reports whether the transaction wrote to a space that is not temporary.
func (fp *Footprint) Durable() bool { return fp.durable.Load() }

// Write is one statement's part in a footprint.
type Write struct {
	ID        tableam.WriteID
	Footprint *Footprint
	Need      wal.Need
	appended  atomic.Int64
}

func (w *Write) id() tableam.WriteID {
	if w == nil {
		return tableam.NoID
	}
	return w.ID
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
func (w *Write) goesDirect(sp *Space, bytes int) bool {
	if w == nil {
		return false
	}
	w.touch(sp)
	limit := sp.store.opts.DirectBytes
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
		fp.direct = map[*File]*directWrites{}
	}
	d := fp.direct[f]
	if d == nil {
		d = new(directWrites)
		fp.direct[f] = d
	}
	f.mu.Lock()
	d.catchUp(f)
	f.mu.Unlock()
	d.pages.Add(lo, hi)
}

// Prepare syncs a transaction's direct writes and their directory, all at once,
// and logs that it has. The commit record may follow.
func (s *Store) Prepare(fp *Footprint) error {
	fp.mu.Lock()
	direct := fp.direct
	fp.direct = nil
	fp.mu.Unlock()
	maps.DeleteFunc(direct, func(f *File, _ *directWrites) bool { return f.isGone() })
	if len(direct) == 0 {
		return nil
	}
	files := slices.SortedFunc(maps.Keys(direct), compareFiles)
	if err := s.disk.sync(files); err != nil {
		return err
	}
	for _, f := range files {
		if err := f.logSynced(direct[f]); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) logSynced(d *directWrites) error {
	f.shape.RLock()
	defer f.shape.RUnlock()
	if f.retired.Load() {
		return nil
	}
	f.mu.Lock()
	d.catchUp(f)
	f.mu.Unlock()
	record := syncedRecord(f, d.pages)
	room, err := f.space.secure(wal.Finishing, wal.RecordSize(record))
	if err != nil {
		return err
	}
	f.mu.Lock()
	f.unsynced.RemoveSet(d.pages)
	f.mu.Unlock()
	f.space.noteChange()
	_, err = room.Append(record)
	return err
}
