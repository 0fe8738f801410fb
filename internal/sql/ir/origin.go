package ir

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
)

// Origin is the column of a table or a view that a result column passes on unchanged. The
// zero value is none.
type Origin struct {
	Relation catalog.OID
	// Number is the column's id plus one.
	Number int16
}

// OriginOf returns the origin of one column of a statement's result.
func OriginOf(s Statement, column int) Origin {
	switch s := s.(type) {
	case *Select:
		return s.Query.origin(column, nil)
	case *Change:
		return s.origin(column)
	}
	return Origin{}
}

// A trail is the FROM clauses whose columns an expression can mention, the innermost first.
type trail struct {
	from  Source
	outer *trail
}

func (q *Query) origin(column int, outer *trail) Origin {
	e := q.Targets[column].Expr
	if ref, ok := e.(*Ref); ok {
		if i := targetWith(q.GroupBy, ref.Column.ID); i >= 0 {
			e = q.GroupBy[i].Expr
		}
	}
	return (&trail{q.From, outer}).follow(e)
}

func (c *Change) origin(column int) Origin {
	e := c.Returning[column].Expr
	if ref, ok := e.(*Ref); ok {
		if i := max(columnWith(c.New, ref.Column.ID), columnWith(c.Result, ref.Column.ID)); i >= 0 {
			return liveColumn(c.Target.Relation, i)
		}
	}
	return (&trail{c.Target, &trail{from: c.Source}}).follow(e)
}

func (t *trail) follow(e Expr) Origin {
	ref, ok := e.(*Ref)
	for ; ok && t != nil; t = t.outer {
		if o, found := t.search(t.from, ref.Column.ID); found {
			return o
		}
	}
	return Origin{}
}

func (t *trail) search(s Source, id ColumnID) (_ Origin, found bool) {
	switch s := s.(type) {
	case *TableScan:
		if i := columnWith(s.Columns, id); i >= 0 {
			return Origin{s.Relation.OID, int16(i + 1)}, true
		}
	case *Sample:
		return t.search(s.Scan, id)
	case *Join:
		if o, found := t.search(s.Left, id); found {
			return o, true
		}
		return t.search(s.Right, id)
	case *Subselect:
		switch i := targetWith(s.Query.Targets, id); {
		case i >= 0 && s.View != nil:
			return liveColumn(s.View, i), true
		case i >= 0:
			return s.Query.origin(i, t), true
		}
	case *CTEScan:
		switch i := columnWith(s.Columns, id); {
		case i >= 0 && s.CTE.Change != nil:
			return s.CTE.Change.origin(i), true
		case i >= 0:
			return s.CTE.Query.origin(i, t.outer), true
		}
	}
	return Origin{}, false
}

// liveColumn counts only the columns that have not been dropped.
func liveColumn(rel *catalog.Relation, position int) Origin {
	for id := range rel.Schema.Columns {
		if rel.Schema.Columns[id].Dropped {
			continue
		}
		if position--; position < 0 {
			return Origin{rel.OID, int16(id + 1)}
		}
	}
	return Origin{}
}

func columnWith(columns []Column, id ColumnID) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.ID == id })
}

func targetWith(targets []Target, id ColumnID) int {
	return slices.IndexFunc(targets, func(t Target) bool { return t.ID == id })
}
