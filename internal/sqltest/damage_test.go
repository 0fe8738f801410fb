package sqltest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/storage/page"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Each of the mishaps returns new contents for a file, or nil to remove it.
var mishaps = []struct {
	name  string
	apply func(data, another []byte) []byte
}{
	{"flipped", func(data, _ []byte) []byte {
		for i := 0; i < len(data); i += 50 {
			data[i] ^= 0x10
		}
		return data
	}},
	{"zeroed", func(data, _ []byte) []byte { return make([]byte, len(data)) }},
	{"cut short", func(data, _ []byte) []byte { return data[:min(len(data)/2, 100)] }},
	{"swapped", func(_, another []byte) []byte { return another }},
	{"missing", func(_, _ []byte) []byte { return nil }},
}

func TestDamageIsContained(t *testing.T) {
	const refresh = `REFRESH MATERIALIZED VIEW totals`
	cases := []struct{ owner, fails, remedy string }{
		{`table "public.items"`, `SELECT sum(weight) FROM items`, `DROP TABLE items CASCADE`},
		{`table "public.items"`, `VACUUM FULL items`, `TRUNCATE items; ` + refresh},
		{`table "public.notes"`, `SELECT md5(body) FROM notes`, `TRUNCATE notes; INSERT INTO notes VALUES (1, noise(1, 200))`},
		{`index "public.items_pkey"`, `SELECT * FROM items WHERE id = 7`, `REINDEX TABLE items`},
		{`index "public.items_pkey"`, `INSERT INTO items VALUES (7)`, `REINDEX INDEX CONCURRENTLY items_pkey`},
		{`index "public.items_pkey"`, `DELETE FROM items WHERE id = 7`, `ALTER TABLE items DROP CONSTRAINT items_pkey`},
		{`materialized view "public.totals"`, `TABLE totals`, refresh},
		{`materialized view "public.totals"`, ``, refresh + ` WITH NO DATA; ` + refresh},
		{`state table`, ``, refresh},
		{`sequence "public.tickets"`, `SELECT nextval('tickets')`, `DROP SEQUENCE tickets`},
		{`table "far.away"`, ``, `DROP DATABASE other`},
	}
	specimens := allSpecimens(t)
	for i, c := range cases {
		for j, mishap := range mishaps {
			for k, s := range specimens {
				// A longer run of flips takes every combination.
				if *flips <= 1000 && ((i+j)%len(specimens) != k || (i+j)%3 == 2) || testing.Short() && j != i%len(mishaps) {
					continue
				}
				t.Run(fmt.Sprintf("%s %s, %v", c.owner, mishap.name, s), func(t *testing.T) {
					files := overlayOf(s.files)
					another := getFile(t, files, s.filesOf(t, `table "public.bystander"`)[0])
					for _, file := range s.filesOf(t, c.owner) {
						if data := mishap.apply(getFile(t, files, file), another); data != nil {
							putFile(t, files, file, data)
						} else {
							noError(t, files.Remove(file))
						}
					}
					if faults := findings(t, files); len(faults) != 1 || !blames(faults[0], c.owner) {
						t.Errorf("the check found %v", faults)
					}
					conn := s.start(t, files).connect(t)
					if c.fails != "" {
						if _, err := conn.run(c.fails, ""); !blames(err, c.owner) {
							t.Errorf("%s: %v", c.fails, err)
						}
					}
					conn.expect(`INSERT INTO bystander VALUES (3); SELECT sum(id) FROM bystander`, "INSERT 0 1\n[sum bigint]\n6")
					conn.must(`SELECT relname, reltuples, relpages, pg_total_relation_size(oid) FROM pg_class WHERE oid >= 16384`)
					conn.must(`SELECT * FROM pg_stat_user_tables, pg_stat_user_indexes; TABLE pg_matviews; TABLE barge.matviews`)
					conn.must(`CHECKPOINT`)
					conn.must(c.remedy)
				})
			}
		}
	}
}

func TestAutovacuumLeavesDamageAlone(t *testing.T) {
	s := allSpecimens(t)[0]
	files := overlayOf(s.files)
	noError(t, files.Remove(s.filesOf(t, `index "public.items_name"`)[0]))
	db := s.start(t, files)
	c := db.connect(t)
	c.must(`DROP MATERIALIZED VIEW totals`)
	for round, sql := range []string{`DELETE FROM items WHERE id < 600`, `DELETE FROM items`} {
		c.must(sql)
		c.must(`INSERT INTO bystander SELECT generate_series(3, 200); DELETE FROM bystander WHERE id > 2`)
		if err := db.engine.Autovacuum(t.Context()); round == 0 && !blames(err, "items_name") || round == 1 && err != nil {
			t.Errorf("round %d: %v", round, err)
		}
		c.expect(`SELECT autovacuum_count FROM pg_stat_user_tables WHERE relname = 'bystander'`, fmt.Sprint(round+1))
	}
	c.must(`REINDEX INDEX items_name`)
	c.must(`VACUUM items`)
}

func TestCheckGoesOn(t *testing.T) {
	s := allSpecimens(t)[0]
	files := overlayOf(s.files)
	db, err := s.open(files)
	noError(t, err)
	other, err := db.engine.Sibling("other")
	noError(t, errors.Join(err, db.close()))
	want := []string{`the catalog of database "other"`, `table "public.items"`, `index "public.items_name"`, `sequence "public.tickets"`}
	noError(t, files.Remove(fmt.Sprintf("db/data/%d.0", uint64(other.ID())<<32+2)))
	for _, owner := range want[1:] {
		noError(t, files.Remove(s.filesOf(t, owner)[0]))
	}
	if faults := findings(t, files); !slices.EqualFunc(faults, want, func(err error, name string) bool { return blames(err, name) }) {
		t.Errorf("the check found %v", faults)
	}
}

