package importer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/barge/barge/internal/infer"
)

// maxPreamble is how many rows above the header are looked at.
const maxPreamble = 200

// top is the first rows of a file, among which the header is sought.
type top struct {
	rows []*sampleRow
	// widest is the most cells that a row fills.
	widest int
	// below has for each row that may be the header the family of each column under it.
	below [][]infer.Family
}

func newTop(rows []*sampleRow) *top {
	t := &top{rows: rows, below: make([][]infer.Family, min(len(rows), maxPreamble+2))}
	var counts [][infer.UUID + 1]int
	for i, r := range slices.Backward(rows) {
		for len(counts) < len(r.cells) {
			counts = append(counts, [infer.UUID + 1]int{})
		}
		if i < len(t.below) {
			t.below[i] = make([]infer.Family, len(r.cells))
		}
		for j, family := range r.families {
			if i < len(t.below) {
				t.below[i][j] = commonest(counts[j])
				r.compare(family, t.below[i][j])
			}
			counts[j][family]++
		}
		if !r.isComment() {
			t.widest = max(t.widest, r.filled)
		}
	}
	return t
}

func commonest(counts [infer.UUID + 1]int) (most infer.Family) {
	counts[infer.Missing] = 0
	for family, n := range counts {
		if n > 0 && n >= counts[most] {
			most = infer.Family(family)
		}
	}
	return most
}

func (r *sampleRow) compare(cell, column infer.Family) {
	switch {
	case cell == infer.Missing || column <= infer.Text:
	case cell == column:
		r.agree++
	default:
		r.contrast++
	}
}

// isLabels reports whether a row names the typed columns under it.
func (t *top) isLabels(i int) bool {
	r := t.rows[i]
	return r.contrast > r.agree || t.isSeries(i)
}

// isSeries reports whether the numbers of a row count in steps, as in country,2019,2020,
// while those of the next do not.
func (t *top) isSeries(i int) bool {
	if i+1 == len(t.rows) {
		return false
	}
	r := t.rows[i]
	own, next := r.integers(), t.rows[i+1].integers()
	areYears := func(n []int) bool { return len(n) > 0 && slices.Min(n) >= 1900 && slices.Max(n) <= 2100 }
	if len(own) < r.agree || r.agree == 0 || areYears(next) {
		return false
	}
	if len(own) == 1 {
		return r.contrast > 0 && areYears(own)
	}
	step := own[1] - own[0]
	for j := 1; j < len(own); j++ {
		if own[j]-own[j-1] != step && (!areYears(own) || !slices.IsSorted(own) || len(own) < 3) {
			return false
		}
	}
	return step != 0 && (areYears(own) && max(step, -step) <= 20 || step == 1 && (r.contrast > 0 || r.cells[0] == "" && len(own) > 2))
}

func (r *sampleRow) integers() (all []int) {
	for _, cell := range r.cells {
		if n, err := strconv.Atoi(cell); err == nil {
			all = append(all, n)
		}
	}
	return all
}

func (r *sampleRow) distinct() int {
	cells := slices.Compact(slices.Sorted(slices.Values(r.cells)))
	if cells[0] == "" {
		return len(cells) - 1
	}
	return len(cells)
}

// start returns the row at which the table begins: the last that has only titles above it.
func (t *top) start(mayHaveHeader bool) (start int) {
	for j := 1; j < min(len(t.rows), maxPreamble+1); j++ {
		isHeader := mayHaveHeader && t.isLabels(j) && t.rows[j].filled*2 > t.widest
		i := 0
		for i < j && t.isAbove(i, j, isHeader) {
			i++
		}
		if i == j && (isHeader || start == 0 || t.isAbove(start, j, false) && !t.isLabels(start)) {
			start = j
		}
	}
	return start
}

// isAbove reports whether row i would be a title or a comment, if the table began at row j.
func (t *top) isAbove(i, j int, isHeader bool) bool {
	r, first := t.rows[i], t.rows[j]
	isShort := len(r.cells) < len(first.cells)
	// In a file with a blank line after every row, one means nothing.
	setApart := first.afterBlank && (j+1 == len(t.rows) || !t.rows[j+1].afterBlank)
	switch {
	case first.isComment() && first.filled < max(t.widest, 2), r.raw == first.raw:
		return false
	case r.isComment():
		return isHeader || len(r.cells) != len(first.cells) || r.filled == 1 ||
			strings.Contains(r.raw, ", ") && !strings.Contains(first.raw, ", ")
	case isHeader:
		isData := r.agree > 0 && r.contrast == 0 && !isShort && r.filled*2 > t.widest
		if !isData && r.distinct() < first.distinct() && (isShort || first.distinct() == first.filled || r.filled*2 <= first.filled) {
			return true
		}
		if !isData && i == 0 && j == 1 && first.distinct() == len(first.cells) && first.hasUsualName() && !r.hasUsualName() {
			return true
		}
		return setApart && t.widest <= 3 && t.isDetail(i, j, isData)
	case first.filled < 2 || first.filled*2 <= t.widest:
		return false
	case r.filled == 1:
		return isShort || r.cells[0] != "" && r.agree == 0 && (first.afterBlank || first.agree == 0 && !first.typed())
	}
	return setApart && r.filled < first.filled && (isShort || r.filled*2 <= first.filled && first.agree == 0)
}

