package builtin

import (
	"math"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

const unixEpochMicros = datum.UnixEpochDays * datum.MicrosPerDay

func addTimeCasts(t *table) {
	t.cast(tDate, tTimestamp, Implicit, ints(func(r *row) (int64, error) { return dateToTimestamp(r.int(0)) }))
	t.cast(tDate, tTimestamptz, Implicit, ints(func(r *row) (int64, error) {
		local, err := dateToTimestamp(r.int(0))
		if err != nil || infinity(local) != 0 {
			return local, err
		}
		return fromLocal(r.Style.Zone, local)
	}), stable)
	t.cast(tTimestamp, tDate, Assignment, timestampsToDates, total)
	t.cast(tTimestamptz, tDate, Assignment, timestampsToDates, total, stable)
	t.cast(tTimestamp, tTimestamptz, Implicit, changeZone(fromLocal), stable)
	t.cast(tTimestamptz, tTimestamp, Assignment, changeZone(toLocal), stable)
}

func addDates(t *table) {
	plusDays := ints(func(r *row) (int64, error) { return addDays(r.int(0), r.int(1)) })
	t.op("+", of(tDate, tInt4), tDate, plusDays)
	t.op("+", of(tInt4, tDate), tDate, swapped(plusDays))
	t.op("-", of(tDate, tInt4), tDate, ints(func(r *row) (int64, error) { return addDays(r.int(0), -r.int(1)) }))
	t.op("-", of(tDate, tDate), tInt4, ints(subtractDates))
	t.fn("isfinite", of(tDate), tBool, mapInts(func(d int64) int64 { return flag(datum.DateIsFinite(d)) }), total)
	t.fn("make_date", of(tInt4, tInt4, tInt4), tDate, ints(makeDate))

	plus, minus := shiftMoment(false), shiftMoment(true)
	for _, m := range []struct {
		moment, result sqltype.Type
		traits
	}{{tDate, tTimestamp, 0}, {tTimestamp, tTimestamp, 0}, {tTimestamptz, tTimestamptz, stable}} {
		t.op("+", of(m.moment, tInterval), m.result, plus, m.traits)
		t.op("+", of(tInterval, m.moment), m.result, swapped(plus), m.traits)
		t.op("-", of(m.moment, tInterval), m.result, minus, m.traits)
	}
	for name, k := range map[string]ir.Kernel{"date_add": plus, "date_subtract": minus} {
		t.fn(name, of(tTimestamptz, tInterval), tTimestamptz, k, stable)
		t.fn(name, of(tTimestamptz, tInterval, tText), tTimestamptz, k)
	}
	for _, ts := range of(tTimestamp, tTimestamptz) {
		t.op("-", of(ts, ts), tInterval, intervals(subtractTimestamps))
		t.fn("isfinite", of(ts), tBool, mapInts(func(x int64) int64 { return flag(datum.TimestampIsFinite(x)) }), total)
		t.fn("date_bin", of(tInterval, ts, ts), ts, ints(dateBin))
		t.fn("age", of(ts, ts), tInterval, intervals(age))
		t.fn("age", of(ts), tInterval, intervals(age), stable)
	}
	fields := of(tInt4, tInt4, tInt4, tInt4, tInt4, tFloat8, tText)
	t.fn("make_timestamp", fields[:6:6], tTimestamp, ints(makeTimestamp))
	t.optional("make_timestamptz", 6, fields, tTimestamptz, ints(makeTimestamp), stable)
	t.nameParams("make_date", "year", "month", "day")
	t.nameParams("make_timestamp", "year", "month", "mday", "hour", "min", "sec")
	t.nameParams("make_timestamptz", "year", "month", "mday", "hour", "min", "sec", "timezone")
	t.fn("to_timestamp", of(tFloat8), tTimestamptz, ints(fromUnixSeconds))

	t.fn("timezone", of(tTimestamp), tTimestamptz, changeZone(fromLocal), stable)
	t.fn("timezone", of(tTimestamptz), tTimestamp, changeZone(toLocal), stable)
	for _, zone := range of(tText, tInterval) {
		t.fn("timezone", of(zone, tTimestamp), tTimestamptz, swapped(changeZone(fromLocal)))
		t.fn("timezone", of(zone, tTimestamptz), tTimestamp, swapped(changeZone(toLocal)))
	}
}

// zoneOf returns the zone in which values of a type are read. A type without
// one behaves as a timestamptz does in UTC.
func zoneOf(c *ir.Context, t sqltype.Type) *time.Location {
	if t.Is(tTimestamptz) {
		return c.Style.Zone
	}
	return time.UTC
}

// zoneOr reads an optional argument that names a zone.
func (r *row) zoneOr(arg int, absent *time.Location) (*time.Location, error) {
	if !r.has(arg) {
		return absent, nil
	}
	if !r.args[arg].Type.Is(tInterval) {
		return r.lastZone.get(r.bytes(arg), datum.LookupZone)
	}
	return r.lastZone.get(r.bytes(arg), func(string) (*time.Location, error) {
		switch x := r.interval(arg); {
		case x.Inf() != 0:
			return nil, invalidParameter(`interval time zone "%s" must be finite`, x)
		case x.Months != 0 || x.Days != 0:
			return nil, invalidParameter(`interval time zone "%s" must not include months or days`, x)
		default:
			return datum.FixedZone(int(x.Micros / datum.MicrosPerSecond)), nil
		}
	})
}

func checkTimestamp(ts int64) (int64, error) {
	if !datum.TimestampInRange(ts) {
		return 0, datum.ErrTimestampRange
	}
	return ts, nil
}

func toLocal(zone *time.Location, ts int64) (int64, error) {
	return checkTimestamp(datum.ToLocal(zone, ts))
}

func fromLocal(zone *time.Location, local int64) (int64, error) {
	return checkTimestamp(datum.FromLocal(zone, local))
}

// changeZone converts in the zone of the second argument, or of the session.
func changeZone(convert func(*time.Location, int64) (int64, error)) ir.Kernel {
	return ints(func(r *row) (int64, error) {
		if infinity(r.int(0)) != 0 {
			return r.int(0), nil
		}
		zone, err := r.zoneOr(1, r.Style.Zone)
		if err != nil {
			return 0, err
		}
		return convert(zone, r.int(0))
	})
}

var errDateTooLate = pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range for timestamp")

func dateToTimestamp(date int64) (int64, error) {
	switch date {
	case datum.DateInfinity:
		return datum.TimestampInfinity, nil
	case datum.DateMinusInfinity:
		return datum.TimestampMinusInfinity, nil
	}
	ts, err := datum.JoinTimestamp(date, 0)
	if err != nil {
		return 0, errDateTooLate
	}
	return ts, nil
}

func timestampsToDates(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	zone, dst := zoneOf(c, args[0].Type), out.Words
	for i, ts := range args[0].Words[:len(dst)] {
		switch {
		case !datum.TimestampIsFinite(ts):
			dst[i] = ts >> 32
		case zone == time.UTC:
			dst[i] = floorDiv(ts, datum.MicrosPerDay)
		default:
			dst[i] = floorDiv(datum.ToLocal(zone, ts), datum.MicrosPerDay)
		}
	}
	return nil
}

func addDays(date, days int64) (int64, error) {
	switch {
	case !datum.DateIsFinite(date):
		return date, nil
	case !datum.DateInRange(date + days):
		return 0, datum.ErrDateRange
	}
	return date + days, nil
}

func subtractDates(r *row) (int64, error) {
	if !datum.DateIsFinite(r.int(0)) || !datum.DateIsFinite(r.int(1)) {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "cannot subtract infinite dates")
	}
	return r.int(0) - r.int(1), nil
}

