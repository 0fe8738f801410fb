package builtin

import (
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// truncationUnit reads the unit of date_trunc.
func (r *row) truncationUnit() (unit, error) {
	u := r.unit()
	if u == noUnit || u > millennium {
		return u, r.refuseUnit(u.isZone(), r.out.Type)
	}
	return u, nil
}

func truncateTimestamps(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	if _, fixed := constant(args[0]); fixed && len(args) == 2 && zoneOf(c, out.Type) == time.UTC {
		u, err := (&row{args: args, out: out}).truncationUnit()
		if err != nil || truncateInUTC(u, args[1].Words, out.Words) {
			return err
		}
	}
	return ints(truncateTimestamp)(c, args, out)
}

// truncateInUTC reports false if a timestamp is infinite or in the distant past.
func truncateInUTC(u unit, src, dst []int64) bool {
	// Counting from a Monday long ago leaves only numbers that are not negative.
	const monday = (2 - 7*100_000) * datum.MicrosPerDay
	var signs int64
	dst = dst[:len(src)]
	if u == microsecond {
		copy(dst, src)
		return true
	}
	step := unitMicros[min(u, week)]
	if u > week {
		step = datum.MicrosPerDay
	}
	d := newDivisor(step)
	for i, ts := range src {
		since := ts - monday
		dst[i], signs = d.divide(since)*step+monday, signs|since
	}
	if signs >= 0 && u > week {
		for i, midnight := range dst {
			dst[i] = truncateDate(u, midnight/datum.MicrosPerDay) * datum.MicrosPerDay
		}
	}
	return signs >= 0
}

// truncateDate takes a day or a longer unit.
func truncateDate(u unit, date int64) int64 {
	switch u {
	case day:
		return date
	case week:
		return date + 1 - isoWeekday(date)
	case month, quarter:
		y, m, _ := datum.Civil(date)
		return datum.DateFromCivil(y, m-(m-1)%int(unitMonths[u]), 1)
	default:
		y, _, _ := datum.Civil(date)
		span, first := unitMonths[u]/monthsPerYear, flag(u > decade)
		return datum.DateFromCivil(int(floorDiv(int64(y)-first, span)*span+first), 1, 1)
	}
}

func truncateTimestamp(r *row) (int64, error) {
	zone, err := r.zoneOr(2, zoneOf(r.Context, r.out.Type))
	if err != nil {
		return 0, err
	}
	ts := r.int(1)
	u, err := r.truncationUnit()
	if err != nil || infinity(ts) != 0 {
		return ts, err
	}
	m := momentOf(zone, ts)
	if u < day {
		return checkTimestamp(ts - m.clock%unitMicros[u])
	}
	return joinLocal(zone, truncateDate(u, m.date), 0)
}

func truncateInterval(r *row) (interval, error) {
	x := r.interval(1)
	u, err := r.truncationUnit()
	switch {
	case u == week:
		return x, pgerr.From(r.refuseUnit(true, tInterval)).WithDetail("Months usually have fractional weeks.")
	case err != nil || x.Inf() != 0:
		return x, err
	case u < day:
		x.Micros -= x.Micros % unitMicros[u]
	case u == day:
		x.Micros = 0
	default:
		x = interval{Months: x.Months - x.Months%int32(unitMonths[u])}
	}
	return x, nil
}
