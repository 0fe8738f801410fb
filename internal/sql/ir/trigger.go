package ir

import "github.com/barge/barge/internal/catalog"

// CreateTrigger is CREATE TRIGGER. The trigger has no id yet, and its table is locked.
type CreateTrigger struct {
	Trigger *catalog.Trigger
	Replace bool
}

// Command returns "CREATE TRIGGER".
func (*CreateTrigger) Command() string { return "CREATE TRIGGER" }

// EnableTriggers is ENABLE or DISABLE TRIGGER, for all of them if Name is empty.
type EnableTriggers struct {
	step
	Name    string
	Enabled catalog.Enablement
	// ForeignKeys includes the table's side of those, as ALL does.
	ForeignKeys bool
}

// Transitions names the transition tables of a trigger that is firing. A name is empty
// if there is no such table.
type Transitions struct {
	Relation *catalog.Relation
	Old, New string
}

// Transition says which transition table a CTE stands for.
type Transition uint8

// The transition tables.
const (
	NoTransition Transition = iota
	OldRows
	NewRows
)

// MayLeak reports whether e could reveal the values that it reads, or just that a row has
// reached it: through a user's function, an effect or a failure. Comparisons, and the kernels
// that cannot fail, reveal nothing.
func MayLeak(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		switch e := e.(type) {
		case *UserCall:
			return !e.Function.Leakproof
		case *Subquery, *Constrain:
			return true
		}
		f := FuncOf(e)
		if f != nil && f.Of != nil {
			f = f.Of
		}
		return f != nil && (!f.Total && f.Comparison == NoComparison || IsVolatile(e))
	})
}
