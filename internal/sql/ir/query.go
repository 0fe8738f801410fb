package ir

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// Query is one SELECT, with its clauses in the order in which they apply.
type Query struct {
	// With lists the WITH queries defined here that only read, each after those that
	// it reads. It only tells where to write them in SQL.
	With []WithQuery
	// From is nil for one row with no columns. A list is a tree of cross joins.
	From  Source
	Where Expr

	// Grouped is set by GROUP BY, HAVING or an aggregate. Of this query's own
	// columns, Having, Targets and Hidden then refer only to those of GroupBy,
	// Aggregates and Groupings.
	Grouped bool
	GroupBy []Target
	// GroupClause and GroupDistinct are the clause as written. It lacks the keys that
	// follow from PrimaryKeys, the ids of constraints whose columns it has.
	GroupClause   []GroupItem
	GroupDistinct bool
	PrimaryKeys   []catalog.OID
	// Sets, unless nil, lists grouping sets as positions in GroupBy. The keys that
	// a set lacks are NULL in its rows, and an empty set always gives a row.
	Sets       [][]int
	Groupings  []*Grouping
	Aggregates []*Aggregate
	Having     Expr
	// Windows are computed over the rows that Having leaves. Targets and Hidden may
	// refer to the columns of their calls.
	Windows []*Window
	// WindowClause is the clause as written. Its entries have no calls.
	WindowClause []*Window

	// Targets are the output. Hidden are computed beside them, for OrderBy and
	// DistinctOn alone. Each has a column id of its own.
	Targets, Hidden []Target
	// Distinct keeps one row for each value of DistinctOn or, if that is empty,
	// of the targets.
	Distinct   bool
	DistinctOn []Column
	// OrderBy holds references to columns of Targets and Hidden.
	OrderBy []SortKey
	// Limit and Offset are bigint expressions, or nil.
	Limit, Offset Expr
	// WithTies also keeps the rows that sort equal to the last one within Limit.
	WithTies bool
	// Locks lists the tables whose rows are locked. Each is in From, directly or
	// under joins; a subquery has locks of its own.
	Locks []RowLock
}

// WithQuery is a query of a WITH clause. Unless its uses share their rows it is inlined: no
// CTEScan then reads it, and its first use, if any, is a Subselect of the same Query.
type WithQuery struct {
	*CTE
	Said Materialization
	// Renamed has the names that the query itself gives the columns that its column list names.
	Renamed []string
}

// RowLock is FOR UPDATE or one of its relatives, on one table.
type RowLock struct {
	// Scan has a RowID.
	Scan *TableScan
	Mode rowlock.Mode
	Wait rowlock.Wait
}

// Columns returns the output columns.
func (q *Query) Columns() []Column { return ColumnsOf(q.Targets) }

// ColumnsOf returns the columns of targets.
func ColumnsOf(targets []Target) []Column {
	columns := make([]Column, len(targets))
	for i, t := range targets {
		columns[i] = t.Column
	}
	return columns
}

// SortKey is one entry of an ORDER BY.
type SortKey struct {
	Expr             Expr
	Desc, NullsFirst bool
}

// Aggregate is one call of an aggregate function.
type Aggregate struct {
	Column
	Func *Func
	// Args is empty for count(*).
	Args     []Expr
	Distinct bool
	OrderBy  []SortKey
	Filter   Expr
	// WithinGroup marks an ordered-set aggregate. Its Args are the direct
	// arguments, then the expressions of OrderBy.
	WithinGroup bool
	Notation    *Notation
}

// Grouping is a call of GROUPING: a bit for each key that the row's set lacks.
type Grouping struct {
	Column
	// Keys are positions in GroupBy, from the highest bit down.
	Keys []int
}

// Inputs returns the arguments, then the sort keys, then the filter if any.
func (a *Aggregate) Inputs() []Expr {
	inputs := slices.Clone(a.Args)
	for _, k := range a.OrderBy {
		inputs = append(inputs, k.Expr)
	}
	if a.Filter != nil {
		inputs = append(inputs, a.Filter)
	}
	return inputs
}

// Source is an item of FROM. Its implementations are the pointer types below.
// The right side of a join may refer to columns of the left, which is LATERAL.
type Source interface {
	// Output returns the columns that the source produces.
	Output() []Column
}

// TableScan reads a table or a materialized view.
type TableScan struct {
	Relation *catalog.Relation
	Alias    string
	// Columns has an entry for each column of the relation's schema. That of a
	// dropped column has id zero.
	Columns []Column
	// RowID has the id of each row's version, unless its own id is zero. Its type
	// is of kind Int.
	RowID Column
	// Indexes has the table's valid indexes.
	Indexes []ScanIndex
	// Cursor, if set, is a constant or a parameter with the name of a cursor. Only the
	// row that it is on is read, and there are no Indexes.
	Cursor Expr
}

