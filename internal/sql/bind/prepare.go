package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

var inExecute = clause{name: "EXECUTE parameters", isolated: true}

func (b *binder) prepare(n *ast.PrepareStmt) (_ ir.Statement, err error) {
	env := b.env
	env.Params, env.InferParams, env.Function, env.Variables = make([]sqltype.Type, len(n.Argtypes)), true, nil, nil
	for i, name := range n.Argtypes {
		t, err := b.typeName(name.GetTypeName())
		if err != nil {
			return nil, err
		}
		switch {
		case t.Domain != nil:
			env.Params[i] = t
		case !isUnknown(t):
			env.Params[i] = t.WithMod(sqltype.NoMod)
		}
	}
	inner := *b.source
	inner.Node, inner.Notices = n.Query, nil
	bound, err := Statement(b.ctx, env, &inner)
	if err != nil {
		return nil, err
	}
	return &ir.Prepare{Name: n.Name, Statement: &inner, Params: bound.Params, Columns: ir.ResultColumns(bound.Statement)}, nil
}

// execute binds the arguments of an EXECUTE, and returns the statement to bind in its
// place, whose parameters they are from here on.
func (b *binder) execute(n *ast.ExecuteStmt) (*ir.Prepare, error) {
	var p *ir.Prepare
	if b.env.Prepared != nil && b.executed == nil {
		p = b.env.Prepared(n.Name)
	}
	switch {
	case p == nil:
		return nil, pgerr.New(pgerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, n.Name)
	case len(p.Params) != 0 && len(n.Params) != len(p.Params):
		return nil, pgerr.New(pgerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, n.Name).
			WithDetail("Expected %d parameters but got %d.", len(p.Params), len(n.Params))
	}
	b.executed = &executed{}
	params := b.currentTypes(p.Params)
	for i, t := range params {
		x, err := b.exprIn(inExecute, n.Params[i])
		if err != nil {
			return nil, err
		}
		if !canCoerce(x.Type(), t, builtin.Assignment) {
			return nil, b.failAt(x.at, pgerr.DatatypeMismatch, "parameter $%d of type %s cannot be coerced to the expected type %s", i+1, x.Type().SQLName, t.SQLName)
		}
		e, err := b.convert(x, t, builtin.Assignment)
		if err != nil {
			return nil, err
		}
		b.executed.arguments = append(b.executed.arguments, e)
	}
	if err := b.checkParams(); err != nil {
		return nil, err
	}
	b.executed.params, b.params, b.untyped = b.params, params, nil
	b.env.Function, b.env.Variables, b.env.InferParams, b.foreign = nil, nil, false, true
	b.textSize += len(p.Statement.Text)
	return p, nil
}

// currentTypes copies the types of parameters as the catalog now describes them, since
// one may have been altered after its statement was prepared.
func (b *binder) currentTypes(types []sqltype.Type) []sqltype.Type {
	types = slices.Clone(types)
	for i, t := range types {
		if t.Base == nil || t.IsBuiltin() {
			continue
		}
		// The catalog does not know the shape of an anonymous record.
		if now, ok := b.env.Catalog.TypeByID(t.ID()); ok && !isShapeless(now) {
			now.Collation = t.Collation
			types[i] = now
		}
	}
	return types
}

// executed is what an EXECUTE has besides the statement that it names.
type executed struct {
	// params are those of the EXECUTE itself.
	params    []sqltype.Type
	arguments []ir.Expr
}

func (b *binder) executeStatement(n *ast.ExecuteStmt) (ir.Statement, error) {
	p, err := b.execute(n)
	if err != nil {
		return nil, err
	}
	s, err := b.statement(p.Statement.Node)
	sameType := func(a, b ir.Column) bool { return a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod }
	if err == nil && !slices.EqualFunc(ir.ResultColumns(s), p.Columns, sameType) {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cached plan must not change result type")
	}
	return s, err
}

// executeQuery binds the EXECUTE of a CREATE TABLE AS.
func (b *binder) executeQuery(n *ast.ExecuteStmt) (*selection, error) {
	p, err := b.execute(n)
	if err != nil {
		return nil, err
	}
	if p.Statement.Node.GetSelectStmt() == nil {
		return nil, pgerr.New(pgerr.WrongObjectType, "prepared statement is not a SELECT")
	}
	return b.selection(p.Statement.Node)
}
