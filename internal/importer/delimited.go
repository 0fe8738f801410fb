package importer

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/internal/infer"
	"github.com/barge/barge/pgerr"
)

// delimited is a file of CSV, TSV or the like.
type delimited struct {
	src *source
	o   *Options
	layout
	// nulls are NULL in any column.
	nulls []string
	tally
	// footer tells what was skipped below the data.
	footer string
}

func scanDelimited(ctx context.Context, src *source, o *Options) (content, error) {
	d := &delimited{src: src, o: o, nulls: o.Nulls}
	if o.Nulls == nil {
		d.nulls = []string{`\N`}
	}
	if err := d.detect(ctx); err != nil {
		return nil, err
	}
	err := d.scan(ctx)
	if src.undecodable {
		return nil, err
	}
	// The sample may have been too short to show how quotes are used. A writer that quotes leaves
	// no strays, so where they are as common as quoted rows, those only look quoted.
	quoted := d.seen[quotedRow].count
	mayBeUnquoted := (d.hasQuoteFault || quoted > 0) && quoted <= d.seen[strayQuote].count+d.seen[rejectedRow].count
	for _, other := range d.alternatives(o, d.hasEscapes, !mayBeUnquoted) {
		again := *d
		again.dialect = other
		if again.scan(ctx) == nil && (err != nil || again.troubles() < d.troubles()) || src.undecodable {
			return &again, again.failure
		}
	}
	return d, err
}

// scan is the first pass.
func (d *delimited) scan(ctx context.Context) error {
	d.tally, d.footer = newTally(d), ""
	d.failure = d.eachChunk(ctx, func() chunkWorker { return &scanner{d: d, tally: newTally(d)} })
	return d.failure
}

// oddity is a way in which a row is other than plain data.
type oddity uint8

const (
	plainRow oddity = iota
	// These are not loaded.
	blankRow
	commentRow
	repeatedHeader
	rejectedRow
	// These are loaded, and reported.
	shortRow
	strayQuote
	paddedValue
	nullValue
	quotedNull
	// These do not stop a server from reading the file as it is.
	spacedValue
	quotedRow
	quotedEmpty
	bareEmpty
	// This only does that.
	looseRow
	oddities
)

// sort says what to do with a record, alike in both passes.
func (d *delimited) sort(r *record) (oddity, error) {
	width := len(d.names)
	switch {
	case d.isComment(r):
		return commentRow, nil
	case r.fault != nil:
		return rejectedRow, r.fault
	case r.isBlank() || width > 1 && string(r.raw) == `""`:
		if d.o.KeepBlankRows {
			return plainRow, nil
		}
		return blankRow, nil
	case d.isHeader(r):
		return repeatedHeader, nil
	case len(r.fields) > width && (&record{fields: r.fields[width:]}).filled() > 0, len(r.fields) < d.least && d.o.RejectTable != "":
		return rejectedRow, pgerr.New(pgerr.BadCopyFileFormat, "the row has %s, and the table in the file has %s",
			counted(int64(len(r.fields)), "field"), counted(int64(width), "column")).
			WithDetail("It begins %q.", infer.Excerpt(r.raw)).
			WithHint("A value with a delimiter in it needs quotes. Otherwise give --delimiter, --skip or --columns, or --reject-table to set such rows aside.")
	case len(r.fields) < d.least:
		return shortRow, nil
	}
	return plainRow, nil
}

func (d *delimited) isComment(r *record) bool {
	if mark := d.o.Comment; mark != nil {
		return *mark != "" && bytes.HasPrefix(r.raw, []byte(*mark))
	}
	return len(r.fields) != len(d.names) && (bytes.HasPrefix(r.raw, []byte("# ")) || string(r.raw) == "#")
}

// isHeader finds the header again where files have been joined. In a single column it could
// be a value.
func (d *delimited) isHeader(r *record) bool {
	if len(r.fields) != len(d.header) || len(d.header) == 1 && !d.isTyped {
		return false
	}
	for i, f := range slices.Backward(r.fields) {
		text := bytes.TrimSpace(f.text)
		if rest, marked := bytes.CutPrefix(text, []byte(byteOrderMark)); marked {
			text = bytes.Trim(rest, `"`)
		}
		if string(text) != d.header[i] {
			return false
		}
	}
	return true
}

func (d *delimited) isNullWord(text []byte) bool {
	for _, null := range d.nulls {
		if string(text) == null {
			return true
		}
	}
	return false
}

// quotesMeanText reports whether quotes keep an empty value, or a word for NULL, as text. They
// cannot where they are around every value.
func (d *delimited) quotesMeanText() bool {
	return !d.quotesAll || d.seen[bareEmpty].count > 0
}

func (d *delimited) emptyIsNull() bool {
	if d.o.Nulls != nil {
		return slices.Contains(d.o.Nulls, "")
	}
	return !d.quotesMeanText()
}

func (d *delimited) summary() summary {
	s := summary{rows: d.rows, positional: d.header == nil && d.o.Columns == nil, delimiter: d.delimiter, notes: slices.Clone(d.skipped)}
	var lineEnds []string
	for i, name := range []string{"LF", "CRLF", "CR"} {
		if d.lineEnds&(1<<i) != 0 {
			lineEnds = append(lineEnds, name)
		}
	}
	s.layout = d.describe(strings.Join(lineEnds, " and "))
	for i, name := range d.names {
		s.columns = append(s.columns, column{header: name, evidence: d.columns[i]})
	}
	note := func(o oddity, format, noun string) {
		if seen := d.seen[o]; seen.count > 0 {
			where := "on"
			if seen.count > 1 {
				where = "from"
			}
			s.notes = append(s.notes, fmt.Sprintf(format, counted(seen.count, noun), fmt.Sprintf("%s line %d", where, seen.line)))
		}
	}
	note(blankRow, "skipped %s, %s (--keep-blank-rows loads NULLs)", "blank row")
	note(commentRow, "skipped %s, %s (--comment '' keeps comments)", "comment")
	note(repeatedHeader, "skipped %s, %s", "repeated header")
	note(shortRow, "%s with too few fields, %s: the missing ones are NULL", "row")
	note(strayQuote, "%s with quotes inside a field, %s: they are kept", "row")
	note(paddedValue, "%s with NUL characters after a value, %s: they are dropped", "row")
	note(spacedValue, "%s with spaces at an end, %s: they are kept (--trim drops them)", "text value")
	if d.o.Nulls == nil {
		note(nullValue, `%s of \N, %s: read as NULL (--null '' keeps it)`, "value")
		if d.quotesMeanText() {
			note(quotedNull, `%s of \N in quotes, %s: kept in a text column, and otherwise read as NULL`, "value")
		} else {
			note(quotedNull, `%s of "\N", %s: read as NULL, since all values are quoted`, "value")
		}
		if d.emptyIsNull() {
			note(quotedEmpty, `%s of "", %s: read as NULL, since all values are quoted`, "value")
		}
	}
	if d.footer != "" {
		s.notes = append(s.notes, d.footer)
	}
	return s
}
