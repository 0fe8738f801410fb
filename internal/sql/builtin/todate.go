package builtin

import (
	"cmp"
	"math"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// dateField is something that a text can state about a moment.
type dateField uint8

// An interval has none of the fields from statedWeekday on.
const (
	statedNothing dateField = iota
	statedCentury
	statedYear
	statedMonth
	statedJulian
	statedMonthWeek
	statedHour
	statedMinute
	statedSecond
	statedDaySecond
	statedPM
	statedWeek
	statedYearDay
	statedDay
	statedMillis
	statedMicros
	statedWeekday
	statedBC
	statedZoneHour
	statedZoneMinute
	dateFields
)

// signTakesDigit reports whether a minus sign counts toward the field's width.
func (f dateField) signTakesDigit() bool { return f >= statedWeek && f <= statedMicros }

// statedMoment is what has been read from a text. As in PostgreSQL, a field that
// is zero counts as absent.
type statedMoment struct {
	fields [dateFields]int64
	// isoWeeks and gregorian tell which way of counting days has been used.
	isoWeeks, gregorian bool
	twelveHours         bool
	// shortYear is set if the year may be completed by a century.
	shortYear bool
	// precision is the number of digits to round the seconds to, or zero for all.
	precision int
	// zoneSign is zero if there is no numeric zone.
	zoneSign     int64
	abbreviation string
}

// textsToMoments is to_date and to_timestamp.
func textsToMoments(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	var template memo[[]templateItem]
	return ints(func(r *row) (int64, error) {
		items, err := template.get(r.bytes(1), parseTemplate)
		if err != nil {
			return 0, err
		}
		text := r.bytes(0)
		m := momentReader{style: c.Style, text: text}
		if m.read(items); m.err != nil {
			return 0, m.err
		}
		clock, err := m.clock(text)
		if err != nil {
			return 0, err
		}
		date, err := m.date(text)
		switch {
		case err != nil:
			return 0, err
		case uint64(m.fields[statedZoneHour]) > 15 || uint64(m.fields[statedZoneMinute]) > 59:
			return 0, pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, text)
		case out.Type.Is(tTimestamptz):
			return m.instant(c.Style, date, clock)
		case !datum.DateInRange(date):
			return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
		}
		return date, nil
	})(c, args, out)
}

func fieldOutOfRange(text []byte) error {
	return pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
}

func (m *statedMoment) clock(text []byte) (int64, error) {
	f := &m.fields
	all := f[statedDaySecond]
	hour, minute, second := cmp.Or(f[statedHour], all/3600), cmp.Or(f[statedMinute], all/60%60), cmp.Or(f[statedSecond], all%60)
	if m.twelveHours {
		if hour < 1 || hour > 12 {
			return 0, badDateFormat(`hour "%d" is invalid for the 12-hour clock`, hour).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		hour = hour%12 + 12*f[statedPM]
	}
	micros := 1000*f[statedMillis] + f[statedMicros]
	if uint64(hour) > 23 || uint64(minute) > 59 || uint64(second) > 59 || uint64(micros) >= datum.MicrosPerSecond {
		return 0, fieldOutOfRange(text)
	}
	return (hour*3600+minute*60+second)*datum.MicrosPerSecond + micros, nil
}

// year returns an astronomical year, in which 0 is 1 BC.
func (m *statedMoment) year() int64 {
	sign := 1 - 2*m.fields[statedBC]
	year, century := m.fields[statedYear], sign*m.fields[statedCentury]
	switch {
	case century == 0, year != 0 && !m.shortYear:
		return sign*year + flag(sign*year < 0)
	case year == 0:
		return (century-flag(century > 0))*100 + 1
	case century > 0:
		return (century-1)*100 + cmp.Or(year%100, 100)
	}
	return (century+1)*100 - cmp.Or(year%100, 100) + 1
}

func (m *statedMoment) date(text []byte) (int64, error) {
	f := &m.fields
	year, month, day, yearDay := int(m.year()), 1, 1, f[statedYearDay]
	if f[statedJulian] != 0 {
		year, month, day = datum.Civil(f[statedJulian] - datum.JulianEpoch)
	}
	// The first ISO week is the one with the fourth of January.
	monday := datum.DateFromCivil(year, 1, 4)
	monday -= isoWeekday(monday) - 1
	if week := f[statedWeek]; week != 0 && m.isoWeeks {
		year, month, day = datum.Civil(monday + 7*(week-1) + max(f[statedWeekday]-1, 0))
	} else if week != 0 {
		yearDay = 7*(week-1) + 1
	}
	if week := f[statedMonthWeek]; week != 0 {
		f[statedDay] = 7*(week-1) + 1
	}
	month, day = cmp.Or(int(f[statedMonth]), month), cmp.Or(int(f[statedDay]), day)
	switch {
	case yearDay == 0 || month > 1 && day > 1:
	case year == 0 && f[statedBC] == 0:
		return 0, badDateFormat("cannot calculate day of year without year information")
	case m.isoWeeks:
		year, month, day = datum.Civil(monday + yearDay - 1)
	default:
		y, mon, d := datum.Civil(datum.DateFromCivil(year, 1, int(yearDay)))
		if y != year {
			return 0, fieldOutOfRange(text)
		}
		month, day = firstAboveOne(month, mon), firstAboveOne(day, d)
	}
	longest := 31
	if f[statedYear]|f[statedCentury]|f[statedJulian] != 0 {
		longest = datum.DaysInMonth(year, month)
	}
	if month < 1 || month > monthsPerYear || day < 1 || day > longest || abs(int64(year)) > math.MaxInt32 {
		return 0, fieldOutOfRange(text)
	}
	return datum.DateFromCivil(year, month, day), nil
}

func firstAboveOne(x, otherwise int) int {
	if x > 1 {
		return x
	}
	return otherwise
}

func (m *statedMoment) instant(style *datum.Style, date, clock int64) (int64, error) {
	local, err := datum.JoinTimestamp(date, clock)
	if err != nil {
		return 0, err
	}
	if m.precision != 0 {
		unit := powersOfTen[6-m.precision]
		local = (local + (local>>63|1)*(unit/2)) / unit * unit
	}
	switch {
	case m.abbreviation != "":
		ts, _ := style.AbbreviatedInstant(m.abbreviation, local)
		return checkTimestamp(ts)
	case m.zoneSign != 0:
		return checkTimestamp(local - m.zoneSign*(60*m.fields[statedZoneHour]+m.fields[statedZoneMinute])*datum.MicrosPerMinute)
	}
	return fromLocal(style.Zone, local)
}
