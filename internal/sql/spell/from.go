package spell

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// from writes a FROM clause, with commas for the cross joins at its top.
func (p *printer) from(s ir.Source) {
	if j, ok := s.(*ir.Join); ok && j.On == nil && !j.Cross {
		p.from(j.Left)
		p.write(",")
		p.listItem(false, func() { p.source(j.Right) })
	} else if s != nil {
		p.line(p.scope.margin+3, "FROM ")
		p.source(s)
	}
}

func (p *printer) source(s ir.Source) {
	it := p.scope.items[s]
	p.scope.writing = it
	defer func() { p.scope.writing = nil }()
	switch s := s.(type) {
	case *ir.Join:
		p.enclose(!p.Pretty, func() { p.join(s) })
	case *ir.Sample:
		p.sample(s)
	case *ir.TableScan:
		p.relation(s.Relation, it)
	case *ir.CTEScan:
		p.named(p.withNames[s.CTE.Query], it)
	case *ir.WorkTable:
		p.named(p.rounds[s.Round.Column.ID], it)
	case *ir.Subselect:
		p.subselect(s, it)
	case *ir.Values:
		p.lateral(s)
		p.enclose(true, func() { p.values(s) })
		p.alias(it, !hasDefaultNames(s.Columns))
	case *ir.FunctionScan:
		p.lateral(s)
		p.functions(s, it)
	}
}

func (p *printer) subselect(s *ir.Subselect, it *item) {
	switch name := p.withName(s); {
	case s.View != nil:
		p.relation(s.View, it)
	case name != "" && len(s.Names) != 0:
		p.write(quote(name))
		it.columns = it.columns[:len(cmp.Or(s.Written, s.Query).Targets)]
		p.alias(it, true)
	case name != "":
		p.named(name, it)
	default:
		p.lateral(s)
		p.enclose(true, func() { p.query(cmp.Or(s.Written, s.Query), heading{visible: true}) })
		if s.Written != nil {
			it.columns = it.columns[:len(s.Written.Targets)]
		}
		p.alias(it, it.renamed)
	}
}

// lateral marks an item that refers to its neighbours.
func (p *printer) lateral(s ir.Source) {
	if ir.SourceContains(s, func(e ir.Expr) bool {
		ref, ok := e.(*ir.Ref)
		if !ok {
			return false
		}
		o, known := p.origins[ref.Column.ID]
		return known && o.scope == p.scope && o.item != p.scope.writing
	}) {
		p.write("LATERAL ")
	}
}

func (p *printer) relation(rel *catalog.Relation, it *item) {
	name := builtin.RelationName(p.Names.Catalog, rel.OID)
	if slices.Contains(slices.Collect(maps.Values(p.withNames)), rel.Name) {
		// The WITH query would hide it.
		name = builtin.SchemaName(p.Names.Catalog, rel.Namespace) + "." + quote(rel.Name)
	}
	if p.write(name); it.alias != rel.Name {
		p.alias(it, false)
	}
}

func (p *printer) named(name string, it *item) {
	if p.write(quote(name)); it.alias != name {
		p.alias(it, false)
	}
}

func (p *printer) alias(it *item, withColumns bool) {
	if p.write(" ", quote(it.alias)); withColumns {
		p.nameList(it.columns)
	}
}

func (p *printer) nameList(names []string) {
	p.enclose(len(names) > 0, func() { p.each(len(names), ", ", func(i int) { p.write(quote(names[i])) }) })
}

func hasDefaultNames(columns []ir.Column) bool {
	for i, c := range columns {
		if c.Name != "column"+strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}

func (p *printer) values(v *ir.Values) {
	p.opening(" VALUES ")
	p.each(len(v.Rows), ", ", func(i int) {
		p.enclose(true, func() { p.each(len(v.Rows[i]), ",", func(j int) { p.expr(v.Rows[i][j]) }) })
	})
}

func (p *printer) join(j *ir.Join) {
	p.source(j.Left)
	keyword := [...]string{ir.InnerJoin: "JOIN ", ir.LeftJoin: "LEFT JOIN ", ir.RightJoin: "RIGHT JOIN ", ir.FullJoin: "FULL JOIN "}[j.Kind]
	p.line(p.scope.margin+5, choose(j.On == nil, "CROSS JOIN ", keyword))
	_, nested := j.Right.(*ir.Join)
	p.enclose(nested && p.Pretty, func() { p.source(j.Right) })
	if names := p.scope.using[j]; names != nil {
		p.write(" USING ")
		p.nameList(names)
	} else if j.On != nil {
		p.write(" ON ")
		p.enclose(!p.Pretty, func() { p.expr(j.On) })
	}
}

func (p *printer) sample(s *ir.Sample) {
	p.source(s.Scan)
	p.write(" TABLESAMPLE ", choose(s.System, "system ", "bernoulli "))
	if p.list(unassigned(s.Percent, sqltype.Float4)); s.Seed != nil {
		p.write(" REPEATABLE ")
		p.list(unassigned(s.Seed, sqltype.Float8))
	}
}

func (p *printer) functions(s *ir.FunctionScan, it *item) {
	// The list that gives a lone call its type can be that of the alias.
	first := s.Calls[0]
	names, fields := columnDefinitions(first.Expr, s.Fields[first.ID])
	if len(s.Calls) == 1 && s.Ordinality.ID == 0 && slices.Equal(names, it.columns) {
		p.function(first.Expr)
		p.alias(it, false)
		p.columnDefinitions(names, fields)
		return
	}
	several := len(s.Calls) > 1 || names != nil
	p.write(choose(several, "ROWS FROM", ""))
	p.enclose(several, func() {
		p.each(len(s.Calls), ", ", func(i int) {
			p.function(s.Calls[i].Expr)
			if names, fields := columnDefinitions(s.Calls[i].Expr, s.Fields[s.Calls[i].ID]); names != nil {
				p.write(" AS ")
				p.columnDefinitions(names, fields)
			}
		})
	})
	p.write(choose(s.Ordinality.ID != 0, " WITH ORDINALITY", ""))
	p.alias(it, true)
}

// function writes a call in FROM.
func (p *printer) function(e ir.Expr) {
	if looksLikeCall(p.resolve(e)) {
		p.expr(e)
		return
	}
	p.write("CAST(")
	p.expr(e)
	p.write(" AS ", p.typeName(e.Type()), ")")
}

// columnDefinitions returns the list that gave a call its type, if it had one.
func columnDefinitions(e ir.Expr, fields []ir.Target) (names []string, _ []ir.Target) {
	if !ir.NeedsColumnList(e) {
		return nil, nil
	}
	for i, f := range fields {
		if declared := e.Type().Fields; declared != nil {
			f.Name = declared[i].Name
		}
		names = append(names, f.Name)
	}
	return names, fields
}

func (p *printer) columnDefinitions(names []string, fields []ir.Target) {
	p.enclose(len(names) > 0, func() {
		p.each(len(names), ", ", func(i int) { p.write(quote(names[i]), " ", p.typeName(fields[i].Type)) })
	})
}
