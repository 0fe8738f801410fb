package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

var errTooManyTargets = pgerr.New(pgerr.TooManyColumns, "target lists can have at most %d entries", maxTargets)

// selection is a query whose literals and parameters in the output may still
// lack a type, for what reads the query to decide.
type selection struct {
	*ir.Query
	// locations has the start of each target.
	locations []int32
}

func (s *selection) output(i int) operand { return operand{s.Targets[i].Expr, s.locations[i]} }

func (s *selection) setOutput(i int, e ir.Expr) { s.Targets[i].Expr, s.Targets[i].Type = e, e.Type() }

func (b *binder) selectionOf(from ir.Source) *selection {
	q := b.project(from)
	return &selection{q, slices.Repeat([]int32{nowhere}, len(q.Targets))}
}

// query binds a SELECT, VALUES or TABLE. Outputs with no type become text.
func (b *binder) query(node *ast.Node) (*ir.Query, error) {
	s, err := b.selection(node)
	if err != nil {
		return nil, err
	}
	return s.Query, b.typeOutputs(s)
}

func (b *binder) typeOutputs(s *selection) error {
	for i := range s.Targets {
		e, err := b.orText(s.output(i))
		if err != nil {
			return err
		}
		s.setOutput(i, e)
	}
	return nil
}

func (b *binder) selection(node *ast.Node) (*selection, error) {
	switch n := node.Node.(type) {
	case *ast.Node_SelectStmt:
		return b.selectStmt(n.SelectStmt)
	case *ast.Node_ExecuteStmt:
		return b.executeQuery(n.ExecuteStmt)
	}
	return nil, pgerr.Unsupported("INSERT, UPDATE, DELETE or MERGE as a query")
}

// leftmost returns the first SELECT of a set operation, which holds its INTO.
func leftmost(n *ast.SelectStmt) *ast.SelectStmt {
	for n.Larg != nil {
		n = n.Larg
	}
	return n
}

