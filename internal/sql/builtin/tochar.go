package builtin

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

func addToChar(t *table) {
	t.fn("to_char", of(tTimestamp, tText), tText, timestampsToChar, stable)
	t.fn("to_char", of(tTimestamptz, tText), tText, timestampsToChar, stable)
}

// shownMoment is what the keywords of a template read.
type shownMoment struct {
	moment
	// zone is nil for a timestamp without one.
	zone *time.Location
	ts   int64
}

// dateKeyword prints either a number, padded with zeros, or a word, padded with
// spaces. FM drops the padding, unless the width is given as negative.
type dateKeyword struct {
	name   string
	width  int
	number func(m *shownMoment) int64
	word   func(m *shownMoment) string
}

func fieldNumber(u unit) func(*shownMoment) int64 {
	return func(m *shownMoment) int64 { return m.field(u) }
}

// lastDigits shows years before Christ without a sign.
func lastDigits(u unit, modulus int64) func(*shownMoment) int64 {
	return func(m *shownMoment) int64 { return abs(m.field(u)) % modulus }
}

func fractionDigits(digits int) func(*shownMoment) int64 {
	return func(m *shownMoment) int64 { return m.clock % datum.MicrosPerSecond / powersOfTen[6-digits] }
}

func either(first, second string, isSecond func(*shownMoment) bool) func(*shownMoment) string {
	return func(m *shownMoment) string {
		if isSecond(m) {
			return second
		}
		return first
	}
}

func afterNoon(m *shownMoment) bool    { return m.field(hour) >= 12 }
func beforeChrist(m *shownMoment) bool { return m.field(year) < 0 }
func hour12(m *shownMoment) int64      { return (m.field(hour)+11)%12 + 1 }
func daySeconds(m *shownMoment) int64  { return m.clock / datum.MicrosPerSecond }
func monthName(m *shownMoment) string  { return time.Month(m.field(month)).String() }
func dayName(m *shownMoment) string    { return time.Weekday(m.field(dayOfWeek)).String() }

var romanMonths = [...]string{"I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"}

// dateKeywords has each keyword before those that are a prefix of it. Those
// with no function are printed by appendSpecial.
var dateKeywords = []dateKeyword{
	{"HH24", 2, fieldNumber(hour), nil},
	{"HH12", 2, hour12, nil},
	{"HH", 2, hour12, nil},
	{"MI", 2, fieldNumber(minute), nil},
	{"SSSSS", 0, daySeconds, nil},
	{"SSSS", 0, daySeconds, nil},
	{"SS", 2, func(m *shownMoment) int64 { return daySeconds(m) % 60 }, nil},
	{"MS", -3, fractionDigits(3), nil},
	{"US", -6, fractionDigits(6), nil},
	{"FF1", -1, fractionDigits(1), nil},
	{"FF2", -2, fractionDigits(2), nil},
	{"FF3", -3, fractionDigits(3), nil},
	{"FF4", -4, fractionDigits(4), nil},
	{"FF5", -5, fractionDigits(5), nil},
	{"FF6", -6, fractionDigits(6), nil},
	{"AM", 0, nil, either("AM", "PM", afterNoon)},
	{"PM", 0, nil, either("AM", "PM", afterNoon)},
	{"A.M.", 0, nil, either("A.M.", "P.M.", afterNoon)},
	{"P.M.", 0, nil, either("A.M.", "P.M.", afterNoon)},
	{"AD", 0, nil, either("AD", "BC", beforeChrist)},
	{"BC", 0, nil, either("AD", "BC", beforeChrist)},
	{"A.D.", 0, nil, either("A.D.", "B.C.", beforeChrist)},
	{"B.C.", 0, nil, either("A.D.", "B.C.", beforeChrist)},
	{"Y,YYY", 0, nil, nil},
	{"YYYY", 4, lastDigits(year, 1e9), nil},
	{"YYY", 3, lastDigits(year, 1000), nil},
	{"YY", 2, lastDigits(year, 100), nil},
	{"Y", 1, lastDigits(year, 10), nil},
	{"IYYY", 4, lastDigits(isoYear, 1e9), nil},
	{"IYY", 3, lastDigits(isoYear, 1000), nil},
	{"IY", 2, lastDigits(isoYear, 100), nil},
	{"IW", 2, fieldNumber(week), nil},
	{"IDDD", 3, func(m *shownMoment) int64 { return 7*(m.field(week)-1) + m.field(isoDayOfWeek) }, nil},
	{"ID", 1, fieldNumber(isoDayOfWeek), nil},
	{"I", 1, lastDigits(isoYear, 10), nil},
	{"Month", 9, nil, monthName},
	{"Mon", 0, nil, func(m *shownMoment) string { return monthName(m)[:3] }},
	{"MM", 2, fieldNumber(month), nil},
	{"RM", 4, nil, func(m *shownMoment) string { return romanMonths[m.field(month)-1] }},
	{"Day", 9, nil, dayName},
	{"Dy", 0, nil, func(m *shownMoment) string { return dayName(m)[:3] }},
	{"DDD", 3, fieldNumber(dayOfYear), nil},
	{"DD", 2, fieldNumber(day), nil},
	{"D", 1, func(m *shownMoment) int64 { return m.field(dayOfWeek) + 1 }, nil},
	{"WW", 2, func(m *shownMoment) int64 { return (m.field(dayOfYear) + 6) / 7 }, nil},
	{"W", 1, func(m *shownMoment) int64 { return (m.field(day) + 6) / 7 }, nil},
	{"CC", 2, fieldNumber(century), nil},
	{"Q", 1, fieldNumber(quarter), nil},
	{"J", 1, func(m *shownMoment) int64 { return m.date + datum.JulianEpoch }, nil},
	{"TZH", 0, nil, nil},
	{"TZM", -2, func(m *shownMoment) int64 { return abs(m.field(zoneMinute)) }, nil},
	{"TZ", 0, nil, (*shownMoment).zoneName},
	{"OF", 0, nil, nil},
	{"FX", 0, nil, func(*shownMoment) string { return "" }},
}

