package host

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math/bits"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// The entries of a data directory. Creation makes the lock file first and the
// format file last, so the first without the second is an unfinished creation.
const (
	lockFile = "barge.lock"
	// FormatFile marks a directory as a database.
	FormatFile    = "barge.format"
	newFormatFile = "barge.format.new"
	logDir        = "log"
	dataDir       = "data"
	tempDir       = "temp"
	// unfinishedFile marks a backup that is being written, or that has failed.
	unfinishedFile = "barge.unfinished"
	lostAndFound   = "lost+found"
)

// The files of a server.
const (
	// SettingsFile is the user's, and may be in a directory before the database is.
	SettingsFile = "barge.conf"
	// PasswordFile holds the generated password of the superusers.
	PasswordFile = "barge.password"
	// AddressFile says how to reach the server. Opening the directory removes it, so it
	// never names another process than the one that has the lock.
	AddressFile = "barge.address"
)

var checkpointFiles = [2]string{"checkpoint.0", "checkpoint.1"}

// The format file never changes. Integers are little-endian, and the CRC-32C
// covers all that precedes it. Every version starts with the same 12 bytes.
//
//	0            8         12         16
//	+------------+---------+----------+------+-----+
//	| "BARGEDB\n"| version | log salt | meta | CRC |
//	+------------+---------+----------+------+-----+
const (
	formatMagic   = "BARGEDB\n"
	formatVersion = 4
)

type format struct {
	salt uint32
	meta []byte
}

func (f format) encode() []byte {
	b := binary.LittleEndian.AppendUint32([]byte(formatMagic), formatVersion)
	b = append(binary.LittleEndian.AppendUint32(b, f.salt), f.meta...)
	return binary.LittleEndian.AppendUint32(b, wal.Checksum(0, b))
}

type directory struct {
	fs   vfs.FS
	root string
}

func (d directory) path(name string) string { return filepath.Join(d.root, name) }

func (d directory) readFormat() (format, error) {
	b, err := vfs.ReadFile(d.fs, d.path(FormatFile))
	if err != nil {
		return format{}, err
	}
	if len(b) >= 12 && bytes.HasPrefix(b, []byte(formatMagic)) {
		end, version := len(b)-4, binary.LittleEndian.Uint32(b[8:])
		binary.LittleEndian.PutUint32(b[8:], formatVersion)
		intact := end >= 16 && binary.LittleEndian.Uint32(b[end:]) == wal.Checksum(0, b[:end])
		if intact && bits.OnesCount32(version^formatVersion) == 1 {
			return format{}, pgerr.Corrupt(`file "%s" is damaged, and gives the unknown format version %d`, d.path(FormatFile), version)
		} else if version != formatVersion {
			return format{}, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `data directory "%s" has an unknown format`, d.root).
				WithDetail("Its format version is %d, and this build of Barge reads version %d.", version, formatVersion)
		}
		if intact {
			return format{salt: binary.LittleEndian.Uint32(b[12:]), meta: b[16:end]}, nil
		}
	}
	return format{}, pgerr.Corrupt(`file "%s" is damaged`, d.path(FormatFile))
}

// inspect reports whether the directory holds a database. It fails, having
// changed nothing, unless the directory does or can be given one.
func (d directory) inspect() (exists bool, err error) {
	names, err := d.fs.List(d.root)
	if errors.Is(err, fs.ErrNotExist) {
		return false, vfs.MkdirAll(d.fs, d.root)
	}
	if err != nil {
		return false, err
	}
	if slices.Contains(names, FormatFile) {
		_, err := d.readFormat()
		return true, err
	}
	allowed := []string{lostAndFound, SettingsFile}
	if slices.Contains(names, lockFile) {
		allowed = append(allowed, lockFile, newFormatFile, logDir, dataDir, tempDir, checkpointFiles[0], checkpointFiles[1])
	}
	for _, name := range names {
		if !slices.Contains(allowed, name) {
			return false, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `directory "%s" is not empty and is not a Barge data directory`, d.root).
				WithDetail(`It holds "%s" but no "%s".`, name, FormatFile).
				WithHint("Name an empty directory, or one that does not exist yet.")
		}
	}
	return false, nil
}