// ScanIndex is an index in terms of one scan's columns.
type ScanIndex struct {
	Relation *catalog.Relation
	// Columns has an expression for each column of the index.
	Columns []Expr
	// Predicate is nil unless the index is partial.
	Predicate Expr
}

// Subselect is a query in FROM, a view or a use of a WITH query. Its columns
// are the query's targets.
type Subselect struct {
	Query *Query
	Alias string
	// Written, if set, is the query as it was written. Query passes on its columns,
	// followed by one that is never NULL, to tell its rows from an outer join's padding.
	Written *Query
	// Names are the aliases of the first columns, which show in its whole row.
	Names []string
	// View is the view that Query was expanded from, if any.
	View *catalog.Relation
	// Mode, unless zero, and Wait are the row lock that has been pushed into View.
	Mode rowlock.Mode
	Wait rowlock.Wait
	// With marks a use of a WITH query, which no row lock is pushed into.
	With bool
}

// JoinKind says which unmatched rows a join keeps.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
)

// Join joins two sources. USING and NATURAL are spelled out in On.
type Join struct {
	Kind        JoinKind
	Left, Right Source
	// On is nil for a cross join. Cross is set if that was written out, and is no comma.
	On    Expr
	Cross bool
	// Using is set if On has an equality for each column of USING or NATURAL.
	Using bool
}

// Values is a list of rows, whose expressions have the types of Columns.
type Values struct {
	Rows    [][]Expr
	Columns []Column
	Alias   string
}

// FunctionScan runs functions side by side, padding shorter results with NULL.
// An expression that does not return a set gives one row.
type FunctionScan struct {
	Calls []Target
	// Fields has, under the column of a call that returns rows, the columns that
	// are output in its place. They are computed from that column alone.
	Fields map[ColumnID][]Target
	// Ordinality numbers the rows, unless its id is zero.
	Ordinality Column
	Alias      string
}

// NeedsColumnList reports whether a call in FROM returns records whose columns its
// function does not declare.
func NeedsColumnList(e Expr) bool {
	var declared []sqltype.Field
	switch e := e.(type) {
	case *Call:
		declared = e.Func.Result.Fields
	case *UserCall:
		declared = e.Function.Returns().Fields
	}
	return e.Type().OID == systype.Record.OID && len(declared) == 0
}

// Sample reads a random share of a table's rows.
type Sample struct {
	// Scan has a RowID.
	Scan *TableScan
	// System picks runs of neighbouring rows, and not single ones.
	System bool
	// Percent is a real. Seed is a double precision, or nil for a new one each time.
	Percent, Seed Expr
}

// Recursion is a recursive WITH query: the rows of Start, then those that Step
// makes of the rows before, until it makes none. It is always the whole of its query.
type Recursion struct {
	Name string
	// All keeps repeated rows.
	All bool
	// Start and Step have targets with the types of Columns.
	Start, Step *Query
	Columns     []Column
	// Round stands for the rows of the latest step. To Step it is an outer column.
	Round Column
}

// WorkTable reads the latest rows of the Recursion whose Round it refers to.
type WorkTable struct {
	Round   *Ref
	Alias   string
	Columns []Column
}

// SetOpKind is a set operator.
type SetOpKind uint8

// The set operators.
const (
	Union SetOpKind = iota
	Intersect
	Except
)

// SetOp combines two queries whose targets have the types of Columns.
type SetOp struct {
	Kind        SetOpKind
	All         bool
	Left, Right *Query
	Columns     []Column
}

// Output returns the columns that have not been dropped, then the row id if any.
func (s *TableScan) Output() []Column {
	return slices.DeleteFunc(append(slices.Clone(s.Columns), s.RowID), func(c Column) bool { return c.ID == 0 })
}

// Output returns the query's targets.
func (s *Subselect) Output() []Column { return s.Query.Columns() }

// Output returns the left side's columns, then the right's.
func (s *Join) Output() []Column { return slices.Concat(s.Left.Output(), s.Right.Output()) }

// Output returns the columns of the rows.
func (s *Values) Output() []Column { return s.Columns }

// Output returns the column or the fields of each call, then the ordinality if any.
func (s *FunctionScan) Output() []Column {
	var columns []Column
	for _, call := range s.Calls {
		if fields, ok := s.Fields[call.ID]; ok {
			columns = append(columns, ColumnsOf(fields)...)
		} else {
			columns = append(columns, call.Column)
		}
	}
	if s.Ordinality.ID != 0 {
		columns = append(columns, s.Ordinality)
	}
	return columns
}

// Output returns the combined columns.
func (s *SetOp) Output() []Column { return s.Columns }

// Output returns the table's columns.
func (s *Sample) Output() []Column { return s.Scan.Output() }

// Output returns the combined columns.
func (s *Recursion) Output() []Column { return s.Columns }

// Output returns a column for each of the recursion's.
func (s *WorkTable) Output() []Column { return s.Columns }
