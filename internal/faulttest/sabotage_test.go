package faulttest

import (
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/storage/vfs"
)

// expectCaught requires that the harness fails on a sabotaged database, in the way that the
// sabotage explains, and that the same rounds pass without it.
func expectCaught(t *testing.T, symptom string, sabotage func(*life)) {
	if testing.Short() {
		t.Skip("slow")
	}
	const seeds, rounds = 20, 15
	never := func() bool { return false }
	for seed := uint64(2); seed <= 2*seeds; seed += 2 {
		l := newLife(t.Context(), seed, newCounts())
		sabotage(l)
		err := l.live(rounds, never)
		if t.Logf("seed %d: %v", seed, err); err == nil || !regexp.MustCompile(symptom).MatchString(err.Error()) {
			continue
		}
		if err := newLife(t.Context(), seed, newCounts()).live(rounds, never); err != nil {
			t.Errorf("without the sabotage: %v", err)
		}
		return
	}
	t.Fatalf("no failure matches %q", symptom)
}

var dataDirectory = filepath.Join(directory, "data")

func TestMissingSegmentSyncIsCaught(t *testing.T) {
	expectCaught(t, `(invalid (block|page)|missing or shorter).*XX001`, func(l *life) {
		l.wrap = func(fs vfs.FS) vfs.FS { return noDirectSync{fs} }
	})
}

// noDirectSync skips the sync that follows a direct write, which it knows by the hint to
// start writing back.
type noDirectSync struct{ vfs.FS }

func (fs noDirectSync) Create(name string) (vfs.File, error) {
	f, err := fs.FS.Create(name)
	if err != nil || filepath.Dir(name) != dataDirectory {
		return f, err
	}
	return &unsyncedFile{File: f}, nil
}

type unsyncedFile struct {
	vfs.File
	direct atomic.Bool
}

func (f *unsyncedFile) StartWriteback(int64, int64) { f.direct.Store(true) }

func (f *unsyncedFile) Sync() error {
	if f.direct.Swap(false) {
		return nil
	}
	return f.File.Sync()
}

func TestMissingDirectorySyncIsCaught(t *testing.T) {
	expectCaught(t, `missing.*XX001`, func(l *life) {
		l.wrap = func(fs vfs.FS) vfs.FS { return noDirectorySync{fs} }
	})
}

type noDirectorySync struct{ vfs.FS }

func (fs noDirectorySync) SyncDir(dir string) error {
	if dir == dataDirectory {
		return nil
	}
	return fs.FS.SyncDir(dir)
}

// The others are caught by checksums. This one takes the model.
func TestMissingLogSyncIsCaught(t *testing.T) {
	expectCaught(t, `differs from what was acknowledged`, func(l *life) {
		l.wrap = func(fs vfs.FS) vfs.FS { return noLogSync{fs} }
	})
}

type noLogSync struct{ vfs.FS }

func (fs noLogSync) Open(name string) (vfs.File, error) {
	f, err := fs.FS.Open(name)
	if err != nil || filepath.Dir(name) != filepath.Join(directory, "log") {
		return f, err
	}
	return &lazyLog{File: f}, nil
}

// A lazyLog syncs every second time.
type lazyLog struct {
	vfs.File
	syncs int
}

func (f *lazyLog) Sync() error {
	if f.syncs++; f.syncs%2 == 0 {
		return nil
	}
	return f.File.Sync()
}

func TestMissingPageImageIsCaught(t *testing.T) {
	expectCaught(t, `opening: invalid page.*XX001`, func(l *life) {
		tune := l.options.Tune
		l.options.Tune = func(o *host.Options) {
			tune(o)
			o.OmitPageImages = true
		}
	})
}
