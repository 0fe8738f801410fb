package datum

import (
	"strconv"
	"strings"
	"time"
)

// appendStyledDate writes a date in any format but ISO.
func (s *Style) appendStyledDate(dst []byte, date int64) (out []byte, bc bool) {
	year, first, second := Civil(date)
	if s.DateOrder == DMY || s.Dates == GermanDates {
		first, second = second, first
	}
	separator := [...]byte{SQLDates: '/', PostgresDates: '-', GermanDates: '.'}[s.Dates]
	return appendYear(append(appendField(appendPadded(dst, first, 2), separator, second), separator), year)
}

func appendYear(dst []byte, year int) (out []byte, bc bool) {
	if year <= 0 {
		return appendPadded(dst, 1-year, 4), true
	}
	return appendPadded(dst, year, 4), false
}

// appendStyledTimestamp writes a local time in any format but ISO.
func (s *Style) appendStyledTimestamp(dst []byte, local int64) (out []byte, bc bool) {
	date, micros := SplitTimestamp(local)
	if s.Dates != PostgresDates {
		dst, bc = s.appendStyledDate(dst, date)
		return appendClock(append(dst, ' '), micros), bc
	}
	year, month, day := Civil(date)
	name := time.Month(month).String()[:3]
	if dst = append(dst, time.Weekday(Weekday(date)).String()[:3]...); s.DateOrder == DMY {
		dst = append(append(appendField(dst, ' ', day), ' '), name...)
	} else {
		dst = appendField(append(append(dst, ' '), name...), ' ', day)
	}
	return appendYear(append(appendClock(append(dst, ' '), micros), ' '), year)
}

// ZoneName returns the abbreviation that a zone uses at an instant.
func ZoneName(zone *time.Location, ts int64) string {
	name, _ := timeFromTimestamp(ts).In(zone).Zone()
	return name
}

// intervalParts are the fields that an interval is written in. The last counts
// microseconds.
type intervalParts [6]int64

const secondsPart = 5

func (x Interval) parts() intervalParts {
	return intervalParts{
		int64(x.Months / 12), int64(x.Months % 12), int64(x.Days),
		x.Micros / MicrosPerHour, x.Micros / MicrosPerMinute % 60, x.Micros % MicrosPerMinute,
	}
}

func (p intervalParts) append(dst []byte, part int) []byte {
	if part == secondsPart {
		return append(dst, NumericFromScaled(p[part], fractionDigits).TrimScale().String()...)
	}
	return strconv.AppendInt(dst, p[part], 10)
}

func (x Interval) appendStyled(dst []byte, format IntervalFormat) []byte {
	switch {
	case x.Inf() != 0, format == PostgresIntervals:
		return x.appendText(dst)
	case x == Interval{}:
		return append(dst, [...]string{VerboseIntervals: "@ 0", StandardIntervals: "0", ISOIntervals: "PT0S"}[format]...)
	case format == VerboseIntervals:
		return x.appendVerbose(dst)
	case format == StandardIntervals:
		return x.appendStandard(dst)
	}
	return x.appendISO(dst)
}

// appendVerbose gives every field the opposite sign, and adds "ago", if the
// first is negative.
func (x Interval) appendVerbose(dst []byte) []byte {
	p, sign := x.parts(), int64(0)
	dst = append(dst, '@')
	for part, name := range [...]string{" year", " mon", " day", " hour", " min", " sec"} {
		if p[part] == 0 {
			continue
		}
		if sign == 0 {
			sign = p[part]>>63 | 1
		}
		p[part] *= sign
		one := p[part] == 1
		if part == secondsPart {
			one = abs(p[part]) == MicrosPerSecond
		}
		if dst = append(p.append(append(dst, ' '), part), name...); !one {
			dst = append(dst, 's')
		}
	}
	if sign < 0 {
		dst = append(dst, " ago"...)
	}
	return dst
}

// appendStandard writes a year-month or a day-time literal. An interval that is
// neither has all three of its parts written, each with a sign.
func (x Interval) appendStandard(dst []byte) []byte {
	months, days := int64(x.Months), int64(x.Days)
	least, most := min(months, days, x.Micros), max(months, days, x.Micros)
	mixed := least < 0 && most > 0 || months != 0 && days|x.Micros != 0
	sign := func(n int64) {
		if mixed {
			dst = append(dst, "+-"[boolWord(n < 0)])
		}
	}
	if !mixed && least < 0 {
		dst = append(dst, '-')
	}
	if mixed || months != 0 {
		sign(months)
		dst = strconv.AppendUint(append(strconv.AppendUint(dst, abs(months)/12, 10), '-'), abs(months)%12, 10)
		if !mixed {
			return dst
		}
		dst = append(dst, ' ')
	}
	if mixed || days != 0 {
		sign(days)
		dst = append(strconv.AppendUint(dst, abs(days), 10), ' ')
	}
	sign(x.Micros)
	return appendMinutes(strconv.AppendUint(dst, abs(x.Micros)/MicrosPerHour, 10), int64(abs(x.Micros)%MicrosPerHour))
}

func (x Interval) appendISO(dst []byte) []byte {
	const designators = "YMDHMS"
	p := x.parts()
	dst = append(dst, 'P')
	for part, n := range p {
		if part == strings.IndexByte(designators, 'H') && x.Micros != 0 {
			dst = append(dst, 'T')
		}
		if n != 0 {
			dst = append(p.append(dst, part), designators[part])
		}
	}
	return dst
}