func (m *shownMoment) zoneName() string {
	if m.zone == nil {
		return ""
	}
	name, _ := datum.TimeFromTimestamp(m.ts).In(m.zone).Zone()
	return name
}

// templateItem is literal text, or a keyword as it was spelled.
type templateItem struct {
	text    string
	keyword *dateKeyword
	// compact drops the padding.
	compact bool
	// ordinal is "TH", "th" or empty.
	ordinal string
}

func parseTemplate(s string) (items []templateItem, _ error) {
	for s != "" {
		var item templateItem
		var prefix string
		if prefix, s = cutAny(s, "FM", "fm", "TM", "tm"); s == "" {
			break
		}
		if item.keyword = findDateKeyword(s); item.keyword == nil {
			item.text, s = cutLiteral(s)
		} else {
			name := item.keyword.name
			item.text, s = s[:len(name)], s[len(name):]
			item.compact = strings.EqualFold(prefix, "FM") || prefix != "" && (name == "Month" || name == "Day")
			if item.ordinal, s = cutAny(s, "TH", "th"); item.ordinal == "" {
				_, s = cutAny(s, "SP")
			}
		}
		items = append(items, item)
	}
	return items, nil
}

func cutAny(s string, prefixes ...string) (prefix, rest string) {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(s, prefix); ok {
			return prefix, rest
		}
	}
	return "", s
}

func findDateKeyword(s string) *dateKeyword {
	for i, k := range dateKeywords {
		if len(s) >= len(k.name) && s[0]|0x20 == k.name[0]|0x20 {
			if found, _ := cutAny(s, k.name, strings.ToUpper(k.name), strings.ToLower(k.name)); found != "" {
				return &dateKeywords[i]
			}
		}
	}
	return nil
}

// cutLiteral takes one byte, or a string in double quotes.
func cutLiteral(s string) (text, rest string) {
	if s[0] != '"' {
		if strings.HasPrefix(s, `\"`) {
			s = s[1:]
		}
		return s[:1], s[1:]
	}
	var b []byte
	for s = s[1:]; s != "" && s[0] != '"'; s = s[1:] {
		if s[0] == '\\' && len(s) > 1 {
			s = s[1:]
		}
		b = append(b, s[0])
	}
	return string(b), strings.TrimPrefix(s, `"`)
}

func timestampsToChar(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	var template memo[[]templateItem]
	var m shownMoment
	if args[0].Type.Is(tTimestamptz) {
		m.zone = c.Style.Zone
	}
	return texts(func(r *row, dst []byte) ([]byte, error) {
		if m.ts = r.int(0); infinity(m.ts) != 0 || len(r.bytes(1)) == 0 {
			r.setNull()
			return dst, nil
		}
		m.moment = r.moment(0)
		items, err := template.get(r.bytes(1), parseTemplate)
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
	case k.number != nil:
		return item.appendOrdinal(appendPadded(dst, k.number(m), width), start)
	case k.word == nil:
		return item.appendSpecial(dst, m)
	}
	dst = append(dst, k.word(m)...)
	switch {
	case item.text == k.name:
	case isLower(item.text[0]):
		flipCase(dst[start:], 'A')
	default:
		flipCase(dst[start:], 'a')
	}
	return appendCopies(dst, blank, width-int64(len(dst)-start))
}

func (item *templateItem) appendSpecial(dst []byte, m *shownMoment) []byte {
	if item.keyword.name == "Y,YYY" {
		start, y := len(dst), abs(m.field(year))
		return item.appendOrdinal(appendPadded(append(appendPadded(dst, y/1000, 0), ','), y%1000, 3), start)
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
	end, suffix := len(dst), "th"
	if last := dst[end-1] - '1'; last < 3 && !bytes.HasSuffix(dst[start:end-1], []byte("1")) {
		suffix = [...]string{"st", "nd", "rd"}[last]
	}
	if dst = append(dst, suffix...); item.ordinal == "TH" {
		flipCase(dst[end:], 'a')
	}
	return dst
}
