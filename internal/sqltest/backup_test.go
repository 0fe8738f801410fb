package sqltest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/storage/vfs"
)

// backUp copies the database to where config.open looks for one on another disk.
func (db *database) backUp(ctx context.Context, to vfs.FS) error {
	return engine.Backup{Dir: "db", FS: to}.Save(ctx, db.engine.SendBackup)
}

// restored calls f on the copy that is left after a power cut, and then checks it.
func (c config) restored(t *testing.T, to *vfs.Sim, f func(client)) {
	t.Helper()
	db, err := c.open(to.Crash())
	if err != nil {
		t.Fatal(err)
	}
	defer db.finish(t)
	f(db.connect(t))
}

func isRead(op vfs.Op, dir string) bool {
	return op.Kind == vfs.OpRead && strings.Contains(op.Name, dir)
}

// failCheckpoint fails as a full disk would, which leaves the backup a log to copy.
func failCheckpoint(op vfs.Op) error {
	if op.Kind == vfs.OpOpen && strings.Contains(op.Name, "checkpoint.") {
		return syscall.ENOSPC
	}
	return nil
}

// backUpAround takes a backup, and calls meanwhile when that is about to read from a
// directory. A replayed one is denied its checkpoint, and so has much of its contents in the log.
func (db *database) backUpAround(t *testing.T, disk, to *vfs.Sim, replayed bool, dir string, meanwhile func()) error {
	var started, called, denied atomic.Bool
	disk.InterceptAll(func(op vfs.Op) error {
		switch {
		case replayed && !started.Load() && failCheckpoint(op) != nil && !denied.Swap(true):
			return syscall.ENOSPC
		case isRead(op, "checkpoint."):
			started.Store(true)
		case started.Load() && isRead(op, dir) && !called.Swap(true):
			meanwhile()
		}
		return nil
	})
	defer disk.InterceptAll(nil)
	defer func() {
		if !called.Load() {
			t.Errorf("the backup read nothing from %s", dir)
		}
	}()
	return db.backUp(t.Context(), to)
}

// Each kind of work is half done before a backup, and the rest is done and written out
// in the middle of it: while it surveys the log, or when it has begun to copy the files.
func TestBackupIgnoresWhatFollowsItsStart(t *testing.T) {
	for i, name := range slices.Sorted(maps.Keys(powerCuts)) {
		if testing.Short() && name != "vacuum" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, method, replayed := powerCuts[name], methods[i%2], i%3 == 0
			c, disk, to := config{method: method, catalog: method, tiny: true, manual: true}, vfs.NewSim(0), vfs.NewSim(uint64(i))
			db := c.start(t, disk)
			conn := db.connect(t)
			run := func(steps []string) {
				for _, sql := range steps {
					if _, err := conn.run(sql, loadedCSV); err != nil {
						t.Errorf("%s: %v", sql, err)
					}
				}
			}
			half, dir := (len(p.steps)-1)/2, "data/"
			run(slices.Concat(p.setup, p.steps[:half]))
			if replayed {
				dir = "log/"
			}
			want := p.state(conn)
			err := db.backUpAround(t, disk, to, replayed, dir, func() { run(slices.Concat(p.steps[half:], []string{"VACUUM", "CHECKPOINT"})) })
			if err != nil {
				t.Fatal(err)
			}
			if p.state(conn) == want {
				t.Error("nothing changed during the backup")
			}
			c.restored(t, to, func(conn client) {
				if got := p.state(conn); got != want {
					t.Errorf("the copy has %q, want %q", got, want)
				}
				if p.resume != nil {
					p.resume(conn)
				}
			})
		})
	}
}

