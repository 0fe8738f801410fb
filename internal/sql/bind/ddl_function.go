package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

const maxFunctionParams = 100

func errDefinition(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...)
}

func (b *binder) createFunction(n *ast.CreateFunctionStmt) (ir.Statement, error) {
	if n.IsProcedure {
		return nil, pgerr.Unsupported("CREATE PROCEDURE")
	}
	name, err := b.objectName(n.Funcname, "qualified")
	if err != nil {
		return nil, err
	}
	f := &catalog.Function{Name: name.Name, Volatility: catalog.Volatile, ReturnsSet: n.ReturnType.GetSetof()}
	options, err := b.functionOptions(f, n)
	if err != nil {
		return nil, err
	}
	for _, p := range n.Parameters {
		if err := b.defineParam(f, p.GetFunctionParameter()); err != nil {
			return nil, err
		}
	}
	if f.Result, err = b.functionResult(n.ReturnType); err != nil {
		return nil, err
	}
	switch source := options["as"].GetList().GetItems(); {
	case source == nil && n.SqlBody == nil:
		err = errDefinition("no function body specified")
	case source != nil && n.SqlBody != nil:
		err = errDefinition("duplicate function body specified")
	case len(source) > 1:
		err = errDefinition(`only one AS item needed for language "sql"`)
	case source != nil:
		f.Body = source[0].GetString_().GetSval()
	default:
		err = b.canonicalBody(f, n.SqlBody)
	}
	slices.Sort(f.Uses)
	f.Uses = slices.Compact(f.Uses)
	return &ir.CreateFunction{Schema: name.Schema, Function: f, Replace: n.Replace}, err
}

// functionOptions applies the options to f, and returns them by name.
func (b *binder) functionOptions(f *catalog.Function, n *ast.CreateFunctionStmt) (map[string]*ast.Node, error) {
	options := map[string]*ast.Node{}
	for _, node := range n.Options {
		def := node.GetDefElem()
		if _, repeated := options[def.Defname]; repeated {
			return nil, b.failAt(def.Location, pgerr.SyntaxError, "conflicting or redundant options")
		}
		options[def.Defname] = def.Arg
		if err := applyFunctionOption(f, def.Defname, definitionText(def.Arg)); err != nil {
			return nil, err
		}
	}
	if options["language"] == nil && n.SqlBody == nil {
		return nil, errDefinition("no language specified")
	}
	return options, nil
}

func applyFunctionOption(f *catalog.Function, name, value string) error {
	switch name {
	case "as":
	case "language":
		return checkLanguage(value)
	case "volatility":
		f.Volatility = map[string]catalog.Volatility{"immutable": catalog.Immutable, "stable": catalog.Stable, "volatile": catalog.Volatile}[value]
	case "strict":
		f.Strict = value == "true"
	case "cost", "rows":
		if x, _ := strconv.ParseFloat(value, 64); x <= 0 {
			return pgerr.New(pgerr.InvalidParameterValue, "%s must be positive", strings.ToUpper(name))
		}
		if name == "rows" && !f.ReturnsSet {
			return pgerr.New(pgerr.InvalidParameterValue, "ROWS is not applicable when function does not return a set")
		}
	case "parallel":
		if value != "safe" && value != "restricted" && value != "unsafe" {
			return pgerr.New(pgerr.SyntaxError, `parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`)
		}
	case "security":
		if value == "true" {
			return pgerr.Unsupported("SECURITY DEFINER")
		}
	case "leakproof":
		if value == "true" {
			return pgerr.Unsupported("LEAKPROOF")
		}
	default:
		return pgerr.Unsupported("CREATE FUNCTION ... %s", strings.ToUpper(name))
	}
	return nil
}

func checkLanguage(name string) error {
	switch name {
	case "sql":
		return nil
	case "plpgsql", "c", "internal":
		return pgerr.Unsupported(`language "%s"`, name)
	}
	return pgerr.New(pgerr.UndefinedObject, `language "%s" does not exist`, name)
}

var refusedParamModes = map[ast.FunctionParameterMode]string{
	ast.FunctionParameterMode_FUNC_PARAM_OUT:      "an OUT parameter",
	ast.FunctionParameterMode_FUNC_PARAM_INOUT:    "an INOUT parameter",
	ast.FunctionParameterMode_FUNC_PARAM_VARIADIC: "a VARIADIC parameter",
	ast.FunctionParameterMode_FUNC_PARAM_TABLE:    "RETURNS TABLE",
}

