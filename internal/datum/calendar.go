package datum

import (
	"math"
	"time"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// The units of timestamps and intervals.
const (
	MicrosPerSecond = 1_000_000
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
)

const (
	// UnixEpochDays is 1970-01-01 as a date.
	UnixEpochDays = -10957
	// JulianEpoch is the Julian day of date 0, which is 2000-01-01.
	JulianEpoch = 2451545

	secondsPerDay = 86400
	// Both types start at Julian day 0. Dates end before 5874898-01-01, and
	// timestamps before 294277-01-01.
	firstDate        = -JulianEpoch
	endDate          = 2145031949
	endTimestampDate = 106751983
	// fractionDigits is the precision of seconds.
	fractionDigits = 6
)

// The infinities.
const (
	DateInfinity           = math.MaxInt32
	DateMinusInfinity      = math.MinInt32
	TimestampInfinity      = math.MaxInt64
	TimestampMinusInfinity = math.MinInt64
)

// The errors of results that their type cannot hold.
var (
	ErrDateRange      error = pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range")
	ErrTimestampRange error = pgerr.New(pgerr.DatetimeFieldOverflow, "timestamp out of range")
	ErrIntervalRange  error = pgerr.New(pgerr.DatetimeFieldOverflow, "interval out of range")
)

// The calendar is the proleptic Gregorian one. Its arithmetic counts years from
// March, which puts the leap day last, in cycles of 400 years.
const (
	daysPerCycle = 146097
	// firstOfMarch is 2000-03-01, where a cycle starts.
	firstOfMarch = 60
)

func floorDivMod(x, y int64) (q, r int64) {
	if q, r = x/y, x%y; r < 0 {
		return q - 1, r + y
	}
	return q, r
}

// DateFromCivil returns the date of a day in a month from 1 to 12. Years are
// astronomical: 0 is 1 BC.
func DateFromCivil(year, month, day int) int64 {
	// Counting from long ago keeps the divisions unsigned.
	const cyclesAgo = 1 << 32
	early := boolWord(month < 3)
	y, m := uint64(int64(year)-early-2000+400*cyclesAgo), uint64(int64(month)-3+12*early)
	return int64(y*365+y/4-y/100+y/400+(153*m+2)/5) + int64(day-1) + firstOfMarch - cyclesAgo*daysPerCycle
}

// Civil is the inverse of [DateFromCivil].
func Civil(date int64) (year, month, day int) {
	cycle, rest := floorDivMod(date-firstOfMarch, daysPerCycle)
	d := uint32(rest)
	y := (d - d/1460 + d/36524 - d/(daysPerCycle-1)) / 365
	d -= y*365 + y/4 - y/100
	m := (5*d + 2) / 153
	year, month, day = 2000+400*int(cycle)+int(y), int(m)+3, int(d-(153*m+2)/5)+1
	if month > 12 {
		return year + 1, month - 12, day
	}
	return year, month, day
}

// DaysInMonth returns the length of a month from 1 to 12.
func DaysInMonth(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month>>3)&1
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// Weekday returns the day of the week, where 0 is Sunday.
func Weekday(date int64) int {
	_, day := floorDivMod(date+int64(time.Saturday), 7)
	return int(day)
}

// DateIsFinite reports whether date is not an infinity.
func DateIsFinite(date int64) bool { return date != DateInfinity && date != DateMinusInfinity }

// TimestampIsFinite reports whether ts is not an infinity.
func TimestampIsFinite(ts int64) bool { return ts != TimestampInfinity && ts != TimestampMinusInfinity }

// DateInRange reports whether date is finite and valid.
func DateInRange(date int64) bool { return date >= firstDate && date < endDate }

// TimestampInRange reports whether ts is finite and valid.
func TimestampInRange(ts int64) bool {
	return ts >= firstDate*MicrosPerDay && ts < endTimestampDate*MicrosPerDay
}

// SplitTimestamp returns the date and the time of day of a finite timestamp.
func SplitTimestamp(ts int64) (date, micros int64) { return floorDivMod(ts, MicrosPerDay) }

// JoinTimestamp returns the timestamp some microseconds after the start of a date.
func JoinTimestamp(date, micros int64) (int64, error) {
	days, micros := SplitTimestamp(micros)
	if date += days; date < firstDate || date >= endTimestampDate {
		return 0, ErrTimestampRange
	}
	return date*MicrosPerDay + micros, nil
}

// TimestampFromTime returns the instant t, rounded down to a microsecond.
func TimestampFromTime(t time.Time) int64 { return t.UnixMicro() + UnixEpochDays*MicrosPerDay }

// timeFromTimestamp returns a finite timestamp as a time in UTC.
func timeFromTimestamp(ts int64) time.Time {
	seconds, micros := floorDivMod(ts, MicrosPerSecond)
	return time.Unix(seconds-UnixEpochDays*secondsPerDay, micros*1000).UTC()
}

// roundMicros rounds half away from zero to some digits of a second. It wraps
// around on overflow.
func roundMicros(micros int64, digits int) int64 {
	unit := uint64(pow10[fractionDigits-min(digits, fractionDigits)])
	size := int64((abs(micros) + unit/2) / unit * unit)
	if micros < 0 {
		return -size
	}
	return size
}

func appendInfinity(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func printDate(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	date := v.Words[i]
	if !DateIsFinite(date) {
		return appendInfinity(dst, date < 0)
	}
	if s.Dates != ISODates {
		return appendEra(s.appendStyledDate(dst, date))
	}
	return appendEra(appendDate(dst, date))
}

func printTimestamp(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	ts := v.Words[i]
	if !TimestampIsFinite(ts) {
		return appendInfinity(dst, ts < 0)
	}
	if s.Dates != ISODates {
		return appendEra(s.appendStyledTimestamp(dst, ts))
	}
	return appendEra(appendTimestamp(dst, ts))
}

func printTimestamptz(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	ts := v.Words[i]
	if !TimestampIsFinite(ts) {
		return appendInfinity(dst, ts < 0)
	}
	offset := ZoneOffset(s.Zone, ts)
	local := ts + int64(offset)*MicrosPerSecond
	if s.Dates != ISODates {
		dst, bc := s.appendStyledTimestamp(dst, local)
		return appendEra(append(append(dst, ' '), ZoneName(s.Zone, ts)...), bc)
	}
	dst, bc := appendTimestamp(dst, local)
	return appendEra(appendOffset(dst, offset), bc)
}

func appendEra(dst []byte, bc bool) []byte {
	if bc {
		return append(dst, " BC"...)
	}
	return dst
}

func appendDate(dst []byte, date int64) (out []byte, bc bool) {
	year, month, day := Civil(date)
	if year > 0 && year <= 9999 {
		dst = appendWord(dst, splitDigits(uint64(year)*10000), 4)
	} else {
		dst, bc = appendYear(dst, year)
	}
	return appendField(appendField(dst, '-', month), '-', day), bc
}

func appendTimestamp(dst []byte, ts int64) (out []byte, bc bool) {
	date, micros := SplitTimestamp(ts)
	dst, bc = appendDate(dst, date)
	return appendMinutes(appendField(dst, ' ', int(micros/MicrosPerHour)), micros%MicrosPerHour), bc
}

// appendField appends a separator and two digits.
func appendField(dst []byte, separator byte, x int) []byte {
	return append(dst, separator, '0'+byte(x)/10, '0'+byte(x)%10)
}

// appendMinutes appends less than an hour as :mm:ss, with any fraction.
func appendMinutes(dst []byte, micros int64) []byte {
	seconds, fraction := int(micros/MicrosPerSecond), int(micros%MicrosPerSecond)
	dst = appendField(appendField(dst, ':', seconds/60), ':', seconds%60)
	return appendFraction(dst, uint64(fraction)*(wordLimit/MicrosPerSecond))
}

// appendOffset appends seconds east of Greenwich as +hh[:mm[:ss]].
func appendOffset(dst []byte, offset int) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = appendPadded(append(dst, sign), offset/3600, 2)
	if offset%3600 != 0 {
		dst = appendField(dst, ':', offset/60%60)
	}
	if offset%60 != 0 {
		dst = appendField(dst, ':', offset%60)
	}
	return dst
}
