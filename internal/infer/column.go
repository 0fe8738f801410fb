// Package infer finds the type of a column from its values as text, and rewrites those
// values as PostgreSQL spells them.
//
// A type is given only if every value fits it with nothing lost; otherwise the column is
// text. Numbers and dates each have two rival styles. A value that reads in only one of them
// is proof of it, and where values read differently in both and there is no proof, the
// caller gets an error in place of a guess.
package infer

import (
	"cmp"
	"fmt"
	"math"
)

// Rules are what the user has said about spellings. The zero value leaves all to the data.
type Rules struct {
	// Decimal is '.' or ','.
	Decimal byte
	// Order is "dmy", "mdy" or "ymd".
	Order string
	// FirstYear starts the century in which two-digit years fall.
	FirstYear int
	// Strip lists signs and units to drop from either end of a number.
	Strip []string
	// NoNullWords stops NA and the like from standing for NULL.
	NoNullWords bool
}

// Family is a group of types that widen into one another.
type Family uint8

// The families. Missing is that of an empty value, and of a word for one.
const (
	Missing Family = iota
	Text
	Boolean
	Number
	Moment
	Clock
	UUID
)

// Classify returns the family of one value. A single letter is text.
func Classify(value []byte) Family {
	c := Column{rules: &Rules{}}
	if c.Add(value, 1); c.family == Boolean && c.traits&truthWord == 0 {
		return Text
	}
	return c.family
}

// A witness is a value that shows something about its column.
type witness struct {
	line  int64
	value string
}

func (w *witness) seen() bool { return w.line != 0 }

func (w *witness) note(value []byte, line int64) {
	if w.line == 0 {
		*w = witness{line, Excerpt(value)}
	}
}

func (w witness) String() string { return fmt.Sprintf("line %d has %q", w.line, w.value) }

// Excerpt shortens a value for a message.
func Excerpt(value []byte) string {
	const most = 48
	if len(value) <= most {
		return string(value)
	}
	end := most
	for end > 0 && value[end]&0xC0 == 0x80 {
		end--
	}
	return string(value[:end]) + "..."
}

// style is one of two ways to read a number or a date, or as a set both.
type style uint8

const (
	point, comma         style = 1, 2
	monthFirst, dayFirst style = 1, 2
	either               style = 3
)

// traits are what some value of a column has.
type traits uint32

const (
	// respelled is a spelling that a server might not read, or not in the same way.
	respelled traits = 1 << iota
	negative
	fractional
	grouped
	huge
	stripped
	// evident is a number that could hardly be a code.
	evident
	timeOfDay
	zoned
	unzoned
	shortYear
	truthWord
	trueLetter
	falseLetter
	notANumber
	infinite
)

// Column is the evidence about one column.
type Column struct {
	rules  *Rules
	family Family
	// was is the family of the values before the one that made the column text.
	was    Family
	traits traits
	// words has a bit for each of nullWords.
	words uint32
	// first is the first value, and misfit the one that made the column text, for a cause.
	first, misfit witness
	cause         string
	// proof is a value that reads in one style only. open reads differently in the two; for
	// numbers it is indexed by the style in which its mark is the decimal one.
	proof, open [2]witness
	// doubt is a number only in a column with signs or fractions.
	doubt witness
	sum   [2]float64
}

// NewColumn returns a column without values.
func NewColumn(rules *Rules) *Column { return &Column{rules: rules} }

// Reset forgets all values. A column that is known to be text will not look at any more.
func (c *Column) Reset(isText bool) {
	if *c = (Column{rules: c.rules}); isText {
		c.family = Text
	}
}

// Family returns that of the values so far.
func (c *Column) Family() Family { return c.family }

// Add takes one value, from a line that counts from 1.
func (c *Column) Add(value []byte, line int64) {
	if c.family == Text || len(value) == 0 {
		return
	}
	v := trim(value)
	if len(v) != len(value) {
		c.traits |= respelled
	}
	if len(v) == 0 {
		return
	}
	fits, cause := c.add(c.family, v, line)
	if fits || c.addWord(v) {
		return
	}
	if c.family == Missing {
		c.first.note(v, line)
		for family := Boolean; family <= UUID; family++ {
			fits, why := c.add(family, v, line)
			if fits {
				c.family = family
				return
			}
			cause = cmp.Or(cause, why)
		}
	}
	c.misfit.note(v, line)
	c.was, c.family, c.cause = c.family, Text, cmp.Or(cause, unitCause(v))
}

