package wal

import (
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

// Create makes an empty log in an empty directory. Open makes it durable.
func Create(fsys vfs.FS, dir string) error {
	f, err := fsys.Create((&Options{Dir: dir}).path(0))
	if err != nil {
		return err
	}
	return f.Close()
}

// Open checks the log from a position on, cuts off a torn tail and makes the
// rest durable. If synced records are damaged it fails and changes nothing.
func Open(o Options, from LSN) (*Log, error) {
	l := &Log{opts: o}
	l.idle.L = &l.mu
	names, err := o.FS.List(o.Dir)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if start, err := strconv.ParseUint(name, 16, 64); err == nil && len(name) == 16 {
			l.starts = append(l.starts, LSN(start))
		}
	}
	if l.end, err = l.scan(from, func(LSN, []byte) error { return nil }); err != nil {
		return nil, err
	}
	l.start, l.written, l.filled = l.starts[len(l.starts)-1], l.end, l.end
	l.synced.Store(uint64(l.end))
	if l.file, err = o.FS.Open(o.path(l.start)); err != nil {
		return nil, err
	}
	if err := l.settle(max(from, l.start)); err != nil {
		l.file.Close()
		return nil, err
	}
	return l, nil
}

// Replay calls apply with each record from a position on, and the position after
// it. It must come before any Append.
func (l *Log) Replay(from LSN, apply func(end LSN, body []byte) error) error {
	if from == l.end {
		return nil
	}
	_, err := l.scan(from, apply)
	return err
}

func (l *Log) scan(at LSN, apply func(LSN, []byte) error) (LSN, error) {
	first, found := slices.BinarySearch(l.starts, at)
	if !found {
		first--
	}
	if first < 0 {
		return 0, pgerr.Corrupt(`log file for position %x is missing from "%s"`, at, l.opts.Dir)
	}
	for i := first; ; i++ {
		data, err := l.readFrom(l.starts[i], at)
		if err != nil {
			return 0, err
		}
		for body := parseRecord(data, l.opts.Salt, at); body != nil; body = parseRecord(data, l.opts.Salt, at) {
			size := recordSize(len(body))
			data, at = data[size:], at+LSN(size)
			if err := apply(at, body); err != nil {
				return 0, err
			}
		}
		last := i == len(l.starts)-1
		if last && !wasSynced(data, l.opts.Salt, at) && !wasWhole(data, l.opts.Salt, at, int64(at-l.starts[i])) {
			return at, nil
		}
		if last || l.starts[i+1] != at {
			return 0, l.damaged(l.starts[i], at)
		}
	}
}

func (l *Log) damaged(start, at LSN) error {
	return pgerr.Corrupt(`log file "%s" is damaged at offset %d`, l.opts.path(start), at-start).
		WithDetail("Records that had been made durable are invalid or missing.")
}

// readFrom returns the rest of a file, from a position on.
func (l *Log) readFrom(start, at LSN) ([]byte, error) {
	f, err := l.opts.FS.Open(l.opts.path(start))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	size, err := f.Size()
	switch off := int64(at - start); {
	case err != nil || size == off:
		return nil, err
	case size < off:
		return nil, l.damaged(start, start+LSN(size))
	default:
		data := make([]byte, size-off)
		n, err := f.ReadAt(data, off)
		if errors.Is(err, io.EOF) {
			err = nil // a log that is in use has given back spare room
		}
		return data[:n], err
	}
}
