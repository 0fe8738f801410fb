package builtin

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// AllOperators returns every operator, in order of name. Their OIDs are those of FunctionOID.
// The result is read-only.
func AllOperators() []*ir.Func {
	operatorList.Do(func() {
		operatorList.byOID = map[sqltype.OID]*ir.Func{}
		for _, name := range slices.Sorted(maps.Keys(builtins().operators)) {
			for _, o := range Operators(name) {
				operatorList.all, operatorList.byOID[FunctionOID(o)] = append(operatorList.all, o), o
			}
		}
	})
	return operatorList.all
}

var operatorList struct {
	sync.Once
	all   []*ir.Func
	byOID map[sqltype.OID]*ir.Func
}

// OperatorByOID returns nil if there is none.
func OperatorByOID(id sqltype.OID) *ir.Func {
	AllOperators()
	return operatorList.byOID[id]
}

// Conversion describes a cast.
type Conversion struct {
	From, To sqltype.Type
	Least    CastContext
	// KeepsValue is set if there is nothing to compute.
	KeepsValue bool
}

// Conversions lists the casts between particular types, in order of their OIDs. The rest
// follow from rules, such as that every type has a text form.
func Conversions() (all []Conversion) {
	for key, c := range builtins().casts {
		if key.from != key.to && key.from != systype.Unknown.Base {
			all = append(all, Conversion{sqltype.Type{Base: key.from, Mod: sqltype.NoMod}, sqltype.Type{Base: key.to, Mod: sqltype.NoMod}, c.least, c.f == nil})
		}
	}
	slices.SortFunc(all, func(a, b Conversion) int {
		return cmp.Or(cmp.Compare(a.From.OID, b.From.OID), cmp.Compare(a.To.OID, b.To.OID))
	})
	return all
}
