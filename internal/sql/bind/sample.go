package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func (b *binder) fromSample(n *ast.RangeTableSample) (fromItem, error) {
	f, err := b.fromItem(n.Relation)
	if err != nil {
		return f, err
	}
	scan, ok := f.source.(*ir.TableScan)
	if !ok || scan.Relation.IsSystem() || scan.Relation.Kind != catalog.Table && scan.Relation.Kind != catalog.MaterializedView {
		return f, b.failAt(n.Relation.GetRangeVar().GetLocation(), pgerr.FeatureNotSupported,
			"TABLESAMPLE clause can only be applied to tables and materialized views")
	}
	method, err := b.dottedName(n.Method, n.Location)
	switch {
	case err != nil:
		return f, err
	case !mayBeBuiltin(method) || !chars.HasWord("bernoulli system", method.Name):
		return f, b.failAt(n.Location, pgerr.UndefinedObject, "tablesample method %s does not exist", method)
	case len(n.Args) != 1:
		return f, b.failAt(n.Location, pgerr.InvalidTablesampleArgument, "tablesample method %s requires 1 argument, not %d", method, len(n.Args))
	}
	b.rowID(scan)
	sample := &ir.Sample{Scan: scan, System: method.Name == "system"}
	if sample.Percent, err = b.sampleArgument(n.Args[0], sqltype.Float4, "TABLESAMPLE"); err == nil && n.Repeatable != nil {
		sample.Seed, err = b.sampleArgument(n.Repeatable, sqltype.Float8, "REPEATABLE")
	}
	return fromItem{sample, f.exposures}, err
}

func (b *binder) sampleArgument(node *ast.Node, t sqltype.Type, construct string) (ir.Expr, error) {
	x, err := b.exprIn(clause{name: inFromFunction.name}, node)
	if err != nil {
		return nil, err
	}
	return b.require(x, t, construct)
}
