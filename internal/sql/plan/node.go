package plan

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
)

// Plan is a planned query.
type Plan struct {
	// Root produces exactly the query's targets.
	Root Node
	// Subplans has the plan of each subquery in an expression.
	Subplans map[*ir.Query]*Subplan
	// Serial is set if some function must run on the session's goroutine.
	Serial bool
	// Volatile is set if some function is, and so may draw random numbers.
	Volatile bool
	// Acts is set if some function may change the session's settings.
	Acts  bool
	Draws Draws
	// Transient is set if the plan should not be kept: it depends on the values of
	// parameters, or does without an index that may soon be usable.
	Transient bool
	// IndexScans lists the scans that use an index.
	IndexScans []*Scan
	// CTEs lists the WITH queries that must have run before the plan does.
	CTEs []*ir.CTE

	// sizes has the tables whose sizes the plan depends on.
	sizes []size
}

// Node is an operator.
type Node interface {
	// Output returns the columns of the node's batches, in order.
	Output() []ir.Column
	// Rows returns the estimated number of rows.
	Rows() float64
	// Inputs returns the nodes that feed this one.
	Inputs() []Node
}

type header struct {
	output []ir.Column
	rows   float64
	inputs []Node
}

func (h *header) Output() []ir.Column { return h.output }
func (h *header) Rows() float64       { return h.rows }
func (h *header) Inputs() []Node      { return h.inputs }

// over returns the header of a node that passes on the columns of its input.
func over(in Node, rows float64) header { return header{in.Output(), rows, []Node{in}} }

// Scan reads a table.
type Scan struct {
	header
	Relation *catalog.Relation
	Alias    string
	// Columns has the table's id of each output column. With RowIDs, one more
	// column follows.
	Columns []int
	RowIDs  bool
	// Index is nil for a scan of the whole table.
	Index *IndexPath
	// Bounds may be used to skip rows. A Filter above tests them all the same.
	Bounds []Bound
	// Names are like Bounds: equalities on the names in a system relation.
	Names []Bound
	// Cursor is as in ir.TableScan.
	Cursor ir.Expr
	// Misses is as in Tables, if there is an index to fetch by.
	Misses float64

	source    *ir.TableScan
	tableRows float64
	// own has all the columns of source.
	own Columns
}

// Bound compares a table's column, on the left, with a value that is the same
// for every row.
type Bound struct {
	Column     int
	Comparison ir.Comparison
	Value      ir.Expr
}

// Values produces a list of rows.
type Values struct {
	header
	List [][]ir.Expr
}

// Filter keeps the rows that meet every condition, tested in order.
type Filter struct {
	header
	Conditions []ir.Expr
}

// Project computes an expression for each output column.
type Project struct {
	header
	Exprs []ir.Expr
}

// Expand runs set-returning functions side by side for each input row. Its
// output is Keep, then a column for each call, then the ordinality if any.
type Expand struct {
	header
	Keep []ir.Column
	// Calls are calls whose arguments are references to input columns, or such
	// references themselves, which give one row.
	Calls      []ir.Expr
	Ordinality bool
	// OneRow is set if the input is a single row, as for a function in FROM.
	OneRow bool
}

// Join builds a hash table from its second input and probes it with its first.
// Without keys, every pair of rows is a candidate.
type Join struct {
	header
	ProbeKeys, BuildKeys []ir.Column
	// Residual is what candidates must also meet to match.
	Residual []ir.Expr
	// Probe and Build are the columns of each side that the residual or later
	// nodes use. Together they are the output, unless Match says otherwise.
	Probe, Build []ir.Column
	// KeepProbe and KeepBuild pad that side's unmatched rows with NULLs.
	KeepProbe, KeepBuild bool
	// Lookup builds a table for each batch of the first input, from an index scan
	// that finds just the rows with its keys.
	Lookup bool
	// Match says what becomes of the pairs that match.
	Match Match
}

// Match is a join's way of reporting matches.
type Match uint8

// The ways of reporting matches. Where only one side's rows are output, the other
// side's columns serve the residual, and are not part of the output.
const (
	// Pairs outputs every pair.
	Pairs Match = iota
	// Semi outputs once each probing row that has a match, and Anti those without.
	Semi
	Anti
	// BuildSemi and BuildAnti are Semi and Anti for the rows of the table.
	BuildSemi
	BuildAnti
)

// Lateral runs its second input for each row of its first, and outputs the
// columns of both.
type Lateral struct {
	header
	// KeepLeft pads the rows for which the second input gives none.
	KeepLeft bool
	// ByKey, unless nil, can stand in for the second input.
	ByKey *Keyed
}

// Aggregate groups rows. Its output is Keys, then a column for each call.
// Without keys there is always one group.
type Aggregate struct {
	header
	Keys  []ir.Column
	Calls []AggregateCall
}

// AggregateCall is an aggregate over input columns.
type AggregateCall struct {
	Func     *ir.Func
	Args     []ir.Column
	Distinct bool
	OrderBy  []SortKey
	// Filter has id zero if there is none.
	Filter ir.Column
}

// SortKey orders by an input column.
type SortKey struct {
	Column           ir.Column
	Desc, NullsFirst bool
}

// Sort orders rows, keeping input order among equals. Its output is those of
// its input's columns that later nodes use.
type Sort struct {
	header
	Keys []SortKey
	// Top, if set, is the only part of the result that will be read.
	Top *Window
}

// Unique keeps the first row for each value of its keys.
type Unique struct {
	header
	Keys []ir.Column
}

// Window is a LIMIT and an OFFSET, either of which may be nil.
type Window struct{ Limit, Offset ir.Expr }

// Limit keeps a window of its input.
type Limit struct {
	header
	Window
}

// Append outputs its inputs one after another, matching columns by position.
type Append struct{ header }

// Columns is a set of column ids.
type Columns map[ir.ColumnID]bool

func setOf(columns []ir.Column) Columns {
	set := make(Columns, len(columns))
	for _, c := range columns {
		set[c.ID] = true
	}
	return set
}

// with returns a copy of s that also has the columns that exprs mention.
func (s Columns) with(exprs ...ir.Expr) Columns {
	set := make(Columns, len(s))
	for id := range s {
		set[id] = true
	}
	for _, e := range exprs {
		if e != nil {
			ir.Contains(e, set.collect)
		}
	}
	return set
}

func (s Columns) collect(e ir.Expr) bool {
	if r, ok := e.(*ir.Ref); ok {
		s[r.Column.ID] = true
	}
	return false
}

// has reports whether the node e is a reference to a column in s.
func (s Columns) has(e ir.Expr) bool {
	r, ok := e.(*ir.Ref)
	return ok && s[r.Column.ID]
}

// usedBy reports whether e mentions a column in s.
func (s Columns) usedBy(e ir.Expr) bool { return ir.Contains(e, s.has) }

// among returns the columns that are in s.
func (s Columns) among(columns []ir.Column) []ir.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c ir.Column) bool { return !s[c.ID] })
}
