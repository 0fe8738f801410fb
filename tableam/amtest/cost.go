package amtest

import (
	"sync/atomic"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// metered is a method that counts the pages and blocks that its tables read.
type metered struct {
	tableam.Method
	reads *atomic.Int64
}

func (m metered) Open(s tableam.Storage) (tableam.Table, error) {
	return m.Method.Open(meteredStorage{s, m.reads})
}

type meteredStorage struct {
	tableam.Storage
	reads *atomic.Int64
}

func (s meteredStorage) Pages(file int) tableam.PageFile {
	return meteredPages{s.Storage.Pages(file), s.reads}
}

func (s meteredStorage) Blocks() tableam.BlockFile { return meteredBlocks{s.Storage.Blocks(), s.reads} }

type meteredPages struct {
	tableam.PageFile
	reads *atomic.Int64
}

func (f meteredPages) View(no tableam.PageNo, read func(*tableam.Page) error) error {
	f.reads.Add(1)
	return f.PageFile.View(no, read)
}

func (f meteredPages) Read(first tableam.PageNo, dst []tableam.Page) error {
	f.reads.Add(int64(len(dst)))
	return f.PageFile.Read(first, dst)
}

type meteredBlocks struct {
	tableam.BlockFile
	reads *atomic.Int64
}

func (f meteredBlocks) Read(ref tableam.BlockRef, buf []byte) ([]byte, error) {
	f.reads.Add(1)
	return f.BlockFile.Read(ref, buf)
}

func (f meteredBlocks) View(ref tableam.BlockRef, from, to uint32, read func([]byte) error) error {
	f.reads.Add(1)
	return f.BlockFile.View(ref, from, to, read)
}

// changeCost returns the reads and visibility checks that it takes to find the same few
// changes in a table of n rows that was never vacuumed, before and after reopening.
func changeCost(db *database, n int) (costs [2]int64) {
	keyRow := func(i int) row { return row{integer(i)} }
	reads := new(atomic.Int64)
	t := db.createUsing(metered{db.method, reads}, schemaOf(sqltype.Int8))
	for from := 0; from < n; from += bulk {
		t.load(writing{}, makeRows(from, from+bulk, keyRow))
	}
	ids, h := t.committed().ids, t.hold()
	db.must(db.transact(func(w tableam.Write) error {
		t.mustApply(w, []tableam.RowID{ids[0], ids[bulk/3]}, nil)
		t.mustApply(w, []tableam.RowID{ids[bulk/2]}, makeRows(-1, 0, keyRow))
		return t.insert(w, writing{}, makeRows(n, n+few, keyRow))
	}))
	measure := func() int64 {
		s := db.store.Snapshot()
		defer s.Release()
		o := t.scanOptions(s)
		reads.Store(0)
		for p, want := range [...]int{tableam.Added: few + 1, tableam.Removed: 3} {
			c, err := t.since(h, tableam.Presence(p)).read(o)
			if db.must(err); len(c.rows) != want {
				db.t.Fatalf("%d rows are %s, want %d", len(c.rows), presences[p], want)
			}
		}
		// A check costs far less than a read.
		return reads.Load() + o.Stats.VisibilityChecks.Load()/100
	}
	costs[0] = measure()
	// A method may have to read the table once to learn what it knew.
	t.reopenHolding(h)
	measure()
	costs[1] = measure()
	t.drop()
	return costs
}

func testCompareCost(db *database) {
	small, large := changeCost(db, bulk), changeCost(db, 10*bulk)
	for i := range small {
		if large[i] >= 2*small[i] {
			db.t.Errorf("a change costs %d in a table, and %d in one ten times the size (reopened: %t)", small[i], large[i], i == 1)
		}
	}
}
