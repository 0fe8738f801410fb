package bind

import (
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// operand is an expression with the location where it starts.
type operand struct {
	ir.Expr
	at int32
}

const nowhere = -1

func isUnknown(t sqltype.Type) bool { return t.Is(sqltype.Unknown) }

func bare(t sqltype.Type) sqltype.Type { return t.WithMod(sqltype.NoMod) }

func canCoerce(from, to sqltype.Type, context builtin.CastContext) bool {
	if from.Is(to) || to.Is(sqltype.Any) || isUnknown(from) {
		return true
	}
	_, least, ok := builtin.Cast(bare(from), bare(to))
	return ok && least <= context
}

// coerce converts e to exactly the type t, modifier included.
func (b *binder) coerce(e ir.Expr, t sqltype.Type, context builtin.CastContext) (ir.Expr, error) {
	return b.convert(operand{e, nowhere}, t, context)
}

func (b *binder) convert(x operand, t sqltype.Type, context builtin.CastContext) (ir.Expr, error) {
	e, err := b.convertBase(x, t, context)
	if err != nil || e.Type() == t {
		return e, err
	}
	explicit := context == builtin.Explicit
	if t.Mod == sqltype.NoMod {
		return relabel(e, t, explicit), nil
	}
	return &ir.Cast{Arg: e, T: t, Func: builtin.ModCast(t, explicit), Explicit: explicit}, nil
}

// convertBase converts to the base type of t, and leaves the modifier alone.
func (b *binder) convertBase(x operand, t sqltype.Type, context builtin.CastContext) (ir.Expr, error) {
	from := x.Type()
	if from.Is(t) || t.Is(sqltype.Any) {
		return x.Expr, nil
	}
	if isUnknown(from) {
		return b.giveType(x, t)
	}
	f, least, ok := builtin.Cast(bare(from), bare(t))
	if !ok || least > context {
		return nil, b.failAt(x.at, pgerr.CannotCoerce, "cannot cast type %s to %s", from.SQLName, t.SQLName)
	}
	if f == nil {
		return relabel(x.Expr, bare(t), context == builtin.Explicit), nil
	}
	return &ir.Cast{Arg: x.Expr, T: bare(t), Func: f, Explicit: context == builtin.Explicit}, nil
}

// relabel changes the type of e and not its words. A regclass constant stands
// for a name that was looked up, so none is made here.
func relabel(e ir.Expr, t sqltype.Type, explicit bool) ir.Expr {
	c, ok := e.(*ir.Const)
	if !ok || ir.NamesObject(t) || ir.NamesObject(c.Type()) {
		return &ir.Cast{Arg: e, T: t, Explicit: explicit}
	}
	v := *c.Value
	v.Type = t
	return &ir.Const{Value: &v}
}

// giveType decides the type of a literal or a parameter that has none yet.
func (b *binder) giveType(x operand, t sqltype.Type) (ir.Expr, error) {
	switch e := x.Expr.(type) {
	case *ir.Param:
		return e, b.inferParam(e, bare(t), x.at)
	case *ir.Const:
		if e.IsNull() {
			return ir.Null(bare(t)), nil
		}
		// Only an interval's modifier says how to read it, as in '1' year.
		if !t.Is(sqltype.Interval) {
			t = bare(t)
		}
		return b.readLiteral(string(e.Value.Bytes(0)), t, x.at)
	}
	return nil, b.failAt(x.at, pgerr.CannotCoerce, "cannot cast type unknown to %s", t.SQLName)
}

func (b *binder) readLiteral(text string, t sqltype.Type, at int32) (*ir.Const, error) {
	c, err := b.parseLiteral(text, t)
	if err != nil {
		return nil, b.errorAt(at, pgerr.From(err))
	}
	return c, nil
}

func (b *binder) parseLiteral(text string, t sqltype.Type) (*ir.Const, error) {
	switch {
	case t.Is(sqltype.Regclass) && !b.stored:
		id, err := builtin.LookupRelation(b.ctx, b.env.Catalog, text)
		return ir.Int(t, int64(id)), err
	case t.Is(sqltype.Regnamespace) && !b.stored:
		id, err := builtin.LookupSchema(b.env.Catalog, text)
		return ir.Int(t, int64(id)), err
	case t.Is(sqltype.Regtype) && !b.stored:
		id, err := builtin.LookupType(text)
		return ir.Int(t, int64(id)), err
	}
	v, err := datum.Parse(b.env.Style, t, text)
	return &ir.Const{Value: v}, err
}

// orText gives type text to what has no type yet.
func (b *binder) orText(x operand) (ir.Expr, error) {
	if isUnknown(x.Type()) {
		return b.giveType(x, sqltype.Text)
	}
	return x.Expr, nil
}

// require converts the argument of a construct that takes one type only.
func (b *binder) require(x operand, t sqltype.Type, construct string) (ir.Expr, error) {
	if !canCoerce(x.Type(), t, builtin.Assignment) {
		return nil, b.failAt(x.at, pgerr.DatatypeMismatch,
			"argument of %s must be type %s, not type %s", construct, t.SQLName, x.Type().SQLName)
	}
	return b.convert(x, t, builtin.Assignment)
}

// commonBase chooses the type in which values meet, with no modifier. If their
// categories differ, it also returns the index of the first that does not fit.
func commonBase(xs []operand) (common sqltype.Type, misfit int) {
	common = sqltype.Unknown
	for i, x := range xs {
		switch t := bare(x.Type()); {
		case isUnknown(t) || t == common:
		case isUnknown(common):
			common = t
		case t.Category != common.Category:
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
				"%s could not convert type %s to %s", construct, x.Type().SQLName, common.SQLName)
		}
	}
	first := xs[0].Type()
	if first.Is(common) && !slices.ContainsFunc(xs, func(x operand) bool { return x.Type() != first }) {
		return first, nil
	}
	return common, nil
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
	if t.Category != sqltype.Pseudo {
		return nil
	}
	err := pgerr.New(pgerr.UndefinedFunction, "could not identify an %s operator for type %s", operator, t.SQLName)
	if operator == "ordering" {
		err = err.WithHint("Use an explicit ordering operator or modify the query.")
	}
	return b.errorAt(at, err)
}
