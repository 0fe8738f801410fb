package sqltest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/storage/vfs"
)

func TestViolationsAreDescribed(t *testing.T) {
	const setup = `create table p (id int primary key, "Mail" text, n int not null check (n > 0));
		create unique index p_mail on p (lower("Mail"), "Mail");
		create table c (p int references p);
		create table r (p int references p on delete restrict);
		insert into p values (1, 'A', 1), (2, 'B', 1);
		insert into c values (1);
		insert into r values (2)`
	// Each has the statement, then the message, detail, table, column and constraint.
	cases := [][2]string{
		{`insert into p values (3, 'x' || repeat('é', 40), null)`, `null value in column "n" of relation "p" violates not-null constraint|Failing row contains (3, x` + strings.Repeat("é", 31) + `..., null).|p|n|`},
		{`update p set n = 0 where id = 2`, `new row for relation "p" violates check constraint "p_n_check"|Failing row contains (2, B, 0).|p||p_n_check`},
		{`insert into p values (1, 'C', 1)`, `duplicate key value violates unique constraint "p_pkey"|Key (id)=(1) already exists.|p||p_pkey`},
		{`insert into p values (3, 'A', 1)`, `duplicate key value violates unique constraint "p_mail"|Key (lower("Mail"), "Mail")=(a, A) already exists.|p||p_mail`},
		{`create unique index p_n on p (n)`, `could not create unique index "p_n"|Key (n)=(1) is duplicated.|p||p_n`},
		{`insert into c values (1), (9), (8)`, `insert or update on table "c" violates foreign key constraint "c_p_fkey"|Key (p)=(9) is not present in table "p".|c||c_p_fkey`},
		{`delete from p where id = 1`, `update or delete on table "p" violates foreign key constraint "c_p_fkey" on table "c"|Key (id)=(1) is still referenced from table "c".|c||c_p_fkey`},
		{`delete from p where id = 2`, `update or delete on table "p" violates RESTRICT setting of foreign key constraint "r_p_fkey" on table "r"|Key (id)=(2) is referenced from table "r".|r||r_p_fkey`},
	}
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must(setup)
		for _, tc := range cases {
			_, err := c.run(tc[0], "")
			e, ok := errors.AsType[*pgconn.PgError](err)
			if !ok {
				t.Fatalf("%s: got %v", tc[0], err)
			}
			if got := strings.Join([]string{e.Message, e.Detail, e.TableName, e.ColumnName, e.ConstraintName}, "|"); got != tc[1] || e.SchemaName != "public" {
				t.Errorf("%s:\n got %s in %q\nwant %s", tc[0], got, e.SchemaName, tc[1])
			}
		}
	})
}

// contend has some connections run statements at once, which may fail only with the
// given SQLSTATEs.
func (db *database) contend(t *testing.T, steps int, next func(r *rand.Rand, step int) string, allowed ...string) {
	const connections = 4
	seed := rand.Uint64()
	t.Log("seed", seed)
	var wg sync.WaitGroup
	for i := range uint64(connections) {
		c, r := db.connect(t), rand.New(rand.NewPCG(seed, i))
		wg.Go(func() {
			for step := range steps {
				sql := next(r, step)
				if _, err := c.run(sql, ""); err != nil && !slices.Contains(allowed, codeOf(err)) {
					t.Errorf("%s: %v", sql, err)
					return
				}
			}
		})
	}
	wg.Wait()
}

func TestOrderedUpsertsNeverDeadlockOrLoseACount(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must("create table t (k int primary key, n int)")
		db.contend(t, 40, func(_ *rand.Rand, step int) string {
			return fmt.Sprintf("insert into t select generate_series(%d, %d), 1 on conflict (k) do update set n = t.n + 1", step*50, step*50+99)
		})
		c.expect("select count(*), sum(n), min(n), max(n) from t", "2050|16000|4|8")
	})
}

func TestRacesOverTwoArbitersLeaveNoDuplicate(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must("create table t (a int unique, b int unique)")
		db.contend(t, 150, func(r *rand.Rand, step int) string {
			if r.IntN(4) == 0 {
				return fmt.Sprintf("delete from t where a = %d", step/4+r.IntN(3))
			}
			return fmt.Sprintf("insert into t values (%d, %d) on conflict do nothing", step/4+r.IntN(3), step/4+r.IntN(3))
		}, "40P01")
		c.expect("select count(*) - count(distinct a), count(*) - count(distinct b) from t", "0|0")
	})
}

