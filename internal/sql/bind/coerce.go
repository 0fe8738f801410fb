package bind

import (
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// operand is an expression with the location where it starts.
type operand struct {
	ir.Expr
	at int32
}

const nowhere = -1

func isUnknown(t sqltype.Type) bool { return t.Is(systype.Unknown) }

func bare(t sqltype.Type) sqltype.Type { return t.WithMod(sqltype.NoMod) }

// takesShape reports whether a parameter or a cast of type t leaves a value as it
// is, so that its shape stays known.
func takesShape(t, from sqltype.Type) bool {
	return t.Is(systype.Record) && from.IsRow() || t.Base == systype.Record.Array && isArray(from) && from.Elem().IsRow()
}

// reshapes reports whether a conversion is from a record, field by field.
func reshapes(from, to sqltype.Type) bool {
	return isAnonymous(from) && !isShapeless(from) && to.Category == sqltype.Composite
}

func canCoerce(from, to sqltype.Type, context builtin.CastContext) bool {
	if from.Is(to) || to.Is(systype.Any) || isUnknown(from) || takesShape(to, from) || reshapes(from, to) && !isAnonymous(to) {
		return true
	}
	_, least, ok := builtin.Cast(bare(from), bare(to))
	return ok && least <= context
}

// coerce converts e to exactly the type t, modifier included. Only an explicit cast
// leaves it with the collation that it has.
func (b *binder) coerce(e ir.Expr, t sqltype.Type, context builtin.CastContext) (ir.Expr, error) {
	return b.convert(operand{e, nowhere}, t, context)
}

func (b *binder) convert(x operand, t sqltype.Type, context builtin.CastContext) (ir.Expr, error) {
	e, err := b.convertBase(x, t, context)
	if err != nil || t.Is(systype.Any) {
		return e, err
	}
	written, wanted := context == builtin.Explicit, collation.Of(t)
	switch t.Collation = e.Type().Collation; {
	case identical(e.Type(), t):
	case t.Mod == sqltype.NoMod:
		e = relabel(e, t, written)
	default:
		e = &ir.Cast{Arg: e, T: t, Func: builtin.ModCast(t, written), Explicit: written}
	}
	if written {
		return e, nil
	}
	return under(e, wanted), nil
}

// convertBase converts to t, but leaves the modifier alone unless a domain has it.
func (b *binder) convertBase(x operand, t sqltype.Type, context builtin.CastContext) (ir.Expr, error) {
	from := x.Type()
	switch t = b.inherit(t, from); {
	case t.Domain != nil:
		return b.convertToDomain(x, t, context)
	case from.Is(t) || t.Is(systype.Any):
		return x.Expr, nil
	case reshapes(from, t):
		return b.convertRow(x, t, context)
	}
	e, err := b.convertForm(x, t, context)
	if err != nil {
		return nil, err
	}
	return b.constrain(e, bare(t), context)
}

// convertForm gives a value the physical form of another type.
func (b *binder) convertForm(x operand, t sqltype.Type, context builtin.CastContext) (ir.Expr, error) {
	if isUnknown(x.Type()) {
		return b.giveType(x, t)
	}
	f, least, ok := builtin.Cast(bare(x.Type()), bare(t))
	if !ok || least > context {
		return nil, b.cannotCast(x, t)
	}
	if f == nil {
		return relabel(x.Expr, bare(t), context == builtin.Explicit), nil
	}
	return &ir.Cast{Arg: x.Expr, T: bare(t), Func: f, Explicit: context == builtin.Explicit}, nil
}

func (b *binder) cannotCast(x operand, t sqltype.Type) error {
	return b.failAt(x.at, pgerr.CannotCoerce, "cannot cast type %s to %s", typeLabel(x.Type()), typeLabel(t))
}

// relabel changes the type of e and not its words. A regclass constant stands
// for a name that was looked up, so none is made here.
func relabel(e ir.Expr, t sqltype.Type, explicit bool) ir.Expr {
	c, ok := e.(*ir.Const)
	if !ok || ir.NamesObject(t) || ir.NamesObject(c.Type()) {
		return &ir.Cast{Arg: e, T: t, Explicit: explicit}
	}
	// One allocation holds all three.
	folded := &struct {
		ir.Const
		value vector.Vector
		cast  ir.Cast
	}{value: *c.Value, cast: ir.Cast{Arg: c, T: t, Explicit: explicit}}
	folded.Value, folded.value.Type = &folded.value, t
	if from := c.Type(); !t.Is(from) && !isUnknown(from) && t.IsBuiltin() && from.IsBuiltin() {
		folded.Folded = &folded.cast
	}
	return &folded.Const
}

// giveType decides the type of a literal or a parameter that has none yet.
func (b *binder) giveType(x operand, t sqltype.Type) (ir.Expr, error) {
	switch e := x.Expr.(type) {
	case *ir.Cast:
		if e.Collate {
			typed, err := b.giveType(operand{e.Arg, x.at}, t)
			if err != nil {
				return nil, err
			}
			return collatedLike(typed, e), nil
		}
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
	if ir.NamesObject(t) && !b.stored {
		v := vector.New(t)
		return &ir.Const{Value: v}, Names(b.ctx, b.env).TextParser(t)(b.env.Style, []byte(text), v, v.Extend(1))
	}
	v, err := datum.Parse(b.env.Style, t, text)
	return &ir.Const{Value: v}, err
}

// orText gives type text to what has no type yet.
func (b *binder) orText(x operand) (ir.Expr, error) {
	if isUnknown(x.Type()) {
		return b.giveType(x, b.withDefault(sqltype.Text))
	}
	return x.Expr, nil
}

// require converts the argument of a construct that takes one type only.
func (b *binder) require(x operand, t sqltype.Type, construct string) (ir.Expr, error) {
	if !canCoerce(x.Type(), t, builtin.Assignment) {
		return nil, b.failAt(x.at, pgerr.DatatypeMismatch,
			"argument of %s must be type %s, not type %s", construct, t.SQLName, typeLabel(x.Type()))
	}
	return b.convert(x, t, builtin.Assignment)
}
