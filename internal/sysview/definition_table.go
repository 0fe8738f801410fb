package sysview

import (
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/spell"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// index finds one by its id.
func (s *Source) index(id catalog.OID) (index, bool) {
	r := s.relation(id)
	if r == nil || r.Index == nil {
		return index{}, false
	}
	return index{r.Index, r, s.relation(r.Index.Table)}, true
}

// indexDefinition gives the whole definition or, with a position, one column's.
func indexDefinition(c call, out *vector.Vector) (err error) {
	var text string
	switch x, ok := c.index(c.id(0)); {
	case !ok:
		setNull(out, c.row)
		return nil
	case !c.has(1) || c.int(1) == 0:
		text, err = c.speller(2).index(x)
	case c.int(1) > 0 && c.int(1) <= len(x.Columns):
		text, err = c.speller(2).indexColumn(x, x.Columns[c.int(1)-1])
	}
	out.SetString(c.row, text)
	return err
}

func (p speller) indexColumn(x index, c catalog.IndexColumn) (string, error) {
	if c.Column >= 0 {
		return quote(x.table.Schema.Columns[c.Column].Name), nil
	}
	return p.write(x.table, c.Expr, p.IndexKey)
}

func (x index) included() string {
	return listAfter(" INCLUDE", columnNames(x.table, each(x.Columns[x.Keys:], func(c catalog.IndexColumn) int { return c.Column })))
}

func (p speller) index(x index) (string, error) {
	keys := make([]string, x.Keys)
	for i, c := range x.Columns[:x.Keys] {
		text, err := p.indexColumn(x, c)
		if err != nil {
			return "", err
		}
		if c.Collated {
			text += spell.Collate(x.rel.Schema.Columns[i].Type)
		}
		keys[i] = text + choose(c.Class == "", "", " ") + c.Class + spell.Direction(c.Desc, c.NullsFirst)
	}
	text := "CREATE " + choose(x.Unique, "UNIQUE ", "") + "INDEX " + quote(x.rel.Name) + " ON " + p.tableName(x.table) +
		" USING " + indexMethod + listAfter("", keys) + x.included() + choose(x.NullsNotDistinct, " NULLS NOT DISTINCT", "")
	text += listAfter(" WITH", each(x.rel.Schema.Options, func(o tableam.Option) string {
		return quote(o.Name) + "=" + choose(quote(o.Value) == o.Value, o.Value, chars.QuoteText(o.Value))
	}))
	where, err := p.write(x.table, x.Predicate, p.Expr)
	return text + choose(where == "", "", " WHERE ") + where, err
}

// check gives the condition of a constraint, or nothing if it has none.
func (p speller) check(c constraint) (string, error) {
	if c.domain == nil {
		return p.write(p.relation(c.Table), c.Expr, p.Expr)
	}
	// The only column of an expression has the first id.
	p.Columns = map[ir.ColumnID]string{1: "VALUE"}
	return p.write(&catalog.Relation{Schema: &tableam.Schema{Columns: []tableam.Column{{Type: c.domain.Over}}}}, c.Expr, p.Expr)
}

func (p speller) constraint(c constraint) (text string, err error) {
	switch table := p.relation(c.Table); c.Kind {
	case notNull:
		text = strings.Join(append([]string{"NOT NULL"}, columnNames(table, c.Columns)...), " ")
	case catalog.Check:
		text, err = p.check(c)
		text = "CHECK (" + text + ")"
	case catalog.PrimaryKey, catalog.Unique:
		x, _ := p.Source.index(c.Index)
		keyword := choose(c.Kind == catalog.PrimaryKey, "PRIMARY KEY", "UNIQUE") + choose(x.NullsNotDistinct, " NULLS NOT DISTINCT", "")
		text = listAfter(keyword, columnNames(table, c.Columns)) + x.included()
	case constraintTrigger:
		text = "TRIGGER"
	case catalog.ForeignKey:
		text = p.foreignKey(table, c)
	}
	return text + deferral(c.Deferrable, c.InitiallyDeferred) + choose(c.Validated, "", " NOT VALID"), err
}

func deferral(deferrable, deferred bool) string {
	return choose(deferrable, " DEFERRABLE", "") + choose(deferred, " INITIALLY DEFERRED", "")
}

var actionNames = map[catalog.Action]string{
	catalog.NoAction: "NO ACTION", catalog.Restrict: "RESTRICT", catalog.Cascade: "CASCADE",
	catalog.SetNull: "SET NULL", catalog.SetDefault: "SET DEFAULT",
}

func (p speller) foreignKey(table relation, c constraint) string {
	action := func(event string, a catalog.Action) string {
		return choose(a == catalog.NoAction, "", event+actionNames[a])
	}
	return listAfter("FOREIGN KEY", columnNames(table, c.Columns)) + " REFERENCES " + builtin.RelationName(p.Catalog, c.Referenced) +
		"(" + strings.Join(columnNames(p.relation(c.Referenced), c.ReferencedColumns), ", ") + ")" + choose(c.MatchFull, " MATCH FULL", "") +
		action(" ON UPDATE ", c.OnUpdate) + action(" ON DELETE ", c.OnDelete) + listAfter("", columnNames(table, c.SetColumns))
}