func (b *binder) defineParam(f *catalog.Function, n *ast.FunctionParameter) error {
	switch refused := refusedParamModes[n.Mode]; {
	case refused != "":
		return b.refuseAt(n.Location, "%s", refused)
	case n.ArgType.GetSetof():
		return b.errorAt(n.Location, errDefinition("functions cannot accept set arguments"))
	case n.Name != "" && slices.ContainsFunc(f.Params, func(p catalog.Param) bool { return p.Name == n.Name }):
		return b.errorAt(n.Location, errDefinition(`parameter name "%s" used more than once`, n.Name))
	case n.Defexpr == nil && len(f.Params) > 0 && f.Params[len(f.Params)-1].Default != "":
		return b.errorAt(n.Location, errDefinition("input parameters after one with a default value must also have defaults"))
	case len(f.Params) == maxFunctionParams:
		return pgerr.New(pgerr.TooManyArguments, "functions cannot have more than %d arguments", maxFunctionParams)
	}
	t, err := b.typeName(n.ArgType)
	if err != nil {
		return err
	}
	if isPseudoType(t) {
		return errDefinition("SQL functions cannot have arguments of type %s", t)
	}
	p := catalog.Param{Name: n.Name, Type: t.WithMod(sqltype.NoMod)}
	if n.Defexpr != nil {
		e, err := b.paramDefault(n.Defexpr, p.Type)
		if err != nil {
			return err
		}
		p.Default, f.Uses = deparse.Expr(e), append(f.Uses, deparse.ExprDependencies(e)...)
	}
	f.Params = append(f.Params, p)
	return nil
}

// paramDefault binds apart from the statement, whose parameters it must not see.
func (b *binder) paramDefault(node *ast.Node, t sqltype.Type) (ir.Expr, error) {
	defer func(env Env, params []sqltype.Type) { b.env, b.params = env, params }(b.env, b.params)
	b.env.Function, b.env.InferParams, b.params = nil, false, nil
	x, err := b.exprIn(inDefault, node)
	if err != nil {
		return nil, err
	}
	if !canCoerce(x.Type(), t, builtin.Assignment) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "argument of DEFAULT must be type %s, not type %s", t, x.Type().SQLName)
	}
	return b.convert(x, t, builtin.Assignment)
}

func (b *binder) functionResult(n *ast.TypeName) (sqltype.Type, error) {
	if n == nil {
		return sqltype.Type{}, errDefinition("function result type must be specified")
	}
	t, err := b.typeName(n)
	if err != nil {
		return t, err
	}
	if isPseudoType(t) && !t.Is(sqltype.Void) {
		return t, errDefinition("SQL functions cannot return type %s", t)
	}
	return t.WithMod(sqltype.NoMod), nil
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

// canonicalBody binds a body now, so that it means the same under any search
// path and keeps what it uses from being dropped.
func (b *binder) canonicalBody(f *catalog.Function, body *ast.Node) error {
	nodes := bodyStatements(body)
	if len(nodes) == 0 && !f.Result.Is(sqltype.Void) {
		return errDefinition("return type mismatch in function declared to return %s", f.Result).
			WithDetail("Function's final statement must be SELECT or INSERT/UPDATE/DELETE/MERGE RETURNING.").
			WithWhere(`SQL function "%s"`, f.Name)
	}
	texts := make([]string, len(nodes))
	for i, node := range nodes {
		if node.GetSelectStmt() == nil || leftmost(node.GetSelectStmt()).IntoClause != nil {
			return pgerr.Unsupported("%s in an unquoted SQL function body", statementName(node))
		}
		statement := *b.source
		statement.Node, statement.Notices = node, nil
		bound, err := FunctionBody(b.ctx, b.env, f, &statement, i == len(nodes)-1)
		if err != nil {
			return pgerr.From(err).WithWhere(`SQL function "%s"`, f.Name)
		}
		if slices.ContainsFunc(bound.CTEs, func(cte *ir.CTE) bool { return cte.Change != nil }) {
			return pgerr.Unsupported("a data-modifying statement in an unquoted SQL function body")
		}
		q := bound.Statement.(*ir.Select).Query
		texts[i], f.Uses = deparse.Query(q), append(f.Uses, deparse.Dependencies(q)...)
	}
	f.Body, f.Canonical = strings.Join(texts, "; "), true
	return nil
}
