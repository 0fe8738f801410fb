package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func (b *binder) operation(n *ast.A_Expr) (ir.Expr, error) {
	switch n.Kind {
	case ast.A_Expr_Kind_AEXPR_IN:
		return b.inList(n)
	case ast.A_Expr_Kind_AEXPR_OP_ANY, ast.A_Expr_Kind_AEXPR_OP_ALL:
		return b.overArray(n)
	case ast.A_Expr_Kind_AEXPR_BETWEEN, ast.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		ast.A_Expr_Kind_AEXPR_BETWEEN_SYM, ast.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return b.between(n)
	case ast.A_Expr_Kind_AEXPR_DISTINCT, ast.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return b.distinctFrom(n)
	case ast.A_Expr_Kind_AEXPR_NULLIF:
		return b.nullIf(n)
	}
	name, err := b.operatorName(n.Name, n.Location)
	if err != nil {
		return nil, err
	}
	return b.infix(name, n.Location, n.Lexpr, n.Rexpr)
}

func (b *binder) nullIf(n *ast.A_Expr) (ir.Expr, error) {
	args, err := b.exprs([]*ast.Node{n.Lexpr, n.Rexpr})
	if err != nil {
		return nil, err
	}
	given := args[0].Type()
	equal, err := b.operator("=", n.Location, args...)
	if err != nil {
		return nil, err
	}
	// A row that had to give up its type to be compared gets it back.
	if given.IsRow() && !isAnonymous(given) && isShapeless(equal.Args[0].Type()) {
		return b.convert(operand{&ir.NullIf{Equal: equal}, n.Location}, bare(given), builtin.Explicit)
	}
	if t := equal.Args[0].Type(); t.Domain != nil {
		equal.Args[0] = relabel(equal.Args[0], bare(t), false)
	}
	t, err := b.withCommonCollation(equal.Args[0].Type(), []operand{{equal.Args[0], nowhere}, {equal.Args[1], nowhere}})
	equal.Args[0] = under(equal.Args[0], collation.Of(t))
	return &ir.NullIf{Equal: equal}, err
}

func (b *binder) operatorName(nodes []*ast.Node, at int32) (string, error) {
	name, err := b.dottedName(nodes, at)
	if !mayBeBuiltin(name) && !slices.ContainsFunc(builtin.Operators(name.Name), func(f *ir.Func) bool { return b.sees(f, name) }) {
		return name.String(), err
	}
	return name.Name, err
}

// apply binds an operator with its operands. left is nil for a prefix operator.
func (b *binder) apply(name string, at int32, left, right *ast.Node) (*ir.Call, error) {
	args := make([]operand, 0, 2)
	for _, node := range [...]*ast.Node{left, right} {
		if node != nil {
			x, err := b.expr(node)
			if err != nil {
				return nil, err
			}
			args = append(args, x)
		}
	}
	return b.operator(name, at, args...)
}

func (b *binder) operator(name string, at int32, args ...operand) (*ir.Call, error) {
	overloads, types := builtin.Operators(name), typesOf(args)
	// An untyped operand is first taken to have the type of the other.
	alike := types
	if len(args) == 2 && isUnknown(types[0]) {
		alike = []sqltype.Type{types[1], types[1]}
	} else if len(args) == 2 && isUnknown(types[1]) {
		alike = []sqltype.Type{types[0], types[0]}
	}
	if i := slices.IndexFunc(overloads, func(f *ir.Func) bool { return sameBases(f.Args, alike) }); i >= 0 {
		return b.builtinCall(overloads[i], overloads[i].Args, args)
	}
	var candidates []candidate
	for _, f := range overloads {
		if len(f.Args) == len(args) && b.sees(f, catalog.Name{}) {
			candidates = append(candidates, candidate{params: f.Args, builtin: f})
		}
	}
	best := choose(candidates, types)
	if len(best) != 1 {
		return nil, b.errorAt(at, operatorError(name, types, len(best) > 1))
	}
	return b.builtinCall(best[0].builtin, best[0].params, args)
}

