package sqltest

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/sqlgen"
	"github.com/barge/barge/internal/storage/vfs"
)

const (
	defaultViewSeeds = 16
	viewSteps        = 150
	mostViews        = 7
)

var (
	viewSeed  = flag.Uint64("matview-seed", 1, "first seed of the random materialized views")
	viewSeeds = flag.Uint64("matview-seeds", defaultViewSeeds, "number of seeds of the random materialized views")
)

var viewConfigs = []config{
	{method: "heap", workers: 2},
	{method: "hybrid", tiny: true, workers: 3},
	{method: "hybrid"},
	{method: "hybrid", catalog: "hybrid", tiny: true, batchRows: 3},
	{method: "heap", tiny: true, batchRows: 7, workers: 2},
}

// TestRandomIncrementalViews has three connections take turns at random, and checks each
// refresh against a recomputation and barge.matviews against a model.
func TestRandomIncrementalViews(t *testing.T) {
	var mu sync.Mutex
	cases := map[string]int{}
	t.Cleanup(func() {
		t.Log(cases)
		for _, name := range namedCases {
			if cases[name] == 0 && *viewSeeds >= defaultViewSeeds && !t.Failed() {
				t.Errorf("no incremental refresh met %s", name)
			}
		}
	})
	for i := range *viewSeeds {
		t.Run(fmt.Sprint(*viewSeed+i), func(t *testing.T) {
			t.Parallel()
			r := &viewRun{t: t, seed: *viewSeed + i, cases: map[string]int{}, latest: map[string]int{}}
			r.run()
			mu.Lock()
			defer mu.Unlock()
			for name, n := range r.cases {
				cases[name] += n
			}
		})
	}
}

// A viewRun is the test of one seed.
type viewRun struct {
	history
	*rand.Rand
	t       *testing.T
	seed    uint64
	config  config
	disk    *vfs.Sim
	db      *database
	actors  []*actor
	sql     *sqlgen.Views
	indexes []string
	log     []logged
	cases   map[string]int
	// latest has the length of the history at the last vacuum, restart and crash.
	latest map[string]int
}

// logged is a statement, and the view that alone it concerns, if any.
type logged struct{ view, text string }

// unlisted is the view of a statement that changes nothing.
const unlisted = "-"

// fail ends the test with the statements that bear on a view, or with all.
func (r *viewRun) fail(v *modelView, format string, args ...any) {
	r.t.Helper()
	var story strings.Builder
	var relevant []string
	if v != nil {
		format, relevant = v.Name+": "+format, r.inputs([]string{v.Name}, true)
	}
	for _, l := range r.log {
		if v == nil || l.view == "" || slices.Contains(relevant, l.view) {
			story.WriteString(l.text + "\n")
		}
	}
	r.t.Fatalf("-matview-seed %d -matview-seeds 1, with %+v\n%sFAULT %s", r.seed, r.config, &story, fmt.Sprintf(format, args...))
}

// read returns the sorted rows of a query.
func (r *viewRun) read(a *actor, sql string) []string {
	lines, err := a.run(sql, "")
	if err != nil {
		r.fail(nil, "%s: %s: %v", a.name, sql, err)
	}
	slices.Sort(lines[1:])
	return lines[1:]
}

// try runs a statement that may meet another transaction, and then rolls its own back. The
// others are idle, so lock_timeout ends exactly the waits that would never end.
func (r *viewRun) try(a *actor, view, sql string) (rows int, ok bool) {
	r.log = append(r.log, logged{view, a.name + ": " + sql + ";"})
	results, err := a.Exec(r.t.Context(), sql).ReadAll()
	if err == nil {
		return int(results[len(results)-1].CommandTag.RowsAffected()), true
	}
	if code := codeOf(err); (code != "55P03" || !r.othersAreOpen(a)) && (code != "40001" || a.snapshot == 0) {
		detail := ""
		if e, ok := errors.AsType[*pgconn.PgError](err); ok {
			detail = e.Detail
		}
		r.fail(r.view(view), "%v\n%s", err, detail)
	}
	r.log = append(r.log, logged{"", a.name + ": ROLLBACK; -- after " + codeOf(err)})
	a.must("ROLLBACK")
	r.end(a, false)
	return 0, false
}

func (r *viewRun) do(a *actor, view, sql string) bool {
	_, ok := r.try(a, view, sql)
	return ok
}

