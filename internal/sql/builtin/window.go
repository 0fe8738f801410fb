package builtin

import (
	"cmp"
	"math"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// addWindows declares the window functions. Package exec computes them, since they
// need a whole partition.
func addWindows(t *table) {
	add := func(name string, kind ir.WindowFunc, result sqltype.Type, args ...sqltype.Type) {
		f := newFunc(name, args, result, nil)
		f.Window = kind
		t.functions[name] = append(t.functions[name], f)
	}
	element, compatible := systype.AnyElement, systype.AnyCompatible
	add("row_number", ir.RowNumber, tInt8)
	add("rank", ir.Rank, tInt8)
	add("dense_rank", ir.DenseRank, tInt8)
	add("percent_rank", ir.PercentRank, tFloat8)
	add("cume_dist", ir.CumeDist, tFloat8)
	add("ntile", ir.Ntile, tInt4, tInt4)
	for name, kind := range map[string]ir.WindowFunc{"lag": ir.Lag, "lead": ir.Lead} {
		add(name, kind, element, element)
		add(name, kind, element, element, tInt4)
		add(name, kind, compatible, compatible, tInt4, compatible)
	}
	add("first_value", ir.FirstValue, element, element)
	add("last_value", ir.LastValue, element, element)
	add("nth_value", ir.NthValue, element, element, tInt4)
}

// DistanceTypes lists the types that the offset of a RANGE frame may have for a type
// of sort key, the preferred first.
func DistanceTypes(key sqltype.Type) []sqltype.Type {
	switch key.Base {
	case tInt2.Base, tInt4.Base:
		return of(tInt4, tInt8)
	case tInt8.Base:
		return of(tInt8)
	case tFloat4.Base, tFloat8.Base:
		return of(tFloat8)
	case tNumeric.Base:
		return of(tNumeric)
	case tDate.Base, tTimestamp.Base, tTimestamptz.Base, tInterval.Base, sqltype.Time.Base, sqltype.Timetz.Base:
		return of(tInterval)
	}
	return nil
}

// Reach compares the key in row i of v with that in row j of base moved by a fixed
// distance. Neither is NULL.
type Reach func(v *vector.Vector, i int, base *vector.Vector, j int) (int, error)

var errInvalidDistance = pgerr.New(pgerr.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function")

// NewReach returns the comparison for a distance of one of DistanceTypes, which is added
// if sign is 1 and taken away if it is -1. An infinite distance back from an infinite key
// reaches every key, so each comparison then gives 0.
func NewReach(c *ir.Context, key sqltype.Type, distance *vector.Vector, sign int) (Reach, error) {
	switch distance.Type.Kind {
	case sqltype.Int:
		return integerReach(distance.Words[0], sign)
	case sqltype.Float:
		return floatReach(distance.Floats()[0], sign)
	case sqltype.Decimal:
		return numericReach(datum.NumericAt(distance, 0), sign)
	}
	span := datum.IntervalAt(distance, 0)
	if key.Is(sqltype.Time) || key.Is(sqltype.Timetz) {
		return clockReach(key, span.Micros, sign)
	}
	if span.Cmp(interval{}) < 0 {
		return nil, errInvalidDistance
	}
	span, err := combineIntervals(interval{}, span, int64(sign))
	if key.Is(tInterval) {
		return intervalReach(span), err
	}
	return momentReach(key, zoneOf(c, key), span), err
}

func integerReach(distance int64, sign int) (Reach, error) {
	if distance < 0 {
		return nil, errInvalidDistance
	}
	return func(v *vector.Vector, i int, base *vector.Vector, j int) (int, error) {
		bound, fits := addExact(base.Words[j], int64(sign)*distance)
		if !fits {
			return -sign, nil
		}
		return cmp.Compare(v.Words[i], bound), nil
	}, nil
}

func floatReach(distance float64, sign int) (Reach, error) {
	if distance < 0 || math.IsNaN(distance) {
		return nil, errInvalidDistance
	}
	return func(v *vector.Vector, i int, base *vector.Vector, j int) (int, error) {
		x, from := v.Floats()[i], base.Floats()[j]
		switch bound := from + float64(sign)*distance; {
		case math.IsNaN(x) || math.IsNaN(from):
			return int(flag(math.IsNaN(x)) - flag(math.IsNaN(from))), nil
		case math.IsNaN(bound):
			return 0, nil
		default:
			return cmp.Compare(x, bound), nil
		}
	}, nil
}

func numericReach(distance numeric, sign int) (Reach, error) {
	if distance.IsNaN() || distance.Sign() < 0 {
		return nil, errInvalidDistance
	}
	if sign < 0 {
		distance = distance.Neg()
	}
	return func(v *vector.Vector, i int, base *vector.Vector, j int) (int, error) {
		x, from := datum.NumericAt(v, i), datum.NumericAt(base, j)
		bound, err := from.Add(distance)
		if bound.IsNaN() && !from.IsNaN() && !x.IsNaN() {
			return 0, err
		}
		if x.IsNaN() && !from.IsNaN() {
			return 1, err
		}
		return x.Cmp(bound), err
	}, nil
}

func intervalReach(span interval) Reach {
	return func(v *vector.Vector, i int, base *vector.Vector, j int) (int, error) {
		from := datum.IntervalAt(base, j)
		if span.Inf()*from.Inf() < 0 {
			return 0, nil
		}
		bound, err := combineIntervals(from, span, 1)
		return datum.IntervalAt(v, i).Cmp(bound), err
	}
}

func momentReach(key sqltype.Type, zone *time.Location, span interval) Reach {
	isDate := key.Is(tDate)
	return func(v *vector.Vector, i int, base *vector.Vector, j int) (_ int, err error) {
		x, from := v.Words[i], base.Words[j]
		if isDate {
			if x, err = dateToTimestamp(x); err != nil {
				return 0, err
			}
			if from, err = dateToTimestamp(from); err != nil {
				return 0, err
			}
		}
		if span.Inf()*infinity(from) < 0 {
			return 0, nil
		}
		bound, err := addInterval(zone, from, span)
		return cmp.Compare(x, bound), err
	}
}

// clockReach does not wrap around at midnight, as adding an interval to a time does.
func clockReach(key sqltype.Type, micros int64, sign int) (Reach, error) {
	if key.Is(sqltype.Time) || micros < 0 {
		return integerReach(micros, sign)
	}
	return func(v *vector.Vector, i int, base *vector.Vector, j int) (int, error) {
		const week = 7 * 24 * 3600e6
		bound := datum.TimetzAt(base, j)
		bound.Micros += int64(sign) * min(micros, week)
		return cmp.Compare(datum.TimetzAt(v, i).Rank(), bound.Rank()), nil
	}, nil
}