func operatorError(name string, types []sqltype.Type, ambiguous bool) *pgerr.Error {
	signature := name + " " + typeLabel(types[len(types)-1])
	hint := "No operator matches the given name and argument type. You might need to add an explicit type cast."
	if len(types) == 2 {
		signature = typeLabel(types[0]) + " " + signature
		hint = "No operator matches the given name and argument types. You might need to add explicit type casts."
	}
	// In PostgreSQL, an untyped container of any element could be a range or a multirange.
	if ambiguous || len(types) == 2 && (name == "<@" && isUnknown(types[1]) || name == "@>" && isUnknown(types[0])) {
		return pgerr.New(pgerr.AmbiguousFunction, "operator is not unique: %s", signature).
			WithHint("Could not choose a best candidate operator. You might need to add explicit type casts.")
	}
	// These take JSON paths or text search values.
	if slices.ContainsFunc(types, isUnknown) && chars.HasWord("@? @@", name) {
		return pgerr.Unsupported("operator %s", signature)
	}
	return pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", signature).WithHint("%s", hint)
}

func (b *binder) distinctFrom(n *ast.A_Expr) (ir.Expr, error) {
	distinct := n.Kind == ast.A_Expr_Kind_AEXPR_DISTINCT
	for _, sides := range [][2]*ast.Node{{n.Lexpr, n.Rexpr}, {n.Rexpr, n.Lexpr}} {
		if sides[1].GetAConst().GetIsnull() {
			x, err := b.expr(sides[0])
			return &ir.Is{Arg: x.Expr, Test: ir.IsNull, Negate: distinct}, err
		}
	}
	if n.Lexpr.GetRowExpr() != nil && n.Rexpr.GetRowExpr() != nil {
		e, err := b.distinctRows(n)
		return negatedIf(!distinct, e), err
	}
	equal, err := b.apply("=", n.Location, n.Lexpr, n.Rexpr)
	return negatedIf(!distinct, &ir.Distinct{Equal: equal}), err
}

func negatedIf(negate bool, e ir.Expr) ir.Expr {
	if negate {
		return connect(ir.Not, e)
	}
	return e
}

// between spells out BETWEEN, so the subject is evaluated for each bound, as in
// PostgreSQL.
func (b *binder) between(n *ast.A_Expr) (ir.Expr, error) {
	low, high, inner, outer, name := ">=", "<=", ir.And, ir.Or, "AND"
	if n.Kind == ast.A_Expr_Kind_AEXPR_NOT_BETWEEN || n.Kind == ast.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		low, high, inner, outer, name = "<", ">", ir.Or, ir.And, "OR"
	}
	bounds := n.Rexpr.GetList().Items
	orders := [][2]*ast.Node{{bounds[0], bounds[1]}}
	if n.Kind == ast.A_Expr_Kind_AEXPR_BETWEEN_SYM || n.Kind == ast.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM {
		orders = append(orders, [2]*ast.Node{bounds[1], bounds[0]})
	}
	var ranges []ir.Expr
	for _, order := range orders {
		tests := make([]ir.Expr, 2)
		for i, op := range []string{low, high} {
			sets := b.scope.setCalls
			test, err := b.infix(op, n.Location, n.Lexpr, order[i])
			if err != nil {
				return nil, err
			}
			if tests[i], err = b.boolean(operand{test, b.start}, sets, name); err != nil {
				return nil, err
			}
		}
		ranges = append(ranges, connect(inner, tests...))
	}
	return connect(outer, ranges...), nil
}

