package datum

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

type unit uint8

const (
	noUnit unit = iota
	microsecondUnit
	millisecondUnit
	secondUnit
	minuteUnit
	hourUnit
	dayUnit
	weekUnit
	monthUnit
	yearUnit
	decadeUnit
	centuryUnit
	millenniumUnit

	secondUnits = 1<<microsecondUnit | 1<<millisecondUnit | 1<<secondUnit
	clockUnits  = secondUnits | 1<<minuteUnit | 1<<hourUnit
)

// Only the first unitNameLength letters of a unit's name count.
const unitNameLength = 10

var units = [...]struct {
	months, days, micros int64
	names                string
}{
	microsecondUnit: {micros: 1, names: "us usec usecs usecond useconds microsecon"},
	millisecondUnit: {micros: 1000, names: "ms msec msecs msecond mseconds millisecon"},
	secondUnit:      {micros: MicrosPerSecond, names: "s sec secs second seconds"},
	minuteUnit:      {micros: MicrosPerMinute, names: "m min mins minute minutes"},
	hourUnit:        {micros: MicrosPerHour, names: "h hr hrs hour hours"},
	dayUnit:         {days: 1, names: "d day days"},
	weekUnit:        {days: 7, names: "w week weeks"},
	monthUnit:       {months: 1, names: "mon mons month months"},
	yearUnit:        {months: 12, names: "y yr yrs year years"},
	decadeUnit:      {months: 120, names: "dec decs decade decades"},
	centuryUnit:     {months: 1200, names: "c cent century centuries"},
	millenniumUnit:  {months: 12000, names: "mil mils millennium millennia"},
}

var unitsByName = func() map[string]unit {
	byName := map[string]unit{}
	for u := range units {
		for name := range strings.FieldsSeq(units[u].names) {
			byName[name] = unit(u)
		}
	}
	return byName
}()

func intervalParser(fields intervalFields) Parser {
	return func(s *Style, text []byte, v *vector.Vector, i int) error {
		var sum intervalSum
		if sum.readWords(view(text), fields, s.Intervals); sum.flaw == badSyntax {
			sum = intervalSum{}
			sum.readISO(view(text))
		}
		months := sum.years*12 + sum.months
		switch {
		case sum.flaw != flawless:
			return sum.flaw.error(sqltype.Interval, text)
		case sum.infinity != 0:
			IntervalInf(sum.infinity).Store(v, i)
		case months != int64(int32(months)):
			return ErrIntervalRange
		default:
			Interval{int32(months), int32(sum.days), sum.micros}.Store(v, i)
		}
		return nil
	}
}

// intervalSum adds up the quantities in an interval's text. All but micros must
// stay within 32 bits.
type intervalSum struct {
	years, months, days, micros int64
	infinity                    int
	// seen has a bit for each unit that has been given.
	seen uint16
	scanner
}

func (s *intervalSum) require(ok bool) {
	if !ok {
		s.fail(badSyntax)
	}
}

func (s *intervalSum) claim(set uint16) {
	s.require(s.seen&set == 0)
	s.seen |= set
}

// accumulate adds n * size to a total, within a limit and its negative.
func (s *intervalSum) accumulate(total *int64, n, size, limit int64) {
	hi, lo := bits.Mul64(abs(n), uint64(size))
	sum, ok := addInt64(*total, n*size)
	if !ok || hi != 0 || lo > uint64(limit)+uint64(boolWord(n < 0)) || sum > limit || sum < -limit-1 {
		s.fail(fieldOverflow)
	}
	*total = sum
}

// add adds a whole number of a unit and a fraction of it. The fraction of a
// year is rounded to months; other fractions spill down to microseconds.
func (s *intervalSum) add(u unit, whole int64, fraction float64) {
	switch size := units[u]; {
	case u >= yearUnit:
		s.accumulate(&s.years, whole, size.months/12, math.MaxInt32)
		s.accumulate(&s.months, int64(math.RoundToEven(fraction*float64(size.months/12)*12)), 1, math.MaxInt32)
	case u == monthUnit:
		s.accumulate(&s.months, whole, 1, math.MaxInt32)
		s.addDays(fraction * daysPerMonth)
	case size.days != 0:
		s.accumulate(&s.days, whole, size.days, math.MaxInt32)
		s.addDays(fraction * float64(size.days))
	default:
		s.accumulate(&s.micros, whole, size.micros, math.MaxInt64)
		s.addMicros(fraction * float64(size.micros))
	}
}

func (s *intervalSum) addDays(days float64) {
	whole, fraction := math.Modf(days)
	s.accumulate(&s.days, int64(whole), 1, math.MaxInt32)
	s.addMicros(fraction * MicrosPerDay)
}

// addMicros rounds halves toward zero.
func (s *intervalSum) addMicros(micros float64) {
	whole, fraction := math.Modf(micros)
	s.accumulate(&s.micros, int64(whole+math.RoundToEven(fraction)), 1, math.MaxInt64)
}

