package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// trail adds the columns of SEARCH and CYCLE to a recursive query. Each is computed
// from the row, and from its own value in the row that led there.
type trail struct {
	*binder
	with *withQuery
	// searchRow and cycleRow list the columns that each clause names, in canonical SQL.
	searchRow, cycleRow string
	// marked and unmarked are the values of CYCLE's mark.
	marked, unmarked ir.Expr
	// added has the names of the new columns.
	added []string
}

func (b *binder) newTrail(w *withQuery, columns []ir.Column) (t *trail, err error) {
	t = &trail{binder: b, with: w}
	if n := w.SearchClause; n != nil {
		if t.searchRow, err = t.list(n.SearchColList, columns, "search", n.Location); err != nil {
			return nil, err
		}
		t.added = append(t.added, n.SearchSeqColumn)
	}
	if n := w.CycleClause; n != nil {
		if t.cycleRow, err = t.list(n.CycleColList, columns, "cycle", n.Location); err != nil {
			return nil, err
		}
		marks, err := b.exprs([]*ast.Node{n.CycleMarkValue, n.CycleMarkDefault})
		if err != nil {
			return nil, err
		}
		values, _, err := b.unify(marks, "CYCLE")
		if err != nil {
			return nil, err
		}
		t.marked, t.unmarked, t.added = values[0], values[1], append(t.added, n.CycleMarkColumn, n.CyclePathColumn)
	}
	for i, name := range t.added {
		if slices.Contains(t.added[:i], name) || slices.ContainsFunc(columns, func(c ir.Column) bool { return c.Name == name }) {
			return nil, b.failAt(w.Location, pgerr.SyntaxError, `column name "%s" of SEARCH or CYCLE is already used in WITH query "%s"`, name, w.Ctename)
		}
	}
	switch n := w.Ctequery.GetSelectStmt(); {
	case t.added == nil:
	case n.Larg.Larg != nil:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "with a SEARCH or CYCLE clause, the left side of the UNION must be a SELECT")
	case n.Rarg.Larg != nil:
		return nil, pgerr.New(pgerr.SyntaxError, "with a SEARCH or CYCLE clause, the right side of the UNION must be a SELECT")
	}
	return t, nil
}

func (t *trail) list(nodes []*ast.Node, columns []ir.Column, construct string, at int32) (string, error) {
	var spelled []string
	for _, name := range identifiers(nodes) {
		i := slices.IndexFunc(columns, func(c ir.Column) bool { return c.Name == name })
		switch {
		case i < 0:
			return "", t.failAt(at, pgerr.SyntaxError, `%s column "%s" not in WITH query column list`, construct, name)
		case slices.Contains(spelled, positional(i)):
			return "", t.failAt(at, pgerr.DuplicateColumn, `%s column "%s" specified more than once`, construct, name)
		}
		spelled = append(spelled, positional(i))
	}
	return strings.Join(spelled, ", "), nil
}

// positional spells a reference to column i for storedOver.
func positional(i int) string { return `"#` + strconv.Itoa(i+1) + `"` }

// begin adds the first values to the query that starts the recursion.
func (t *trail) begin(start *ir.Query) (*ir.Query, error) {
	if t.added == nil {
		return start, nil
	}
	var sql []string
	if n := t.with.SearchClause; n != nil && n.SearchBreadthFirst {
		sql = append(sql, "ROW(0::pg_catalog.int8, "+t.searchRow+")")
	} else if n != nil {
		sql = append(sql, "ARRAY[ROW("+t.searchRow+")]")
	}
	if t.marked != nil {
		sql = append(sql, "false", "ARRAY[ROW("+t.cycleRow+")]")
	}
	return t.wrap(start, len(start.Targets), sql)
}

// carry makes the step pass on the added columns of the row that it has read.
func (t *trail) carry(r *recursion, step *selection) error {
	for _, c := range r.table.Columns[r.given:] {
		if step.From == nil || step.Grouped || !slices.Contains(step.From.Output(), c) {
			return pgerr.New(pgerr.FeatureNotSupported,
				`with a SEARCH or CYCLE clause, the recursive reference to WITH query "%s" must be at the top level of its right-hand SELECT`, r.Name)
		}
		step.Targets, step.locations = append(step.Targets, t.newTarget(c.Name, c.Ref())), append(step.locations, nowhere)
	}
	return nil
}

// extend replaces what the step has carried by the next values.
func (t *trail) extend(step *ir.Query) (*ir.Query, error) {
	if t.added == nil {
		return step, nil
	}
	var sql []string
	given, last := len(step.Targets)-len(t.added), len(step.Targets)-1
	if n := t.with.SearchClause; n != nil && n.SearchBreadthFirst {
		sql = append(sql, "ROW(("+positional(given)+").f1 + 1, "+t.searchRow+")")
	} else if n != nil {
		sql = append(sql, "pg_catalog.array_append("+positional(given)+", ROW("+t.searchRow+"))")
	}
	if t.marked == nil {
		return t.wrap(step, given, sql)
	}
	path, row := positional(last), "ROW("+t.cycleRow+")"
	q, err := t.wrap(step, given, append(sql, row+" = ANY ("+path+")", "pg_catalog.array_append("+path+", "+row+")"))
	if err != nil {
		return nil, err
	}
	q.Where, err = t.operator("<>", t.with.CycleClause.Location, operand{step.Targets[last-1].Ref(), nowhere}, operand{t.marked, nowhere})
	return q, err
}

// wrap returns the first columns of a query and then the added ones, from their SQL.
// That of the mark says whether there is a cycle.
func (t *trail) wrap(inner *ir.Query, given int, sql []string) (*ir.Query, error) {
	exprs, err := t.storedOver(inner.Columns(), sql...)
	if err != nil {
		return nil, err
	}
	if mark := len(exprs) - 2; t.marked != nil {
		exprs[mark] = &ir.Case{Whens: []ir.When{{Cond: exprs[mark], Then: t.marked}}, Else: t.unmarked, T: t.marked.Type()}
	}
	q := t.project(&ir.Subselect{Query: inner})
	q.Targets = q.Targets[:given]
	for i, e := range exprs {
		q.Targets = append(q.Targets, t.newTarget(t.added[i], e))
	}
	return q, nil
}
