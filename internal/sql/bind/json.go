package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// jsonSyntax binds the constructs of SQL/JSON. They become ordinary calls and casts,
// so later stages need not know of them.
func (b *binder) jsonSyntax(node *ast.Node) (ir.Expr, error) {
	switch n := node.Node.(type) {
	case *ast.Node_JsonObjectConstructor:
		c := n.JsonObjectConstructor
		var items []*ast.JsonValueExpr
		for _, member := range c.Exprs {
			items = append(items, memberItems(member.GetJsonKeyValue())...)
		}
		return b.jsonContainer("_build_object"+jsonVariant(c.Unique, c.AbsentOnNull), items, &ast.JsonAggConstructor{Output: c.Output, Location: c.Location})
	case *ast.Node_JsonArrayConstructor:
		c := n.JsonArrayConstructor
		var items []*ast.JsonValueExpr
		for _, element := range c.Exprs {
			items = append(items, element.GetJsonValueExpr())
		}
		return b.jsonContainer("_build_array"+jsonVariant(false, c.AbsentOnNull), items, &ast.JsonAggConstructor{Output: c.Output, Location: c.Location})
	case *ast.Node_JsonObjectAgg:
		a := n.JsonObjectAgg
		return b.jsonContainer("_object_agg"+jsonVariant(a.Unique, a.AbsentOnNull), memberItems(a.Arg), a.Constructor)
	case *ast.Node_JsonArrayAgg:
		a := n.JsonArrayAgg
		return b.jsonContainer("_agg"+jsonVariant(false, a.AbsentOnNull), []*ast.JsonValueExpr{a.Arg}, a.Constructor)
	case *ast.Node_JsonArrayQueryConstructor:
		return b.jsonArrayOfQuery(n.JsonArrayQueryConstructor)
	case *ast.Node_JsonIsPredicate:
		return b.isJSON(n.JsonIsPredicate)
	case *ast.Node_JsonParseExpr:
		return b.jsonParse(n.JsonParseExpr)
	case *ast.Node_JsonScalarExpr:
		return b.jsonScalar(n.JsonScalarExpr)
	case *ast.Node_JsonSerializeExpr:
		return b.jsonSerialize(n.JsonSerializeExpr)
	case *ast.Node_JsonFuncExpr:
		return nil, b.refuseAt(n.JsonFuncExpr.Location, "%s", jsonPathFunctions[n.JsonFuncExpr.Op])
	}
	return nil, b.refuseExpr(node)
}

var jsonPathFunctions = map[ast.JsonExprOp]string{
	ast.JsonExprOp_JSON_EXISTS_OP: "JSON_EXISTS", ast.JsonExprOp_JSON_QUERY_OP: "JSON_QUERY", ast.JsonExprOp_JSON_VALUE_OP: "JSON_VALUE",
}

// jsonColumnName returns the name that a construct of SQL/JSON gives its column, if any.
func jsonColumnName(node *ast.Node) string {
	switch node.GetNode().(type) {
	case *ast.Node_JsonObjectConstructor:
		return "json_object"
	case *ast.Node_JsonArrayConstructor, *ast.Node_JsonArrayQueryConstructor:
		return "json_array"
	case *ast.Node_JsonObjectAgg:
		return "json_objectagg"
	case *ast.Node_JsonArrayAgg:
		return "json_arrayagg"
	case *ast.Node_JsonParseExpr:
		return "json"
	case *ast.Node_JsonScalarExpr:
		return "json_scalar"
	case *ast.Node_JsonSerializeExpr:
		return "json_serialize"
	}
	return ""
}

func memberItems(n *ast.JsonKeyValue) []*ast.JsonValueExpr {
	return []*ast.JsonValueExpr{{RawExpr: n.Key}, n.Value}
}

// jsonVariant returns the end of the name of a constructor or an aggregate.
func jsonVariant(unique, absentOnNull bool) (suffix string) {
	if unique {
		suffix = "_unique"
	}
	if absentOnNull {
		suffix += "_strict"
	}
	return suffix
}

// jsonCall calls a built-in function that is neither an aggregate nor returns a set.
func (b *binder) jsonCall(name string, at int32, args ...ir.Expr) (ir.Expr, error) {
	site := &callSite{FuncCall: &ast.FuncCall{Location: at}, name: catalog.Name{Schema: builtinSchema, Name: name}, notation: standardNotation}
	for _, arg := range args {
		site.args = append(site.args, operand{arg, at})
	}
	return b.resolveCall(site)
}

func textConstant(s string) *ir.Const {
	v := vector.New(sqltype.Text)
	v.AppendString(s)
	return &ir.Const{Value: v}
}

