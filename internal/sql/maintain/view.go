package maintain

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// updateView deletes before it inserts, so that a unique index sees only the outcome. A row
// that is both lost and gained stays where it is, and so is no change to the view's readers.
func (r *refresh) updateView(ctx context.Context, terms []term) (c Counts, err error) {
	queries := make([]*ir.Query, len(terms))
	for i, t := range terms {
		queries[i] = withFrom(r.result, t.from)
	}
	if !hasLosses(terms) {
		c.Inserted, err = r.insertAll(ctx, r.view.Relation, queries)
		return c, err
	}
	for i, t := range terms {
		queries[i].Targets = append(slices.Clip(r.result.Targets), r.target(t.sign()))
	}
	signed, err := r.store(ctx, queries...)
	if signed == nil {
		return c, err
	}
	net, err := r.store(ctx, r.cancelOut(signed))
	if net == nil {
		return c, err
	}
	if c.Deleted, err = r.deleteFromView(ctx, net); err != nil {
		return c, err
	}
	c.Inserted, err = r.Insert(ctx, r.view.Relation, r.gains(net))
	return c, err
}

// counted is a scan of a table that has the view's columns, and then a number of copies.
type counted struct {
	*ir.TableScan
	values []ir.Column
	copies ir.Expr
}

func (r *refresh) scanCounted(table *catalog.Relation) counted {
	s := r.scan(table)
	last := len(s.Columns) - 1
	return counted{s, s.Columns[:last], s.Columns[last].Ref()}
}

// cancelOut adds up the copies of identical rows.
func (r *refresh) cancelOut(signed *catalog.Relation) *ir.Query {
	s := r.scanCounted(signed)
	a := r.aggregation(s.TableScan, nil, []ir.Expr{imageOf(refs(s.values)...)})
	var exprs []ir.Expr
	for _, c := range s.values {
		exprs = append(exprs, a.of("any_value", nil, c.Ref()))
	}
	copies := cast(a.of("sum", nil, s.copies), sqltype.Int8)
	a.Having = operator(copies, "<>", number(0))
	return a.giving(append(exprs, copies)...)
}

func (r *refresh) gains(net *catalog.Relation) *ir.Query {
	s := r.scanCounted(net)
	repeat := &ir.FunctionScan{Calls: []ir.Target{r.target(function("generate_series", number(1), s.copies))}}
	return r.selection(&ir.Join{Left: s.TableScan, Right: repeat}, operator(s.copies, ">", number(0)), refs(s.values)...)
}

func (r *refresh) deleteFromView(ctx context.Context, net *catalog.Relation) (int64, error) {
	s := r.scanCounted(net)
	lost := operator(s.copies, "<", number(0))
	distinct, present, err := r.countPresent(ctx, s.TableScan, lost, s.values)
	if distinct == 0 {
		return 0, err
	}
	total := r.aggregation(s.TableScan, lost, nil)
	sum, err := r.Integers(ctx, total.giving(cast(total.of("sum", nil, s.copies), sqltype.Int8)))
	if err != nil {
		return 0, err
	}
	on := []ir.Expr{lost, equality(imageOf(refs(r.view.Columns)...), imageOf(refs(s.values)...))}
	// These follow from the images, and let the planner use an index or skip blocks.
	for i, c := range r.view.Columns {
		if present[i] == distinct && r.leadsToRows(i) {
			if same := equality(c.Ref(), s.values[i].Ref()); same != nil {
				on = append(on, same)
			}
		}
	}
	deleted, err := r.Delete(ctx, r.view.Relation, r.firstCopies(s, and(on...)))
	if err == nil && deleted != -sum[0] {
		err = errMismatch
	}
	return deleted, err
}

func (r *refresh) leadsToRows(column int) bool {
	return r.view.Columns[column].Type.Kind == sqltype.Int || slices.ContainsFunc(r.view.Relation.Indexes, func(ix *catalog.Relation) bool {
		return slices.ContainsFunc(ix.Index.Columns, func(c catalog.IndexColumn) bool { return c.Column == column })
	})
}

// firstCopies gives, in order, the ids of as many of the view's rows as each lost one stands for.
func (r *refresh) firstCopies(lost counted, on ir.Expr) *ir.Query {
	view := *r.view
	view.RowID = r.column(sqltype.Int8)
	nth := &ir.WindowCall{Column: r.column(sqltype.Int8), Func: builtin.Functions("row_number")[0]}
	matches := r.selection(&ir.Join{Left: &view, Right: lost.TableScan}, on, view.RowID.Ref(), operator(nth.Ref(), "+", lost.copies))
	matches.Windows = []*ir.Window{{PartitionBy: []ir.Expr{lost.RowID.Ref()}, Calls: []*ir.WindowCall{nth}}}
	ids := r.selection(&ir.Subselect{Query: matches}, operator(matches.Targets[1].Ref(), "<=", number(0)), matches.Targets[0].Ref())
	ids.OrderBy = []ir.SortKey{{Expr: ids.Targets[0].Ref()}}
	return ids
}
