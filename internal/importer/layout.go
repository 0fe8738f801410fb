package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/barge/barge/internal/infer"
	"github.com/barge/barge/pgerr"
)

const sampleBytes = 512 << 10

// layout is what the start of a delimited file shows.
type layout struct {
	dialect
	encoding string
	// start is the offset of the data in the decoded text, and firstLine its line.
	start, firstLine int64
	// names has one for each column, and header is the row that gave them, if any.
	names, header []string
	// least is how many fields a row has that is not short.
	least int
	// quotesAll says that every value of the sample is quoted.
	quotesAll bool
	// isTyped says that the header stands over values that are not text.
	isTyped bool
	// headerWhy tells where the names come from, and skipped what is above the data.
	headerWhy string
	skipped   []string
}

var sepLine = regexp.MustCompile(`^"?(?i:sep)=([^\r\n"\x00\x80-\x{10FFFF}])"?[,;\t]*(\r\n|\r|\n|$)`)

func (d *delimited) readSample(ctx context.Context) (*sample, error) {
	text, encoding, err := d.src.openText(ctx, d.o)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	d.encoding = encoding
	p, r := &sample{line: 1}, bufio.NewReader(text)
	for p.line <= int64(orElse(d.o.Skip, 0)) {
		b, err := r.ReadByte()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		p.offset++
		if next, _ := r.Peek(1); b == '\n' || b == '\r' && string(next) != "\n" {
			p.line++
		}
	}
	for want := sampleBytes; !p.whole && countLines(p.data) < 3; want = min(2*want, maxRecordBytes+1) {
		if len(p.data) > maxRecordBytes {
			if countLines(p.data) > 0 {
				break
			}
			return nil, d.src.at(p.line, errTooLong())
		}
		if p.data, p.whole, err = fill(r, p.data, want); err != nil {
			return nil, err
		}
	}
	if p.whole {
		p.data = bytes.TrimRight(p.data, ctrlZ)
	}
	return p, nil
}

func (d *delimited) detect(ctx context.Context) error {
	p, err := d.readSample(ctx)
	if err != nil {
		return err
	}
	delimiter := d.o.Delimiter
	if m := sepLine.FindSubmatch(p.data); m != nil {
		p.data, p.offset, p.line = p.data[len(m[0]):], p.offset+int64(len(m[0])), p.line+1
		delimiter = new(orElse(delimiter, m[1][0]))
	}
	if d.o.Format == "tsv" {
		delimiter = new(orElse(delimiter, '\t'))
	}
	d.dialect = p.sniff(d.o, delimiter)
	rows := p.rows(d.dialect, orElse(d.o.Comment, ""))
	if len(rows) == 0 {
		return pgerr.New(pgerr.BadCopyFileFormat, "%s is empty: it has no header and no rows", d.src.name)
	}
	t, first := newTop(rows), 0
	if d.o.Skip == nil {
		first = t.start(orElse(d.o.Header, true))
	}
	if first > 0 {
		d.skipped = append(d.skipped, fmt.Sprintf("skipped %s above the table, from %q (--skip 0 keeps %s)",
			lineRange(rows[0].from.line, rows[first-1].to.line-1), infer.Excerpt([]byte(rows[0].raw)), them(first)))
	}
	data, err := d.readHeader(t, first, position{p.offset, p.line})
	if err != nil {
		return err
	}
	if t.rows[first].filled-len(d.o.Exclude) > maxColumns {
		return d.src.at(t.rows[first].from.line, errTooManyColumns)
	}
	d.quotesAll = len(data) > 0 && !slices.ContainsFunc(data, func(r *sampleRow) bool { return r.bare > 0 && len(r.cells) >= d.least })
	return nil
}

