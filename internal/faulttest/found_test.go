package faulttest

import (
	"context"
	"strings"
	"syscall"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/storage/vfs"
)

// A scene is a database with the smallest of sizes, for a test of one fault.
type scene struct {
	*round
	t *testing.T
}

func newScene(t *testing.T) scene {
	l := newLife(context.Background(), 2, newCounts())
	l.options = engine.Options{Dir: directory, Tune: func(o *host.Options) {
		o.LogFileBytes, o.CacheBytes, o.ManualCheckpoints = 8<<10, 64<<10, true
	}}
	r := &round{life: l, disk: l.disk}
	if !r.open() {
		t.Fatal(l.err())
	}
	r.saboteur.Store(&saboteur{mishap: fault, struck: true})
	t.Cleanup(func() {
		r.disk.InterceptAll(nil)
		r.fail(r.engine.Check(l.ctx))
		if r.close(); l.err() != nil {
			t.Error(l.err())
		}
	})
	return scene{r, t}
}

func (s scene) must(database, sql string) {
	s.t.Helper()
	if err := s.query(database, statement{sql: sql}); err != nil {
		s.t.Fatalf("%s: %v", sql, err)
	}
}

const fillCache = "DROP TABLE IF EXISTS filler; CREATE TABLE filler USING heap AS SELECT repeat('x', 1000) FROM generate_series(1, 200)"

func TestCommittedDropOfDatabaseReportsNoError(t *testing.T) {
	s := newScene(t)
	s.must("postgres", "CREATE DATABASE d")
	s.must("d", "CREATE SEQUENCE s; SELECT nextval('s')")
	s.must("postgres", fillCache)
	s.must("postgres", "CHECKPOINT")
	committed := false
	s.disk.InterceptAll(func(op vfs.Op) error {
		committed = committed || siteOf(op) == site{vfs.OpSync, "log"}
		if committed && op.Kind == vfs.OpRead {
			return syscall.EIO
		}
		return nil
	})
	s.must("postgres", "DROP DATABASE d")
}

func TestLogFileIsRemovedAtTheNextAttempt(t *testing.T) {
	s := newScene(t)
	s.must("postgres", fillCache)
	s.must("postgres", fillCache)
	s.disk.Intercept(func(op vfs.Op) error {
		if siteOf(op) == (site{vfs.OpRemove, "log"}) {
			return syscall.EIO
		}
		return nil
	})
	if err := s.query("postgres", statement{sql: "CHECKPOINT"}); err == nil || !strings.Contains(err.Error(), "could not remove") {
		t.Fatalf("the checkpoint ends with %v", err)
	}
	s.disk.Intercept(nil)
	s.must("postgres", "DROP TABLE filler")
	s.must("postgres", "CHECKPOINT")
	if names, err := s.disk.List(directory + "/log"); len(names) != 1 {
		t.Errorf("the log has the files %v (error: %v)", names, err)
	}
}

func TestOpenReturnsNoStoppedDatabase(t *testing.T) {
	for failing, closes := 1, 0; failing <= closes+1; failing++ {
		disk := vfs.NewSim(1)
		o := engine.Options{Dir: directory, FS: disk, Tune: func(o *host.Options) { o.OpenFiles, o.ManualCheckpoints = 1, true }}
		e, err := engine.Open(o)
		if err != nil || e.Close() != nil {
			t.Fatalf("creating the database fails: %v", err)
		}
		closes = 0
		disk.InterceptAll(func(op vfs.Op) error {
			if siteOf(op) == (site{vfs.OpClose, "data"}) {
				if closes++; closes == failing {
					return syscall.EIO
				}
			}
			return nil
		})
		if e, err = engine.Open(o); err != nil {
			continue
		}
		disk.InterceptAll(nil)
		if err := e.Close(); err != nil {
			t.Errorf("after the failure of close %d, the database opens, but: %v", failing, err)
		}
	}
}
