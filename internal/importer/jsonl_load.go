package importer

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/infer"
)

// jsonWriter sends each object as one line, with the names of the table's columns for keys.
type jsonWriter struct {
	*jsonContent
	fields []jsonField
	value  []byte
}

// jsonField is where the values of one key go.
type jsonField struct {
	column string
	// label is nil for a key that is left out.
	label []byte
	// reading is nil if the server is to read strings as they are.
	reading *infer.Reading
}

func (c *jsonContent) load(ctx context.Context, l *loader, targets []target) error {
	in, w := copyIn{options: "FORMAT jsonl"}, &jsonWriter{jsonContent: c, fields: make([]jsonField, len(targets))}
	straight := !c.irregular
	for i, t := range targets {
		if t.name == "" {
			straight = false
			continue
		}
		reading, err := c.reading(i, t, l.created)
		if err != nil {
			return err
		}
		in.columns = append(in.columns, t.name)
		w.fields[i] = jsonField{t.name, append(datum.AppendJSONString(nil, []byte(t.name)), ':'), reading}
		straight = straight && t.name == c.keys.names[i] && reading == nil
	}
	if straight {
		in.write = func(out io.Writer) error { return c.forward(ctx, out) }
		return l.copy(ctx, in)
	}
	finder := jsonFinder{jsonWriter: w}
	defer finder.close()
	in.write = func(out io.Writer) error { return w.send(ctx, out) }
	in.origin = func(sent int64) (origin, error) { return finder.find(ctx, sent) }
	return l.copy(ctx, in)
}

// reading returns how a key's strings are respelled, if they are. Even those that were taken
// for text may go to a column of dates, where the server would guess at day and month.
func (c *jsonContent) reading(key int, t target, created bool) (*infer.Reading, error) {
	v, r := &c.values[key], t.reading
	if v.first[datum.JSONString] == 0 {
		return nil, nil
	}
	if r == nil {
		var (
			line int64
			err  error
		)
		insisted := created || c.options.Types[t.name] != "" || c.options.Types[c.keys.names[key]] != ""
		if r, line, err = v.strings.Guess(infer.Setting{}).As(t.typ, insisted); err != nil {
			return nil, c.src.at(line, prefixed("column "+t.name, err))
		}
	}
	if r.Family <= infer.Text || r.Verbatim && !v.blank {
		return nil, nil
	}
	return r, nil
}

func (c *jsonContent) forward(ctx context.Context, out io.Writer) error {
	r, file, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyBuffer(out, r.input, make([]byte, readBytes))
	return err
}

func (w *jsonWriter) send(ctx context.Context, to io.Writer) error {
	out := bufio.NewWriterSize(to, readBytes)
	_, err := w.each(ctx, func(o *jsonObject) error {
		line, column, err := w.appendObject(out.AvailableBuffer(), o)
		switch {
		case err == nil:
		case column != "" && w.options.RejectTable != "":
			// The server refuses this line, and the finder tells why.
			line = append(out.AvailableBuffer(), jsonNull...)
		default:
			return w.src.at(o.line, err)
		}
		_, err = out.Write(append(line, '\n'))
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// appendObject names the column if it fails for one value.
func (w *jsonWriter) appendObject(dst []byte, o *jsonObject) (_ []byte, column string, err error) {
	if o.broken {
		return append(dst, o.raw...), "", nil
	}
	dst = append(dst, '{')
	start, key := len(dst), -1
	for i := range o.members {
		m := &o.members[i]
		if key = w.keys.find(m.key, key); key >= len(w.fields) {
			return nil, "", fmt.Errorf("%s has changed while it was read", w.src.name)
		}
		f := &w.fields[key]
		if f.label == nil {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if dst, err = w.appendValue(append(dst, f.label...), m, f.reading); err != nil {
			return nil, f.column, prefixed("column "+f.column, err)
		}
	}
	if o.spans {
		datum.JoinJSONLines(dst[start:])
	}
	return append(dst, '}'), "", nil
}

func (w *jsonWriter) appendValue(dst []byte, m *jsonMember, reading *infer.Reading) (_ []byte, err error) {
	switch {
	case m.nonFinite:
		return datum.AppendJSONString(dst, m.value), nil
	case m.text == nil || reading == nil:
		return append(dst, m.value...), nil
	}
	if w.value, err = reading.Append(w.value[:0], m.text); len(w.value) == 0 {
		return append(dst, jsonNull...), err
	}
	return datum.AppendJSONString(dst, w.value), err
}

// jsonFinder reads the file once more for the objects that the server has refused. That
// costs less than to remember the place of every one.
type jsonFinder struct {
	*jsonWriter
	reader *objectReader
	file   io.Closer
	// object is the last of the count that have been read.
	object *jsonObject
	count  int64
}

func (f *jsonFinder) find(ctx context.Context, sent int64) (_ origin, err error) {
	if f.file == nil {
		if f.reader, f.file, err = f.open(ctx); err != nil {
			return origin{}, err
		}
	}
	for ; f.count < sent; f.count++ {
		if f.object, err = f.reader.next(); err != nil {
			return origin{}, err
		}
	}
	if f.object == nil {
		return origin{}, fmt.Errorf("%s has no object number %d", f.src.name, sent)
	}
	found := origin{line: f.object.line, raw: f.object.raw}
	_, found.column, found.fault = f.appendObject(nil, f.object)
	return found, nil
}

func (f *jsonFinder) close() {
	if f.file != nil {
		_ = f.file.Close()
	}
}
