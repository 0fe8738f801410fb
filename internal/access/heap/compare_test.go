package heap

import (
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// hold keeps what is committed now in force for the table.
func (f *fixture) hold() *host.Bookmark {
	s := f.store.Snapshot()
	defer s.Release()
	b := s.Bookmark()
	f.meter.Storage.(*host.Generation).Resume(host.Watching{Bookmark: b, ID: b.Agreed(), Hold: true})
	return b
}

func (f *fixture) compare(base *host.Bookmark, rows tableam.Presence) *scan {
	s, err := f.Compare(f.t.Context(), f.scanOptions(), tableam.Comparison{Base: base, Agreed: base.Agreed(), Rows: rows})
	must(f.t, err)
	return s.(*scan)
}

func TestHotRowStaysOnItsPageUnderAHold(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Int4, sqltype.Text)
	f.load(false, f.series(10), 1)
	root, one := rowID(0, 4), f.series(1)
	f.hold()
	for id, i := root, 0; i < 5000; i++ {
		id = f.chained(id, one).Successor
	}
	chain, err := f.Versions(t.Context(), []tableam.RowID{root}, true, nil)
	must(t, err)
	if f.pages.Count() != 1 || len(chain) > pruneAfter+2 || chain[0].ID != root {
		t.Errorf("the table has %d pages, and the chain is %+v", f.pages.Count(), chain)
	}
	must(t, f.Check(t.Context(), f.schema))
}

func TestComparisonAfterOpening(t *testing.T) {
	for name, c := range map[string]struct{ frozen, scanned, skips bool }{
		"unknown": {}, "frozen": {frozen: true, skips: true}, "scanned": {scanned: true, skips: true},
	} {
		f := newFixture(t, openStore(t), sqltype.Int4, sqltype.Text)
		f.load(c.frozen, f.series(2000), 50)
		f.reopen()
		if c.scanned {
			f.liveIDs()
		}
		base, want := f.hold(), int(f.pages.Count())
		if c.skips {
			want = 0
		}
		if s := f.compare(base, tableam.Added); s.pages != want {
			t.Errorf("%s: a comparison reads %d pages, want %d", name, s.pages, want)
		}
	}
}

func TestAppendedRowsMakeSeveralMorsels(t *testing.T) {
	f := newFixture(t, openStore(t), sqltype.Int4, sqltype.Text)
	base := f.hold()
	f.load(false, f.series(2000), 50)
	if added, removed := f.compare(base, tableam.Added).Morsels(), f.compare(base, tableam.Removed).Morsels(); added < 2 || removed != 0 {
		t.Errorf("added rows make %d morsels, and removed ones %d", added, removed)
	}
}
