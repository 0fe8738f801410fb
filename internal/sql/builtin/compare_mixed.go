package builtin

import (
	"bytes"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

// equalPadded compares character(n) values, for which trailing blanks do not count.
func equalPadded(_ *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
	if a.Const {
		a, b = b, a
	}
	var known []byte
	for i := range out {
		if i == 0 || !b.Const {
			known = trimBlanks(b.Bytes(i))
		}
		x := a.Bytes(i)
		equal := len(x) >= len(known) && (len(known) == 0 || x[0] == known[0] && bytes.Equal(x[:len(known)], known))
		for j := len(known); equal && j < len(x); j++ {
			equal = x[j] == ' '
		}
		out[i] = flag(equal) ^ flip
	}
}

// dayOrdering compares dates with timestamps, in either order. Against a constant, that
// is a comparison of days.
func dayOrdering() ordering {
	general := orderingOf(compareMoments)
	byDays := func(exact test, compare func(day, other, partOfDay int64, dateFirst bool) bool) test {
		return func(c *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
			dates, moment, dateFirst := a, b, a.Type.Is(tDate)
			if !dateFirst {
				dates, moment = b, a
			}
			if !moment.Const || len(out) == 0 || !datum.TimestampIsFinite(moment.Words[0]) {
				exact(c, a, b, out, flip)
				return
			}
			day, part := moment.Words[0]/datum.MicrosPerDay, moment.Words[0]%datum.MicrosPerDay
			if part < 0 {
				day--
			}
			before, on, after := flag(compare(day-1, day, part, dateFirst))^flip, flag(compare(day, day, part, dateFirst))^flip, flag(compare(day+1, day, part, dateFirst))^flip
			compareWith(out, dates.Words, day, before, on, after)
		}
	}
	return ordering{
		equal: byDays(general.equal, func(day, other, part int64, _ bool) bool { return day == other && part == 0 }),
		less: byDays(general.less, func(day, other, part int64, dateFirst bool) bool {
			if dateFirst {
				return day < other || day == other && part != 0
			}
			return other < day
		}),
	}
}

// compareWith sets out to one of three flags, as each word is below, at or above a limit.
func compareWith(out, words []int64, limit, below, at, above int64) {
	switch simd.Fill(out, limit); {
	case below == above && at == below:
		simd.Fill(out, at)
	case below == above:
		simd.Equal(out, words, out, below)
	case at == above:
		simd.Less(out, words, out, above)
	default:
		simd.Less(out, out, words, below)
	}
}
