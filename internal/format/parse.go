package format

import (
	"bytes"
	"context"
	"math"

	"github.com/barge/barge/vector"
)

// parser is a piece of text, CSV or binary. It turns one worker's chunks into batches.
//
// Each row that it splits takes a slot of the batch, bad or not. The gaps that bad rows
// leave are closed once all columns have been converted, so nothing is done twice.
type parser struct {
	splitter
	reader  *Reader
	chunk   chunk
	batch   Rows
	scratch vector.Vector

	// fields has the batch's fields, slot after slot. starts and stops have where the text
	// of each slot's row starts and stops.
	fields        []int64
	starts, stops []int
	// bad has the problems of the slots. If there are any, kept has the slot of each row.
	bad    []*problem
	anyBad bool
	kept   []int

	// lines counts those of the chunk before the batch. before has the same for as many slots
	// as have been asked about.
	lines  int64
	before []int64
	// atTop is set while the first slot has the file's first row.
	atTop bool
}

// problem is why a row is bad.
type problem struct {
	err   error
	fault Fault
	// at is how far the line was read, and field where a field with a bad escape starts.
	at, field int
	// unread is set if the line itself is at fault, and column if one value is.
	unread bool
	column *Column
	value  []byte
}

const atLineEnd = math.MaxInt

func newParser(r *Reader) *parser {
	p := &parser{splitter: splitter{Layout: &r.Layout, skipsRows: r.Tolerated >= RowFault}, reader: r}
	if p.batch.Origin = p.origin; r.Kind != Binary {
		p.batch.Field = p.field
	}
	for _, c := range r.Columns {
		p.batch.Columns = append(p.batch.Columns, vector.New(c.Type))
	}
	if r.Default != nil {
		p.batch.Absent = make([][]bool, len(r.Columns))
	}
	return p
}

func (p *parser) Decode(ctx context.Context, sink *Sink) (lines int64, err error) {
	p.reset(p.chunk)
	p.lines, p.atTop = 0, p.chunk.number == 0
	if p.atTop && p.Kind != Binary {
		if bytes.HasPrefix(p.data, []byte(byteOrderMark)) {
			p.pos = len(byteOrderMark)
		}
		if bad := p.header(); bad != nil {
			bad.fault = FileFault
			return 0, sink.Refuse(p.badRow(0, bad))
		}
	}
	for p.more() {
		if err := p.parseBatch(ctx, sink); err != nil {
			return 0, err
		}
		p.endBatch()
	}
	return p.lines, nil
}

func (p *parser) header() *problem {
	if p.Header == NoHeader {
		return nil
	}
	p.startBatch(1)
	names := p.fields[:len(p.Columns)]
	count, bad := p.splitRow(0, names)
	switch {
	case bad != nil && (bad.unread || p.Header == MatchHeader):
		return bad
	case p.Header == MatchHeader:
		if p.finished {
			p.stops[0], count = p.starts[0], 1
			clear(names)
		}
		if err := p.matchHeader(names, count); err != nil {
			return &problem{err: err, at: atLineEnd}
		}
	}
	p.endBatch()
	return nil
}

func (p *parser) matchHeader(names []int64, count int) error {
	const mismatch = `column name mismatch in header line field %d: got %s, expected "%s"`
	if count != len(names) {
		return malformed("wrong number of fields in header line: got %d, expected %d", count, len(names))
	}
	for i, name := range names {
		switch text, want := string(p.text(name)), p.Columns[i].Name; {
		case name&literalBit == 0 && text == p.Null:
			return malformed(mismatch, i+1, `null value ("`+text+`")`, want)
		case text != want:
			return malformed(mismatch, i+1, `"`+text+`"`, want)
		}
	}
	return nil
}

func (p *parser) startBatch(limit int) {
	p.dropUnescaped()
	if len(p.bad) < limit {
		p.fields, p.bad = make([]int64, limit*len(p.Columns)), make([]*problem, limit)
	} else if p.anyBad {
		clear(p.bad)
	}
	p.starts, p.stops, p.before, p.anyBad = p.starts[:0], p.stops[:0], p.before[:0], false
	for i, absent := range p.batch.Absent {
		p.batch.Absent[i] = absent[:0]
	}
}

// parseBatch appends one batch. If a row ends the load, those before it are appended
// all the same, since the part may refuse one of them.
func (p *parser) parseBatch(ctx context.Context, sink *Sink) error {
	slots := p.splitBatch()
	for column := range p.Columns {
		slots = p.convertColumn(column, slots)
	}
	p.closeGaps(slots)
	var stop error
	for slot := 0; p.anyBad && stop == nil && slot < len(p.starts); slot++ {
		if bad := p.bad[slot]; bad != nil {
			stop = sink.Refuse(p.badRow(slot, bad))
		}
	}
	if err := sink.Append(ctx, &p.batch); err != nil {
		return err
	}
	return stop
}

