package bind

import (
	"context"
	"strconv"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// Embedded binds a statement of a function, which may also be one that acts on the
// session.
func Embedded(ctx context.Context, env Env, s *parse.Statement) (*ir.Bound, error) {
	if control, ok, err := Control(s); ok {
		return &ir.Bound{Statement: control}, err
	}
	if !takesParams(s.Node) {
		env.Function, env.Variables, env.Params, env.Transitions = nil, nil, nil, ir.Transitions{}
	}
	return Statement(ctx, env, s)
}

// takesParams reports whether a statement is done with its expressions when it ends.
func takesParams(node *ast.Node) bool {
	switch n := node.Node.(type) {
	case *ast.Node_SelectStmt, *ast.Node_InsertStmt, *ast.Node_UpdateStmt, *ast.Node_DeleteStmt, *ast.Node_MergeStmt,
		*ast.Node_ExplainStmt, *ast.Node_CallStmt, *ast.Node_DeclareCursorStmt:
		return true
	case *ast.Node_CreateTableAsStmt:
		return n.CreateTableAsStmt.Objtype != ast.ObjectType_OBJECT_MATVIEW
	}
	return false
}

// selecting binds the query that selects one expression. s may be nil.
func selecting(ctx context.Context, env Env, s *parse.Statement, build func(*binder) (ir.Expr, error)) (_ *ir.Bound, err error) {
	defer work.Recover(&err)
	if s == nil {
		s = new(parse.Statement)
	}
	b := newBinder(ctx, env, s)
	defer b.release()
	e, err := build(b)
	if err != nil {
		return nil, err
	}
	return b.finish(&ir.Select{Query: &ir.Query{Targets: []ir.Target{b.newTarget("?column?", e)}}})
}

// firstOutput returns the first expression of a SELECT, or nil.
func firstOutput(s *parse.Statement) *ast.Node {
	if targets := s.Node.GetSelectStmt().GetTargetList(); len(targets) > 0 {
		return targets[0].GetResTarget().Val
	}
	return nil
}

func nullCast(s *parse.Statement) *ast.TypeCast {
	node := firstOutput(s)
	if collate := node.GetCollateClause(); collate != nil {
		node = collate.Arg
	}
	return node.GetTypeCast()
}

// IsTypedNull reports whether s is just SELECT NULL::type, perhaps with a collation.
func IsTypedNull(s *parse.Statement) bool {
	n := s.Node.GetSelectStmt()
	return nullCast(s).GetArg().GetAConst() != nil && len(n.TargetList) == 1 && n.TargetList[0].GetResTarget().Name == "" &&
		n.FromClause == nil && n.WhereClause == nil
}

// TypedNull binds such a statement. The NULL need not pass the checks of a domain.
func TypedNull(ctx context.Context, env Env, s *parse.Statement) (*ir.Bound, error) {
	return selecting(ctx, env, s, func(b *binder) (ir.Expr, error) {
		if firstOutput(s).GetCollateClause() != nil {
			x, err := b.expr(firstOutput(s))
			if err != nil {
				return nil, err
			}
			return ir.Null(x.Type()), nil
		}
		t, err := b.typeName(nullCast(s).TypeName)
		return ir.Null(t), err
	})
}

// CopiedType binds a query that selects a NULL of type name%TYPE or, if wholeRow is set,
// name%ROWTYPE.
func CopiedType(ctx context.Context, env Env, name []string, wholeRow bool) (*ir.Bound, error) {
	// Only in a signature is the type frozen, which calls for a notice.
	env.Notify = nil
	return selecting(ctx, env, nil, func(b *binder) (ir.Expr, error) {
		nodes := make([]*ast.Node, len(name))
		for i, part := range name {
			nodes[i] = stringNode(part)
		}
		if wholeRow {
			t, err := b.rowTypeOf(nodes)
			return ir.Null(t), err
		}
		if p, variable, field := b.variableAt(&ast.ColumnRef{Fields: nodes}); p != nil && field != "" {
			i, err := VariableField(variable, p.T, field)
			if err != nil {
				return nil, err
			}
			return ir.Null(p.T.Fields[i].Type), nil
		}
		t, err := b.columnType(&ast.TypeName{Names: nodes, Location: nowhere})
		return ir.Null(t), err
	})
}

func (b *binder) rowTypeOf(relation []*ast.Node) (t sqltype.Type, err error) {
	name, err := b.objectName(relation, "relation")
	if err != nil {
		return t, err
	}
	rel, err := b.env.Catalog.Relation(b.ctx, name, lock.None)
	switch {
	case err != nil:
		return t, err
	case rel == nil:
		return t, catalog.ErrNoRelation(name)
	case !rel.HasRowType():
		return t, pgerr.New(pgerr.WrongObjectType, `relation "%s" does not have a composite type`, name)
	}
	return rel.RowType(), nil
}

// Conversion binds a query that converts its parameter as assignment to a variable does:
// by the assignment cast if there is one, and otherwise through text.
func Conversion(ctx context.Context, env Env, from, to sqltype.Type) (*ir.Bound, error) {
	return selecting(ctx, env, nil, func(b *binder) (e ir.Expr, err error) {
		if isUnknown(from) {
			from = sqltype.Text
		}
		e = &ir.Param{T: from}
		if !canCoerce(from, to, builtin.Assignment) {
			if e, err = b.coerce(e, sqltype.Text, builtin.Assignment); err != nil {
				return nil, err
			}
			if e, err = b.coerce(e, bare(to), builtin.Explicit); err != nil {
				return nil, err
			}
		}
		return b.coerce(e, to, builtin.Assignment)
	})
}

// ReplacedPart takes SELECT (variable)path, and binds the query that selects the whole
// variable with value in that place.
func ReplacedPart(ctx context.Context, env Env, s *parse.Statement, value ir.Expr) (*ir.Bound, error) {
	return selecting(ctx, env, s, func(b *binder) (ir.Expr, error) {
		part := firstOutput(s).GetAIndirection()
		if part == nil {
			return nil, pgerr.New(pgerr.SyntaxError, "invalid target of an assignment")
		}
		whole, err := b.exprIn(inTargets, part.Arg)
		if err != nil {
			return nil, err
		}
		return b.assignInside(whole.Expr, b.outputName(part.Arg), part.Indirection, operand{value, nowhere})
	})
}

// ArgumentNames returns, for each argument of a CALL, its parts if it is a name or $n.
func ArgumentNames(s *parse.Statement) (names [][]string) {
	for _, arg := range s.Node.GetCallStmt().GetFunccall().GetArgs() {
		if named := arg.GetNamedArgExpr(); named != nil {
			arg = named.Arg
		}
		var parts []string
		if ref := arg.GetColumnRef(); ref != nil {
			parts = identifiers(ref.Fields)
		} else if param := arg.GetParamRef(); param != nil {
			parts = []string{"$" + strconv.Itoa(int(param.Number))}
		}
		names = append(names, parts)
	}
	return names
}
