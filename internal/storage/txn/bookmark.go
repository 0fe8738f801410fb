package txn

import (
	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

// Bookmark is a snapshot in a form that outlasts the process. It sees the ids below a
// limit, but for a set of them and for those that have aborted. It holds nothing back by
// itself: that takes a Watcher. It is immutable.
type Bookmark struct {
	table  *Table
	limit  uint64
	unseen interval.Set
	// commit is that of the snapshot, or 0 if that was taken before the table was made.
	commit uint64
}

// Bookmark returns one that sees what s does. s must not have been released yet.
func (s *Snapshot) Bookmark() *Bookmark {
	t := s.table
	b := &Bookmark{table: t, limit: s.limit, commit: s.commit}
	t.mu.Lock()
	defer t.mu.Unlock()
	// A block stays in the table for as long as a live snapshot does not see its commit.
	for _, block := range t.blocks {
		lo := block.Lo
		if commit := block.owner.commit.Load(); block.owner == s.own {
			lo = max(lo, s.ownLimit)
		} else if commit != 0 && commit <= s.commit {
			continue
		}
		b.unseen.Add(lo, min(block.Hi, s.limit))
	}
	return b
}

// Sees implements tableam.Snapshot.
func (b *Bookmark) Sees(id tableam.WriteID) bool {
	return id == tableam.FrozenID || b.covers(id) && b.table.Status(id) != tableam.Aborted
}

// covers is Sees for an id that has not aborted.
func (b *Bookmark) covers(id tableam.WriteID) bool {
	return uint64(id) < b.limit && !b.unseen.Contains(uint64(id))
}

// Agreed returns an id below which every later snapshot sees what the bookmark does.
func (b *Bookmark) Agreed() tableam.WriteID {
	if len(b.unseen) > 0 {
		return tableam.WriteID(b.unseen[0].Lo)
	}
	return tableam.WriteID(b.limit)
}

// Precedes reports whether s sees every commit that the bookmark sees.
func (b *Bookmark) Precedes(s *Snapshot) bool { return b.commit <= s.commit }

// Encode returns the stored form:
//
//	limit (uvarint) | unseen ids (set)
func (b *Bookmark) Encode() []byte { return wal.AppendSet(wal.AppendUints(nil, b.limit), b.unseen) }

// DecodeBookmark reads the stored form of a bookmark whose transaction has committed.
func (t *Table) DecodeBookmark(stored []byte) (*Bookmark, error) {
	d := wal.NewDecoder(stored)
	b := &Bookmark{table: t, limit: d.Uint(), unseen: d.Set()}
	if d.More() || b.limit < firstID || b.unseen.End() > b.limit {
		d.Fail()
	}
	return b, d.Err()
}
