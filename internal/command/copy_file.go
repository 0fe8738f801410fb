package command

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/barge/barge/internal/safefile"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// copyTarget is the file of COPY TO, with PostgreSQL's errors.
type copyTarget struct {
	*safefile.File
	ctx context.Context
}

func createCopyFile(ctx context.Context, path string) (copyTarget, error) {
	if !filepath.IsAbs(path) {
		return copyTarget{}, pgerr.New(pgerr.InvalidName, "relative path not allowed for COPY to file")
	}
	defer awaitReader(ctx, path)()
	if err := work.Err(ctx); err != nil {
		return copyTarget{}, err
	}
	file, err := safefile.Create(path, 0o644)
	if err != nil {
		return copyTarget{}, openError(err, path, "writing", "COPY TO instructs the server process to write a file.")
	}
	return copyTarget{file, ctx}, nil
}

func (t copyTarget) Write(b []byte) (int, error) {
	n, err := t.File.Write(b)
	if err != nil {
		return n, cmp.Or(work.Err(t.ctx), error(fileError(err, "could not write to COPY file")))
	}
	return n, nil
}

// Close does not wait for the disk, as PostgreSQL does not.
func (t copyTarget) Close() error {
	if err := t.KeepUnsynced(); err != nil {
		return cmp.Or(work.Err(t.ctx), error(fileError(err, `could not close file "`+t.Name()+`"`)))
	}
	return nil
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
