package toast_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/access/toast"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

const chunk = 64 << 10

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// meter counts the calls on a storage.
type meter struct {
	tableam.Storage
	changes, appends, reads int
	blocks                  meteredBlocks
}

func (m *meter) Change(w tableam.Write, edit func(tableam.Editor) error) error {
	m.changes++
	return m.Storage.Change(w, edit)
}

// meteredBlocks is the block file of a meter.
type meteredBlocks struct {
	tableam.BlockFile
	meter *meter
}

func (m *meter) Blocks() tableam.BlockFile { return &m.blocks }

func (m meteredBlocks) Append(w tableam.Write, blocks [][]byte) ([]tableam.BlockRef, error) {
	m.meter.appends++
	return m.BlockFile.Append(w, blocks)
}

func (m meteredBlocks) Read(ref tableam.BlockRef, buf []byte) ([]byte, error) {
	m.meter.reads++
	return m.BlockFile.Read(ref, buf)
}

// values is a set of large values with an open write.
type values struct {
	toast.Values
	t      testing.TB
	store  *host.Store
	meter  *meter
	write  tableam.Write
	packer tableam.Packer
}

func openStore(t testing.TB) *host.Store {
	store, err := host.Open(host.Options{FS: vfs.NewMem(), Dir: "db", Volatile: true, Budget: mem.NewBudget(64 << 20)})
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	return store
}

func newValues(t testing.TB, store *host.Store) *values {
	id, err := store.NextID()
	must(t, err)
	v := &values{t: t, store: store, meter: &meter{Storage: store.Generation(id, false)}}
	v.meter.blocks = meteredBlocks{v.meter.Storage.Blocks(), v.meter}
	v.reopen(false)
	return v
}

// reopen forgets what is in memory, and starts a new write.
func (v *values) reopen(frozen bool) {
	txn := v.store.Begin()
	v.t.Cleanup(txn.Abort)
	w, err := txn.NewWrite(nil)
	must(v.t, err)
	v.Values, v.write = toast.Open(v.meter), w
	v.packer = v.Packer(tableam.WriteOptions{Write: w, Frozen: frozen})
}

func plain(data []byte) *vector.Vector {
	v := vector.New(sqltype.Bytea)
	v.AppendBytes(data)
	return v
}

// pack stores the one value of from, and returns what a row would hold.
func (v *values) pack(from *vector.Vector, mode sqltype.Storage, method tableam.Compression) *vector.Vector {
	v.t.Helper()
	out, packed, err := v.packer.Pack([]byte("kept"), from, 0, &tableam.Column{Storage: mode, Compression: method}, tableam.LargeThreshold, false)
	must(v.t, err)
	must(v.t, v.packer.Flush())
	if string(out[:4]) != "kept" {
		v.t.Fatal("Pack overwrote its buffer")
	}
	result := plain(out[4:])
	if packed {
		result.MarkPacked(0, v.Values)
		must(v.t, v.Check(out[4:]))
	}
	return result
}

func expectValue(t *testing.T, v *vector.Vector, want []byte) {
	t.Helper()
	got, err := vector.Values(v, nil, new(vector.Vector))
	must(t, err)
	if !bytes.Equal(got.Bytes(0), want) {
		t.Errorf("a value of %d bytes reads back wrongly, as %d", len(want), len(got.Bytes(0)))
	}
}

func placement(t *testing.T, v *vector.Vector) string {
	if !v.IsPacked(0) {
		return "plain"
	}
	info, err := v.Large.Describe(v.Bytes(0))
	must(t, err)
	if info.OutOfLine {
		return "out " + info.Compression
	}
	return "in " + info.Compression
}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func generate(n int, next func(b []byte, random *rand.Rand) []byte) (b []byte) {
	for random := rand.New(rand.NewPCG(1, 1)); len(b) < n; {
		b = next(b, random)
	}
	return b[:n]
}

func records(n int) []byte {
	return generate(n, func(b []byte, r *rand.Rand) []byte { return fmt.Appendf(b, `{"id": %d, "active": true},`, r.Uint64()) })
}

func digits(n int) []byte {
	return generate(n, func(b []byte, r *rand.Rand) []byte { return strconv.AppendFloat(b, r.Float64(), 'g', -1, 64) })
}

func same(n int) []byte { return bytes.Repeat([]byte{'a'}, n) }

