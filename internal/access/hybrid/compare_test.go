package hybrid

import (
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// hold keeps what is committed now in force for the table.
func (f *fixture) hold() (*host.Bookmark, *host.Watcher) {
	s := f.store.Snapshot()
	defer s.Release()
	b := s.Bookmark()
	return b, f.store.Generation(f.id, false).Resume(host.Watching{Bookmark: b, ID: b.Agreed(), Hold: true})
}

func TestAddedRowsAreCountedInHalfSegmentsWithoutReads(t *testing.T) {
	const added = 70_000
	f := newTable(t, Config{}, sqltype.Int8)
	f.insert(0, 5000)
	base, _ := f.hold()
	f.insert(5000, added)
	o, release := f.options(tableam.ScanOptions{Columns: []int{}})
	defer release()
	before := f.meter.readBytes.Load()
	s := must(f.Compare(ctx, o, tableam.Comparison{Base: base, Agreed: base.Agreed(), Rows: tableam.Added}))
	c, rows := s.Cursor(), 0
	defer c.Close()
	for m := range s.Morsels() {
		eachBatch(c, m, func(b *vector.Batch) { rows += b.Len() })
	}
	if read := f.meter.readBytes.Load() - before; rows != added || s.Morsels() != 3 || read != 0 {
		t.Errorf("%d rows in %d morsels took reading %d bytes", rows, s.Morsels(), read)
	}
}

func TestSummaryUnderALongHold(t *testing.T) {
	const writes, rows = 50, 10
	f := newTable(t, tiny, sqltype.Int8)
	_, watcher := f.hold()
	for i := range writes {
		f.insert(i*rows, rows)
	}
	if s := must(f.Summary(ctx)); s.Rows != writes*rows || s.AllVisible != 0 {
		t.Errorf("under a hold, the summary is %+v", s)
	}
	if c := f.directory.census.Load(); len(c.running) != 0 {
		t.Errorf("each summary asks about %d writes that have committed", len(c.running))
	}
	watcher.Release()
	if s := must(f.Summary(ctx)); s.AllVisible != writes {
		t.Errorf("after the hold, the summary is %+v", s)
	}
}