func (r *viewRun) othersAreOpen(a *actor) bool {
	return slices.ContainsFunc(r.actors, func(other *actor) bool { return other != a && other.open })
}

func oneOf[T any](r *viewRun, from ...T) T { return from[r.IntN(len(from))] }

func (r *viewRun) open() {
	db, err := r.config.open(r.disk)
	if err != nil {
		r.fail(nil, "%v", err)
	}
	r.db, r.actors = db, nil
	for _, name := range []string{"a", "b", "c"} {
		a := &actor{client: db.connect(r.t), name: name}
		a.must("SET lock_timeout = 1")
		r.actors = append(r.actors, a)
	}
}

func (r *viewRun) run() {
	r.Rand, r.disk, r.config = rand.New(rand.NewPCG(r.seed, 1)), vfs.NewSim(r.seed), viewConfigs[r.seed%uint64(len(viewConfigs))]
	r.config.manual, r.commits = true, 1
	r.open()
	defer func() { r.db.finish(r.t) }()
	r.setUp(r.actors[0])
	steps := []struct {
		weight int
		run    func(*actor)
	}{
		{34, r.write}, {22, r.refresh}, {18, r.control}, {8, r.look}, {6, r.vacuum}, {3, r.refreshStale}, {3, r.index},
		{2, r.restart}, {2, r.alterTable}, {2, r.alterView},
	}
	for range viewSteps {
		n := r.IntN(100)
		for _, s := range steps {
			if n -= s.weight; n < 0 {
				s.run(oneOf(r, r.actors...))
				break
			}
		}
	}
	r.settle()
	r.refreshStale(r.actors[0])
}

// setUp sometimes uses one transaction, in which rows are born frozen.
func (r *viewRun) setUp(a *actor) {
	var setup []string
	r.sql, setup = sqlgen.NewViews(r.seed, oneOf(r, 12, 20, 20, 40, 40, 200, 1200))
	if r.IntN(3) == 0 {
		a.open = r.do(a, "", "BEGIN")
	}
	r.do(a, "", strings.Join(setup, "; "))
	for _, table := range r.sql.Tables() {
		r.record(a, event{relation: table, replaces: true})
		if r.IntN(8) > 0 {
			r.change(a, table, r.sql.Load(table))
		}
	}
	for range mostViews - 1 {
		r.createView(a)
	}
	for range r.IntN(6) {
		r.index(a)
	}
	r.write(a)
	r.settle()
}

// settle ends every transaction.
func (r *viewRun) settle() {
	for _, a := range r.actors {
		if a.open && r.do(a, "", "COMMIT") {
			r.end(a, true)
		}
	}
}

func (r *viewRun) control(a *actor) {
	switch n := r.IntN(10); {
	case !a.open && n < 7:
		a.open = r.do(a, "", "BEGIN")
		r.write(a)
	case !a.open:
		// With two serializable transactions, the reads that check them could fail.
		level := "REPEATABLE READ"
		if a == r.actors[0] {
			level = "SERIALIZABLE"
		}
		a.open, a.snapshot = r.do(a, "", "BEGIN ISOLATION LEVEL "+level+"; SELECT 1"), r.commits
	case n < 2:
		r.do(a, "", "SAVEPOINT s")
		a.savepoints = append(a.savepoints, len(r.events))
		oneOf(r, r.write, r.refresh)(a)
	case n < 6 && len(a.savepoints) > 0:
		r.do(a, "", "ROLLBACK TO s; RELEASE s")
		r.undo(a, a.savepoints[len(a.savepoints)-1])
		a.savepoints = a.savepoints[:len(a.savepoints)-1]
	case n < 8:
		if r.do(a, "", "COMMIT") {
			r.end(a, true)
		}
	default:
		r.do(a, "", "ROLLBACK")
		r.end(a, false)
	}
}

// locked reports whether another transaction keeps an actor from reading some relations.
func (r *viewRun) locked(a *actor, names ...string) bool {
	inputs := r.inputs(names, true)
	return slices.ContainsFunc(r.events, func(e *event) bool {
		return e.by != nil && e.by != a && e.replaces && e.refresh == nil && slices.Contains(inputs, e.relation)
	})
}

func (r *viewRun) write(a *actor) {
	table := oneOf(r, r.sql.Tables()...)
	if r.locked(a, table) {
		return
	}
	if rows, ok := r.try(a, unlisted, "SELECT FROM "+table); ok {
		r.change(a, table, r.sql.Change(table, rows))
	}
}

