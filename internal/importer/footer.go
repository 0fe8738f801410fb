package importer

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/barge/barge/internal/infer"
	"github.com/barge/barge/pgerr"
)

// maxFooter is how many rows at the end of a file are looked at.
const maxFooter = 30

var (
	totalLabel = regexp.MustCompile(`(?i)^(((grand|sub|overall)[- ]?)?(totals?|totale|totaal|totalt|totaux)|sum|summe|gesamt(summe|ergebnis)?|` +
		`summa|suma|somme|som|razem|celkem|итого|всего|合计|总计|合計|총계|합계|average|mean)([\s:(].*)?$`)
	footnote = regexp.MustCompile("(?i)^(\\(?\\d+ (rows?|records?)\\b|```|# |\\*+ ?\\pL|©|[-=_+]{3,}$|end of |" +
		`(sources?|notes?|generated|exported|printed|created|copyright|total|page|quelle|stand)[: ])`)
)

// lastRows returns where the rows of the last chunk begin that may be a footer, by offsets
// within it.
func (d *delimited) lastRows(c *chunk) (rows []position) {
	most := orElse(d.o.Footer, maxFooter)
	var s splitter
	s.reset(d.dialect, c.data, c.line)
	for start := 0; s.next(); start = s.pos {
		if odd, _ := d.sort(&s.record); !s.isBlank() && odd != commentRow {
			rows = append(rows, position{int64(start), s.line})
		}
	}
	return rows[max(len(rows)-most, 0):]
}

// skipFooter reports whether the rest of the file is totals and notes, given the rows above.
func (d *delimited) skipFooter(c *chunk, rest []position) bool {
	var s splitter
	s.reset(d.dialect, c.data[rest[0].offset:], rest[0].line)
	s.next()
	first, what := infer.Excerpt(s.raw), "at the end"
	if d.o.Footer != nil && len(rest) < *d.o.Footer && c.offset > d.start {
		d.failure = pgerr.New(pgerr.ProgramLimitExceeded, "%s: --skip-footer reaches only the last %d kB of a file", d.src.name, tailBytes>>10)
	}
	if d.o.Footer == nil {
		isTotal := d.isTotal(&s.record)
		if isTotal {
			what = "of totals"
		}
		setApart := d.rows > 0 && rest[0].offset > 0 && d.end < c.offset+rest[0].offset && d.seen[blankRow].count < d.rows+1
		if !isTotal && len(rest) == 1 && d.rows > 0 && totalLabel.Match(bytes.TrimSpace(s.fields[0].text)) {
			d.footer = fmt.Sprintf("line %d is loaded as data, though it may be totals: %q (--skip-footer 1 skips it)", s.line, first)
		}
		if d.rows == 0 || !isTotal && !d.isNote(&s.record, setApart) {
			return false
		}
		for s.next() {
			if setApart = setApart || s.isBlank(); !s.isBlank() && !d.isTotal(&s.record) && !d.isNote(&s.record, setApart) {
				return false
			}
		}
	}
	d.footer = fmt.Sprintf("skipped %s %s: %q (--skip-footer 0 keeps %s)",
		lineRange(rest[0].line, rest[len(rest)-1].line), what, first, them(len(rest)))
	return true
}

// isTotal goes by the sums, or by a label where the column has no text. A label alone is not
// enough, since Total is also a company.
func (d *delimited) isTotal(r *record) bool {
	var labelled, spoils bool
	var sums, others, texts int
	for i, f := range r.fields[:min(len(r.fields), len(d.columns))] {
		switch c, text := d.columns[i], bytes.TrimSpace(f.text); {
		case infer.Classify(text) == infer.Missing:
		case !labelled && totalLabel.Match(text):
			labelled, spoils = true, c.Spoils(text)
		case c.IsSum(text):
			sums++
		case c.Family() == infer.Text && !bytes.ContainsAny(text, "0123456789"):
			texts++
		default:
			others++
		}
	}
	hasGaps := d.isUnlike(r)
	if labelled {
		return r.fault == nil && (spoils && texts == 0 || sums > 0 && (d.rows > 1 || texts == 0) || hasGaps && texts == 0)
	}
	return sums > 0 && others+texts == 0 && d.rows > 2 && len(bytes.TrimSpace(r.fields[0].text)) == 0 && (hasGaps || sums > 1)
}

// isUnlike reports whether a row has gaps of a kind that no row above has.
func (d *delimited) isUnlike(r *record) bool {
	return r.filled() < d.least && d.seen[shortRow].count == 0 && (len(r.fields) < d.least || d.seen[bareEmpty].count+d.seen[quotedEmpty].count == 0)
}

// isNote reports whether a row is a remark, which fills few cells and is unlike the data.
func (d *delimited) isNote(r *record, setApart bool) bool {
	text := bytes.TrimSpace(r.fields[0].text)
	isMarked, spoils := footnote.Match(text), d.columns[0].Spoils(text)
	switch filled := r.filled(); {
	case len(text) == 0 || r.fault != nil || d.columns[0].Family() > infer.Text && !spoils:
		return false
	case d.least == 1:
		return isMarked && (spoils || setApart || string(text) == "```")
	case filled == 1:
		isPhrase := bytes.ContainsAny(text, " :")
		if spoils {
			return isMarked || setApart || isPhrase
		}
		if isMarked {
			return setApart || len(r.fields) < d.least || d.isUnlike(r) && bytes.Contains(text, []byte(":"))
		}
		return setApart && isPhrase && d.isUnlike(r)
	default:
		return filled < d.least && (isMarked && (setApart || spoils) || setApart && spoils && filled*2 <= d.least)
	}
}
