package spell

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/sqltype"
)

// heading says what becomes of the names of a query's columns.
type heading struct {
	// names, if set, replaces them, and first does so only in the first arm of a set operation.
	names, first []ir.Column
	// visible is set if anything outside can refer to them.
	visible bool
}

const noName = "?column?"

// hasTail reports whether q has clauses that would apply to a whole set operation.
func hasTail(q *ir.Query) bool {
	return len(q.With)+len(q.OrderBy)+len(q.Locks) > 0 || q.Limit != nil || q.Offset != nil
}

// passesOn reports whether q gives the rows of its FROM item as they are.
func passesOn(q *ir.Query) bool {
	return q.From != nil && q.Where == nil && !q.Grouped && !q.Distinct && !hasTail(q) &&
		slices.EqualFunc(q.Targets, q.From.Output(), func(t ir.Target, c ir.Column) bool {
			ref, ok := t.Expr.(*ir.Ref)
			return ok && ref.Column.ID == c.ID && t.Name == c.Name
		})
}

func (p *printer) query(q *ir.Query, h heading) {
	margin, outer := p.indent, p.scope
	p.indent, p.scope = margin+queryIndent, &scope{parent: outer, margin: margin, items: map[ir.Source]*item{}}
	defer func() { p.indent, p.scope = margin, outer }()
	p.declare(q.From)
	defer p.with(q.With)()
	op, isSetOp := q.From.(*ir.SetOp)
	if isSetOp {
		p.setOperation(op, margin, h)
	} else {
		p.selection(q, h)
	}
	if len(q.OrderBy) > 0 {
		p.line(margin+2, "ORDER BY ")
		p.sortKeys(q.OrderBy, func(e ir.Expr) { p.outputKey(q, e.(*ir.Ref).Column, isSetOp) })
	}
	p.limits(q)
	for _, l := range q.Locks {
		p.lock(l.Scan, l.Mode, l.Wait)
	}
	p.viewLocks(q.From)
}

// clause writes an expression after its keyword on a new line, unless it is nil.
func (p *printer) clause(indent int, keyword string, e ir.Expr) {
	if e != nil {
		p.line(p.scope.margin+indent, keyword)
		p.expr(e)
	}
}

func (p *printer) limits(q *ir.Query) {
	count := func(keyword string, e ir.Expr) {
		if e != nil {
			p.clause(1, keyword, unassigned(e, sqltype.Int8))
		}
	}
	if count("OFFSET ", q.Offset); q.WithTies {
		count("FETCH FIRST (", q.Limit)
		p.write(") ROWS WITH TIES")
	} else {
		count("LIMIT ", q.Limit)
	}
}

func (p *printer) lock(s ir.Source, mode rowlock.Mode, wait rowlock.Wait) {
	p.line(p.scope.margin+1, deparse.LockClause(mode))
	p.write(" OF ", quote(p.scope.items[s].alias), [...]string{rowlock.SkipLocked: " SKIP LOCKED", rowlock.NoWait: " NOWAIT"}[wait])
}

// viewLocks writes the locks that have been pushed into the views of a FROM clause.
func (p *printer) viewLocks(s ir.Source) {
	switch s := s.(type) {
	case *ir.Join:
		p.viewLocks(s.Left)
		p.viewLocks(s.Right)
	case *ir.Subselect:
		if s.Mode != 0 {
			p.lock(s, s.Mode, s.Wait)
		}
	}
}

// block writes something in parentheses, on lines of its own.
func (p *printer) block(margin, closing int, write func()) {
	p.write("(")
	p.line(margin, "")
	write()
	p.line(closing, ")")
}

// with writes a WITH clause, and returns the function that ends its scope.
func (p *printer) with(queries []ir.WithQuery) (end func()) {
	keyword := choose(slices.ContainsFunc(queries, deparse.IsRecursive), " WITH RECURSIVE ", " WITH ")
	for i, w := range queries {
		q, name := w.Query, p.freeName(cmp.Or(deparse.WithName(w.Name), "shared"))
		p.withNames[q] = name
		p.write(choose(i == 0, keyword, ", "), quote(name))
		if names, changed := distinctNames(q.Columns()); changed {
			p.nameList(names)
		}
		h := heading{visible: true, first: q.Columns()}
		if r, ok := q.From.(*ir.Recursion); ok {
			p.rounds[r.Round.ID], q = name, deparse.Steps(q)
		}
		p.write(" AS ")
		p.block(p.indent, p.indent, func() { p.query(q, h) })
	}
	if len(queries) > 0 {
		p.line(p.scope.margin, "")
	}
	return func() {
		for _, w := range queries {
			delete(p.withNames, w.Query)
		}
	}
}

// innerSetOp returns the set operation that is the whole of q, or nil.
func innerSetOp(q *ir.Query) *ir.SetOp {
	op, _ := q.From.(*ir.SetOp)
	return choose(hasTail(q), nil, op)
}

