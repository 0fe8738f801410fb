package main

import (
	"bufio"
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/text/width"

	"github.com/barge/barge/sqltype"
)

// results prints what statements return. Write errors stay in the bufio.Writer
// until it is flushed.
type results interface {
	// begin and row are called only for statements that return rows.
	begin([]pgproto3.FieldDescription)
	row(values [][]byte) error
	end(tag string)
}

// csvResults streams rows as COPY writes CSV: NULL is an empty field, and the
// empty string a quoted one.
type csvResults struct{ w *bufio.Writer }

func (r csvResults) begin(fields []pgproto3.FieldDescription) {
	names := make([][]byte, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	_ = r.row(names)
}

func (r csvResults) row(values [][]byte) error {
	line := r.w.AvailableBuffer()
	for i, v := range values {
		if i > 0 {
			line = append(line, ',')
		}
		if v == nil || len(v) > 0 && !bytes.ContainsAny(v, ",\"\r\n") && string(v) != `\.` {
			line = append(line, v...)
			continue
		}
		line = append(line, '"')
		for _, c := range v {
			if c == '"' {
				line = append(line, '"')
			}
			line = append(line, c)
		}
		line = append(line, '"')
	}
	_, err := r.w.Write(append(line, '\n'))
	return err
}

func (csvResults) end(string) {}

// alignedResults prints tables as psql does, and the tags of other statements.
type alignedResults struct {
	w *bufio.Writer
	// rows begins with the header. It is nil between tables.
	rows    [][]string
	columns []alignedColumn
}

type alignedColumn struct {
	width  int
	number bool
}

func (r *alignedResults) begin(fields []pgproto3.FieldDescription) {
	r.columns = make([]alignedColumn, len(fields))
	names := make([][]byte, len(fields))
	for i, f := range fields {
		t, ok := sqltype.ByOID(sqltype.OID(f.DataTypeOID))
		r.columns[i].number = ok && t.Category == sqltype.Number && !strings.HasPrefix(t.Name, "reg")
		names[i] = f.Name
	}
	r.add(names)
}

func (r *alignedResults) row(values [][]byte) error {
	r.add(values)
	return nil
}

func (r *alignedResults) add(values [][]byte) {
	row := make([]string, len(values))
	for i, v := range values {
		row[i] = visible(string(v))
		for line := range strings.SplitSeq(row[i], "\n") {
			r.columns[i].width = max(r.columns[i].width, displayWidth(line))
		}
	}
	r.rows = append(r.rows, row)
}

func (r *alignedResults) end(tag string) {
	if r.rows == nil {
		fmt.Fprintln(r.w, tag)
		return
	}
	r.printRow(r.rows[0], true)
	rules := make([]string, len(r.columns))
	for i, c := range r.columns {
		rules[i] = strings.Repeat("-", c.width)
	}
	fmt.Fprintf(r.w, "-%s-\n", strings.Join(rules, "-+-"))
	for _, row := range r.rows[1:] {
		r.printRow(row, false)
	}
	if n := len(r.rows) - 1; n == 1 {
		fmt.Fprint(r.w, "(1 row)\n\n")
	} else {
		fmt.Fprintf(r.w, "(%d rows)\n\n", n)
	}
	r.rows = nil
}

// printRow consumes the cells a line at a time. A plus sign marks a cell that
// continues below.
func (r *alignedResults) printRow(cells []string, header bool) {
	for first, unfinished := true, len(cells) > 0; unfinished; first = false {
		unfinished = false
		line := r.w.AvailableBuffer()
		for i, c := range r.columns {
			text, rest, continues := strings.Cut(cells[i], "\n")
			cells[i], unfinished = rest, unfinished || continues
			left, slack := 0, c.width-displayWidth(text)
			if header {
				left = slack / 2
			} else if c.number && (first || i < len(cells)-1) {
				left = slack
			}
			if i > 0 {
				line = append(line, '|')
			}
			line = append(appendSpaces(line, 1+left), text...)
			if continues {
				line = append(appendSpaces(line, slack-left), '+')
			} else if header || i < len(cells)-1 {
				line = appendSpaces(line, slack-left+1)
			}
		}
		_, _ = r.w.Write(append(line, '\n'))
	}
}

func appendSpaces(b []byte, n int) []byte {
	for range n {
		b = append(b, ' ')
	}
	return b
}

// visible spells out the control characters that would upset a terminal, apart
// from newlines, and expands tabs.
func visible(s string) string {
	if !strings.ContainsFunc(s, unicode.IsControl) {
		return s
	}
	const tabStop = 8
	var b strings.Builder
	column := 0
	for _, r := range s {
		shown := string(r)
		switch {
		case r == '\n':
			column = -1
		case r == '\t':
			shown = strings.Repeat(" ", tabStop-column%tabStop)
		case r == '\r':
			shown = `\r`
		case unicode.IsControl(r) && r < utf8.RuneSelf:
			shown = fmt.Sprintf(`\x%02X`, r)
		case unicode.IsControl(r):
			shown = fmt.Sprintf(`\u%04X`, r)
		}
		b.WriteString(shown)
		column += displayWidth(shown)
	}
	return b.String()
}

// displayWidth returns the number of terminal columns that s takes.
func displayWidth(s string) int {
	n := 0
	for _, r := range s {
		if r < utf8.RuneSelf {
			n++
		} else if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n += 2
		} else if !unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
			n++
		}
	}
	return n
}