func (r *viewRun) change(a *actor, table, sql string) {
	rows, ok := r.try(a, "", sql)
	if !ok {
		return
	}
	if strings.HasPrefix(sql, "UPDATE") || strings.HasPrefix(sql, "MERGE") {
		rows *= 2
	}
	// The first load of storage that the transaction has made replaces it again.
	first := false
	for _, e := range r.events {
		if e.by == a && e.relation == table {
			first = e.replaces && e.rows == 0
		}
	}
	if rows > 0 {
		r.record(a, event{relation: table, rows: rows, replaces: first})
	}
}

// someView returns a materialized view that is no newer than the actor's snapshot, or nil.
func (r *viewRun) someView(a *actor) *modelView {
	if v := oneOf(r, r.views...); v.materialized && r.lastRefresh(a, v) != nil {
		return v
	}
	return nil
}

func (r *viewRun) refresh(a *actor) {
	v := r.someView(a)
	if v == nil || r.locked(a, v.Name) {
		return
	}
	if r.do(a, v.Name, "REFRESH MATERIALIZED VIEW "+oneOf(r, "", "", "CONCURRENTLY ")+v.Name) {
		r.checkRefresh(a, v)
		r.look(oneOf(r, r.actors...))
	}
}

func (r *viewRun) look(a *actor) {
	if v := r.someView(a); v != nil {
		r.checkView(a, v)
	}
}

func (r *viewRun) refreshStale(a *actor) {
	// A call that is cut short by a wait may have refreshed some views.
	if a.snapshot != 0 || len(r.matching(func(e *event) bool { return e.by != nil && e.by != a && (e.replaces || e.refresh != nil) })) > 0 {
		return
	}
	argument, scope := "", r.views
	if v := r.someView(a); v != nil && r.IntN(2) == 0 {
		inputs := r.inputs([]string{v.Name}, true)
		argument, scope = "'"+v.Name+"'", slices.DeleteFunc(slices.Clone(scope), func(v *modelView) bool { return !slices.Contains(inputs, v.Name) })
	}
	views := slices.DeleteFunc(slices.Clone(r.views), func(v *modelView) bool { return !v.materialized })
	isDue := func(v *modelView) bool {
		stale, _ := r.stale(a, v)
		return stale && slices.Contains(scope, v)
	}
	due := slices.DeleteFunc(slices.Clone(views), func(v *modelView) bool { return !isDue(v) })
	if !r.do(a, "", "CALL barge.refresh_stale("+argument+")") {
		return
	}
	for _, v := range views {
		if slices.Contains(due, v) && r.status(a, v).at != r.lastRefresh(a, v).refresh.at {
			r.checkRefresh(a, v)
		}
		if r.checkView(a, v); isDue(v) {
			r.fail(v, "it is still stale")
		}
	}
}

func (r *viewRun) vacuum(a *actor) {
	target := oneOf(r, r.sql.Tables()...)
	if v := r.someView(a); v != nil && r.IntN(4) == 0 {
		target = v.Name
	}
	switch n := r.IntN(12); {
	case a.open || n == 0:
		r.log = append(r.log, logged{"", "-- autovacuum"})
		r.db.autovacuum(r.t)
	case n == 1:
		if r.do(a, "", "VACUUM FULL "+target) {
			r.record(a, event{relation: target, replaces: true})
		}
	case n == 2:
		r.do(a, "", oneOf(r, "CHECKPOINT", "REINDEX TABLE "+target))
	default:
		if r.do(a, "", "VACUUM "+oneOf(r, "", "FREEZE ", "FREEZE ", "ANALYZE ")+oneOf(r, target, target, target, "")) {
			r.latest[afterVacuum] = len(r.events)
		}
	}
}

func (r *viewRun) restart(*actor) {
	kind := oneOf(r, afterRestart, afterCrash)
	r.log = append(r.log, logged{"", "-- " + strings.Fields(kind)[1]})
	if kind == afterCrash {
		r.disk = r.disk.Crash()
	}
	if err := r.db.close(); err != nil && kind != afterCrash {
		r.fail(nil, "%v", err)
	}
	for _, a := range r.actors {
		r.end(a, false)
	}
	r.latest[kind] = len(r.events)
	r.open()
	for range 3 {
		r.look(r.actors[0])
	}
}
