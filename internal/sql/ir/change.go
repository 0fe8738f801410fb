package ir

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/vector"
)

// Change is UPDATE, DELETE, MERGE, or an INSERT with ON CONFLICT or RETURNING.
// All are described as MERGE is: rows of a source meet rows of a table, and the
// first action that applies to each pair is taken.
type Change struct {
	// Verb is INSERT, UPDATE, DELETE or MERGE.
	Verb string
	// Target has the row as it was, and its RowID. For an INSERT the table is not
	// scanned, and that row is the conflicting one. Its columns are NULL for a row
	// that is inserted.
	Target *TableScan
	// ViewRows, for a view with INSTEAD OF triggers, gives the columns of Target.
	ViewRows Source
	// Source is FROM, USING or the query of an INSERT, and may be nil.
	Source Source
	// On is the WHERE of an UPDATE or a DELETE, or the ON of a MERGE. It may be nil.
	On Expr
	// Actions has a single, unconditional entry, except in a MERGE.
	Actions    []Action
	OnConflict *OnConflict
	// Checks are the conditions that each new row must meet, and refer to it as Checked.
	Checks  []ViewCheck
	Checked []Column

	// Returning may refer to Source, Target and the columns below. It is nil if
	// there is no such clause.
	Returning []Target
	// New has the row as it has become, NULL if deleted. Result is New, or the old
	// row if deleted. Both have one entry for each column that has not been
	// dropped, or none if Returning is nil.
	New, Result []Column
	// ActionName is merge_action(), unless its id is zero.
	ActionName Column
}

// Command returns the verb.
func (c *Change) Command() string { return c.Verb }

// ViewCheck is the condition of a view with a check option.
type ViewCheck struct {
	View      string
	Condition Expr
}

// TargetRows returns where the rows to be changed are read from.
func (c *Change) TargetRows() Source {
	if c.ViewRows != nil {
		return c.ViewRows
	}
	return c.Target
}

// Events returns the kinds of change that c may make, and the positions of the columns
// that its updates name.
func (c *Change) Events() (events catalog.Events, assigned []int) {
	for _, a := range c.AllActions() {
		events |= [...]catalog.Events{DoInsert: catalog.OnInsert, DoUpdate: catalog.OnUpdate, DoDelete: catalog.OnDelete}[a.Kind]
		assigned = append(assigned, a.Assigned...)
	}
	return events, assigned
}

// Match says which sides of a Change have a row.
type Match uint8

// The kinds of match.
const (
	Matched Match = iota
	SourceOnly
	TargetOnly
)

// ActionKind says what an Action does.
type ActionKind uint8

// The kinds of action.
const (
	DoNothing ActionKind = iota
	DoInsert
	DoUpdate
	DoDelete
)

// Action is one WHEN clause of a Change.
type Action struct {
	Match Match
	// Condition may be nil.
	Condition Expr
	Kind      ActionKind
	// Values is the new row: an expression of exactly the column's type for each
	// column that has not been dropped. A column that an update leaves alone is a
	// reference to the old one, and a generated column is NULL.
	Values []Expr
	// Assigned has the positions in Values that SET names.
	Assigned []int
}

// OnConflict says what an INSERT does with a row whose key is taken.
type OnConflict struct {
	// Arbiters are the unique indexes whose conflicts count.
	Arbiters []*catalog.Relation
	// Infer is set instead if which they are depends on the values of parameters.
	Infer func(params []*vector.Vector) ([]*catalog.Relation, error)
	// Excluded has the proposed row: an entry for each column that has not been dropped.
	Excluded []Column
	// Action is DoNothing or DoUpdate, and refers to Excluded and the Change's Target.
	Action Action
}

// CTE is a WITH query whose uses share their rows. It has a Change, which runs once
// for the whole statement under the same snapshot and write id, or a Query, which
// runs once for each value of the outer columns that it mentions.
type CTE struct {
	Name   string
	Change *Change
	Query  *Query
	// Visible has the nodes of Query that matter outside it: references to outer
	// columns, parameters, and volatile or serial calls. Contains looks only at
	// these, since entering Query at every use could take exponential time.
	Visible []Expr
	// Gradual marks a Query that may have effects or no end, and so should run no
	// further than a LIMIT needs.
	Gradual bool
	// Ahead marks a Query that runs before the statement, as a Change does, since
	// the plans of several changes may read it.
	Ahead bool
	// Transition marks one that stands for a transition table. Query only has its columns.
	Transition Transition
}

// CTEScan reads the rows that a CTE has returned.
type CTEScan struct {
	CTE   *CTE
	Alias string
	// Columns has a column of its own for each of the CTE's.
	Columns []Column
}

// Output returns the columns.
func (s *CTEScan) Output() []Column { return s.Columns }

// Exprs returns every expression directly in c.
func (c *Change) Exprs() []Expr {
	exprs := []Expr{c.On}
	for _, a := range c.AllActions() {
		exprs = append(append(exprs, a.Condition), a.Values...)
	}
	for _, t := range c.Returning {
		exprs = append(exprs, t.Expr)
	}
	for _, check := range c.Checks {
		exprs = append(exprs, check.Condition)
	}
	return slices.DeleteFunc(exprs, func(e Expr) bool { return e == nil })
}

// AllActions returns the actions, then that of ON CONFLICT if any.
func (c *Change) AllActions() []Action {
	if c.OnConflict == nil {
		return c.Actions
	}
	return append(slices.Clip(c.Actions), c.OnConflict.Action)
}

// Contains reports whether match holds for any expression anywhere in c.
func (c *Change) Contains(match func(Expr) bool) bool {
	return anyContains(c.Exprs(), match) || SourceContains(c.Source, match) || SourceContains(c.ViewRows, match)
}
