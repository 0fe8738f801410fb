package wal

import (
	"encoding/binary"

	"github.com/barge/barge/internal/storage/vfs"
)

// Need says how far something may go into the room that is kept for a full disk.
type Need uint8

const (
	// Ordinary work leaves all of it.
	Ordinary Need = iota
	// Upkeep, such as a vacuum, leaves half.
	Upkeep
	// Finishing is what completes accepted work or frees space. It may take all.
	Finishing
)

// Leaves returns how much of a reserve is out of reach.
func (n Need) Leaves(reserve int64) int64 { return reserve * int64(Finishing-n) / int64(Finishing) }

const (
	// The reserve, and the step by which a file grows, are a share of all that has ever
	// been logged, so that a small database stays small.
	minReserve, maxReserve = 256 << 10, 2 << 20
	reserveShare           = 16
	// reserveFiles keeps the reserve in proportion to very small files.
	reserveFiles = 4
	minStep      = 4 << 10

	// ShortRecord is the size of any record of up to three uvarints.
	ShortRecord = (headerSize + 1 + 3*binary.MaxVarintLen64 + alignment) &^ (alignment - 1)
)

func (l *Log) reserve() int64 {
	return min(max(int64(l.limit.Load())/reserveShare, minReserve), maxReserve, reserveFiles*max(l.opts.FileBytes, minStep))
}

// Room is a promise of space in the log, for those who must change memory before they
// log the change: an append that it covers fails only if the database has stopped. It is
// for one goroutine, which must release it.
type Room struct {
	log   *Log
	bytes int64
}

// Secure returns room for records of a total size, or the error of a full disk. A nil log
// gives a Room that can only be released.
func (l *Log) Secure(need Need, bytes int) (Room, error) {
	if l == nil {
		return Room{}, nil
	}
	for n := int64(bytes); ; {
		free := l.free.Load()
		if free < n+need.Leaves(l.reserve()) {
			if err := l.extend(need, n); err != nil {
				return Room{}, err
			}
		} else if l.free.CompareAndSwap(free, free-n) {
			if need != Ordinary && free-n < need.Leaves(l.reserve())+l.reserve()/4 {
				_ = l.extend(Ordinary, 0) // so that Full is told before the last of it goes
			}
			return Room{l, n}, nil
		}
	}
}

// RecordSize returns the room that a record takes.
func RecordSize(body []byte) int { return recordSize(len(body)) }

// Release gives back what has not been used.
func (r *Room) Release() {
	if r.bytes != 0 {
		r.log.free.Add(r.bytes)
		r.bytes = 0
	}
}

// Append is like Log.Append.
func (r *Room) Append(body []byte) (LSN, error) {
	l, crc := r.log, Checksum(0, body)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.awaitBuffer()
	r.bytes -= int64(RecordSize(body))
	return l.add(body, crc)
}

// AppendUints is like Log.AppendUints.
func (r *Room) AppendUints(kind Kind, values ...uint64) error {
	l := r.log
	l.mu.Lock()
	defer l.mu.Unlock()
	l.awaitBuffer()
	l.short = AppendUints(append(l.short[:0], kind), values...)
	r.bytes -= int64(RecordSize(l.short))
	_, err := l.add(l.short, Checksum(0, l.short))
	return err
}

// extend grows the last file until a need can have some bytes, and if the disk allows, to a
// step beyond the whole reserve.
func (l *Log) extend(need Need, n int64) error {
	l.sizing.Lock()
	defer l.sizing.Unlock()
	free, reserve := l.free.Load(), l.reserve()
	lack := n + need.Leaves(reserve) - free
	if err := l.opts.Fuse.Err(); err != nil || lack <= 0 {
		return err
	}
	err := l.grow(n + reserve*3/2 - free)
	if !vfs.IsFull(err) {
		return err
	}
	err = l.grow(max(lack, minStep))
	if l.opts.Full != nil && (vfs.IsFull(err) || l.holdsMuch()) {
		l.opts.Full()
	}
	return err
}

// holdsMuch reports whether a checkpoint would free enough to be worth it before any refusal.
func (l *Log) holdsMuch() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return int64(l.end-l.starts[0]) >= l.reserve()/4
}

// grow needs l.sizing.
func (l *Log) grow(n int64) error {
	if err := vfs.Grow(l.file, l.size(), l.size()+n); err != nil {
		return err
	}
	l.limit.Add(uint64(n))
	l.free.Add(n)
	return nil
}

// size returns that of the last file.
func (l *Log) size() int64 { return int64(LSN(l.limit.Load()) - l.start) }
