package sqltest

import (
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/barge/barge/internal/access/colenc"
	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/access/hybrid"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/storage/page"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// checkCoverage fails unless a fixture uses all that this version can write. Its lists
// come from the packages that define the formats, so that nothing new is forgotten.
func checkCoverage(t *testing.T, archive []byte) {
	disk := unpackFixture(t, archive)
	coverFiles(t, disk)
	coverLog(t, disk)
	spy := &encodingSpy{Method: hybrid.New()}
	db, err := serveFixture(engine.Options{FS: disk, Methods: []tableam.Method{spy}}, host.Options{})
	failOn(t, err)
	defer func() { failOn(t, db.close()) }()
	conn, err := db.connectTo(t, "fixture")
	failOn(t, err)
	conn.must("SELECT count(e::text) FROM encoded e; SELECT count(l::text) FROM large_segments l")
	for e, used := range spy.used {
		if !used {
			t.Errorf("no block has column encoding %d", e)
		}
	}
	stored := strings.Fields(conn.must("SELECT atttypid FROM pg_attribute WHERE attrelid = 'typed'::regclass AND attnum > 0"))
	for _, typ := range systype.Scalars() {
		id := strconv.Itoa(int(typ.OID))
		if typ.Category != sqltype.Pseudo && !typ.Is(systype.Unknown) && !slices.Contains(stored, id) {
			t.Errorf("no column has the type %s", typ)
		}
	}
	for letter := range 256 {
		if name := tableam.Compression(letter).String(); isCompression(name) {
			conn.expect("SELECT DISTINCT pg_column_compression("+name+") FROM large", name)
		}
	}
}

func isCompression(name string) bool {
	_, ok := catalog.ParseCompression(name)
	return ok
}

func coverFiles(t *testing.T, disk vfs.FS) {
	lineages, parts := map[uint64]bool{}, map[uint64]bool{}
	for _, name := range namesIn(t, disk, "db/data") {
		first, second, _ := strings.Cut(name, ".")
		generation, err := strconv.ParseUint(first, 10, 64)
		part, partErr := strconv.ParseUint(second, 10, 64)
		failOn(t, errors.Join(err, partErr))
		lineages[page.Lineage(generation)], parts[min(part, part%page.Parts+page.Parts)] = true, true
	}
	for id := uint64(1); systable.Owns(id); id++ {
		if !lineages[id] {
			t.Errorf("catalog table %d has no rows", id)
		}
	}
	// Those of the heap and of segments, the blocks and a later piece of them, and the two of large values.
	const blocks = tableam.MaxPageFiles
	for _, part := range []uint64{0, 1, 2, 3, 4, blocks, blocks + page.Parts, page.AreaParts, page.AreaParts + blocks} {
		if !parts[part] {
			t.Errorf("no generation has a file %d", part)
		}
	}
	if !slices.ContainsFunc(namesIn(t, disk, "db"), func(name string) bool { return strings.HasPrefix(name, "manifest.") }) {
		t.Error("there is no manifest")
	}
}

func coverLog(t *testing.T, disk vfs.FS) {
	var last, redo uint64
	for _, name := range []string{"db/checkpoint.0", "db/checkpoint.1"} {
		stored, err := vfs.ReadFile(disk, name)
		failOn(t, err)
		d := wal.NewDecoder(stored[12:])
		if number := d.Uint(); number > last {
			last, redo = number, d.Uint()
		}
	}
	format, err := vfs.ReadFile(disk, "db/"+host.FormatFile)
	failOn(t, err)
	log, err := wal.Open(wal.Options{FS: disk, Dir: "db/log", Fuse: new(vfs.Fuse), Salt: binary.LittleEndian.Uint32(format[12:]), FileBytes: 1 << 20}, wal.LSN(redo))
	failOn(t, err)
	defer log.Close()
	var seen [wal.KindLimit]bool
	failOn(t, log.Replay(wal.LSN(redo), func(_ wal.LSN, body []byte) error {
		seen[body[0]] = true
		return nil
	}))
	for kind := wal.KindChange; kind < wal.KindLimit; kind++ {
		if !seen[kind] {
			t.Errorf("no record to replay is of kind %d", kind)
		}
	}
	if len(namesIn(t, disk, "db/log")) < 2 {
		t.Error("the log is all in one file")
	}
}

// encodingSpy is hybrid, and notes the encodings of the blocks that one worker reads.
type encodingSpy struct {
	tableam.Method
	used [colenc.EncodingCount]bool
}

func (m *encodingSpy) Open(s tableam.Storage) (tableam.Table, error) {
	return m.Method.Open(spiedStorage{s, m})
}

type spiedStorage struct {
	tableam.Storage
	spy *encodingSpy
}

func (s spiedStorage) Blocks() tableam.BlockFile { return spiedBlocks{s.Storage.Blocks(), s.spy} }

type spiedBlocks struct {
	tableam.BlockFile
	spy *encodingSpy
}

// Read takes for a chunk whatever is a series of column blocks behind their lengths, as an entry is not.
func (f spiedBlocks) Read(ref tableam.BlockRef, buf []byte) ([]byte, error) {
	data, err := f.BlockFile.Read(ref, buf)
	used, rest := f.spy.used, data
	for len(rest) > 4 && int64(binary.LittleEndian.Uint32(rest)) <= int64(len(rest)-4) {
		var b colenc.Block
		end := 4 + binary.LittleEndian.Uint32(rest)
		if b.Parse(rest[4:end]) != nil || b.Encodings(&used) != nil {
			break
		}
		rest = rest[end:]
	}
	if len(rest) == 0 {
		f.spy.used = used
	}
	return data, err
}