// readWords reads forms such as "1 day 2:03 ago" and "1-2". It goes from right
// to left, so that a number's unit is known when the number is reached.
func (s *intervalSum) readWords(text string, fields intervalFields, format IntervalFormat) {
	const limit = 256
	var buf [maxTokens]token
	tokens, f := tokenize(buf[:0], text, limit)
	s.fail(f)
	// In the SQL standard's form, a lone leading minus covers every field.
	allNegative := format == StandardIntervals && len(tokens) > 1 && tokens[0].kind == signedToken && tokens[0].text[0] == '-' &&
		!slices.ContainsFunc(tokens[1:], func(t token) bool { return t.kind == signedToken })
	if allNegative {
		tokens[0].text = tokens[0].text[1:]
	}
	next, named, ago := fields.last(), false, false
	for i, t := range slices.Backward(tokens) {
		switch {
		case s.flaw != flawless:
			return
		case t.kind == wordToken:
			s.require(!named)
			next = unitsByName[t.text[:min(len(t.text), unitNameLength)]]
			if named = next != noUnit; !named {
				s.require(i == len(tokens)-1 && (t.text == "ago" || s.readInfinity(t.text)))
				ago = t.text == "ago"
			}
		case t.kind == clockToken, t.kind == signedToken && strings.Contains(t.text, ":"):
			s.readClock(t, fields == minuteField|secondField)
			next, named = dayUnit, false
		default:
			next, named = s.readQuantity(t.text, next), false
		}
	}
	s.require(s.seen != 0 && !named)
	if ago != allNegative {
		s.negate()
	}
}

func (s *intervalSum) readInfinity(text string) bool {
	word := keywords[text]
	s.infinity = word.value
	s.claim(math.MaxUint16)
	return word.kind == infinityWord
}

func (s *intervalSum) negate() {
	for _, total := range [...]*int64{&s.years, &s.months, &s.days} {
		n := *total
		*total = 0
		s.accumulate(total, -n, 1, math.MaxInt32)
	}
	if s.micros = -s.micros; s.micros == math.MinInt64 {
		s.fail(fieldOverflow)
	}
}

func (s *intervalSum) readClock(t token, minutesFirst bool) {
	text, negative := cutSign(t.text)
	hours, micros, f := readClock(text, minutesFirst)
	clock := intervalSum{micros: micros, scanner: scanner{flaw: f}}
	clock.add(hourUnit, hours, 0)
	s.require(clock.flaw == flawless || t.kind == clockToken)
	s.fail(clock.flaw)
	if s.micros = clock.micros; negative {
		s.micros = -s.micros
	}
	s.claim(clockUnits)
}

// readQuantity reads a number of u, or years-months. It returns the unit of a
// bare number to the left.
func (s *intervalSum) readQuantity(text string, u unit) unit {
	s.rest = text
	sign := 1 - 2*boolWord(text[0] == '-')
	whole, fraction := s.integer(64), 0.0
	if s.accept('-') {
		months := s.integer(32)
		if months < 0 || months > 11 {
			s.fail(fieldOverflow)
		}
		years := whole
		whole, u = sign*months, monthUnit
		s.require(s.rest == "")
		s.accumulate(&whole, years, 12, math.MaxInt64)
	} else {
		fraction = float64(sign) * s.fraction()
	}
	s.require(s.rest == "" && u != noUnit)
	s.add(u, whole, fraction)
	if u == secondUnit && fraction != 0 {
		s.claim(secondUnits)
	} else {
		s.claim(1 << u)
	}
	if u == hourUnit {
		return dayUnit
	}
	return u
}

// isoHalf describes the date or the time of an ISO 8601 duration.
type isoHalf struct {
	// designators are the letters of units, and of weeks after them.
	designators string
	units       [4]unit
	// The alternative form is three numbers with a separator, or run together
	// in a fixed number of digits.
	separator byte
	digits    int
}

var (
	isoDateHalf = isoHalf{"YMDW", [4]unit{yearUnit, monthUnit, dayUnit, weekUnit}, '-', 8}
	isoTimeHalf = isoHalf{"HMS", [4]unit{hourUnit, minuteUnit, secondUnit}, ':', 6}
)

// readISO reads P1Y2M3DT4H5M6S, P0001-02-03T04:05:06 or P00010203T040506.
func (s *intervalSum) readISO(text string) {
	s.rest = text
	s.require(s.accept('P') && s.rest != "")
	half, first := &isoDateHalf, true
	for s.rest != "" && s.flaw == flawless {
		if s.accept('T') {
			half, first = &isoTimeHalf, true
			continue
		}
		digits := skip(strings.TrimPrefix(s.rest, "-"), 0, chars.IsDigit)
		whole, fraction := s.isoNumber()
		if k := strings.IndexByte(half.designators, at(s.rest, 0)); k >= 0 {
			s.add(half.units[k], whole, fraction)
			s.rest, first = s.rest[1:], false
			continue
		}
		s.require(first)
		s.readAlternative(half, digits, whole, fraction)
		s.require(s.rest == "" || half == &isoDateHalf && s.rest[0] == 'T')
	}
}

func (s *intervalSum) readAlternative(half *isoHalf, digits int, whole int64, fraction float64) {
	s.require(s.rest == "" || s.rest[0] == half.separator || s.rest[0] == 'T')
	if digits == half.digits && at(s.rest, 0) != half.separator {
		s.add(half.units[0], whole/10000, 0)
		s.add(half.units[1], whole/100%100, 0)
		s.add(half.units[2], whole%100, 0)
		if half == &isoDateHalf {
			s.addDays(fraction)
		} else {
			s.addMicros(fraction)
		}
		return
	}
	s.add(half.units[0], whole, fraction)
	for k := 1; k < 3 && s.accept(half.separator); k++ {
		whole, fraction = s.isoNumber()
		s.add(half.units[k], whole, fraction)
	}
}

func (s *intervalSum) isoNumber() (whole int64, fraction float64) {
	unsigned := strings.TrimPrefix(s.rest, "-")
	_, n, _ := scanFloat(unsigned)
	n += len(s.rest) - len(unsigned)
	f, err := strconv.ParseFloat(s.rest[:n], 64)
	s.require(err == nil)
	if math.Abs(f) > 1e15 {
		s.fail(fieldOverflow)
	}
	s.rest = s.rest[n:]
	integral, fraction := math.Modf(f)
	return int64(integral), fraction
}
