package bind

import (
	"context"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// Instance returns a SQL function as one call sees it: with only its inputs, and with
// the types that they and the result have there. args may be nil unless f is polymorphic
// or they have collations.
func Instance(f *catalog.Function, args []sqltype.Type, result sqltype.Type) *catalog.Function {
	instance := *f
	instance.Params, instance.Result = slices.Clone(f.Inputs()), result
	for i := range instance.Params {
		if p := &instance.Params[i]; IsPolymorphic(p.Type) {
			p.Type = unmodified(args[i])
		} else if args != nil && collation.AppliesTo(p.Type) {
			p.Type.Collation = args[i].Collation
		}
		instance.Params[i].Mode = catalog.In
	}
	return &instance
}

// TakesAnyType reports whether f has a polymorphic parameter.
func TakesAnyType(f *catalog.Function) bool {
	return slices.ContainsFunc(f.Params, func(p catalog.Param) bool { return IsPolymorphic(p.Type) })
}

// FunctionBody binds one statement of an Instance. Unless that returns void, the last
// one is a Select or a Change that returns one column of the result type.
func FunctionBody(ctx context.Context, env Env, f *catalog.Function, s *parse.Statement, last bool) (bound *ir.Bound, err error) {
	defer work.Recover(&err)
	env.Function, env.Variables, env.Conflict, env.Params, env.InferParams = f, sqlParams{f}, UseColumn, nil, false
	gives := last && !f.Result.Is(systype.Void)
	if !takesParams(s.Node) {
		if gives {
			return nil, ErrNoResult(f.Result)
		}
		return Embedded(ctx, env, s)
	}
	if f.Canonical {
		env.Style = datum.DefaultStyle()
	}
	b := newBinder(ctx, env, s)
	b.stored, b.foreign = f.Canonical, f.Canonical
	bind := b.statement
	if gives {
		bind = b.finalStatement
	}
	statement, err := bind(s.Node)
	if err != nil {
		return nil, err
	}
	return b.finish(statement)
}

// finalStatement binds the statement that gives the result of the function in b.env.
func (b *binder) finalStatement(node *ast.Node) (ir.Statement, error) {
	if n := node.GetSelectStmt(); n == nil || leftmost(n).IntoClause != nil {
		statement, err := b.statement(node)
		if err != nil {
			return nil, err
		}
		c, ok := statement.(*ir.Change)
		if !ok || c.Returning == nil {
			return nil, ErrNoResult(b.env.Function.Result)
		}
		c.Returning, err = b.functionValue(c.Returning)
		return c, err
	}
	q, err := b.query(node)
	if err != nil {
		return nil, err
	}
	// The result is made outside a query whose sorting or comparing it would change.
	if _, isSetOp := q.From.(*ir.SetOp); isSetOp || q.Distinct || len(q.OrderBy) > 0 {
		q = b.project(&ir.Subselect{Query: q})
	}
	q.Targets, err = b.functionValue(q.Targets)
	return &ir.Select{Query: q}, err
}

// functionValue makes the one column of a function's result from those of a statement.
func (b *binder) functionValue(targets []ir.Target) (_ []ir.Target, err error) {
	var e ir.Expr
	switch f := b.env.Function; {
	case len(targets) == 1 && !f.Procedure && canCoerce(targets[0].Type, f.Result, builtin.Assignment):
		e = targets[0].Expr
	case f.Result.IsRow():
		e, err = b.resultRow(targets, f.Result)
	case len(targets) == 1:
		err = resultMismatch(f.Result).WithDetail("Actual return type is %s.", unmodified(targets[0].Type))
	default:
		err = resultMismatch(f.Result).WithDetail("Final statement must return exactly one column.")
	}
	if err == nil {
		e, err = b.coerce(e, b.env.Function.Result, builtin.Assignment)
	}
	if err != nil {
		return nil, err
	}
	return []ir.Target{b.newTarget(b.env.Function.Name, e)}, nil
}

func (b *binder) resultRow(targets []ir.Target, result sqltype.Type) (ir.Expr, error) {
	if isShapeless(result) {
		fields := make([]sqltype.Field, len(targets))
		for i, t := range targets {
			fields[i] = sqltype.Field{Name: t.Name, Type: t.Type}
		}
		result = systype.RecordOf(fields)
	}
	args, used := make([]ir.Expr, len(result.Fields)), 0
	for i, field := range result.Fields {
		switch {
		case field.Dropped:
			args[i] = ir.Null(sqltype.Int4)
			continue
		case used == len(targets):
			return nil, resultMismatch(result).WithDetail("Final statement returns too few columns.")
		case !canCoerce(targets[used].Type, field.Type, builtin.Assignment):
			return nil, resultMismatch(result).WithDetail("Final statement returns %s instead of %s at column %d.",
				unmodified(targets[used].Type), unmodified(field.Type), used+1)
		}
		var err error
		if args[i], err = b.coerce(targets[used].Expr, field.Type, builtin.Assignment); err != nil {
			return nil, err
		}
		used++
	}
	if used < len(targets) {
		return nil, resultMismatch(result).WithDetail("Final statement returns too many columns.")
	}
	return builtin.RowOf(bare(result), args), nil
}

func resultMismatch(result sqltype.Type) *pgerr.Error {
	return errDefinition("return type mismatch in function declared to return %s", result)
}

// ErrNoResult is the error for a SQL function whose last statement returns no rows.
func ErrNoResult(result sqltype.Type) error {
	return resultMismatch(result).WithDetail("Function's final statement must be SELECT or INSERT/UPDATE/DELETE/MERGE RETURNING.")
}

// bodyStatements returns the statements of a RETURN or BEGIN ATOMIC body.
func bodyStatements(body *ast.Node) []*ast.Node {
	if r := body.GetReturnStmt(); r != nil {
		target := &ast.ResTarget{Val: r.Returnval, Location: -1}
		return []*ast.Node{selectNode(&ast.SelectStmt{
			TargetList: []*ast.Node{{Node: &ast.Node_ResTarget{ResTarget: target}}}, Op: ast.SetOperation_SETOP_NONE,
		})}
	}
	if body.GetNode() == nil {
		return nil
	}
	if body.GetList() == nil {
		return []*ast.Node{body}
	}
	var statements []*ast.Node
	for _, item := range body.GetList().Items {
		statements = append(statements, bodyStatements(item)...)
	}
	return statements
}

// unquotedBody binds a body now, so that it keeps what it uses from being dropped. One
// that only reads is stored as canonical SQL, and so means the same under any search
// path and after any renaming. Canonical SQL has no form for the others, which are
// stored as they are written.
func (b *binder) unquotedBody(f *catalog.Function, body *ast.Node) error {
	nodes := bodyStatements(body)
	switch {
	case f.Language != catalog.SQL:
		return errDefinition("inline SQL function body only valid for language SQL")
	case TakesAnyType(f):
		return errDefinition("SQL function with unquoted function body cannot have polymorphic arguments")
	case len(nodes) == 0 && !f.Result.Is(systype.Void):
		return ErrNoResult(f.Result)
	}
	var texts []string
	f.Atomic = body.GetReturnStmt() == nil
	for i, node := range nodes {
		statement := *b.source
		statement.Node, statement.Notices = node, nil
		// The last statement is checked against the result, and like the others stored as it stands.
		instance := Instance(f, nil, f.Returns())
		bound, err := FunctionBody(b.ctx, b.env, instance, &statement, false)
		if err == nil && i == len(nodes)-1 {
			_, err = FunctionBody(b.ctx, b.env, instance, &statement, true)
		}
		if err != nil {
			return pgerr.From(err).WithWhere(`SQL function "%s"`, f.Name)
		}
		switch s := bound.Statement.(type) {
		case *ir.Select:
			if !slices.ContainsFunc(bound.CTEs, func(cte *ir.CTE) bool { return cte.Change != nil }) {
				texts, f.Uses = append(texts, deparse.Query(s.Query)), append(f.Uses, deparse.Dependencies(s.Query)...)
				continue
			}
		case *ir.Insert, *ir.Change:
		default:
			return pgerr.Unsupported("%s in an unquoted SQL function body", s.Command())
		}
		for _, use := range bound.Relations {
			f.Uses = append(f.Uses, use.Relation.OID)
		}
		for _, called := range bound.Functions {
			f.Uses = append(f.Uses, called.OID)
		}
	}
	if f.Canonical = len(texts) == len(nodes); f.Canonical {
		f.Body = strings.Join(texts, "; ")
	} else {
		f.Body = atomicText(b.source.Text)
	}
	return nil
}

// atomicText returns the statements between BEGIN ATOMIC and END, with SELECT for RETURN.
func atomicText(definition string) string {
	var text strings.Builder
	tokens, copied := parse.Tokens(definition), -1
	for i := 1; i < len(tokens); i++ {
		switch start, end := tokens[i].Span(); {
		case copied < 0:
			if tokens[i-1].Is("begin") && tokens[i].Is("atomic") {
				copied = end
			}
		case tokens[i].Is("return") && tokens[i-1].Is(";", "atomic"):
			text.WriteString(definition[copied:start] + "SELECT")
			copied = end
		case i == len(tokens)-1:
			text.WriteString(definition[copied:start])
		}
	}
	return strings.TrimSpace(text.String())
}
