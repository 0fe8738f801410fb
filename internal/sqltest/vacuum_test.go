package sqltest

import (
	"math"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/storage/vfs"
)

func (c client) measure(sql string) float64 {
	c.t.Helper()
	x, err := strconv.ParseFloat(c.must(sql), 64)
	if err != nil {
		c.t.Fatal(err)
	}
	return x
}

func (db *database) autovacuum(t *testing.T) {
	t.Helper()
	if err := db.engine.Autovacuum(t.Context()); err != nil {
		t.Fatal(err)
	}
}

const loadNumbers = "create table t as select g as k, g % 100 as v, md5(g::text) as s from generate_series(1, 20000) g;" +
	"create unique index t_k on t (k)"

func TestOldSnapshotsOutliveMaintenance(t *testing.T) {
	for _, maintenance := range []string{
		"vacuum freeze t", "vacuum full t", "cluster t using t_k", "create index on t (v)", "reindex table t",
	} {
		t.Run(maintenance, func(t *testing.T) {
			onBothMethods(t, func(t *testing.T, db *database) {
				old, c := db.connect(t), db.connect(t)
				c.must(loadNumbers)
				c.must("delete from t where k % 10 = 0")
				queries := []string{"select count(*), sum(v), max(s) from t", "select count(k) from t where k between 5 and 50", "select sum(k) from t where v = 7"}
				var want []string
				for _, q := range queries {
					want = append(want, c.must(q))
				}
				old.must("begin isolation level repeatable read; select 1")
				c.must("delete from t where k > 19000; update t set v = v + 1 where k > 18000")
				c.must(maintenance)
				c.must("vacuum t")
				c.must("insert into t select -g, 7 from generate_series(1, 3000) g")
				for i, q := range queries {
					old.expect(q, want[i])
				}
			})
		})
	}
}

func bytesUnder(t *testing.T, fs vfs.FS, dir string) (total float64) {
	names, err := fs.List(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if f, err := fs.Open(dir + "/" + name); err == nil {
			size, _ := f.Size()
			total += float64(size)
			_ = f.Close()
		} else {
			total += bytesUnder(t, fs, dir+"/"+name)
		}
	}
	return total
}

func TestVacuumGivesSpaceBack(t *testing.T) {
	const large = "create table t (k int primary key, s text); alter table t alter s set storage external;" +
		"insert into t select g, repeat(md5(g::text), 1000) from generate_series(1, 300) g"
	for _, test := range []struct{ method, load, doomed, vacuum string }{
		{"hybrid", loadNumbers, "k % 10 > 0", "vacuum t"},
		{"hybrid", large, "k % 10 > 0", "vacuum t"},
		{"heap", loadNumbers, "k > 2000", "vacuum"},
		{"heap", large, "k % 10 > 0", "vacuum t"},
		{"heap", loadNumbers, "k % 10 > 0", "vacuum full t"},
	} {
		fs := vfs.NewMem()
		c := config{method: test.method, manual: true}.start(t, fs).connect(t)
		sizes := func() [3]float64 {
			table, indexes := c.measure("select pg_table_size('t')"), c.measure("select pg_indexes_size('t')")
			c.must("checkpoint")
			return [3]float64{table, indexes, bytesUnder(t, fs, "db/data")}
		}
		c.must(test.load)
		before := sizes()
		c.must("delete from t where " + test.doomed)
		c.must(test.vacuum)
		for i, after := range sizes() {
			if before[i] > 100_000 && after > 0.35*before[i] {
				t.Errorf("%v: size %d went from %.0f to %.0f", test, i, before[i], after)
			}
		}
	}
}

func TestVacuumAdvancesTheHorizons(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must(loadNumbers)
		c.must("begin; delete from t where k = 1; rollback")
		c.must("insert into t values (0)")
		const table, all = "select relfrozenxid from pg_class where relname = 't'", "select datfrozenxid from pg_database where datname = current_database()"
		tableBefore, allBefore := c.measure(table), c.measure(all)
		c.must("vacuum t")
		if c.measure(table) <= tableBefore || c.measure(all) <= allBefore {
			t.Errorf("the horizons went from %v and %v to %v and %v", tableBefore, allBefore, c.measure(table), c.measure(all))
		}
		c.expect("select count(*) from t", "20001")
	})
}

