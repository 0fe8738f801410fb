package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// recursion is a recursive query whose step is being bound.
type recursion struct {
	*ir.Recursion
	// given counts the columns that the user's query has. Those of SEARCH and CYCLE follow.
	given int
	// table is the step's use of the query.
	table *ir.WorkTable
}

// recursiveBody binds a WITH query that checkRecursion has passed.
func (b *binder) recursiveBody(w *withQuery) (*ir.Query, error) {
	n, outer := w.Ctequery.GetSelectStmt(), b.scope
	defer func() { b.scope, w.recursion = outer, nil }()
	if err := b.with(n.WithClause); err != nil {
		return nil, err
	}
	start, err := b.selectStmt(n.Larg)
	if err != nil {
		return nil, err
	}
	if err := b.typeOutputs(start); err != nil {
		return nil, err
	}
	if err := b.nameWithColumns(w, start.Targets); err != nil {
		return nil, err
	}
	trail, err := b.newTrail(w, start.Columns())
	if err != nil {
		return nil, err
	}
	r := &recursion{Recursion: &ir.Recursion{Name: w.Ctename, All: n.All, Round: b.newColumn("", sqltype.Int8)}, given: len(start.Targets)}
	if r.Start, err = trail.begin(start.Query); err != nil {
		return nil, err
	}
	r.Columns, w.recursion = b.copyColumns(r.Start.Columns()), r
	step, err := b.selectStmt(n.Rarg)
	if err != nil {
		return nil, err
	}
	if err := b.checkStep(r, start, step); err != nil {
		return nil, err
	}
	if err := trail.carry(r, step); err != nil {
		return nil, err
	}
	types := make([]sqltype.Type, len(r.Columns))
	for i, c := range r.Columns {
		types[i] = c.Type
	}
	if r.Step, err = b.retype(step, types, builtin.Implicit); err != nil {
		return nil, err
	}
	if r.Step, err = trail.extend(r.Step); err != nil {
		return nil, err
	}
	q := b.project(r.Recursion)
	q.With = definedBetween(outer, b.scope)
	return q, nil
}

// checkStep requires that the step's columns fit those of the start, whose types it has read.
func (b *binder) checkStep(r *recursion, start, step *selection) error {
	if len(step.Targets) != r.given {
		return b.failAt(firstLocation(step.locations), pgerr.SyntaxError, "each UNION query must have the same number of columns")
	}
	for i, c := range r.Columns[:r.given] {
		t, err := b.commonType([]operand{start.output(i), step.output(i)}, "UNION")
		if err != nil {
			return err
		}
		if t.ID() != c.Type.ID() || t.Mod != c.Type.Mod {
			return b.errorAt(start.locations[i], pgerr.New(pgerr.DatatypeMismatch,
				`recursive query "%s" column %d has type %s in non-recursive term but type %s overall`, r.Name, i+1, c.Type, t).
				WithHint("Cast the output of the non-recursive term to the correct type."))
		}
		if overall := collation.Of(t); collation.OID(t) != collation.OID(c.Type) {
			if err := b.checkCollated(t, start.output(i), step.output(i)); err != nil {
				return err
			}
			return b.errorAt(start.locations[i], pgerr.New(pgerr.CollationMismatch,
				`recursive query "%s" column %d has collation "%s" in non-recursive term but collation "%s" overall`,
				r.Name, i+1, collation.Name(collation.Of(c.Type)), collation.Name(overall)).
				WithHint("Use the COLLATE clause to set the collation of the non-recursive term."))
		}
		if !r.All {
			if err := b.checkComparable(t, "equality", start.locations[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *binder) copyColumns(columns []ir.Column) []ir.Column {
	copies := make([]ir.Column, len(columns))
	for i, c := range columns {
		copies[i] = b.newColumn(c.Name, c.Type)
	}
	return copies
}

// fromWorkTable binds a recursive query's use of itself.
func (b *binder) fromWorkTable(owner *scope, name string, alias *ast.Alias) (fromItem, error) {
	r := owner.with.recursion
	r.table = &ir.WorkTable{Round: b.use(r.Round.Ref(), owner, nowhere).(*ir.Ref), Alias: name, Columns: b.copyColumns(r.Columns)}
	b.scope.recursive = true
	f, err := b.show(r.table, r.table.Columns, name, alias)
	for i := r.given; err == nil && i < len(r.Columns); i++ {
		f.fields()[i].unstarred = true
	}
	return f, err
}
