package plpgsql

import (
	"strconv"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// variable is what is known of a variable before a call.
type variable struct {
	name              string
	slot              int
	constant, notNull bool
	// cursor is set for a cursor that is declared with its query.
	cursor *boundCursor
}

// The slots that every program has.
const (
	foundSlot = iota
	firstParam
)

// scope is the names that are visible at one place, the latest first. An entry without
// a variable starts a block or a loop, and has its label for a name.
type scope struct {
	parent   *scope
	name     string
	variable *variable
	isLoop   bool
}

// find returns the variable that a dotted name starts with, and the number of parts
// that name it. Only a variable that may be a row can have more parts after it.
func (s *scope) find(parts []string, mayBeRow func(*variable) bool) (*variable, int) {
	matches := func(e *scope, part int) bool {
		return e.name == parts[part] && (part == len(parts)-1 || mayBeRow(e.variable))
	}
	for e, latest := s, s; e != nil; e = e.parent {
		if e.variable != nil {
			if matches(e, 0) {
				return e.variable, 1
			}
			continue
		}
		for ; latest != e; latest = latest.parent {
			if len(parts) > 1 && e.name == parts[0] && matches(latest, 1) {
				return latest.variable, 2
			}
		}
		latest = e.parent
	}
	return nil, 0
}

// lookup is find for where the types of variables are not known yet.
func (s *scope) lookup(parts ...string) (*variable, int) {
	return s.find(parts, func(*variable) bool { return true })
}

// target is a variable, or one of its fields, that gets a value.
type target struct {
	*variable
	field string
}

func (s *scope) target(parts []string) (target, bool) {
	v, used := s.lookup(parts...)
	if v == nil || len(parts) > used+1 {
		return target{}, false
	}
	if used < len(parts) {
		return target{v, parts[used]}, true
	}
	return target{variable: v}, true
}

func (v *variable) checkAssignable() error {
	if v.constant {
		return pgerr.New(errorInAssignment, `variable "%s" is declared CONSTANT`, v.name)
	}
	return nil
}

// resolver shows the variables of a call to the binder, and notes in a plan those that
// it has asked for. A variable's slot is the index of its parameter.
type resolver struct {
	frame *frame
	scope *scope
	plan  *plan
}

func (r resolver) Named(parts []string) (*ir.Param, int) {
	v, used := r.scope.find(parts, func(v *variable) bool { return r.frame.values[v.slot].Type.IsRow() })
	if v == nil {
		return nil, 0
	}
	t := r.frame.values[v.slot].Type
	r.plan.use(v.slot, t)
	return &ir.Param{Index: v.slot, T: t}, used
}

func (r resolver) Numbered(n int) *ir.Param {
	p, _ := r.Named([]string{"$" + strconv.Itoa(n)})
	return p
}