// readHeader names the columns, and returns the rows of data.
func (d *delimited) readHeader(t *top, first int, origin position) ([]*sampleRow, error) {
	row := t.rows[first]
	hasHeader, why := t.isHeader(first)
	if d.o.Header != nil {
		hasHeader, why = *d.o.Header, "as given"
	}
	data, start := t.rows[first:], row.from
	if !hasHeader {
		if first == 0 {
			start = origin
		}
		d.headerWhy = fmt.Sprintf("no header on line %d (%s; --header if there is one)", row.from.line, why)
		d.names = make([]string, usualWidth(data))
		d.least = len(d.names)
	} else {
		if row.faulty {
			var s splitter
			s.reset(d.dialect, []byte(row.raw), 0)
			s.next()
			return nil, d.src.at(row.from.line, cmp.Or(s.fault, errQuote))
		}
		d.headerWhy = fmt.Sprintf("header on line %d (%s; --no-header if it is data)", row.from.line, why)
		d.header, d.names, d.isTyped = row.cells, slices.Clone(row.cells), row.contrast > 0
		data, start = data[1:], row.to
		under := 0
		if t.isUnderHeader(first + 1) {
			under = 1
		}
		if under = min(orElse(d.o.SkipAfterHeader, under), len(data)); under > 0 {
			d.skipped = append(d.skipped, fmt.Sprintf("skipped %s under the header: %q (--skip-after-header 0 keeps %s)",
				lineRange(data[0].from.line, data[under-1].to.line-1), infer.Excerpt([]byte(data[0].raw)), them(under)))
			d.joinNames(data[0])
			data, start = data[under:], data[under-1].to
		}
		if first > 0 && !row.afterBlank && t.rows[first-1].filled > 1 {
			d.fillNames(t.rows[first-1])
		}
		if d.hasRowNames(row, data) {
			d.names = slices.Insert(d.names, 0, "row_name")
			d.skipped = append(d.skipped, "the header has no name for the first column, as R writes row names: it is row_name (--columns names them all)")
		}
		for d.least = len(d.names); d.least > 1 && d.names[d.least-1] == ""; {
			d.least--
		}
	}
	if why == "as given" {
		d.headerWhy, _, _ = strings.Cut(d.headerWhy, " (")
	}
	if d.o.Columns != nil {
		d.names, d.least = d.o.Columns, len(d.o.Columns)
	}
	d.start, d.firstLine = start.offset, start.line
	return data, nil
}

// hasRowNames reports whether every row starts with a quoted label of its own, for which
// the quoted header has no field.
func (l *layout) hasRowNames(header *sampleRow, data []*sampleRow) bool {
	labels, fillsLast := map[string]bool{}, false
	for _, r := range data {
		if len(r.cells) != len(header.cells)+1 || r.raw[0] != l.quote || labels[r.cells[0]] {
			return false
		}
		labels[r.cells[0]], fillsLast = true, fillsLast || r.cells[len(header.cells)] != ""
	}
	return header.bare == 0 && len(data) > 1 && fillsLast
}

// joinNames reads a header whose first row has a name for each group of columns.
func (l *layout) joinNames(under *sampleRow) {
	above := slices.Clone(l.names)
	if l.fillNames(under); len(above) < 2 || slices.Equal(above[1:], l.names[1:]) {
		return
	}
	group := ""
	for i, cell := range under.cells[:min(len(under.cells), len(above))] {
		if group = cmp.Or(above[i], group); cell != "" {
			l.names[i] = strings.TrimSpace(group + " " + cell)
		}
	}
}

// fillNames takes the names that a header lacks from the row beside it, as where a
// spreadsheet has merged the cells of two rows.
func (l *layout) fillNames(other *sampleRow) {
	for i, cell := range other.cells {
		if i < len(l.names) && l.names[i] == "" && other.families[i] == infer.Text && strings.Trim(cell, "-=:+") != "" {
			l.names[i] = cell
		}
	}
}

func (l *layout) describe(lineEnds string) string {
	name, known := map[byte]string{
		0: "one column", ',': "comma-separated", ';': "semicolon-separated", '\t': "tab-separated", '|': "pipe-separated",
	}[l.delimiter]
	if !known {
		name = fmt.Sprintf("separated by %q", l.delimiter)
	}
	parts := []string{name, l.encoding}
	if lineEnds != "" {
		parts = append(parts, lineEnds)
	}
	switch {
	case l.quote == 0:
		parts = append(parts, "no quoting")
	case l.backslash:
		parts = append(parts, "quotes escaped by backslashes")
	case l.quote != '"':
		parts = append(parts, fmt.Sprintf("quoted with %c", l.quote))
	}
	if l.trim {
		parts = append(parts, "spaces around values trimmed")
	}
	return strings.Join(append(parts, l.headerWhy), ", ")
}
