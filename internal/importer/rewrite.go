package importer

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/barge/barge/internal/infer"
)

// load is the second pass. It sends the file as it is if a server would read that rightly, and
// otherwise rewrites it in COPY's text format, a line for each row.
func (d *delimited) load(ctx context.Context, l *loader, targets []target) error {
	if d.lastLine == 0 {
		return nil
	}
	var c copyIn
	for _, t := range targets {
		if t.name != "" {
			c.columns = append(c.columns, t.name)
		}
	}
	straight := d.isStraight(targets)
	c.options, c.write = "FORMAT text", func(w io.Writer) error {
		return d.eachChunk(ctx, func() chunkWorker { return d.newRewriter(targets, w) })
	}
	if straight {
		c.options, c.write = d.csvOptions(targets), func(w io.Writer) error { return d.send(ctx, w) }
	}
	f := &finder{rewriter: d.newRewriter(targets, nil), straight: straight}
	defer f.close()
	c.origin = func(sent int64) (origin, error) { return f.find(ctx, sent) }
	return l.copy(ctx, c)
}

func (d *delimited) isStraight(targets []target) bool {
	for o, seen := range d.seen {
		if o := oddity(o); seen.count > 0 && seen.line <= d.lastLine && (o < spacedValue || o == looseRow) {
			return false
		}
	}
	for _, t := range targets {
		if t.name == "" || !t.reading.Verbatim {
			return false
		}
	}
	return len(targets) > 1 && d.quote == '"' && !d.backslash && !d.trim && !d.o.KeepBlankRows &&
		strings.IndexByte(delimiters, d.delimiter) >= 0 && (d.lineEnds == lf || d.lineEnds == crlf)
}

func (d *delimited) csvOptions(targets []target) string {
	options := "FORMAT csv, DELIMITER '" + string(rune(d.delimiter)) + "'"
	var forced []string
	for _, t := range targets {
		if d.seen[quotedEmpty].count > 0 && (t.reading.Family != infer.Text || d.emptyIsNull()) {
			forced = append(forced, t.name)
		}
	}
	if forced != nil {
		options += ", FORCE_NULL " + nameList(forced)
	}
	return options
}

func (d *delimited) send(ctx context.Context, w io.Writer) error {
	k, file, err := d.openChunks(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyBuffer(w, io.LimitReader(k.text, d.end-d.start), make([]byte, readBytes))
	return err
}

// rewriter is a worker of the second pass.
type rewriter struct {
	d *delimited
	splitter
	targets                     []target
	emptyIsNull, quotesMeanText bool
	w                           io.Writer
	out                         []byte
	failure                     error
}

func (d *delimited) newRewriter(targets []target, w io.Writer) *rewriter {
	return &rewriter{d: d, targets: targets, w: w, emptyIsNull: d.emptyIsNull(), quotesMeanText: d.quotesMeanText()}
}

func (r *rewriter) process(c *chunk) {
	r.out = r.out[:0]
	for r.reset(r.d.dialect, c.data, c.line); r.next() && r.line <= r.d.lastLine; {
		start := len(r.out)
		if _, _, err := r.rewrite(); err != nil && r.d.o.RejectTable == "" {
			r.out, r.failure = r.out[:start], r.d.src.at(r.line, err)
			return
		} else if err != nil {
			// A row with too many fields is sure to be rejected, in its place among the others.
			r.out = append(append(r.out[:start], bytes.Repeat([]byte("\\N\t"), len(r.targets))...), '\n')
		}
	}
}

func (r *rewriter) finish(*chunk) error {
	if _, err := r.w.Write(r.out); err != nil {
		return err
	}
	return r.failure
}

// rewrite appends the current record unless it is one to skip. With an error it returns the
// column at fault, if one is.
func (r *rewriter) rewrite() (isRow bool, column string, err error) {
	if odd, err := r.d.sort(&r.record); odd != plainRow && odd != shortRow {
		return err != nil, "", err
	}
	out := r.out
	for i := range r.targets {
		t, start := &r.targets[i], len(out)
		if t.name == "" {
			continue
		}
		var f field
		if i < len(r.fields) {
			f = r.fields[i]
		}
		isEmptyString := false
		switch family := t.reading.Family; {
		case len(f.text) == 0:
			isEmptyString = f.quoted && family == infer.Text && !r.emptyIsNull
		case r.d.isNullWord(f.text) && (!f.quoted || !r.quotesMeanText || family > infer.Text):
		case t.reading.Verbatim:
			out = appendEscaped(out, f.text)
		default:
			if out, err = t.reading.Append(out, f.text); err != nil {
				return true, t.name, prefixed("column "+t.name, err)
			}
		}
		if len(out) == start && !isEmptyString {
			out = append(out, `\N`...)
		}
		out = append(out, '\t')
	}
	out[len(out)-1], r.out = '\n', out
	return true, "", nil
}

var escapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func appendEscaped(dst, text []byte) []byte {
	from := 0
	for i, b := range text {
		if escapes[b] != 0 {
			dst, from = append(append(dst, text[from:i]...), '\\', escapes[b]), i+1
		}
	}
	return append(dst, text[from:]...)
}

// finder reads the file once more, to find the rows that a server names by the lines that it
// was sent. Keeping those lines in the second pass would take memory for every row.
type finder struct {
	*rewriter
	straight bool
	chunks   *chunker
	file     io.Closer
	chunk    chunk
	// sent is the last line, as a server counts them, of the row that was found.
	sent  int64
	found origin
}

// find is called with rising lines.
func (f *finder) find(ctx context.Context, sent int64) (_ origin, err error) {
	if f.chunks == nil {
		if f.chunks, f.file, err = f.d.openChunks(ctx); err != nil {
			return origin{}, err
		}
	}
	for f.sent < sent {
		if !f.next() {
			if f.chunks.done {
				break
			}
			if err := f.chunks.next(&f.chunk); err != nil {
				return origin{}, err
			}
			f.reset(f.d.dialect, f.chunk.data, f.chunk.line)
			continue
		}
		f.out = f.out[:0]
		isRow, column, fault := f.rewrite()
		if !isRow {
			continue
		}
		// In CSV a server counts quoted LFs once it has seen a row end so, and else quoted CRs.
		if f.straight && f.sent > 0 && f.d.lineEnds == lf {
			f.sent += int64(bytes.Count(f.raw, []byte("\n")))
		} else if f.straight {
			f.sent += int64(bytes.Count(f.raw, []byte("\r")))
		}
		f.sent, f.found = f.sent+1, origin{f.line, f.raw, column, fault}
	}
	return f.found, nil
}

func (f *finder) close() {
	if f.file != nil {
		_ = f.file.Close()
	}
}
