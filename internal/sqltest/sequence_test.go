package sqltest

import (
	"context"
	"strconv"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
)

var sequenceConfig = config{method: "hybrid", catalog: "heap", manual: true}

// onSequenceDisk opens a database that is closed, cleanly or not, when use returns.
func onSequenceDisk(t *testing.T, disk *vfs.Sim, use func(*database)) {
	t.Helper()
	db, err := sequenceConfig.open(disk)
	if err != nil {
		t.Fatal(err)
	}
	defer db.close() // it fails once the power is off
	use(db)
}

func TestSequenceValuesNeverRecurAfterACrash(t *testing.T) {
	const next = "SELECT nextval('s')"
	for name, draw := range map[string]func(a, b client) string{
		"without a write": func(a, _ client) string { return a.must(next) },
		"from another's lease": func(a, b client) string {
			b.must("BEGIN; " + next)
			return a.must(next)
		},
		"beside a temporary write": func(a, _ client) string {
			a.must("CREATE TEMP TABLE t (n bigint)")
			a.must("INSERT INTO t SELECT nextval('s') FROM generate_series(1, 100)")
			return a.must("SELECT max(n) FROM t")
		},
		"after a checkpoint": func(a, _ client) string {
			a.must(next)
			a.must("CHECKPOINT")
			return a.must(next)
		},
		"set": func(a, _ client) string { return a.must("SELECT setval('s', nextval('s') + 1000)") },
	} {
		t.Run(name, func(t *testing.T) {
			disk, used := vfs.NewSim(1), 0
			onSequenceDisk(t, disk, func(db *database) { db.connect(t).must("CREATE SEQUENCE s") })
			for range 4 {
				onSequenceDisk(t, disk, func(db *database) {
					a := db.connect(t)
					if last, _ := strconv.Atoi(a.must("SELECT last_value FROM s")); last < used || last > used+33 {
						t.Fatalf("the sequence is at %d after %d was used", last, used)
					}
					used, _ = strconv.Atoi(draw(a, db.connect(t)))
					disk = disk.Crash()
				})
			}
			if used < 4 {
				t.Errorf("the last value was %d", used)
			}
		})
	}
}

func TestCleanRestartLeavesNoGapInASequence(t *testing.T) {
	disk := vfs.NewSim(1)
	onSequenceDisk(t, disk, func(db *database) { db.connect(t).must("CREATE SEQUENCE s START 5") })
	for _, want := range []string{"5", "6", "7"} {
		onSequenceDisk(t, disk, func(db *database) { db.connect(t).expect("SELECT nextval('s')", want) })
	}
}

func TestAlterSequenceWaitsForItsUsers(t *testing.T) {
	db := sequenceConfig.start(t, vfs.NewMem())
	a, b := db.connect(t), db.connect(t)
	a.must("CREATE SEQUENCE s")
	a.must("BEGIN")
	a.expect("SELECT nextval('s')", "1")
	b.expect("SELECT nextval('s')", "2")
	b.must("BEGIN")
	altered := db.blocked(b, "ALTER SEQUENCE s RESTART 50")
	a.expect("SELECT currval('s')", "1")
	a.must("COMMIT")
	if code := altered(); code != succeeded {
		t.Fatal(code)
	}
	a.expect("SELECT last_value FROM s", "2")
	drawn := db.blocked(a, "CREATE TABLE t AS SELECT nextval('s')")
	b.must("COMMIT")
	if code := drawn(); code != succeeded {
		t.Fatal(code)
	}
	a.expect("TABLE t", "50")
}

func TestConcurrentDrawsAreDistinct(t *testing.T) {
	db := sequenceConfig.start(t, vfs.NewMem())
	clients := []client{db.connect(t), db.connect(t), db.connect(t), db.connect(t)}
	clients[0].must("CREATE TABLE t (id serial, n int)")
	err := work.Parallel(t.Context(), len(clients), func(_ context.Context, i int) (err error) {
		for n := 1; n <= 40 && err == nil; n++ {
			_, err = clients[i].run("INSERT INTO t (n) SELECT generate_series(1, "+strconv.Itoa(n)+")", "")
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	clients[0].expect("SELECT count(DISTINCT id), max(id) FROM t", "3280|3280")
}

func TestOversizedBatchLeavesNoGapInASequence(t *testing.T) {
	c := sequenceConfig.start(t, vfs.NewMem()).connect(t)
	c.must("CREATE TABLE t (id serial, n int)")
	c.must("INSERT INTO t (n) SELECT length(repeat('x', 1000000 + g)) FROM generate_series(1, 40) g")
	c.expect("SELECT min(id), max(id) FROM t", "1|40")
}
