package deparse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

func (p *printer) nested(q *ir.Query) {
	p.write("(")
	p.query(q)
	p.write(")")
}

// clause writes an expression after its keyword, or nothing if it is nil.
func (p *printer) clause(keyword string, e ir.Expr) {
	if e != nil {
		p.write(keyword)
		p.expr(e)
	}
}

func (p *printer) query(q *ir.Query) {
	if r, ok := q.From.(*ir.Recursion); ok {
		p.recursion(q, r)
		return
	}
	aliases := map[ir.Source]string{}
	p.declare(q.From, aliases)
	defer p.with(q.With)()
	// A set operation is always the whole of its query, apart from order and limits.
	if op, ok := q.From.(*ir.SetOp); ok {
		p.setOperation(op)
	} else {
		p.selection(q, aliases)
	}
	p.orderBy(q.OrderBy, func(e ir.Expr) { p.key(q, e.(*ir.Ref).Column) })
	if q.WithTies {
		p.clause(" FETCH FIRST (", q.Limit)
		p.write(") ROWS WITH TIES")
	} else {
		p.clause(" LIMIT ", q.Limit)
	}
	p.clause(" OFFSET ", q.Offset)
	for _, l := range q.Locks {
		p.lock(aliases[l.Scan], l.Mode, l.Wait)
	}
	p.viewLocks(q.From, aliases)
}

// LockClause returns the clause that asks for a row lock.
func LockClause(mode rowlock.Mode) string {
	return [...]string{
		rowlock.KeyShare: "FOR KEY SHARE", rowlock.Share: "FOR SHARE",
		rowlock.NoKeyUpdate: "FOR NO KEY UPDATE", rowlock.Update: "FOR UPDATE",
	}[mode]
}

func (p *printer) lock(alias string, mode rowlock.Mode, wait rowlock.Wait) {
	p.write(" ", LockClause(mode), " OF ", alias, [...]string{rowlock.SkipLocked: " SKIP LOCKED", rowlock.NoWait: " NOWAIT"}[wait])
}

// viewLocks writes the locks that have been pushed into the views of a FROM
// clause. Other subqueries show their own.
func (p *printer) viewLocks(s ir.Source, aliases map[ir.Source]string) {
	switch s := s.(type) {
	case *ir.Join:
		p.viewLocks(s.Left, aliases)
		p.viewLocks(s.Right, aliases)
	case *ir.Subselect:
		if s.Mode != 0 {
			p.lock(aliases[s], s.Mode, s.Wait)
		}
	}
}

func (p *printer) setOperation(op *ir.SetOp) {
	p.nested(op.Left)
	p.write([...]string{ir.Union: " UNION ", ir.Intersect: " INTERSECT ", ir.Except: " EXCEPT "}[op.Kind])
	if op.All {
		p.write("ALL ")
	}
	p.nested(op.Right)
}

func (p *printer) selection(q *ir.Query, aliases map[ir.Source]string) {
	for _, key := range q.GroupBy {
		p.keys[key.ID] = key.Expr
	}
	for _, a := range q.Aggregates {
		p.aggregates[a.ID] = a
	}
	p.declareCalls(q)
	p.write("SELECT ")
	if q.Distinct {
		p.write("DISTINCT ")
	}
	if len(q.DistinctOn) > 0 {
		p.write("ON (")
		p.each(len(q.DistinctOn), ", ", func(i int) { p.key(q, q.DistinctOn[i]) })
		p.write(") ")
	}
	p.each(len(q.Targets), ", ", func(i int) {
		p.expr(q.Targets[i].Expr)
		p.write(" AS ", chars.QuoteName(cmp.Or(q.Targets[i].Name, "?column?")))
	})
	if q.From != nil {
		p.write(" FROM ")
		p.fromList(q.From, aliases)
	}
	p.clause(" WHERE ", q.Where)
	p.groupBy(q)
	p.clause(" HAVING ", q.Having)
	p.windowClause(q.WindowClause)
}

