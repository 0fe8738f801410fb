package host

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

const (
	// targetChunk is the size of a write to a backup.
	targetChunk = 1 << 20
	targetSyncs = 16
)

// Target is a directory that is receiving a backup. From before its first file until
// after the last sync it holds unfinishedFile, and so cannot be opened.
type Target struct {
	dir directory
	// made says that the directory itself is new.
	made bool
}

// NewTarget claims a directory that is empty or does not exist, and makes it private. The
// result must be finished or discarded.
func NewTarget(fsys vfs.FS, dir string) (*Target, error) {
	if dir == "" {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "no directory was given for the backup")
	}
	t := &Target{dir: directory{fsys, filepath.Clean(dir)}}
	if fsys == vfs.OS() {
		root, err := filepath.Abs(dir)
		if err != nil {
			return nil, pgerr.New(pgerr.IOError, `could not resolve directory "%s": %w`, dir, err)
		}
		t.dir.root = root
	}
	if err := t.checkApart(); err != nil {
		return nil, err
	}
	err := t.checkEmpty()
	if t.made = errors.Is(err, fs.ErrNotExist); t.made {
		err = vfs.MkdirAll(fsys, t.dir.root)
	}
	if err == nil {
		err = t.claim()
	}
	if err != nil {
		t.removeMade()
		return nil, err
	}
	if err := t.prepare(); err != nil {
		t.Discard()
		return nil, err
	}
	return t, nil
}

// checkApart keeps a backup out of any data directory, which may delete what it does not know.
func (t *Target) checkApart() error {
	for dir := t.dir.root; ; dir = filepath.Dir(dir) {
		if t.dir.fs == vfs.OS() {
			if resolved, err := filepath.EvalSymlinks(dir); err == nil {
				dir = resolved
			}
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
		if names, _ := t.dir.fs.List(filepath.Dir(dir)); slices.Contains(names, FormatFile) {
			return pgerr.New(pgerr.InvalidParameterValue, `cannot write a backup inside the data directory "%s"`, filepath.Dir(dir))
		}
	}
}

func (t *Target) checkEmpty(own ...string) error {
	names, err := t.dir.fs.List(t.dir.root)
	for _, name := range names {
		if name != lostAndFound && !slices.Contains(own, name) {
			return t.errNotEmpty().WithDetail(`It holds "%s".`, name)
		}
	}
	return err
}

func (t *Target) errNotEmpty() *pgerr.Error {
	return pgerr.New(pgerr.DuplicateFile, `directory "%s" is not empty`, t.dir.root).
		WithHint("A backup overwrites nothing. Name an empty directory, or one that does not exist yet.")
}

// claim decides between those who have found the directory empty at once, as only one can
// make the directory of the log. That alone already keeps it from being opened.
func (t *Target) claim() error {
	err := t.dir.fs.Mkdir(t.dir.path(logDir))
	if errors.Is(err, fs.ErrExist) {
		return t.errNotEmpty()
	} else if err != nil {
		return err
	}
	return t.checkEmpty(logDir)
}

func (t *Target) mark() error {
	f, err := t.dir.fs.Create(t.dir.path(unfinishedFile))
	if err != nil {
		return err
	}
	return errors.Join(f.Close(), t.dir.fs.SyncDir(t.dir.root))
}

func (t *Target) prepare() error {
	if t.dir.fs == vfs.OS() {
		// A mount point may be someone else's. What is in it is private anyway.
		_ = os.Chmod(t.dir.root, 0o700)
	}
	if err := t.mark(); err != nil {
		return err
	}
	if err := t.dir.fs.Mkdir(t.dir.path(dataDir)); err != nil {
		return err
	}
	return t.dir.syncParent()
}

// Dir returns the path of the directory.
func (t *Target) Dir() string { return t.dir.root }

var archivedFile = regexp.MustCompile(`^(` + logDir + `/[0-9a-f]{16}|` + dataDir + `/[0-9]{1,20}\.[0-9]{1,20})$`)

// isArchived reports whether Store.Backup could give a file a name.
func isArchived(name string) bool {
	return archivedFile.MatchString(name) ||
		slices.Contains([]string{FormatFile, SettingsFile, PasswordFile, checkpointFiles[0], checkpointFiles[1]}, name)
}

func errArchive(format string, args ...any) error {
	return pgerr.New(pgerr.ProtocolViolation, "invalid backup stream").WithDetail(format, args...)
}

// Receive stores and syncs the files of what Store.Backup wrote. It trusts none of it.
func (t *Target) Receive(ctx context.Context, r io.Reader) error {
	var names []string
	archive, seen, buffer := tar.NewReader(r), map[string]bool{}, make([]byte, targetChunk)
	for {
		h, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && seen[FormatFile]:
			return t.sync(ctx, names)
		case err != nil:
			return errArchive("It breaks off: %v.", err)
		case h.Typeflag != tar.TypeReg || !isArchived(h.Name) || seen[h.Name] || seen[FormatFile]:
			return errArchive("It has an unexpected entry %q.", h.Name)
		}
		names, seen[h.Name] = append(names, h.Name), true
		if err := t.store(ctx, h, archive, buffer); err != nil {
			return err
		}
	}
}