func TestModes(t *testing.T) {
	v := newValues(t, openStore(t))
	for i, c := range []struct {
		data   []byte
		mode   sqltype.Storage
		method tableam.Compression
		want   string
	}{
		{same(2000), sqltype.Extended, 0, "plain"},
		{same(2001), sqltype.Extended, 0, "in lz4"},
		{same(2001), sqltype.Extended, tableam.PGLZ, "in pglz"},
		{same(5 * chunk), sqltype.Extended, tableam.Zstd, "in zstd"},
		{same(20 * chunk), sqltype.Extended, 0, "out lz4"},
		{same(20 * chunk), sqltype.Main, 0, "in lz4"},
		{same(2001), sqltype.External, tableam.Zstd, "out "},
		{same(chunk + 1), sqltype.Plain, 0, "plain"},
		{noise(2001), sqltype.Extended, 0, "out "},
		{noise(chunk + 1), sqltype.Main, 0, "plain"},
		{records(chunk), sqltype.Extended, 0, "out lz4"},
		{digits(7500), sqltype.Extended, tableam.Zstd, "out zstd"},
		{slices.Concat(noise(chunk), same(chunk)), sqltype.Extended, 0, "out lz4"},
		{bytes.Repeat(noise(5003), 3), sqltype.Extended, 0, "out lz4"},
		{noise(9<<20 + 1), sqltype.External, 0, "out "},
	} {
		packed := v.pack(plain(c.data), c.mode, c.method)
		if got := placement(t, packed); got != c.want {
			t.Errorf("case %d is stored as %q, want %q", i, got, c.want)
		}
		expectValue(t, packed, c.data)
	}
}

func TestLastResort(t *testing.T) {
	v := newValues(t, openStore(t))
	for mode, want := range map[sqltype.Storage]bool{sqltype.Main: true, sqltype.Plain: false} {
		_, packed, err := v.packer.Pack(nil, plain(noise(9000)), 0, &tableam.Column{Storage: mode}, 8000, true)
		if err != nil || packed != want {
			t.Errorf("mode %c: packed is %t, %v", mode, packed, err)
		}
	}
}

// Values on both sides of the limit, and of each chunk's end, change hands twice.
func TestSizesRoundTrip(t *testing.T) {
	store := openStore(t)
	a, b := newValues(t, store), newValues(t, store)
	modes := []sqltype.Storage{sqltype.Extended, sqltype.Main, sqltype.External, sqltype.Plain}
	var all [][]byte
	for n := 1960; n < 2010; n++ {
		all = append(all, slices.Concat(noise(n), same(500)))
	}
	for _, n := range []int{chunk - 1, chunk, chunk + 1, 2 * chunk} {
		all = append(all, same(n), records(n), noise(n))
	}
	for i, data := range all {
		for _, mode := range modes {
			first := a.pack(plain(data), mode, []tableam.Compression{tableam.LZ4, tableam.Zstd}[i%2])
			second := b.pack(first, modes[i%len(modes)], 0)
			expectValue(t, a.pack(second, sqltype.Extended, 0), data)
			if mode == sqltype.Extended && len(first.Bytes(0)) > tableam.LargeThreshold {
				t.Errorf("value %d takes %d bytes in line", i, len(first.Bytes(0)))
			}
		}
	}
}

func TestProbeSkipsWhatWillNotCompress(t *testing.T) {
	v := newValues(t, openStore(t))
	v.pack(plain(noise(3*chunk)), sqltype.Extended, tableam.LZ4)
	v.pack(plain(noise(3*chunk)), sqltype.Extended, tableam.Zstd)
	v.pack(plain(digits(7500)), sqltype.Extended, tableam.LZ4)
	if n := v.packer.Stats().Compressed; n != 0 {
		t.Errorf("%d values reached a compressor", n)
	}
}

