package datum

import (
	"strings"
	"time"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// parts is a set of the things that a date and time can state, each only once.
type parts uint16

const (
	yearPart parts = 1 << iota
	monthPart
	dayPart
	yearDayPart
	clockPart
	zonePart
	summerPart
	dstPart
	meridiemPart
	eraPart
	weekdayPart

	dateParts = yearPart | monthPart | dayPart
	allParts  = dateParts | clockPart | zonePart
)

// label says what the next number means.
type label uint8

const (
	noLabel label = iota
	julianLabel
	clockLabel
	// unitLabel is a word such as "h", which no number may follow.
	unitLabel
)

// moment collects the parts of a date and time in any of PostgreSQL's forms.
// What a bare number means depends on the parts that came before it.
type moment struct {
	style *Style
	seen  parts
	flaw  flaw
	label label
	// clockOnly is set for a time of day.
	clockOnly bool

	year, month, day, yearDay         int
	shortYear, namedMonth, julian, bc bool
	pm                                bool
	hour, micros                      int64

	// The zone is offset, unless zone is set. zoneName is then any abbreviation
	// that was used; with badZone it is the unknown name.
	offset   int
	zone     *time.Location
	zoneName string

	// infinity is -1 or 1 for the infinities.
	infinity int
	epoch    bool
}

// readMoment returns the word of a date or either kind of timestamp.
func readMoment(s *Style, t sqltype.Type, text []byte) (int64, error) {
	limit := maxTimestampText
	if t.Is(sqltype.Date) {
		limit = maxDateText
	}
	var buf [maxTokens]token
	tokens, f := tokenize(buf[:0], view(text), limit)
	m := moment{style: s, flaw: f}
	for i := 0; i < len(tokens) && m.flaw == flawless; i++ {
		m.read(tokens[i])
	}
	m.resolve()
	switch {
	case m.flaw != flawless:
		return 0, m.error(t, text)
	case m.infinity > 0:
		return maxOfInt(t), nil
	case m.infinity < 0:
		return -maxOfInt(t) - 1, nil
	case m.epoch:
		m = moment{year: 1970, month: 1, day: 1, seen: allParts}
	}
	date := DateFromCivil(m.year, m.month, m.day)
	if t.Is(sqltype.Date) {
		if !DateInRange(date) {
			return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `date out of range: "%s"`, string(text))
		}
		return date, nil
	}
	ts := date*MicrosPerDay + m.hour*MicrosPerHour + m.micros
	if t.Is(sqltype.Timestamptz) {
		ts = m.instant(ts)
	}
	// Days further out would have wrapped around.
	if date < firstDate-7 || date > endTimestampDate+7 || !TimestampInRange(ts) {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `timestamp out of range: "%s"`, string(text))
	}
	return ts, nil
}

func (m *moment) error(t sqltype.Type, text []byte) error {
	switch m.flaw {
	case flawless:
		return nil
	case badZone:
		return unknownZone(m.zoneName)
	default:
		return m.flaw.error(t, text)
	}
}

func (m *moment) instant(local int64) int64 {
	switch {
	case m.seen&zonePart == 0:
		return FromLocal(m.style.Zone, local)
	case m.zoneName != "":
		return fromAbbreviated(m.zone, m.zoneName, local)
	case m.zone != nil:
		return FromLocal(m.zone, local)
	}
	return local - int64(m.offset)*MicrosPerSecond
}

func (m *moment) fail(f flaw) {
	if m.flaw == flawless {
		m.flaw = f
	}
}

func (m *moment) require(ok bool) {
	if !ok {
		m.fail(badSyntax)
	}
}

func (m *moment) has(p parts) bool { return m.seen&p == p }

func (m *moment) claim(p parts) {
	m.require(m.seen&p == 0)
	m.seen |= p
}

