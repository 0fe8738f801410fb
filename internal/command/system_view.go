package command

import (
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sysview"
)

// system returns what the statement's system relations are computed from.
func (x *execution) system() *sysview.Source {
	q := queryOf(x.binding.Statement)
	return &sysview.Source{
		Catalog: x.schema().Frozen(), Txn: x.Txn, Snapshot: x.snapshot, Database: x.Session.Database(), Role: x.Session.CurrentRole(),
		Style: x.Settings.Style, Session: x.Session, AsksForBarge: q != nil && sysview.AsksForBarge(q, x.params),
	}
}

// queryOf returns the query whose rows a statement returns or stores, or nil.
func queryOf(statement ir.Statement) *ir.Query {
	switch s := statement.(type) {
	case *ir.Select:
		return s.Query
	case *ir.Insert:
		return s.Query
	case *ir.CreateAs:
		return s.Query
	case *ir.Copy:
		return s.Query
	case *ir.DeclareCursor:
		return s.Query
	}
	return nil
}
