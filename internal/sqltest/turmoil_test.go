package sqltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

// TestSchemaChangesBesideTraffic moves money between accounts while their table and its
// types change. No commit may be lost, and no snapshot may see another total.
func TestSchemaChangesBesideTraffic(t *testing.T) {
	const rounds, total = 60, "100000"
	changes := []string{
		"ALTER TABLE account ALTER balance TYPE numeric",
		"ALTER TABLE account ALTER balance TYPE bigint, ALTER id TYPE bigint",
		"ALTER TABLE account ADD c$N text DEFAULT 'x'",
		"ALTER TABLE account ADD d$N float8 DEFAULT random(); ALTER TABLE account DROP d$N",
		"BEGIN; ALTER TABLE account ALTER balance TYPE text; ROLLBACK",
		"ALTER TABLE account SET ACCESS METHOD heap",
		"ALTER TABLE account SET ACCESS METHOD hybrid",
		"ALTER TYPE mood ADD VALUE 'm$N'",
		"ALTER TYPE pair ADD ATTRIBUTE f$N int; UPDATE account SET p.f$N = 1 WHERE id % 9 = 0",
		"ALTER TYPE pair ADD ATTRIBUTE f$N int; UPDATE account SET p.f$N = 1 WHERE id % 9 = 0; ALTER TYPE pair DROP ATTRIBUTE f$N",
		"VACUUM account", "CHECKPOINT",
		"CREATE DATABASE d$N",
	}
	onBothMethods(t, func(t *testing.T, db *database) {
		admin := db.connect(t)
		admin.must(`CREATE TYPE mood AS ENUM ('m'); CREATE TYPE pair AS (x int);
			CREATE TABLE account (id int PRIMARY KEY, balance int, moves int, m mood, p pair UNIQUE);
			INSERT INTO account SELECT g, 100, 0, 'm', ROW(g)::pair FROM generate_series(0, 999) g;
			CREATE PROCEDURE move(a int, b int) LANGUAGE plpgsql AS $$ BEGIN
				UPDATE account SET balance = balance - 1, moves = moves + 1, m = enum_last(m) WHERE id = a;
				BEGIN UPDATE account SET balance = 0 WHERE id = b; RAISE 'undo'; EXCEPTION WHEN raise_exception THEN NULL; END;
				UPDATE account SET balance = balance + 1 WHERE id IN (SELECT id FROM account WHERE id = b);
			END $$`)
		var sessions sync.WaitGroup
		var moves atomic.Int64
		session := func(seed uint64, step func(random *rand.Rand, n int) (sql, want string)) {
			c, random := db.connect(t), rand.New(rand.NewPCG(seed, 0))
			sessions.Go(func() {
				for n := range rounds {
					sql, want := step(random, n)
					lines, err := c.run(sql, "")
					switch code := codeOf(err); {
					case code == "40001" || code == "40P01":
						_, _ = c.run("ROLLBACK", "")
					case err != nil || want != "" && !slices.Contains(lines, want):
						t.Errorf("%s: got %q, error %v", sql, lines, err)
						return
					case strings.HasPrefix(sql, "CALL"):
						moves.Add(1)
					}
				}
			})
		}
		for seed := range uint64(2) {
			session(seed, func(random *rand.Rand, n int) (string, string) {
				return strings.ReplaceAll(changes[random.IntN(len(changes))], "$N", fmt.Sprintf("%d_%d", seed, n)), ""
			})
		}
		for seed := range uint64(3) {
			session(seed, func(random *rand.Rand, _ int) (string, string) {
				return fmt.Sprintf("CALL move(%d, %d)", random.IntN(10), random.IntN(10)), ""
			})
		}
		for _, level := range levels {
			session(0, func(*rand.Rand, int) (string, string) {
				return "BEGIN ISOLATION LEVEL " + level.name + `; SELECT 1;
					SELECT sum(a.balance) FROM account a JOIN account b USING (id) WHERE b.m::text LIKE 'm%'; COMMIT`, total
			})
		}
		sessions.Wait()
		admin.expect("SELECT sum(balance), sum(moves) FROM account", fmt.Sprint(total, "|", moves.Load()))
	})
}

// fillingDisk fails the writes to temporary files once it has taken some number.
type fillingDisk struct {
	vfs.FS
	room atomic.Int64
}

type fillingFile struct {
	vfs.File
	disk *fillingDisk
}

func (d *fillingDisk) Create(name string) (vfs.File, error) {
	f, err := d.FS.Create(name)
	if err == nil && strings.HasPrefix(name, "db/temp") {
		f = fillingFile{f, d}
	}
	return f, err
}

func (f fillingFile) WriteAt(b []byte, off int64) (int, error) {
	if f.disk.room.Add(-1) < 0 {
		return 0, pgerr.New(pgerr.DiskFull, "the disk is full")
	}
	return f.File.WriteAt(b, off)
}

// TestSpillsFailAtAnyPoint gives each query ever more room, until it has enough.
func TestSpillsFailAtAnyPoint(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	const ample = 1 << 40
	disk := &fillingDisk{FS: vfs.NewMem()}
	disk.room.Store(ample)
	c := config{method: "hybrid", tiny: true, memory: 2 << 20, workers: 3}.start(t, disk).connect(t)
	c.must(spillTable)
	for _, query := range []string{
		"SELECT a.id FROM t a FULL JOIN t b USING (pad)",
		"SELECT count(DISTINCT pad) FROM t GROUP BY ROLLUP (id)",
		"SELECT length(string_agg(pad, '' ORDER BY pad)) FROM t GROUP BY few",
		"SELECT DISTINCT ON (pad) id FROM t",
		"SELECT length(max(pad) OVER (PARTITION BY few % 2 ORDER BY pad ROWS 9000 PRECEDING)) FROM t",
		"WITH c AS (SELECT * FROM t) SELECT id FROM c WHERE pad IN (SELECT pad FROM c) AND EXISTS (SELECT FROM c WHERE few > 5)",
		"WITH RECURSIVE r AS (SELECT id, pad, 0 AS n FROM t UNION ALL SELECT t.id, t.pad, n + 1 FROM r JOIN t USING (pad) WHERE n < 2) SELECT id FROM r",
		"SELECT (SELECT max(a.id) FROM t a JOIN t b USING (pad) WHERE a.few = g) FROM generate_series(1, 4) g",
	} {
		query = "SELECT count(*), sum(n) FROM (" + query + ") q (n)"
		disk.room.Store(ample)
		want := c.must(query)
		writes := ample - disk.room.Load()
		for part := range int64(6) {
			disk.room.Store(writes * part / 6)
			if got, err := c.run(query, ""); codeOf(err) != "53100" && (err != nil || got[1] != want) {
				t.Errorf("%s, with room for %d sixths: got %q, error %v, want %s", query, part, got, err, want)
			}
			if names, err := disk.List("db/temp"); err != nil || len(names) != 0 {
				t.Fatalf("%s leaves the files %v (error: %v)", query, names, err)
			}
		}
	}
	disk.room.Store(ample)
}
