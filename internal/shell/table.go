package shell

import (
	"fmt"
	"os"
	"strings"
)

// tableMemory is how much of a table is held back to measure its columns. A
// longer one is printed a piece at a time, and its columns may widen on the way.
const tableMemory = 8 << 20

// table prints a result as psql's aligned format does.
type table struct {
	out *output
	heading
	style       Style
	null        cell
	interrupted func() bool

	names   []cell
	widths  []int
	numeric []bool
	// cells holds the rows that have not been printed, which take size bytes.
	cells         []cell
	held, size    int
	printed       int
	begun, expand bool
}

type cell struct {
	text string
	// faint tells NULL from a string that looks like it.
	faint bool
}

func newTable(out *output, style Style, h heading, null string, interrupted func() bool) *table {
	t := &table{out: out, heading: h, style: style, interrupted: interrupted}
	t.null = cell{cellText(null), out.isTerminal && hasColor()}
	for _, c := range h.columns {
		name := cellText(c.name)
		t.names = append(t.names, cell{text: name})
		t.widths = append(t.widths, widest(name))
		t.numeric = append(t.numeric, alignsRight(c.oid))
	}
	return t
}

func hasColor() bool { return os.Getenv("NO_COLOR") == "" && hasEscapes() }

func hasEscapes() bool { return os.Getenv("TERM") != "" && os.Getenv("TERM") != "dumb" }

func (t *table) row(values [][]byte) error {
	const cellOverhead = 32
	for i, v := range values {
		c := t.null
		if v != nil {
			c = cell{text: cellText(string(v))}
		}
		t.widths[i] = max(t.widths[i], widest(c.text))
		t.cells = append(t.cells, c)
		t.size += len(c.text) + cellOverhead
	}
	if t.held++; t.size < tableMemory {
		return nil
	}
	return t.printHeld()
}

func (t *table) printHeld() error {
	if !t.begun {
		t.begin()
	}
	nameWidth, valueWidth := 0, 0
	if t.expand {
		nameWidth, valueWidth = t.recordWidths()
	}
	for i, n := 0, len(t.columns); i < t.held; i++ {
		if t.interrupted() {
			return errInterrupted
		}
		if t.printed++; t.expand {
			t.printRecord(t.cells[i*n:(i+1)*n], nameWidth, valueWidth)
		} else {
			t.printRow(t.cells[i*n:(i+1)*n], false)
		}
	}
	t.cells, t.held, t.size = t.cells[:0], 0, 0
	_, err := t.out.w.Write(nil)
	return err
}

func (t *table) begin() {
	width := -1
	for _, w := range t.widths {
		width += w + len(" | ")
	}
	screen := t.out.columns()
	t.begun = true
	t.expand = t.notes == nil && (t.style.Expanded == ExpandedOn || t.style.Expanded == ExpandedAuto && 0 < screen && screen < width)
	if t.style.TuplesOnly {
		return
	}
	if title := cellText(t.title); t.expand && title != "" {
		fmt.Fprintln(t.out.w, title)
	} else if title != "" {
		fmt.Fprintf(t.out.w, "%*s%s\n", max(width-widest(title), 0)/2, "", title)
	}
	if t.expand {
		return
	}
	t.printRow(append([]cell(nil), t.names...), true)
	rules := make([]string, len(t.widths))
	for i, w := range t.widths {
		rules[i] = strings.Repeat("-", w)
	}
	fmt.Fprintf(t.out.w, "-%s-\n", strings.Join(rules, "-+-"))
}

func (t *table) end() error {
	if err := t.printHeld(); err != nil {
		return err
	}
	switch {
	case t.style.TuplesOnly, t.expand && t.printed > 0:
	case t.notes != nil:
		for _, note := range t.notes {
			fmt.Fprintln(t.out.w, harmless(note))
		}
	case t.printed == 1:
		fmt.Fprintln(t.out.w, "(1 row)")
	default:
		fmt.Fprintf(t.out.w, "(%d rows)\n", t.printed)
	}
	return t.out.w.WriteByte('\n')
}

func (*table) abandon() {}

// cutLine removes the first line of a cell, and reports whether there are more.
func (c *cell) cutLine() (line cell, continues bool) {
	line.faint = c.faint
	line.text, c.text, continues = strings.Cut(c.text, "\n")
	return line, continues
}

func (c cell) appendTo(line []byte) []byte {
	if c.faint && c.text != "" {
		return append(append(append(line, "\x1b[2m"...), c.text...), "\x1b[22m"...)
	}
	return append(line, c.text...)
}

// printRow consumes the cells a line at a time. A plus sign marks a cell that
// continues below.
func (t *table) printRow(cells []cell, header bool) {
	for first, unfinished := true, len(cells) > 0; unfinished; first = false {
		unfinished = false
		line := t.out.w.AvailableBuffer()
		for i, width := range t.widths {
			c, continues := cells[i].cutLine()
			unfinished = unfinished || continues
			left, slack, last := 0, width-displayWidth(c.text), i == len(cells)-1
			if header {
				left = slack / 2
			} else if t.numeric[i] && (first || !last) {
				left = slack
			}
			if i > 0 {
				line = append(line, '|')
			}
			line = c.appendTo(appendSpaces(line, 1+left))
			if continues {
				line = append(appendSpaces(line, slack-left), '+')
			} else if header || !last {
				line = appendSpaces(line, slack-left+1)
			}
		}
		_, _ = t.out.w.Write(append(line, '\n'))
	}
}

func (t *table) recordWidths() (names, values int) {
	for _, name := range t.names {
		names = max(names, widest(name.text))
	}
	for _, c := range t.cells {
		values = max(values, widest(c.text))
	}
	if screen := t.out.columns(); screen > 0 {
		// One long value must not make every rule and plus sign wrap.
		values = max(min(values, screen-names-len(" | +")), 0)
	}
	return names, values
}

// printRecord prints a row with a line for each column.
func (t *table) printRecord(cells []cell, nameWidth, valueWidth int) {
	rule := strings.Repeat("-", nameWidth) + "-+-" + strings.Repeat("-", valueWidth)
	if !t.style.TuplesOnly {
		label := fmt.Sprintf("-[ RECORD %d ]", t.printed)
		fmt.Fprintln(t.out.w, label+rule[min(len(label), len(rule)):])
	} else if t.printed > 1 {
		fmt.Fprintln(t.out.w, rule)
	}
	for i, names := range t.names {
		for unfinished := true; unfinished; {
			name, moreName := names.cutLine()
			value, moreValue := cells[i].cutLine()
			unfinished = moreName || moreValue
			line := appendSpaces(name.appendTo(t.out.w.AvailableBuffer()), nameWidth-displayWidth(name.text))
			if moreName {
				line = append(line, "+| "...)
			} else {
				line = append(line, " | "...)
			}
			if line = value.appendTo(line); moreValue {
				line = append(appendSpaces(line, valueWidth-displayWidth(value.text)), '+')
			}
			_, _ = t.out.w.Write(append(line, '\n'))
		}
	}
}

func appendSpaces(b []byte, n int) []byte {
	for range n {
		b = append(b, ' ')
	}
	return b
}
