package amtest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// hold is a snapshot that is kept in force for one table, as an incremental view keeps it.
type hold struct {
	*host.Bookmark
	id      tableam.WriteID
	watcher *host.Watcher
}

var lastHold atomic.Uint64

// hold keeps what is committed now.
func (t *table) hold() *hold {
	s := t.db.store.Snapshot()
	defer s.Release()
	h := &hold{Bookmark: s.Bookmark(), id: tableam.WriteID(lastHold.Add(1))}
	t.place(h)
	return h
}

func (t *table) place(h *hold) {
	h.watcher = t.db.store.Generation(t.generation, false).Resume(host.Watching{Bookmark: h.Bookmark, ID: h.id, Hold: true})
}

// reopenHolding reopens the store, and brings back holds on the table.
func (t *table) reopenHolding(holds ...*hold) {
	t.db.t.Helper()
	t.db.reopen()
	for _, h := range holds {
		var err error
		h.Bookmark, err = t.db.store.DecodeBookmark(h.Encode())
		t.db.must(err)
		t.place(h)
	}
}

// comparing makes a case that is skipped unless the method's tables are Comparers.
func comparing(run func(*database)) func(*database) {
	return func(db *database) {
		if _, ok := db.create(simpleSchema()).Table.(tableam.Comparer); !ok {
			db.t.Skip("the method does not compare snapshots")
		}
		run(db)
	}
}

// comparedTable answers Scan with a comparison.
type comparedTable struct {
	tableam.Comparer
	comparison tableam.Comparison
}

func (t comparedTable) Scan(ctx context.Context, o tableam.ScanOptions) (tableam.Scan, error) {
	return t.Compare(ctx, o, t.comparison)
}

// since returns a view of the table whose scans give only some rows.
func (t *table) since(h *hold, rows tableam.Presence) *table {
	view := *t
	view.Table = comparedTable{t.Table.(tableam.Comparer), tableam.Comparison{Base: h.Bookmark, Agreed: h.Agreed(), Rows: rows}}
	return &view
}

var presences = [...]string{tableam.Added: "added", tableam.Removed: "removed", tableam.Kept: "kept"}

// agreesWithScans checks the three comparisons against a scan under each snapshot.
func (t *table) agreesWithScans(h *hold, s tableam.Snapshot) error {
	var got [len(presences)]contents
	// The comparisons come first, since a scan may teach the method something.
	for p := range got {
		var err error
		if got[p], err = t.since(h, tableam.Presence(p)).read(t.scanOptions(s)); err != nil {
			return err
		}
	}
	before, err1 := t.read(t.scanOptions(h.Bookmark))
	after, err2 := t.read(t.scanOptions(s))
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	added, removed, kept := after.byID(), before.byID(), map[tableam.RowID]row{}
	for id, r := range removed {
		if added[id] != nil {
			kept[id] = r
			delete(added, id)
			delete(removed, id)
		}
	}
	for p, want := range [...]map[tableam.RowID]row{tableam.Added: added, tableam.Removed: removed, tableam.Kept: kept} {
		if len(got[p].ids) != len(want) || !maps.EqualFunc(got[p].byID(), want, slices.Equal) {
			return fmt.Errorf("%d rows are %s, and differ from the %d that scans give", len(got[p].ids), presences[p], len(want))
		}
	}
	return nil
}

func (c contents) byID() map[tableam.RowID]row {
	rows := make(map[tableam.RowID]row, len(c.ids))
	for i, id := range c.ids {
		rows[id] = c.rows[i]
	}
	return rows
}

// count reads no columns, and each morsel with a cursor of its own.
func (t *table) count(s tableam.Snapshot) (rows int) {
	t.db.t.Helper()
	scan, err := t.Scan(t.db.t.Context(), tableam.ScanOptions{Schema: t.schema, Snapshot: s, Stats: new(tableam.ScanStats)})
	t.db.must(err)
	for m := range scan.Morsels() {
		c := scan.Cursor()
		t.db.must(eachBatch(t.db.t.Context(), c, m, func(b *vector.Batch) error {
			rows += b.Len()
			return nil
		}))
		c.Close()
	}
	return rows
}

// expectChanges checks the rows that are added, removed and kept by now.
func (t *table) expectChanges(h *hold, added, removed, kept []row) {
	t.db.t.Helper()
	s := t.db.store.Snapshot()
	defer s.Release()
	for p, want := range [...][]row{tableam.Added: added, tableam.Removed: removed, tableam.Kept: kept} {
		view := t.since(h, tableam.Presence(p))
		if n := view.count(s); n != len(want) {
			t.db.t.Fatalf("%d rows are %s, want %d", n, presences[p], len(want))
		}
		view.expectAt(s, want)
	}
}

// commitUpdate gives some keys new values, and returns the rows.
func (x *indexed) commitUpdate(old contents, rows []row) []row {
	x.db.t.Helper()
	x.db.must(x.db.transact(func(w tableam.Write) error {
		_, err := x.replace(w, old, rows)
		return err
	}))
	return rows
}