func (p *printer) setOperation(op *ir.SetOp, margin int, h heading) {
	nested := func(op *ir.SetOp, h heading) {
		p.block(margin+queryIndent, margin, func() { p.setOperation(op, margin+queryIndent, h) })
	}
	leaf := func(q *ir.Query, h heading) {
		defer func(indent int) { p.indent = indent }(p.indent)
		p.indent = margin
		p.enclose(hasTail(q), func() { p.query(q, h) })
	}
	keyword := [...]string{ir.Union: "UNION ", ir.Intersect: "INTERSECT ", ir.Except: "EXCEPT "}[op.Kind] + choose(op.All, "ALL ", "")
	switch left := innerSetOp(op.Left); {
	case left == nil:
		leaf(op.Left, h)
		p.line(margin, keyword)
	case left.Kind == op.Kind && left.All == op.All:
		p.setOperation(left, margin, h)
		p.line(margin, keyword)
	default:
		nested(left, h)
		p.write(" ", keyword)
	}
	h.visible, h.first = false, nil
	if right := innerSetOp(op.Right); right != nil {
		nested(right, h)
	} else {
		p.line(margin, "")
		leaf(op.Right, h)
	}
}

func (p *printer) selection(q *ir.Query, h heading) {
	if v, ok := q.From.(*ir.Values); ok && v.Alias == "unnamed" && passesOn(q) && hasDefaultNames(q.Columns()) {
		p.values(v)
		return
	}
	p.declareCalls(q)
	p.write(choose(q.Distinct, " SELECT DISTINCT", " SELECT"))
	if len(q.DistinctOn) > 0 {
		p.write(" ON (")
		p.each(len(q.DistinctOn), ", ", func(i int) { p.outputKey(q, q.DistinctOn[i], false) })
		p.write(")")
	}
	for i, t := range q.Targets {
		if i == 0 {
			p.write(" ")
		} else if p.write(","); !p.startsLine(t.Expr) {
			p.line(p.scope.margin+4, "")
		}
		if h.names != nil {
			t.Name = h.names[i].Name
		} else if h.first != nil {
			t.Name = h.first[i].Name
		}
		p.target(t, h.visible)
	}
	p.from(q.From)
	p.clause(2, "WHERE ", q.Where)
	p.groupBy(q)
	p.clause(1, "HAVING ", q.Having)
}

// startsLine reports whether the text of e begins with a line break.
func (p *printer) startsLine(e ir.Expr) bool {
	_, ok := p.resolve(e).(*ir.Case)
	return ok
}

// target gives a column its name, unless it would get that anyway.
func (p *printer) target(t ir.Target, visible bool) {
	p.expr(t.Expr)
	natural := choose(visible, "", noName)
	if ref, ok := p.resolve(t.Expr).(*ir.Ref); ok && p.calls[ref.Column.ID] == nil {
		natural = p.origins[ref.Column.ID].name
	}
	if name := cmp.Or(t.Name, noName); name != natural {
		p.write(" AS ", quote(name))
	}
}

func (p *printer) groupBy(q *ir.Query) {
	key := func(i int) { p.key(q.GroupBy[i].Expr) }
	switch {
	case q.Sets != nil:
		p.line(p.scope.margin+2, "GROUP BY GROUPING SETS (")
		p.each(len(q.Sets), ", ", func(i int) {
			p.enclose(true, func() { p.each(len(q.Sets[i]), ", ", func(j int) { key(q.Sets[i][j]) }) })
		})
		p.write(")")
	case len(q.GroupBy) > 0:
		p.line(p.scope.margin+2, "GROUP BY ")
		p.each(len(q.GroupBy), ", ", key)
	}
}

// key writes an expression that rows are sorted or grouped by. A constant has its
// label, since a bare one would be a position.
func (p *printer) key(e ir.Expr) {
	switch x := p.resolve(e).(type) {
	case *ir.Const:
		p.literal(x)
		p.write("::", p.typeName(x.Type()))
	case *ir.Ref:
		p.enclose(p.calls[x.Column.ID] != nil, func() { p.expr(x) })
	case *ir.Call:
		p.enclose(p.Pretty || x.Func.Syntax == ir.FunctionSyntax, func() { p.expr(x) })
	case *ir.UserCall:
		p.list(x)
	case *ir.Cast:
		p.enclose(p.Pretty || x.Func != nil && x.T.Category != sqltype.String, func() { p.expr(x) })
	default:
		p.enclose(p.Pretty, func() { p.expr(x) })
	}
}

// outputKey writes a target or a hidden column of q as a key.
func (p *printer) outputKey(q *ir.Query, c ir.Column, byPosition bool) {
	all := slices.Concat(q.Targets, q.Hidden)
	i := slices.IndexFunc(all, func(t ir.Target) bool { return t.ID == c.ID })
	ref, isRef := p.resolve(all[i].Expr).(*ir.Ref)
	switch {
	case byPosition:
		p.write(strconv.Itoa(i + 1))
	case isRef && p.calls[ref.Column.ID] == nil:
		// A bare name would mean an output column before an input.
		p.ref(ref.Column, slices.ContainsFunc(q.Targets, func(t ir.Target) bool {
			other, ok := p.resolve(t.Expr).(*ir.Ref)
			return t.Name == p.origins[ref.Column.ID].name && (!ok || other.Column.ID != ref.Column.ID)
		}))
	default:
		p.key(all[i].Expr)
	}
}

func (p *printer) sortKeys(keys []ir.SortKey, write func(ir.Expr)) {
	p.each(len(keys), ", ", func(i int) {
		write(keys[i].Expr)
		p.write(Direction(keys[i].Desc, keys[i].NullsFirst))
	})
}

// Direction returns what follows a sort key, which is nothing for the default.
func Direction(desc, nullsFirst bool) string {
	return choose(desc, " DESC", "") + choose(nullsFirst == desc, "", choose(nullsFirst, " NULLS FIRST", " NULLS LAST"))
}
