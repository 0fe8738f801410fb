package importer

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/infer"
)

// maxKeySize is far above any name.
const maxKeySize = 64 << 10

var jsonlKind = kind{name: "jsonl", recognize: recognizeJSON, scan: scanJSON}

func recognizeJSON(extension string, head []byte) bool {
	if slices.Contains([]string{".jsonl", ".ndjson", ".jsonlines", ".ldjson", ".json"}, extension) {
		return true
	}
	r := objectReader{buf: head, ended: true}
	if !r.skipSeparators() || head[r.pos] != '{' {
		return false
	}
	next := byteAt(head, datum.SkipJSONSpace(head, r.pos+1))
	return next == '"' || next == '}'
}

// jsonContent is a file of objects, whose keys are its columns.
type jsonContent struct {
	src      *source
	options  *Options
	rules    infer.Rules
	encoding string
	keys     keyIndex
	values   []jsonValues
	rows     int64
	// broken counts the lines that are left for the reject table.
	broken, comments         int64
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

// open reads the file from its start.
func (c *jsonContent) open(ctx context.Context) (*objectReader, io.Closer, error) {
	input, encoding, err := c.src.openText(ctx, c.options)
	c.encoding = encoding
	return &objectReader{name: c.src.name, input: input, lenient: c.options.RejectTable != "", nulls: c.options.Nulls}, input, err
}

// each visits all objects, and returns the reader for what else it has seen.
func (c *jsonContent) each(ctx context.Context, visit func(*jsonObject) error) (*objectReader, error) {
	r, file, err := c.open(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()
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
	c := &jsonContent{src: src, options: o, rules: o.Rules, keys: keyIndex{byName: map[string]int{}}}
	c.rules.NoNullWords = true
	r, err := c.each(ctx, c.add)
	if err != nil {
		return nil, err
	}
	c.arrays, c.spans, c.irregular, c.comments = r.arrays, r.spans, r.irregular, r.comments
	return c, nil
}

func (c *jsonContent) add(o *jsonObject) error {
	if c.rows++; o.broken {
		c.broken++
	}
	column := -1
	for i := range o.members {
		m := &o.members[i]
		if len(m.key) > maxKeySize {
			return fmt.Errorf("%s, line %d: a key is longer than %d bytes", c.src.name, o.line, maxKeySize)
		}
		if column = c.keys.find(m.key, column); column == maxColumns {
			return fmt.Errorf("%s, line %d: the objects have more than %d different keys, which is more than a table has columns", c.src.name, o.line, maxColumns)
		}
		if column == len(c.values) {
			c.values = append(c.values, jsonValues{strings: infer.NewColumn(&c.rules)})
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
		s.columns = append(s.columns, c.values[i].column(name))
		if c.rows == 1 && !c.arrays && c.values[i].first[datum.JSONArray] != 0 {
			s.notes = append(s.notes, fmt.Sprintf("the file is one object, so it makes one row, with the array %q in one column", name))
		}
	}
	if c.comments > 0 {
		s.notes = append(s.notes, "skipped "+counted(c.comments, "comment"))
	}
	if c.broken > 0 {
		s.notes = append(s.notes, "found "+counted(c.broken, "line")+" without a valid object")
	}
	return s
}