// add notes a value if it is of a family. It may say why a value that looks so is not.
func (c *Column) add(family Family, v []byte, line int64) (fits bool, cause string) {
	switch family {
	case Number:
		return c.addNumber(v, line)
	case Moment, Clock:
		return c.addMoment(family, v, line)
	case Boolean:
		_, t := parseBoolean(v)
		c.traits |= t
		return t != 0, ""
	case UUID:
		return isUUID(v), ""
	}
	return false, ""
}

func (c *Column) addNumber(v []byte, line int64) (fits bool, cause string) {
	var n number
	switch {
	case !n.parse(v, c.rules):
		return false, ""
	case n.leadingZero:
		return false, "with a leading zero"
	}
	c.traits |= n.traits
	if n.doubtful {
		c.doubt.note(v, line)
	}
	if n.styles != either {
		c.proof[n.styles-1].note(v, line)
	} else if n.mark != 0 {
		c.open[styleOfMark(n.mark)-1].note(v, line)
	}
	c.sum[0] += n.approximate(point)
	c.sum[1] += n.approximate(comma)
	return true, ""
}

func (c *Column) addMoment(family Family, v []byte, line int64) (fits bool, cause string) {
	var m moment
	switch {
	case !m.parse(v, c.rules) || m.hasDate != (family == Moment) || !m.hasDate && m.traits&zoned != 0:
		return false, ""
	case len(m.fraction) > microDigits:
		return false, "finer than a microsecond"
	case m.yearInDoubt:
		return false, "a date only with --date-order"
	}
	c.traits |= m.traits
	if m.styles != either {
		c.proof[m.styles-1].note(v, line)
	} else if m.isOpen() {
		c.open[0].note(v, line)
	}
	return true, ""
}

func (c *Column) addWord(v []byte) bool {
	if special, t := parseSpecial(v); t != 0 {
		if c.traits |= t; special != string(v) {
			c.traits |= respelled
		}
		return true
	}
	i := nullWord(v, c.rules)
	if i >= 0 {
		c.words |= 1 << i
		c.traits |= respelled
	}
	return i >= 0
}

// Merge adds the evidence from the rows that follow.
func (c *Column) Merge(later *Column) {
	if c.family == Text {
		return
	}
	began := later.family
	if began == Text {
		began = cmp.Or(later.was, Text)
	}
	if c.family != Missing && began != Missing && began != c.family {
		c.was, c.family, c.misfit = c.family, Text, later.first
		if began == Text {
			c.cause = later.cause
		}
		return
	}
	if later.family == Text {
		c.was, c.misfit, c.cause = cmp.Or(c.family, later.was), later.misfit, later.cause
	}
	c.family = cmp.Or(later.family, c.family)
	c.traits |= later.traits
	c.words |= later.words
	c.first, c.doubt = cmp.Or(c.first, later.first), cmp.Or(c.doubt, later.doubt)
	for i := range 2 {
		c.proof[i], c.open[i] = cmp.Or(c.proof[i], later.proof[i]), cmp.Or(c.open[i], later.open[i])
		c.sum[i] += later.sum[i]
	}
}

// Spoils reports whether a value would turn a typed column into text.
func (c *Column) Spoils(value []byte) bool {
	trial := *c
	trial.Add(value, 1)
	return c.family > Text && trial.family == Text
}

// IsSum reports whether a value is the sum of the column, to the digits that it shows.
func (c *Column) IsSum(value []byte) bool {
	var n number
	if c.family != Number || !n.parse(trim(value), c.rules) || n.mantissa == 0 {
		return false
	}
	for s := point; s <= comma; s++ {
		total := n.approximate(s)
		if n.styles&s != 0 && math.Abs(total-c.sum[s-1]) <= math.Pow10(-n.scale(s))/2+math.Abs(total)*1e-12 {
			return true
		}
	}
	return false
}
