package builtin

import (
	"bytes"
	"math"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
)

var (
	monthNames = strings.Fields("January February March April May June July August September October November December")
	dayNames   = strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
)

// momentReader matches a text against a template, and keeps the first error.
type momentReader struct {
	statedMoment
	style *datum.Style
	text  []byte
	at    int
	// exact is set by FX. Until then, spaces and separators are loosely matched.
	exact bool
	// ahead is how many more characters have been passed, since the last field,
	// than the template had there.
	ahead int
	item  *templateItem
	// open lets the current field have any number of digits.
	open bool
	err  error
}

func (m *momentReader) fail(err error) {
	if m.err == nil {
		m.err = err
	}
	m.at = len(m.text)
}

// peek returns zero at the end.
func (m *momentReader) peek() byte {
	if m.at < len(m.text) {
		return m.text[m.at]
	}
	return 0
}

func (m *momentReader) skipChar() { m.at += chars.Skip(m.text[m.at:], 1) }

func (m *momentReader) skipSpaces() (n int) {
	for ; chars.IsSpace(m.peek()); m.at++ {
		n++
	}
	return n
}

func isSeparator(c byte) bool {
	return chars.IsSpace(c) || c > ' ' && c < 0x7f && !chars.IsAlpha(c) && !chars.IsDigit(c)
}

// read stops at the end of the text or of the template, whichever comes first.
func (m *momentReader) read(items []templateItem) {
	for i := 0; i < len(items) && m.at < len(m.text); i++ {
		m.item = &items[i]
		k := m.item.keyword
		if m.exact = m.exact || k != nil && k.name == "FX"; !m.exact && (k != nil || i == 0) {
			m.ahead += m.skipSpaces()
		}
		if k == nil {
			m.skipLiteral()
			continue
		}
		m.open = m.item.compact || m.item.ordinal != "" || i+1 == len(items) || !items[i+1].startsWithDigit()
		if m.readKeyword(k); !m.exact {
			m.ahead = m.skipSpaces()
		}
	}
}

func (item *templateItem) startsWithDigit() bool {
	if k := item.keyword; k != nil {
		return k.number != nil || k.name == "Y,YYY"
	}
	return item.text != "" && chars.IsDigit(item.text[0])
}

// skipLiteral passes characters whatever they are, except that a separator
// passes only a separator.
func (m *momentReader) skipLiteral() {
	for range m.item.text {
		switch {
		case m.exact:
			m.skipChar()
		case !m.item.quoted && isSeparator(m.item.text[0]):
			if isSeparator(m.peek()) {
				m.at++
			} else {
				m.ahead--
			}
		case m.ahead > 0:
			m.ahead--
		default:
			m.skipChar()
		}
	}
}

func (m *momentReader) readKeyword(k *dateKeyword) {
	m.noteConvention(k)
	switch k.name {
	case "FX":
	case "AM", "PM":
		m.twelveHours = true
		m.state(k.stands, m.word(meridiems, math.MaxInt))
	case "A.M.", "P.M.":
		m.twelveHours = true
		m.state(k.stands, m.word(dottedMeridiems, math.MaxInt))
	case "AD", "BC":
		m.state(k.stands, m.word(eraNames, math.MaxInt))
	case "A.D.", "B.C.":
		m.state(k.stands, m.word(dottedEraNames, math.MaxInt))
	case "Month":
		m.state(k.stands, 1+m.word(monthNames, math.MaxInt))
	case "Mon":
		m.state(k.stands, 1+m.word(monthNames, 3))
	case "RM":
		m.state(k.stands, 1+m.word(romanMonths, math.MaxInt))
	case "Day":
		m.state(k.stands, 1+m.word(dayNames, math.MaxInt))
	case "Dy":
		m.state(k.stands, 1+m.word(dayNames, 3))
	case "TZ", "OF", "TZH":
		m.readZone(k.name)
	default:
		m.state(k.stands, m.readNumber(k))
		if m.item.ordinal != "" {
			m.skipChar()
			m.skipChar()
		}
	}
}

