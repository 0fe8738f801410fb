package importer

import (
	"bytes"
	"slices"
	"strings"

	"github.com/barge/barge/internal/infer"
)

const (
	sampleRows = 500
	// delimiters are in the order in which they win a tie.
	delimiters = "\t;|,"
)

// sample is the start of a file, after any lines that are known to be no part of the table.
type sample struct {
	data         []byte
	offset, line int64
	// whole says that the file ends here.
	whole bool
}

// sampleRow is a record that is not blank.
type sampleRow struct {
	// cells are trimmed.
	cells    []string
	families []infer.Family
	raw      string
	// from is where the row begins, and to where the next does.
	from, to position
	// quoted counts cells in quotes, bare the others that are not empty, and spaced those after
	// the first that have spaces around them.
	filled, quoted, bare, spaced int
	afterBlank, stray, faulty    bool
	// rival is set if a text cell has what might be the true delimiter.
	rival bool
	// agree and contrast count the cells that are, and are not, of the type below them.
	agree, contrast int
}

type position struct{ offset, line int64 }

func (p *sample) rows(d dialect, comment string) (rows []*sampleRow) {
	var s splitter
	d.trim = false
	s.reset(d, p.data, p.line)
	afterBlank := false
	for start := 0; len(rows) < sampleRows && s.next(); start = s.pos {
		if !p.whole && len(rows) > 0 && (s.pos == len(p.data) || s.unfinished) {
			break
		}
		if s.filled() == 0 || comment != "" && bytes.HasPrefix(s.raw, []byte(comment)) {
			afterBlank = true
			continue
		}
		row := &sampleRow{
			raw: string(s.raw), from: position{p.offset + int64(start), s.line}, to: position{p.offset + int64(s.pos), s.nextLine},
			afterBlank: afterBlank, stray: s.stray, faulty: s.fault != nil,
		}
		for i, f := range s.fields {
			row.add(i, f, d)
		}
		rows, afterBlank = append(rows, row), false
	}
	return rows
}

func (r *sampleRow) add(i int, f field, d dialect) {
	cell, family := strings.TrimSpace(string(f.text)), infer.Classify(f.text)
	r.cells, r.families = append(r.cells, cell), append(r.families, family)
	if cell != "" {
		r.filled++
	}
	switch {
	case f.quoted:
		r.quoted++
	case cell != "":
		if r.bare++; (i > 0 || f.text[0] != ' ') && (f.text[0] == ' ' || f.text[len(f.text)-1] == ' ') {
			r.spaced++
		}
		others := strings.ReplaceAll(delimiters, string(rune(d.delimiter)), "")
		r.rival = r.rival || family == infer.Text && strings.ContainsAny(strings.ReplaceAll(cell, ", ", ""), others)
	}
}

// isComment leaves out a header such as #,name or #id,name, and a colour such as #fff.
func (r *sampleRow) isComment() bool {
	return slices.ContainsFunc([]string{"# ", "##", "// ", "```"}, func(mark string) bool { return strings.HasPrefix(r.raw+" ", mark) })
}

// sniff tries each delimiter that the sample has, and keeps the one that makes the best table.
func (p *sample) sniff(o *Options, delimiter *byte) dialect {
	comment := orElse(o.Comment, "")
	best, rows := p.sniffQuotes(orElse(delimiter, 0), o)
	if delimiter == nil {
		type trial struct {
			dialect
			rows []*sampleRow
			fit
		}
		var trials []trial
		earliest := sampleRows
		for _, b := range []byte(delimiters) {
			if bytes.IndexByte(p.data, b) < 0 {
				continue
			}
			d, rows := p.sniffQuotes(b, o)
			if f, ok := fitOf(rows, b); ok {
				trials, earliest = append(trials, trial{d, rows, f}), min(earliest, f.start)
			}
		}
		bestScore := -1.0
		for _, t := range trials {
			if t.start == earliest {
				// A header has the true delimiter, and not those within the values.
				t.score += 0.5
			}
			if t.score > bestScore {
				best, rows, bestScore = t.dialect, t.rows, t.score
			}
		}
	}
	if o.Quote == nil && best.delimiter != 0 && !bytes.Contains(p.data, []byte(`"`)) {
		single := dialect{delimiter: best.delimiter, quote: '\''}
		if other := p.rows(single, comment); len(other) > 0 && other[0].bare == 0 && faults(other) == 0 {
			best, rows = single, other
		}
	}
	best.trim = orElse(o.Trim, isPadded(rows, best.delimiter))
	return best
}

