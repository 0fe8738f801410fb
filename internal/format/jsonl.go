package format

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/vector"
)

// jsonlHeadSize is how much of a file is looked at for its shape.
const jsonlHeadSize = 4 << 10

// jsonlSource cuts JSON Lines at any LF, since no string can hold one.
type jsonlSource struct{ chunker }

func openJSONL(r *Reader, input io.Reader) (Source, error) {
	if r.Encoding != nil {
		input = r.Encoding.reader(input)
	}
	head, err := io.ReadAll(io.LimitReader(input, jsonlHeadSize))
	if err := wrongShape(head); err != nil {
		return nil, err
	}
	if err != nil || len(head) < jsonlHeadSize {
		input = ended{cmp.Or(err, io.EOF)}
	}
	return &jsonlSource{chunker{Reader: r, input: io.MultiReader(bytes.NewReader(head), input)}}, nil
}

// ended is an input that has stopped, and must not be read again.
type ended struct{ err error }

func (e ended) Read([]byte) (int, error) { return 0, e.err }

func (s *jsonlSource) Next(spent Piece) (Piece, bool) {
	p, ok := spent.(*jsonlPiece)
	if !ok {
		p = newJSONLPiece(s.Reader)
	}
	p.chunk = s.next(p.chunk.data)
	return p, p.chunk.last
}

// jsonlPiece turns one worker's chunks into batches. It first scans a batch's lines for
// the spans of their values, and then converts those column by column.
type jsonlPiece struct {
	objectScanner
	batchRows int
	columns   []jsonlColumn
	batch     Rows

	chunk chunk
	// data has the whole lines of the chunk. Those before pos have been scanned and are
	// counted in lines, and data[pos:valid] is known to be text.
	data       []byte
	pos, valid int
	lines      int64

	// rows has the lines of the batch, and fields their values, row after row.
	rows   []jsonlRow
	fields []int64
}

type jsonlRow struct {
	line       int64
	start, end int
	refused    bool
}

func newJSONLPiece(r *Reader) *jsonlPiece {
	p := &jsonlPiece{batchRows: r.BatchRows}
	p.objectScanner = objectScanner{Layout: &r.Layout, known: map[string]*jsonlKey{}, escaped: make([]bool, len(r.Columns))}
	p.batch.Origin = func(row int) Origin { return p.origin(p.rows[row]) }
	p.batch.Field = p.field
	p.batch.Absent = make([][]bool, len(r.Columns))
	for i, c := range r.Columns {
		p.batch.Columns = append(p.batch.Columns, vector.New(c.Type))
		p.columns = append(p.columns, newJSONLColumn(&r.Layout, &r.Columns[i]))
	}
	return p
}

func (p *jsonlPiece) Decode(ctx context.Context, sink *Sink) (lines int64, err error) {
	p.data, p.pos, p.valid, p.lines = p.chunk.data, 0, -1, 0
	if p.chunk.err != nil {
		p.data = p.data[:bytes.LastIndexByte(p.data, '\n')+1]
	}
	if p.chunk.number == 0 && bytes.HasPrefix(p.data, []byte(byteOrderMark)) {
		p.pos = len(byteOrderMark)
	}
	for p.pos < len(p.data) {
		stop := p.scanBatch(sink)
		stop = cmp.Or(p.convertBatch(sink), stop)
		if err := cmp.Or(sink.Append(ctx, &p.batch), stop); err != nil {
			return 0, err
		}
	}
	if p.chunk.err != nil {
		return 0, sink.Refuse(BadRow{Origin: Origin{Line: p.lines + 1}, Fault: FileFault, Err: p.chunk.err})
	}
	return p.lines, nil
}

// scanBatch scans lines until the batch is full, or one of them ends the load.
func (p *jsonlPiece) scanBatch(sink *Sink) error {
	p.rows, p.fields = p.rows[:0], p.fields[:0]
	clear(p.escaped)
	for n, limit := 0, min(p.pos+vector.TargetBytes, len(p.data)); n < p.batchRows && p.pos < limit; n++ {
		if p.valid < p.pos {
			p.valid = p.pos + validLines(p.data[p.pos:])
		}
		row := p.nextLine()
		first := datum.SkipJSONSpace(p.data[:row.end], row.start)
		if first == row.end {
			continue
		}
		var err error
		if row.end > p.valid {
			err = p.Encoding.checkText(p.data[p.valid:row.end])
		}
		used := len(p.fields)
		p.fields = slices.Grow(p.fields, len(p.columns))[:used+len(p.columns)]
		if clear(p.fields[used:]); err == nil {
			err = p.scan(p.data[:row.end], first, p.fields[used:])
		}
		if err == nil {
			p.rows = append(p.rows, row)
			continue
		}
		p.fields = p.fields[:used]
		if err := sink.Refuse(BadRow{Origin: p.origin(row), Fault: RowFault, Err: err, unread: row.end > p.valid}); err != nil {
			return err
		}
	}
	return nil
}

