package bind

import (
	"slices"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// sameType reports whether two types differ at most in their modifiers.
func sameType(a, b sqltype.Type) bool { return a.Is(b) && a.ID() == b.ID() }

// identical is like ==, but sees through the several descriptions that a user's
// type or a record may have.
func identical(a, b sqltype.Type) bool {
	return a == b || sameType(a, b) && a.Mod == b.Mod && a.Collation == b.Collation
}

// typeLabel names a type in a message.
func typeLabel(t sqltype.Type) string { return unmodified(t).String() }

// isAnonymous reports whether t is a record, of a known shape or not.
func isAnonymous(t sqltype.Type) bool { return t.OID == systype.Record.OID }

// isShapeless reports whether t is record or record[], of no known shape.
func isShapeless(t sqltype.Type) bool {
	return t.Base == systype.Record.Base || t.Base == systype.Record.Array
}

// commonOf chooses the type in which values meet, with no modifier. If their
// categories differ, it also returns the index of the first that does not fit.
func commonOf(types []sqltype.Type) (common sqltype.Type, misfit int) {
	if first := types[0]; first.Domain != nil && !slices.ContainsFunc(types, func(t sqltype.Type) bool { return !sameType(t, first) }) {
		return first, -1
	}
	common = systype.Unknown
	for i, t := range types {
		switch t = bare(t); {
		case isUnknown(t) || t.Is(common):
		case isUnknown(common):
			common = t
		case t.OID == common.OID:
			common = commonShape(common, t)
		case t.Category != common.Category || isAnonymous(t) || isAnonymous(common):
			return common, i
		case !common.Preferred && canCoerce(common, t, builtin.Implicit) && !canCoerce(t, common, builtin.Implicit):
			common = t
		}
	}
	if isUnknown(common) {
		return sqltype.Text, -1
	}
	return common, -1
}

// commonShape returns the record, or the array of records, that can hold the
// values of two others.
func commonShape(a, b sqltype.Type) sqltype.Type {
	switch {
	case isArray(a):
		return commonShape(a.Elem(), b.Elem()).ArrayOf()
	case isShapeless(a) || isShapeless(b) || len(a.Fields) != len(b.Fields):
		return systype.Record
	}
	fields := slices.Clone(a.Fields)
	for i, f := range b.Fields {
		var ok bool
		if fields[i].Type, ok = meetingType([]sqltype.Type{fields[i].Type, f.Type}); !ok {
			return systype.Record
		}
	}
	return systype.RecordOf(fields)
}

func commonBase(xs []operand) (common sqltype.Type, misfit int) { return commonOf(typesOf(xs)) }

// meetingType returns the common type, and whether all of types convert to it.
func meetingType(types []sqltype.Type) (sqltype.Type, bool) {
	common, misfit := commonOf(types)
	return common, misfit < 0 && !slices.ContainsFunc(types, func(t sqltype.Type) bool { return !canCoerce(t, common, builtin.Implicit) })
}

// commonType is the type of a construct that yields any one of xs. It has a
// modifier if they all have the same.
func (b *binder) commonType(xs []operand, construct string) (sqltype.Type, error) {
	common, misfit := commonBase(xs)
	if misfit >= 0 {
		return common, b.failAt(xs[misfit].at, pgerr.DatatypeMismatch,
			"%s types %s and %s cannot be matched", construct, common.SQLName, xs[misfit].Type().SQLName)
	}
	for _, x := range xs {
		if !canCoerce(x.Type(), common, builtin.Implicit) {
			return common, b.failAt(x.at, pgerr.CannotCoerce,
				"%s could not convert type %s to %s", construct, typeLabel(x.Type()), common.SQLName)
		}
	}
	first := xs[0].Type()
	if first.Is(common) && !slices.ContainsFunc(xs, func(x operand) bool { return !sameType(x.Type(), first) || x.Type().Mod != first.Mod }) {
		common = first
	}
	return b.withCommonCollation(common, xs)
}

// unify converts values to their common type.
func (b *binder) unify(xs []operand, construct string) ([]ir.Expr, sqltype.Type, error) {
	t, err := b.commonType(xs, construct)
	if err != nil {
		return nil, t, err
	}
	exprs := make([]ir.Expr, len(xs))
	for i, x := range xs {
		if exprs[i], err = b.convert(x, t, builtin.Implicit); err != nil {
			return nil, t, err
		}
	}
	return exprs, t, nil
}

// checkComparable refuses a type whose values cannot be sorted or grouped.
// The operator is "ordering" or "equality".
func (b *binder) checkComparable(t sqltype.Type, operator string, at int32) error {
	if systype.HasOrder(t) || operator == "equality" && systype.HasEquality(t) {
		return nil
	}
	err := pgerr.New(pgerr.UndefinedFunction, "could not identify an %s operator for type %s", operator, typeLabel(t))
	if operator == "ordering" {
		err = err.WithHint("Use an explicit ordering operator or modify the query.")
	}
	return b.errorAt(at, err)
}