// key writes an output column as its position, and a hidden one in full.
func (p *printer) key(q *ir.Query, c ir.Column) {
	isKey := func(t ir.Target) bool { return t.ID == c.ID }
	if i := slices.IndexFunc(q.Targets, isKey); i >= 0 {
		p.write(strconv.Itoa(i + 1))
	} else {
		p.expr(q.Hidden[slices.IndexFunc(q.Hidden, isKey)].Expr)
	}
}

func (p *printer) orderBy(keys []ir.SortKey, write func(ir.Expr)) {
	if len(keys) > 0 {
		p.write(" ORDER BY ")
	}
	p.each(len(keys), ", ", func(i int) {
		write(keys[i].Expr)
		if keys[i].Desc {
			p.write(" DESC")
		}
		switch {
		case p.readable && keys[i].NullsFirst == keys[i].Desc:
		case keys[i].NullsFirst:
			p.write(" NULLS FIRST")
		default:
			p.write(" NULLS LAST")
		}
	})
}

// declare chooses the aliases of the items of a FROM clause, and with them the
// spelling of their columns.
func (p *printer) declare(s ir.Source, aliases map[ir.Source]string) {
	var (
		alias   string
		columns []ir.Column
	)
	switch s := s.(type) {
	case *ir.Join:
		p.declare(s.Left, aliases)
		p.declare(s.Right, aliases)
		return
	case *ir.Sample:
		p.declare(s.Scan, aliases)
		return
	case *ir.WorkTable:
		alias, columns = s.Alias, s.Columns
	case *ir.TableScan:
		alias, columns = markImplied(s.Alias, s.Relation), s.Columns
	case *ir.Subselect:
		alias, columns = markImplied(s.Alias, s.View), s.Output()
	case *ir.CTEScan:
		alias, columns = s.Alias, s.Columns
	case *ir.Values:
		alias, columns = s.Alias, s.Columns
	case *ir.FunctionScan:
		alias, columns = s.Alias, s.Output()
	default:
		return
	}
	if alias == "" || p.anonymous {
		alias = "unnamed"
	}
	aliases[s] = chars.QuoteName(p.uniqueAlias(alias))
	for i, c := range columns {
		p.names[c.ID] = aliases[s] + "." + numbered(int64(i+1))
	}
	if scan, ok := s.(*ir.TableScan); ok && scan.RowID.ID != 0 {
		p.names[scan.RowID.ID] = aliases[s] + ".ctid"
	}
}

// ImpliedAlias begins the alias of a relation that goes by its own name, whatever that
// has since become.
const ImpliedAlias = "#own"

func markImplied(alias string, rel *catalog.Relation) string {
	if rel != nil && alias == rel.Name {
		return ImpliedAlias
	}
	return alias
}

func (p *printer) uniqueAlias(wanted string) string {
	// The suffix must fit in an identifier's 63 bytes.
	const maxStem = 50
	alias := wanted
	for p.aliases[alias] > 0 {
		stem := strings.ToValidUTF8(wanted[:min(len(wanted), maxStem)], "")
		alias = stem + "_" + strconv.Itoa(p.aliases[wanted])
		p.aliases[wanted]++
	}
	p.aliases[alias]++
	return alias
}

func (p *printer) fromList(s ir.Source, aliases map[ir.Source]string) {
	if j, ok := s.(*ir.Join); ok && j.On == nil && !j.Cross {
		p.fromList(j.Left, aliases)
		p.write(", ")
		s = j.Right
	}
	p.source(s, aliases)
}