// jsonContainer calls the function whose name is json or jsonb and then a suffix. It
// is jsonb if RETURNING says so or, without that clause, if any item is.
func (b *binder) jsonContainer(suffix string, items []*ast.JsonValueExpr, n *ast.JsonAggConstructor) (ir.Expr, error) {
	site := &callSite{
		FuncCall: &ast.FuncCall{AggOrder: n.AggOrder, AggFilter: n.AggFilter, Over: n.Over, Location: n.Location},
		sets:     b.scope.setCalls,
		notation: standardNotation,
	}
	for _, item := range items {
		x, err := b.jsonItem(item)
		if err != nil {
			return nil, err
		}
		site.args = append(site.args, x)
	}
	built := sqltype.JSON
	if slices.ContainsFunc(site.args, func(x operand) bool { return x.Type().Is(sqltype.JSONB) }) {
		built = sqltype.JSONB
	}
	t, err := b.jsonReturning(n.Output, built)
	if err != nil {
		return nil, err
	}
	if !t.Is(built) {
		if built = sqltype.JSON; t.Is(sqltype.JSONB) {
			built = sqltype.JSONB
		}
	}
	site.name = catalog.Name{Schema: builtinSchema, Name: built.Name + suffix}
	e, err := b.resolveCall(site)
	if err != nil {
		return nil, err
	}
	return b.jsonOutput(operand{e, n.Location}, t)
}

func saysFormatJSON(f *ast.JsonFormat) bool {
	return f.GetFormatType() == ast.JsonFormatType_JS_FORMAT_JSON
}

func isJSONType(t sqltype.Type) bool { return t.Is(sqltype.JSON) || t.Is(sqltype.JSONB) }

// holdsJSONText reports whether the values of a type can spell JSON.
func holdsJSONText(t sqltype.Type) bool { return t.Category == sqltype.String || t.Is(sqltype.Bytea) }

// checkJSONEncoding allows ENCODING only for bytea, and only UTF8.
func (b *binder) checkJSONEncoding(f *ast.JsonFormat, t sqltype.Type, misplaced *pgerr.Error) error {
	switch {
	case f.GetEncoding() <= ast.JsonEncoding_JS_ENC_DEFAULT:
		return nil
	case !t.Is(sqltype.Bytea):
		return b.errorAt(f.Location, misplaced)
	case f.Encoding != ast.JsonEncoding_JS_ENC_UTF8:
		return b.errorAt(f.Location, pgerr.New(pgerr.FeatureNotSupported, "unsupported JSON encoding").WithHint("Only UTF8 JSON encoding is supported."))
	}
	return nil
}

// jsonArgument binds an argument, which is text if it has no type.
func (b *binder) jsonArgument(node *ast.Node) (operand, error) {
	x, err := b.expr(node)
	if err == nil {
		x.Expr, err = b.orText(x)
	}
	return x, err
}

// jsonItem binds a value, which is itself JSON if FORMAT JSON follows it.
func (b *binder) jsonItem(n *ast.JsonValueExpr) (operand, error) {
	x, err := b.jsonArgument(n.RawExpr)
	if err != nil || !saysFormatJSON(n.Format) {
		return x, err
	}
	if err := b.checkJSONEncoding(n.Format, x.Type(), pgerr.New(pgerr.DatatypeMismatch, "JSON ENCODING clause is only allowed for bytea input type")); err != nil {
		return x, err
	}
	return b.asJSON(x, "explicit")
}

// asJSON reads a string or a bytea as json, and leaves json and jsonb as they are.
func (b *binder) asJSON(x operand, how string) (_ operand, err error) {
	switch t := x.Type(); {
	case isJSONType(t):
		return x, nil
	case !holdsJSONText(t):
		return x, b.failAt(x.at, pgerr.DatatypeMismatch, "cannot use non-string types with %s FORMAT JSON clause", how)
	}
	if x.Expr, err = b.jsonText(x); err == nil {
		x.Expr, err = b.convert(x, sqltype.JSON, builtin.Explicit)
	}
	return x, err
}

// jsonText converts a string, a bytea in UTF-8, json or jsonb to text.
func (b *binder) jsonText(x operand) (ir.Expr, error) {
	if x.Type().Is(sqltype.Bytea) {
		return b.jsonCall("convert_from", x.at, x.Expr, textConstant("UTF8"))
	}
	return b.convert(x, sqltype.Text, builtin.Explicit)
}

// jsonReturning returns the type in a RETURNING clause, or the given one if there is none.
func (b *binder) jsonReturning(n *ast.JsonOutput, absent sqltype.Type) (sqltype.Type, error) {
	if n == nil {
		return absent, nil
	}
	t, err := b.typeName(n.TypeName)
	if err != nil {
		return t, err
	}
	switch format := n.Returning.GetFormat(); {
	case t.Category == sqltype.Pseudo:
		return t, pgerr.New(pgerr.FeatureNotSupported, "returning pseudo-types is not supported in SQL/JSON functions")
	case saysFormatJSON(format) && !isJSONType(t) && !holdsJSONText(t):
		return t, b.failAt(format.Location, pgerr.FeatureNotSupported, "cannot use JSON format with non-string output types")
	default:
		return t, b.checkJSONEncoding(format, t, pgerr.New(pgerr.FeatureNotSupported, "cannot set JSON encoding for non-bytea output types"))
	}
}

