package lock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/pgerr"
)

// An edge says that a request waits for an owner. It is soft if that owner is
// only ahead in the queue, and hard if it holds a conflicting lock.
type edge struct {
	from *request
	to   *Owner
	soft bool
}

// breakCycles deals with the cycles that a new request closes. One of hard
// edges is a deadlock. Any other is broken by letting a request pass its queue,
// which removes edges and adds none that lead to a waiting owner.
func (m *Manager) breakCycles(r *request) error {
	if r.owner.yields() {
		return nil
	}
	if cycle := findCycle(r, false); cycle != nil {
		if r.owner.OnDeadlock != nil {
			r.owner.OnDeadlock()
		}
		return deadlock(cycle)
	}
	for r.owner.waiting == r {
		cycle := findCycle(r, true)
		i := slices.IndexFunc(cycle, func(e edge) bool { return e.soft })
		if i < 0 {
			break
		}
		cycle[i].from.passes = true
		m.serve(cycle[i].from.entry)
	}
	return nil
}

// findCycle returns a path from start back to its owner, or nil.
func findCycle(start *request, soft bool) []edge {
	reachedBy := map[*Owner]edge{}
	for pending := []*request{start}; len(pending) > 0; pending = pending[1:] {
		for _, e := range pending[0].edges(soft) {
			if e.to == start.owner {
				cycle := []edge{e}
				for e.from != start {
					e = reachedBy[e.from.owner]
					cycle = append(cycle, e)
				}
				slices.Reverse(cycle)
				return cycle
			}
			if _, seen := reachedBy[e.to]; !seen && e.to.waiting != nil && !e.to.yields() {
				reachedBy[e.to] = e
				pending = append(pending, e.to.waiting)
			}
		}
	}
	return nil
}

func (r *request) edges(soft bool) []edge {
	if r.over() {
		return nil
	}
	var edges []edge
	if r.entry == nil {
		for _, o := range r.others {
			edges = append(edges, edge{r, o, false})
		}
		return edges
	}
	for _, h := range r.entry.holders {
		if h.blocks(r.owner, r.mode) {
			edges = append(edges, edge{r, h.owner, false})
		}
	}
	if !soft || r.passes {
		return edges
	}
	for _, ahead := range r.entry.queue[:slices.Index(r.entry.queue, r)] {
		if conflicts[r.mode].has(ahead.mode) {
			edges = append(edges, edge{r, ahead.owner, true})
		}
	}
	return edges
}

func deadlock(cycle []edge) error {
	lines := make([]string, len(cycle))
	for i, e := range cycle {
		what := "another transaction"
		if e.from.entry != nil {
			what = fmt.Sprintf("%v on %v", e.from.mode, e.from.entry.tag)
		}
		lines[i] = fmt.Sprintf("Process %d waits for %s; blocked by process %d.", e.from.owner.id, what, e.to.id)
	}
	return pgerr.New(pgerr.DeadlockDetected, "deadlock detected").WithDetail("%s", strings.Join(lines, "\n"))
}
