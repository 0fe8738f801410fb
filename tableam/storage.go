package tableam

import (
	"context"

	"github.com/barge/barge/internal/sealed"
	"github.com/barge/barge/vector"
)

// WriteID identifies one writing statement. Ids never recur, and those of one
// transaction rise.
type WriteID uint64

const (
	// NoID is the end stamp of a version that has not ended. No snapshot sees it.
	NoID WriteID = 0
	// FrozenID is a begin stamp that every snapshot sees.
	FrozenID WriteID = 1
)

// Snapshot is a fixed set of writes. It is safe for concurrent use.
type Snapshot interface {
	// Sees reports whether a write is in the set. It may take a lock, so loops
	// should remember the last answer.
	Sees(id WriteID) bool
}

// Write is a writing statement. Methods get it from Barge and hand it back to
// Storage, which makes everything written under it durable when its
// transaction commits. It is safe for concurrent use.
type Write interface {
	sealed.Interface

	// ID is the stamp for the versions that the write begins and ends.
	ID() WriteID
	// Owns reports whether id belongs to the same transaction and is not aborted.
	Owns(id WriteID) bool
	// Wait returns once another transaction's write is no longer running. The
	// caller must hold no latch.
	Wait(ctx context.Context, id WriteID) error
}

// Status is the present state of a write.
type Status uint8

// The states of a write.
const (
	Running Status = iota
	Committed
	Aborted
)

// Storage is the disk space of one generation of a table. Files appear when
// they are first written. Everything read from it has passed a checksum. It is
// safe for concurrent use.
//
// Any call that writes may fail for a full disk, and the table then stays in use.
// What an aborted write has appended may be lost as in a crash, once the snapshots
// and the vacuums from before the abort have ended.
type Storage interface {
	sealed.Interface

	// Pages returns one of the page files, numbered from 0 to MaxPageFiles-1.
	Pages(file int) PageFile
	// Change runs edit and logs what it did to pages as one atomic record. If
	// edit fails, no page changes. After a crash, changes survive in the order
	// in which they were made: all up to some point at or after the last commit.
	// The write is nil for upkeep that belongs to no transaction. Rows are added and
	// ended under their write, which is how an abort finds the table, and how a
	// materialized view learns that it is stale.
	Change(w Write, edit func(Editor) error) error
	// Blocks returns the one block file.
	Blocks() BlockFile
	// Large returns the large values, which have files of their own.
	Large() LargeValues

	// Status returns the state of a write. One that a crash cut short is Aborted. It,
	// SeenByAll and Obsolete may be called under a latch, and say nothing useful about NoID.
	Status(id WriteID) Status
	// SeenByAll reports whether every present and future snapshot sees a write.
	SeenByAll(id WriteID) bool
	// Obsolete reports whether a version with these stamps may be removed. That is so
	// once SeenByAll(end), and sooner if the only snapshots that do not see end are kept
	// for a Comparer and do not see begin either. Then the versions before it may have
	// to stay, but nobody will follow their successors. Obsolete(id, id) thus asks
	// whether all other snapshots see id.
	Obsolete(begin, end WriteID) bool
}

const (
	// MaxPageFiles is the number of page files in a Storage.
	MaxPageFiles = 8
	// PageSize is the size of a page.
	PageSize = 8192
	// PageReserved is the number of bytes at the start of each page that belong
	// to the storage. A method neither reads nor changes them.
	PageReserved = 16
)

// PageNo is the position of a page in its file.
type PageNo uint32

// Page is the contents of a page. One that was never written is all zeros.
type Page [PageSize]byte

// PageFile is an array of pages.
//
// Count survives a crash in order with changes, but what Append stored for a write
// that had not committed may not. Each such page is then whole or all zeros,
// whatever later changes to other pages say about it. Methods must take a zero
// page for an empty one, whose row ids an index may still hold. On a full disk the
// same may happen with no crash: see Storage.
type PageFile interface {
	sealed.Interface

	// Count returns the number of pages.
	Count() PageNo
	// View calls read with a page, under a shared latch. read keeps no
	// reference to it and makes no call on the storage but those about stamps.
	View(no PageNo, read func(*Page) error) error
	// Read copies consecutive pages, each in a consistent state, into dst. It
	// is meant for scans, and does not push other pages out of the cache.
	Read(first PageNo, dst []Page) error
	// Extend adds n zero pages, and returns the first.
	Extend(n int) (PageNo, error)
	// Append adds pages that were filled in private memory, and returns the
	// first. Large writes go straight to the file and not through the log. It
	// overwrites the reserved bytes of the pages and does not keep the slice.
	// Until it returns, others may see any of the pages as zeros.
	Append(w Write, pages []Page) (PageNo, error)
	// Truncate shortens the file from have pages to n, in order with changes, and
	// reports false without doing so if its Count is no longer have. The caller
	// keeps changes away from the pages that go; readers get zeros for them.
	Truncate(have, n PageNo) (bool, error)
}

