package page

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

const (
	// A piece under 1/smallShare of the full size is small. Beyond maxSmallPieces of
	// them, all count as sparse, so that upkeep merges them.
	smallShare     = 64
	maxSmallPieces = 16
)

// Blocks is a block file: a series of pieces, each a file that is only appended
// to, and is deleted whole once nothing in it is live. It is safe for concurrent
// use.
type Blocks struct {
	space *Space
	part  int
	// pieces rise by number. The slice is replaced, under mu, and never changed.
	pieces atomic.Pointer[[]*piece]

	mu   sync.Mutex
	next int // the number of the next piece
	// Writes append to load. Upkeep has a piece of its own, so that what it moves
	// never holds on to the piece that it is moved from.
	load, upkeep *piece
	// unfinished has the appends of writes that may be running.
	unfinished []appended

	deleting sync.Mutex
}

type appended struct {
	write tableam.WriteID
	piece *piece
	bytes uint64
}

type piece struct {
	File
	sparse atomic.Bool
	// unread is set once no snapshot can reach a retired piece.
	unread atomic.Bool
	cached map[cacheKey]*cachedBlock // guarded by File.mu
}

func (p *piece) number() int { return p.part / Parts }

func (b *Blocks) all() []*piece {
	if pieces := b.pieces.Load(); pieces != nil {
		return *pieces
	}
	return nil
}

func search(pieces []*piece, number int) (int, bool) {
	return slices.BinarySearchFunc(pieces, number, func(p *piece, n int) int { return cmp.Compare(p.number(), n) })
}

func (b *Blocks) pieceOf(ref tableam.BlockRef) *piece {
	pieces := b.all()
	if i, ok := search(pieces, int(ref.Offset>>pieceBits)); ok {
		return pieces[i]
	}
	return nil
}

// piece returns the piece with a number, which is empty if it was unknown. It
// needs b.mu, except in recovery.
func (b *Blocks) piece(number int) *piece {
	pieces := b.all()
	i, ok := search(pieces, number)
	if !ok {
		p := &piece{File: File{space: b.space, part: number*Parts + b.part}}
		pieces = slices.Concat(pieces[:i], []*piece{p}, pieces[i:])
		b.pieces.Store(&pieces)
		b.next = max(b.next, number+1)
	}
	return pieces[i]
}

// recoverPiece is piece for recovery, after which writes go on with the last one.
func (b *Blocks) recoverPiece(number int) *piece {
	p := b.piece(number)
	if number == b.next-1 {
		b.load = p
	}
	return p
}

// reserve finds room for n bytes of a write, which is NoID for upkeep.
func (b *Blocks) reserve(write tableam.WriteID, n uint64, align bool) (*piece, int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	current := &b.load
	if write == tableam.NoID {
		current = &b.upkeep
	}
	if *current == nil || (*current).size.Load() >= uint64(b.space.store.opts.PieceBytes) {
		*current = b.piece(b.next)
	}
	p := *current
	off := p.size.Load()
	if align {
		off = (off + directAlignment - 1) &^ (directAlignment - 1)
	}
	p.size.Store(off + n)
	if write != tableam.NoID {
		b.noteUnfinished(appended{write, p, n})
	}
	return p, int64(off)
}

func (b *Blocks) noteUnfinished(a appended) {
	n := len(b.unfinished)
	if n > 0 && b.unfinished[n-1].write == a.write && b.unfinished[n-1].piece == a.piece {
		b.unfinished[n-1].bytes += a.bytes
		return
	}
	if n == cap(b.unfinished) {
		b.dropFinished()
		b.unfinished = slices.Grow(b.unfinished, len(b.unfinished))
	}
	b.unfinished = append(b.unfinished, a)
}

func (b *Blocks) dropFinished() {
	status := b.space.store.opts.Status
	b.unfinished = slices.DeleteFunc(b.unfinished, func(a appended) bool { return status(a.write) != tableam.Running })
}

// Size returns the bytes of the pieces that have not been deleted.
func (b *Blocks) Size() (total int64) {
	for _, p := range b.all() {
		total += int64(p.size.Load())
	}
	return total
}