func (m *moment) read(t token) {
	if t.kind == wordToken {
		m.readWord(t.text)
		return
	}
	if t.kind == signedToken {
		m.readOffset(t.text)
		return
	}
	label := m.label
	m.label = noLabel
	switch {
	case label == julianLabel && t.kind != clockToken:
		m.readJulian(t)
	case label == julianLabel || label == unitLabel:
		m.fail(badSyntax)
	case t.kind == clockToken:
		m.readClock(t.text)
	case t.kind == numberToken && label == clockLabel:
		s := scanner{rest: t.text}
		s.integer(32)
		m.fail(s.flaw)
		m.readCompact(t.text, false)
	case t.kind == numberToken:
		m.readNumber(t.text)
	case label == noLabel && !m.has(monthPart|dayPart):
		m.readDate(t.text)
	case label == clockLabel || chars.IsDigit(t.text[0]):
		m.readCompactWithOffset(t.text)
	default:
		m.readZoneName(t.text)
	}
}

func (m *moment) readZoneName(name string) {
	if m.zone = findZone(name); m.zone == nil {
		m.zoneName = name
		m.fail(badZone)
	}
	m.claim(zonePart)
}

func (m *moment) readOffset(text string) {
	offset, f := readOffset(text)
	m.offset = offset
	m.fail(f)
	m.claim(zonePart)
}

func (m *moment) readClock(text string) {
	var f flaw
	m.hour, m.micros, f = readClock(text, false)
	m.fail(f)
	if m.hour > 24 || m.hour*MicrosPerHour+m.micros > MicrosPerDay {
		m.fail(fieldOverflow)
	}
	m.claim(clockPart)
}

// readJulian reads a day number with a fraction or a negative offset.
func (m *moment) readJulian(t token) {
	s := scanner{rest: t.text}
	m.setDate(s.integer(32) - JulianEpoch)
	m.julian = true
	m.fail(s.flaw)
	switch {
	case t.kind == joinedToken:
		m.readOffset(s.rest)
		m.claim(clockPart)
	case s.rest != "":
		m.setClock(int64(s.fraction() * MicrosPerDay))
	}
}

func (m *moment) setDate(date int64) {
	m.year, m.month, m.day = Civil(date)
	m.claim(dateParts)
}

func (m *moment) setClock(micros int64) {
	m.hour, m.micros = micros/MicrosPerHour, micros%MicrosPerHour
	m.claim(clockPart)
}

// readDate reads a whole date whose fields are joined by punctuation.
func (m *moment) readDate(text string) {
	var buf [4]string
	numbers, named := buf[:0], false
	for text != "" && m.flaw == flawless {
		start := skip(text, 0, func(c byte) bool { return !chars.IsAlnum(c) })
		end := skip(text, start, chars.IsDigit)
		if end > start {
			numbers = append(numbers, text[start:end])
		} else {
			end = skip(text, start, chars.IsAlpha)
			word := keywords[text[start:end]]
			m.require(word.kind == monthWord)
			m.claim(monthPart)
			m.month, named = word.value, true
		}
		text = text[min(end+1, len(text)):]
	}
	for _, number := range numbers {
		m.readField(number, named)
	}
	m.require(m.seen&^(yearDayPart|zonePart) == dateParts)
}

func (m *moment) readNumber(text string) {
	point := strings.IndexByte(text, '.')
	switch {
	case point >= 0 && m.seen&dateParts == 0:
		m.readDate(text)
	case point > 2, len(text) >= 6 && (m.seen&dateParts == 0 || !m.has(clockPart)):
		m.readCompact(text, !m.has(dateParts))
	default:
		m.readField(text, m.namedMonth)
	}
}

// readField reads one number of a date.
func (m *moment) readField(text string, namedMonth bool) {
	s := scanner{rest: text}
	value := int(s.integer(32))
	m.fail(s.flaw)
	m.require(s.rest != text)
	if s.rest != "" {
		m.micros = m.micros/MicrosPerSecond*MicrosPerSecond + s.micros()
	}
	long := len(text) >= 3
	yearFirst := long || m.style.DateOrder == YMD
	switch seen := m.seen & dateParts; {
	case seen == yearPart && len(text) == 3 && value >= 1 && value <= 366:
		m.yearDay = value
		m.claim(yearDayPart | monthPart | dayPart)
	case seen == dateParts:
		m.readCompact(text, false)
	case seen == yearPart|dayPart:
		m.fail(badSyntax)
	case seen == monthPart|dayPart, yearFirst && (seen == 0 || seen == monthPart && namedMonth):
		m.year, m.shortYear = value, !long
		m.claim(yearPart)
	case seen == yearPart|monthPart && namedMonth && long && m.shortYear:
		// What looked like a short year was the day, as in 08-Jan-1999.
		m.day, m.year, m.shortYear = m.year, value, false
		m.claim(dayPart)
	case seen&monthPart != 0, seen == 0 && m.style.DateOrder == DMY:
		m.day = value
		m.claim(dayPart)
	default:
		m.month = value
		m.claim(monthPart)
	}
}

// readCompact reads fields that are run together: [yy]yymmdd or hhmm[ss][.f].
func (m *moment) readCompact(text string, mayBeDate bool) {
	digits, _, fractional := strings.Cut(text, ".")
	n := len(digits)
	m.require(skip(digits, 0, chars.IsDigit) == n)
	pair := func(i int) int { return int(digits[i]-'0')*10 + int(digits[i+1]-'0') }
	switch {
	case mayBeDate && !fractional && n >= 6:
		s := scanner{rest: digits[:n-4]}
		m.year, m.month, m.day, m.shortYear = int(s.integer(32)), pair(n-4), pair(n-2), n == 6
		m.fail(s.flaw)
		m.claim(dateParts)
	case n == 4 || n == 6:
		s := scanner{rest: text[n:]}
		m.hour, m.micros = int64(pair(0)), int64(pair(2))*MicrosPerMinute+s.micros()
		if n == 6 {
			m.micros += int64(pair(4)) * MicrosPerSecond
		}
		if m.fail(s.finish()); m.clockOnly && (pair(2) > 59 || n == 6 && pair(4) > 60) {
			m.fail(fieldOverflow)
		}
		m.claim(clockPart)
	default:
		m.fail(badSyntax)
	}
}

// readCompactWithOffset reads hhmmss-zz, which looks like a date.
func (m *moment) readCompactWithOffset(text string) {
	minus := strings.IndexByte(text, '-')
	if minus < 0 || m.has(clockPart) {
		m.fail(badSyntax)
		return
	}
	m.readOffset(text[minus:])
	m.readCompact(text[:minus], !m.has(dateParts) && !m.clockOnly)
}

// resolve checks the parts against each other, once all are known.
func (m *moment) resolve() {
	m.require(m.label == noLabel)
	if m.flaw != flawless || m.infinity != 0 || m.epoch {
		return
	}
	if m.has(yearPart) && !m.julian {
		m.resolveYear()
	}
	if m.has(yearDayPart) {
		m.year, m.month, m.day = Civil(DateFromCivil(m.year, 1, m.yearDay))
	}
	switch {
	case m.has(monthPart) && (m.month < 1 || m.month > 12), m.has(dayPart) && (m.day < 1 || m.day > 31):
		m.fail(monthDayOverflow)
	case m.has(dateParts) && m.day > DaysInMonth(m.year, m.month), m.has(meridiemPart) && m.hour > 12:
		m.fail(fieldOverflow)
	case m.has(meridiemPart):
		m.hour = m.hour%12 + 12*boolWord(m.pm)
	}
	m.require(m.has(dateParts))
	m.require(!m.has(dstPart) || m.has(zonePart) && m.zone == nil)
}

func (m *moment) resolveYear() {
	switch {
	case m.shortYear && !m.bc:
		m.year = 1970 + (m.year+30)%100
	case m.year <= 0:
		m.fail(fieldOverflow)
	case m.bc:
		m.year = 1 - m.year
	}
}