func TestOrderedUpdatesNeverDeadlock(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must("create table t (k int primary key, n int); insert into t select generate_series(1, 20), 0")
		db.contend(t, 100, func(r *rand.Rand, _ int) string {
			k := r.IntN(10)
			return fmt.Sprintf("select from t where k > %d order by k for update; update t set n = n + 1 where k > %[1]d and k <= %[1]d + 10", k)
		})
		c.expect("select sum(n) from t", "4000")
	})
}

func TestNoRaceLeavesAnOrphan(t *testing.T) {
	for _, action := range []string{"no action", "cascade"} {
		t.Run(action, func(t *testing.T) {
			onBothMethods(t, func(t *testing.T, db *database) {
				c := db.connect(t)
				c.must(fmt.Sprintf("create table p (k int primary key, v int); create table c (k int references p on delete %s on update %[1]s)", action))
				statements := []string{
					"insert into p values (%d, 0) on conflict do nothing", "insert into c values (%d)", "insert into c values (%d); select 1",
					"update p set v = v + 1 where k = %d", "delete from p where k = %d", "update p set v = 0 where k = %d; delete from p where k = %[1]d",
					"update p set k = -k where k = %d", "update c set k = k + 1 where k = %d",
				}
				db.contend(t, 300, func(r *rand.Rand, step int) string {
					level := []string{"read committed", "repeatable read"}[r.IntN(2)]
					return "set transaction isolation level " + level + "; " + fmt.Sprintf(statements[r.IntN(len(statements))], step/8+r.IntN(2))
				}, "23503", "23505", "40001", "40P01")
				c.expect("select count(*) from c where not exists (select from p where p.k = c.k)", "0")
			})
		})
	}
}

// The check at the end of the test compares each index with its table.
func TestIndexesBuiltBesideWritersAreComplete(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must("create table t (k int primary key, u int, v int); insert into t select g, g, 0 from generate_series(1, 5000) g")
		var fresh atomic.Int64
		fresh.Store(5000)
		var wg sync.WaitGroup
		wg.Go(func() {
			db.contend(t, 200, func(r *rand.Rand, _ int) string {
				return fmt.Sprintf([]string{
					"update t set u = %d where k = %d", "update t set v = %d where k = %d", "insert into t values (%d, %[1]d, %d)",
					"with old as (delete from t where k = %[2]d returning u) insert into t select %[1]d, u, 0 from old",
				}[r.IntN(4)], fresh.Add(1), r.IntN(200))
			})
		})
		for _, sql := range []string{"create unique index concurrently on t (u)", "create index concurrently on t (v)", "reindex index t_u_idx"} {
			if _, err := c.run(sql, ""); err != nil {
				t.Errorf("%s: %v", sql, err)
			}
		}
		wg.Wait()
	})
}

func TestLoadsWithMoreKeysThanAreRemembered(t *testing.T) {
	if testing.Short() {
		t.Skip("it loads a million rows")
	}
	db := config{method: "hybrid", workers: 1}.start(t, vfs.NewMem())
	c := db.connect(t)
	c.must("create table p (k int primary key); insert into p select generate_series(1, 280000)")
	c.must("create table c (k int references p deferrable)")
	c.expectError("insert into c select generate_series(0, 280000)", "23503")
	c.must("set constraints all deferred; insert into c select generate_series(0, 280000); insert into p values (0)")
	c.expectError("create table q (k int primary key); insert into q select k from p where k < 280000; alter table c add foreign key (k) references q", "23503")
}

func TestAStatementCannotChangeRowsThatItsFunctionHasReplaced(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must("create table t (k int); insert into t values (1)")
		c.must("create function reload() returns int language sql as 'truncate t; insert into t values (2); select 1'")
		c.expectError("with r as materialized (select reload() as k) delete from t where k in (select k from r union all select k from r)", "55006")
		c.expect("select k from t", "1")
	})
}
