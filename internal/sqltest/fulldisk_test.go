package sqltest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

var fullDisks = flag.Int("full-disks", 8, "how many times TestFullDisk fills a disk")

// crampedDB is a database on a small disk, with the contents that its tables must have.
type crampedDB struct {
	client
	config config
	sim    *vfs.Sim
	db     *database
	rand   *rand.Rand
	nextID int
	// rows counts those of each table, and bumps how often column n of all rows in small has risen.
	rows  map[string]int
	bumps int
}

func newCrampedDB(t *testing.T, c config, seed uint64) *crampedDB {
	d := &crampedDB{config: c, sim: vfs.NewSim(seed), rand: rand.New(rand.NewPCG(seed, 0)), rows: map[string]int{}}
	d.t = t
	d.open()
	t.Cleanup(func() { d.db.finish(t) })
	return d
}

func (d *crampedDB) open() {
	d.t.Helper()
	db, err := d.config.open(d.sim)
	if err != nil {
		d.t.Fatal(err)
	}
	d.db, d.client = db, db.connect(d.t)
}

// fill has another program take whatever room is left.
func (d *crampedDB) fill() { d.sim.SetCapacity(d.sim.Used()) }

// try reports whether a statement had room. It must fail for no other reason.
func (d *crampedDB) try(sql string) bool {
	d.t.Helper()
	_, err := d.run(sql, "")
	if err != nil && codeOf(err) != "53100" {
		d.t.Fatalf("%s: %v", sql, err)
	}
	return err == nil
}

// newRows returns a query for rows with new ids, whose text does not compress.
func (d *crampedDB) newRows(n, hashes int) string {
	d.nextID += n
	return fmt.Sprintf("SELECT i AS id, (SELECT string_agg(md5(i || '.' || j), '') FROM generate_series(1, %d) j) AS body FROM generate_series(%d, %d) i",
		hashes, d.nextID-n, d.nextID-1)
}

func (d *crampedDB) insert(table string, n, hashes int) bool {
	d.t.Helper()
	ok := d.try("INSERT INTO " + table + " " + d.newRows(n, hashes))
	if ok {
		d.rows[table] += n
	}
	return ok
}

// step does one piece of mixed work, and reports whether it all had room.
func (d *crampedDB) step() (ok bool) {
	switch d.rand.IntN(10) {
	case 0:
		return d.insert("indexed", 1+d.rand.IntN(2), 1)
	case 1:
		return d.insert("indexed", 600, 8)
	case 2:
		return d.insert("plain", 300, 20)
	case 3:
		return d.insert("plain", 3, 400)
	case 4:
		if ok = d.try("UPDATE small SET n = n + 1"); ok {
			d.bumps++
		}
	case 5:
		name := "made" + strconv.Itoa(d.nextID)
		if ok = d.try("CREATE TABLE " + name + " AS " + d.newRows(200, 4)); ok {
			d.rows[name] = 200
		}
	case 6:
		return d.try("DELETE FROM churn; INSERT INTO churn (body) SELECT md5(i::text) FROM generate_series(1, 200) i") && d.try("VACUUM churn")
	case 7:
		return d.try("REFRESH MATERIALIZED VIEW total")
	case 8:
		return d.try("CHECKPOINT")
	default:
		return d.block()
	}
	return ok
}

// block goes on after a savepoint whatever became of the load there, which it rolls back.
func (d *crampedDB) block() bool {
	before := maps.Clone(d.rows)
	d.must("BEGIN")
	ok := d.insert("plain", 2, 1)
	if ok {
		d.must("SAVEPOINT s")
		ok = d.try("INSERT INTO plain " + d.newRows(400, 20))
		d.must("ROLLBACK TO s")
		d.must("COMMIT")
		return ok
	}
	d.must("ROLLBACK")
	d.rows = before
	return false
}

func (d *crampedDB) verify() {
	d.t.Helper()
	c := d.db.connect(d.t)
	defer c.Close(d.t.Context())
	for table, n := range d.rows {
		c.expect("SELECT count(*), count(*) FILTER (WHERE left(body, 32) = md5(id || '.1')) FROM "+table, fmt.Sprint(n, "|", n))
	}
	c.expect("SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'", strconv.Itoa(len(d.rows)+2))
	c.expect("SELECT sum(n) FROM small", strconv.Itoa(20*d.bumps))
	if c.must("SELECT stale FROM barge.matviews") == "f" {
		c.expect("TABLE total", strconv.Itoa(20*d.bumps))
	}
	if err := d.db.engine.Check(d.t.Context()); err != nil {
		d.t.Fatal(err)
	}
}

