package ir

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/sqltype"
)

// Statement is a bound statement.
type Statement interface {
	// Command names the statement as its command tag does, without counts.
	Command() string
}

// Bound is a statement with what binding it found out.
type Bound struct {
	Statement Statement
	// Params has the type of each parameter, given or inferred.
	Params []sqltype.Type
	// Executes marks an EXECUTE. Arguments are then computed from Params, and are the
	// parameters of Statement.
	Executes  bool
	Arguments []Expr
	// Relations lists the locks taken, inside views too. Running the statement
	// in another transaction needs them again.
	Relations []Use
	// Functions lists the SQL functions called, inside views and defaults too.
	Functions []*catalog.Function
	// Refusal is set if the role that it was bound for may not run it.
	Refusal error
	// Supplied has what the statement writes to tables that the role may not read.
	Supplied []Supplied
	// CTEs lists the WITH queries that run once, each after those that it reads.
	CTEs []*CTE
	// SpareColumn is above the id of every column in the statement.
	SpareColumn ColumnID
	// Depth is that of the deepest part of the tree, views included.
	Depth int
}

// Supplied is the columns of a table that a statement gives values to, by id.
type Supplied struct {
	Relation catalog.OID
	Columns  []int
}

// Use is a relation with the lock that a statement needs on it.
type Use struct {
	Relation *catalog.Relation
	Mode     lock.Mode
}

// Select returns the rows of a query.
type Select struct{ Query *Query }

// Command returns "SELECT".
func (*Select) Command() string { return "SELECT" }

// Loader is a statement that stores the rows of a query in a relation.
type Loader interface {
	Statement
	// Load returns the relation's name, and a query with one target of exactly
	// the column's type for each column that has not been dropped. The query is
	// nil if the statement will run none.
	Load() (relation string, q *Query)
}

// Insert adds rows to a table. Defaults and assignment casts are in its query.
type Insert struct {
	Relation *catalog.Relation
	Query    *Query
}

// Command returns "INSERT".
func (*Insert) Command() string { return "INSERT" }

// Load returns the table's name and the query.
func (s *Insert) Load() (string, *Query) { return s.Relation.Name, s.Query }

// Explain shows the plan of a Select or a Loader.
type Explain struct {
	Statement Statement
	// Analyze runs the statement, and Timing reports how long that took, or else the planning.
	Analyze, Timing bool
	// Verbose lists each node's output, and Costs its estimated rows.
	Verbose, Costs bool
	// Buffers adds the use of temporary files, in blocks. Pages of tables are not counted.
	Buffers bool
	// JSON asks for one value of that type, in place of lines of text.
	JSON bool
}

// ResultType returns the type of the one column of the result.
func (s *Explain) ResultType() sqltype.Type {
	if s.JSON {
		return sqltype.JSON
	}
	return sqltype.Text
}

// Command returns "EXPLAIN".
func (*Explain) Command() string { return "EXPLAIN" }
