package builtin

import (
	"math"

	"github.com/barge/barge/internal/datum"
)

const (
	daysPerMonth  = 30
	monthsPerYear = 12
	secondsPerDay = 86400
)

type interval = datum.Interval

func addIntervals(t *table) {
	one, two := of(tInterval), of(tInterval, tInterval)
	t.op("+", two, tInterval, intervals(func(r *row) (interval, error) { return combineIntervals(r.interval(0), r.interval(1), 1) }))
	t.op("-", two, tInterval, intervals(func(r *row) (interval, error) { return combineIntervals(r.interval(0), r.interval(1), -1) }))
	t.op("-", one, tInterval, intervals(func(r *row) (interval, error) { return negateInterval(r.interval(0)) }))
	times := intervals(func(r *row) (interval, error) { return multiplyInterval(r.interval(0), r.float(1)) })
	t.op("*", of(tInterval, tFloat8), tInterval, times)
	t.op("*", of(tFloat8, tInterval), tInterval, swapped(times))
	t.op("/", of(tInterval, tFloat8), tInterval, intervals(func(r *row) (interval, error) { return divideInterval(r.interval(0), r.float(1)) }))
	for name, justify := range map[string]func(months, days, micros int64) (interval, error){
		"justify_hours": justifyHours, "justify_days": justifyDays, "justify_interval": justifyInterval,
	} {
		t.fn(name, one, tInterval, intervals(func(r *row) (interval, error) {
			x := r.interval(0)
			if x.Inf() != 0 {
				return x, nil
			}
			return justify(int64(x.Months), int64(x.Days), x.Micros)
		}))
	}
	t.fn("isfinite", one, tBool, bools(func(r *row) (bool, error) { return r.interval(0).Inf() == 0, nil }))
	t.fn("make_interval", of(tInt4, tInt4, tInt4, tInt4, tInt4, tInt4, tFloat8), tInterval, intervals(makeInterval))
	t.params("make_interval", "years=0", "months=0", "weeks=0", "days=0", "hours=0", "mins=0", "secs=0")
}

// finiteInterval fails if the fields overflow or spell an infinity.
func finiteInterval(months, days, micros int64) (interval, error) {
	x := interval{Months: int32(months), Days: int32(days), Micros: micros}
	if !fitsInt32(months) || !fitsInt32(days) || x.Inf() != 0 {
		return x, datum.ErrIntervalRange
	}
	return x, nil
}

// infiniteSum adds two values of which at least one is infinite, given as -1,
// 0 or 1.
func infiniteSum(x, y int) (interval, error) {
	if x == -y {
		return interval{}, datum.ErrIntervalRange
	}
	return datum.IntervalInf(max(-1, min(x+y, 1))), nil
}

// combineIntervals returns x + sign*y.
func combineIntervals(x, y interval, sign int64) (interval, error) {
	if x.Inf() != 0 || y.Inf() != 0 {
		return infiniteSum(x.Inf(), int(sign)*y.Inf())
	}
	micros, ok := addExact(x.Micros, y.Micros)
	if sign < 0 {
		micros, ok = subtractExact(x.Micros, y.Micros)
	}
	if !ok {
		return x, datum.ErrIntervalRange
	}
	return finiteInterval(int64(x.Months)+sign*int64(y.Months), int64(x.Days)+sign*int64(y.Days), micros)
}

func negateInterval(x interval) (interval, error) { return combineIntervals(interval{}, x, -1) }

func multiplyInterval(x interval, factor float64) (interval, error) {
	if x.Inf() == 0 && isFinite(factor) {
		return scaleInterval(x, func(field float64) float64 { return float64(field * factor) })
	}
	sign := x.Cmp(interval{}) * int(floatSign(factor))
	return infiniteSum(sign, 0)
}

func divideInterval(x interval, by float64) (interval, error) {
	switch {
	case by == 0:
		return x, datum.ErrDivisionByZero
	case x.Inf() != 0 && isFinite(by):
		return infiniteSum(x.Inf()*int(floatSign(by)), 0)
	case x.Inf() != 0:
		return x, datum.ErrIntervalRange
	}
	return scaleInterval(x, func(field float64) float64 { return field / by })
}

// floatSign returns -1 or 1, or 0 for zero and NaN.
func floatSign(x float64) float64 { return float64(flag(x > 0) - flag(x < 0)) }

// scaleInterval scales each field, and carries the fractions of months into
// days and those of days into time. Nothing is carried upwards, save whole days
// that the two fractions make together.
func scaleInterval(x interval, scale func(float64) float64) (interval, error) {
	toMicrosecond := func(v float64) float64 { return math.RoundToEven(v*1e6) / 1e6 }
	months, monthPart := math.Modf(scale(float64(x.Months)))
	days, dayPart := math.Modf(scale(float64(x.Days)))
	if !fitsFloat(months, 32) || !fitsFloat(days, 32) {
		return x, datum.ErrIntervalRange
	}
	carried := toMicrosecond(monthPart * daysPerMonth)
	seconds := toMicrosecond((dayPart + carried - math.Trunc(carried)) * secondsPerDay)
	whole := math.Trunc(seconds / secondsPerDay)
	seconds -= whole * secondsPerDay
	micros := math.RoundToEven(scale(float64(x.Micros)) + float64(seconds*1e6))
	if !fitsFloat(micros, 64) {
		return x, datum.ErrIntervalRange
	}
	return finiteInterval(int64(months), int64(days+whole+math.Trunc(carried)), int64(micros))
}

// fitsFloat reports whether a whole number fits a signed integer of that width.
func fitsFloat(x float64, width uint) bool {
	limit := float64(uint64(1) << (width - 1))
	return x >= -limit && x < limit
}

// carry moves whole units from low to high, and then gives both one sign.
func carry(high, low, unit int64) (int64, int64) {
	high, low = high+low/unit, low%unit
	switch {
	case high > 0 && low < 0:
		return high - 1, low + unit
	case high < 0 && low > 0:
		return high + 1, low - unit
	}
	return high, low
}

func justifyHours(months, days, micros int64) (interval, error) {
	days, micros = carry(days, micros, datum.MicrosPerDay)
	return finiteInterval(months, days, micros)
}

func justifyDays(months, days, micros int64) (interval, error) {
	months, days = carry(months, days, daysPerMonth)
	return finiteInterval(months, days, micros)
}

func justifyInterval(months, days, micros int64) (interval, error) {
	days, micros = carry(months*daysPerMonth+days, micros, datum.MicrosPerDay)
	return finiteInterval(days/daysPerMonth, days%daysPerMonth, micros)
}

func makeInterval(r *row) (interval, error) {
	yearMonths, weekDays := r.int(0)*monthsPerYear, r.int(2)*7
	fraction := math.RoundToEven(r.float(6) * 1e6)
	micros, ok := addExact(r.int(4)*datum.MicrosPerHour+r.int(5)*datum.MicrosPerMinute, int64(fraction))
	if !ok || !fitsFloat(fraction, 64) || !fitsInt32(yearMonths) || !fitsInt32(weekDays) {
		return interval{}, datum.ErrIntervalRange
	}
	return finiteInterval(yearMonths+r.int(1), weekDays+r.int(3), micros)
}
