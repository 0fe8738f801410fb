package command

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/sqltype"
)

// literalTypes leaves a string's type to be inferred.
var literalTypes = map[parse.LiteralKind]sqltype.Type{
	parse.IntegerLiteral: sqltype.Int4, parse.BigintLiteral: sqltype.Int8, parse.NumericLiteral: sqltype.Numeric,
}

// PrepareShape prepares one statement for all that have a shape. Given their literals, each read
// as its parameter's type, it does just what they would, and by as good a plan. It returns nil
// if that is not certain.
//
// A constant is converted when its statement is planned, so a failure comes even if no row is
// found, and before any sequence is advanced. Hence each parameter gets the very type in which
// it is used, and must not be part of anything that could be computed ahead.
func PrepareShape(ctx context.Context, c *Context, shape *parse.Shape) *Prepared {
	parsed, err := parse.Within(ctx, c.Memory(), shape.Text())
	if err != nil || len(parsed) != 1 {
		return nil
	}
	types := make([]sqltype.Type, len(shape.Literals))
	for i, literal := range shape.Literals {
		types[i] = literalTypes[literal.Kind]
	}
	_, natural := prepareWithUses(ctx, c, parsed[0], types)
	if natural == nil {
		return nil
	}
	for i, use := range natural {
		t := use.value.Type()
		if !t.IsBuiltin() || !ir.ReadsAsAssigned(t) || shape.Literals[i].Kind != parse.StringLiteral && t.Category != sqltype.Number {
			return nil
		}
		types[i] = t
	}
	p, exact := prepareWithUses(ctx, c, parsed[0], types)
	if !slices.EqualFunc(natural, exact, func(a, b paramUse) bool {
		_, bare := b.value.(*ir.Param)
		return bare && a.operator == b.operator
	}) {
		return nil
	}
	return p
}

// A paramUse is a parameter with its implicit casts, which is stored or else given to an
// operator along with a column.
type paramUse struct {
	value    ir.Expr
	operator *ir.Func
}

type paramUses []paramUse

// prepareWithUses returns nothing unless the statement is about one plain table, and has a use
// for each parameter.
func prepareWithUses(ctx context.Context, c *Context, s *parse.Statement, types []sqltype.Type) (*Prepared, paramUses) {
	p, err := Prepare(ctx, c, s, slices.Clone(types), true)
	if err != nil || !p.Repeatable() || len(p.current.CTEs) > 0 || len(p.current.Relations) == 0 {
		return nil, nil
	}
	rel := p.current.Relations[0].Relation
	// It takes a constant to choose a partial index.
	if !rel.Indexable() || rel.IsSystem() || slices.ContainsFunc(rel.Indexes, func(ix *catalog.Relation) bool { return ix.Index.Predicate != "" }) ||
		slices.ContainsFunc(p.current.Relations, func(use ir.Use) bool { return use.Relation != rel }) {
		return nil, nil
	}
	uses := make(paramUses, len(types))
	switch s := p.current.Statement.(type) {
	case *ir.Select:
		if _, alone := s.Query.From.(*ir.TableScan); alone {
			uses.findInCondition(s.Query.Where)
		}
	case *ir.Insert:
		uses.findInRow(s.Query)
	case *ir.Change:
		if row, ok := s.Source.(*ir.Subselect); ok && s.Verb == "INSERT" {
			uses.findInRow(row.Query)
		} else if s.Source == nil {
			uses.findInCondition(s.On)
			for _, value := range s.Actions[0].Values {
				uses.note(value, nil)
				uses.findInOperation(beneathCasts(value), "+", "-")
			}
		}
	}
	if slices.Contains(uses, paramUse{}) {
		return nil, nil
	}
	return p, uses
}

func (u paramUses) findInRow(q *ir.Query) {
	for i := 0; q.From == nil && i < len(q.Targets); i++ {
		u.note(q.Targets[i].Expr, nil)
	}
}

func (u paramUses) findInCondition(e ir.Expr) {
	if and, ok := e.(*ir.Logic); ok && and.Op == ir.And {
		for _, arg := range and.Args {
			u.findInCondition(arg)
		}
	}
	u.findInOperation(e, "=")
}

func (u paramUses) findInOperation(e ir.Expr, operators ...string) {
	call, ok := e.(*ir.Call)
	if !ok || len(call.Args) != 2 || !slices.Contains(operators, call.Func.Name) {
		return
	}
	for i, arg := range call.Args {
		if _, column := beneathCasts(call.Args[1-i]).(*ir.Ref); column {
			u.note(arg, call.Func)
		}
	}
}

func (u paramUses) note(e ir.Expr, operator *ir.Func) {
	if p, ok := beneathCasts(e).(*ir.Param); ok {
		u[p.Index] = paramUse{e, operator}
	}
}

// beneathCasts removes the casts that the user has not written.
func beneathCasts(e ir.Expr) ir.Expr {
	for {
		cast, ok := e.(*ir.Cast)
		if !ok || cast.Explicit || cast.Collate {
			return e
		}
		e = cast.Arg
	}
}
