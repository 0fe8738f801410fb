package main

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

// passwordFile holds the generated password. That it exists, even empty, says that the
// superusers have been given one, so that a start does not undo an ALTER ROLE.
const passwordFile = host.PasswordFile

// passwordVariables leave out PGPASSWORD, which is often set for some other server.
var passwordVariables = []string{"BARGE_PASSWORD", "POSTGRES_PASSWORD"}

// adminPassword is what a start does about the password of the superusers.
type adminPassword struct {
	// value is empty if their passwords stay as they are.
	value string
	// origin ends a sentence that tells the user where to find it.
	origin string
	// path and kept are the file and what it is to hold.
	path, kept string
}

func choosePassword(dir string) (adminPassword, error) {
	p := adminPassword{path: filepath.Join(dir, passwordFile)}
	for _, name := range passwordVariables {
		if p.value = os.Getenv(name); p.value != "" {
			p.origin = "is that of $" + name
			return p, nil
		}
	}
	p.origin = "is in " + p.path
	switch info, err := os.Stat(p.path); {
	case errors.Is(err, fs.ErrNotExist):
		p.value = rand.Text()
		p.kept = p.value + "\n"
	case err != nil:
		return p, pgerr.New(pgerr.IOError, "could not look for the password: %w", err)
	case info.Size() == 0:
		p.origin = "is unchanged. For a new one, delete " + p.path + " and restart"
	}
	return p, nil
}

// record is called once the roles have the password. After a crash in between, the next
// start makes another.
func (p adminPassword) record() error {
	if p.value == "" {
		return nil
	}
	if old, err := os.ReadFile(p.path); err == nil && string(old) == p.kept {
		return nil
	}
	return writePrivate(p.path, []byte(p.kept))
}

// writePrivate durably replaces a file with one that only this user can read.
func writePrivate(path string, contents []byte) error {
	dir := filepath.Dir(path)
	f, err := os.CreateTemp(dir, filepath.Base(path)+".")
	if err == nil {
		defer os.Remove(f.Name())
		_, err = f.Write(contents)
		err = errors.Join(err, f.Sync(), f.Close())
	}
	if err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return vfs.Failure("write", path, err)
	}
	return vfs.OS().SyncDir(dir)
}