// isDetail is isAbove for a narrow table, which is no wider than the pairs of a name and a
// value that may stand over it. Row j may also be data with a stray word, after a blank row.
func (t *top) isDetail(i, j int, isData bool) bool {
	r, first, topmost := t.rows[i], t.rows[j], t.rows[0]
	mayBeHeader := topmost.filled == t.widest && t.isLabels(0)
	switch {
	case first.hasUsualName() && !topmost.hasUsualName():
		return true
	case !first.hasUsualName() && (mayBeHeader && topmost.hasUsualName() || strings.ContainsAny(first.raw, "0123456789")):
		return false
	}
	return (!mayBeHeader || !isData) && (j > 1 || t.widest == 1 || r.typed())
}

// isPhrase reports whether a row begins with more than one word, as a title would.
func (r *sampleRow) isPhrase() bool { return strings.Contains(r.cells[0], " ") }

func (r *sampleRow) isRule() bool {
	return strings.Trim(r.raw, "-=+:|,;\t ") == "" && (strings.Contains(r.raw, "---") || strings.Contains(r.raw, "==="))
}

func (r *sampleRow) typed() bool {
	return slices.ContainsFunc(r.families, func(f infer.Family) bool { return f > infer.Boolean })
}

// usualNames settle what the shape of a table leaves open.
var usualNames = strings.Fields("id name type key value title description text field column label note date time amount price")

func isUsualName(cell string) bool { return slices.Contains(usualNames, strings.ToLower(cell)) }

func (r *sampleRow) hasUsualName() bool { return slices.ContainsFunc(r.cells, isUsualName) }

// isHeader also says why.
func (t *top) isHeader(i int) (bool, string) {
	r := t.rows[i]
	switch {
	case t.isLabels(i):
		return true, "names over values of other types"
	case r.agree > 1 && isUsualName(r.cells[0]) && i+1 < len(t.rows) && !isUsualName(t.rows[i+1].cells[0]):
		return true, "it begins with a usual name"
	case r.agree > 0 || r.typed() && (i+1 == len(t.rows) || r.contrast == 0 && r.families[0] > infer.Boolean):
		return false, "it has values like those below"
	}
	again, gaps := 0, 0
	for j, cell := range r.cells {
		recurs := func(o *sampleRow) bool {
			return j < len(o.cells) && o.cells[j] == cell && !slices.Equal(o.cells, r.cells)
		}
		switch {
		case r.families[j] == infer.Missing && j > 0 && t.below[i][j] > infer.Text:
			gaps++
		case strings.Contains(cell, "://") || strings.Index(cell, "@") > 0 && strings.Contains(cell, ".") && !strings.Contains(cell, " "):
			return false, "it has an address"
		case cell != "" && !isUsualName(cell) && slices.ContainsFunc(t.rows[i+1:], recurs),
			i+1 < len(t.rows) && j < len(t.rows[i+1].cells) && areLikeCodes(cell, t.rows[i+1].cells[j]):
			again++
		}
	}
	if gaps > 0 || again*2 >= r.filled {
		return false, "it has values like those below"
	}
	return true, "assumed, as it has only text"
}

// areLikeCodes reports whether two cells have several digits and much the same shape, as
// 01234 and 10001 have, or $1.50 and $20.00.
func areLikeCodes(a, b string) bool {
	isDigit := func(r rune) bool { return r >= '0' && r <= '9' }
	isCode := func(cell string) bool {
		return strings.LastIndexFunc(cell, isDigit)-strings.IndexFunc(cell, isDigit) >= 2
	}
	return isCode(a) && isCode(b) && strings.IndexFunc(a, isDigit) == strings.IndexFunc(b, isDigit) && max(len(a), len(b)) <= 2*min(len(a), len(b))
}

// unit has digits only as powers, as in m3 or s-1. So it is no number with something
// beside it, and neither is it a spreadsheet's formula or error.
var unit = regexp.MustCompile(`^(?:#|(?:[^\d#=]|\pL\^?-?[123])(?:\D|\pL\^?-?[123])*)$`)

// placeholders are short enough to be units, and are values.
var placeholders = strings.Fields("tbd tba tbc todo unk err x xx xxx ?? ???")

// isUnderHeader reports whether a row below the header is a rule, or gives units.
func (t *top) isUnderHeader(i int) bool {
	if i >= len(t.rows)-1 || i >= len(t.below) {
		return false
	}
	r := t.rows[i]
	if r.isRule() || len(r.cells) > 1 && strings.Trim(strings.Join(r.cells, ""), "-") == "" && !slices.Contains(t.below[i], infer.Missing) {
		return true
	}
	const longestUnit, longestSymbol = 16, 4
	// plain counts what might be a value of a text column.
	plain, bracketed, words := 0, 0, 0
	for j, cell := range r.cells {
		switch {
		case r.families[j] > infer.Text || len(cell) > longestUnit:
			return false
		case r.families[j] == infer.Missing:
		case strings.ContainsAny(cell[:1], "([") && strings.ContainsAny(cell[len(cell)-1:], ")]"):
			bracketed++
		case !unit.MatchString(cell):
			return false
		case t.below[i][j] <= infer.Text:
			plain++
		case slices.Contains(placeholders, strings.ToLower(cell)),
			slices.ContainsFunc(t.rows[i+1:len(t.rows)-1], func(o *sampleRow) bool { return j < len(o.cells) && o.families[j] == infer.Text }):
			return false
		case len(cell) > longestSymbol:
			words++
		}
	}
	// One word such as "unknown" is a value, and so is the same word in several columns.
	return r.contrast > 0 && plain == 0 && (len(r.cells) > 1 || bracketed > 0 || !strings.ContainsFunc(r.raw, unicode.IsLetter)) && (words == 0 || r.distinct() > 1)
}
