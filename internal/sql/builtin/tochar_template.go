package builtin

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/barge/barge/internal/datum"
)

// dateKeyword is a pattern of to_char, to_date and to_timestamp. It prints either
// a number, padded with zeros, or a word, padded with spaces. FM drops the
// padding, unless the width is given as negative.
type dateKeyword struct {
	name   string
	width  int
	number func(m *shownMoment) int64
	word   func(m *shownMoment) string
	// stands is what the keyword states when it is read.
	stands dateField
}

func lastDigits(number func(*shownMoment) int64, modulus int64) func(*shownMoment) int64 {
	return func(m *shownMoment) int64 { return number(m) % modulus }
}

func fractionDigits(digits int) func(*shownMoment) int64 {
	return func(m *shownMoment) int64 { return m.clock % datum.MicrosPerSecond / powersOfTen[6-digits] }
}

func either(words []string, isSecond func(*shownMoment) bool) func(*shownMoment) string {
	return func(m *shownMoment) string { return words[flag(isSecond(m))] }
}

func afterNoon(m *shownMoment) bool    { return m.field(hour)%24 >= 12 }
func beforeChrist(m *shownMoment) bool { return m.year <= 0 }
func daySeconds(m *shownMoment) int64  { return m.clock / datum.MicrosPerSecond }
func monthName(m *shownMoment) string  { return time.Month(m.month).String() }
func dayName(m *shownMoment) string    { return time.Weekday(m.field(dayOfWeek)).String() }

func fieldNumber(u unit) func(*shownMoment) int64 {
	return func(m *shownMoment) int64 { return m.field(u) }
}

var (
	romanMonths                = strings.Fields("I II III IV V VI VII VIII IX X XI XII")
	meridiems, dottedMeridiems = []string{"AM", "PM"}, []string{"A.M.", "P.M."}
	eraNames, dottedEraNames   = []string{"AD", "BC"}, []string{"A.D.", "B.C."}
	shownYear, shownISOYear    = (*shownMoment).yearOfEra, (*shownMoment).isoYear
)

// dateKeywords has each keyword before those that are a prefix of it. Those
// with no function are printed by appendSpecial.
var dateKeywords = []dateKeyword{
	{"HH24", 2, fieldNumber(hour), nil, statedHour},
	{"HH12", 2, (*shownMoment).hour12, nil, statedHour},
	{"HH", 2, (*shownMoment).hour12, nil, statedHour},
	{"MI", 2, fieldNumber(minute), nil, statedMinute},
	{"SSSSS", 0, daySeconds, nil, statedDaySecond},
	{"SSSS", 0, daySeconds, nil, statedDaySecond},
	{"SS", 2, lastDigits(daySeconds, 60), nil, statedSecond},
	{"MS", -3, fractionDigits(3), nil, statedMillis},
	{"US", -6, fractionDigits(6), nil, statedMicros},
	{"FF1", -1, fractionDigits(1), nil, statedMicros},
	{"FF2", -2, fractionDigits(2), nil, statedMicros},
	{"FF3", -3, fractionDigits(3), nil, statedMicros},
	{"FF4", -4, fractionDigits(4), nil, statedMicros},
	{"FF5", -5, fractionDigits(5), nil, statedMicros},
	{"FF6", -6, fractionDigits(6), nil, statedMicros},
	{"AM", 0, nil, either(meridiems, afterNoon), statedPM},
	{"PM", 0, nil, either(meridiems, afterNoon), statedPM},
	{"A.M.", 0, nil, either(dottedMeridiems, afterNoon), statedPM},
	{"P.M.", 0, nil, either(dottedMeridiems, afterNoon), statedPM},
	{"AD", 0, nil, either(eraNames, beforeChrist), statedBC},
	{"BC", 0, nil, either(eraNames, beforeChrist), statedBC},
	{"A.D.", 0, nil, either(dottedEraNames, beforeChrist), statedBC},
	{"B.C.", 0, nil, either(dottedEraNames, beforeChrist), statedBC},
	{"Y,YYY", 0, nil, nil, statedYear},
	{"YYYY", 4, shownYear, nil, statedYear},
	{"YYY", 3, lastDigits(shownYear, 1000), nil, statedYear},
	{"YY", 2, lastDigits(shownYear, 100), nil, statedYear},
	{"Y", 1, lastDigits(shownYear, 10), nil, statedYear},
	{"IYYY", 4, shownISOYear, nil, statedYear},
	{"IYY", 3, lastDigits(shownISOYear, 1000), nil, statedYear},
	{"IY", 2, lastDigits(shownISOYear, 100), nil, statedYear},
	{"IW", 2, fieldNumber(week), nil, statedWeek},
	{"IDDD", 3, func(m *shownMoment) int64 { return 7*(m.field(week)-1) + m.field(isoDayOfWeek) }, nil, statedYearDay},
	{"ID", 1, fieldNumber(isoDayOfWeek), nil, statedWeekday},
	{"I", 1, lastDigits(shownISOYear, 10), nil, statedYear},
	{"Month", 9, nil, monthName, statedMonth},
	{"Mon", 0, nil, func(m *shownMoment) string { return monthName(m)[:3] }, statedMonth},
	{"MM", 2, func(m *shownMoment) int64 { return m.month }, nil, statedMonth},
	{"RM", 4, nil, (*shownMoment).romanMonth, statedMonth},
	{"Day", 9, nil, dayName, statedWeekday},
	{"Dy", 0, nil, func(m *shownMoment) string { return dayName(m)[:3] }, statedWeekday},
	{"DDD", 3, (*shownMoment).yearDay, nil, statedYearDay},
	{"DD", 2, func(m *shownMoment) int64 { return m.day }, nil, statedDay},
	{"D", 1, func(m *shownMoment) int64 { return m.field(dayOfWeek) + 1 }, nil, statedWeekday},
	{"WW", 2, func(m *shownMoment) int64 { return (m.yearDay()-1)/7 + 1 }, nil, statedWeek},
	{"W", 1, func(m *shownMoment) int64 { return (m.day-1)/7 + 1 }, nil, statedMonthWeek},
	{"CC", 2, (*shownMoment).century, nil, statedCentury},
	{"Q", 1, func(m *shownMoment) int64 { return (m.month-1)/3 + 1 }, nil, statedNothing},
	{"J", 1, func(m *shownMoment) int64 { return m.date + datum.JulianEpoch }, nil, statedJulian},
	{"TZH", 0, nil, nil, statedZoneHour},
	{"TZM", -2, func(m *shownMoment) int64 { return abs(m.field(zoneMinute)) }, nil, statedZoneMinute},
	{"TZ", 0, nil, (*shownMoment).zoneName, statedZoneHour},
	{"OF", 0, nil, nil, statedZoneHour},
	{"FX", 0, nil, func(*shownMoment) string { return "" }, statedNothing},
}

// templateItem is literal text, or a keyword as it was spelled.
type templateItem struct {
	text    string
	keyword *dateKeyword
	// quoted marks literal text that was in double quotes.
	quoted bool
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
			item.quoted = s[0] == '"'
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

// cutLiteral takes one character, or a string in double quotes.
func cutLiteral(s string) (text, rest string) {
	if s[0] != '"' {
		if strings.HasPrefix(s, `\"`) {
			s = s[1:]
		}
		_, size := utf8.DecodeRuneInString(s)
		return s[:size], s[size:]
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
