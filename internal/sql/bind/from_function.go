package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// fromFunctions binds a call in FROM, or the several of ROWS FROM.
func (b *binder) fromFunctions(n *ast.RangeFunction) (fromItem, error) {
	calls, err := b.fromCalls(n)
	if err != nil {
		return fromItem{}, err
	}
	scan := &ir.FunctionScan{Alias: aliasOr(n.Alias, b.outputName(calls[0].node))}
	for _, call := range calls {
		name := scan.Alias
		if len(calls) > 1 {
			name = b.outputName(call.node)
		}
		if err := b.addCall(scan, call, name); err != nil {
			return fromItem{}, err
		}
	}
	if n.Ordinality {
		scan.Ordinality = b.newColumn("ordinality", sqltype.Int8)
	}
	renameOutput(scan, identifiers(n.Alias.GetColnames()))
	columns := scan.Output()
	f, err := b.show(scan, columns, scan.Alias, n.Alias)
	if err == nil {
		f.exposures[0].scalar = len(columns) == 1 && scan.Fields == nil
	}
	return f, err
}

// fromCall is a call in FROM, with its column definition list if any.
type fromCall struct {
	node        *ast.Node
	definitions []*ast.Node
}

// fromCalls lists the calls of an item. Unnest of several arrays is a call for each.
func (b *binder) fromCalls(n *ast.RangeFunction) (calls []fromCall, err error) {
	for _, node := range n.Functions {
		pair := node.GetList().Items
		call, definitions := pair[0].GetFuncCall(), pair[1].GetList().GetItems()
		if len(call.GetArgs()) < 2 || len(definitions) > 0 || !slices.Equal(identifiers(call.Funcname), []string{"unnest"}) {
			calls = append(calls, fromCall{pair[0], definitions})
			continue
		}
		for _, arg := range call.Args {
			one := proto.CloneOf(pair[0])
			one.GetFuncCall().Args = []*ast.Node{arg}
			calls = append(calls, fromCall{node: one})
		}
	}
	if len(n.Coldeflist) == 0 {
		return calls, nil
	}
	var problem string
	switch {
	case len(calls[0].definitions) > 0:
		problem = "multiple column definition lists are not allowed for the same function"
	case len(calls) > 1 && n.IsRowsfrom:
		problem = "ROWS FROM() with multiple functions cannot have a column definition list"
	case len(calls) > 1:
		problem = "UNNEST() with multiple arguments cannot have a column definition list"
	case n.Ordinality:
		problem = "WITH ORDINALITY cannot be used with a column definition list"
	default:
		calls[0].definitions = n.Coldeflist
		return calls, nil
	}
	return nil, b.failAt(n.Coldeflist[0].GetColumnDef().GetLocation(), pgerr.SyntaxError, "%s", problem)
}

// addCall binds a call. Unless it names its own result, a scalar one has the given name.
func (b *binder) addCall(scan *ir.FunctionScan, call fromCall, name string) error {
	e, err := b.fromFunction(call.node)
	if err != nil {
		return err
	}
	if err := b.checkDefinitions(e, call); err != nil {
		return err
	}
	shape := e.Type()
	if len(call.definitions) > 0 {
		if shape, err = b.definedRow(call.definitions); err != nil {
			return err
		}
		if err := giveShape(e, shape); err != nil {
			return err
		}
	}
	target := b.newTarget(cmp.Or(resultName(e), name), e)
	scan.Calls = append(scan.Calls, target)
	if !shape.IsRow() {
		return nil
	}
	var row ir.Expr = target.Ref()
	if isShapeless(target.Type) {
		if row, err = b.coerce(row, shape, builtin.Explicit); err != nil {
			return err
		}
	}
	var fields []ir.Target
	for i, f := range shape.Fields {
		if f.Dropped {
			continue
		}
		value, err := b.coerce(builtin.FieldOf(row, i), f.Type, builtin.Assignment)
		if err != nil {
			return err
		}
		if populatesRow(e) {
			if value, err = b.constrain(value, f.Type, builtin.Implicit); err != nil {
				return err
			}
		}
		fields = append(fields, b.newTarget(f.Name, value))
	}
	if scan.Fields == nil {
		scan.Fields = map[ir.ColumnID][]ir.Target{}
	}
	scan.Fields[target.ID] = fields
	return nil
}