// checkFinished refuses what a backup has left before it was done.
func (d directory) checkFinished(allowed bool) error {
	if names, err := d.fs.List(d.root); allowed || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if !slices.Contains(names, unfinishedFile) {
		return err
	}
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `directory "%s" holds an unfinished backup`, d.root).
		WithHint("Unless the backup is still running, remove the directory and take it again.")
}

// acquire locks the directory, and creates the database if there is none. The
// lock may be returned along with an error.
func (d directory) acquire(o *Options) (io.Closer, error) {
	if err := d.checkFinished(o.Unfinished); err != nil {
		return nil, err
	}
	if _, err := d.inspect(); err != nil {
		return nil, err
	}
	lock, err := d.fs.Lock(d.path(lockFile))
	if errors.Is(err, vfs.ErrLocked) {
		return nil, pgerr.New(pgerr.ObjectInUse, `data directory "%s" is in use`, d.root).
			WithHint("Another process, or another part of this one, has the database open.")
	}
	if err != nil {
		return nil, err
	}
	// Someone else may have created the database before the lock was taken.
	exists, err := d.inspect()
	if err == nil && !exists {
		err = d.create(o.Meta, o.ManualCheckpoints)
	}
	if err == nil {
		err = d.removeAddress()
	}
	if err != nil {
		return lock, err
	}
	// This makes the format file's name durable, whichever process gave it.
	return lock, d.fs.SyncDir(d.root)
}

func (d directory) removeAddress() error {
	if names, err := d.fs.List(d.root); !slices.Contains(names, AddressFile) {
		return err
	}
	return d.fs.Remove(d.path(AddressFile))
}

func (d directory) create(meta []byte, serial bool) error {
	if err := d.checkUnused(); err != nil {
		return err
	}
	if err := d.fs.SyncDir(d.root); err != nil {
		return err
	}
	for _, name := range []string{logDir, dataDir, tempDir} {
		if err := d.fs.Mkdir(d.path(name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err := wal.Create(d.fs, d.path(logDir)); err != nil {
		return err
	}
	err := runAll(serial,
		func() error { return d.writeFile(checkpointFiles[0], (&checkpoint{idLimit: FirstID}).encode()) },
		func() error { return d.writeFile(checkpointFiles[1], nil) },
		func() error { return d.writeFile(newFormatFile, format{rand.Uint32(), meta}.encode()) },
		func() error { return d.fs.SyncDir(d.path(logDir)) },
		d.syncParent)
	if err != nil {
		return err
	}
	if err := d.fs.SyncDir(d.root); err != nil {
		return err
	}
	return d.fs.Rename(d.path(newFormatFile), d.path(FormatFile))
}

// syncParent covers an empty directory that someone else has only just made.
func (d directory) syncParent() error {
	if err := d.fs.SyncDir(filepath.Dir(d.root)); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

func runAll(serial bool, steps ...func() error) error {
	if !serial {
		return work.Parallel(context.Background(), len(steps), func(_ context.Context, i int) error { return steps[i]() })
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// checkUnused keeps a database that has lost its format file from being taken
// for an unfinished creation, and overwritten.
func (d directory) checkUnused() error {
	for _, dir := range []string{dataDir, logDir} {
		names, err := d.fs.List(d.path(dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, name := range names {
			f, err := d.fs.Open(filepath.Join(d.root, dir, name))
			if err != nil {
				return err
			}
			size, err := f.Size()
			f.Close()
			if err != nil {
				return err
			}
			if size > 0 {
				return pgerr.Corrupt(`file "%s" is missing`, d.path(FormatFile))
			}
		}
	}
	return nil
}

// writeFile replaces the contents of a file and syncs them, not atomically.
func (d directory) writeFile(name string, data []byte) error {
	f, err := d.fs.Create(d.path(name))
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.WriteAt(data, 0); err != nil {
		return err
	}
	if err := f.Truncate(int64(len(data))); err != nil {
		return err
	}
	return f.Sync()
}

// emptyTemp also makes the directory anew, since a copy may have left it out.
func (d directory) emptyTemp() error {
	names, err := d.fs.List(d.path(tempDir))
	if errors.Is(err, fs.ErrNotExist) {
		return d.fs.Mkdir(d.path(tempDir))
	}
	for _, name := range names {
		err = errors.Join(err, d.fs.Remove(filepath.Join(d.root, tempDir, name)))
	}
	return err
}