// restart leaves the disk with no more room than it had.
func (d *crampedDB) restart(how int) {
	d.t.Helper()
	next := d.sim
	switch how {
	case 0:
		next = d.sim.Crash()
	case 1:
		next = d.sim.Restart()
	}
	if err := d.db.close(); err != nil && next == d.sim {
		d.t.Fatalf("closing on a full disk: %v", err)
	}
	d.sim = next
	d.fill()
	d.open()
}

func (d *crampedDB) create() {
	d.must(`CREATE TABLE indexed (id int PRIMARY KEY, body text); CREATE TABLE plain (id int, body text);
		CREATE TABLE spare (id int PRIMARY KEY, body text); CREATE TABLE churn (id serial PRIMARY KEY, body text);
		CREATE TABLE small AS SELECT 0 AS n FROM generate_series(1, 20);
		CREATE MATERIALIZED VIEW total AS SELECT sum(n) FROM small`)
	d.rows["indexed"], d.rows["plain"] = 0, 0
	d.insert("spare", 100, 10)
}

func TestFullDisk(t *testing.T) {
	rounds := *fullDisks
	if testing.Short() {
		rounds = 2
	}
	for seed := range rounds {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			d := newCrampedDB(t, config{method: methods[seed%2], tiny: seed/2%2 == 0, manual: seed/4%2 == 0, workers: 1 + seed/8%2}, uint64(seed))
			d.create()
			d.sim.SetCapacity(d.sim.Used() + d.rand.Int64N(1<<20))
			for refusals := 0; refusals < 6; {
				if !d.step() {
					refusals++
				}
			}
			d.fill()
			d.try("VACUUM")
			d.verify()
			d.restart(d.rand.IntN(3))
			d.verify()
			d.step()
			if d.fill(); d.rand.IntN(2) == 0 {
				d.must("DROP TABLE spare")
				delete(d.rows, "spare")
			} else {
				d.must("TRUNCATE spare")
				d.rows["spare"] = 0
			}
			if d.rand.IntN(2) == 0 {
				d.restart(0)
			}
			d.sim.SetCapacity(vfs.Unlimited)
			for range 4 {
				if !d.step() {
					t.Fatal("a write was refused though there is room again")
				}
			}
			d.must("VACUUM")
			d.verify()
		})
	}
}

func TestFailedLoadLeavesNoSpaceBehind(t *testing.T) {
	const room = 2 << 20
	for _, method := range methods {
		d := newCrampedDB(t, config{method: method, tiny: true, manual: true}, 1)
		d.create()
		d.insert("indexed", 10, 20)
		before := d.sim.Used()
		d.sim.SetCapacity(before + room)
		d.expectError("INSERT INTO indexed SELECT -i, repeat(md5(i::text), 40) FROM generate_series(1, 1000000) i", "53100")
		for _, then := range []string{"SELECT 1", "VACUUM"} {
			d.must(then)
			if left := d.sim.Used() - before; left > room/4 {
				t.Errorf("%s: %d bytes are still taken after %s", method, left, then)
			}
			// The index has entries for the lost rows, which must not come to lead to these.
			if !d.insert("indexed", 2, 20) || !d.insert("indexed", 50, 20) {
				t.Errorf("%s: no room after %s", method, then)
			}
			d.verify()
		}
		d.must("DELETE FROM indexed")
		d.must("VACUUM")
		d.expect("SELECT pg_relation_size('indexed') <= 8192", "t")
		d.rows["indexed"] = 0
		d.restart(0)
		d.verify()
	}
}

// The log must not keep the room that a checkpoint needs to get rid of it.
func TestDroppingATableMakesRoom(t *testing.T) {
	d := newCrampedDB(t, config{method: "hybrid", manual: true}, 1)
	d.create()
	d.sim.SetCapacity(d.sim.Used() + 2<<20)
	for range 2 {
		for refusals := 0; refusals < 2; {
			if refusals++; d.insert("plain", 100, 20) {
				refusals = 0
			}
		}
		if d.rows["plain"] < 2000 {
			t.Errorf("the disk was full after %d rows", d.rows["plain"])
		}
		d.must("DROP TABLE plain")
		d.must("CREATE TABLE plain (id int, body text)")
		d.rows["plain"] = 0
	}
	d.verify()
}

func TestSpillingOnAFullDisk(t *testing.T) {
	d := newCrampedDB(t, config{method: "hybrid", memory: 8 << 20}, 1)
	d.fill()
	const query = "SELECT count(*) FROM (SELECT repeat('x', 1000) || i FROM generate_series(1, 12000) i ORDER BY 1 OFFSET 1) s"
	d.expectError(query, "53100")
	d.sim.SetCapacity(vfs.Unlimited)
	d.expect(query, "11999")
}