func TestAutovacuumKeepsToItsThresholds(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c, other := db.connect(t), db.connect(t)
		c.must(loadNumbers)
		expectDead := func(want int64) {
			t.Helper()
			db.autovacuum(t)
			var got int64
			for _, a := range db.engine.Activity() {
				got += a.Dead
			}
			if got != want {
				t.Errorf("%d dead rows are left, want %d", got, want)
			}
		}
		c.must("delete from t where k <= 1000")
		expectDead(1000)
		c.expect("select n_distinct from pg_stats where attname = 'v'", "100")

		c.must("alter table t set (autovacuum_enabled = off); delete from t where k <= 9000")
		expectDead(9000)

		c.must("alter table t reset (autovacuum_enabled); delete from t where k <= 9001")
		other.must("begin; lock t in share mode")
		expectDead(9001)
		other.must("commit; begin isolation level repeatable read; select 1")
		c.must("delete from t where k <= 15000")
		expectDead(5999)
		other.must("commit")
		expectDead(0)

		c.must("alter table t set (autovacuum_vacuum_threshold = 5, autovacuum_vacuum_scale_factor = 0); delete from t where k <= 15006")
		expectDead(0)
	})
}

func TestAutovacuumFindsDeadRowsAfterARestart(t *testing.T) {
	for _, method := range methods {
		fs, how := vfs.NewMem(), config{method: method}
		db, err := how.open(fs)
		if err != nil {
			t.Fatal(err)
		}
		c := db.connect(t)
		c.must(loadNumbers)
		c.must("delete from t where k > 2000")
		before := c.measure("select pg_total_relation_size('t')")
		if err := db.close(); err != nil {
			t.Fatal(err)
		}
		// The bubble's clock moves only once everything in it is idle.
		synctest.Test(t, func(t *testing.T) {
			e, err := engine.Open(engine.Options{Dir: "db", FS: fs, AutovacuumNaptime: time.Second})
			if err != nil {
				t.Fatal(err)
			}
			<-time.After(time.Minute)
			if err := e.Close(); err != nil {
				t.Error(err)
			}
		})
		if after := how.start(t, fs).connect(t).measure("select pg_total_relation_size('t')"); after > before/2 {
			t.Errorf("%s: the size went from %.0f to %.0f", method, before, after)
		}
	}
}

func TestVacuumSkipsOrWaitsForLockedTables(t *testing.T) {
	db := config{method: "heap"}.start(t, vfs.NewMem())
	c, holder := db.connect(t), db.connect(t)
	c.must("create table t (k int)")
	holder.must("begin; drop table t")
	c.expect("vacuum (skip_locked) t", "VACUUM")
	done := make(chan error, 1)
	go func() {
		_, err := c.run("vacuum analyze t", "")
		done <- err
	}()
	for db.engine.LockWaiters() == 0 && len(done) == 0 {
		runtime.Gosched()
	}
	holder.must("commit")
	if err := <-done; err != nil {
		t.Error(err)
	}
}

func TestAnalyzeEstimatesFromASample(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must("create table t as select g as own, g / 4 as neighbours, g::bigint * g % 10007 as scattered, nullif(g % 5, 0) as few" +
			" from generate_series(1, 300000) g")
		c.must("analyze t")
		for column, want := range map[string]float64{"own": -1, "neighbours": -0.25, "scattered": 5000, "few": 4} {
			if got := c.measure("select n_distinct from pg_stats where attname = '" + column + "'"); math.Abs(got/want-1) > 0.2 {
				t.Errorf("%s has n_distinct %v, want about %v", column, got, want)
			}
		}
		for query, want := range map[string]string{
			"select own from t where own = 7":          "rows=1",
			"select few, count(*) from t group by few": "rows=5",
			"select distinct few from t":               "rows=5",
		} {
			if plan := c.must("explain " + query); !strings.Contains(plan, want+" ") && !strings.Contains(plan, want+")") {
				t.Errorf("%s: no %s in %s", query, want, plan)
			}
		}
	})
}
