package sqltest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/fuzzcheck"
	"github.com/barge/barge/internal/storage/page"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

// forgedTable has every kind of page and block: updated and deleted rows, in segments and
// outside them, maps, an index of two levels, and large values.
var forgedTable = []string{
	`CREATE TABLE t (id int PRIMARY KEY, n numeric, f float8, s text, j jsonb, a int[], big text) WITH (fillfactor = 90)`,
	`CREATE INDEX ON t ((s || repeat('-', 200)))`,
	`INSERT INTO t SELECT i, i / 4.0, nullif(i % 5, 0), 'v' || i % 50, jsonb_build_object('k', i % 3), ARRAY[i],
		CASE WHEN i = 7 THEN (SELECT string_agg(md5(k::text), '') FROM generate_series(1, 300) k) WHEN i = 8 THEN repeat('ab', 2000) END
		FROM generate_series(1, 100) i`,
	`DELETE FROM t WHERE id % 10 = 0`, `VACUUM t`, `DELETE FROM t WHERE id = 3`,
	`UPDATE t SET f = 1 WHERE id = 5`, `UPDATE t SET f = 2 WHERE id = 5`, `UPDATE t SET s = 'w' WHERE id = 6`,
}

var forgedTableUses = []string{
	`TABLE t`, `SELECT * FROM t WHERE id = 5`, `SELECT id FROM t WHERE s || repeat('-', 200) = 'v7' || repeat('-', 200)`,
	`SELECT count(*) FROM t WHERE id BETWEEN 20 AND 30`, `CREATE TEMP TABLE u AS TABLE t`,
	`INSERT INTO t (id, s, big) SELECT 200, 'v3', big FROM t WHERE id = 7`, `UPDATE t SET f = 3 WHERE id = 5`,
	`UPDATE t SET n = 0 WHERE id % 9 = 2`, `DELETE FROM t WHERE id > 30`, `VACUUM t`, `TABLE t`,
}

// FuzzPages changes the pages and blocks of a table and its indexes, and puts their checksums
// right. Then it checks the table, reads it, changes it and vacuums it.
func FuzzPages(f *testing.F) {
	f.Add(false, []byte{0, 0, 0, 0, 0})
	f.Add(true, []byte{0, 1, 0xff, 0xff, 0})
	f.Add(true, []byte("\xcf\xef\xc8\x1e\xbb\xbb\xbb\xbb\xbb\xbb"))            // an array with huge dimensions
	f.Add(false, []byte("\x00\x00\x87\xff7\x00BBBMMMMMMMMMMMMMMMBX\x007\x1a")) // a link to a row that is not there
	if fuzzcheck.Generating() {
		for unit := range byte(60) {
			f.Add(unit%2 == 0, []byte{unit / 2, unit, 0, unit, 1})
		}
	}
	forgeries := map[bool]*forgery{}
	f.Fuzz(func(t *testing.T, heap bool, edits []byte) {
		c := config{method: "hybrid", tiny: true, manual: true, memory: 64 << 20}
		if heap {
			c.method = "heap"
		}
		if forgeries[heap] == nil {
			forgeries[heap] = newForgery(t, c)
		}
		fuzzcheck.Memory(t)
		db, err := c.open(forgeries[heap].disk(t, edits))
		if fuzzcheck.Error(t, err) != nil {
			return
		}
		defer func() { _ = fuzzcheck.Error(t, db.close()) }()
		conn := db.connect(t)
		damage := db.engine.Check(t.Context())
		if all, ok := damage.(interface{ Unwrap() []error }); ok {
			for _, fault := range all.Unwrap() {
				_ = fuzzcheck.Error(t, fault)
			}
		}
		for _, sql := range forgedTableUses {
			t.Log(sql)
			if _, err := conn.run(sql, ""); conn.IsClosed() {
				return
			} else if damage == nil || !isFromValue(err) {
				_ = fuzzcheck.Error(t, err)
			}
		}
	})
}

var panicInDatum = regexp.MustCompile(`\npanic\(.*\n.*\n((runtime|encoding/binary)\..*\n.*\n)*\S*/internal/datum\.`)

// isFromValue reports whether a statement has failed on the inside of a value. Queries trust
// one whose checksum is right, so it is enough that the check reports the table.
func isFromValue(err error) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && panicInDatum.MatchString(e.Detail)
}

