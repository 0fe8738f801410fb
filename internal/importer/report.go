package importer

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/barge/barge/internal/infer"
	"github.com/barge/barge/internal/progress"
)

// report says what was found in each file. Columns are listed for the first, and for the others
// where they differ.
func (t *table) report(w io.Writer) {
	said := map[string]bool{}
	for _, f := range t.files {
		if !t.o.Quiet || len(f.notes) > 0 {
			fmt.Fprintln(w, printable(fmt.Sprintf("%s: %s, %s", f.src.name, counted(f.rows, "row"), f.layout)))
		}
		var missing []string
		for _, c := range t.columns {
			if !slices.Contains(f.places, c) && !c.generated {
				missing = append(missing, c.name)
			}
		}
		if missing != nil && f.rows > 0 && !t.o.Quiet {
			f.notes = append(f.notes, "not in the file, and left to the default: "+strings.Join(missing, ", "))
		}
		for _, note := range f.notes {
			fmt.Fprintln(w, "  "+printable(note))
		}
		lines := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for i, target := range f.targets {
			if target.name == "" || t.o.Quiet {
				continue
			}
			var remarks []string
			if target.reading != nil {
				remarks = target.reading.Remarks
			}
			if key := fmt.Sprint(target.name, f.columns[i].typ, remarks); !said[key] {
				said[key] = true
				fmt.Fprintf(lines, "    %s\t%s\t%s\n", printable(target.name), printable(target.typ), printable(t.reason(f, i, remarks)))
			}
		}
		_ = lines.Flush()
	}
}

func (t *table) reason(f *file, i int, remarks []string) string {
	c, target := f.columns[i], f.targets[i]
	reason := c.reason
	switch {
	case t.exists && (c.typ == "text" || target.typ == "text"):
		reason = "as in the table"
	case t.exists:
		reason = "as in the table; " + reason
	case t.o.AllText || f.givenType(i, t.o) != "":
		reason = "as given"
	case c.typ != "" && c.typ != target.typ:
		reason = "widened from " + c.typ + " for another file"
	}
	parts := append([]string{reason}, remarks...)
	if c.header != "" && strings.ReplaceAll(strings.ToLower(c.header), " ", "_") != target.name && c.header != target.name {
		parts = append(parts, fmt.Sprintf("named %q in the file", infer.Excerpt([]byte(c.header))))
	}
	return strings.Trim(strings.Join(parts, "; "), "; ")
}

// printable keeps a file from moving a terminal's cursor.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, text)
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return progress.Count(n) + " " + noun
}

func them(n int) string {
	if n == 1 {
		return "it"
	}
	return "them"
}

func lineRange(first, last int64) string {
	if first >= last {
		return fmt.Sprintf("line %d", first)
	}
	return fmt.Sprintf("lines %d to %d", first, last)
}