// Editor gives access to the pages of one Change.
type Editor interface {
	sealed.Interface

	// Page latches a page exclusively until the change ends, and returns it for
	// editing. Asking twice gives the same page. To avoid deadlock a method
	// latches in rising order of file, then of page, and at most 16 pages.
	Page(file int, no PageNo) (*Page, error)
}

// BlockRef locates a block. It will gain no fields, so a method may store these two.
type BlockRef struct {
	Offset int64
	Len    uint32
}

// BlockFile holds immutable byte strings. Blocks are durable once their write
// has committed; after a crash, those of other writes must not be read.
type BlockFile interface {
	sealed.Interface

	// Append stores blocks next to each other and does not keep them. Large
	// writes go straight to the file and not through the log. With a nil write,
	// for upkeep, the blocks are durable before any later change is.
	Append(w Write, blocks [][]byte) ([]BlockRef, error)
	// Read returns a whole block, in buf if its capacity allows for the block
	// and BlockSlack more bytes. Those bytes are always there, beyond the
	// result's length, so that decoders can load whole words.
	Read(ref BlockRef, buf []byte) ([]byte, error)
	// View calls read with block[from:to], which has BlockSlack bytes of no meaning behind
	// it. It is for reading single rows: it caches, and where the cache is too small a short
	// range costs less than a long one. read keeps no reference to the bytes.
	View(ref BlockRef, from, to uint32, read func([]byte) error) error
	// Retain frees every block but those that live passes to keep, those of writes
	// that were running when Retain began, and those appended since. It comes after
	// the changes that dropped the last references, and from the one goroutine that
	// does upkeep. A freed block stays readable while any snapshot from before lasts.
	Retain(live func(keep func(BlockRef)) error) error
	// Sparse reports whether a block keeps much freed space from returning to the
	// file system, so that appending it anew is worthwhile. It answers from what the
	// last Retain found, and the space returns with the next.
	Sparse(ref BlockRef) bool
}

// BlockSlack is the spare capacity behind a block that has been read.
const BlockSlack = 16

// LargeThreshold is the size above which a value is compressed or moved out
// of line, as its column's storage mode allows.
const LargeThreshold = 2000

// LargeValues compresses values and keeps them out of line. It turns a value
// into a short packed form that the method stores in the value's place, with a
// flag, and later hands to vector.Vector.MarkPacked. Barge vacuums the values, by stamps of their own.
type LargeValues interface {
	sealed.Interface

	vector.LargeReader
	// Packer returns a packer for one goroutine of a write.
	Packer(o WriteOptions) Packer
	// End stamps an out-of-line value as ended along with its row version. It
	// does nothing for other packed values. A method calls it for each packed value
	// of a version that it ends, in dropped columns too, or the space is lost.
	End(w Write, packed []byte) error
	// Check verifies a packed value and everything that it refers to.
	Check(packed []byte) error
}

// Packer prepares values for storing.
type Packer interface {
	sealed.Interface

	// Pack appends to dst the form in which to store a row of v, a loaded vector
	// whose word there is a span, and reports whether that form is packed. It
	// must be called for every value that is packed already or longer than
	// LargeThreshold, and may be called for others.
	//
	// A value over limit bytes is compressed and, if still over, moved out of
	// line, as far as the column's storage mode allows; mode Main moves it only
	// if lastResort is set. A value that is compressed already is not compressed
	// again, and the result never refers to another table's storage. An out-of-line
	// value is copied, unless WriteOptions.Inherit offers it.
	Pack(dst []byte, v *vector.Vector, row int, c *Column, limit int, lastResort bool) (out []byte, packed bool, err error)
	// Flush stores buffered values. It must come before the rows that refer to
	// them are stored. The packer can be used again afterwards.
	Flush() error
	// Stats counts the packer's work so far.
	Stats() LargeStats
}
