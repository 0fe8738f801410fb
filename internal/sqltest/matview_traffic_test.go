package sqltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/sqlgen"
	"github.com/barge/barge/internal/storage/vfs"
)

// TestRefreshesBesideTraffic lets commits and vacuums fall inside refreshes. What one
// refresh gets wrong stays wrong, so those that check themselves check the others too.
func TestRefreshesBesideTraffic(t *testing.T) {
	for i := range max(*viewSeeds/8, 1) {
		seed := *viewSeed + i
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := viewConfigs[seed%uint64(len(viewConfigs))]
			newTraffic(t, c.start(t, vfs.NewMem()), seed).run()
		})
	}
}

type traffic struct {
	t    *testing.T
	db   *database
	seed uint64
	// mu guards sql.
	mu    sync.Mutex
	sql   *sqlgen.Views
	views []sqlgen.View
	// checked counts the incremental refreshes that were compared with their query.
	checked atomic.Int64
}

func newTraffic(t *testing.T, db *database, seed uint64) *traffic {
	sql, setup := sqlgen.NewViews(seed, 100)
	w, c := &traffic{t: t, db: db, seed: seed, sql: sql}, db.connect(t)
	c.must(strings.Join(setup, "; "))
	for _, table := range sql.Tables() {
		c.must(sql.Load(table) + "; CREATE INDEX ON " + table + " (id)")
	}
	for range 4 {
		v := sql.View(true)
		c.must("CREATE MATERIALIZED VIEW " + v.Name + " WITH (incremental = true) AS " + v.Query)
		w.views = append(w.views, v)
	}
	return w
}

// try returns the sorted rows of the last statement, or rolls back after a conflict.
func (w *traffic) try(c client, sql string) (rows []string, ok bool) {
	results, err := c.Exec(w.t.Context(), sql).ReadAll()
	if err != nil {
		if code := codeOf(err); code != "40001" && code != "40P01" {
			w.t.Errorf("%s: %v", sql, err)
		}
		_, _ = c.run("ROLLBACK", "")
		return nil, false
	}
	for _, row := range results[len(results)-1].Rows {
		rows = append(rows, describeRow(row))
	}
	slices.Sort(rows)
	return rows, true
}

func (w *traffic) run() {
	const checks = 25
	var others sync.WaitGroup
	var ended atomic.Bool
	for i, step := range []func(client, *rand.Rand){w.write, w.write, w.maintain, w.maintain} {
		c, random := w.db.connect(w.t), rand.New(rand.NewPCG(w.seed, uint64(i)))
		others.Go(func() {
			for !ended.Load() {
				step(c, random)
			}
		})
	}
	c := w.db.connect(w.t)
	for i := range checks {
		w.check(c, w.views[i%len(w.views)])
	}
	ended.Store(true)
	others.Wait()
	for _, v := range w.views {
		w.check(c, v)
		w.check(c, v)
	}
	if w.checked.Load() == 0 {
		w.t.Error("no refresh was incremental")
	}
}

func (w *traffic) write(c client, random *rand.Rand) {
	table := w.sql.Tables()[random.IntN(len(w.sql.Tables()))]
	count, ok := w.try(c, "SELECT FROM "+table)
	if !ok {
		return
	}
	w.mu.Lock()
	sql := w.sql.Change(table, len(count))
	w.mu.Unlock()
	w.try(c, "BEGIN; "+sql+[]string{"; COMMIT", "; COMMIT", "; ROLLBACK"}[random.IntN(3)])
}

func (w *traffic) maintain(c client, random *rand.Rand) {
	view, table := w.views[random.IntN(len(w.views))].Name, w.sql.Tables()[random.IntN(len(w.sql.Tables()))]
	choices := []string{"REFRESH MATERIALIZED VIEW " + view, "CALL barge.refresh_stale('" + view + "')", "VACUUM FREEZE " + table, "VACUUM " + table, "VACUUM FREEZE " + view}
	w.try(c, choices[random.IntN(len(choices))])
}

func (w *traffic) check(c client, v sqlgen.View) {
	status, ok := w.try(c, "BEGIN ISOLATION LEVEL REPEATABLE READ; REFRESH MATERIALIZED VIEW "+v.Name+"; "+statusOf(v.Name, "mode, reason"))
	if !ok {
		return
	}
	if mode, reason, _ := strings.Cut(status[0], "|"); mode == "incremental" {
		w.checked.Add(1)
	} else if faultyReason.MatchString(reason) {
		w.t.Errorf("%s was recomputed: %s", v.Query, reason)
	}
	got, _ := w.try(c, "SELECT "+v.Compared+" FROM "+v.Name)
	want, _ := w.try(c, "SELECT "+v.Compared+" FROM ("+v.Query+") q")
	if !slices.Equal(got, want) {
		w.t.Errorf("%s, refreshed as %s\n  extra: %.200q\nmissing: %.200q", v.Query, status, surplus(got, want), surplus(want, got))
	}
	w.try(c, "COMMIT")
}