func testCompare(db *database) {
	empty := db.create(simpleSchema())
	empty.expectChanges(empty.hold(), nil, nil, nil)
	empty.drop()
	eachShape(func(n int, how writing) {
		n = min(n, bulk/2)
		rows := simpleRows(0, n)
		rows[1][1], rows[12][1] = text(noise(1, 5000)), text(noise(2, 5000))
		x := db.createIndexed(simpleSchema()).commitRows(how, rows)

		// One transaction is in flight when the hold is placed, and a later one is not.
		early := db.store.Begin()
		x.mustApply(db.newWrite(early), x.current(0, 5).ids, nil)
		db.must(x.add(db.newWrite(early), writing{}, simpleRows(n, 2*n)))
		x.commitRows(writing{}, simpleRows(-5, 0))
		h, kept := x.hold(), slices.Concat(simpleRows(-5, 0), rows[15:])
		x.expectChanges(h, nil, nil, slices.Concat(rows[:15], kept))
		db.must(early.Commit())

		x.commitUpdate(x.current(5, 15), revised(rows[5:15], 1))
		updated := x.commitUpdate(x.current(5, 15), revised(rows[5:15], 2))
		x.commitDelete(x.current(n, n+7).ids)
		added := slices.Concat(updated, simpleRows(n+7, 2*n))

		undone := db.store.Begin()
		x.mustApply(db.newWrite(undone), x.current(12, 20).ids, nil)
		db.must(x.add(db.newWrite(undone), writing{}, simpleRows(2*n, 2*n+few)))
		x.expectChanges(h, added, rows[:15], kept)
		own := undone.Snapshot()
		db.must(x.agreesWithScans(h, own))
		own.Release()
		undone.Abort()

		x.reopenHolding(h)
		x.expectChanges(h, added, rows[:15], kept)
		_, err := x.vacuum(tableam.VacuumOptions{Forget: x.forget, Freeze: true})
		db.must(err)
		x.expectChanges(h, added, rows[:15], kept)
		x.since(h, tableam.Added).expectFiltered(added, tableam.Range{Column: 0, Min: 14, Max: int64(n + 10)})
		x.since(h, tableam.Removed).expectFiltered(rows[:15], tableam.Range{Column: 0, Min: 3, Max: 7})
		x.verifyAt(h.Bookmark, rows[:15], kept)

		h.watcher.Release()
		x.clean()
		x.expectClean(slices.Concat(added, kept))
		x.drop()
	})
}

// testCompareHolds checks that each hold keeps one version of a row, and no others.
func testCompareHolds(db *database) {
	const hot = 3
	rows := simpleRows(0, few)
	x := db.createIndexed(simpleSchema()).commitRows(writing{}, rows)
	var holds []*hold
	var seen [][]row
	now := rows[:hot]
	for stage := range 3 {
		holds, seen = append(holds, x.hold()), append(seen, now)
		for round := range 30 {
			now = revised(now, round)
			now[0][1] = text(noise(stage*100+round, 10_000))
			x.commitUpdate(x.current(0, hot), now)
		}
	}
	x.commitDelete(x.current(0, 1).ids)
	for len(holds) > 0 {
		if stats := x.clean(); stats.Kept != int64(hot*len(holds)) {
			db.t.Errorf("under %d holds on %d changed rows, a vacuum did %+v", len(holds), hot, stats)
		}
		if _, large := x.size(); large > 200_000 {
			db.t.Errorf("at most two large values of 10,000 bytes take %d", large)
		}
		x.verify(now[1:], rows[hot:])
		for i, h := range holds {
			x.expectChanges(h, now[1:], seen[i], rows[hot:])
			x.verifyAt(h.Bookmark, seen[i], rows[hot:])
		}
		middle := len(holds) / 2
		holds[middle].watcher.Release()
		holds, seen = slices.Delete(holds, middle, middle+1), slices.Delete(seen, middle, middle+1)
	}
	x.clean()
	x.expectClean(slices.Concat(now[1:], rows[hot:]))
}

// follower is a client that compares the table with how it was some rounds ago.
type follower struct {
	client
	held     *hold
	heldRows map[int]row
}

func (f *follower) round() error {
	for range 5 {
		if err := f.transaction(); err != nil {
			return err
		}
	}
	s := f.db.store.Snapshot()
	err := errors.Join(f.agreesWithScans(f.held, s), f.check(f.held.Bookmark, f.heldRows), f.check(s, f.rows))
	if s.Release(); f.random.IntN(3) == 0 {
		f.held.watcher.Release()
		f.held, f.heldRows = f.hold(), maps.Clone(f.rows)
	}
	return err
}

// testCompareRandom runs followers beside vacuums, so that each one's holds are placed
// while the others' writes are in flight, and reopens the store under those holds.
func testCompareRandom(db *database) {
	const rounds = 3
	seed, x := rand.Uint64(), db.createIndexed(simpleSchema())
	db.t.Logf("seed %d", seed)
	followers := make([]*follower, 3)
	for i := range followers {
		f := &follower{client: client{indexed: x, random: rand.New(rand.NewPCG(seed, uint64(i))), from: i * keySpan, rows: map[int]row{}}}
		db.must(db.transact(func(w tableam.Write) error { return f.insertSome(w, [...]int{bulk / 2, 300, few}[i]) }))
		f.held, f.heldRows, followers[i] = x.hold(), maps.Clone(f.rows), f
	}
	for range scaled(3, 2) {
		x.runBesideVacuums(len(followers), rounds, func(i int) error { return followers[i].round() })
		x.reopenHolding(followers[0].held, followers[1].held, followers[2].held)
	}
	var all []row
	for _, f := range followers {
		f.held.watcher.Release()
		all = slices.AppendSeq(all, maps.Values(f.rows))
	}
	x.clean()
	x.expectClean(all)
}