func (b *binder) selectStmt(n *ast.SelectStmt) (*selection, error) {
	if err := b.enter(); err != nil {
		return nil, err
	}
	defer b.leave()
	if n.IntoClause != nil && n != b.selectInto() {
		return nil, b.failAt(n.IntoClause.Rel.Location, pgerr.SyntaxError, "SELECT ... INTO is not allowed here")
	}
	outer := b.scope
	defer func() { b.scope = outer }()
	if err := b.with(n.WithClause); err != nil {
		return nil, err
	}
	own := b.pushScope()
	var (
		s   *selection
		err error
	)
	switch {
	case n.Larg != nil:
		s, err = b.setOperation(n)
	case len(n.ValuesLists) > 0:
		s, err = b.valuesStmt(n)
	default:
		s, err = b.plainSelect(n)
	}
	if err != nil {
		return nil, err
	}
	if err := b.limits(s.Query, n); err != nil {
		return nil, err
	}
	if len(s.Targets)+len(s.Hidden) > maxTargets {
		return nil, errTooManyTargets
	}
	if own.recursive && len(own.aggregates) > 0 {
		return nil, b.failAt(own.aggregateAt, pgerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term")
	}
	s.With, s.Aggregates, s.Windows = definedBetween(outer, own), own.aggregates, own.windows
	s.Grouped = len(s.GroupBy)+len(s.Sets)+len(s.Aggregates)+len(own.groupings) > 0 || s.Having != nil
	if err := b.lockRows(s.Query, n); err != nil {
		return nil, err
	}
	if s.Grouped {
		return s, b.regroup(s.Query)
	}
	return s, nil
}

// selectInto returns the one SELECT of the statement that may have INTO, or nil.
func (b *binder) selectInto() *ast.SelectStmt {
	node := b.source.Node
	if explain := node.GetExplainStmt(); explain != nil {
		node = explain.Query
	}
	if n := node.GetSelectStmt(); n != nil {
		return leftmost(n)
	}
	return nil
}

func (b *binder) plainSelect(n *ast.SelectStmt) (s *selection, err error) {
	s = &selection{Query: &ir.Query{}}
	if s.From, err = b.from(n.FromClause); err != nil {
		return nil, err
	}
	if err := b.defineWindows(s.Query, n.WindowClause); err != nil {
		return nil, err
	}
	if err := b.targets(inTargets, s, n.TargetList); err != nil {
		return nil, err
	}
	if n.WhereClause != nil {
		if s.Where, err = b.condition(inWhere, n.WhereClause, "WHERE"); err != nil {
			return nil, err
		}
	}
	if n.HavingClause != nil {
		if s.Having, err = b.condition(inHaving, n.HavingClause, "HAVING"); err != nil {
			return nil, err
		}
	}
	sorted, err := b.orderBy(s, n.SortClause)
	if err != nil {
		return nil, err
	}
	if err := b.groupBy(s, n.GroupClause, n.GroupDistinct); err != nil {
		return nil, err
	}
	return s, b.distinct(s, n.DistinctClause, sorted)
}

func (b *binder) targets(c clause, s *selection, nodes []*ast.Node) error {
	s.Targets, s.locations = make([]ir.Target, 0, len(nodes)), make([]int32, 0, len(nodes))
	for _, node := range nodes {
		t := node.GetResTarget()
		if expands(t.Val) {
			fields, err := b.expand(c, t.Val)
			if err != nil {
				return err
			}
			for _, f := range fields {
				s.Targets, s.locations = append(s.Targets, b.newTarget(f.name, f.expr)), append(s.locations, t.Location)
			}
		} else {
			x, err := b.exprIn(c, t.Val)
			if err != nil {
				return err
			}
			name := t.Name
			if name == "" {
				name = b.outputName(t.Val)
			}
			s.Targets, s.locations = append(s.Targets, b.newTarget(name, x.Expr)), append(s.locations, x.at)
		}
		if len(s.Targets) > maxTargets {
			return errTooManyTargets
		}
	}
	return nil
}

// outputName names a column that has no alias, once its expression is bound.
func (b *binder) outputName(node *ast.Node) string {
	if name, _ := b.suggestedName(node); name != "" {
		return name
	}
	return "?column?"
}

// suggestedName returns the name of an expression, if any. A name that is not
// firm gives way to that of a cast or a CASE around it.
func (b *binder) suggestedName(node *ast.Node) (name string, firm bool) {
	last := func(nodes []*ast.Node) string { return nodes[len(nodes)-1].GetString_().GetSval() }
	switch n := node.GetNode().(type) {
	case *ast.Node_ColumnRef:
		return lastName(n.ColumnRef.Fields), true
	case *ast.Node_AIndirection:
		if name := lastName(n.AIndirection.Indirection); name != "" {
			return name, true
		}
		return b.suggestedName(n.AIndirection.Arg)
	case *ast.Node_AArrayExpr:
		name = "array"
	case *ast.Node_RowExpr:
		name = "row"
	case *ast.Node_FuncCall:
		return last(n.FuncCall.Funcname), true
	case *ast.Node_CollateClause:
		return b.suggestedName(n.CollateClause.Arg)
	case *ast.Node_TypeCast:
		if name, firm := b.suggestedName(n.TypeCast.Arg); firm {
			return name, true
		}
		return last(n.TypeCast.TypeName.Names), false
	case *ast.Node_CaseExpr:
		if name, firm := b.suggestedName(n.CaseExpr.Defresult); firm {
			return name, true
		}
		return "case", false
	case *ast.Node_SubLink:
		name = b.subqueryNames[n.SubLink]
	case *ast.Node_AExpr:
		if n.AExpr.Kind == ast.A_Expr_Kind_AEXPR_NULLIF {
			name = "nullif"
		}
	case *ast.Node_MergeSupportFunc:
		name = "merge_action"
	case *ast.Node_GroupingFunc:
		name = "grouping"
	case *ast.Node_CoalesceExpr:
		name = "coalesce"
	case *ast.Node_MinMaxExpr:
		if name = "least"; n.MinMaxExpr.Op == ast.MinMaxOp_IS_GREATEST {
			name = "greatest"
		}
	case *ast.Node_SqlvalueFunction:
		name = valueFunctions[n.SqlvalueFunction.Op].keyword
	default:
		name = jsonColumnName(node)
	}
	return name, name != ""
}

func (b *binder) limits(q *ir.Query, n *ast.SelectStmt) (err error) {
	if q.Offset, err = b.limit(n.LimitOffset, "OFFSET"); err != nil {
		return err
	}
	q.WithTies = n.LimitOption == ast.LimitOption_LIMIT_OPTION_WITH_TIES
	if q.WithTies && n.LimitCount.GetAConst().GetIsnull() {
		return pgerr.New(pgerr.InvalidRowCountInLimitClause, "row count cannot be null in FETCH FIRST ... WITH TIES clause")
	}
	q.Limit, err = b.limit(n.LimitCount, "LIMIT")
	return err
}

func (b *binder) limit(node *ast.Node, name string) (ir.Expr, error) {
	if node == nil {
		return nil, nil
	}
	x, err := b.exprIn(clause{name: name}, node)
	if err != nil {
		return nil, err
	}
	e, err := b.require(x, sqltype.Int8, name)
	if err != nil {
		return nil, err
	}
	return e, b.checkInvariant(e, name)
}

// checkInvariant refuses an argument that could differ from row to row.
func (b *binder) checkInvariant(e ir.Expr, construct string) error {
	if ref := b.ownColumn(e); ref != nil {
		return b.failAt(b.locationOf(ref), pgerr.InvalidColumnReference, "argument of %s must not contain variables", construct)
	}
	return nil
}
