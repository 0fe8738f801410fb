package ir

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
)

// Origin is the column of a table or a view that a result column passes on unchanged. The
// zero value is none.
type Origin struct {
	Relation catalog.OID
	// Number is the column's id plus one, or zero for the whole row.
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
	t := &trail{q.From, outer}
	return passedOn(q.Targets[column].Expr, func(id ColumnID) Origin {
		if i := targetWith(q.GroupBy, id); i >= 0 {
			return passedOn(q.GroupBy[i].Expr, t.follow)
		}
		return t.follow(id)
	})
}

func (c *Change) origin(column int) Origin {
	return passedOn(c.Returning[column].Expr, func(id ColumnID) Origin {
		if i := max(columnWith(c.New, id), columnWith(c.Result, id)); i >= 0 {
			return liveColumn(c.Target.Relation, i)
		}
		return (&trail{c.Target, &trail{from: c.Source}}).follow(id)
	})
}

// passedOn returns the origin of an expression, given those of the columns that it can mention.
func passedOn(e Expr, of func(ColumnID) Origin) Origin {
	switch e := e.(type) {
	case *Ref:
		return of(e.Column.ID)
	case *Call:
		// The row of a subquery or of a join is anonymous.
		if e.Func.Syntax != WholeRowSyntax || e.T.OID == systype.Record.OID {
			break
		}
		for _, arg := range e.Args {
			if ref, ok := arg.(*Ref); ok {
				return Origin{Relation: of(ref.Column.ID).Relation}
			}
		}
	}
	return Origin{}
}

func (t *trail) follow(id ColumnID) Origin {
	for ; t != nil; t = t.outer {
		if o, found := t.search(t.from, id); found {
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
