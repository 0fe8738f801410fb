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
	// names, if set, replaces them.
	names []ir.Column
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
	p.declareJoins(q.From)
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
		if c, ok := e.(*ir.Const); ok && c.IsNull() && keyword == "LIMIT " {
			p.line(p.scope.margin+1, "LIMIT ALL")
		} else if e != nil {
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
		} else {
			p.nameList(names[:len(w.Renamed)])
		}
		if r, ok := q.From.(*ir.Recursion); ok {
			p.rounds[r.Round.ID] = name
		}
		p.write(" AS ", w.Said.Keyword())
		p.block(p.indent, p.indent, func() { p.query(deparse.Body(w), heading{visible: true}) })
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
	h.visible = false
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
	p.opening(choose(q.Distinct, " SELECT DISTINCT", " SELECT"))
	if len(q.DistinctOn) > 0 {
		p.write(" ON (")
		p.each(len(q.DistinctOn), ", ", func(i int) { p.outputKey(q, q.DistinctOn[i], false) })
		p.write(")")
	}
	severalLines := false
	for i, t := range q.Targets {
		if h.names != nil {
			t.Name = h.names[i].Name
		}
		if i == 0 {
			p.write(" ")
			p.target(t, h.visible)
		} else {
			p.write(",")
			severalLines = p.listItem(severalLines, func() { p.target(t, h.visible) })
		}
	}
	p.scope.inFrom = true
	p.from(q.From)
	p.scope.inFrom = false
	p.clause(2, "WHERE ", q.Where)
	p.groupBy(q)
	p.clause(1, "HAVING ", q.Having)
	p.windowClause(q.WindowClause)
}

// target gives a column its name, unless it would get that anyway.
func (p *printer) target(t ir.Target, visible bool) {
	p.expr(t.Expr)
	natural := choose(visible, "", noName)
	if ref, ok := p.resolve(t.Expr).(*ir.Ref); ok && p.calls[ref.Column.ID] == nil {
		natural = p.origins[ref.Column.ID].name
	} else if merged := p.mergedName(p.resolve(t.Expr)); merged != "" {
		natural = merged
	}
	if name := cmp.Or(t.Name, noName); name != natural {
		p.write(" AS ", quote(name))
	}
}

func (p *printer) groupBy(q *ir.Query) {
	if len(q.GroupClause) == 0 {
		return
	}
	p.line(p.scope.margin+2, choose(q.GroupDistinct, "GROUP BY DISTINCT ", "GROUP BY "))
	items := flatten(q.GroupClause, ir.GroupList)
	if !slices.ContainsFunc(items, func(item ir.GroupItem) bool { return item.Kind != ir.GroupKey }) {
		// Each key counts once, and those that were written are the first.
		items = items[:1+slices.MaxFunc(items, func(a, b ir.GroupItem) int { return a.Key - b.Key }).Key]
		for i := range items {
			items[i].Key = i
		}
	}
	p.groupItems(q, items, false)
}

// flatten puts the items of the lists of one kind in their place, unless they have none.
func flatten(items []ir.GroupItem, kind ir.GroupKind) (flat []ir.GroupItem) {
	for _, item := range items {
		if item.Kind == kind && len(item.Items) > 0 {
			flat = append(flat, flatten(item.Items, kind)...)
		} else {
			flat = append(flat, item)
		}
	}
	return flat
}

// groupItems writes a list, in which each key may be a set of its own.
func (p *printer) groupItems(q *ir.Query, items []ir.GroupItem, areSets bool) {
	p.each(len(items), ", ", func(i int) {
		item := items[i]
		if item.Kind == ir.GroupKey {
			p.enclose(areSets, func() { p.key(q.GroupBy[item.Key].Expr) })
			return
		}
		if item.Kind == ir.GroupList || item.Kind == ir.GroupSets {
			item.Items = flatten(item.Items, item.Kind)
		}
		p.write(item.Kind.Keyword())
		p.enclose(true, func() { p.groupItems(q, item.Items, item.Kind == ir.GroupSets) })
	})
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
		p.enclose(p.Pretty && p.mergedName(x) == "", func() { p.expr(x) })
	}
}

// outputKey writes a target or a hidden column of q as a key.
func (p *printer) outputKey(q *ir.Query, c ir.Column, byPosition bool) {
	all := slices.Concat(q.Targets, q.Hidden)
	i := slices.IndexFunc(all, func(t ir.Target) bool { return t.ID == c.ID })
	ref, isRef := p.resolve(all[i].Expr).(*ir.Ref)
	switch merged := p.mergedName(p.resolve(all[i].Expr)); {
	case byPosition:
		p.write(strconv.Itoa(i + 1))
	case isRef && p.calls[ref.Column.ID] == nil:
		// A bare name would mean an output column before an input.
		p.ref(ref.Column, slices.ContainsFunc(q.Targets, func(t ir.Target) bool {
			other, ok := p.resolve(t.Expr).(*ir.Ref)
			return t.Name == p.origins[ref.Column.ID].name && (!ok || other.Column.ID != ref.Column.ID)
		}))
	case merged != "" && slices.ContainsFunc(q.Targets, func(t ir.Target) bool { return t.ID != c.ID && t.Name == merged }):
		p.write("COALESCE")
		p.list(p.resolve(all[i].Expr).(*ir.Coalesce).Args...)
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
