package builtin

import (
	"errors"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// castRule is a conversion that serves many pairs of types, since its kernel reads them
// from its vectors. It has a function for each set of traits that a pair may call for.
type castRule map[traits]*ir.Func

func newCastRule(name string, k ir.Kernel) castRule {
	rule := castRule{}
	for _, with := range []traits{0, stable, stable | serial} {
		rule[with] = newScalar(name, of(tAny), tAny, k, with)
	}
	return rule
}

type castRules struct{ toText, fromText, elements, fields, toRecord, fromRecord castRule }

func addCastRules(t *table) {
	t.rules = castRules{
		toText: newCastRule("output", toText), fromText: newCastRule("input", parseText),
		elements: newCastRule("array", castElements), fields: newCastRule("row", castFields),
		toRecord: newCastRule("record", castToRecord), fromRecord: newCastRule("row", castFromRecord),
	}
}

// findCast looks in the table, and then at the rules.
func (t *table) findCast(from, to sqltype.Type) (cast, bool) {
	if from.Is(to) {
		return cast{}, true
	}
	if c, ok := t.casts[castKey{from.Base, to.Base}]; ok {
		return c, true
	}
	switch {
	case from.Is(systype.AnyArray) && to.Category == sqltype.String:
		// Some columns of the catalogs have this type.
		return cast{t.rules.toText[stable], Assignment}, true
	case !hasTextForm(from) || !hasTextForm(to):
	case from.Is(systype.Unknown):
		return cast{t.rules.fromText[textTraits(to)], Implicit}, true
	case to.Is(systype.Unknown):
	case to.Category == sqltype.String:
		return cast{t.rules.toText[textTraits(from)], Assignment}, true
	case from.Category == sqltype.String:
		return cast{t.rules.fromText[textTraits(to)], Explicit}, true
	case from.Category == sqltype.Array && to.Category == sqltype.Array && !systype.IsVector(to):
		return t.arrayCast(from.Elem(), to.Elem())
	case from.IsRow() && to.IsRow():
		return t.rowCast(from, to)
	}
	return cast{}, false
}

func hasTextForm(t sqltype.Type) bool {
	return t.Category != sqltype.Pseudo || t.IsRow() || t.Is(tVoid) || t.Is(systype.CString)
}

// textTraits tells what the text form of a type depends on.
func textTraits(t sqltype.Type) traits {
	if ir.NamesObject(t) {
		return stable | serial
	}
	switch t.Category {
	case sqltype.DateTime, sqltype.Timespan, sqltype.Array, sqltype.Composite, sqltype.Enum:
		return stable
	}
	return 0
}

func (c cast) traits() traits {
	switch {
	case c.f == nil || c.f.Volatility == catalog.Immutable:
		return 0
	case c.f.Serial:
		return stable | serial
	}
	return stable
}

func (t *table) arrayCast(from, to sqltype.Type) (cast, bool) {
	c, ok := t.findCast(from, to)
	// The planner sees through a cast that has no function, so that must keep the order.
	sameOrder := from.Is(to) || from.Kind != sqltype.Bytes || from.Bytewise && to.Bytewise
	if c.f != nil || !sameOrder || to.Mod != sqltype.NoMod && to.Domain != nil {
		c.f = t.rules.elements[c.traits()]
	}
	return c, ok
}

// rowCast converts field by field, but never from one named type to another.
func (t *table) rowCast(from, to sqltype.Type) (cast, bool) {
	switch {
	case to.Is(systype.Record):
		return cast{f: t.rules.toRecord[0]}, true
	case from.Is(systype.Record):
		return cast{f: t.rules.fromRecord[0]}, true
	}
	sources, targets := liveFields(from), liveFields(to)
	if len(sources) != len(targets) || from.OID != systype.Record.OID && to.OID != systype.Record.OID {
		return cast{}, false
	}
	least, with := Implicit, traits(0)
	for k, source := range sources {
		c, ok := t.findCast(from.Fields[source].Type, to.Fields[targets[k]].Type)
		if !ok {
			return c, false
		}
		least, with = max(least, c.least), with|c.traits()
	}
	return cast{t.rules.fields[with], least}, true
}

// liveFields returns the places of the fields that have not been dropped.
func liveFields(t sqltype.Type) []int {
	places := make([]int, 0, len(t.Fields))
	for i, f := range t.Fields {
		if !f.Dropped {
			places = append(places, i)
		}
	}
	return places
}

// Convert casts a loaded vector, which may have NULLs and be of any length, and applies
// the modifier of the type as an assignment does. The result may be v itself.
func Convert(c *ir.Context, v *vector.Vector, to sqltype.Type) (_ *vector.Vector, err error) {
	bare := to.WithMod(sqltype.NoMod)
	f, _, ok := Cast(v.Type, bare)
	if !ok {
		return nil, pgerr.New(pgerr.CannotCoerce, "cannot cast type %s to %s", v.Type.SQLName, to.SQLName)
	}
	if f != nil {
		if v, err = applyStrict(c, f, v, bare); err != nil {
			return nil, err
		}
	}
	if to.Mod != sqltype.NoMod && v.Type != to {
		return applyStrict(c, ModCast(to, false), v, to)
	}
	return v, nil
}

// applyStrict runs a function of one argument on the values that are not NULL, a batch
// at a time.
func applyStrict(c *ir.Context, f *ir.Func, v *vector.Vector, t sqltype.Type) (*vector.Vector, error) {
	all, arg, out := vector.New(t), new(vector.Vector), new(vector.Vector)
	var rows []int32
	for first, size := 0, vector.MaxRows; first < v.Len(); {
		end := min(first+size, v.Len())
		rows = rows[:0]
		for i := first; i < end; i++ {
			if !v.IsNull(i) {
				rows = append(rows, int32(i))
			}
		}
		arg.Gather(v, rows)
		out.Reset(t, len(rows))
		err := work.Err(c.Ctx)
		if err == nil && len(rows) > 0 {
			err = f.Kernel(c, []*vector.Vector{arg}, out)
		}
		switch {
		case errors.Is(err, mem.ErrBatchTooLarge) && len(rows) > 1:
			size = (end - first) / 2
			continue
		case err != nil:
			return nil, err
		case len(all.Data) > vector.MaxValue:
			return nil, errValueTooLarge
		}
		for next := 0; first < end; first++ {
			if v.IsNull(first) {
				all.AppendNull()
			} else {
				all.AppendRow(out, next)
				next++
			}
		}
	}
	return all, nil
}

// castElements converts the elements of all the arrays of a batch together.
func castElements(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	elements := vector.New(args[0].Type.Elem())
	var dims []datum.Dim
	for i := range out.Words {
		dims = datum.ReadArray(args[0].Bytes(i), dims[:0], elements)
		if len(elements.Data)+8*elements.Len() > mem.MaxArena && out.Len() > 1 {
			return mem.ErrBatchTooLarge
		}
	}
	elements.UnifyScale()
	elements, err := Convert(c, elements, out.Type.Elem())
	if err != nil {
		return err
	}
	next := 0
	return texts(func(r *row, dst []byte) ([]byte, error) {
		dims = datum.ReadArray(r.bytes(0), dims[:0], nil)
		dst = datum.AppendArray(dst, dims, elements, next)
		next += datum.Cardinality(dims)
		return dst, nil
	})(c, args, out)
}

func castFields(c *ir.Context, args []*vector.Vector, out *vector.Vector) (err error) {
	from, to := args[0].Type, out.Type
	sources, targets := make([]*vector.Vector, len(from.Fields)), make([]*vector.Vector, len(to.Fields))
	places := liveFields(from)
	for _, place := range places {
		sources[place] = vector.New(from.Fields[place].Type)
	}
	for i := range out.Words {
		datum.ReadRow(args[0].Bytes(i), sources)
	}
	for k, place := range liveFields(to) {
		if targets[place], err = Convert(c, sources[places[k]], to.Fields[place].Type); err != nil {
			return err
		}
	}
	return texts(func(r *row, dst []byte) ([]byte, error) { return datum.AppendRow(dst, targets, r.i), nil })(c, args, out)
}

func castToRecord(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	shape := datum.ShapeOf(args[0].Type)
	for i := range out.Words {
		if args[0].IsNull(i) {
			out.SetNull(i)
			continue
		}
		if err := shape.CheckNesting(args[0].Bytes(i)); err != nil {
			return err
		}
		start := len(out.Data)
		out.Data = shape.AppendRecord(out.Data, args[0].Bytes(i))
		out.SetTail(i, start)
	}
	return nil
}

// castFromRecord converts each run of records that have one shape.
func castFromRecord(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	var rows, converted vector.Vector
	for first := 0; first < out.Len(); first += rows.Len() {
		shape, _ := datum.CutRecord(args[0].Bytes(first))
		if err := checkShape(shape.Type, out.Type); err != nil {
			return err
		}
		rows.Reset(shape.Type, 0)
		for i := first; i < out.Len(); i++ {
			next, row := datum.CutRecord(args[0].Bytes(i))
			if next != shape {
				break
			}
			rows.AppendBytes(row)
		}
		converted.Reset(out.Type, rows.Len())
		if err := castFields(c, []*vector.Vector{&rows}, &converted); err != nil {
			return err
		}
		for i := range converted.Words {
			out.SetBytes(first+i, converted.Bytes(i))
		}
	}
	return nil
}

// checkShape fails unless the fields of two types of rows match.
func checkShape(from, to sqltype.Type) error {
	mismatch := func(format string, args ...any) error {
		return pgerr.New(pgerr.DatatypeMismatch, "returned record type does not match expected record type").WithDetail(format, args...)
	}
	have, want := fieldTypes(from), fieldTypes(to)
	if len(have) != len(want) {
		return mismatch("Number of returned columns (%d) does not match expected column count (%d).", len(have), len(want))
	}
	for k, t := range have {
		if !t.Is(want[k]) && !t.Is(systype.Unknown) && (!t.IsRow() || !want[k].IsRow()) {
			return mismatch(`Returned type %s does not match expected type %s in column "%s" (position %d).`,
				t, want[k], to.Fields[liveFields(to)[k]].Name, k+1)
		}
	}
	return nil
}

// fieldTypes leaves out the dropped fields.
func fieldTypes(t sqltype.Type) []sqltype.Type {
	types := make([]sqltype.Type, 0, len(t.Fields))
	for _, f := range t.Fields {
		if !f.Dropped {
			types = append(types, f.Type)
		}
	}
	return types
}