func TestSlicesReadOnlyTheirChunks(t *testing.T) {
	v, data := newValues(t, openStore(t)), records(10*chunk+100)
	for _, mode := range []sqltype.Storage{sqltype.Extended, sqltype.External, sqltype.Main} {
		packed := v.pack(plain(data), mode, 0).Bytes(0)
		for _, c := range []struct{ offset, n, chunks int }{
			{0, 10, 1}, {3 * chunk, chunk, 1}, {4*chunk - 1, 2, 2}, {10*chunk + 90, vector.MaxValue, 1}, {5, 0, 0}, {len(data), 9, 0}, {1 << 40, 1, 0},
		} {
			v.meter.reads = 0
			got, err := v.Read([]byte("kept"), packed, c.offset, c.n)
			must(t, err)
			want := data[min(c.offset, len(data)):min(c.offset+c.n, len(data))]
			reads := c.chunks + min(c.chunks, 1) // and the index
			if mode == sqltype.Main {
				reads = 0
			}
			if string(got) != "kept"+string(want) || v.meter.reads != reads {
				t.Errorf("mode %c: slice %+v has %d bytes, after %d reads", mode, c, len(got)-4, v.meter.reads)
			}
		}
	}
}

func TestCopiesKeepStoredForm(t *testing.T) {
	store := openStore(t)
	from := newValues(t, store)
	for i, c := range []struct {
		data     []byte
		from, to sqltype.Storage
		want     string
		stats    tableam.LargeStats
	}{
		{records(3 * chunk), sqltype.Extended, sqltype.Extended, "out zstd", tableam.LargeStats{Copied: 1, OutOfLine: 1}},
		{records(3 * chunk), sqltype.Main, sqltype.External, "out zstd", tableam.LargeStats{Copied: 1, OutOfLine: 1}},
		{records(3 * chunk), sqltype.Extended, sqltype.Main, "in zstd", tableam.LargeStats{Copied: 1}},
		{noise(3000), sqltype.Extended, sqltype.Extended, "out ", tableam.LargeStats{Copied: 1, OutOfLine: 1}},
		{noise(3000), sqltype.Extended, sqltype.Main, "plain", tableam.LargeStats{}},
		{same(5000), sqltype.External, sqltype.External, "out ", tableam.LargeStats{Copied: 1, OutOfLine: 1}},
		{same(5000), sqltype.External, sqltype.Extended, "in lz4", tableam.LargeStats{Compressed: 1}},
		{same(5000), sqltype.Extended, sqltype.Plain, "plain", tableam.LargeStats{}},
	} {
		to := newValues(t, store)
		copied := to.pack(from.pack(plain(c.data), c.from, tableam.Zstd), c.to, tableam.LZ4)
		if got := placement(t, copied); got != c.want || to.packer.Stats() != c.stats {
			t.Errorf("case %d is stored as %q with %+v, want %q", i, got, to.packer.Stats(), c.want)
		}
		expectValue(t, copied, c.data)
	}
}

func TestCopyCostsLittleForEachValue(t *testing.T) {
	store := openStore(t)
	from, to := newValues(t, store), newValues(t, store)
	source, column := from.pack(plain(noise(7500)), sqltype.Extended, 0), &tableam.Column{Storage: sqltype.Extended}
	const n = 1000
	out := make([]byte, 0, 64)
	allocations := testing.AllocsPerRun(1, func() {
		to.meter.appends, to.meter.changes = 0, 0
		for range n {
			if _, _, err := to.packer.Pack(out, source, 0, column, tableam.LargeThreshold, false); err != nil {
				t.Fatal(err)
			}
		}
		must(t, to.packer.Flush())
	})
	if to.meter.appends > 2 || to.meter.changes > 6 {
		t.Errorf("%d values took %d appends and %d changes", n, to.meter.appends, to.meter.changes)
	}
	// The race detector empties pools at random. A file in memory allocates as it grows.
	info, _ := debug.ReadBuildInfo()
	if allocations > n/4 && !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Errorf("%d values took %.0f allocations", n, allocations)
	}
}

func (v *values) editEntries(change func(entries []byte)) {
	must(v.t, v.meter.Change(nil, func(e tableam.Editor) error {
		p, err := e.Page(0, 0)
		if err == nil {
			change(p[tableam.PageReserved:])
		}
		return err
	}))
}

// fixedID is a write whose id does not depend on how the store hands them out.
type fixedID struct{ tableam.Write }

func (fixedID) ID() tableam.WriteID { return 0x33 }

// anonymous stores everything as upkeep, so that any Write will do.
type anonymous struct{ *meter }

func (a anonymous) Change(_ tableam.Write, edit func(tableam.Editor) error) error {
	return a.meter.Change(nil, edit)
}

