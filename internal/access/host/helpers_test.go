package host

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

const (
	testDir = "/var/db"
	// bulk is a number of pages that tiny writes directly.
	bulk = 4
)

func tiny(fsys vfs.FS) Options {
	return Options{
		FS: fsys, Dir: testDir, Meta: []byte("meta"), ManualCheckpoints: true,
		DirectWriteBytes: 3 * tableam.PageSize, LogFileBytes: 16 << 10, CacheBytes: 4 * tableam.PageSize,
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t testing.TB, err error, code pgerr.Code) {
	t.Helper()
	if pgerr.CodeOf(err) != code {
		t.Fatalf("got error %v, want SQLSTATE %s", err, code)
	}
}

func openWith(t testing.TB, o Options) *Store {
	t.Helper()
	s, err := Open(o)
	ok(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func open(t testing.TB, fsys vfs.FS) *Store {
	t.Helper()
	return openWith(t, tiny(fsys))
}

func begin(s *Store) (*Txn, *Write) {
	x := s.Begin()
	return x, must(x.NewWrite(nil))
}

// filled returns pages in which no sector is zero, or like that of another page.
func filled(tag uint64, n int) []tableam.Page {
	pages := make([]tableam.Page, n)
	for i := range pages {
		for at := tableam.PageReserved; at < tableam.PageSize; at += 256 {
			binary.LittleEndian.PutUint64(pages[i][at:], tag<<32|uint64(i)<<16|uint64(at))
		}
	}
	return pages
}

func same(a, b *tableam.Page) bool {
	return bytes.Equal(a[tableam.PageReserved:], b[tableam.PageReserved:])
}

func isZero(p *tableam.Page) bool { return same(p, &tableam.Page{}) }

func readAll(t testing.TB, f tableam.PageFile) []tableam.Page {
	t.Helper()
	pages := make([]tableam.Page, f.Count())
	ok(t, f.Read(0, pages))
	return pages
}

func wantPages(t testing.TB, f tableam.PageFile, first tableam.PageNo, want []tableam.Page) {
	t.Helper()
	got := make([]tableam.Page, len(want))
	ok(t, f.Read(first, got))
	for i := range want {
		if !same(&got[i], &want[i]) {
			t.Fatalf("page %d differs (zero: %v)", int(first)+i, isZero(&got[i]))
		}
	}
}

// counterAt is a word that filled leaves zero.
const counterAt = 5000

func counter(p *tableam.Page) uint64       { return binary.LittleEndian.Uint64(p[counterAt:]) }
func setCounter(p *tableam.Page, v uint64) { binary.LittleEndian.PutUint64(p[counterAt:], v) }

// increment adds one to the counters of some pages of file 0, atomically.
func increment(g *Generation, w tableam.Write, pages ...tableam.PageNo) error {
	return g.Change(w, func(e tableam.Editor) error {
		for _, no := range pages {
			p, err := e.Page(0, no)
			if err != nil {
				return err
			}
			setCounter(p, counter(p)+1)
		}
		return nil
	})
}

// commitPages appends pages to file 0 in a transaction of their own.
func commitPages(t testing.TB, g *Generation, pages []tableam.Page) {
	t.Helper()
	x, w := begin(g.store)
	must(g.Pages(0).Append(w, pages))
	ok(t, x.Commit())
}

// afterCrashes checks many outcomes of a power cut now, and of another one right
// after recovery.
func afterCrashes(t *testing.T, sim *vfs.Sim, check func(*Store)) {
	t.Helper()
	for range 25 {
		next := sim
		for range 2 {
			next = next.Crash()
			check(open(t, next))
		}
	}
}

// pauseAt stops the first operation of a kind on a name with a part. It returns a
// channel that is closed by then, and a function that lets the operation go on.
func pauseAt(sim *vfs.Sim, kind vfs.OpKind, part string) (paused <-chan struct{}, resume func()) {
	reached, release := make(chan struct{}), make(chan struct{})
	sim.Intercept(func(op vfs.Op) error {
		if op.Kind == kind && strings.Contains(op.Name, part) {
			sim.Intercept(nil)
			close(reached)
			<-release
		}
		return nil
	})
	return reached, func() { close(release) }
}

func failAt(sim *vfs.Sim, kind vfs.OpKind, part string, err error) {
	sim.Intercept(func(op vfs.Op) error {
		if op.Kind == kind && strings.Contains(op.Name, part) {
			return err
		}
		return nil
	})
}

func async(f func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- f() }()
	return done
}

func writeFile(t testing.TB, fsys vfs.FS, name string, data []byte) {
	t.Helper()
	ok(t, directory{fsys, testDir}.writeFile(name, data))
}

func readFile(fsys vfs.FS, name string) []byte { return must(vfs.ReadFile(fsys, testDir+"/"+name)) }

func flipBit(t testing.TB, fsys vfs.FS, name string, off int) {
	t.Helper()
	data := readFile(fsys, name)
	data[off] ^= 0x10
	writeFile(t, fsys, name, data)
}
