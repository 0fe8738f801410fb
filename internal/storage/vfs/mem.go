package vfs

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// NewMem returns an empty file system in memory. Relative names start at its root.
func NewMem() FS { return &memFS{root: newDir()} }

var (
	errNotDir = errors.New("not a directory")
	errIsDir  = errors.New("is a directory")
)

type memFS struct {
	mu     sync.Mutex // guards locked and the entries of every directory
	root   *node
	locked map[*node]bool
}

// node is a directory if it has entries, and otherwise a file.
type node struct {
	entries map[string]*node
	content
}

func newDir() *node { return &node{entries: map[string]*node{}} }

// place is where a name leads. The node is nil if nothing is there yet, and the
// directory is nil for the root.
type place struct {
	dir  *node
	base string
	node *node
}

// find needs m.mu.
func (m *memFS) find(name string) (place, error) {
	p := place{node: m.root}
	for part := range strings.SplitSeq(filepath.ToSlash(filepath.Clean(name)), "/") {
		switch {
		case part == "" || part == ".":
		case p.node == nil:
			return place{}, fs.ErrNotExist
		case p.node.entries == nil:
			return place{}, errNotDir
		default:
			p = place{p.node, part, p.node.entries[part]}
		}
	}
	return p, nil
}

// findFile needs m.mu.
func (m *memFS) findFile(name string, mustExist bool) (place, error) {
	p, err := m.find(name)
	switch {
	case err != nil:
	case p.node == nil && mustExist:
		err = fs.ErrNotExist
	case p.node != nil && p.node.entries != nil:
		err = errIsDir
	}
	return p, err
}

// findDir needs m.mu.
func (m *memFS) findDir(name string) (*node, error) {
	p, err := m.find(name)
	switch {
	case err != nil:
	case p.node == nil:
		err = fs.ErrNotExist
	case p.node.entries == nil:
		err = errNotDir
	}
	return p.node, Failure("open directory", name, err)
}

func (m *memFS) open(name string, create bool) (place, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, err := m.findFile(name, !create)
	if err == nil && p.node == nil {
		p.node = &node{}
		p.dir.entries[p.base] = p.node
	}
	return p, Failure("open file", name, err)
}

func (m *memFS) openFile(name string, create bool) (File, error) {
	p, err := m.open(name, create)
	if err != nil {
		return nil, err
	}
	return &p.node.content, nil
}

func (m *memFS) Open(name string) (File, error)   { return m.openFile(name, false) }
func (m *memFS) Create(name string) (File, error) { return m.openFile(name, true) }

func (m *memFS) Remove(name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, err := m.findFile(name, true)
	if err == nil {
		delete(p.dir.entries, p.base)
	}
	return Failure("remove file", name, err)
}

func (m *memFS) Rename(from, to string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	src, err := m.findFile(from, true)
	if err != nil {
		return Failure("rename file", from, err)
	}
	dst, err := m.findFile(to, false)
	if err != nil {
		return Failure("rename file", from, err)
	}
	delete(src.dir.entries, src.base)
	dst.dir.entries[dst.base] = src.node
	return nil
}

func (m *memFS) Mkdir(name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, err := m.find(name)
	switch {
	case err != nil:
	case p.node != nil:
		err = fs.ErrExist
	default:
		p.dir.entries[p.base] = newDir()
	}
	return Failure("create directory", name, err)
}

func (m *memFS) List(dir string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	d, err := m.findDir(dir)
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(d.entries)), nil
}

func (m *memFS) SyncDir(dir string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, err := m.findDir(dir)
	return err
}

func (m *memFS) Lock(name string) (io.Closer, error) {
	p, err := m.open(name, true)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.locked[p.node] {
		return nil, ErrLocked
	}
	if m.locked == nil {
		m.locked = map[*node]bool{}
	}
	m.locked[p.node] = true
	return memLock{m, p.node}, nil
}

type memLock struct {
	fs   *memFS
	node *node
}

func (l memLock) Close() error {
	l.fs.mu.Lock()
	defer l.fs.mu.Unlock()
	delete(l.fs.locked, l.node)
	return nil
}
