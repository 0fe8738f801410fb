package builtin

import (
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

type modCastKey struct {
	base     *sqltype.Base
	explicit bool
}

// ModCast returns the function that fits a value to the modifier of its result
// vector's type, or nil for a type that takes none. An explicit cast cuts a
// string that is too long, where an assignment fails.
func ModCast(to sqltype.Type, explicit bool) *ir.Func {
	if to.Category == sqltype.Array {
		to = tAnyArray
	}
	return builtins().modCasts[modCastKey{to.Base, explicit}]
}

func addModCasts(t *table) {
	for _, explicit := range []bool{false, true} {
		general := each(func(r *row) error {
			r.out.Set(r.i, r.args[0], r.i)
			return datum.ApplyMod(r.out.Type, explicit, r.out, r.i)
		})
		add := func(typ sqltype.Type, fast func(v, out *vector.Vector) bool) {
			t.modCasts[modCastKey{typ.Base, explicit}] = newScalar(typ.Name, of(typ), typ,
				func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
					switch {
					case out.Type.Mod == sqltype.NoMod:
						return identity(c, args, out)
					case fast != nil && fast(args[0], out):
						return nil
					}
					return general(c, args, out)
				})
		}
		add(tNumeric, fitDecimals)
		add(tVarchar, fitShortStrings)
		for _, typ := range of(tBpchar, tTimestamp, tTimestamptz, tInterval, sqltype.Time, sqltype.Timetz, tAnyArray) {
			add(typ, nil)
		}
	}
}

func fitDecimals(v, out *vector.Vector) bool {
	precision, scale := out.Type.PrecisionScale()
	if !rescale(v, scale, out.Words) {
		return false
	}
	if precision <= vector.MaxScale {
		largest := powersOfTen[precision] - 1
		var beyond int64
		for _, x := range out.Words {
			beyond |= (largest - x) | (largest + x)
		}
		if beyond < 0 {
			return false
		}
	}
	out.Scale = uint8(scale)
	return true
}

func fitShortStrings(v, out *vector.Vector) bool {
	limit := out.Type.Length()
	if slices.ContainsFunc(v.Words, func(w int64) bool { return vector.SpanLen(w) > limit }) {
		return false
	}
	share(out, v, 0)
	return true
}
