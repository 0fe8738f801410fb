package builtin

import (
	"math"
	"slices"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// keeper keeps one value for each group, in the rows of a vector: the greatest
// if sign is 1, the least if it is -1, and the first if it is 0.
type keeper struct {
	best    *vector.Vector
	sign    int
	compare func(a *vector.Vector, i int, b *vector.Vector, j int) int
	// threshold is 0 where the later of two equal values wins. That shows when
	// they print differently, as 1.0 and 1.00 do.
	threshold int
	// live is the size of the arena when it last held no replaced values.
	live int
}

var extremeSigns = map[string]int{"min": -1, "max": 1}

func newKeeper(t sqltype.Type, sign int) *keeper {
	k := &keeper{best: vector.New(t), sign: sign, threshold: int(flag(t.Bytewise || t.Is(tBpchar)))}
	if sign != 0 {
		k.compare = datum.Comparer(t)
	}
	return k
}

func (k *keeper) Grow(n int) {
	if n > k.best.Len() {
		for i := k.best.Extend(n - k.best.Len()); i < n; i++ {
			k.best.SetNull(i)
		}
	}
}

func (k *keeper) offer(g int, v *vector.Vector, i int) {
	if k.best.IsNull(g) || k.sign != 0 && k.sign*k.compare(v, i, k.best, g) >= k.threshold {
		k.best.Set(g, v, i)
	}
}

// Add spares most numbers the call of compare, since few beat the best so far.
func (k *keeper) Add(c *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	v := args[0]
	switch {
	case n == 0:
	case k.sign != 0 && collation.OrderOf(v.Type.Collation) != nil:
		// Each comparison may be costly.
		for i := range n {
			if err := work.Err(c.Ctx); err != nil {
				return err
			}
			k.offer(int(groupOf(groups, i)), v, i)
		}
	case groups == nil:
		k.offer(0, v, k.bestRow(v, n))
	case v.Type.Kind == sqltype.Float:
		values, best, sign := v.Floats(), k.best.Floats(), float64(k.sign)
		for i, g := range groups[:n] {
			if worse := sign*values[i] < sign*best[g]; !worse || k.best.IsNull(int(g)) {
				k.offer(int(g), v, i)
			}
		}
	case v.Type.Kind == sqltype.Decimal && uniform(v):
		best, sign := k.best, int64(k.sign)
		for i, g := range groups[:n] {
			if sign*v.Words[i] > sign*best.Words[g] || best.ScaleAt(int(g)) != v.Scale || best.IsNull(int(g)) {
				k.offer(int(g), v, i)
			}
		}
	default:
		for i, g := range groups[:n] {
			k.offer(int(g), v, i)
		}
	}
	return k.compact()
}

func (k *keeper) bestRow(v *vector.Vector, n int) (best int) {
	switch {
	case k.sign == 0:
	case v.Type.Kind == sqltype.Float:
		values, sign := v.Floats()[:n], float64(k.sign)
		for i, x := range values {
			if worse := sign*x < sign*values[best]; !worse && k.sign*k.compare(v, i, v, best) >= 0 {
				best = i
			}
		}
	case v.Type.Kind == sqltype.Decimal && uniform(v):
		if k.sign > 0 {
			return slices.Index(v.Words, slices.Max(v.Words[:n]))
		}
		return slices.Index(v.Words, slices.Min(v.Words[:n]))
	default:
		for i := 1; i < n; i++ {
			if k.sign*k.compare(v, i, v, best) >= k.threshold {
				best = i
			}
		}
	}
	return best
}

// maxGroupBytes keeps the offsets of an arena well within their 32 bits.
const maxGroupBytes = math.MaxInt32

var errGroupsTooLarge = pgerr.New(pgerr.ProgramLimitExceeded, "values of an aggregate exceed 2 GB")

// compact drops replaced values once they outweigh the cost of doing so.
func (k *keeper) compact() error {
	if size := int64(len(k.best.Data)); size > maxGroupBytes || size > 2*int64(k.live)+8*int64(k.best.Len())+1<<16 {
		k.best = k.best.Clone()
		k.live = len(k.best.Data)
	}
	if int64(k.live) >= maxGroupBytes {
		return errGroupsTooLarge
	}
	return nil
}

func (k *keeper) Merge(other ir.Accumulator, from, into []int32) error {
	best := other.(*keeper).best
	for i, g := range into {
		if j := int(from[i]); !best.IsNull(j) {
			k.offer(int(g), best, j)
		}
		if int64(len(k.best.Data)) > maxGroupBytes {
			if err := k.compact(); err != nil {
				return err
			}
		}
	}
	return k.compact()
}

func (k *keeper) Result(first int, out *vector.Vector) error {
	share(out, k.best, first)
	out.UnifyScale()
	return nil
}
