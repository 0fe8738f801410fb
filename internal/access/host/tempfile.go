package host

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/storage/vfs"
)

// TempFile returns an empty file for spilling. It is deleted when it or the store
// is closed, or after a crash by the next Open.
func (s *Store) TempFile() (vfs.File, error) {
	if err := s.Err(); err != nil {
		return nil, err
	}
	name := filepath.Join(s.dir.path(tempDir), "spill."+strconv.FormatUint(s.lastTemp.Add(1), 10))
	f, err := s.opts.FS.Create(name)
	if err != nil {
		return nil, err
	}
	t := &tempFile{File: f, store: s, name: name}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tempFiles[t] = struct{}{}
	return t, nil
}

type tempFile struct {
	vfs.File
	store *Store
	name  string
}

func (t *tempFile) Close() error {
	s := t.store
	s.mu.Lock()
	_, open := s.tempFiles[t]
	delete(s.tempFiles, t)
	s.mu.Unlock()
	if !open {
		return nil
	}
	return errors.Join(t.File.Close(), s.opts.FS.Remove(t.name))
}

func (s *Store) closeTempFiles() (err error) {
	s.mu.Lock()
	files := slices.Collect(maps.Keys(s.tempFiles))
	s.mu.Unlock()
	for _, t := range files {
		err = errors.Join(err, t.Close())
	}
	return err
}