// sniffQuotes prefers doubled quotes, unless another way leaves fewer faults.
func (p *sample) sniffQuotes(delimiter byte, o *Options) (dialect, []*sampleRow) {
	comment := orElse(o.Comment, "")
	best := dialect{delimiter: delimiter, quote: orElse(o.Quote, '"'), backslash: orElse(o.Backslash, false)}
	rows := p.rows(best, comment)
	for _, d := range best.alternatives(o, bytes.Contains(p.data, []byte{'\\', best.quote}), isQuoted(rows)) {
		if faults(rows) == 0 {
			break
		}
		if other := p.rows(d, comment); faults(other) < faults(rows) {
			best, rows = d, other
		}
	}
	return best, rows
}

// alternatives are the other ways in which the flags and the text let quotes be read.
func (d dialect) alternatives(o *Options, hasEscapes, isQuoted bool) (others []dialect) {
	if d.quote != 0 && o.Backslash == nil && !d.backslash && hasEscapes {
		others = append(others, dialect{d.delimiter, d.quote, true, d.trim})
	}
	if d.quote != 0 && o.Quote == nil && (d.delimiter == '\t' || d.delimiter == '|') && !isQuoted {
		others = append(others, dialect{delimiter: d.delimiter, trim: d.trim})
	}
	return others
}

// isQuoted reports whether quotes are so plainly the writer's that they cannot be values.
func isQuoted(rows []*sampleRow) bool {
	quoted, stray := 0, 0
	for _, r := range rows {
		if quoted += r.quoted; r.stray {
			stray++
		}
	}
	return quoted > stray
}

func faults(rows []*sampleRow) (n int) {
	width := usualWidth(rows)
	for _, r := range rows {
		if r.faulty || len(r.cells) != width {
			n += 2
		}
		if r.stray {
			n++
		}
	}
	return n
}

// usualWidth returns the most common number of fields, and of several the largest.
func usualWidth(rows []*sampleRow) (width int) {
	counts := map[int]int{}
	for _, r := range rows {
		n := len(r.cells)
		if counts[n]++; counts[n] > counts[width] || counts[n] == counts[width] && n > width {
			width = n
		}
	}
	return width
}

// fit is how well a delimiter makes a table, which begins at start.
type fit struct {
	start int
	score float64
}

func fitOf(rows []*sampleRow, delimiter byte) (f fit, ok bool) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r *sampleRow) bool { return (r.isComment() || r.isRule()) && len(rows) > 1 })
	split := func(r *sampleRow) bool { return len(r.cells) > 1 }
	first := slices.IndexFunc(rows, split)
	if first < 0 {
		return f, false
	}
	for f.start = first; f.start+1 < len(rows) && (!split(rows[f.start]) || !split(rows[f.start+1])); {
		f.start++
	}
	if f.start == len(rows)-1 && first == 0 {
		f.start = 0
	}
	table := rows[f.start:]
	width := usualWidth(slices.DeleteFunc(slices.Clone(table), func(r *sampleRow) bool { return !split(r) }))
	var even, typed, filled, numbers, trouble float64
	for _, r := range table {
		if len(r.cells) == width {
			even++
		} else if split(r) {
			even += 0.5
		}
		if r.rival {
			trouble += 0.5
		}
		if r.faulty || r.stray {
			trouble += 0.5
		}
		if infer.Classify([]byte(r.raw)) > infer.Text {
			numbers++
		}
		filled += float64(r.filled)
		for _, family := range r.families {
			if family > infer.Text {
				typed++
			}
		}
	}
	n := float64(len(table))
	f.score = even/float64(len(rows)) + typed/max(filled, 1)/2 - trouble/n
	if first == 0 && (f.start == 0 || len(rows[0].cells) == width && !strings.Contains(rows[0].raw, ", ")) {
		return f, true
	}
	// Rows without the delimiter come first: they are titles, or the file has one column.
	top := table[0]
	isSetApart := top.afterBlank || width > 2 && len(table) > 1 && f.start <= len(table) || top.isWordsOver(table[1:])
	return f, split(top) && f.start <= maxPreamble && even/n > 0.6 && (delimiter != ',' || numbers/n < 0.6) &&
		(isSetApart || delimiter == '\t' && len(table) > f.start || (typed > 0 || rows[0].isPhrase()) && f.start == 1 && even == n && !strings.Contains(top.raw, ", "))
}

// isWordsOver reports whether a row has only text, and the next one has not.
func (r *sampleRow) isWordsOver(below []*sampleRow) bool {
	return len(below) > 0 && !r.typed() && below[0].typed()
}

// isPadded reports whether spaces beside the delimiters are the rule.
func isPadded(rows []*sampleRow, delimiter byte) bool {
	spaced, bare := 0, 0
	for _, r := range rows {
		if len(r.cells) > 1 {
			spaced, bare = spaced+r.spaced, bare+max(r.bare-1, r.spaced)
		}
	}
	first := slices.IndexFunc(rows, func(r *sampleRow) bool { return len(r.cells) > 1 })
	mark := string(rune(delimiter))
	return first >= 0 && spaced*2 > bare && (strings.Contains(rows[first].raw, mark+" ") || strings.Contains(rows[first].raw, " "+mark))
}
