package bind

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
)

// fromItem is a source with the names that it brings. The last exposure is that
// of the item as a whole.
type fromItem struct {
	source    ir.Source
	exposures []exposure
}

func (f fromItem) fields() []field { return f.exposures[len(f.exposures)-1].fields }

// from binds a FROM list, and makes its names visible.
func (b *binder) from(nodes []*ast.Node) (ir.Source, error) {
	var source ir.Source
	s := b.scope
	// Each item makes the tree of joins one level deeper.
	defer func(depth int) { b.depth = depth }(b.depth)
	for _, node := range nodes {
		f, err := b.fromItem(node)
		if err != nil {
			return nil, err
		}
		if err := checkAliases(s.visible, f.exposures); err != nil {
			return nil, err
		}
		s.visible = append(s.visible, laterally(f.exposures, false)...)
		if b.depth++; source == nil {
			source = f.source
		} else {
			source = &ir.Join{Left: source, Right: f.source}
		}
	}
	for i := range s.visible {
		s.visible[i].lateralOnly = false
	}
	return source, nil
}

func (b *binder) fromItem(node *ast.Node) (fromItem, error) {
	if err := b.enter(); err != nil {
		return fromItem{}, err
	}
	defer b.leave()
	switch n := node.Node.(type) {
	case *ast.Node_RangeVar:
		return b.fromName(n.RangeVar)
	case *ast.Node_RangeSubselect:
		return b.fromSubquery(n.RangeSubselect)
	case *ast.Node_RangeFunction:
		return b.fromFunctions(n.RangeFunction)
	case *ast.Node_JoinExpr:
		return b.join(n.JoinExpr)
	case *ast.Node_RangeTableSample:
		return b.fromSample(n.RangeTableSample)
	case *ast.Node_JsonTable:
		return fromItem{}, b.refuseAt(n.JsonTable.Location, "JSON_TABLE")
	}
	return fromItem{}, b.refuseExpr(node)
}

func aliasOr(alias *ast.Alias, name string) string {
	if alias != nil {
		return alias.Aliasname
	}
	return name
}

// show gives a source its names. columns may include dropped ones.
func (b *binder) show(source ir.Source, columns []ir.Column, name string, alias *ast.Alias) (fromItem, error) {
	it, err := b.newItem(name, columns, identifiers(alias.GetColnames()))
	if err != nil {
		return fromItem{}, err
	}
	if sub, ok := source.(*ir.Subselect); ok && sub.View == nil {
		sub.Names = identifiers(alias.GetColnames())
	}
	it.source = source
	return fromItem{source, expose(it)}, nil
}

func (b *binder) fromName(r *ast.RangeVar) (fromItem, error) {
	name := aliasOr(r.Alias, r.Relname)
	if owner := b.findWith(r); owner != nil {
		if owner.with.recursion != nil {
			return b.fromWorkTable(owner, name, r.Alias)
		}
		q, err := b.readWith(owner, r.Location)
		if err != nil {
			return fromItem{}, err
		}
		return b.show(&ir.Subselect{Query: q, Alias: name, With: true}, q.Columns(), name, r.Alias)
	}
	if b.transition(r) != ir.NoTransition {
		return b.fromTransition(r)
	}
	rel, err := b.relation(r, lock.AccessShare)
	if err != nil {
		return fromItem{}, err
	}
	if rel.Kind == catalog.IndexRelation {
		return fromItem{}, b.errorAt(r.Location, errNotReadable(rel))
	}
	source, columns, err := b.scan(rel, name)
	if err != nil {
		return fromItem{}, err
	}
	f, err := b.show(source, columns, name, r.Alias)
	if err == nil {
		it := f.exposures[0].item
		if it.relation, it.aliased, it.concealed = rel, r.Alias != nil, b.conceal(rel, it.fields); it.concealed {
			b.need(b.reader, rel, catalog.MaySelect)
		}
	}
	return f, err
}

func (b *binder) scan(rel *catalog.Relation, alias string) (ir.Source, []ir.Column, error) {
	if b.stored && strings.HasPrefix(alias, deparse.ImpliedAlias) {
		alias = rel.Name
	}
	if rel.Kind == catalog.View {
		q, err := b.storedQuery(rel)
		if err != nil {
			return nil, nil, err
		}
		return &ir.Subselect{Query: q, Alias: alias, View: rel}, q.Columns(), nil
	}
	scan, err := b.tableScan(rel, alias)
	return scan, scan.Columns, err
}

// tableScan returns a scan with the table's indexes.
func (b *binder) tableScan(rel *catalog.Relation, alias string) (*ir.TableScan, error) {
	// The statement does not call the functions of an index by reading it.
	defer func(refusal error) { b.refusal = refusal }(b.refusal)
	scan := b.newScan(rel, alias)
	for _, index := range rel.Indexes {
		if index.Index.Valid {
			described, err := b.scanIndex(scan, index)
			if err != nil {
				return scan, err
			}
			scan.Indexes = append(scan.Indexes, described)
		}
	}
	return scan, nil
}

func (b *binder) scanIndex(scan *ir.TableScan, index *catalog.Relation) (out ir.ScanIndex, err error) {
	stored := func(sql string) (ir.Expr, error) {
		exprs, err := b.storedOver(scan.Columns, sql)
		if err != nil {
			return nil, err
		}
		return exprs[0], nil
	}
	out = ir.ScanIndex{Relation: index, Columns: make([]ir.Expr, len(index.Index.Columns))}
	for i, c := range index.Index.Columns {
		if c.Column >= 0 {
			out.Columns[i] = scan.Columns[c.Column].Ref()
		} else if out.Columns[i], err = stored(c.Expr); err != nil {
			return out, err
		}
		if e := out.Columns[i]; collation.AppliesTo(e.Type()) {
			out.Columns[i] = under(e, collation.Of(c.SortsAs(index.Schema.Columns[i].Type)))
		}
	}
	if index.Index.Predicate != "" {
		out.Predicate, err = stored(index.Index.Predicate)
	}
	return out, err
}

func (b *binder) newScan(rel *catalog.Relation, alias string) *ir.TableScan {
	columns := make([]ir.Column, len(rel.Schema.Columns))
	for i, c := range rel.Schema.Columns {
		if !c.Dropped {
			columns[i] = b.newColumn(c.Name, c.Type)
		}
	}
	return &ir.TableScan{Relation: rel, Alias: alias, Columns: columns}
}

func (b *binder) fromSubquery(n *ast.RangeSubselect) (fromItem, error) {
	b.scope.lateral = n.Lateral
	q, err := b.query(n.Subquery)
	b.scope.lateral = false
	if err != nil {
		return fromItem{}, err
	}
	name := aliasOr(n.Alias, "")
	if isPlainValues(n.Subquery.GetSelectStmt()) {
		values := q.From.(*ir.Values)
		values.Alias = name
		rename(values.Columns, n.Alias)
		return b.show(values, values.Columns, name, n.Alias)
	}
	return b.show(&ir.Subselect{Query: q, Alias: name}, q.Columns(), name, n.Alias)
}

func isPlainValues(n *ast.SelectStmt) bool {
	return len(n.GetValuesLists()) > 0 && len(n.SortClause) == 0 && n.LimitCount == nil && n.LimitOffset == nil &&
		len(n.LockingClause) == 0 && n.WithClause == nil
}

func rename(columns []ir.Column, alias *ast.Alias) {
	for i, name := range identifiers(alias.GetColnames()) {
		if i < len(columns) {
			columns[i].Name = name
		}
	}
}
