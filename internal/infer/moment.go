package infer

import (
	"cmp"
	"time"
)

const (
	microDigits = 6
	// DefaultFirstYear puts two-digit years where PostgreSQL does.
	DefaultFirstYear = 1970
)

// moment is a date, a time of day or both, taken apart.
type moment struct {
	hasDate bool
	// Where swappable is set, month and day are the first and the second field as written.
	year, month, day int
	swappable        bool
	// yearInDoubt is set for the likes of 24-01-15.
	yearInDoubt bool
	styles      style

	hour, minute, second int
	// fraction has no zeros at its end.
	fraction []byte
	// offset is in seconds east of Greenwich.
	offset int
	traits traits

	// rest is what is left to parse.
	rest []byte
}

func (m *moment) parse(v []byte, rules *Rules) bool {
	m.rest, m.styles = v, either
	if run := digitRun(v); run > 0 && run <= 2 && run < len(v) && v[run] == ':' {
		return m.parseTime() && len(m.rest) == 0
	}
	if m.hasDate = true; !m.parseDate(rules) {
		return false
	}
	if len(m.rest) > 0 {
		if !m.skip("T") && !m.skip(" ") {
			if m.traits |= respelled; !m.skip(",") && !m.skip(":") {
				return false
			}
		}
		if m.skip("at ") || m.spaces() {
			m.traits |= respelled
		}
		if !m.parseTime() {
			return false
		}
	} else if m.traits&zoned == 0 {
		m.traits |= unzoned
	}
	if !isDate(m.year, m.month, m.day) {
		m.styles &^= monthFirst
	}
	if m.swappable && !isDate(m.year, m.day, m.month) || !m.swappable && m.styles != either {
		m.styles &^= dayFirst
	}
	return len(m.rest) == 0 && m.styles != 0
}

func (m *moment) isOpen() bool { return m.swappable && m.styles == either && m.day != m.month }

func isDate(year, month, day int) bool {
	return year >= 1 && month >= 1 && month <= 12 && day >= 1 &&
		(day <= 28 || day <= time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day())
}

func (m *moment) parseDate(rules *Rules) bool {
	if digitRun(m.rest) == 4 {
		return m.parseYearFirst()
	}
	m.traits |= respelled
	if m.name(weekdays[:]) > 0 {
		m.skip(",")
		m.spaces()
	}
	if m.month = m.name(months[:]); m.month > 0 {
		return m.parseAfterMonth(rules)
	}
	first, size := m.number()
	if size == 0 || size > 2 {
		return false
	}
	afterFirst := m.rest
	m.ordinal()
	m.gap()
	if m.month = m.name(months[:]); m.month > 0 {
		m.gap()
		if m.day = first; rules.Order == "ymd" && digitRun(m.rest) == 2 {
			m.day, _ = m.number()
			return m.setYear(first, size, rules)
		}
		return m.parseYear(rules)
	}
	m.rest = afterFirst
	return m.parseNumeric(first, size, rules)
}

func (m *moment) parseYearFirst() bool {
	var monthSize, daySize int
	m.year, _ = m.number()
	separator := m.separator()
	if m.month, monthSize = m.number(); monthSize == 0 {
		m.month = m.name(months[:])
	}
	if separator == 0 || m.separator() != separator {
		return false
	}
	if m.day, daySize = m.number(); separator != '-' || monthSize != 2 || daySize != 2 {
		// 1234.5.6 is a version or an account.
		if m.traits |= respelled; m.year < 1500 || m.year > 2200 && m.year != 9999 || separator == '.' && monthSize+daySize < 4 {
			return false
		}
	}
	return monthSize <= 2 && daySize <= 2
}

// parseAfterMonth reads the rest of "Jan 15, 2024", or of "Jan 15 10:30:00 2024".
func (m *moment) parseAfterMonth(rules *Rules) bool {
	m.gap()
	m.day, _ = m.number()
	m.ordinal()
	if !m.gap() {
		return false
	}
	if len(m.rest) > 2 && m.rest[2] == ':' {
		return m.parseTime() && m.spaces() && len(m.rest) == 4 && m.parseYear(rules)
	}
	return m.parseYear(rules)
}

func (m *moment) parseNumeric(first, firstSize int, rules *Rules) bool {
	separator := m.separator()
	second, secondSize := m.number()
	if separator == 0 || secondSize > 2 || m.separator() != separator {
		return false
	}
	if digitRun(m.rest) <= 2 {
		if rules.Order == "ymd" {
			m.month = second
			m.day, _ = m.number()
			return m.setYear(first, firstSize, rules)
		}
		// 1.2.10 is a version.
		if separator == '.' && firstSize+secondSize < 4 && rules.Order == "" {
			return false
		}
		m.yearInDoubt = separator == '-' && rules.Order == ""
	}
	m.month, m.day, m.swappable = first, second, true
	return m.parseYear(rules)
}

