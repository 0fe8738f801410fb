package builtin

import (
	"math"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

var (
	tTime   = sqltype.Time
	tTimetz = sqltype.Timetz
)

func addTimes(t *table) {
	t.comparisons(of(tTime, tTime), ordering{equalWords, lessWords}, true, total)
	t.comparisons(of(tTimetz, tTimetz), typeOrdering(tTimetz), true, 0)
	t.aggregate("min", of(tTime), tTime, foldWords(opMin))
	t.aggregate("max", of(tTime), tTime, foldWords(opMax))
	t.minAndMax(tTimetz)

	t.cast(tTime, tInterval, Implicit, intervals(func(r *row) (interval, error) { return interval{Micros: r.int(0)}, nil }))
	t.cast(tTime, tTimetz, Implicit, times(timeInSessionZone), stable)
	t.cast(tTimetz, tTime, Assignment, times(func(r *row) (datum.Timetz, error) { return r.time(0), nil }))
	t.cast(tTimestamp, tTime, Assignment, times(timeOfTimestamp))
	t.cast(tTimestamptz, tTime, Assignment, times(timeOfTimestamp), stable)
	t.cast(tTimestamptz, tTimetz, Assignment, times(timeOfTimestamp), stable)
	t.cast(tInterval, tTime, Assignment, ints(func(r *row) (int64, error) {
		if r.interval(0).Inf() != 0 {
			return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "cannot convert infinite interval to time")
		}
		return withinDay(r.interval(0).Micros), nil
	}))

	onDate := ints(timeOnDate)
	for typ, result := range map[sqltype.Type]sqltype.Type{tTime: tTimestamp, tTimetz: tTimestamptz} {
		t.op("+", of(tDate, typ), result, onDate)
		t.op("+", of(typ, tDate), result, swapped(onDate))
		t.fn(result.Name, of(tDate, typ), result, onDate)
	}
	t.fn("timestamptz", of(tDate, tTime), tTimestamptz, onDate, stable)
	for _, typ := range of(tTime, tTimetz) {
		t.op("+", of(typ, tInterval), typ, shiftTime(1))
		t.op("+", of(tInterval, typ), typ, swapped(shiftTime(1)))
		t.op("-", of(typ, tInterval), typ, shiftTime(-1))
		t.fn("extract", of(tText, typ), tNumeric, numerics(func(r *row) (numeric, error) {
			x, scale, err := timeField(r)
			return datum.NumericFromScaled(x, scale), err
		}))
		t.fn("date_part", of(tText, typ), tFloat8, floats(timePart))
	}
	t.op("-", of(tTime, tTime), tInterval, intervals(func(r *row) (interval, error) {
		return interval{Micros: r.int(0) - r.int(1)}, nil
	}))
	t.fn("make_time", of(tInt4, tInt4, tFloat8), tTime, ints(func(r *row) (int64, error) { return makeTime(r, 0) }))
	t.nameParams("make_time", "hour", "min", "sec")

	moved := times(timeAtZone)
	t.fn("timezone", of(tTimetz), tTimetz, moved, stable)
	t.fn("timezone", of(tText, tTimetz), tTimetz, swapped(moved), stable)
	t.fn("timezone", of(tInterval, tTimetz), tTimetz, swapped(moved))
	t.fn("timeofday", nil, tText, texts(timeOfDay), volatile)
	addOverlaps(t)
}

// minAndMax adds the two aggregates for a type that has an order of its own.
func (t *table) minAndMax(typ sqltype.Type) {
	t.polymorphicAggregate("min", of(typ), typ, func(args []sqltype.Type) ir.Accumulator { return newKeeper(args[0], -1) })
	t.polymorphicAggregate("max", of(typ), typ, func(args []sqltype.Type) ir.Accumulator { return newKeeper(args[0], 1) })
}

// time reads a time with or without a zone.
func (r *row) time(arg int) datum.Timetz {
	if r.args[arg].Type.Is(tTime) {
		return datum.Timetz{Micros: r.int(arg)}
	}
	return datum.TimetzAt(r.args[arg], r.i)
}

// times adapts a function that returns a time, whose zone is dropped unless the
// result's type has one.
func times(f func(*row) (datum.Timetz, error)) ir.Kernel {
	return each(func(r *row) error {
		x, err := f(r)
		switch {
		case err != nil:
			return err
		case !datum.OffsetInRange(x.Offset):
			return datum.ErrOffsetRange
		case r.out.Type.Is(tTime):
			r.out.Words[r.i] = x.Micros
		default:
			x.Store(r.out, r.i)
		}
		return nil
	})
}