// source writes a FROM item. Every subquery is LATERAL, which does no harm
// where aliases are unique.
func (p *printer) source(s ir.Source, aliases map[ir.Source]string) {
	var renamed []ir.Column
	switch s := s.(type) {
	case *ir.Join:
		p.join(s, aliases)
		return
	case *ir.TableScan:
		p.object(s.Relation.OID)
	case *ir.Subselect:
		for _, name := range s.Names {
			renamed = append(renamed, ir.Column{Name: name})
		}
		switch cte := p.withQueryOf(s); {
		case s.View != nil:
			p.object(s.View.OID)
		case cte != nil:
			p.write(p.cteName(cte))
		default:
			p.write("LATERAL ")
			p.nested(cmp.Or(s.Written, s.Query))
		}
	case *ir.CTEScan:
		p.write(p.cteName(s.CTE))
	case *ir.WorkTable:
		p.write(p.names[s.Round.Column.ID])
	case *ir.Sample:
		p.sample(s, aliases)
		return
	case *ir.Values:
		p.write("LATERAL (VALUES ")
		p.each(len(s.Rows), ", ", func(i int) { p.list(s.Rows[i]) })
		p.write(")")
		renamed = s.Columns
	case *ir.FunctionScan:
		p.functions(s)
		renamed = s.Output()
	}
	p.write(" AS ", aliases[s])
	if len(renamed) > 0 {
		p.write("(")
		p.each(len(renamed), ", ", func(i int) { p.write(chars.QuoteName(renamed[i].Name)) })
		p.write(")")
	}
}

func (p *printer) sample(s *ir.Sample, aliases map[ir.Source]string) {
	p.source(s.Scan, aliases)
	if s.System {
		p.write(" TABLESAMPLE system ")
	} else {
		p.write(" TABLESAMPLE bernoulli ")
	}
	p.list([]ir.Expr{s.Percent})
	if s.Seed != nil {
		p.write(" REPEATABLE ")
		p.list([]ir.Expr{s.Seed})
	}
}

func (p *printer) functions(s *ir.FunctionScan) {
	p.write("ROWS FROM (")
	p.each(len(s.Calls), ", ", func(i int) {
		e := s.Calls[i].Expr
		fields, isRow := s.Fields[s.Calls[i].ID]
		if ir.ReturnsSet(e) || isRow && e.Type().OID == systype.Record.OID {
			p.expr(e)
		} else {
			// Only what looks like a call may stand here.
			p.clause("CAST(", e)
			p.write(" AS ", p.typeName(e.Type()), ")")
		}
		if ir.NeedsColumnList(e) {
			p.columnDefinitions(e.Type(), fields)
		}
	})
	p.write(")")
	if s.Ordinality.ID != 0 {
		p.write(" WITH ORDINALITY")
	}
}

// columnDefinitions writes the list that gave a call its type. The function may go by
// the names there, whatever the alias has made of them.
func (p *printer) columnDefinitions(t sqltype.Type, fields []ir.Target) {
	p.write(" AS (")
	p.each(len(fields), ", ", func(i int) {
		name := "f" + strconv.Itoa(i+1)
		if t.Fields != nil {
			name = t.Fields[i].Name
		}
		p.write(chars.QuoteName(name), " ", p.typeName(fields[i].Type))
	})
	p.write(")")
}

func (p *printer) join(j *ir.Join, aliases map[ir.Source]string) {
	p.source(j.Left, aliases)
	if j.On == nil {
		p.write(" CROSS JOIN ")
	} else {
		p.write([...]string{ir.InnerJoin: " JOIN ", ir.LeftJoin: " LEFT JOIN ", ir.RightJoin: " RIGHT JOIN ", ir.FullJoin: " FULL JOIN "}[j.Kind])
	}
	if _, ok := j.Right.(*ir.Join); ok {
		p.write("(")
		p.source(j.Right, aliases)
		p.write(")")
	} else {
		p.source(j.Right, aliases)
	}
	if j.Using {
		p.write(" ON ", chars.QuoteName(Using))
		p.list([]ir.Expr{j.On})
	} else {
		p.clause(" ON ", j.On)
	}
}
