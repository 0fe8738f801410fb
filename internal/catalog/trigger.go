package catalog

import (
	"cmp"
	"slices"
)

// Trigger calls a function when the rows of a table or a view change. It is immutable.
type Trigger struct {
	OID OID
	// Name is unique among the triggers of Table.
	Table    OID
	Name     string
	Function OID
	Args     []string

	Timing     Timing
	Events     Events
	ForEachRow bool
	// Columns has the ids of those that UPDATE OF lists.
	Columns []int
	// When, unless empty, is the canonical SQL of a query that selects the condition
	// from the table twice over, as the old row and as the new. Uses lists what it names.
	When string
	Uses []OID
	// OldTable and NewTable name the transition tables, or are empty.
	OldTable, NewTable string
	Enabled            Enablement

	// IsConstraint marks a constraint trigger, which alone has the rest. From may be zero.
	IsConstraint                  bool
	Deferrable, InitiallyDeferred bool
	From                          OID
}

// Timing says when a trigger fires, with its bit of pg_trigger.tgtype.
type Timing uint8

// The timings.
const (
	After     Timing = 0
	Before    Timing = 1 << 1
	InsteadOf Timing = 1 << 6
)

// String returns the keywords.
func (t Timing) String() string {
	switch t {
	case Before:
		return "BEFORE"
	case InsteadOf:
		return "INSTEAD OF"
	}
	return "AFTER"
}

// Events is a set of kinds of change, with their bits of pg_trigger.tgtype.
type Events uint8

// The kinds of change.
const (
	OnInsert Events = 1 << (iota + 2)
	OnDelete
	OnUpdate
	OnTruncate
)

// String returns the keyword of a single event.
func (e Events) String() string {
	switch e {
	case OnInsert:
		return "INSERT"
	case OnDelete:
		return "DELETE"
	case OnUpdate:
		return "UPDATE"
	}
	return "TRUNCATE"
}

// Enablement says under which session_replication_role a trigger fires, with
// PostgreSQL's letters.
type Enablement byte

// The states of a trigger.
const (
	EnabledOnOrigin  Enablement = 'O'
	EnabledOnReplica Enablement = 'R'
	EnabledAlways    Enablement = 'A'
	Disabled         Enablement = 'D'
)

// Fires reports whether a trigger fires in a session that is a replica, or that is not.
func (e Enablement) Fires(replica bool) bool {
	return e == EnabledAlways || e == EnabledOnOrigin && !replica || e == EnabledOnReplica && replica
}

// ID returns the trigger's OID.
func (t *Trigger) ID() OID { return t.OID }

// A trigger's name lies within its table.
func (t *Trigger) key() nameKey { return nameKey{triggerClass, t.Table, t.Name} }

// Dependencies returns those of the condition.
func (t *Trigger) Dependencies() []Dependency { return appendUses(nil, WholeObject, t.Uses) }

// HasTransitions reports whether the trigger has a transition table.
func (t *Trigger) HasTransitions() bool { return t.OldTable != "" || t.NewTable != "" }

// Trigger returns the relation's trigger with a name, or nil.
func (r *Relation) Trigger(name string) *Trigger {
	return first(r.Triggers, func(t *Trigger) bool { return t.Name == name })
}

// HasRowTrigger reports whether a row trigger with some timing is declared for any of
// some events.
func (r *Relation) HasRowTrigger(timing Timing, events Events) bool {
	return slices.ContainsFunc(r.Triggers, func(t *Trigger) bool { return t.ForEachRow && t.Timing == timing && t.Events&events != 0 })
}

func (r *Relation) listTrigger(t *Trigger) {
	if t.Table == r.OID {
		at, _ := slices.BinarySearchFunc(r.Triggers, t, func(a, b *Trigger) int { return cmp.Compare(a.Name, b.Name) })
		r.Triggers = slices.Insert(r.Triggers, at, t)
	}
}

// ConstraintTriggers returns those with a name in the first schema that has any.
func (s *Scope) ConstraintTriggers(name Name) (found []*Trigger) {
	m := s.image()
	for n := range s.search(m, name, relationClass) {
		for _, id := range s.TablesIn(n.OID) {
			for _, o := range m.named(nameKey{triggerClass, id, name.Name}) {
				if t := o.(*Trigger); t.IsConstraint {
					found = append(found, t)
				}
			}
		}
		if found != nil {
			break
		}
	}
	return found
}
