package page

import (
	"errors"
	"testing"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

func newOptions(t *testing.T) (ok func(error), _ Options) {
	ok = func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	fsys, fuse := vfs.NewMem(), new(vfs.Fuse)
	ok(errors.Join(vfs.MkdirAll(fsys, "/db/log"), vfs.MkdirAll(fsys, "/db/data"), wal.Create(fsys, "/db/log")))
	log, err := wal.Open(wal.Options{FS: fsys, Dir: "/db/log", Fuse: fuse, FileBytes: 1 << 20, Written: func(wal.LSN) {}}, 0)
	ok(err)
	return ok, Options{
		FS: fsys, Dir: "/db/data", ManifestDir: "/db", Log: log, Fuse: fuse,
		Budget: mem.NewBudget(1 << 20), CacheBytes: 4 * pageSize, OpenFiles: 4, Serial: true,
	}
}

// The pages of an aborted load are vacuumed, written and cut off before a snapshot lets them be
// shed. By then their numbers are another load's.
func TestLateShedSparesTheNextLoad(t *testing.T) {
	ok, o := newOptions(t)
	o.ReservePath = "/db/reserve"
	o.Status = func(tableam.WriteID) tableam.Status { return tableam.Aborted }
	s := NewStore(o)
	defer func() {
		_ = o.Fuse.Blow(errors.New("closed"))
		ok(s.Close())
	}()
	sp, pages := s.Space(1, false), make([]tableam.Page, 1)
	load := func(id tableam.WriteID) *Footprint {
		w := &Write{ID: id, Footprint: new(Footprint)}
		pages[0][reserved] = byte(id)
		_, err := sp.File(0).Append(w, pages)
		ok(err)
		return w.Footprint
	}
	shed := s.Forsake(load(2))
	ok(sp.Change(nil, 0, func(e tableam.Editor) error {
		p, err := e.Page(0, 0)
		if err == nil {
			p[reserved] = 0
		}
		return err
	}))
	ok(s.Checkpoint(t.Context(), func(wal.LSN, []byte) error { return nil }))
	_, err := sp.File(0).Truncate(1, 0)
	ok(err)
	load(3)
	shed()
	if ok(sp.File(0).Read(0, pages)); pages[0][reserved] != 3 {
		t.Fatal("the second load has lost its page")
	}
}

// A truncation drops dirty pages before it logs anything. A checkpoint in between
// has not written them, so it must not vouch for what the disk holds instead.
func TestCheckpointInTheMiddleOfATruncation(t *testing.T) {
	ok, o := newOptions(t)
	s, recovered := NewStore(o), NewStore(o)
	defer func() {
		_ = o.Fuse.Blow(errors.New("closed"))
		ok(errors.Join(s.Close(), recovered.Close()))
	}()
	// So many spaces go to the manifest, which later checkpoints take on trust.
	for id := range uint64(maxRecentSpaces + 1) {
		_, err := s.Space(id, false).File(0).Extend(2)
		ok(err)
	}
	sp := s.Space(1, false)
	change := func(e tableam.Editor) error {
		p, err := e.Page(0, 1)
		if err == nil {
			p[reserved]++
		}
		return err
	}
	ok(sp.Change(nil, 0, change))
	ok(s.Checkpoint(t.Context(), func(wal.LSN, []byte) error { return nil }))
	ok(sp.Change(nil, 0, change))
	sp.File(0).cut(1)
	ok(s.Checkpoint(t.Context(), recovered.Restore))
	if n := recovered.Space(1, false).File(0).Count(); n != 1 {
		t.Fatalf("the checkpoint has %d pages, of which the last lacks a change from before it", n)
	}
}
