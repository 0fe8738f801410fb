package builtin

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
)

func addOverlaps(t *table) {
	k := bools(periodsOverlap)
	t.fn("overlaps", of(tTimetz, tTimetz, tTimetz, tTimetz), tBool, k, takesNulls)
	for _, typ := range of(tTime, tTimestamp, tTimestamptz) {
		for _, first := range of(typ, tInterval) {
			for _, second := range of(typ, tInterval) {
				with := takesNulls
				if typ == tTimestamptz && (first != typ || second != typ) {
					with |= stable
				}
				t.fn("overlaps", of(typ, first, typ, second), tBool, k, with)
			}
		}
	}
}

// period is a stretch of time of which no, one or both ends are known. A lone
// end counts as the start.
type period struct {
	start, end int64
	known      int
}

// period reads two ends, or a start and a length.
func (r *row) period(arg int) (p period, err error) {
	var ends [2]int64
	for i := arg; i < arg+2; i++ {
		switch t := r.args[i].Type; {
		case r.isNull(i), t.Is(tInterval) && r.isNull(arg):
			continue
		case t.Is(tTimetz):
			ends[p.known] = r.time(i).Rank()
		case !t.Is(tInterval):
			ends[p.known] = r.int(i)
		case !r.args[arg].Type.Is(tTime):
			ends[1], err = addInterval(zoneOf(r.Context, r.args[arg].Type), ends[0], r.interval(i))
		case r.interval(i).Inf() != 0:
			err = pgerr.New(pgerr.DatetimeFieldOverflow, "cannot add infinite interval to time")
		default:
			ends[1] = withinDay(ends[0] + r.interval(i).Micros%datum.MicrosPerDay)
		}
		p.known++
	}
	if p.start, p.end = ends[0], ends[1]; p.known == 2 && p.start > p.end {
		p.start, p.end = p.end, p.start
	}
	return p, err
}

// periodsOverlap leaves out the end of a period, unless that is also its start.
func periodsOverlap(r *row) (bool, error) {
	early, err := r.period(0)
	if err != nil {
		return false, err
	}
	late, err := r.period(2)
	if late.start < early.start {
		early, late = late, early
	}
	switch {
	case early.known == 2 && late.known == 2:
		return late.start < early.end || late.start == early.start, err
	case early.known == 2 && late.known == 1 && early.start < late.start && late.start < early.end:
		return true, err
	}
	r.setNull()
	return false, err
}
