package maintain

import (
	"context"
	"fmt"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/tableam"
)

// Runner runs the steps of a refresh. Each sees the same commits, and the steps before it.
// The queries have a target of the right type for each column that they fill.
type Runner interface {
	// Compare returns how an input or a state table has changed since the last refresh, or
	// nil if it has not.
	Compare(ctx context.Context, table *catalog.Relation) (*Changes, error)
	// Scratch returns an empty table that lasts as long as the refresh.
	Scratch(columns []tableam.Column) (*catalog.Relation, error)
	Insert(ctx context.Context, into *catalog.Relation, q *ir.Query) (rows int64, err error)
	// Replace is Insert in the place of all that the table holds.
	Replace(ctx context.Context, into *catalog.Relation, q *ir.Query) (rows int64, err error)
	// Delete deletes the rows whose ids a query gives, once each.
	Delete(ctx context.Context, from *catalog.Relation, ids *ir.Query) (rows int64, err error)
	// Integers runs a query that gives one row of them.
	Integers(ctx context.Context, q *ir.Query) ([]int64, error)
}

// Changes has relations that stand for some of the rows of a table.
type Changes struct {
	// Added and Removed are nil if they would be empty.
	Added, Removed *catalog.Relation
	// Before is what the last refresh saw, and Kept what is left of that.
	Before, Kept *catalog.Relation
	// Changed counts Added and Removed together. Rows estimates the larger of the table's
	// sizes then and now.
	Changed, Rows int64
}

// fewChanges are applied however small their table.
const fewChanges = 500

// Declined is the reason why a view is to be recomputed instead. Whatever the attempt has
// written goes with the generations that Recompute replaces.
type Declined string

func (d Declined) Error() string { return string(d) }

// Only a function that is wrongly declared IMMUTABLE should lead to this.
const errMismatch = Declined("the rows to remove were not all in the view")

// Counts is what an update has done to the view.
type Counts struct{ Inserted, Deleted int64 }

// refresh is one run of a program.
type refresh struct {
	*Program
	Runner
	changes map[*catalog.Relation]*Changes
}

// Recompute fills the states and the view from the inputs as they are.
func (p *Program) Recompute(ctx context.Context, r Runner) (rows int64, err error) {
	for _, g := range p.groupings {
		if _, err := r.Replace(ctx, g.state.Relation, g.summarize(g.from, nil, nil)); err != nil {
			return 0, err
		}
	}
	return r.Replace(ctx, p.view.Relation, p.result)
}

// Update applies the changes since the last refresh, unless it fails with Declined.
func (p *Program) Update(ctx context.Context, runner Runner) (_ Counts, err error) {
	r := &refresh{p, runner, map[*catalog.Relation]*Changes{}}
	for _, input := range p.inputs {
		if r.changes[input], err = r.Compare(ctx, input); err != nil {
			return Counts{}, err
		}
		if c := r.changes[input]; c != nil && c.Changed > max(fewChanges, c.Rows/2) {
			return Counts{}, Declined(fmt.Sprintf(`too much of "%s" has changed: %d rows were added or removed`, input.Name, c.Changed))
		}
	}
	for _, g := range p.groupings {
		terms := r.terms(g.from)
		if len(terms) == 0 {
			continue
		}
		if err := r.updateState(ctx, g, terms); err != nil {
			return Counts{}, err
		}
		if r.changes[g.state.Relation], err = r.Compare(ctx, g.state.Relation); err != nil {
			return Counts{}, err
		}
	}
	return r.updateView(ctx, r.terms(p.result.From))
}

// store returns a scratch table with the rows of some queries, or nil if they have none.
func (r *refresh) store(ctx context.Context, queries ...*ir.Query) (*catalog.Relation, error) {
	table, err := r.Scratch(schemaOf(queries[0].Columns()))
	if err != nil {
		return nil, err
	}
	if rows, err := r.insertAll(ctx, table, queries); rows == 0 || err != nil {
		return nil, err
	}
	return table, nil
}

func (r *refresh) insertAll(ctx context.Context, into *catalog.Relation, queries []*ir.Query) (total int64, _ error) {
	for _, q := range queries {
		rows, err := r.Insert(ctx, into, q)
		if err != nil {
			return 0, err
		}
		total += rows
	}
	return total, nil
}

// countPresent counts the rows of a table that meet a condition and then, for each of some
// columns, those of them in which it is not NULL.
func (r *refresh) countPresent(ctx context.Context, scan *ir.TableScan, where ir.Expr, columns []ir.Column) (rows int64, present []int64, err error) {
	a := r.aggregation(scan, where, nil)
	counts := []ir.Expr{a.of("count", nil)}
	for _, c := range columns {
		counts = append(counts, a.of("count", nil, c.Ref()))
	}
	found, err := r.Integers(ctx, a.giving(counts...))
	if err != nil {
		return 0, nil, err
	}
	return found[0], found[1:], nil
}
