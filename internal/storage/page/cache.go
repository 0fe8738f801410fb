package page

import (
	"cmp"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/invariant"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

const (
	chunkPages = 64
	// spareFrames is how far the cache grows past its limit so that reads go on, when it is
	// all dirty pages for which the disk has no room.
	spareFrames = 1024
)

// frame is the memory for one cached page. A pin keeps it from being given to
// another page. Pins are taken under the mutex of its file, except that the
// clock may take the first one.
type frame struct {
	page   *tableam.Page
	pins   atomic.Int32
	recent atomic.Bool
	place  atomic.Int32 // placed, unplaced or owed
	// file and no change under the file's mutex. A frame with no file and no pin
	// belongs to whoever pins it.
	file atomic.Pointer[File]
	no   tableam.PageNo

	latch sync.RWMutex
	lsn   wal.LSN
	err   error // why the page could not be loaded

	// version counts changes, under the exclusive latch. written is the last one that
	// the disk has, and is stored under writing, which comes before the latch.
	version, written atomic.Uint64
	writing          sync.Mutex
}

func (fr *frame) dirty() bool { return fr.written.Load() != fr.version.Load() }

func (fr *frame) unpin() { fr.pins.Add(-1) }

// cache hands out frames. Lookup is by a map in each file, so hits on different
// files share no lock.
type cache struct {
	opts  *Options
	limit int // in frames

	mu     sync.Mutex
	chunks [][]byte
	frames []*frame // only ever appended to
	free   []*frame // each holds one pin
	hand   int
	// ceiling is the number of frames from which a full disk adds no more.
	ceiling int
}

func (c *cache) init(o *Options) {
	c.opts, c.limit = o, int(max(1, o.CacheBytes/pageSize))
	c.setCeiling()
}

// setCeiling is for when nobody else uses the cache.
func (c *cache) setCeiling() { c.ceiling = max(c.limit, len(c.frames)) + spareFrames }

// take returns a pinned frame that has no file.
func (c *cache) take() (*frame, error) {
	var failure error // once a write has failed, only clean pages are tried, and those that need no room
	for steps := 0; ; {
		fr, err := c.candidate(&steps, failure)
		if err != nil {
			return nil, err
		}
		evicted, err := fr.evict()
		if evicted {
			fr.written.Store(fr.version.Load())
			invariant.Poison(fr.page[:])
			return fr, nil
		}
		fr.unpin()
		if err != nil {
			failure = err
		}
	}
}

// candidate pins a free frame, or else one that has not been used lately.
func (c *cache) candidate(steps *int, failure error) (*frame, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.opts.Fuse.Err(); err != nil {
		return nil, err
	}
	if len(c.free) == 0 {
		n := min(max(chunkPages, min(len(c.frames)/2, mem.HugePage/pageSize)), c.limit-len(c.frames))
		if n <= 0 || !c.opts.Budget.TryReserve(int64(n)*pageSize) {
			if fr := c.turnClock(steps, failure); fr != nil {
				return fr, nil
			}
			if failure != nil && (!vfs.IsFull(failure) || len(c.frames) >= c.ceiling) {
				return nil, failure
			}
			// Waiting for a frame while holding latches could deadlock.
			n = maxEditPages
			c.opts.Budget.Reserve(int64(n) * pageSize)
		}
		if err := c.grow(n); err != nil {
			return nil, err
		}
	}
	fr := c.free[len(c.free)-1]
	c.free = c.free[:len(c.free)-1]
	return fr, nil
}

func (c *cache) turnClock(steps *int, failure error) *frame {
	full := vfs.IsFull(failure)
	for *steps < 3*len(c.frames) {
		*steps++
		c.hand = (c.hand + 1) % len(c.frames)
		fr := c.frames[c.hand]
		writable := failure == nil || full && fr.place.Load() == placed
		if !fr.recent.Swap(false) && (writable || !fr.dirty()) && fr.pins.CompareAndSwap(0, 1) {
			return fr
		}
	}
	return nil
}

// grow adds n free frames, for which the budget has been charged.
func (c *cache) grow(n int) error {
	chunk, err := mem.Alloc(n * pageSize)
	if err != nil {
		c.opts.Budget.Release(int64(n) * pageSize)
		return err
	}
	c.chunks = append(c.chunks, chunk)
	frames := make([]frame, n)
	for i := range frames {
		fr := &frames[i]
		fr.page = (*tableam.Page)(chunk[i*pageSize:])
		fr.pins.Store(1)
		c.frames, c.free = append(c.frames, fr), append(c.free, fr)
	}
	return nil
}

// evict parts a frame from its page, unless someone else has started to use it.
func (fr *frame) evict() (bool, error) {
	f := fr.file.Load()
	if f == nil {
		return fr.pins.Load() == 1, nil
	}
	if done, err := fr.writeOut(f, false); !done {
		return false, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if fr.pins.Load() != 1 || fr.dirty() {
		return false, nil
	}
	f.detach(fr)
	return true, nil
}

var scratchPages = sync.Pool{New: func() any { return new(tableam.Page) }}

// writeOut writes the page if it is dirty. It works on a copy, so that changes wait
// for neither the log nor the disk. Unless wait is set it gives up, with false,
// rather than wait for the latch or for another writer.
func (fr *frame) writeOut(f *File, wait bool) (bool, error) {
	if !fr.dirty() {
		return true, nil
	}
	p := scratchPages.Get().(*tableam.Page)
	defer scratchPages.Put(p)
	if !fr.beginWrite(wait) {
		return false, nil
	}
	defer fr.writing.Unlock()
	*p = *fr.page
	lsn, version := fr.lsn, fr.version.Load()
	fr.latch.RUnlock()
	if !f.space.temp {
		if err := f.space.store.opts.Log.Sync(lsn); err != nil {
			return false, err
		}
	}
	f.seal(fr.no, p, lsn)
	if err := f.store(fr, p); err != nil {
		return false, err
	}
	fr.written.Store(version)
	return true, nil
}

// beginWrite takes fr.writing and the shared latch.
func (fr *frame) beginWrite(wait bool) bool {
	if wait {
		fr.writing.Lock()
		fr.latch.RLock()
		return true
	}
	if !fr.writing.TryLock() {
		return false
	}
	if !fr.latch.TryRLock() {
		fr.writing.Unlock()
		return false
	}
	return true
}

// store writes the sealed copy of a frame, unless its page has been cut off.
func (f *File) store(fr *frame, p *tableam.Page) error {
	f.shape.RLock()
	defer f.shape.RUnlock()
	if fr.file.Load() != f {
		return nil
	}
	reserve := f.space.store.reserve
	if err := reserve.spend(pageSize, func() error { return f.writeAt(p[:], offset(fr.no), false) }); err != nil {
		return err
	}
	reserve.place(fr, placed)
	// From here the log protects the page, until a checkpoint has synced the file.
	no := uint64(fr.no)
	f.mu.Lock()
	first := f.blank.Contains(no) || f.unsynced.Contains(no)
	f.blank.Remove(no, no+1)
	f.unsynced.Remove(no, no+1)
	f.mu.Unlock()
	if first {
		f.space.noteChange()
	}
	return nil
}

// detach needs f.mu.
func (f *File) detach(fr *frame) {
	if fr.file.CompareAndSwap(f, nil) {
		delete(f.frames, fr.no)
		f.space.store.reserve.place(fr, placed)
	}
}

// pin returns the frame of a page. Its err must be checked under the latch.
func (f *File) pin(no tableam.PageNo) (*frame, error) {
	if err := f.checkRange(no, 1); err != nil {
		return nil, err
	}
	f.mu.Lock()
	for f.filling.Contains(uint64(no)) {
		if f.filled == nil {
			f.filled = make(chan struct{})
		}
		filled := f.filled
		f.mu.Unlock()
		<-filled
		f.mu.Lock()
	}
	fr, err := f.pinCached(no)
	f.mu.Unlock()
	if fr != nil || err != nil {
		return fr, err
	}
	return f.pinUnchecked(no, true)
}

// pinCached returns nil if the page is not cached. It needs f.mu.
func (f *File) pinCached(no tableam.PageNo) (*frame, error) {
	fr := f.frames[no]
	if fr == nil {
		return nil, nil
	}
	fr.pins.Add(1)
	// Checked after pinning: either close sees the pin, or this sees the fuse.
	if err := f.space.store.opts.Fuse.Err(); err != nil {
		fr.unpin()
		return nil, err
	}
	fr.recent.Store(true)
	return fr, nil
}

// pinUnchecked brings a page into the cache: from the disk if read is set, and
// otherwise as zeros.
func (f *File) pinUnchecked(no tableam.PageNo, read bool) (*frame, error) {
	fr, err := f.space.store.cache.take()
	if err != nil {
		return nil, err
	}
	fr.latch.Lock()
	f.mu.Lock()
	other, err := f.pinCached(no)
	if other == nil && err == nil && (no >= f.Count() || read && f.filling.Contains(uint64(no))) {
		err = errTruncated // and perhaps being appended again
	}
	if other != nil || err != nil {
		f.mu.Unlock()
		fr.latch.Unlock()
		fr.unpin()
		return other, err
	}
	defer fr.latch.Unlock()
	if f.frames == nil {
		f.frames = map[tableam.PageNo]*frame{}
	}
	f.frames[no], fr.no = fr, no
	fr.file.Store(f)
	fr.recent.Store(true)
	state := int32(placed)
	if f.blank.Contains(uint64(no)) {
		state, read = unplaced, false
	}
	f.space.store.reserve.place(fr, state)
	f.mu.Unlock()
	if fr.err = fr.load(f, read); fr.err != nil {
		f.mu.Lock()
		f.detach(fr)
		f.mu.Unlock()
	}
	return fr, nil
}

func (fr *frame) load(f *File, read bool) error {
	if !read {
		clear(fr.page[:])
	} else if err := f.tryReadAt(fr.page[:], offset(fr.no)); err != nil || !f.sealed(fr.no, fr.page) {
		switch {
		case fr.file.Load() != f:
			return errTruncated // which takes the frame before it touches the disk
		case err != nil:
			return f.judgeRead(err, offset(fr.no+1))
		}
		return f.errInvalid(fr.no)
	}
	fr.lsn = wal.LSN(binary.LittleEndian.Uint64(fr.page[lsnAt:]))
	return nil
}

// forget drops the pages of a file from one on, without writing them.
func (c *cache) forget(f *File, from tableam.PageNo) {
	var freed []*frame
	f.mu.Lock()
	for no, fr := range f.frames {
		if no < from {
			continue
		}
		idle := fr.pins.CompareAndSwap(0, 1)
		f.detach(fr)
		if idle {
			freed = append(freed, fr)
		}
	}
	f.mu.Unlock()
	if c.opts.Serial {
		slices.SortFunc(freed, func(a, b *frame) int { return cmp.Compare(a.no, b.no) })
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.free = append(c.free, freed...)
}

func (c *cache) allFrames() []*frame {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.frames
}

// close unmaps the frames. The blown fuse refuses new pins, and those that
// remain are short.
func (c *cache) close() (err error) {
	for _, fr := range c.allFrames() {
		for fr.pins.Load() > 0 {
			c.mu.Lock()
			for _, free := range c.free {
				free.unpin()
			}
			c.free = nil
			c.mu.Unlock()
			runtime.Gosched()
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, chunk := range c.chunks {
		c.opts.Budget.Release(int64(len(chunk)))
		err = errors.Join(err, mem.Free(chunk))
	}
	c.chunks, c.frames = nil, nil
	return err
}
