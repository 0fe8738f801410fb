package importer

import (
	"bytes"
	"cmp"

	"github.com/barge/barge/internal/infer"
)

// The kinds of line end, as bits.
const (
	lf = 1 << iota
	crlf
	cr
)

// tally is what the first pass has seen of some rows.
type tally struct {
	columns []*infer.Column
	rows    int64
	// seen has a count for each oddity, and the first line with it.
	seen     [oddities]struct{ count, line int64 }
	lineEnds uint8
	// lastLine is where the last row starts that is to be loaded or rejected, and end the offset
	// after it.
	lastLine, end int64
	// hasEscapes is set for a backslash before a quote in a row that did not read well.
	hasEscapes, hasQuoteFault bool
	// failure ends the pass.
	failure error
}

func newTally(d *delimited) tally {
	t := tally{columns: make([]*infer.Column, len(d.names))}
	for i := range t.columns {
		t.columns[i] = infer.NewColumn(&d.o.Rules)
	}
	return t
}

func (t *tally) note(o oddity, line int64) {
	if t.seen[o].count++; t.seen[o].line == 0 {
		t.seen[o].line = line
	}
}

// troubles is lower for the better reading of a file.
func (t *tally) troubles() int64 {
	return t.seen[strayQuote].count + 2*(t.seen[rejectedRow].count+t.seen[shortRow].count)
}

// add takes the record that a splitter has just read, from a chunk at an offset.
func (t *tally) add(d *delimited, s *splitter, offset int64) {
	odd, err := d.sort(&s.record)
	if odd != plainRow {
		t.note(odd, s.line)
	}
	if err != nil || s.stray {
		t.hasEscapes = t.hasEscapes || bytes.Contains(s.raw, []byte{'\\', d.quote})
		t.hasQuoteFault = t.hasQuoteFault || err != nil && bytes.IndexByte(s.raw, d.quote) >= 0
	}
	if odd != plainRow && odd < rejectedRow {
		return
	}
	if t.lastLine, t.end = s.line, offset+int64(s.pos); err != nil {
		if d.o.RejectTable == "" {
			t.failure = d.src.at(s.line, err)
		}
		return
	}
	t.rows++
	switch string(s.lineEnd) {
	case "\n":
		t.lineEnds |= lf
	case "\r\n":
		t.lineEnds |= crlf
	case "\r":
		t.lineEnds |= cr
	}
	if s.stray {
		t.note(strayQuote, s.line)
	}
	if s.hasQuotes && !s.stray {
		t.note(quotedRow, s.line)
	}
	if s.padded {
		t.note(paddedValue, s.line)
	}
	if s.loose || len(s.fields) != len(t.columns) {
		t.note(looseRow, s.line)
	}
	for i, f := range s.fields[:min(len(s.fields), len(t.columns))] {
		switch c, n := t.columns[i], len(f.text); {
		case n == 0 && f.quoted:
			t.note(quotedEmpty, s.line)
		case n == 0:
			if i < d.least {
				t.note(bareEmpty, s.line)
			}
		case d.isNullWord(f.text) && f.quoted:
			t.note(quotedNull, s.line)
		case d.isNullWord(f.text):
			t.note(nullValue, s.line)
		default:
			if c.Family() != infer.Text {
				c.Add(f.text, s.line)
			}
			if !f.quoted && (f.text[0] == ' ' || f.text[n-1] == ' ') && c.Family() == infer.Text {
				t.note(spacedValue, s.line)
			}
		}
	}
}

// absorb takes over what was seen in the rows that follow, and leaves that tally ready for more.
func (t *tally) absorb(later *tally) {
	for i, c := range t.columns {
		c.Merge(later.columns[i])
		later.columns[i].Reset(c.Family() == infer.Text)
	}
	for o, seen := range later.seen {
		t.seen[o].count, t.seen[o].line = t.seen[o].count+seen.count, cmp.Or(t.seen[o].line, seen.line)
	}
	t.rows, t.lineEnds = t.rows+later.rows, t.lineEnds|later.lineEnds
	t.lastLine, t.end = max(t.lastLine, later.lastLine), max(t.end, later.end)
	t.hasEscapes, t.hasQuoteFault = t.hasEscapes || later.hasEscapes, t.hasQuoteFault || later.hasQuoteFault
	t.failure, *later = later.failure, tally{columns: later.columns}
}

// scanner is a worker of the first pass.
type scanner struct {
	d *delimited
	splitter
	tally
	// tail has the last rows of the file, which are not added until all before them are known.
	tail []position
}

func (w *scanner) process(c *chunk) {
	end := len(c.data)
	if c.last {
		if w.tail = w.d.lastRows(c); len(w.tail) > 0 {
			end = int(w.tail[0].offset)
		}
	}
	for w.reset(w.d.dialect, c.data, c.line); w.failure == nil && w.pos < end && w.next(); {
		w.add(w.d, &w.splitter, c.offset)
	}
}

func (w *scanner) finish(c *chunk) error {
	d := w.d
	if d.absorb(&w.tally); !c.last || d.failure != nil {
		return d.failure
	}
	for i, row := range w.tail {
		for d.failure == nil && w.pos < int(row.offset) && w.next() {
			d.add(d, &w.splitter, c.offset)
		}
		if d.failure != nil || d.skipFooter(c, w.tail[i:]) {
			return d.failure
		}
	}
	for d.failure == nil && w.next() {
		d.add(d, &w.splitter, c.offset)
	}
	return d.failure
}
