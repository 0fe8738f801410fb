package infer

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/barge/barge/pgerr"
)

// Reading is the way to read a column's values as one type.
type Reading struct {
	// Family is Text for strings, and Missing for a type that is left to the server.
	Family Family
	// Verbatim says that a server reads every value of the column as it stands.
	Verbatim bool
	// Remarks tell what the reading does that the type does not show.
	Remarks []string

	typ   string
	rules *Rules
	style style
	// scale is how many decimals the type keeps, of a number or of a second.
	scale     int
	floatBits int
	// insisted says that the user has chosen the type, and wants 007 to be 7.
	insisted bool
	// plusIsSign says that the column has other signs, so +49 is no telephone number.
	plusIsSign bool
}

var typeModifier = regexp.MustCompile(`\s*\(\s*(\d+)\s*(?:,\s*(-?\d+)\s*)?\)`)

// setType takes a type by any of its names in SQL.
func (r *Reading) setType(typ string) {
	name := strings.Join(strings.Fields(typeModifier.ReplaceAllString(strings.ToLower(typ), " ")), " ")
	precision, scale := microDigits, math.MaxInt
	if m := typeModifier.FindStringSubmatch(typ); m != nil {
		precision, _ = strconv.Atoi(m[1])
		scale, _ = strconv.Atoi(m[2])
	}
	r.typ, r.scale = name, min(precision, microDigits)
	switch name {
	case "text", "varchar", "character varying", "char", "character", "bpchar", "citext", "name":
		r.Family = Text
	case "boolean", "bool":
		r.Family = Boolean
	case "smallint", "integer", "bigint", "int", "int2", "int4", "int8", "smallserial", "serial", "bigserial":
		r.Family, r.typ, r.scale = Number, "integer", 0
	case "numeric", "decimal":
		r.Family, r.typ, r.scale = Number, "numeric", scale
	case "real", "float4":
		r.Family, r.scale, r.floatBits = Number, math.MaxInt, 32
	case "double precision", "float8", "float":
		r.Family, r.scale, r.floatBits = Number, math.MaxInt, 64
	case "date":
		r.Family = Moment
	case "timestamp", "timestamp without time zone":
		r.Family, r.typ = Moment, "timestamp"
	case "timestamptz", "timestamp with time zone":
		r.Family, r.typ = Moment, "timestamptz"
	case "time", "time without time zone":
		r.Family = Clock
	case "uuid":
		r.Family = UUID
	}
}

// As returns the reading for a type, which need not be the one that was guessed. If the
// column has a value that is ambiguous in that type, it returns its line and an error.
func (g *Guess) As(typ string, insisted bool) (r *Reading, line int64, err error) {
	c := g.column
	r = &Reading{rules: c.rules, insisted: insisted, plusIsSign: c.traits&(negative|fractional) != 0}
	r.setType(typ)
	if r.Family <= Text {
		r.Verbatim = true
		return r, 0, nil
	}
	if r.style = cmp.Or(c.rules.style(r.Family), either); r.Family == c.styled() {
		r.style = g.style
		if open := cmp.Or(c.open[0], c.open[1]); r.style == either && open.seen() {
			return nil, open.line, ambiguity(r.Family, open.value)
		}
	}
	var own Reading
	own.setType(g.Type)
	sameType := own.typ == r.typ && own.scale == r.scale || own.typ == "integer" && r.typ == "numeric" && r.scale >= 0
	// 1.234 is not respelled, and must be if it is a thousand and more.
	pointsStay := r.Family != Number || r.style != comma || !c.open[point-1].seen()
	plain := c.traits&respelled == 0 && (c.traits&notANumber == 0 || r.keepsNaN())
	r.Verbatim = plain && pointsStay && (sameType || g.Type == "" && c.traits&infinite == 0)
	r.remark(c)
	return r, 0, nil
}

func (r *Reading) keepsNaN() bool { return r.Family == Number && r.typ != "integer" }

func (r *Reading) remark(c *Column) {
	var words []string
	for i, word := range nullWords {
		if c.words&(1<<i) != 0 {
			words = append(words, strconv.Quote(word))
		}
	}
	if c.traits&notANumber != 0 && !r.keepsNaN() {
		words = append(words, `"NaN"`)
	}
	if len(words) > 0 {
		r.Remarks = append(r.Remarks, strings.Join(words, " or ")+" is NULL")
	}
	if first := cmp.Or(r.rules.FirstYear, DefaultFirstYear); c.traits&shortYear != 0 {
		r.Remarks = append(r.Remarks, fmt.Sprintf("two-digit years are %d to %d (--first-year)", first, first+99))
	}
}

// Append writes a value of a family other than Text and Missing as PostgreSQL reads it, or
// nothing for NULL. It refuses a value of which the type would lose a part.
func (r *Reading) Append(dst, value []byte) ([]byte, error) {
	v := trim(value)
	if len(v) == 0 {
		return dst, nil
	}
	switch r.Family {
	case Number:
		if n := (number{}); n.parse(v, r.rules) && n.styles&r.style != 0 {
			return r.appendNumber(dst, v, &n)
		}
	case Moment, Clock:
		if m := (moment{}); m.parse(v, r.rules) && m.styles&r.style != 0 && m.hasDate == (r.Family == Moment) {
			return r.appendMoment(dst, v, &m)
		}
		if r.insisted && r.Family == Moment && dayNumber.Match(v) {
			return r.appendDayNumber(dst, v)
		}
	case Boolean:
		if truth, t := parseBoolean(v); truth || is(v, "1") || is(v, "on") {
			return append(dst, 't'), nil
		} else if t != 0 || is(v, "0") || is(v, "off") {
			return append(dst, 'f'), nil
		}
	}
	return r.appendOther(dst, v)
}

