package page

import (
	"errors"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
)

const (
	// minMargin is set aside for checkpoints, and for the pages that upkeep and the dropping
	// of tables add. The margin grows by 1/overheadShare of what is owed, for the file
	// system's own records.
	minMargin     = 128 << 10
	overheadShare = 64
	// The file grows by a quarter, within these bounds.
	minReserveStep, maxReserveStep = 128 << 10, 4 << 20
	// drawSlack is given up beyond the bytes of a write, since space is counted in blocks.
	drawSlack = 8 << 10
)

// reserve is a file of no content, which keeps room on the disk for the pages that are so
// far only in the cache and the log. Without it the log could fill the disk, and then never
// be trimmed for want of a checkpoint. One file for all makes that cost a system call for
// many pages, and none for each table.
//
// It is no guarantee, since another program may take the room as it is given up. The pages
// then stay in the cache. A nil reserve keeps nothing and refuses nothing.
type reserve struct {
	opts *Options
	// owed is the bytes of the pages, and state those of the last checkpoint and its manifest.
	owed, state atomic.Int64
	size        atomic.Int64 // stored under mu

	mu   sync.Mutex
	file vfs.File // nil until it is needed, and once the store is closed
}

// wanted returns the size that the file must have before something may go on.
func (r *reserve) wanted(need wal.Need) int64 {
	owed := r.owed.Load()
	return owed + need.Leaves(minMargin+owed/overheadShare+2*r.state.Load())
}

// admit fails unless there is room for what is owed. Whatever takes space outside the
// reserve asks first, so as not to take what has been given up for others.
func (r *reserve) admit(need wal.Need) error {
	if r == nil || r.size.Load() >= r.wanted(need) {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	want := r.wanted(need)
	err := r.growTo(want + min(max(want/4, minReserveStep), maxReserveStep))
	if vfs.IsFull(err) {
		err = r.growTo(want)
	}
	if r.opts.noteFull(err); need == wal.Finishing {
		return vfs.UnlessFull(err)
	}
	return err
}

// owe counts pages, or with a negative number ceases to. It does no I/O.
func (r *reserve) owe(pages int64) {
	if r != nil {
		r.owed.Add(pages * pageSize)
	}
}

// growTo needs r.mu.
func (r *reserve) growTo(size int64) (err error) {
	if err := r.opts.Fuse.Err(); err != nil || size <= r.size.Load() {
		return err
	}
	if r.file == nil {
		f, err := r.opts.FS.Create(r.opts.ReservePath)
		if err != nil {
			return err
		}
		r.file = f
	}
	if err = vfs.Grow(r.file, r.size.Load(), size); err == nil {
		r.size.Store(size)
	}
	return err
}

// shrinkTo reports whether it has freed anything. It needs r.mu.
func (r *reserve) shrinkTo(size int64) bool {
	if r.file == nil || size >= r.size.Load() || r.file.Truncate(size) != nil {
		return false
	}
	r.size.Store(size)
	return true
}

// adopt takes over the file of the last run.
func (r *reserve) adopt() error {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	f, err := r.opts.FS.Open(r.opts.ReservePath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	r.file = f
	size, err := f.Size()
	if err != nil {
		return err
	}
	// A crash or a copy may have left holes.
	return vfs.UnlessFull(r.growTo(size))
}

// spend runs a write of some bytes that the reserve is kept for, and gives up room for as
// long as the disk is too full for it.
func (r *reserve) spend(bytes int, write func() error) error {
	for n := int64(bytes) + drawSlack; ; n *= 2 {
		err := write()
		if r == nil || !vfs.IsFull(err) {
			return err
		}
		r.mu.Lock()
		freed := r.shrinkTo(max(0, min(r.size.Load()-n, r.wanted(wal.Ordinary))))
		r.mu.Unlock()
		if !freed {
			r.opts.noteFull(err)
			return err
		}
	}
}

// checkpointed follows a checkpoint that took some bytes.
func (r *reserve) checkpointed(bytes int64) {
	if r != nil {
		r.state.Store(bytes)
		r.trim(minReserveStep)
	}
}

// trim gives up what is no longer needed, but for a step.
func (r *reserve) trim(step int64) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.shrinkTo(r.wanted(wal.Ordinary) + step)
	}
}

func (r *reserve) close() (err error) {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.file != nil {
		err, r.file = r.file.Close(), nil
	}
	return err
}

func (o *Options) noteFull(err error) {
	if o.Full != nil && vfs.IsFull(err) {
		o.Full()
	}
}

// The states of a frame's page with respect to the reserve.
const (
	placed   = iota // it has its place in its file
	unplaced        // it is blank, and has not been changed
	owed            // it is blank, and the reserve counts it
)

// place sets the state of a frame.
func (r *reserve) place(fr *frame, state int32) {
	if fr.place.Swap(state) == owed {
		r.owe(-1)
	}
}

// claim counts a page that is about to be changed, and reports whether that is news.
func (r *reserve) claim(fr *frame) bool {
	claimed := fr.place.Load() == unplaced && fr.place.CompareAndSwap(unplaced, owed)
	if claimed {
		r.owe(1)
	}
	return claimed
}

// Spend runs a write of a checkpoint, which may take the room that is kept for that.
func (s *Store) Spend(bytes int, write func() error) error { return s.reserve.spend(bytes, write) }

// Refit gives back the room that is set aside beyond need, or else sets aside what is missing.
func (s *Store) Refit() {
	s.reserve.trim(0)
	_ = s.reserve.admit(wal.Ordinary) // the next to need it will report the failure
}

// Freeing lets a write go on to the last of the room, as it will free more, until done is
// called. So may upkeep meanwhile, since methods do some for a write without naming it.
func (s *Store) Freeing(w *Write) (done func()) {
	w.Need = wal.Finishing
	s.freeing.Add(1)
	return func() { s.freeing.Add(-1) }
}

// need returns that of a write, which is nil for upkeep.
func (s *Store) need(w *Write) wal.Need {
	switch {
	case w != nil:
		return w.Need
	case s.freeing.Load() > 0:
		return wal.Finishing
	}
	return wal.Upkeep
}
