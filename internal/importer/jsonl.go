package importer

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/barge/barge/internal/datum"
)

// maxKeys is the most columns that a table can have, and maxKeySize far above any name.
const (
	maxKeys    = 1600
	maxKeySize = 64 << 10
)

var jsonlKind = kind{name: "jsonl", recognize: recognizeJSON, scan: scanJSON}

func recognizeJSON(extension string, head []byte) bool {
	switch extension {
	case ".jsonl", ".ndjson", ".jsonlines", ".ldjson", ".json":
		return true
	case ".csv", ".tsv", ".tab":
		return false
	}
	// Without its marks, spaces and zero bytes, the start is the same in any encoding.
	var start []byte
	for _, c := range head {
		if c > ' ' && c <= '~' {
			if start = append(start, c); len(start) == 2 {
				break
			}
		}
	}
	return slices.Contains([]string{`{"`, `{}`, `[{`}, string(start))
}

// jsonContent is a file of objects, whose keys are its columns.
type jsonContent struct {
	src      *source
	options  *Options
	encoding string
	keys     keyIndex
	values   []jsonValues
	rows     int64
	// broken counts the lines that are left for the reject table.
	broken                   int64
	arrays, spans, irregular bool
}

// keyIndex numbers keys in the order of their first appearance.
type keyIndex struct {
	names []string
	// byName has what keys stand for, and quoted how each was last spelled.
	byName map[string]int
	quoted [][]byte
	text   []byte
}

// find returns the number of a key, which is expected to follow the previous one.
func (k *keyIndex) find(quoted []byte, previous int) int {
	if due := previous + 1; due < len(k.quoted) && bytes.Equal(k.quoted[due], quoted) {
		return due
	}
	k.text = datum.JSON(quoted).AppendText(k.text[:0])
	i, ok := k.byName[string(k.text)]
	if !ok {
		i, k.names, k.quoted = len(k.names), append(k.names, string(k.text)), append(k.quoted, nil)
		k.byName[k.names[i]] = i
	}
	k.quoted[i] = append(k.quoted[i][:0], quoted...)
	return i
}

// each reads the file from its start, until visit fails.
func (c *jsonContent) each(ctx context.Context, visit func(*jsonObject) error) (*objectReader, error) {
	input, encoding, err := c.src.openText(ctx, c.options)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	c.encoding = encoding
	r := &objectReader{name: c.src.name, input: input, lenient: c.options.RejectTable != ""}
	for {
		o, err := r.next()
		if o == nil {
			return r, err
		}
		if err := visit(o); err != nil {
			return nil, err
		}
	}
}

func scanJSON(ctx context.Context, src *source, o *Options) (content, error) {
	c := &jsonContent{src: src, options: o, keys: keyIndex{byName: map[string]int{}}}
	r, err := c.each(ctx, c.add)
	if err != nil {
		return nil, err
	}
	c.arrays, c.spans, c.irregular = r.arrays, r.spans, r.irregular
	return c, nil
}

func (c *jsonContent) add(o *jsonObject) error {
	if c.rows++; o.broken != nil {
		c.broken++
	}
	column := -1
	for i := range o.members {
		m := &o.members[i]
		if len(m.key) > maxKeySize {
			return fmt.Errorf("%s, line %d: a key is longer than %d bytes", c.src.name, o.line, maxKeySize)
		}
		if column = c.keys.find(m.key, column); column == maxKeys {
			return fmt.Errorf("%s, line %d: the objects have more than %d different keys, which is more than a table has columns", c.src.name, o.line, maxKeys)
		}
		if column == len(c.values) {
			c.values = append(c.values, jsonValues{})
		}
		c.values[column].add(m, o.line)
	}
	return nil
}

func (c *jsonContent) summary() summary {
	s := summary{layout: "JSON Lines", rows: c.rows}
	switch {
	case c.arrays:
		s.layout = "JSON array of objects"
	case c.spans:
		s.layout = "JSON objects that span lines"
	}
	s.layout += ", " + c.encoding
	for i, name := range c.keys.names {
		typ, reason := c.values[i].decide()
		s.columns = append(s.columns, column{header: name, typ: typ, reason: reason})
		if c.rows == 1 && !c.arrays && c.values[i].first[datum.JSONArray] != 0 {
			s.notes = append(s.notes, fmt.Sprintf("the file is one object, so it makes one row, with the array %q in one column", name))
		}
	}
	if c.broken > 0 {
		s.notes = append(s.notes, fmt.Sprintf("lines that are not JSON objects, and go to the reject table: %d", c.broken))
	}
	return s
}

func (c *jsonContent) load(ctx context.Context, l *loader, targets []target) error {
	in := copyIn{options: "FORMAT jsonl"}
	labels, renamed := make([][]byte, len(targets)), false
	for i, t := range targets {
		if renamed = renamed || t.name != c.keys.names[i] || t.name == ""; t.name != "" {
			in.columns = append(in.columns, t.name)
			labels[i] = append(datum.AppendJSONString(nil, []byte(t.name)), ':')
		}
	}
	if renamed || c.irregular {
		in.write = func(w io.Writer) error { return c.rewrite(ctx, w, labels) }
		in.line = func(sent int64) int64 { return c.lineOf(ctx, sent) }
	} else {
		in.write = func(w io.Writer) error { return c.forward(ctx, w) }
	}
	return l.copy(ctx, in)
}

func (c *jsonContent) forward(ctx context.Context, w io.Writer) error {
	input, _, err := c.src.openText(ctx, c.options)
	if err != nil {
		return err
	}
	defer input.Close()
	_, err = io.Copy(w, input)
	return err
}

// rewrite sends each object as one line, with the names of the table's columns for keys.
// Blank lines keep it on the line that it has in the file, unless objects share lines there.
func (c *jsonContent) rewrite(ctx context.Context, w io.Writer, labels [][]byte) error {
	out := bufio.NewWriterSize(w, objectBufferSize)
	var sent int64
	_, err := c.each(ctx, func(o *jsonObject) (err error) {
		for sent++; sent < o.line; sent++ {
			if err := out.WriteByte('\n'); err != nil {
				return err
			}
		}
		line := append(out.AvailableBuffer(), o.broken...)
		if o.broken == nil {
			if line, err = c.appendObject(line, o, labels); err != nil {
				return err
			}
		}
		_, err = out.Write(append(line, '\n'))
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func (c *jsonContent) appendObject(dst []byte, o *jsonObject, labels [][]byte) ([]byte, error) {
	dst = append(dst, '{')
	start, column := len(dst), -1
	for i := range o.members {
		m := &o.members[i]
		if column = c.keys.find(m.key, column); column >= len(labels) {
			return nil, fmt.Errorf("%s has changed while it was read", c.src.name)
		}
		if labels[column] == nil {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if dst = append(dst, labels[column]...); m.nonFinite {
			dst = datum.AppendJSONString(dst, m.value)
		} else {
			dst = append(dst, m.value...)
		}
	}
	if o.spans {
		datum.JoinJSONLines(dst[start:])
	}
	return append(dst, '}'), nil
}

// lineOf finds the object that rewrite has sent on some line. It reads the file once more,
// which costs less than to remember the line of every object for the sake of one error.
func (c *jsonContent) lineOf(ctx context.Context, wanted int64) int64 {
	var sent, line int64
	_, _ = c.each(ctx, func(o *jsonObject) error {
		if sent, line = max(sent+1, o.line), o.line; sent >= wanted {
			return io.EOF
		}
		return nil
	})
	return line
}
