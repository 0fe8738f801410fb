package builtin

import (
	"bytes"
	"math"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// addOrderedSets adds the aggregates of WITHIN GROUP. Their arguments are the direct
// ones, which are the same throughout a group, and then the sorted values.
func addOrderedSets(t *table) {
	add := func(name string, args []sqltype.Type, result sqltype.Type, a func([]sqltype.Type) ir.Accumulator, list ...traits) {
		f := newFunc(name, args, result, append(list, ordered, takesNulls))
		f.OrderedSet, f.Accumulator = true, a
		t.functions[name] = append(t.functions[name], f)
	}
	add("percentile_disc", of(tFloat8, systype.AnyElement), systype.AnyElement, percentiles(discretePercentile))
	add("percentile_disc", of(tFloat8.ArrayOf(), systype.AnyElement), systype.AnyArray, percentiles(discretePercentile))
	for _, typ := range of(tFloat8, tInterval) {
		add("percentile_cont", of(tFloat8, typ), typ, percentiles(continuousPercentile))
		add("percentile_cont", of(tFloat8.ArrayOf(), typ), typ.ArrayOf(), percentiles(continuousPercentile))
	}
	add("mode", of(systype.AnyElement), systype.AnyElement, func(args []sqltype.Type) ir.Accumulator {
		return &modeFinder{sortedGroups{values: vector.New(args[0])}}
	})
	for name, result := range map[string]sqltype.Type{"rank": tInt8, "dense_rank": tInt8, "percent_rank": tFloat8, "cume_dist": tFloat8} {
		add(name, of(tAny), result, func(args []sqltype.Type) ir.Accumulator {
			return newRanker(name, make([]ir.SortKey, len(args)/2), args)
		}, variadic)
	}
}

// unmergeable is part of the accumulators of Ordered aggregates.
type unmergeable struct{}

func (unmergeable) Merge(ir.Accumulator, []int32, []int32) error {
	return pgerr.Internal("an ordered-set aggregate cannot be merged")
}

// sortedGroups keeps the values of each group that are not NULL, in order.
type sortedGroups struct {
	unmergeable
	values *vector.Vector
	// rows has the rows of values for each group.
	rows  [][]int32
	meter mem.Meter
}

func (a *sortedGroups) Grow(n int) { a.rows = grow(a.rows, n, nil) }

func (a *sortedGroups) Add(c *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	v, at := args[len(args)-1], a.values.Len()
	if int64(len(a.values.Data)) > maxGroupBytes || at > math.MaxInt32-n {
		return errGroupsTooLarge
	}
	a.values.Append(v, vector.Range(0, n))
	for i := range n {
		if g := groupOf(groups, i); !v.IsNull(i) {
			a.rows[g] = append(a.rows[g], int32(at+i))
		}
	}
	return a.meter.Cover(c.Memory, a.values.Size()+4*a.values.Len())
}

// modeFinder finds the first of the most frequent values.
type modeFinder struct{ sortedGroups }

func (a *modeFinder) Result(first int, out *vector.Vector) error {
	compare := datum.Comparer(a.values.Type)
	for i, rows := range a.rows[first : first+out.Len()] {
		best, most := 0, 0
		for len(rows) > most {
			n := 1
			for n < len(rows) && compare(a.values, int(rows[0]), a.values, int(rows[n])) == 0 {
				n++
			}
			if n > most {
				best, most = int(rows[0]), n
			}
			rows = rows[n:]
		}
		if most == 0 {
			out.SetNull(i)
		} else {
			out.Set(i, a.values, best)
		}
	}
	return nil
}

// percentileFunc sets row i of out from some sorted rows of values, at least one.
type percentileFunc func(values *vector.Vector, rows []int32, fraction float64, out *vector.Vector, i int) error

func discretePercentile(values *vector.Vector, rows []int32, fraction float64, out *vector.Vector, i int) error {
	out.Set(i, values, int(rows[max(int(math.Ceil(fraction*float64(len(rows)))), 1)-1]))
	return nil
}

func continuousPercentile(values *vector.Vector, rows []int32, fraction float64, out *vector.Vector, i int) error {
	whole, part := math.Modf(fraction * float64(len(rows)-1))
	low := int(rows[int(whole)])
	if part == 0 {
		out.Set(i, values, low)
		return nil
	}
	high := int(rows[int(whole)+1])
	if values.Type.Kind == sqltype.Float {
		x, y := values.Floats()[low], values.Floats()[high]
		out.Floats()[i] = x + float64(part*(y-x))
		return nil
	}
	x := datum.IntervalAt(values, low)
	gap, err := combineIntervals(datum.IntervalAt(values, high), x, -1)
	if err == nil {
		gap, err = multiplyInterval(gap, part)
	}
	if err == nil {
		x, err = combineIntervals(x, gap, 1)
	}
	x.Store(out, i)
	return err
}

// percentileFinder takes one fraction, or an array of them.
type percentileFinder struct {
	sortedGroups
	find percentileFunc
	// fractions has the direct argument of each group.
	fractions *keeper
}

func percentiles(find percentileFunc) func([]sqltype.Type) ir.Accumulator {
	return func(args []sqltype.Type) ir.Accumulator {
		return &percentileFinder{sortedGroups{values: vector.New(args[1])}, find, newKeeper(args[0], 0)}
	}
}

func (a *percentileFinder) Grow(n int) {
	a.sortedGroups.Grow(n)
	a.fractions.Grow(n)
}

func (a *percentileFinder) Add(c *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	for i := range n {
		a.fractions.offer(int(groupOf(groups, i)), args[0], i)
	}
	return a.sortedGroups.Add(c, groups, args, n)
}

func (a *percentileFinder) Result(first int, out *vector.Vector) error {
	var fractions, found vector.Vector
	given := a.fractions.best
	for i, rows := range a.rows[first : first+out.Len()] {
		if given.Type.Kind == sqltype.Float {
			if err := a.set(out, i, rows, given, first+i); err != nil {
				return err
			}
			continue
		}
		if given.IsNull(first+i) || len(rows) == 0 {
			out.SetNull(i)
			continue
		}
		fractions.Reset(tFloat8, 0)
		dims := datum.ReadArray(given.Bytes(first+i), nil, &fractions)
		found.Reset(a.values.Type, fractions.Len())
		for j := range fractions.Len() {
			if err := a.set(&found, j, rows, &fractions, j); err != nil {
				return err
			}
		}
		out.SetBytes(i, datum.AppendArray(nil, dims, &found, 0))
	}
	return nil
}

// set gives row i of out the percentile of rows that row j of fractions asks for.
func (a *percentileFinder) set(out *vector.Vector, i int, rows []int32, fractions *vector.Vector, j int) error {
	switch fraction := fractions.Floats()[j]; {
	case fraction < 0 || fraction > 1 || math.IsNaN(fraction):
		return pgerr.New(pgerr.NumericValueOutOfRange, "percentile value %g is not between 0 and 1", fraction)
	case fractions.IsNull(j) || len(rows) == 0:
		out.SetNull(i)
		return nil
	default:
		return a.find(a.values, rows, fraction, out, i)
	}
}

// Hypothetical returns the form of rank, dense_rank, percent_rank or cume_dist for an
// order. The others need not know which way their rows run.
func Hypothetical(f *ir.Func, order []ir.SortKey) *ir.Func {
	directed := *f
	directed.Accumulator = func(args []sqltype.Type) ir.Accumulator { return newRanker(f.Name, order, args) }
	return &directed
}

// ranker places a hypothetical row among those of each group.
type ranker struct {
	unmergeable
	name      string
	order     []ir.SortKey
	comparers []func(a *vector.Vector, i int, b *vector.Vector, j int) int
	appenders []func(dst []byte, v *vector.Vector, i int) []byte
	states    []rankState
	key       []byte
}

type rankState struct {
	rows, before, peers int64
	// lastKey lets dense_rank count equal rows once.
	lastKey []byte
}

func newRanker(name string, order []ir.SortKey, args []sqltype.Type) *ranker {
	a := &ranker{name: name, order: order}
	for _, t := range args[:len(order)] {
		a.comparers, a.appenders = append(a.comparers, datum.Comparer(t)), append(a.appenders, datum.KeyAppender(t))
	}
	return a
}

func (a *ranker) Grow(n int) { a.states = grow(a.states, n, rankState{}) }

func (a *ranker) Add(_ *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	direct, sorted := args[:len(a.order)], args[len(a.order):]
	for i := range n {
		s := &a.states[groupOf(groups, i)]
		s.rows++
		switch c := a.compare(sorted, direct, i); {
		case c == 0:
			s.peers++
		case c < 0 && (a.name != "dense_rank" || a.advances(s, sorted, i)):
			s.before++
		}
	}
	return nil
}

func (a *ranker) compare(x, y []*vector.Vector, i int) (c int) {
	for k := 0; k < len(a.order) && c == 0; k++ {
		reversed := a.order[k].Desc
		if x[k].IsNull(i) || y[k].IsNull(i) {
			c, reversed = int(flag(x[k].IsNull(i))-flag(y[k].IsNull(i))), a.order[k].NullsFirst
		} else {
			c = a.comparers[k](x[k], i, y[k], i)
		}
		if reversed {
			c = -c
		}
	}
	return c
}

// advances reports whether a row differs from the last that its group has shown here.
func (a *ranker) advances(s *rankState, sorted []*vector.Vector, i int) bool {
	a.key = a.key[:0]
	for k, v := range sorted {
		if a.key = append(a.key, byte(flag(v.IsNull(i)))); !v.IsNull(i) {
			a.key = a.appenders[k](a.key, v, i)
		}
	}
	a.key, s.lastKey = s.lastKey, a.key
	return !bytes.Equal(a.key, s.lastKey)
}

func (a *ranker) Result(first int, out *vector.Vector) error {
	for i, s := range a.states[first : first+out.Len()] {
		switch a.name {
		case "percent_rank":
			out.Floats()[i] = float64(s.before) / float64(max(s.rows, 1))
		case "cume_dist":
			out.Floats()[i] = float64(s.before+s.peers+1) / float64(s.rows+1)
		default:
			out.Words[i] = s.before + 1
		}
	}
	return nil
}
