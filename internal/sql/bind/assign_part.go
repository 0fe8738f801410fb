package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// part is a place inside a value, as the target of an assignment.
type part struct {
	steps []partStep
	// t is the type of the place, and name that of the last column or field on the way.
	t    sqltype.Type
	name string
}

// partStep goes to a field if it has no subscripts.
type partStep struct {
	subscripts builtin.Subscripts
	field      int
}

func (s partStep) isField() bool { return s.subscripts.Args == nil }

// partOf binds the path that follows the name of a column or a variable of type t.
func (b *binder) partOf(name string, t sqltype.Type, path []*ast.Node, at int32) (*part, error) {
	defer func(depth int) { b.depth = depth }(b.depth)
	p := &part{t: t, name: name}
	for len(path) > 0 {
		if err := b.enter(); err != nil {
			return nil, err
		}
		if path[0].GetAStar() != nil {
			return nil, b.refuseStar(at)
		}
		if path[0].GetAIndices() != nil {
			s, rest, err := b.subscripts(p.t, path, at)
			if err != nil {
				return nil, err
			}
			p.steps, p.t, path = append(p.steps, partStep{subscripts: s}), s.Type(p.t), rest
			continue
		}
		const refusal = `cannot assign to field "%s" of column "%s" because `
		name := path[0].GetString_().GetSval()
		i := b.fieldNamed(p.t, name)
		switch {
		case !p.t.IsRow():
			return nil, b.failAt(at, pgerr.DatatypeMismatch, refusal+"its type %s is not a composite type", name, p.name, typeLabel(p.t))
		case i < 0:
			return nil, b.failAt(at, pgerr.UndefinedColumn, refusal+"there is no such column in data type %s", name, p.name, typeLabel(p.t))
		}
		p.steps, p.t, p.name, path = append(p.steps, partStep{field: i}), p.t.Fields[i].Type, name, path[1:]
	}
	return p, nil
}

// assignToPart converts a value to the type of a part. DEFAULT is a nil expression.
func (b *binder) assignToPart(x operand, p *part) (ir.Expr, error) {
	place, format := "a subfield", `subfield "%s" is of type %s but expression is of type %s`
	if !p.steps[len(p.steps)-1].isField() {
		place, format = "an array element", `subscripted assignment to "%s" requires type %s but expression is of type %s`
	}
	switch {
	case x.Expr == nil:
		return nil, b.failAt(x.at, pgerr.FeatureNotSupported, "cannot set %s to DEFAULT", place)
	case !canCoerce(x.Type(), p.t, builtin.Assignment):
		return nil, b.errorAt(x.at, pgerr.New(pgerr.DatatypeMismatch, format, p.name, typeLabel(p.t), typeLabel(x.Type())).
			WithHint("You will need to rewrite or cast the expression."))
	}
	return b.convert(x, p.t, builtin.Assignment)
}

// replace returns whole with a value, of the right type, at the end of some steps.
// The result has lost whole's domain, whose checks are due after the last such change.
func (b *binder) replace(whole ir.Expr, steps []partStep, value ir.Expr) (ir.Expr, error) {
	s := steps[0]
	with := func(whole, value ir.Expr) ir.Expr {
		if s.isField() {
			return builtin.WithField(whole, s.field, value)
		}
		return s.subscripts.With(whole, value)
	}
	if len(steps) == 1 {
		return with(whole, value), nil
	}
	// The whole is both read and written, so a CASE with no arms computes it once.
	shared := b.newTarget("", whole)
	var inner ir.Expr
	if s.isField() {
		inner = builtin.FieldOf(shared.Ref(), s.field)
	} else {
		inner = s.subscripts.Of(shared.Ref())
	}
	changed, err := b.replace(inner, steps[1:], value)
	if err != nil {
		return nil, err
	}
	if changed, err = b.coerce(changed, inner.Type(), builtin.Assignment); err != nil {
		return nil, err
	}
	result := with(shared.Ref(), changed)
	return &ir.Case{Operand: &shared, Else: result, T: result.Type()}, nil
}

// assignInside returns whole, which a message calls name, with x at the end of a path.
func (b *binder) assignInside(whole ir.Expr, name string, path []*ast.Node, x operand) (ir.Expr, error) {
	p, err := b.partOf(name, whole.Type(), path, x.at)
	if err != nil {
		return nil, err
	}
	value, err := b.assignToPart(x, p)
	if err != nil {
		return nil, err
	}
	return b.replace(whole, p.steps, value)
}