func (t *Target) store(ctx context.Context, h *tar.Header, r io.Reader, buffer []byte) (err error) {
	f, err := t.dir.fs.Create(t.dir.path(h.Name))
	if err != nil {
		return err
	}
	defer func() {
		if closing := f.Close(); err == nil {
			err = closing
		}
	}()
	for off := int64(0); off < h.Size; off += targetChunk {
		if err := work.Err(ctx); err != nil {
			return err
		}
		chunk := buffer[:min(h.Size-off, targetChunk)]
		if _, err := io.ReadFull(r, chunk); err != nil {
			return errArchive("It breaks off in %q: %v.", h.Name, err)
		}
		if _, err := f.WriteAt(chunk, off); err != nil {
			return err
		}
		f.StartWriteback(off, int64(len(chunk)))
	}
	return nil
}

// sync does many files at once, so that they share the file system's commits.
func (t *Target) sync(ctx context.Context, names []string) error {
	var next atomic.Int64
	err := work.Parallel(ctx, min(len(names), targetSyncs), func(ctx context.Context, _ int) (err error) {
		for i := int(next.Add(1)) - 1; i < len(names) && err == nil; i = int(next.Add(1)) - 1 {
			if err = work.Err(ctx); err == nil {
				err = t.syncFile(names[i])
			}
		}
		return err
	})
	for _, dir := range []string{logDir, dataDir, "."} {
		if err == nil {
			err = t.dir.fs.SyncDir(t.dir.path(dir))
		}
	}
	return err
}

func (t *Target) syncFile(name string) error {
	f, err := t.dir.fs.Open(t.dir.path(name))
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}

// Finish makes the directory one that can be opened.
func (t *Target) Finish() error {
	if err := t.dir.fs.Remove(t.dir.path(unfinishedFile)); err != nil {
		return err
	}
	return t.dir.fs.SyncDir(t.dir.root)
}

// ownEntry matches what a backup, or opening it, puts at the top of the directory.
var ownEntry = regexp.MustCompile(`^((barge|checkpoint|manifest)\..*|` + reserveFile + `|` + logDir + `|` + dataDir + `|` + tempDir + `)$`)

// Discard takes back all that it can. The mark goes last, and only if all else has gone.
func (t *Target) Discard() {
	d := t.dir
	_ = t.mark() // Finish may have failed half way
	names, err := d.fs.List(d.root)
	for _, name := range names {
		if name == unfinishedFile || !ownEntry.MatchString(name) {
			continue
		}
		files, _ := d.fs.List(d.path(name))
		for _, file := range files {
			err = errors.Join(err, d.fs.Remove(filepath.Join(d.root, name, file)))
		}
		err = errors.Join(err, d.fs.Remove(d.path(name)))
	}
	if err == nil && d.fs.SyncDir(d.root) == nil {
		_ = d.fs.Remove(d.path(unfinishedFile))
		t.removeMade()
	}
}

// removeMade does nothing to a directory that is not empty.
func (t *Target) removeMade() {
	if t.made {
		_ = t.dir.fs.Remove(t.dir.root)
	}
}