// mark notes a bad row, and reports whether the load goes on without it.
func (p *parser) mark(slot int, bad *problem) bool {
	p.bad[slot], p.anyBad = bad, true
	return bad.fault <= p.reader.Tolerated
}

// splitBatch splits rows until the batch is full or one ends the load.
func (p *parser) splitBatch() (slots int) {
	width := len(p.Columns)
	limit := min(p.reader.BatchRows, (p.end-p.pos)/max(width, 1)+2)
	p.startBatch(limit)
	for full := p.pos + vector.TargetBytes; slots < limit && p.more() && p.pos < full; slots++ {
		fields := p.fields[slots*width:][:width]
		count, bad := p.splitRow(slots, fields)
		if p.finished {
			break
		}
		if bad == nil && count != width {
			bad = p.wrongCount(slots, fields, count)
		}
		if bad != nil && !p.mark(slots, bad) {
			break
		}
	}
	return slots
}

// splitRow gives the next row a slot, and returns how many fields it has.
func (p *parser) splitRow(slot int, fields []int64) (count int, bad *problem) {
	p.starts = append(p.starts, p.pos)
	count = p.split(fields)
	p.stops = append(p.stops, p.lineEnd)
	if p.problem == nil && p.Default == nil {
		return count, nil
	}
	switch bad, fields = p.problem, fields[:min(count, len(fields))]; {
	case p.Kind == Binary && p.reader.Tolerated == NoFault:
		if earlier := p.badValue(fields); earlier != nil {
			bad = earlier
		}
	case bad != nil && bad.unread && p.atTop && slot == 0:
		p.explainFile(bad)
	case p.Default != nil && (bad == nil || !bad.unread && (bad.fault != FileFault || !p.skipsRows)):
		if earlier := p.findDefaults(slot, fields); earlier != nil {
			bad = earlier
		}
	}
	p.problem = nil
	return count, bad
}

func (p *parser) wrongCount(slot int, fields []int64, count int) *problem {
	switch {
	case len(fields) == 0 && p.stops[slot] == p.starts[slot]:
		return nil
	case count > len(fields):
		return &problem{err: malformed("extra data after last expected column"), fault: RowFault, at: atLineEnd}
	}
	// A bad value comes before the missing one.
	if bad := p.badValue(fields[:count]); bad != nil {
		return bad
	}
	return &problem{err: malformed(`missing data for column "%s"`, p.Columns[count].Name), fault: RowFault, at: atLineEnd}
}

// endBatch counts the lines of the batch.
func (p *parser) endBatch() {
	if p.Kind == CSV && !p.anyBad && !p.atTop {
		p.lines += int64(bytes.Count(p.data[p.starts[0]:p.pos], []byte(p.ends.String()[:1])))
	} else {
		p.lines = p.linesBefore(len(p.starts))
	}
	p.atTop = false
}

// linesBefore returns the lines of the chunk before a slot.
func (p *parser) linesBefore(slot int) int64 {
	if p.Kind != CSV {
		return p.lines + int64(slot)
	}
	if len(p.before) == 0 {
		p.before = append(p.before, p.lines)
	}
	for i := len(p.before) - 1; i < slot; i++ {
		p.before = append(p.before, p.before[i]+p.linesWithin(i, atLineEnd)+1)
	}
	return p.before[slot]
}

// linesWithin counts the line ends in a row before a position. Quoted ones count, but escaped
// ones do not. PostgreSQL goes by CRs unless it has seen a line end with LF alone.
func (p *parser) linesWithin(slot, pos int) int64 {
	end := "\r"
	switch {
	case p.Kind != CSV:
		return 0
	case p.ends == lf && (!p.atTop || slot > 0):
		end = "\n"
	}
	return int64(bytes.Count(p.data[p.starts[slot]:min(pos, p.stops[slot])], []byte(end)))
}

func (p *parser) slotOf(row int) int {
	if p.anyBad {
		return p.kept[row]
	}
	return row
}

func (p *parser) origin(row int) Origin { return p.originAt(p.slotOf(row), atLineEnd) }

func (p *parser) originAt(slot, pos int) Origin {
	o := Origin{Line: p.linesBefore(slot) + p.linesWithin(slot, pos) + 1}
	if p.Kind != Binary {
		o.Raw = p.data[p.starts[slot]:p.stops[slot]]
	}
	return o
}

func (p *parser) field(row, column int) []byte {
	if p.batch.Columns[column].IsNull(row) {
		return nil
	}
	return p.text(p.fields[p.slotOf(row)*len(p.Columns)+column])
}

func (p *parser) badRow(slot int, bad *problem) BadRow {
	b := BadRow{Origin: p.originAt(slot, bad.at), Fault: bad.fault, Err: bad.err, Column: bad.column, unread: bad.unread}
	if p.Kind != Binary {
		b.Value = bad.value
	}
	return b
}