// infinity returns 1 or -1 for an infinite timestamp, and otherwise 0.
func infinity(ts int64) int {
	return int(flag(ts == datum.TimestampInfinity) - flag(ts == datum.TimestampMinusInfinity))
}

func infiniteTimestamp(sign int) int64 {
	if sign > 0 {
		return datum.TimestampInfinity
	}
	return datum.TimestampMinusInfinity
}

// shiftMoment adds an interval to a date or timestamp, or takes it away.
func shiftMoment(back bool) ir.Kernel {
	return ints(func(r *row) (int64, error) {
		ts, span := r.int(0), r.interval(1)
		zone, err := r.zoneOr(2, zoneOf(r.Context, r.args[0].Type))
		if err == nil && r.args[0].Type.Is(tDate) {
			ts, err = dateToTimestamp(ts)
		}
		if err == nil && back {
			span, err = negateInterval(span)
		}
		if err != nil {
			return 0, err
		}
		return addInterval(zone, ts, span)
	})
}

// addInterval adds months and then days by the calendar of a zone, and then
// elapsed time.
func addInterval(zone *time.Location, ts int64, span interval) (_ int64, err error) {
	switch sign := span.Inf(); {
	case sign != 0 && sign == -infinity(ts):
		return 0, datum.ErrTimestampRange
	case sign != 0:
		return infiniteTimestamp(sign), nil
	case infinity(ts) != 0:
		return ts, nil
	}
	if span.Months != 0 {
		date, clock := datum.SplitTimestamp(datum.ToLocal(zone, ts))
		if ts, err = joinLocal(zone, addMonths(date, int64(span.Months)), clock); err != nil {
			return 0, err
		}
	}
	if span.Days != 0 {
		date, clock := datum.SplitTimestamp(datum.ToLocal(zone, ts))
		if ts, err = joinLocal(zone, date+int64(span.Days), clock); err != nil {
			return 0, err
		}
	}
	ts, ok := addExact(ts, span.Micros)
	if !ok {
		return 0, datum.ErrTimestampRange
	}
	return checkTimestamp(ts)
}

