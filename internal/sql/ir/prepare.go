package ir

import (
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/sqltype"
)

// Prepare gives a name to a statement, for the rest of the session.
type Prepare struct {
	Name      string
	Statement *parse.Statement
	Params    []sqltype.Type
	// Columns has the result as it was when the statement was prepared.
	Columns []Column
}

// Command returns "PREPARE".
func (*Prepare) Command() string { return "PREPARE" }

// Discard forgets some of a session's state.
type Discard struct {
	// What is ALL, PLANS, SEQUENCES or TEMP.
	What string
}

// Command returns "DISCARD" and what is discarded.
func (s *Discard) Command() string { return "DISCARD " + s.What }

// ResultColumns returns the columns of the rows that a query, or a statement with
// RETURNING, gives.
func ResultColumns(s Statement) []Column {
	switch s := s.(type) {
	case *Select:
		return s.Query.Columns()
	case *Change:
		return ColumnsOf(s.Returning)
	}
	return nil
}
