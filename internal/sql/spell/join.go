package spell

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
)

// joinColumn is a column of a join, as the names of today reach it. It is the first of
// some columns of FROM items that is not NULL.
type joinColumn struct {
	name    string
	sources []ir.ColumnID
}

// declareJoins decides which joins of a FROM clause can still be written with USING.
func (p *printer) declareJoins(from ir.Source) {
	if _, ok := from.(*ir.Join); !ok {
		return
	}
	p.scope.using = map[*ir.Join][]string{}
	all := p.joinColumns(from)
	for _, c := range all {
		if len(c.sources) == 1 {
			continue
		}
		if _, unique := onlyColumn(all, c.name); unique {
			p.scope.merged = append(p.scope.merged, c)
		}
	}
}

func (p *printer) joinColumns(s ir.Source) (columns []joinColumn) {
	j, ok := s.(*ir.Join)
	if !ok {
		for _, c := range s.Output() {
			columns = append(columns, joinColumn{p.origins[c.ID].name, []ir.ColumnID{c.ID}})
		}
		return columns
	}
	left, right := p.joinColumns(j.Left), p.joinColumns(j.Right)
	columns = p.sharedColumns(j, left, right)
	for _, c := range columns {
		p.scope.using[j] = append(p.scope.using[j], c.name)
	}
	rest := slices.DeleteFunc(append(left, right...), func(c joinColumn) bool { return slices.Contains(p.scope.using[j], c.name) })
	return append(columns, rest...)
}

// sharedColumns returns those that USING merges, or nil if it would now mean another
// condition, as when a column has been renamed or added.
func (p *printer) sharedColumns(j *ir.Join, left, right []joinColumn) (shared []joinColumn) {
	if !j.Using {
		return nil
	}
	tests := []ir.Expr{j.On}
	if and, ok := j.On.(*ir.Logic); ok {
		tests = and.Args
	}
	for _, test := range tests {
		equal, ok := test.(*ir.Call)
		if !ok || p.isHidden(equal.Func) {
			return nil
		}
		a, b := sourcesOf(equal.Args[0]), sourcesOf(equal.Args[1])
		if a == nil || b == nil {
			return nil
		}
		name := p.origins[a[0]].name
		l, inLeft := onlyColumn(left, name)
		r, inRight := onlyColumn(right, name)
		if !inLeft || !inRight || !slices.Equal(l.sources, a) || !slices.Equal(r.sources, b) {
			return nil
		}
		switch j.Kind {
		case ir.FullJoin:
			l.sources = slices.Concat(a, b)
		case ir.RightJoin:
			l = r
		}
		shared = append(shared, l)
	}
	return shared
}

func onlyColumn(columns []joinColumn, name string) (_ joinColumn, ok bool) {
	named := func(c joinColumn) bool { return c.name == name }
	i := slices.IndexFunc(columns, named)
	if i < 0 {
		return joinColumn{}, false
	}
	return columns[i], !slices.ContainsFunc(columns[i+1:], named)
}

// sourcesOf returns the columns that a column of a join is made of, or nil if e is none.
func sourcesOf(e ir.Expr) (sources []ir.ColumnID) {
	switch e := e.(type) {
	case *ir.Ref:
		return []ir.ColumnID{e.Column.ID}
	case *ir.Cast:
		return sourcesOf(e.Arg)
	case *ir.Coalesce:
		for _, arg := range e.Args {
			part := sourcesOf(arg)
			if part == nil {
				return nil
			}
			sources = append(sources, part...)
		}
	}
	return sources
}

// mergedName returns the name by which USING offers e, or nothing. It reaches only the
// clauses after FROM, and only columns that needed no conversion.
func (p *printer) mergedName(e ir.Expr) string {
	if _, ok := e.(*ir.Coalesce); !ok || p.scope == nil || len(p.scope.merged) == 0 || p.scope.inFrom {
		return ""
	}
	if ir.Contains(e, func(part ir.Expr) bool { _, ok := part.(*ir.Cast); return ok }) {
		return ""
	}
	for _, c := range p.scope.merged {
		if slices.Equal(c.sources, sourcesOf(e)) {
			return c.name
		}
	}
	return ""
}