// joinLocal returns the instant of a local date and time of day.
func joinLocal(zone *time.Location, date, clock int64) (int64, error) {
	const farthest = math.MaxInt64/datum.MicrosPerDay - 2
	if abs(date) > farthest {
		return 0, datum.ErrTimestampRange
	}
	return checkTimestamp(datum.FromLocal(zone, date*datum.MicrosPerDay+clock))
}

// addMonths stops at the end of a month that is too short for the day.
func addMonths(date, months int64) int64 {
	year, month, day := datum.Civil(date)
	months += int64(month - 1)
	years := floorDiv(months, monthsPerYear)
	year, month = year+int(years), int(months-years*monthsPerYear)+1
	return datum.DateFromCivil(year, month, min(day, datum.DaysInMonth(year, month)))
}

func subtractTimestamps(r *row) (interval, error) {
	a, b := r.int(0), r.int(1)
	if infinity(a) != 0 || infinity(b) != 0 {
		return infiniteSum(infinity(a), -infinity(b))
	}
	micros, ok := subtractExact(a, b)
	if !ok {
		return interval{}, datum.ErrIntervalRange
	}
	return justifyHours(0, 0, micros)
}

// age subtracts field by field, borrowing the length of the earlier month. With
// one argument it counts up to the start of today.
func age(r *row) (interval, error) {
	zone := zoneOf(r.Context, r.args[0].Type)
	today, _ := datum.SplitTimestamp(datum.ToLocal(r.Style.Zone, r.TransactionTime))
	late, early := datum.FromLocal(zone, today*datum.MicrosPerDay), r.int(0)
	if r.has(1) {
		late, early = r.int(0), r.int(1)
	}
	if infinity(late) != 0 || infinity(early) != 0 {
		return infiniteSum(infinity(late), -infinity(early))
	}
	sign := int64(1)
	if late < early {
		late, early, sign = early, late, -1
	}
	date1, clock1 := datum.SplitTimestamp(datum.ToLocal(zone, late))
	date0, clock0 := datum.SplitTimestamp(datum.ToLocal(zone, early))
	year1, month1, day1 := datum.Civil(date1)
	year0, month0, day0 := datum.Civil(date0)
	months, days, micros := (year1-year0)*monthsPerYear+month1-month0, day1-day0, clock1-clock0
	if micros < 0 {
		days, micros = days-1, micros+datum.MicrosPerDay
	}
	for days < 0 {
		months, days = months-1, days+datum.DaysInMonth(year0, month0)
	}
	return finiteInterval(sign*int64(months), sign*int64(days), sign*micros)
}

func dateBin(r *row) (int64, error) {
	stride, ts, origin := r.interval(0), r.int(1), r.int(2)
	width, ok := multiplyExact(int64(stride.Days), datum.MicrosPerDay)
	width, fits := addExact(width, stride.Micros)
	distance, near := subtractExact(ts, origin)
	switch {
	case infinity(ts) != 0:
		return ts, nil
	case infinity(origin) != 0:
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "origin out of range")
	case stride.Inf() != 0:
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "timestamps cannot be binned into infinite intervals")
	case stride.Months != 0:
		return 0, pgerr.New(pgerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case ok && fits && width <= 0:
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "stride must be greater than zero")
	case !ok || !fits || !near:
		return 0, datum.ErrIntervalRange
	}
	start, ok := subtractExact(ts, distance-floorDiv(distance, width)*width)
	if !ok {
		return 0, datum.ErrTimestampRange
	}
	return checkTimestamp(start)
}