// Pages that bypassed the log are cut off, written directly again, changed and torn.
func TestBackupOutlastsTheReuseOfItsPages(t *testing.T) {
	for _, dir := range []string{"log/", "data/"} {
		c, disk, to := config{method: "heap", tiny: true, manual: true}, vfs.NewSim(0), vfs.NewSim(0)
		db := c.start(t, disk)
		conn, loader := db.connect(t), db.connect(t)
		const load = "INSERT INTO %s SELECT g, repeat('%s', 500) FROM generate_series(1, 600) g;"
		conn.must("CREATE TABLE cut (n int, note text); CREATE TABLE torn (LIKE cut); CREATE TABLE late (LIKE cut); CREATE TABLE gone (LIKE cut)")
		conn.must(fmt.Sprintf(load+load+load, "cut", "a", "torn", "a", "gone", "a"))
		loader.must("BEGIN; " + fmt.Sprintf(load, "late", "a"))
		err := db.backUpAround(t, disk, to, dir == "log/", dir, func() {
			loader.must("COMMIT")
			for _, sql := range []string{"DELETE FROM cut", "VACUUM cut", fmt.Sprintf(load, "cut", "b"), "DROP TABLE gone", "CHECKPOINT", "DELETE FROM torn"} {
				conn.must(sql)
			}
			disk.Intercept(func(op vfs.Op) error {
				if op.Kind == vfs.OpWrite && strings.Contains(op.Name, "data/") {
					return syscall.ENOSPC
				}
				return nil
			})
			if _, err := conn.run("CHECKPOINT", ""); err == nil {
				t.Error("no page was torn")
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		c.restored(t, to, func(conn client) {
			conn.expect("SELECT count(*), max(left(note, 1)) FROM (TABLE cut UNION ALL TABLE torn UNION ALL TABLE gone UNION ALL TABLE late) s", "1800|a")
		})
	}
}

// Every transaction keeps the sum of the accounts and the loaded rows at zero, and counts itself.
func TestBackupsUnderLoad(t *testing.T) {
	const writers, backers = 3, 2
	rounds := 3
	if testing.Short() {
		rounds = 1
	}
	c := config{method: "hybrid", tiny: true}
	db := c.start(t, vfs.NewMem())
	db.connect(t).must(`CREATE TABLE accounts (id int PRIMARY KEY, balance int, commits int) USING heap;
		INSERT INTO accounts SELECT g, 0, 0 FROM generate_series(0, 2) g;
		CREATE TABLE loaded0 (n int, note text) USING heap; CREATE TABLE loaded1 (LIKE loaded0); CREATE TABLE loaded2 (LIKE loaded0);
		CREATE INDEX ON loaded0 (note); CREATE VIEW loaded AS TABLE loaded0 UNION ALL TABLE loaded1 UNION ALL TABLE loaded2`)
	var acknowledged atomic.Int64
	var stop atomic.Bool
	var writing, backing sync.WaitGroup
	progress := make(chan struct{})
	for w := range writers {
		conn := db.connect(t)
		named := strings.NewReplacer("$t", fmt.Sprint("loaded", w), "$w", fmt.Sprint(w))
		const settle = "; UPDATE accounts SET balance = -(SELECT count(*) FROM $t), commits = commits + 1 WHERE id = $w"
		const load = "INSERT INTO $t SELECT 1, md5(g::text) FROM generate_series(1, 200) g" + settle
		steps := []string{load, load, "DELETE FROM $t WHERE note > '3'" + settle, "VACUUM $t", load, "CHECKPOINT", "TRUNCATE $t" + settle}
		writing.Go(func() {
			for i := 0; !stop.Load(); i++ {
				sql := named.Replace(steps[i%len(steps)])
				if _, err := conn.run(sql, ""); err != nil {
					t.Errorf("%s: %v", sql, err)
				} else if strings.Contains(sql, "commits") {
					acknowledged.Add(1)
				}
				<-progress
			}
		})
	}
	type taken struct {
		to      *vfs.Sim
		atLeast int64
	}
	copies := make(chan taken, backers*rounds)
	for range backers {
		backing.Go(func() {
			for range rounds {
				b := taken{vfs.NewSim(0), acknowledged.Load()}
				// The writers keep pace with the backups, however fast the machine is.
				b.to.Intercept(func(op vfs.Op) error {
					if op.Kind == vfs.OpCreate {
						progress <- struct{}{}
					}
					return nil
				})
				if err := db.backUp(t.Context(), b.to); err != nil {
					t.Error(err)
					return
				}
				copies <- b
			}
		})
	}
	backing.Wait()
	stop.Store(true)
	close(progress)
	writing.Wait()
	close(copies)
	for b := range copies {
		c.restored(t, b.to, func(conn client) {
			conn.expect("SELECT (SELECT sum(balance) FROM accounts) + (SELECT count(*) FROM loaded)", "0")
			if commits, _ := strconv.ParseInt(conn.must("SELECT sum(commits) FROM accounts"), 10, 64); commits < b.atLeast {
				t.Errorf("the copy has %d commits of the %d before it", commits, b.atLeast)
			}
		})
	}
}

// The disk is full, and has so many files that the checkpoint leaves most to the manifest.
func TestBackupOfAFullDisk(t *testing.T) {
	disk, to := vfs.NewSim(0), vfs.NewSim(0)
	db := backupConfig.start(t, disk)
	conn := db.connect(t)
	conn.must(createKept + "; DO $$ BEGIN FOR i IN 1..260 LOOP EXECUTE format('CREATE SEQUENCE s%s START %1$s', i); END LOOP; END $$")
	conn.must("CHECKPOINT")
	if !slices.ContainsFunc(namesIn(t, disk, "db"), func(name string) bool { return strings.HasPrefix(name, "manifest") }) {
		t.Error("there is no manifest")
	}
	disk.SetCapacity(disk.Used())
	defer disk.SetCapacity(vfs.Unlimited)
	rows := 300
	for ; ; rows += 2 {
		if _, err := conn.run("INSERT INTO kept VALUES (1, repeat('a', 1900)), (2, repeat('b', 1900))", ""); err != nil {
			if codeOf(err) != "53100" {
				t.Fatal(err)
			}
			break
		}
	}
	if err := db.backUp(t.Context(), to); err != nil {
		t.Fatal(err)
	}
	backupConfig.restored(t, to, func(conn client) { conn.expect("SELECT count(*), nextval('s260') FROM kept", fmt.Sprint(rows, "|260")) })
}
