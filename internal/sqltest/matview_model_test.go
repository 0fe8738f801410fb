package sqltest

import (
	"slices"

	"github.com/barge/barge/internal/sqlgen"
)

// An event is something that a transaction has done to a table or a view.
type event struct {
	relation string
	// by is the actor whose transaction is open, and committed the commit's number. An
	// event that was rolled back has neither.
	by        *actor
	committed int
	// rows counts the versions that it added and removed.
	rows int
	// replaces is set if it gave the relation new storage or a new definition.
	replaces bool
	// refresh is set if it filled a materialized view.
	refresh *refreshed
}

// refreshed is the outcome of a refresh.
type refreshed struct {
	at       string
	contents []string
	// saw has the events that it saw, and missed those that were in flight.
	saw, missed map[*event]bool
}

// An actor is a connection with the state of its transaction.
type actor struct {
	client
	name string
	open bool
	// snapshot, unless zero, is the last commit that the whole transaction sees.
	snapshot int
	// savepoints has the length of the history at each.
	savepoints []int
}

type modelView struct {
	sqlgen.View
	materialized, incremental bool
	// unheld is the length of the history when the view last lost its bookmark.
	unheld int
}

// A history predicts what each connection sees of materialized views.
type history struct {
	events  []*event
	commits int
	// views are in the order of their creation, so each follows those that it reads.
	views []*modelView
}

func (h *history) record(a *actor, e event) {
	e.by = a
	h.events = append(h.events, &e)
	if !a.open {
		h.end(a, true)
	}
}

func (h *history) end(a *actor, commit bool) {
	h.commits++
	for _, e := range h.events {
		if e.by == a && commit {
			e.by, e.committed = nil, h.commits
		}
	}
	h.undo(a, 0)
	a.open, a.snapshot, a.savepoints = false, 0, nil
}

func (h *history) undo(a *actor, from int) {
	for _, e := range h.events[from:] {
		if e.by == a {
			e.by = nil
		}
	}
}

func (a *actor) sees(e *event) bool {
	return e.by == a || e.committed != 0 && (a.snapshot == 0 || e.committed <= a.snapshot)
}

func (h *history) matching(test func(*event) bool) map[*event]bool {
	set := map[*event]bool{}
	for _, e := range h.events {
		if test(e) {
			set[e] = true
		}
	}
	return set
}

func (h *history) view(name string) *modelView {
	if i := slices.IndexFunc(h.views, func(v *modelView) bool { return v.Name == name }); i >= 0 {
		return h.views[i]
	}
	return nil
}

// inputs returns some names and all that they read through plain views, or through any.
func (h *history) inputs(names []string, throughMaterialized bool) []string {
	all := slices.Clone(names)
	for _, name := range names {
		if v := h.view(name); v != nil && (throughMaterialized || !v.materialized) {
			all = append(all, h.inputs(v.Reads, throughMaterialized)...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// lastRefresh returns nil if the actor's snapshot is older than the view.
func (h *history) lastRefresh(a *actor, v *modelView) *event {
	for _, e := range slices.Backward(h.events) {
		if e.relation == v.Name && e.refresh != nil && a.sees(e) {
			return e
		}
	}
	return nil
}

// news returns the changes to some relations that an actor sees and a refresh did not.
func (h *history) news(a *actor, names []string, since *event) []*event {
	return h.missedBy(since, names, a.sees)
}

func (h *history) missedBy(since *event, names []string, counts func(*event) bool) (news []*event) {
	inputs := h.inputs(names, false)
	for _, e := range h.events {
		switch saw := since.refresh.saw[e]; {
		case saw && e.replaces:
			// A transaction can truncate rows that its snapshot never saw.
			news = slices.DeleteFunc(news, func(earlier *event) bool { return earlier.relation == e.relation })
		case !saw && counts(e) && (e.rows > 0 || e.replaces) && slices.Contains(inputs, e.relation):
			news = append(news, e)
		}
	}
	return news
}

// stale reports whether a view, as an actor sees it, must be called stale, and whether it may
// be: a commit that is newer than the actor's snapshot is allowed to count.
func (h *history) stale(a *actor, v *modelView) (must, may bool) {
	for _, name := range h.inputs([]string{v.Name}, true) {
		if v := h.view(name); v != nil && v.materialized {
			news := h.missedBy(h.lastRefresh(a, v), v.Reads, func(e *event) bool { return e.by == a || e.committed != 0 })
			must, may = must || slices.ContainsFunc(news, a.sees), may || len(news) > 0
		}
	}
	return must, may
}

// fewChanges is how many rows of an input may change without ever causing a recomputation.
const fewChanges = 500

// mayRecompute reports whether one of the documented reasons applies.
func (h *history) mayRecompute(a *actor, v *modelView) bool {
	last := h.lastRefresh(a, v)
	if last == nil || slices.Index(h.events, last) < v.unheld {
		return true
	}
	if latest := h.lastRefresh(new(actor), v); latest != nil && last.by != a && latest != last {
		return true
	}
	changed := map[string]int{}
	for _, e := range h.news(a, v.Reads, last) {
		if changed[e.relation] += e.rows; e.replaces || changed[e.relation] > fewChanges {
			return true
		}
	}
	return false
}
