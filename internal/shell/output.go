package shell

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

// Format is a way to print results.
type Format uint8

// The formats, in the order of [Formats].
const (
	Aligned Format = iota
	Unaligned
	CSV
	JSON
	JSONLines
)

// Formats has the name of each format.
var Formats = []string{"aligned", "unaligned", "csv", "json", "jsonl"}

func (f Format) String() string { return Formats[f] }

// Set chooses a format by its name.
func (f *Format) Set(name string) error {
	i := slices.Index(Formats, name)
	if i < 0 {
		return fmt.Errorf(`unknown format "%s": use one of %s`, name, strings.Join(Formats, ", "))
	}
	*f = Format(i)
	return nil
}

// Expansion says when an aligned table has a line for each column.
type Expansion uint8

// ExpandedAuto expands a table that is wider than the terminal.
const (
	ExpandedOff Expansion = iota
	ExpandedOn
	ExpandedAuto
)

// Style says how results are printed.
type Style struct {
	Format   Format
	Expanded Expansion
	// TuplesOnly leaves out headers and footers.
	TuplesOnly bool
	// Null stands for NULL in aligned and unaligned tables. Without it, a terminal
	// shows the word and anything else nothing.
	Null *string
}

// output is a buffered destination. A failure to write stays in it until flush.
type output struct {
	// w is written to directly only with text that is harmless already.
	w           *bufio.Writer
	destination io.Writer
	isTerminal  bool
	// file is set if the shell opened it.
	file *os.File
}

func newOutput(w io.Writer) *output {
	_, isTerminal := terminal(w)
	return &output{w: bufio.NewWriterSize(w, chunkSize), destination: w, isTerminal: isTerminal}
}

func createOutput(path string) (*output, error) {
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	out := newOutput(f)
	out.file = f
	return out, nil
}

// Write takes whole characters.
func (o *output) Write(p []byte) (int, error) {
	if !o.isTerminal {
		return o.w.Write(p)
	}
	return Harmless(o.w).Write(p)
}

// flush reports a failure once, since the next statement may fare better.
func (o *output) flush() error {
	err := o.w.Flush()
	if err != nil {
		o.w.Reset(o.destination)
	}
	return err
}

func (o *output) close() error {
	if o.file == nil {
		return o.flush()
	}
	return errors.Join(o.flush(), o.file.Close())
}

// columns returns the width of a terminal, and otherwise zero.
func (o *output) columns() int {
	fd, ok := terminal(o.destination)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(fd)
	return width
}

type column struct {
	name string
	oid  uint32
}

// heading is what is known of a result before its rows.
type heading struct {
	columns []column
	// An aligned table has a title above it. Notes take the place of its count of
	// rows if they are not nil.
	title string
	notes []string
}

// printer prints one result in bounded memory. A nil value is NULL.
type printer interface {
	row(values [][]byte) error
	end() error
	// abandon ends a result that is not whole.
	abandon()
}

func (s *shell) newPrinter(style Style, h heading) printer {
	null := ""
	if style.Null != nil {
		null = *style.Null
	} else if s.out.isTerminal {
		null = "NULL"
	}
	switch style.Format {
	case Aligned:
		return newTable(s.out, style, h, null, s.canceller.interrupted.Load)
	case Unaligned:
		return newDelimited(s.out, style, h, '|', func(line, value []byte) []byte {
			if value == nil {
				return append(line, null...)
			}
			return append(line, value...)
		})
	case CSV:
		return newDelimited(s.out, style, h, ',', appendCSV)
	}
	return newJSONPrinter(s.out, h.columns, s.types, style.Format == JSONLines)
}

// delimited prints a line for each row.
type delimited struct {
	out         *output
	delimiter   byte
	appendValue func(line, value []byte) []byte
	line        []byte
}

func newDelimited(out *output, style Style, h heading, delimiter byte, appendValue func(line, value []byte) []byte) *delimited {
	d := &delimited{out: out, delimiter: delimiter, appendValue: appendValue}
	if !style.TuplesOnly {
		names := make([][]byte, len(h.columns))
		for i, c := range h.columns {
			names[i] = []byte(c.name)
		}
		_ = d.row(names)
	}
	return d
}

func (d *delimited) row(values [][]byte) error {
	line := d.line[:0]
	for i, v := range values {
		if i > 0 {
			line = append(line, d.delimiter)
		}
		line = d.appendValue(line, v)
	}
	d.line = append(line, '\n')
	_, err := d.out.Write(d.line)
	return err
}

func (*delimited) end() error { return nil }
func (*delimited) abandon()   {}

// appendCSV writes a field as COPY does: NULL is empty, and the empty string quoted.
func appendCSV(line, value []byte) []byte {
	if value == nil || len(value) > 0 && !bytes.ContainsAny(value, ",\"\r\n") && string(value) != endOfData {
		return append(line, value...)
	}
	line = append(line, '"')
	for _, c := range value {
		if c == '"' {
			line = append(line, '"')
		}
		line = append(line, c)
	}
	return append(line, '"')
}