func (m *moment) parseYear(rules *Rules) bool {
	year, size := m.number()
	return m.setYear(year, size, rules)
}

func (m *moment) setYear(year, size int, rules *Rules) bool {
	if m.year = year; size == 2 {
		first := cmp.Or(rules.FirstYear, DefaultFirstYear)
		m.year, m.traits = first+(year-first%100+100)%100, m.traits|shortYear
	}
	return size == 2 || size == 4
}

func (m *moment) parseTime() bool {
	var hourSize, size int
	m.hour, hourSize = m.number()
	if hourSize == 0 || hourSize > 2 || !m.skip(":") {
		return false
	}
	if m.minute, size = m.number(); size != 2 {
		return false
	}
	if m.skip(":") {
		if m.second, size = m.number(); size != 2 || !m.parseFraction() {
			return false
		}
	}
	if hourSize == 1 {
		m.traits |= respelled
	}
	if len(m.rest) > 0 && !m.parseMeridiem() {
		return false
	}
	if m.traits |= timeOfDay; len(m.rest) > 0 && m.parseZone() {
		m.traits |= zoned
	} else {
		m.traits |= unzoned
	}
	return m.hour < 24 && m.minute < 60 && m.second < 60
}

func (m *moment) parseFraction() bool {
	if m.skip(",") {
		m.traits |= respelled
	} else if !m.skip(".") {
		return true
	}
	run := digitRun(m.rest)
	if m.fraction, m.rest = m.rest[:run], m.rest[run:]; run > microDigits {
		m.traits |= respelled
	}
	for len(m.fraction) > 0 && m.fraction[len(m.fraction)-1] == '0' {
		m.fraction = m.fraction[:len(m.fraction)-1]
	}
	return run > 0
}

func (m *moment) parseMeridiem() bool {
	before, hour := m.rest, m.hour
	m.spaces()
	switch {
	case m.skip("am") || m.skip("a.m."):
		m.hour %= 12
	case m.skip("pm") || m.skip("p.m."):
		m.hour = m.hour%12 + 12
	default:
		m.rest = before
		return true
	}
	m.traits |= respelled
	return hour >= 1 && hour <= 12
}

// parseZone takes no abbreviation but those of UTC, since the others have several meanings.
func (m *moment) parseZone() bool {
	before := m.rest
	if m.spaces() {
		m.traits |= respelled
	}
	if m.skip("Z") {
		return true
	}
	named := m.skip("UTC") || m.skip("GMT")
	if named {
		m.traits |= respelled
	}
	sign := 1
	if m.skip("-") {
		sign = -1
	} else if !m.skip("+") {
		if !named {
			m.rest = before
		}
		return named
	}
	hours, size := m.number()
	minutes, seconds, minuteSize := 0, 0, 2
	if size == 4 {
		hours, minutes = hours/100, hours%100
	} else if m.skip(":") {
		if minutes, minuteSize = m.number(); minuteSize == 2 && m.skip(":") {
			seconds, minuteSize = m.number()
		}
	}
	if size != 2 && size != 4 && (size != 1 || !named) || minuteSize != 2 || hours > 15 || minutes > 59 || seconds > 59 {
		m.rest = before
		return false
	}
	if m.offset = sign * (hours*3600 + minutes*60 + seconds); m.offset == 0 && m.skip(" UTC") {
		m.traits |= respelled
	}
	return true
}

func (m *moment) appendDate(dst []byte, s style) []byte {
	month, day := m.month, m.day
	if m.swappable && s == dayFirst {
		month, day = day, month
	}
	dst = appendPair(appendPair(dst, m.year/100), m.year%100)
	return appendPair(append(appendPair(append(dst, '-'), month), '-'), day)
}

func (m *moment) appendTime(dst []byte) []byte {
	dst = appendClock(dst, m.hour*3600+m.minute*60+m.second)
	if len(m.fraction) > 0 {
		dst = append(append(dst, '.'), m.fraction...)
	}
	switch {
	case m.traits&zoned == 0:
		return dst
	case m.offset < 0:
		return appendClock(append(dst, '-'), -m.offset)
	}
	return appendClock(append(dst, '+'), m.offset)
}

func appendClock(dst []byte, seconds int) []byte {
	dst = append(appendPair(dst, seconds/3600), ':')
	return appendPair(append(appendPair(dst, seconds/60%60), ':'), seconds%60)
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }
