package builtin

import (
	"bytes"
	"strconv"
	"time"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

func addToChar(t *table) {
	for _, typ := range of(tTimestamp, tTimestamptz, tInterval) {
		t.fn("to_char", of(typ, tText), tText, momentsToChar, stable)
	}
	for _, typ := range of(tInt4, tInt8, tFloat4, tFloat8, tNumeric) {
		t.fn("to_char", of(typ, tText), tText, numbersToChar, stable)
	}
	t.fn("to_date", of(tText, tText), tDate, textsToMoments, stable)
	t.fn("to_timestamp", of(tText, tText), tTimestamptz, textsToMoments, stable)
	t.fn("to_number", of(tText, tText), tNumeric, textsToNumbers, stable)
}

// shownMoment is what the keywords of a template read: a timestamp, or an
// interval, whose fields may be zero, negative or beyond the calendar's.
type shownMoment struct {
	moment
	year, month, day int64
	isInterval       bool
	// zone is nil for a type without one.
	zone *time.Location
	ts   int64
}

// load takes the first argument, unless that is infinite.
func (m *shownMoment) load(r *row) (finite bool) {
	if !m.isInterval {
		if m.ts = r.int(0); infinity(m.ts) != 0 {
			return false
		}
		m.moment = r.moment(0)
		year, month, day := datum.Civil(m.date)
		m.year, m.month, m.day = int64(year), int64(month), int64(day)
		return true
	}
	x := r.interval(0)
	m.year, m.month, m.day = int64(x.Months/monthsPerYear), int64(x.Months%monthsPerYear), int64(x.Days)
	m.date, m.clock = addMonths(datum.DateFromCivil(0, 1, 1), int64(x.Months)-1)+m.day-1, x.Micros
	return x.Inf() == 0
}

// yearOfEra shows years before Christ without a sign.
func (m *shownMoment) yearOfEra() int64 { return m.inEra(m.year) }

func (m *shownMoment) isoYear() int64 {
	year, _ := isoWeek(m.date)
	return m.inEra(year)
}

func (m *shownMoment) inEra(year int64) int64 {
	if m.isInterval {
		return year
	}
	return abs(era(year, 1))
}

func (m *shownMoment) century() int64 {
	if m.isInterval {
		return m.year / 100
	}
	return era(m.year, 100)
}

func (m *shownMoment) yearDay() int64 {
	if m.isInterval {
		return (m.year*monthsPerYear+m.month)*daysPerMonth + m.day
	}
	return m.field(dayOfYear)
}

func (m *shownMoment) hour12() int64 {
	if h := m.field(hour) % 12; h != 0 {
		return h
	}
	return 12
}

// romanMonth counts a negative interval's months back from December.
func (m *shownMoment) romanMonth() string {
	return romanMonths[(m.month+monthsPerYear-flag(m.month > 0 || m.month == 0 && m.year > 0))%monthsPerYear]
}

func (m *shownMoment) zoneName() string {
	if m.zone == nil {
		return ""
	}
	return datum.ZoneName(m.zone, m.ts)
}

// parseIntervalTemplate refuses the keywords that need a place in the calendar.
func parseIntervalTemplate(s string) ([]templateItem, error) {
	items, err := parseTemplate(s)
	for _, item := range items {
		if k := item.keyword; k != nil && (k.name == "Month" || k.name == "Mon" || k.stands >= statedWeekday) {
			return nil, badDateFormat("invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		}
	}
	return items, err
}

func badDateFormat(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidDatetimeFormat, format, args...)
}

func momentsToChar(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	var template memo[[]templateItem]
	m, parse := shownMoment{isInterval: args[0].Type.Is(tInterval)}, parseTemplate
	if m.isInterval {
		parse = parseIntervalTemplate
	} else if args[0].Type.Is(tTimestamptz) {
		m.zone = c.Style.Zone
	}
	return texts(func(r *row, dst []byte) ([]byte, error) {
		if !m.load(r) || len(r.bytes(1)) == 0 {
			r.setNull()
			return dst, nil
		}
		items, err := template.get(r.bytes(1), parse)
		for i := range items {
			dst = items[i].append(dst, &m)
		}
		return dst, err
	})(c, args, out)
}

func (item *templateItem) append(dst []byte, m *shownMoment) []byte {
	k, start := item.keyword, len(dst)
	if k == nil {
		return append(dst, item.text...)
	}
	width := abs(int64(k.width))
	if item.compact && k.width > 0 {
		width = 0
	}
	switch {
	case m.month == 0 && (k.name == "Q" || k.name == "RM" && m.year == 0):
		return dst
	case k.number != nil:
		n := k.number(m)
		if n < 0 && k.stands.signTakesDigit() {
			width--
		}
		return item.appendOrdinal(appendPadded(dst, n, width), start)
	case k.word == nil:
		return item.appendSpecial(dst, m)
	}
	dst = append(dst, k.word(m)...)
	switch {
	case item.text == k.name:
	case chars.IsLower(item.text[0]):
		flipCase(dst[start:], 'A')
	default:
		flipCase(dst[start:], 'a')
	}
	return appendCopies(dst, blank, width-int64(len(dst)-start))
}

func (item *templateItem) appendSpecial(dst []byte, m *shownMoment) []byte {
	if item.keyword.name == "Y,YYY" {
		start, y := len(dst), m.yearOfEra()
		return item.appendOrdinal(appendPadded(append(appendPadded(dst, y/1000, 0), ','), y%1000, 3-flag(y%1000 < 0)), start)
	}
	withMinutes := item.keyword.name == "OF"
	dst = append(dst, "+-"[flag(m.offset < 0)])
	dst = appendPadded(dst, abs(m.field(zoneHour)), 2*flag(!withMinutes || !item.compact))
	if withMinutes && m.offset%3600 != 0 {
		dst = appendPadded(append(dst, ':'), abs(m.field(zoneMinute)), 2)
	}
	return dst
}

// appendPadded writes at least width digits.
func appendPadded(dst []byte, n, width int64) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	for ; width > 1 && n < powersOfTen[width-1]; width-- {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, n, 10)
}

// appendOrdinal adds the suffix, if one was asked for, of the number at start.
func (item *templateItem) appendOrdinal(dst []byte, start int) []byte {
	if item.ordinal == "" {
		return dst
	}
	return appendSuffix(dst, dst[start:], item.ordinal)
}

// appendSuffix writes the ordinal suffix of a number, in the case of "TH" or "th".
func appendSuffix(dst, number []byte, spelling string) []byte {
	end, suffix := len(number)-1, "th"
	if last := number[end] - '1'; last < 3 && !bytes.HasSuffix(number[:end], []byte("1")) {
		suffix = [...]string{"st", "nd", "rd"}[last]
	}
	if dst = append(dst, suffix...); spelling == "TH" {
		flipCase(dst[len(dst)-len(suffix):], 'a')
	}
	return dst
}
