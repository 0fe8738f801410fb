package builtin

import (
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func addFields(t *table) {
	for _, typ := range of(tDate, tTimestamp, tTimestamptz, tInterval) {
		var with traits
		if typ == tTimestamptz {
			with = stable
		}
		t.fn("extract", of(tText, typ), tNumeric, extractFields, with)
		t.fn("date_part", of(tText, typ), tFloat8, floats(datePart), with)
	}
	t.fn("date_trunc", of(tText, tTimestamp), tTimestamp, truncateTimestamps)
	t.fn("date_trunc", of(tText, tTimestamptz), tTimestamptz, truncateTimestamps, stable)
	t.fn("date_trunc", of(tText, tTimestamptz, tText), tTimestamptz, truncateTimestamps)
	t.fn("date_trunc", of(tText, tInterval), tInterval, intervals(truncateInterval))
}

// unit is a field of a date or interval.
type unit uint8

// The lengths of time come first, from the shortest up.
const (
	noUnit unit = iota
	microsecond
	millisecond
	second
	minute
	hour
	day
	week
	month
	quarter
	year
	decade
	century
	millennium
	zoneOffset
	zoneHour
	zoneMinute
	dayOfWeek
	isoDayOfWeek
	dayOfYear
	isoYear
	julian
	epoch
)

// significantLetters is how much of the name of a unit counts.
const significantLetters = 10

var unitsByName = sync.OnceValue(func() map[string]unit {
	units := map[string]unit{}
	for u, names := range [...]string{
		microsecond: "microsecon us usec usecs usecond useconds",
		millisecond: "millisecon ms msec msecs msecond mseconds",
		second:      "second seconds s sec secs",
		minute:      "minute minutes m min mins",
		hour:        "hour hours h hr hrs",
		day:         "day days d",
		week:        "week weeks w",
		month:       "month months mon mons",
		quarter:     "quarter qtr",
		year:        "year years y yr yrs",
		decade:      "decade decades dec decs",
		century:     "century centuries c cent",
		millennium:  "millennium millennia mil mils",
		zoneOffset:  "timezone", zoneHour: "timezone_h", zoneMinute: "timezone_m",
		dayOfWeek: "dow", isoDayOfWeek: "isodow", dayOfYear: "doy",
		isoYear: "isoyear", julian: "julian j jd", epoch: "epoch",
	} {
		for name := range strings.FieldsSeq(names) {
			units[name] = unit(u)
		}
	}
	return units
})

func findUnit(name string) (unit, error) {
	return unitsByName()[chars.Lower(name[:min(len(name), significantLetters)])], nil
}

// unit reads the first argument.
func (r *row) unit() unit {
	u, _ := r.lastUnit.get(r.bytes(0), findUnit)
	return u
}

// refuseUnit reports that the first argument does not suit a type.
func (r *row) refuseUnit(known bool, t sqltype.Type) error {
	name := chars.Lower(r.string(0))
	if known {
		return pgerr.New(pgerr.FeatureNotSupported, `unit "%s" not supported for type %s`, name, t.SQLName)
	}
	return invalidParameter(`unit "%s" not recognized for type %s`, name, t.SQLName)
}

func (u unit) isZone() bool { return u >= zoneOffset && u <= zoneMinute }

// fieldOf checks the unit of a call that reads a field of a value of type t. For
// an infinite value it gives the sign of the result, or makes it NULL.
func (r *row) fieldOf(t sqltype.Type) (u unit, infinite int, err error) {
	u = r.unit()
	suits, grows := u != noUnit, u >= year && u <= millennium || u >= isoYear
	switch own := r.args[1].Type; {
	case own.Is(tInterval):
		suits, grows = suits && (u <= millennium || u == epoch), grows || u == hour || u == day
		infinite = r.interval(1).Inf()
	case own.Is(tDate):
		infinite = int(flag(r.int(1) == datum.DateInfinity) - flag(r.int(1) == datum.DateMinusInfinity))
	default:
		infinite = infinity(r.int(1))
	}
	switch {
	case t.Is(tDate):
		suits = u >= day && !u.isZone()
	case t.Is(tTimestamp) && infinite == 0:
		suits = suits && !u.isZone()
	}
	if !suits {
		return u, 0, r.refuseUnit(u != noUnit, t)
	}
	if infinite != 0 && !grows {
		r.setNull()
	}
	return u, infinite, nil
}

// moment is a finite date or timestamp as a calendar and a clock show it.
type moment struct {
	date, clock int64
	// offset is in seconds east of Greenwich.
	offset int64
}

func momentOf(zone *time.Location, ts int64) moment {
	offset := int64(datum.ZoneOffset(zone, ts))
	date, clock := datum.SplitTimestamp(ts + offset*datum.MicrosPerSecond)
	return moment{date, clock, offset}
}

func (r *row) moment(arg int) moment {
	t := r.args[arg].Type
	if t.Is(tDate) {
		return moment{date: r.int(arg)}
	}
	return momentOf(zoneOf(r.Context, t), r.int(arg))
}

// isoWeekday counts from Monday, which is 1.
func isoWeekday(date int64) int64 { return int64(datum.Weekday(date)+6)%7 + 1 }

// isoWeek returns the year and number of a date's week, which are those of its
// Thursday.
func isoWeek(date int64) (year, week int64) {
	thursday := date + 4 - isoWeekday(date)
	y, _, _ := datum.Civil(thursday)
	return int64(y), (thursday-datum.DateFromCivil(y, 1, 1))/7 + 1
}

// era numbers the span of years that holds a year. There is no span 0, and the
// first began with year 1.
func era(year, span int64) int64 {
	n := floorDiv(year-1, span)
	return n + flag(n >= 0)
}

// clockField returns a field of a time, with all fractions of a second in
// microseconds.
func clockField(u unit, micros int64) int64 {
	switch u {
	case hour:
		return micros / datum.MicrosPerHour
	case minute:
		return micros / datum.MicrosPerMinute % 60
	default:
		return micros % datum.MicrosPerMinute
	}
}

// field takes any unit but julian and epoch.
func (m moment) field(u unit) int64 {
	switch u {
	case microsecond, millisecond, second, minute, hour:
		return clockField(u, m.clock)
	case zoneOffset:
		return m.offset
	case zoneHour:
		return m.offset / 3600
	case zoneMinute:
		return m.offset / 60 % 60
	case dayOfWeek:
		return int64(datum.Weekday(m.date))
	case isoDayOfWeek:
		return isoWeekday(m.date)
	case week:
		_, n := isoWeek(m.date)
		return n
	case isoYear:
		y, _ := isoWeek(m.date)
		return era(y, 1)
	default:
		return calendarField(u, m.date)
	}
}

func calendarField(u unit, date int64) int64 {
	y, m, d := datum.Civil(date)
	switch u {
	case day:
		return int64(d)
	case dayOfYear:
		return date - datum.DateFromCivil(y, 1, 0)
	case month:
		return int64(m)
	case quarter:
		return int64(m+2) / 3
	case decade:
		return floorDiv(int64(y), 10)
	default:
		return era(int64(y), unitMonths[u]/monthsPerYear)
	}
}

var (
	unitMonths = [...]int64{month: 1, quarter: 3, year: 12, decade: 120, century: 1200, millennium: 12000}
	unitMicros = [...]int64{
		microsecond: 1, millisecond: 1000, second: datum.MicrosPerSecond, minute: datum.MicrosPerMinute,
		hour: datum.MicrosPerHour, day: datum.MicrosPerDay, week: 7 * datum.MicrosPerDay,
	}
)

func intervalField(u unit, x interval) int64 {
	months := int64(x.Months)
	switch {
	case u <= hour:
		return clockField(u, x.Micros)
	case u == day:
		return int64(x.Days)
	case u == week:
		return int64(x.Days) / 7
	case u == month:
		return months % monthsPerYear
	case u == quarter:
		return months%monthsPerYear/3 + 1 - 2*flag(months < 0)
	}
	return months / unitMonths[u]
}

// field reads the second argument, which is finite.
func (r *row) field(u unit) int64 {
	if r.args[1].Type.Is(tInterval) {
		return intervalField(u, r.interval(1))
	}
	return r.moment(1).field(u)
}

// calendarSeconds counts a year as 365.25 days, and a month as 30.
func calendarSeconds(x interval) (years, months, days int64) {
	const secondsPerYear = 365.25 * secondsPerDay
	return int64(x.Months/monthsPerYear) * secondsPerYear,
		int64(x.Months%monthsPerYear) * daysPerMonth * secondsPerDay, int64(x.Days) * secondsPerDay
}

func intervalSeconds(x interval) float64 {
	years, months, days := calendarSeconds(x)
	return float64(x.Micros)/1e6 + float64(years) + float64(months) + float64(days)
}

// extractFields has a loop of its own for the fields that are whole numbers.
func extractFields(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	v, r := args[1], &row{Context: c, args: args, out: out}
	if _, fixed := constant(args[0]); fixed && v.Type.Kind == sqltype.Int && allFinite(v) {
		u, _, err := r.fieldOf(v.Type)
		if err != nil {
			return err
		}
		if u > second && u < julian {
			for r.i = range out.Words {
				out.Words[r.i] = r.moment(1).field(u)
			}
			return nil
		}
	}
	return numerics(extract)(c, args, out)
}

// allFinite takes dates or timestamps, whose infinities are the ends of their width.
func allFinite(v *vector.Vector) bool {
	infinite := uint64(1)<<(8*v.Type.Size-1) - 1
	return !slices.ContainsFunc(v.Words, func(x int64) bool { return magnitude(x) == infinite })
}

func extract(r *row) (numeric, error) {
	t := r.args[1].Type
	u, infinite, err := r.fieldOf(t)
	switch {
	case err != nil:
		return numeric{}, err
	case infinite != 0:
		return datum.NumericInf(infinite), nil
	case u == epoch && t.Is(tInterval):
		years, months, days := calendarSeconds(r.interval(1))
		return datum.NumericFromScaled(r.interval(1).Micros, 6).Add(datum.NumericFromInt(years + months + days))
	case u == epoch && t.Is(tDate):
		return datum.NumericFromInt((r.int(1) - datum.UnixEpochDays) * secondsPerDay), nil
	case u == epoch:
		return datum.NumericFromScaled(r.int(1), 6).Sub(datum.NumericFromScaled(unixEpochMicros, 6))
	case u == julian && t.Is(tDate):
		return datum.NumericFromInt(r.int(1) + datum.JulianEpoch), nil
	case u == julian:
		var c calculation
		m := r.moment(1)
		part := c.keep(datum.NumericFromInt(m.clock).Div(datum.NumericFromInt(datum.MicrosPerDay)))
		days := c.add(datum.NumericFromInt(m.date+datum.JulianEpoch), part)
		return days, c.err
	case u <= second:
		return datum.NumericFromScaled(r.field(u), 3*int(u-microsecond)), nil
	}
	return datum.NumericFromInt(r.field(u)), nil
}

// datePart reads a date as its midnight.
func datePart(r *row) (float64, error) {
	t, ts := r.args[1].Type, r.int(1)
	if t.Is(tDate) {
		var err error
		if ts, err = dateToTimestamp(ts); err != nil {
			return 0, err
		}
		t = tTimestamp
	}
	u, infinite, err := r.fieldOf(t)
	switch {
	case err != nil:
		return 0, err
	case infinite != 0:
		return math.Inf(infinite), nil
	case u == epoch && t.Is(tInterval):
		return intervalSeconds(r.interval(1)), nil
	case u == epoch:
		if micros, ok := subtractExact(ts, unixEpochMicros); ok {
			return float64(micros) / 1e6, nil
		}
		return (float64(ts) - unixEpochMicros) / 1e6, nil
	case u == julian:
		m := r.moment(1)
		return float64(m.date+datum.JulianEpoch) + inUnits(second, m.clock)/secondsPerDay, nil
	case u <= second:
		return inUnits(u, r.field(u)), nil
	}
	return float64(r.field(u)), nil
}

// inUnits converts whole seconds and their fraction apart, for the last digit
// depends on it.
func inUnits(u unit, micros int64) float64 {
	fraction := micros % datum.MicrosPerSecond
	return float64((micros-fraction)/unitMicros[u]) + float64(fraction)/float64(unitMicros[u])
}
