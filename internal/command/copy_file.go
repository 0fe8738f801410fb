package command

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/barge/barge/pgerr"
)

// copyTarget is the file of COPY TO. Where possible it is written under another
// name and then renamed, so that a failure leaves what was there before. Links,
// pipes, devices and files in read-only directories are written in place.
type copyTarget struct {
	file *os.File
	path string
	kept bool
}

func createCopyFile(path string) (*copyTarget, error) {
	const mode = 0o644
	if !filepath.IsAbs(path) {
		return nil, pgerr.New(pgerr.InvalidName, "relative path not allowed for COPY to file")
	}
	old, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && old.Mode().IsRegular() && isWritable(path) {
		temporary := filepath.Join(filepath.Dir(path), ".barge-copy-"+rand.Text())
		if file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err == nil {
			t := &copyTarget{file: file, path: path}
			if old == nil || file.Chmod(old.Mode().Perm()) == nil {
				return t, nil
			}
			t.discard()
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return nil, openError(err, path, "writing", "COPY TO instructs the server process to write a file.")
	}
	return &copyTarget{file: file, path: path}, nil
}

func isWritable(path string) bool {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	return err == nil && file.Close() == nil
}

func (t *copyTarget) Write(b []byte) (int, error) {
	n, err := t.file.Write(b)
	if err != nil {
		return n, fileError(err, "could not write to COPY file")
	}
	return n, nil
}

func (t *copyTarget) inPlace() bool { return t.file.Name() == t.path }

func (t *copyTarget) keep() error {
	err := t.file.Close()
	if err == nil && !t.inPlace() {
		err = os.Rename(t.file.Name(), t.path)
	}
	if err != nil {
		return fileError(err, `could not close file "`+t.path+`"`)
	}
	t.kept = true
	return nil
}

// discard takes back what has been written, unless it has been kept. There is an
// error to report already, so its own are dropped.
func (t *copyTarget) discard() {
	if t.kept {
		return
	}
	_ = t.file.Truncate(0)
	t.file.Close()
	if !t.inPlace() {
		os.Remove(t.file.Name())
	}
}

func openError(err error, path, purpose, explanation string) error {
	e := fileError(err, `could not open file "`+path+`" for `+purpose)
	if e.Code == pgerr.UndefinedFile || e.Code == pgerr.InsufficientPrivilege {
		e.Hint = explanation + ` You may want a client-side facility such as psql's \copy.`
	}
	return e
}

func fileError(err error, action string) *pgerr.Error {
	code := pgerr.IOError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code = pgerr.UndefinedFile
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		code = pgerr.InsufficientPrivilege
	case errors.Is(err, syscall.EISDIR), errors.Is(err, syscall.ENOTDIR):
		code = pgerr.WrongObjectType
	case errors.Is(err, syscall.ENOSPC):
		code = pgerr.DiskFull
	}
	reason := err.Error()
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		reason = e.Err.Error()
	}
	return pgerr.New(code, "%s: %s%s", action, strings.ToUpper(reason[:1]), reason[1:])
}