// forgery is the files of a closed database, and the checksummed units of its one table.
type forgery struct {
	files map[string][]byte
	units []unit
}

// unit is a page or a block. The checksum at crc covers its address and its bytes from start to end.
type unit struct {
	file            string
	address         uint32
	start, end, crc int
	// used has the offsets that are worth changing: those of the bytes that are not zero, or next to such.
	used []int
}

func newForgery(t *testing.T, c config) *forgery {
	disk := vfs.NewMem()
	db, err := c.open(disk)
	mustDo(t, err)
	conn := db.connect(t)
	for _, sql := range forgedTable {
		conn.must(sql)
	}
	mustDo(t, db.close())
	g := &forgery{files: map[string][]byte{}}
	for _, dir := range []string{"db/", "db/log/", "db/data/"} {
		names, err := disk.List(dir)
		mustDo(t, err)
		for _, name := range names {
			data, err := vfs.ReadFile(disk, dir+name)
			if err != nil {
				continue // a directory
			}
			g.files[dir+name] = data
			var generation, part uint64
			if n, _ := fmt.Sscanf(name, "%d.%d", &generation, &part); n == 2 && page.Lineage(generation) >= host.FirstID {
				g.addUnits(dir+name, wal.ChecksumWord(wal.ChecksumWord(0, page.Lineage(generation)), part), part%page.AreaParts == tableam.MaxPageFiles)
			}
		}
	}
	return g
}

func (g *forgery) addUnits(file string, address uint32, blocks bool) {
	data := g.files[file]
	for at := 0; at < len(data); {
		u := unit{file: file, address: wal.ChecksumWord(address, uint64(at)), crc: at, start: at + 4, end: at + tableam.PageSize}
		first, next := at+tableam.PageReserved, u.end
		if blocks {
			// A block ends where its checksum is found. Zeros pad a direct write to 4 KiB.
			u.start, u.end, first = at, at, at
			for crc := u.address; u.end+4 <= len(data) && crc != binary.LittleEndian.Uint32(data[u.end:]); u.end++ {
				crc = wal.Checksum(crc, data[u.end:u.end+1])
			}
			if u.crc, next = u.end, u.end+4; next > len(data) {
				at = at&^4095 + 4096
				continue
			}
		}
		for i := first; i < u.end; i++ {
			if i < first+64 || slices.Max(data[i-7:min(i+2, u.end)]) != 0 {
				u.used = append(u.used, i)
			}
		}
		if at = next; len(u.used) > 0 {
			g.units = append(g.units, u)
		}
	}
}

// disk returns a copy of the files with up to six edits of five bytes: a unit, a place in
// it, an operation and a value.
func (g *forgery) disk(t *testing.T, edits []byte) vfs.FS {
	const size, most = 5, 6
	changed := map[string][]byte{}
	for e := range slices.Chunk(edits[:min(len(edits)/size, most)*size], size) {
		u := g.units[int(e[0])%len(g.units)]
		if changed[u.file] == nil {
			changed[u.file] = slices.Clone(g.files[u.file])
		}
		data, used := changed[u.file], u.used
		// Headers are at one end or the other, and matter more than any byte between.
		if edge := min(len(used), 64); e[3]>>2%4 == 0 {
			used = used[:edge]
		} else if e[3]>>2%4 == 1 {
			used = used[len(used)-edge:]
		}
		switch at := used[int(binary.LittleEndian.Uint16(e[1:]))%len(used)]; e[3] % 4 {
		case 0:
			data[at] = e[4]
		case 1:
			data[at] ^= 1 << (e[4] % 8)
		case 2:
			data[at] += e[4]%8 - 4
		default:
			copy(data[at:u.end], slices.Repeat([]byte{-(e[4] & 1)}, 2<<(e[4]>>1%3)))
		}
		binary.LittleEndian.PutUint32(data[u.crc:], wal.Checksum(u.address, data[u.start:u.end]))
	}
	disk := vfs.NewMem()
	mustDo(t, vfs.MkdirAll(disk, "db/log"))
	mustDo(t, vfs.MkdirAll(disk, "db/data"))
	for name, data := range g.files {
		if changed[name] != nil {
			data = changed[name]
		}
		file, err := disk.Create(name)
		mustDo(t, err)
		_, err = file.WriteAt(data, 0)
		mustDo(t, err)
	}
	return disk
}

func mustDo(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