func (m *momentReader) noteConvention(k *dateKeyword) {
	switch k.stands {
	case statedYear, statedMonth, statedMonthWeek, statedWeek, statedYearDay, statedDay, statedWeekday:
		m.isoWeeks = m.isoWeeks || k.name[0] == 'I'
		m.gregorian = m.gregorian || k.name[0] != 'I' && k.name != "Day" && k.name != "Dy"
	default:
	}
	if m.isoWeeks && m.gregorian {
		m.fail(badDateFormat("invalid combination of date conventions").
			WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template."))
	}
}

func (m *momentReader) state(f dateField, value int64) {
	if f != statedNothing && m.fields[f] != 0 && m.fields[f] != value {
		m.fail(badDateFormat(`conflicting values for "%s" field in formatting string`, m.item.text).
			WithDetail("This value contradicts a previous setting for the same field type."))
	}
	m.fields[f] = value
}

func (m *momentReader) invalid(value []byte) *pgerr.Error {
	return badDateFormat(`invalid value "%s" for "%s"`, bytes.ToValidUTF8(value, nil), m.item.text)
}

// word returns the index of the longest of some words, cut to a length, that comes next.
func (m *momentReader) word(words []string, length int) (index int64) {
	rest, longest := m.text[m.at:], 0
	for i, w := range words {
		if n := min(len(w), length); n > longest && n <= len(rest) && strings.EqualFold(string(rest[:n]), w[:n]) {
			index, longest = int64(i), n
		}
	}
	if m.at += longest; longest == 0 {
		value, _, _ := bytes.Cut(rest, blank)
		m.fail(m.invalid(value).WithDetail("The given value did not match any of the allowed values for this field."))
	}
	return index
}

func (m *momentReader) readNumber(k *dateKeyword) int64 {
	start, width := m.at, max(k.width, -k.width)
	switch k.name {
	case "Y,YYY":
		m.shortYear = false
		return m.readGroupedYear()
	case "SSSS", "SSSSS":
		width = 4
	case "HH", "HH12":
		m.twelveHours = true
	case "TZM":
		m.zoneSign |= 1
	}
	n := m.integer(width)
	digits := m.at - start
	switch k.stands {
	case statedMillis:
		n *= powersOfTen[max(3-digits, 0)]
	case statedMicros:
		if n *= powersOfTen[max(6-digits, 0)]; k.name != "US" {
			m.precision = width
		}
	case statedYear:
		if m.shortYear = width <= 2; width < 4 && digits < 4 {
			n = nearestYear(n)
		}
	default:
	}
	return n
}

// nearestYear completes two or three digits to the year that is nearest to 2020.
func nearestYear(n int64) int64 {
	switch {
	case n >= 70 && n < 100:
		return 1900 + n
	case n >= 520:
		return 1000 + n
	}
	return 2000 + n
}

func (m *momentReader) readGroupedYear() int64 {
	rest := m.text[m.at:]
	thousands, n := leadingInt(rest)
	if n > 0 && n < len(rest) && rest[n] == ',' {
		if units, more := leadingInt(rest[n+1 : min(n+4, len(rest))]); more > 0 {
			m.at += n + 1 + more
			return 1000*thousands + units
		}
	}
	m.fail(m.invalid(rest))
	return 0
}

// leadingInt reads a signed number, and returns its length. One beyond 32 bits
// stays beyond them.
func leadingInt(s []byte) (x int64, n int) {
	if len(s) > 0 && (s[0] == '-' || s[0] == '+') {
		n++
	}
	first := n
	for ; n < len(s) && chars.IsDigit(s[n]); n++ {
		x = min(10*x+int64(s[n]-'0'), math.MaxUint32)
	}
	switch {
	case n == first:
		return 0, 0
	case s[0] == '-':
		return -x, n
	}
	return x, n
}

// integer reads exactly width characters if another number follows at once.
func (m *momentReader) integer(width int) int64 {
	const hint = `If your source string is not fixed-width, try using the "FM" modifier.`
	m.skipSpaces()
	rest := m.text[m.at:]
	field := rest[:min(width, len(rest))]
	if !m.open {
		rest = field
	}
	x, n := leadingInt(rest)
	switch m.at += n; {
	case !m.open && len(field) < width:
		m.fail(badDateFormat(`source string too short for "%s" formatting field`, m.item.text).
			WithDetail("Field requires %d characters, but only %d remain.", width, len(field)).WithHint(hint))
	case n == 0:
		m.fail(m.invalid(field).WithDetail("Value must be an integer."))
	case !m.open && n < width:
		m.fail(m.invalid(field).WithDetail("Field requires %d characters, but only %d could be parsed.", width, n).WithHint(hint))
	case x != int64(int32(x)):
		m.fail(pgerr.New(pgerr.DatetimeFieldOverflow, `value for "%s" in source string is out of range`, m.item.text).
			WithDetail("Value must be in the range %d to %d.", math.MinInt32, math.MaxInt32))
	}
	return x
}

func (m *momentReader) readZone(keyword string) {
	if keyword == "TZ" && chars.IsAlpha(m.peek()) {
		m.readAbbreviation()
		return
	}
	// A minus sign may have been passed as a separator.
	negative := m.ahead > 0 && m.text[m.at-1] == '-'
	if c := m.peek(); c == '+' || c == '-' || c == ' ' {
		negative = c == '-'
		m.at++
	}
	m.zoneSign = 1 - 2*flag(negative)
	m.state(statedZoneHour, m.integer(2))
	if keyword != "TZH" && m.peek() == ':' {
		m.at++
		m.state(statedZoneMinute, m.integer(2))
	}
}

// readAbbreviation takes the longest that comes next.
func (m *momentReader) readAbbreviation() {
	const longest = 10
	rest := m.text[m.at:]
	for n := min(len(rest), longest); n > 0; n-- {
		if _, ok := m.style.AbbreviatedInstant(string(rest[:n]), 0); ok {
			m.abbreviation, m.at = string(rest[:n]), m.at+n
			return
		}
	}
	m.fail(m.invalid(rest).WithDetail("Time zone abbreviation is not recognized."))
}
