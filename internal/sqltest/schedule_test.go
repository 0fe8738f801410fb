package sqltest

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/pgwire"
	"github.com/barge/barge/internal/storage/vfs"
)

// inBubble runs a test on a clock that moves only when every goroutine is idle.
func inBubble(t *testing.T, test func(t *testing.T, db *database, c client)) {
	synctest.Test(t, func(t *testing.T) {
		db := config{method: "hybrid", volatile: true}.start(t, nil)
		test(t, db, db.connect(t))
	})
}

// during opens a database for the length of a function.
func (c config) during(t *testing.T, fs vfs.FS, use func(*database)) {
	t.Helper()
	db, err := c.open(fs)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := db.close(); err != nil {
			t.Error(err)
		}
	}()
	use(db)
}

// pass lets time go by, and the background do all that it can by then.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (db *database) use(t *testing.T, name string) client {
	t.Helper()
	c, err := db.connectTo(t, name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

const (
	scheduledView = `create table t (k int); insert into t values (1);
		create materialized view v with (refresh_interval = '1 min') as select k from t`
	// A refresh of this view sleeps for as many seconds as its table says.
	slowView = `create table nap (seconds int);
		create materialized view slow with (refresh_interval = '1 min') as select seconds, pg_sleep(seconds)::text from nap;
		insert into nap values (20)`
	refreshWorkers = ` from pg_stat_activity where backend_type = 'refresh worker'`
)

func TestRefreshOptions(t *testing.T) {
	db := config{method: "heap"}.start(t, vfs.NewMem())
	c, other := db.connect(t), db.connect(t)
	c.must(`create table t (k int);
		create materialized view v with (incremental, fillfactor = 70, refresh_interval = '200 ms') as select k from t;
		create table copied (like v including all); create table derived as table v`)
	const options = `select relname, reloptions from pg_class where reloptions is not null and oid >= 16384`
	c.expect(options, `v|{incremental=true,fillfactor=70,"refresh_interval=200 ms"}`)
	for _, bad := range []string{
		"incremental = maybe", "incremental, incremental", "toast.incremental", "refresh_interval", "refresh_interval = 'soon'", "refresh_interval = 0",
		"refresh_interval = '-1 min'", "refresh_interval = '1 day -24 h'", "refresh_interval = 'infinity'", "refresh_interval = '1000 years'",
	} {
		c.expectError("create materialized view w with ("+bad+") as select 1", "22023")
		c.expectError("alter materialized view v set ("+bad+")", "22023")
	}
	for _, option := range []string{"(incremental)", "(refresh_interval = '1 s')"} {
		c.expectError("create table u with "+option+" as select 1", "22023")
		c.expectError("create view u with "+option+" as select 1", "22023")
		c.expectError("alter table t set "+option, "22023")
	}

	other.must("begin; table v")
	c.must("set lock_timeout = 1; alter materialized view v reset (incremental, fillfactor), set (refresh_interval = '1 h')")
	other.must("refresh materialized view v")
	c.expectError("alter materialized view v set (incremental)", "55P03")
	other.must("commit")
	c.must("alter materialized view v set (incremental = on); alter materialized view v set access method hybrid")
	c.must("create materialized view limited as select k from t limit 1")
	c.expectError("alter materialized view limited set (incremental)", "0A000")
	c.expect(options, `v|{"refresh_interval=1 h",incremental=on}`)
}

func TestBackgroundCanBeRunByHand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := config{method: "heap", manual: true}.start(t, vfs.NewMem())
		c := db.connect(t)
		c.must(scheduledView + "; insert into t values (2)")
		db.engine.RefreshDue(t.Context(), time.Now())
		pass(time.Hour)
		c.expect("select count(*) from v", "1")
		db.engine.RefreshDue(t.Context(), time.Now())
		c.expect("select count(*) from v", "2")
	})
}

func TestBackgroundKeepsToTheInterval(t *testing.T) {
	inBubble(t, func(_ *testing.T, _ *database, c client) {
		c.must(`create table t (k int); create materialized view below as table t;
			create materialized view v with (refresh_interval = '1 min') as select count(*) from below;
			create materialized view blank with (refresh_interval = '1 min') as select 7 with no data;
			insert into t values (1)`)
		pass(59 * time.Second)
		c.expect("table v", "0")
		pass(time.Second)
		c.expect("table v", "1")
		c.expect("table blank", "7")

		const last = "select last_refresh from barge.matviews where matviewname = 'v'"
		fresh := c.must(last)
		pass(10*time.Minute + 30*time.Second)
		c.expect(last, fresh)

		c.must("refresh materialized view v; insert into t values (2)")
		pass(59 * time.Second)
		c.expect("table v", "1")
		pass(time.Second)
		c.expect("table v", "2")

		c.must("begin; alter materialized view v reset (refresh_interval); rollback; insert into t values (3)")
		pass(time.Minute)
		c.must("alter materialized view v reset (refresh_interval); insert into t values (4)")
		pass(time.Hour)
		c.expect("table v", "3")
		c.must("alter materialized view v set (refresh_interval = '30 min')")
		pass(0)
		c.expect("table v", "4")
	})
}

func TestBackgroundWorksAsTheOwner(t *testing.T) {
	inBubble(t, func(_ *testing.T, _ *database, c client) {
		c.must(`create role keeper nologin connection limit 0; alter role keeper set work_mem = '9MB'; alter database postgres set timezone = 'Asia/Tokyo';
			create table t (k int); insert into t values (1);
			create materialized view v with (refresh_interval = '1 min') as
				select k, session_user a, current_user b, current_setting('work_mem') c, current_setting('timezone') d from t with no data;
			alter materialized view v owner to keeper`)
		const failure = "select last_error, last_error_at = now() from barge.matviews"
		pass(time.Minute)
		c.expect(failure, "permission denied for table t|t")
		c.must("grant select on t to keeper")
		pass(time.Minute)
		c.expect("table v", "1|keeper|keeper|9MB|Asia/Tokyo")
		c.expect(failure, "NULL|NULL")
	})
}

func TestBackgroundFailureLastsUntilARefresh(t *testing.T) {
	inBubble(t, func(_ *testing.T, _ *database, c client) {
		c.must(scheduledView + "; create unique index on v (k); insert into t values (1)")
		const failed = "select last_error like '%unique%', now() - last_error_at from barge.matviews"
		pass(150 * time.Second)
		c.expect(failed, "t|00:00:30")
		c.must("delete from t; refresh materialized view v")
		c.expect(failed, "NULL|NULL")
	})
}

func TestBackgroundCanBeInterrupted(t *testing.T) {
	inBubble(t, func(t *testing.T, _ *database, c client) {
		c.must(slowView)
		for signal, message := range map[string]string{"cancel": "canceling statement due to user request", "terminate": "terminating connection due to administrator command"} {
			pass(time.Minute)
			c.expect("select query, state, pg_"+signal+"_backend(pid)"+refreshWorkers, "CALL barge.refresh_stale('public.slow')|active|t")
			pass(0)
			c.expect("select last_error from barge.matviews", message)
		}
		for _, sql := range []string{"alter materialized view slow rename to slower", "create database other template postgres"} {
			pass(time.Minute)
			c.expect("select count(*)"+refreshWorkers, "1")
			began := time.Now()
			if c.must(sql); time.Since(began) > 10*time.Millisecond {
				t.Errorf("%s has waited for %v", sql, time.Since(began))
			}
			c.must("alter materialized view slower reset (refresh_interval); delete from nap; refresh materialized view slower")
			c.must("alter materialized view slower set (refresh_interval = '1 min'); insert into nap values (20)")
		}
		pass(0)
		began := time.Now()
		for _, sql := range []string{"alter database other rename to renamed", "drop database renamed"} {
			c.expect("select count(*)"+refreshWorkers+" and datname <> 'postgres'", "1")
			c.must(sql)
			pass(time.Second)
		}
		if c.expect("select count(*)"+refreshWorkers, "0"); time.Since(began) != 2*time.Second {
			t.Errorf("renaming and dropping have taken %v", time.Since(began))
		}
	})
}

func TestClosingEndsTheBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		config{method: "heap", volatile: true}.during(t, nil, func(db *database) {
			c := db.connect(t)
			c.must(slowView)
			pass(time.Minute)
			c.expect("select count(*)"+refreshWorkers, "1")
		})
		if waited := time.Since(began) - time.Minute; waited != 0 {
			t.Errorf("closing has waited for %v", waited)
		}
	})
}

func TestBackgroundIsNotHeldUpByOneView(t *testing.T) {
	inBubble(t, func(t *testing.T, db *database, c client) {
		c.must(slowView + "; create materialized view locked with (refresh_interval = '1 min') as select 1 with no data;" + scheduledView + "; insert into t values (2)")
		holder := db.connect(t)
		holder.must("begin; drop materialized view locked")
		pass(time.Minute)
		c.expect("select count(*) from v", "2")
		const failures = "select matviewname, last_error from barge.matviews where last_error is not null"
		pass(time.Second)
		c.expect(failures, "")
		pass(15 * time.Second)
		c.expect(failures, "locked|canceling statement due to lock timeout")
	})
}

func TestBackgroundIsNoPartOfADeadlock(t *testing.T) {
	inBubble(t, func(_ *testing.T, _ *database, c client) {
		c.must(scheduledView + "; insert into t values (2)")
		c.must("begin; truncate t")
		pass(time.Minute)
		c.expect("select wait_event_type"+refreshWorkers, "Lock")
		c.must("refresh materialized view v; commit")
		pass(0)
		c.expect("select stale, rows, last_error from barge.matviews", "f|0|NULL")
	})
}

func TestBackgroundWaitsForARestore(t *testing.T) {
	inBubble(t, func(_ *testing.T, _ *database, c client) {
		c.must("set check_function_bodies = false;" + scheduledView + " with no data")
		pass(time.Hour)
		c.expectError("table v", "55000")
		c.must("refresh materialized view v; insert into t values (2)")
		pass(2 * time.Minute)
		c.expect("select count(*) from v", "2")
	})
}

func TestBackgroundNeedsNoConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fs, how := vfs.NewMem(), config{method: "heap"}
		how.during(t, fs, func(db *database) {
			db.connect(t).must("create database other")
			db.use(t, "other").must(scheduledView + "; insert into t values (2)")
		})
		pass(time.Hour)

		var image *engine.Image
		var err error
		how.during(t, fs, func(db *database) {
			pass(0)
			c := db.use(t, "other")
			c.expect("select count(*) from v", "2")
			c.must("insert into t values (3)")
			db.server.Close()
			if image, err = db.engine.Freeze(); err != nil {
				t.Fatal(err)
			}
		})

		clone := new(database)
		if clone.engine, err = engine.Open(engine.Options{Base: image}); err != nil {
			t.Fatal(err)
		}
		if clone.server, err = pgwire.NewServer(clone.engine, pgwire.Config{}); err != nil {
			t.Fatal(err)
		}
		defer clone.finish(t)
		pass(time.Minute)
		clone.use(t, "other").expect("select count(*) from v", "3")
	})
}