func (b *binder) inList(n *ast.A_Expr) (ir.Expr, error) {
	if n.Lexpr.GetRowExpr() != nil {
		return b.rowInList(n)
	}
	before := b.nodes
	subject, err := b.expr(n.Lexpr)
	if err != nil {
		return nil, err
	}
	sets, size := b.scope.setCalls, b.nodes-before
	items, err := b.exprs(n.Rexpr.GetList().Items)
	if err != nil {
		return nil, err
	}
	if b.scope.setCalls > sets {
		return nil, b.refuseAt(b.scope.setAt, "a set-returning function in an IN list")
	}
	if hasSyntax(subject.Expr, ir.RowSyntax) {
		// The subject may be repeated for each item.
		b.nodes += size * len(items)
		return b.castRowInList(subject, items, identifiers(n.Name)[0], n.Location)
	}
	// Canonical SQL has the outcome of this step written out.
	if !b.stored {
		if err := b.unifyConstantItems(subject, items, identifiers(n.Name)[0], n.Location); err != nil {
			return nil, err
		}
	}
	return b.in(subject, items, identifiers(n.Name)[0], n.Location)
}

// unifyConstantItems gives the items of an IN list that use no column of this
// query a type in common with the subject, if they are several and have one that an
// array could hold.
func (b *binder) unifyConstantItems(subject operand, items []operand, op string, at int32) error {
	var constant []int
	group := []operand{subject}
	for i, x := range items {
		if b.ownColumn(x.Expr) == nil {
			constant, group = append(constant, i), append(group, x)
		}
	}
	t, ok := meetingType(typesOf(group))
	if len(constant) < 2 || !ok || isAnonymous(t) || isArray(t) {
		return nil
	}
	for _, i := range constant {
		var err error
		if items[i].Expr, err = b.convertBase(items[i], bare(t), builtin.Implicit); err != nil {
			return err
		}
	}
	if untypedParam(subject) == nil {
		return nil
	}
	// Those items decide the type of a parameter, wherever in the list they are.
	_, err := b.operator(op, at, subject, items[constant[0]])
	return err
}

// untypedParam returns x if it is a parameter that has no type yet, and otherwise nil.
func untypedParam(x operand) *ir.Param {
	if p, ok := x.Expr.(*ir.Param); ok && isUnknown(p.T) {
		return p
	}
	return nil
}

// ownColumn returns a reference in e to a column of the current query, or nil.
func (b *binder) ownColumn(e ir.Expr) *ir.Ref {
	var found *ir.Ref
	ir.Contains(e, func(e ir.Expr) bool {
		if ref, ok := e.(*ir.Ref); ok && b.origins[ref.Column.ID].scope == b.scope {
			found = ref
		}
		return found != nil
	})
	return found
}

// in tests that the subject equals any item or, for the operator <>, none.
func (b *binder) in(subject operand, items []operand, op string, at int32) (ir.Expr, error) {
	// An untyped subject takes a type for each comparison, and is cheap to repeat.
	if len(items) == 1 || isUnknown(subject.Type()) {
		tests, err := b.compareEach(subject, items, op, at)
		if err != nil {
			return nil, err
		}
		if op == "=" {
			return connect(ir.Or, tests...), nil
		}
		return connect(ir.And, tests...), nil
	}
	target := b.newTarget("", subject.Expr)
	b.standIn(target.Column, subject.Expr)
	tests, err := b.compareEach(operand{target.Ref(), subject.at}, items, "=", at)
	if err != nil && op != "=" {
		_, err = b.compareEach(subject, items, op, at)
	}
	return negatedIf(op != "=", &ir.In{Operand: target, Tests: tests}), err
}

func (b *binder) compareEach(subject operand, items []operand, op string, at int32) ([]ir.Expr, error) {
	tests, param := make([]ir.Expr, len(items)), untypedParam(subject)
	for i, x := range items {
		if param != nil && i > 0 {
			// Each comparison deduces a type of its own, and they must agree.
			subject.Expr = &ir.Param{Index: param.Index, T: systype.Unknown}
		}
		var err error
		if tests[i], err = b.operator(op, at, subject, x); err != nil {
			return nil, err
		}
	}
	return tests, nil
}
