package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"
)

// file has nothing of the machine that it was read on: no owner, time or permissions.
type file struct {
	// name is a relative path with slashes.
	name       string
	data       []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// contents is what an archive holds.
type contents struct {
	files []file
	// modified is the time of every file.
	modified time.Time
}

// collect reads the named files, and those below the named directories that are not hidden.
func collect(root fs.FS, names []string) (files []file, _ error) {
	visit := func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch hidden := strings.HasPrefix(d.Name(), "."); {
		case hidden && d.IsDir():
			return fs.SkipDir
		case hidden || d.IsDir():
			return nil
		}
		data, err := fs.ReadFile(root, name)
		files = append(files, file{name: name, data: data})
		return err
	}
	for _, name := range names {
		if err := fs.WalkDir(root, name, visit); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (c contents) sorted() []file {
	return slices.SortedFunc(slices.Values(c.files), func(a, b file) int { return strings.Compare(a.name, b.name) })
}

// writeTarGz puts the files in the directory top.
func (c contents) writeTarGz(w io.Writer, top string) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range c.sorted() {
		header := &tar.Header{Name: top + "/" + f.name, Size: int64(len(f.data)), Mode: int64(f.mode()), ModTime: c.modified}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

// writeZip puts the files in the directory top.
func (c contents) writeZip(w io.Writer, top string) error {
	archive := zip.NewWriter(w)
	for _, f := range c.sorted() {
		header := &zip.FileHeader{Name: top + "/" + f.name, Method: zip.Deflate, Modified: c.modified.UTC()}
		header.SetMode(f.mode())
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