func (a anonymous) Blocks() tableam.BlockFile { return anonymousBlocks{a.meter.Blocks()} }

type anonymousBlocks struct{ tableam.BlockFile }

func (a anonymousBlocks) Append(_ tableam.Write, blocks [][]byte) ([]tableam.BlockRef, error) {
	return a.BlockFile.Append(nil, blocks)
}

func TestFormat(t *testing.T) {
	v := newValues(t, openStore(t))
	v.Values = toast.Open(anonymous{v.meter})
	v.packer = v.Packer(tableam.WriteOptions{Write: fixedID{}, Frozen: true})
	expect := func(what string, got []byte, want string) {
		if hex.EncodeToString(got) != want {
			t.Errorf("%s is %x, want %s", what, got, want)
		}
	}
	expect("pointer", v.pack(plain(noise(3000)), sqltype.Extended, 0).Bytes(0), "bd"+"b817"+"b817"+"00"+"33")
	long := v.pack(plain(same(chunk+1)), sqltype.External, 0).Bytes(0)
	expect("pointer", long, "ad"+"818004"+"818004"+"01"+"33")
	must(t, v.End(fixedID{}, long))
	v.editEntries(func(b []byte) {
		expect("entry", b[:32], "3300000000000000"+"0000000000000000"+"0000000000000000"+"b80b0000"+"01000000")
		expect("entry", b[32:64], "3300000000000000"+"3300000000000000"+"c50b010000000000"+"18000000"+"03000000")
	})
	index, err := v.meter.Blocks().Read(tableam.BlockRef{Offset: 0x10bc5, Len: 24}, nil)
	must(t, err)
	expect("index", index, "bc0b000000000000"+"00000100"+"c00b010000000000"+"01000000")

	inLine, err := hex.DecodeString("6c" + "1e" + "0b" + "1f6101000550" + "6161616161")
	must(t, err)
	got, err := v.Read(nil, inLine, 0, vector.MaxValue)
	if err != nil || !bytes.Equal(got, same(30)) {
		t.Errorf("value in line reads as %q, %v", got, err)
	}
}

// A crash can lose an entry and keep the aborted row that names it.
func TestIDsDoNotRecur(t *testing.T) {
	v := newValues(t, openStore(t))
	kept := v.pack(plain(noise(3000)), sqltype.External, 0).Bytes(0)
	lost := v.pack(plain(noise(3000)), sqltype.External, 0).Bytes(0)
	v.editEntries(func(b []byte) { clear(b[32:]) })
	v.reopen(false)
	v.pack(plain(same(3000)), sqltype.External, 0)
	must(t, v.Check(kept))
	for _, err := range []error{v.Check(lost), v.End(v.write, lost)} {
		if pgerr.CodeOf(err) != pgerr.DataCorrupted {
			t.Errorf("a lost value gives %v", err)
		}
	}
}

func FuzzRead(f *testing.F) {
	v := newValues(f, openStore(f))
	random := rand.New(rand.NewPCG(3, 3))
	for _, mode := range []sqltype.Storage{sqltype.Main, sqltype.Extended} {
		for _, method := range []tableam.Compression{tableam.LZ4, tableam.Zstd} {
			good := v.pack(plain(slices.Concat(same(2*chunk), records(8000))), mode, method).Bytes(0)
			for at := range min(len(good), 24) {
				bad := slices.Clone(good)
				bad[at] ^= 1 << random.IntN(8)
				f.Add(bad)
				f.Add(good[:at])
			}
		}
	}
	f.Add([]byte("l\xff\xff\xff\xff\x03\x01a"))
	f.Add([]byte("z\xff\xff\x03\x10\x28\xb5\x2f\xfd\xa0\xff\xff\xff\x3f\x01\x00\x00aaaa"))
	f.Fuzz(func(t *testing.T, packed []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got, readErr := v.Read(nil, packed, 0, vector.MaxValue)
		runtime.ReadMemStats(&after)
		checkErr := v.Check(packed)
		for _, err := range []error{readErr, checkErr} {
			if err != nil && (pgerr.CodeOf(err) != pgerr.DataCorrupted || checkErr == nil) {
				t.Fatalf("damage gives %v, and Check gives %v", err, checkErr)
			}
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > uint64(2*len(got))+32<<20 {
			t.Errorf("reading %d bytes allocated %d", len(got), allocated)
		}
	})
}
