package wal

import (
	"path/filepath"
	"slices"
)

// Excerpt is consecutive records of one file. Under its name it is a log file itself.
type Excerpt struct {
	Name string
	Data []byte
}

// Excerpts reads the records between two positions of a log that is in use. They
// must be synced, and must not be trimmed meanwhile. It checks each record and passes
// it to apply, and then passes what one file has of them to emit, at least once.
func (l *Log) Excerpts(from, to LSN, apply func(end LSN, body []byte) error, emit func(Excerpt) error) error {
	l.mu.Lock()
	starts := slices.Clone(l.starts)
	l.mu.Unlock()
	for i, start := range starts {
		end := to
		if i+1 < len(starts) {
			if end = min(to, starts[i+1]); starts[i+1] <= from {
				continue
			}
		}
		data, err := l.readFrom(start, from)
		if err != nil {
			return err
		}
		if err := l.applyAll(start, from, end, data, apply); err != nil {
			return err
		}
		if err := emit(Excerpt{filepath.Base(l.opts.path(from)), data[:end-from]}); err != nil || end == to {
			return err
		}
		from = end
	}
	return nil
}

// applyAll expects data, from the file that begins at start, to hold the records from at to end.
func (l *Log) applyAll(start, at, end LSN, data []byte, apply func(LSN, []byte) error) error {
	for at < end {
		body := parseRecord(data, l.opts.Salt, at)
		if body == nil {
			return l.damaged(start, at)
		}
		size := recordSize(len(body))
		data, at = data[size:], at+LSN(size)
		if err := apply(at, body); err != nil {
			return err
		}
	}
	return nil
}