// validLines returns the length of a start of data that is text. It stops at a fault, or
// at the end of a line soon enough for the scanner to find the bytes in the cache.
func validLines(data []byte) int {
	const stretch = 32 << 10
	if len(data) > stretch {
		if i := bytes.IndexByte(data[stretch:], '\n'); i >= 0 {
			data = data[:stretch+i]
		}
	}
	return datum.ValidUTF8Prefix(data)
}

func (p *jsonlPiece) nextLine() jsonlRow {
	p.lines++
	row := jsonlRow{line: p.lines, start: p.pos, end: len(p.data)}
	if i := bytes.IndexByte(p.data[p.pos:], '\n'); i >= 0 {
		row.end = p.pos + i
	}
	if p.pos = row.end + 1; row.end > row.start && p.data[row.end-1] == '\r' {
		row.end--
	}
	return row
}

func (p *jsonlPiece) origin(row jsonlRow) Origin {
	return Origin{Line: row.line, Raw: p.data[row.start:row.end]}
}

func (p *jsonlPiece) field(row, column int) []byte {
	field := p.fields[row*len(p.columns)+column]
	if field == 0 || p.data[field>>32] == 'n' {
		return nil
	}
	return p.columns[column].shown(p.data[field>>32:][:vector.SpanLen(field)])
}

// convertBatch fills the vectors. If it meets bad values, it refuses all their rows and
// then converts the others once more. It returns the error of the first that ends the load.
func (p *jsonlPiece) convertBatch(sink *Sink) (stop error) {
	for {
		for i := range p.columns {
			stop = cmp.Or(p.convertColumn(i, sink), stop)
		}
		if !p.dropRefused() {
			p.batch.Rows = len(p.rows)
			return stop
		}
	}
}

func (p *jsonlPiece) convertColumn(column int, sink *Sink) error {
	c, v, width := &p.columns[column], p.batch.Columns[column], len(p.columns)
	absent := p.batch.Absent[column][:0]
	defer func() { p.batch.Absent[column] = absent }()
	v.Reset(c.Type, len(p.rows))
	borrows := c.borrowable >= 0 && !p.escaped[column]
	if borrows {
		v.Borrow(p.data)
	}
	for row := range p.rows {
		field := p.fields[row*width+column]
		start := int(field >> 32)
		var err error
		switch value := p.data[start : start+vector.SpanLen(field)]; {
		case field == 0:
			if len(absent) == 0 {
				absent = append(absent, make([]bool, len(p.rows))...)
			}
			absent[row] = true
			v.SetNull(row)
		case value[0] == 'n':
			v.SetNull(row)
		case borrows:
			err = c.borrow(value, start, v, row)
		default:
			err = c.set(value, p.escaped[column], v, row)
		}
		if err != nil {
			if err := p.refuseValue(sink, row, column, err); err != nil {
				return err
			}
			v.SetNull(row)
		}
	}
	v.UnifyScale()
	return nil
}

// refuseValue refuses a row for its first bad value, and those after it if the load ends.
func (p *jsonlPiece) refuseValue(sink *Sink, row, column int, err error) error {
	if p.rows[row].refused {
		return nil
	}
	p.rows[row].refused = true
	err = sink.Refuse(BadRow{Origin: p.origin(p.rows[row]), Fault: FaultOf(err), Err: err, Column: &p.Columns[column], Value: p.field(row, column)})
	if err != nil {
		p.rows = p.rows[:row+1]
	}
	return err
}

// dropRefused reports whether the batch had any refused rows.
func (p *jsonlPiece) dropRefused() bool {
	kept := slices.IndexFunc(p.rows, func(r jsonlRow) bool { return r.refused })
	if kept < 0 {
		return false
	}
	width := len(p.columns)
	for i := kept; i < len(p.rows); i++ {
		if !p.rows[i].refused {
			p.rows[kept] = p.rows[i]
			copy(p.fields[kept*width:][:width], p.fields[i*width:])
			kept++
		}
	}
	p.rows = p.rows[:kept]
	return true
}