// jsonOutput converts json or jsonb to the type that RETURNING names.
func (b *binder) jsonOutput(x operand, t sqltype.Type) (_ ir.Expr, err error) {
	if t.Is(sqltype.Bytea) {
		if x.Expr, err = b.jsonText(x); err == nil {
			x.Expr, err = b.jsonCall("convert_to", x.at, x.Expr, textConstant("UTF8"))
		}
		if err != nil {
			return nil, err
		}
	}
	return b.convert(x, t, builtin.Assignment)
}

// jsonArrayOfQuery binds JSON_ARRAY(query) as (SELECT JSON_ARRAYAGG(a) FROM (query) q (a)).
func (b *binder) jsonArrayOfQuery(n *ast.JsonArrayQueryConstructor) (ir.Expr, error) {
	column := []*ast.Node{{Node: &ast.Node_String_{String_: &ast.String{Sval: "a"}}}}
	aggregate := &ast.Node{Node: &ast.Node_JsonArrayAgg{JsonArrayAgg: &ast.JsonArrayAgg{
		Constructor:  &ast.JsonAggConstructor{Output: n.Output, Location: n.Location},
		Arg:          &ast.JsonValueExpr{RawExpr: &ast.Node{Node: &ast.Node_ColumnRef{ColumnRef: &ast.ColumnRef{Fields: column, Location: n.Location}}}, Format: n.Format},
		AbsentOnNull: n.AbsentOnNull,
	}}}
	e, err := b.subquery(&ast.SubLink{SubLinkType: ast.SubLinkType_EXPR_SUBLINK, Location: n.Location, Subselect: &ast.Node{Node: &ast.Node_SelectStmt{SelectStmt: &ast.SelectStmt{
		Op:         ast.SetOperation_SETOP_NONE,
		TargetList: []*ast.Node{{Node: &ast.Node_ResTarget{ResTarget: &ast.ResTarget{Val: aggregate, Location: n.Location}}}},
		FromClause: []*ast.Node{{Node: &ast.Node_RangeSubselect{RangeSubselect: &ast.RangeSubselect{Subquery: n.Query, Alias: &ast.Alias{Aliasname: "q", Colnames: column}}}}},
	}}}})
	if err == nil && len(e.(*ir.Subquery).Query.From.Output()) != 1 {
		return nil, b.failAt(n.Location, pgerr.SyntaxError, "subquery must return only one column")
	}
	return e, err
}

var jsonKinds = map[ast.JsonValueType]string{
	ast.JsonValueType_JS_TYPE_ANY: "value", ast.JsonValueType_JS_TYPE_OBJECT: "object",
	ast.JsonValueType_JS_TYPE_ARRAY: "array", ast.JsonValueType_JS_TYPE_SCALAR: "scalar",
}

func (b *binder) isJSON(n *ast.JsonIsPredicate) (ir.Expr, error) {
	x, err := b.jsonArgument(n.Expr)
	if err != nil {
		return nil, err
	}
	if t := x.Type(); !isJSONType(t) && !holdsJSONText(t) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "cannot use type %s in IS JSON predicate", t.SQLName)
	}
	text, err := b.jsonText(x)
	if err != nil {
		return nil, err
	}
	unique := ir.Int(sqltype.Bool, 0)
	if n.UniqueKeys {
		unique = ir.Int(sqltype.Bool, 1)
	}
	return b.jsonCall("is_json", n.Location, text, textConstant(jsonKinds[n.ItemType]), unique)
}

func (b *binder) jsonParse(n *ast.JsonParseExpr) (ir.Expr, error) {
	x, err := b.jsonItem(n.Expr)
	if err != nil {
		return nil, err
	}
	if holdsJSONText(x.Type()) {
		if x, err = b.asJSON(x, "implicit"); err != nil {
			return nil, err
		}
	}
	e, err := b.convert(x, sqltype.JSON, builtin.Explicit)
	if err != nil || !n.UniqueKeys {
		return e, err
	}
	return b.jsonCall("json_unique", n.Location, e)
}

func (b *binder) jsonScalar(n *ast.JsonScalarExpr) (ir.Expr, error) {
	x, err := b.jsonArgument(n.Expr)
	if err != nil {
		return nil, err
	}
	return b.jsonCall("to_json", n.Location, x.Expr)
}

func (b *binder) jsonSerialize(n *ast.JsonSerializeExpr) (ir.Expr, error) {
	x, err := b.jsonItem(n.Expr)
	if err == nil {
		x, err = b.asJSON(x, "implicit")
	}
	if err != nil {
		return nil, err
	}
	t, err := b.jsonReturning(n.Output, sqltype.Text)
	switch {
	case err != nil:
		return nil, err
	case !holdsJSONText(t):
		return nil, pgerr.New(pgerr.DatatypeMismatch, "cannot use type %s in RETURNING clause of JSON_SERIALIZE()", t.SQLName).
			WithHint("Try returning a string type or bytea.")
	}
	return b.jsonOutput(x, t)
}

// populatesRow reports whether e is a call that makes rows out of JSON. Such a function
// knows the types underneath domains and not their rules, which must be checked after it.
func populatesRow(e ir.Expr) bool {
	call, ok := e.(*ir.Call)
	return ok && call.T.IsRow() && strings.HasPrefix(call.Func.Name, "json") && strings.Contains(call.Func.Name, "_record")
}