// resultName returns the name of a function's only output parameter, if it has one.
func resultName(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.UserCall:
		if outputs := e.Function.Outputs(); len(outputs) == 1 {
			return outputs[0].Name
		}
	case *ir.Call:
		if chars.HasWord("json_array_elements json_array_elements_text jsonb_array_elements jsonb_array_elements_text", e.Func.Name) {
			return "value"
		}
	}
	return ""
}

// checkDefinitions requires a column definition list just where nothing else names
// the columns.
func (b *binder) checkDefinitions(e ir.Expr, call fromCall) error {
	if len(call.definitions) == 0 {
		if ir.NeedsColumnList(e) {
			return b.failAt(ownLocation(call.node), pgerr.SyntaxError, `a column definition list is required for functions returning "record"`)
		}
		return nil
	}
	problem := `only allowed for functions returning "record"`
	switch t := e.Type(); {
	case ir.NeedsColumnList(e):
		return nil
	case isAnonymous(t):
		problem = "redundant for a function with OUT parameters"
	case t.IsRow():
		problem = "redundant for a function returning a named composite type"
	}
	return b.failAt(call.definitions[0].GetColumnDef().GetLocation(), pgerr.SyntaxError, "a column definition list is %s", problem)
}

// definedRow returns the record that a column definition list describes.
func (b *binder) definedRow(definitions []*ast.Node) (t sqltype.Type, err error) {
	if len(definitions) > maxTargets {
		return t, pgerr.New(pgerr.TooManyColumns, "column definition lists can have at most %d entries", maxTargets)
	}
	fields := make([]sqltype.Field, len(definitions))
	for i, node := range definitions {
		n := node.GetColumnDef()
		switch {
		case slices.ContainsFunc(fields[:i], func(f sqltype.Field) bool { return f.Name == n.Colname }):
			return t, pgerr.New(pgerr.DuplicateColumn, `column name "%s" specified more than once`, n.Colname)
		case n.TypeName.Setof:
			return t, b.failAt(n.Location, pgerr.InvalidTableDefinition, `column "%s" cannot be declared SETOF`, n.Colname)
		}
		fields[i].Name = n.Colname
		if fields[i].Type, err = b.declaredType(n.Colname, n.TypeName, n.CollClause); err != nil {
			return t, err
		}
	}
	return systype.RecordOf(fields), nil
}

// giveShape tells a function that returns records which ones to make. Records that
// it only passes on keep their type.
func giveShape(e ir.Expr, shape sqltype.Type) error {
	if t := e.Type(); !isShapeless(t) && !t.Is(shape) {
		return pgerr.New(pgerr.DatatypeMismatch, "function return row and query-specified return row do not match")
	}
	switch e := e.(type) {
	case *ir.UserCall:
		e.T = shape
	case *ir.Call:
		if len(e.Args) == 0 || !isShapeless(e.Args[0].Type()) || !isArray(e.Args[0].Type()) {
			e.T = shape
		}
	}
	return nil
}

func renameOutput(scan *ir.FunctionScan, names []string) {
	rename := func(c *ir.Column) {
		if len(names) > 0 {
			c.Name, names = names[0], names[1:]
		}
	}
	for i, call := range scan.Calls {
		fields, ok := scan.Fields[call.ID]
		if !ok {
			rename(&scan.Calls[i].Column)
		}
		for j := range fields {
			rename(&fields[j].Column)
		}
	}
	rename(&scan.Ordinality)
}

// fromFunction binds a call in FROM, which is lateral without saying so.
func (b *binder) fromFunction(node *ast.Node) (ir.Expr, error) {
	s := b.scope
	defer func(sets int) { s.lateral, s.setCalls = false, sets }(s.setCalls)
	s.lateral = true
	x, err := b.exprIn(inFromFunction, node)
	if err != nil {
		return nil, err
	}
	if c, ok := x.Expr.(*ir.Constrain); ok && populatesRow(c.Arg) {
		x.Expr = c.Arg // Its columns are checked instead.
	}
	if slices.ContainsFunc(ir.Children(x.Expr), returnsSet) {
		return nil, b.nestedSetInFrom()
	}
	return b.orText(x)
}

func (b *binder) nestedSetInFrom() error {
	return b.failAt(b.scope.setAt, pgerr.FeatureNotSupported, "set-returning functions must appear at top level of FROM")
}