func withinDay(micros int64) int64 {
	_, clock := datum.SplitTimestamp(micros)
	return clock
}

// timeInSessionZone takes the offset that the zone has at that time today.
func timeInSessionZone(r *row) (datum.Timetz, error) {
	local := momentOf(r.Style.Zone, r.Style.Now()).date*datum.MicrosPerDay + r.int(0)
	offset := (local - datum.FromLocal(r.Style.Zone, local)) / datum.MicrosPerSecond
	return datum.Timetz{Micros: r.int(0), Offset: int(offset)}, nil
}

func timeOfTimestamp(r *row) (datum.Timetz, error) {
	if infinity(r.int(0)) != 0 {
		r.setNull()
		return datum.Timetz{}, nil
	}
	m := r.moment(0)
	return datum.Timetz{Micros: m.clock, Offset: int(m.offset)}, nil
}

func timeOnDate(r *row) (int64, error) {
	midnight, err := dateToTimestamp(r.int(0))
	switch {
	case err != nil, infinity(midnight) != 0:
		return midnight, err
	case r.args[1].Type.Is(tTime):
		return fromLocal(zoneOf(r.Context, r.out.Type), midnight+r.int(1))
	}
	if ts := midnight + r.time(1).UTC(); datum.TimestampInRange(ts) {
		return ts, nil
	}
	return 0, errDateTooLate
}

// shiftTime goes round the clock, so that days and months make no difference.
func shiftTime(sign int64) ir.Kernel {
	return times(func(r *row) (datum.Timetz, error) {
		x, span := r.time(0), r.interval(1)
		switch {
		case span.Inf() != 0 && sign > 0:
			return x, pgerr.New(pgerr.DatetimeFieldOverflow, "cannot add infinite interval to time")
		case span.Inf() != 0:
			return x, pgerr.New(pgerr.DatetimeFieldOverflow, "cannot subtract infinite interval from time")
		}
		x.Micros = withinDay(x.Micros + sign*withinDay(span.Micros))
		return x, nil
	})
}

// timeAtZone takes the offset that a zone has now.
func timeAtZone(r *row) (datum.Timetz, error) {
	zone, err := r.zoneOr(1, r.Style.Zone)
	if err != nil {
		return datum.Timetz{}, err
	}
	offset := datum.ZoneOffset(zone, r.TransactionTime)
	return datum.Timetz{Micros: withinDay(r.time(0).UTC() + int64(offset)*datum.MicrosPerSecond), Offset: offset}, nil
}

// timeField returns a field of the second argument, as a scaled integer.
func timeField(r *row) (value int64, scale int, _ error) {
	t, x := r.args[1].Type, r.time(1)
	switch u := r.unit(); {
	case u == epoch:
		return x.UTC(), 6, nil
	case u != noUnit && u <= second:
		return clockField(u, x.Micros), 3 * int(u-microsecond), nil
	case u == minute, u == hour, u.isZone() && t.Is(tTimetz):
		return moment{clock: x.Micros, offset: int64(x.Offset)}.field(u), 0, nil
	default:
		return 0, 0, r.refuseUnit(u != noUnit, t)
	}
}

func timePart(r *row) (float64, error) {
	x, _, err := timeField(r)
	switch u := r.unit(); {
	case err != nil:
		return 0, err
	case u == epoch:
		return float64(r.time(1).Micros)/1e6 - float64(r.time(1).Offset), nil
	case u <= second:
		return inUnits(u, x), nil
	}
	return float64(x), nil
}

// makeTime reads hours, minutes and seconds from the arguments that begin at first.
func makeTime(r *row, first int) (int64, error) {
	hour, minute, seconds := r.int(first), r.int(first+1), r.float(first+2)
	micros := math.RoundToEven(seconds * 1e6)
	clock := hour*datum.MicrosPerHour + minute*datum.MicrosPerMinute + int64(micros)
	if valid := uint64(hour) <= 24 && uint64(minute) < 60 && micros >= 0 && micros <= datum.MicrosPerMinute; !valid || clock > datum.MicrosPerDay {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02.6g", hour, minute, seconds)
	}
	return clock, nil
}

func timeOfDay(r *row, dst []byte) ([]byte, error) {
	return time.Now().In(r.Style.Zone).AppendFormat(dst, "Mon Jan 02 15:04:05.000000 2006 MST"), nil
}