func TestCheckReadsTheDisk(t *testing.T) {
	s := allSpecimens(t)[2]
	files := overlayOf(s.files)
	db := s.start(t, files)
	c := db.connect(t)
	c.must(`SELECT * FROM items WHERE id = 7; SELECT nextval('tickets'); CHECKPOINT`)
	noError(t, db.engine.Check(t.Context()))
	for _, file := range slices.Concat(s.filesOf(t, `table "public.items"`), s.filesOf(t, `sequence`), []string{"db/barge.format"}) {
		data := getFile(t, files, file)
		putFile(t, files, file, make([]byte, len(data)))
		if err := db.engine.Check(t.Context()); !blames(err, filepath.FromSlash(file)) {
			t.Errorf("with zeros in %s: %v", file, err)
		}
		putFile(t, files, file, data)
	}
}

// Files from before some statement, and pages that are sealed anew, have valid checksums.
func TestCheckFindsDisagreements(t *testing.T) {
	const table, pkey, partial = `table "public.items"`, `index "public.items_pkey"`, `index "public.items_name"`
	const scale = `CREATE OR REPLACE FUNCTION scale(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN %s; END';`
	large := fmt.Sprint(".", page.AreaParts)
	for _, c := range []struct {
		name, sql string
		// The file of stale with the extension part is put back, or has its first from changed.
		stale, part, from, to string
		blamed, reason        string
	}{
		{name: "lost entry", sql: `INSERT INTO items VALUES (5000)`, stale: pkey, part: ".0", blamed: pkey, reason: "missing"},
		{name: "wrong key", stale: partial, part: ".0", from: "ITEM 500", to: "ITEM 501", blamed: partial, reason: "missing or wrong"},
		{name: "order", stale: partial, part: ".0", from: "ITEM 500", to: "ZTEM 500", blamed: partial, reason: "out of order"},
		{name: "wrong row", stale: table, part: ".0", from: "item 500", to: "item 5oo", blamed: partial, reason: "missing or wrong"},
		{name: "included column", sql: `CREATE INDEX covering ON items (id) INCLUDE (name) WHERE id = 501`,
			stale: table, part: ".0", from: "item 501", to: "item 5o1", blamed: `index "public.covering"`, reason: "missing or wrong"},
		{name: "visibility map", sql: `DELETE FROM items WHERE id = 400`, stale: table, part: ".1", blamed: table, reason: "visibility map"},
		{name: "lost large value", sql: `UPDATE notes SET body = noise(9, 100) WHERE id = 3`,
			stale: `table "public.notes"`, part: large, blamed: `table "public.notes"`, reason: "is missing"},
		{name: "ended large value", sql: `DELETE FROM notes WHERE id = 1`,
			stale: `table "public.notes"`, part: ".0", blamed: `table "public.notes"`, reason: "has ended"},
		{name: "predicate", sql: fmt.Sprintf(scale+`CREATE INDEX x ON bystander (id) WHERE scale(id) > 0;`+scale, "$1", "$1 - 1"),
			blamed: `index "public.x"`, reason: "does not describe"},
		{name: "duplicate", sql: fmt.Sprintf(scale+`CREATE UNIQUE INDEX x ON bystander (scale(id));`+scale, "$1", "1"),
			blamed: `index "public.x"`, reason: "same unique key"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := allSpecimens(t)[0]
			files := overlayOf(s.files)
			if c.sql != "" {
				db, err := s.open(files)
				noError(t, err)
				db.connect(t).must(c.sql)
				noError(t, db.close())
			}
			if c.stale != "" {
				file := s.filesOf(t, c.stale)[0]
				file = strings.TrimSuffix(file, filepath.Ext(file)) + c.part
				putFile(t, files, file, getFile(t, s.files, file))
				if c.from != "" {
					tamper(t, files, file, c.from, c.to)
				}
			}
			if faults := findings(t, files); len(faults) == 0 || !blames(faults[0], c.blamed, c.reason) || pgerr.From(faults[0]).Hint == "" {
				t.Errorf("the check found %v", faults)
			}
		})
	}
}

func TestCheckFindsPagesAheadOfTheLog(t *testing.T) {
	s := allSpecimens(t)[0]
	later, files := overlayOf(s.files), overlayOf(s.files)
	db, err := s.open(later)
	noError(t, err)
	db.connect(t).must(`SELECT nextval('tickets')`)
	noError(t, db.close())
	file := s.filesOf(t, `sequence "public.tickets"`)[0]
	putFile(t, files, file, getFile(t, later, file))
	if faults := findings(t, files); len(faults) != 1 || !blames(faults[0], "tickets", "the log has lost") {
		t.Errorf("the check found %v", faults)
	}
}

// tamper changes some text in a page file, and gives its page a valid checksum.
func tamper(t *testing.T, files vfs.FS, file, from, to string) {
	data := getFile(t, files, file)
	at := bytes.Index(data, []byte(from))
	var generation, part uint64
	if _, err := fmt.Sscanf(filepath.Base(file), "%d.%d", &generation, &part); err != nil || at < 0 {
		t.Fatalf("%q is not in %s: %v", from, file, err)
	}
	copy(data[at:], to)
	at -= at % tableam.PageSize
	address := wal.ChecksumWord(wal.ChecksumWord(wal.ChecksumWord(0, page.Lineage(generation)), part), uint64(at))
	binary.LittleEndian.PutUint32(data[at:], wal.Checksum(address, data[at+4:at+tableam.PageSize]))
	putFile(t, files, file, data)
}
