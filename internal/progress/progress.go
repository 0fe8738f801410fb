// Package progress shows how far a transfer has come: on a terminal as one line that is
// redrawn in place, and elsewhere not at all.
//
// Counting is atomic and never waits. A goroutine of the bar's own draws it, under the
// only lock.
package progress

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const (
	// delay keeps quick transfers from flashing a bar.
	delay    = 500 * time.Millisecond
	interval = 200 * time.Millisecond
	// remembered is the number of redraws over which the rate is taken.
	remembered = 50
)

// A Bar may be used by several goroutines at once. The zero Bar is silent.
type Bar struct {
	bytes, rows, expectedRows atomic.Int64

	label      string
	totalBytes int64
	// out is nil for a bar that is silent.
	out     io.Writer
	width   func() int
	started time.Time
	stopped chan struct{}

	mu     sync.Mutex
	recent []sample
	// shown is the width of what is on the screen.
	shown int
	over  bool
}

// Start begins a bar, which is silent unless w is a terminal. The total is 0 if it is unknown.
func Start(w io.Writer, label string, totalBytes int64) *Bar {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) || os.Getenv("TERM") == "dumb" {
		return &Bar{}
	}
	b := newBar(w, label, totalBytes, time.Now(), func() int {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			return width
		}
		return 80
	})
	go func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case now := <-ticker.C:
				b.tick(now)
			case <-b.stopped:
				return
			}
		}
	}()
	return b
}

func newBar(w io.Writer, label string, totalBytes int64, now time.Time, width func() int) *Bar {
	return &Bar{
		out: w, label: printable(label), totalBytes: totalBytes, width: width,
		started: now, recent: []sample{{at: now}}, stopped: make(chan struct{}),
	}
}

// Silent reports whether the bar is never drawn.
func (b *Bar) Silent() bool { return b.out == nil }

// Add counts bytes.
func (b *Bar) Add(n int64) {
	if !b.Silent() {
		b.bytes.Add(n)
	}
}

// AddRows counts rows, which are shown beside the bytes.
func (b *Bar) AddRows(n int64) {
	if !b.Silent() {
		b.rows.Add(n)
	}
}

// ExpectRows gives an estimate to go by where the total of bytes is unknown.
func (b *Bar) ExpectRows(n int64) { b.expectedRows.Store(n) }

// Reader counts what is read from r.
func (b *Bar) Reader(r io.Reader) io.Reader { return counted{b, r} }

type counted struct {
	bar *Bar
	in  io.Reader
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	c.bar.Add(int64(n))
	return n, err
}

// Aside calls f while the bar is off the screen, so that f can print whole lines.
func (b *Bar) Aside(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.show("")
	f()
}

// Stop erases the bar for good. It may be called more than once.
func (b *Bar) Stop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.Silent() || b.over {
		return
	}
	b.over = true
	close(b.stopped)
	b.show("")
}

func (b *Bar) tick(now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := sample{at: now, bytes: b.bytes.Load(), rows: b.rows.Load()}
	if s.bytes == 0 {
		// Waiting for a lock or a sort says nothing of the rate.
		b.recent = b.recent[:0]
	}
	b.recent = append(b.recent[max(len(b.recent)-remembered, 0):], s)
	if !b.over && now.Sub(b.started) >= delay {
		// Some terminals wrap as soon as their last column is written.
		b.show(b.line(b.recent[0], s, b.width()-1))
	}
}