// dayNumber is a spreadsheet's count of days, from 1927 to 2118.
var dayNumber = regexp.MustCompile(`^[1-7]\d{4}([.,]\d+)?$`)

func (r *Reading) appendDayNumber(dst, v []byte) ([]byte, error) {
	const epoch, millisPerDay = 25569, 86_400_000
	days, _ := strconv.ParseFloat(strings.Replace(string(v), ",", ".", 1), 64)
	t := time.UnixMilli(int64(math.Round((days - epoch) * millisPerDay))).UTC()
	if r.typ == "date" && days != math.Floor(days) {
		return dst, r.loss(v, "lose its time of day")
	}
	return t.AppendFormat(dst, "2006-01-02 15:04:05.999"), nil
}

// serverMoments are spellings that are never inferred, but that a server reads in one way
// and in full.
var serverMoments = map[string]*regexp.Regexp{
	"date":        regexp.MustCompile(`^(\d{8}|\d{4,}-\d\d-\d\d( BC)?)$`),
	"timestamp":   regexp.MustCompile(`^(\d{8}([T ]\d{6})?|\d{4,}-\d\d-\d\d( \d\d:\d\d:\d\d)?( BC)?)$`),
	"timestamptz": regexp.MustCompile(`^(\d{8}([T ]\d{6}Z?)?|\d{4,}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?[-+ ].+)$`),
	"time":        regexp.MustCompile(`^24:00(:00)?$`),
}

func (r *Reading) appendOther(dst, v []byte) ([]byte, error) {
	special, t := parseSpecial(v)
	switch pattern := serverMoments[r.typ]; {
	case t != 0 && r.keepsNaN(), t == infinite && r.Family == Moment:
		return append(dst, special...), nil
	case t == notANumber && !r.rules.NoNullWords, nullWord(v, r.rules) >= 0:
		return dst, nil
	case r.Family == UUID && !bytes.ContainsAny(v, "\\\t\r\n"), pattern != nil && pattern.Match(v) && !bytes.ContainsAny(v, "\\\t\r"):
		return append(dst, v...), nil
	}
	code := pgerr.InvalidTextRepresentation
	if r.Family == Moment || r.Family == Clock {
		code = pgerr.InvalidDatetimeFormat
	}
	if cause := unitCause(v); cause != "" && r.Family == Number {
		return dst, pgerr.New(code, "%q is %s", Excerpt(v), cause)
	}
	return dst, pgerr.New(code, "%q is not a value of type %s", Excerpt(v), r.typ)
}

func (r *Reading) loss(v []byte, what string) *pgerr.Error {
	return pgerr.New(pgerr.DataException, "%q would %s as type %s", Excerpt(v), what, r.typ)
}

func (r *Reading) appendNumber(dst, v []byte, n *number) ([]byte, error) {
	const insist = "Give the column's type with --type to load it all the same."
	s := n.styles & r.style
	switch {
	case s == either && n.mark != 0:
		return dst, ambiguity(Number, Excerpt(v))
	case n.leadingZero && !r.insisted:
		return dst, r.loss(v, "lose its leading zero").WithHint(insist)
	case n.plus && n.doubtful && !r.insisted && !r.plusIsSign:
		return dst, r.loss(v, "lose its plus sign").WithHint(insist)
	case r.scale != math.MaxInt && n.scale(s)-n.power > r.scale && n.neededScale(s) > r.scale:
		return dst, r.loss(v, "be rounded")
	case r.typ == "integer":
		return n.appendWhole(dst, s), nil
	}
	out := n.append(dst, s)
	if r.floatBits != 0 && !r.insisted && !survivesFloat(out[len(dst):], n.digits, r.floatBits) {
		return dst, r.loss(v, "be rounded").WithHint(insist)
	}
	return out, nil
}

// survivesFloat reports whether the nearest float still has the digits that were written.
func survivesFloat(v []byte, digits, bits int) bool {
	if bits == 32 && digits <= 6 || bits == 64 && digits <= 15 {
		return true
	}
	f, err := strconv.ParseFloat(string(v), bits)
	shortest := strconv.FormatFloat(f, 'e', -1, bits)
	mantissa, _, _ := bytes.Cut(bytes.ToLower(v), []byte("e"))
	significant := len(bytes.Trim(bytes.ReplaceAll(mantissa, []byte("."), nil), "-0"))
	want, ok := new(big.Rat).SetString(string(v))
	for _, text := range []string{shortest, strconv.FormatFloat(f, 'e', significant-1, bits)} {
		if got, isFinite := new(big.Rat).SetString(text); err == nil && ok && isFinite && got.Cmp(want) == 0 {
			return true
		}
	}
	return false
}

func (r *Reading) appendMoment(dst, v []byte, m *moment) ([]byte, error) {
	switch {
	case m.yearInDoubt:
		return dst, pgerr.New(pgerr.InvalidDatetimeFormat, "the year cannot be told from the day in %q", v).
			WithHint("Give --date-order dmy, mdy or ymd.")
	case r.style == either && m.isOpen():
		return dst, ambiguity(Moment, Excerpt(v))
	case r.typ == "date" && m.hour+m.minute+m.second+len(m.fraction) > 0:
		return dst, r.loss(v, "lose its time of day")
	case m.traits&zoned != 0 && r.typ != "timestamptz":
		return dst, r.loss(v, "lose its time zone")
	case len(m.fraction) > r.scale:
		return dst, r.loss(v, "be rounded")
	case r.Family == Clock:
		return m.appendTime(dst), nil
	}
	if dst = m.appendDate(dst, m.styles&r.style); r.typ == "date" {
		return dst, nil
	}
	return m.appendTime(append(dst, ' ')), nil
}
