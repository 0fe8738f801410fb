package format

import (
	"bytes"
	"context"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// parser is a piece of text, CSV or binary. It turns one worker's chunks into batches.
type parser struct {
	splitter
	reader *Reader
	chunk  chunk
	batch  Rows
	// fields has the batch's fields, row after row, and starts has where each
	// row starts, including the one after the last.
	fields []int64
	starts []int
	// rows counts the rows of the chunk before the batch, with any header.
	rows int
	// uncounted is how many lines of the chunk PostgreSQL does not count.
	uncounted int
}

func newParser(r *Reader) *parser {
	p := &parser{splitter: splitter{Layout: &r.Layout}, reader: r}
	p.batch.Origin = p.origin
	for _, c := range r.Columns {
		p.batch.Columns = append(p.batch.Columns, vector.New(c.Type))
	}
	return p
}

func (p *parser) Decode(ctx context.Context, sink *Sink) (lines int64, err error) {
	p.reset(p.chunk)
	p.rows, p.uncounted = 0, 0
	if p.chunk.number == 0 {
		if bad := p.begin(); bad != nil {
			return 0, sink.Refuse(p.badRow(bad))
		}
	}
	for p.more() {
		if err := p.parseBatch(ctx, sink); err != nil {
			return 0, err
		}
		p.rows += p.batch.Rows
	}
	return p.linesBefore(0, p.end), nil
}

// begin reads what only the first chunk has.
func (p *parser) begin() *problem {
	if p.Kind == Binary {
		return nil
	}
	if bytes.HasPrefix(p.data, []byte(byteOrderMark)) {
		p.pos = len(byteOrderMark)
	}
	if p.Kind == CSV && p.ends == lf {
		// Until it has seen a line end, PostgreSQL counts quoted CRs and not LFs.
		first := p.data[:p.lineLength(p.data[:p.end])]
		p.uncounted = bytes.Count(first, []byte("\n")) - bytes.Count(first, []byte("\r"))
	}
	if p.Header == NoHeader {
		return nil
	}
	p.starts = append(p.starts[:0], p.pos)
	names := make([]int64, len(p.Columns))
	count := p.split(names)
	if p.problem != nil && (!p.problem.wholeLine || p.Header == MatchHeader) {
		return p.problem
	}
	if p.Header == MatchHeader {
		if p.finished {
			p.lineEnd, count = p.pos, 1
			clear(names)
		}
		if err := p.matchHeader(names, count); err != nil {
			return &problem{err: err, lineEnd: p.lineEnd, wholeLine: true}
		}
	}
	p.rows, p.problem = 1, nil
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

// parseBatch appends one batch. If a row is bad, those before it are appended
// all the same, since the part may refuse one of them.
func (p *parser) parseBatch(ctx context.Context, sink *Sink) error {
	rows, bad := p.splitBatch()
	for i := 0; i < len(p.Columns); i++ {
		if earlier := p.convert(i, 0, rows); earlier != nil {
			// Start again, so that all columns are equally long.
			rows, bad, i = earlier.row, earlier, -1
		}
	}
	p.batch.Rows = rows
	if err := sink.Append(ctx, &p.batch); err != nil || bad == nil {
		return err
	}
	return sink.Refuse(p.badRow(bad))
}

// splitBatch splits rows until the batch is full or one is bad.
func (p *parser) splitBatch() (rows int, bad *problem) {
	p.dropUnescaped()
	width := len(p.Columns)
	limit := min(p.reader.BatchRows, (p.end-p.pos)/max(width, 1)+2)
	if len(p.fields) < limit*width {
		p.fields = make([]int64, limit*width)
	}
	p.starts = append(p.starts[:0], p.pos)
	for ; rows < limit && p.more() && p.pos-p.starts[0] < vector.TargetBytes; rows++ {
		count := p.split(p.fields[rows*width:][:width])
		if p.finished {
			break
		}
		if p.problem == nil && count != width {
			p.problem = p.wrongCount(rows, count)
		}
		if p.problem != nil {
			p.problem.row = rows
			return rows, p.problem
		}
		p.starts = append(p.starts, p.pos)
	}
	return rows, nil
}

func (p *parser) wrongCount(row, count int) *problem {
	err := malformed("extra data after last expected column")
	switch {
	case len(p.Columns) == 0 && p.lineEnd == p.starts[row]:
		return nil
	case count < len(p.Columns):
		// A bad value comes before the missing one.
		for i := range count {
			if bad := p.convert(i, row, row+1); bad != nil {
				return bad
			}
		}
		err = malformed(`missing data for column "%s"`, p.Columns[count].Name)
	}
	return &problem{err: err, lineEnd: p.lineEnd, wholeLine: true}
}

func (p *parser) text(field int64) []byte {
	start := int(field >> 32)
	return p.data[start : start+vector.SpanLen(field)]
}

// nullTest returns a mask and a value that the bits of a field have if it may
// be NULL, and the text that it must then hold.
func (p *parser) nullTest(c *Column) (mask, value int64, text string) {
	const lengthBits = literalBit - 1
	switch length := int64(len(p.Null)); {
	case p.Kind == Binary:
		return literalBit, literalBit, ""
	case c.ForceNotNull && c.ForceNull:
		return literalBit | lengthBits, literalBit | length, p.Null
	case c.ForceNotNull:
		return 0, 1, ""
	case c.ForceNull:
		return lengthBits, length, p.Null
	default:
		return literalBit | lengthBits, length, p.Null
	}
}

// borrowable returns the length up to which a field is its own value, or -1.
func (p *parser) borrowable(t sqltype.Type) int {
	switch {
	case p.Kind == Binary || !t.Is(sqltype.Text) && !t.Is(sqltype.Varchar):
		return -1
	case t.Mod != sqltype.NoMod:
		return t.Length()
	}
	return vector.MaxValue
}

// convert fills some rows of a column's vector, which gets the length to.
func (p *parser) convert(column, from, to int) *problem {
	c, v, width := &p.Columns[column], p.batch.Columns[column], len(p.Columns)
	v.Reset(c.Type, to)
	mask, value, null := p.nullTest(c)
	borrowable := p.borrowable(c.Type)
	if borrowable >= 0 {
		v.Borrow(p.data)
	}
	for row := from; row < to; row++ {
		field := p.fields[row*width+column]
		var err error
		switch text := p.text(field); {
		case field&mask == value && string(text) == null:
			v.SetNull(row)
		case borrowable < 0:
			err = c.Parse(p.Style, text, v, row)
		default:
			if v.Words[row] = field &^ literalBit; len(text) > borrowable {
				err = datum.ApplyMod(c.Type, false, v, row)
			}
		}
		if err != nil {
			end := p.starts[row] + p.lineLength(p.data[p.starts[row]:p.end])
			return &problem{err: err, row: row, lineEnd: end, column: c, value: p.text(field)}
		}
	}
	v.UnifyScale()
	return nil
}

// linesBefore returns the lines of the chunk before a position in a row of the
// batch. Line ends within quotes count, but escaped ones do not.
func (p *parser) linesBefore(row, pos int) int64 {
	if p.Kind != CSV {
		return int64(p.rows + row)
	}
	end := "\r"
	if p.ends == lf {
		end = "\n"
	}
	return int64(bytes.Count(p.data[:pos], []byte(end)) - p.uncounted)
}

func (p *parser) origin(row int) Origin {
	line := p.data[p.starts[row]:p.starts[row+1]]
	return p.badRow(&problem{row: row, lineEnd: p.starts[row] + p.lineLength(line), wholeLine: true}).Origin
}

func (p *parser) badRow(bad *problem) BadRow {
	b := BadRow{Origin: Origin{Line: p.linesBefore(bad.row, bad.lineEnd) + 1}, Fault: FileFault, Err: bad.err, Column: bad.column}
	if p.Kind != Binary && (bad.wholeLine || bad.column != nil) {
		b.Raw, b.Value = p.data[p.starts[bad.row]:bad.lineEnd], bad.value
	}
	return b
}