// Sparse implements tableam.BlockFile.
func (b *Blocks) Sparse(ref tableam.BlockRef) bool {
	p := b.pieceOf(ref)
	return p != nil && p.sparse.Load()
}

// census is the pieces at the start of a Retain, and the dead bytes of each.
type census struct {
	pieces []*piece
	dead   []int64
}

func (c *census) keep(number int, bytes uint64) {
	if i, ok := search(c.pieces, number); ok {
		c.dead[i] -= int64(bytes)
	}
}

func (b *Blocks) beginCensus() *census {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := &census{pieces: b.all()}
	for _, p := range c.pieces {
		c.dead = append(c.dead, int64(p.size.Load()))
	}
	b.dropFinished()
	for _, a := range b.unfinished {
		c.keep(a.piece.number(), a.bytes)
	}
	b.upkeep = nil
	return c
}

// endCensus marks the sparse pieces, and returns those with nothing live. Neither
// is appended to again.
func (b *Blocks) endCensus(c *census) (empty []*piece) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var small []*piece
	for i, p := range c.pieces {
		size := int64(p.size.Load())
		sparse := 2*c.dead[i] > size
		if p.sparse.Store(sparse); sparse && p == b.load {
			b.load = nil
		}
		switch {
		case p.retired.Load():
		case c.dead[i] == size:
			empty = append(empty, p)
		case p != b.load && size < b.space.store.opts.PieceBytes/smallShare:
			small = append(small, p)
		}
	}
	if len(small) > maxSmallPieces {
		for _, p := range small {
			p.sparse.Store(true)
		}
	}
	return empty
}

// Retain implements tableam.BlockFile, but for deleting. If it has retired any
// pieces, it returns a function to call once the present snapshots are gone, after
// which Reclaim deletes them.
func (b *Blocks) Retain(live func(keep func(tableam.BlockRef)) error) (release func(), err error) {
	if err := b.space.usable(); err != nil {
		return nil, err
	}
	c := b.beginCensus()
	if err := live(func(ref tableam.BlockRef) { c.keep(int(ref.Offset>>pieceBits), uint64(ref.Len)+crcSize) }); err != nil {
		return nil, err
	}
	empty := b.endCensus(c)
	if len(empty) == 0 {
		return nil, nil
	}
	if err := b.retire(empty); err != nil {
		return nil, err
	}
	return func() {
		for _, p := range empty {
			p.unread.Store(true)
		}
	}, nil
}

// retire takes pieces out of the durable state. From then on a crash leaves them
// as strays. The sync covers the changes that dropped the references too.
func (b *Blocks) retire(pieces []*piece) error {
	room, err := b.space.secure(wal.Finishing, len(pieces)*wal.ShortRecord)
	if err != nil {
		return err
	}
	defer room.Release()
	for _, p := range pieces {
		p.shape.Lock()
		p.retired.Store(true)
		p.shape.Unlock()
	}
	if b.space.temp {
		return nil
	}
	b.space.noteChange()
	log := b.space.store.opts.Log
	for _, p := range pieces {
		if err := room.AppendUints(wal.KindDropPiece, b.space.id, uint64(p.part)); err != nil {
			return err
		}
	}
	return log.Sync(log.End())
}

// Reclaim returns once the retired pieces that nobody can read have been deleted.
func (b *Blocks) Reclaim() error { return b.delete(func(p *piece) bool { return p.unread.Load() }) }

func (b *Blocks) delete(doomed func(*piece) bool) (err error) {
	b.deleting.Lock()
	defer b.deleting.Unlock()
	var kept, gone []*piece
	b.mu.Lock()
	for _, p := range b.all() {
		if !doomed(p) {
			kept = append(kept, p)
		} else if gone = append(gone, p); p == b.load {
			b.load = nil
		}
	}
	b.pieces.Store(&kept)
	b.mu.Unlock()
	for _, p := range gone {
		p.deleted.Store(true)
		b.space.store.forgetBlocks(p)
		err = errors.Join(err, b.space.store.remove(&p.File))
	}
	return err
}
