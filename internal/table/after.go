package table

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// A series is the changes of one kind to one relation, by a statement and the foreign
// key actions that follow from it. They share their statement triggers and their
// transition tables.
//
// A row of the log has the old columns unless it was inserted, the new ones unless it
// was deleted, and then for each of after whether that trigger is due.
type series struct {
	rel   *catalog.Relation
	event catalog.Events
	// role is the one that made the changes, as which their AFTER triggers run.
	role catalog.OID
	// live has the id of the column at each position.
	live []int
	// after has the AFTER ROW triggers, enabled or not.
	after []*catalog.Trigger
	log   rowLog
	// spans has the rows of the log in the order of their changes.
	spans []*span
	// ending is the one that counts: a further change puts the statement triggers off.
	ending *ending
	// closed is set once a trigger has seen the transition tables. Further changes then
	// start a new series.
	closed bool
	// keys is set if the foreign keys that refer to the table are left to each row's turn.
	keys *workspace

	caller
	reader logReader
}

// keyTriggers is where PostgreSQL's own triggers for foreign keys come in the order of
// names: before any name that needs no quotes.
const keyTriggers = "RI_ConstraintTrigger"

func newSeries(rel *catalog.Relation, event catalog.Events, role catalog.OID, triggers Triggers) *series {
	r := &series{rel: rel, event: event, role: role, live: rel.LiveColumns(), log: rowLog{triggers: triggers}}
	for _, t := range rel.Triggers {
		if t.ForEachRow && t.Timing == catalog.After && t.Events&event != 0 {
			r.after = append(r.after, t)
		}
	}
	r.reader.log = &r.log
	return r
}

// seriesOf returns the open series of a statement, and whether it had begun before.
func (s *Statement) seriesOf(rel *catalog.Relation, event catalog.Events, role catalog.OID) (_ *series, begun bool) {
	for _, r := range s.series {
		if r.rel == rel && r.event == event && !r.closed {
			return r, true
		}
	}
	s.series = append(s.series, newSeries(rel, event, role, s.options.Triggers))
	return s.series[len(s.series)-1], false
}

// precedesChecks reports whether some row trigger comes before the foreign keys.
func (r *series) precedesChecks() bool { return len(r.after) > 0 && r.after[0].Name < keyTriggers }

// versions returns the old and the new columns in a row of the log. Either may be nil.
func (r *series) versions(b *vector.Batch) (old, next *vector.Batch) {
	n, from := len(r.live), 0
	if r.event != catalog.OnInsert {
		old, from = &vector.Batch{Columns: b.Columns[:n], Rows: b.Rows}, n
	}
	if r.event != catalog.OnDelete {
		next = &vector.Batch{Columns: b.Columns[from : from+n], Rows: b.Rows}
	}
	return old, next
}

// Transition passes on the rows of the old or the new transition table. The batches
// are flat and read-only. Calls may overlap.
func (f *Firing) Transition(isNew bool, emit func(*vector.Batch) error) error {
	reader := logReader{log: &f.series.log}
	for _, rows := range f.series.spans {
		for at := rows.from; at < rows.to; {
			b, err := reader.read(at, rows.to-at)
			if err != nil {
				return err
			}
			at += int64(b.Rows)
			side, next := f.series.versions(b)
			if isNew {
				side = next
			}
			if err := emit(side); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepsAll reports whether a transition table needs every row of an event.
func (w *Watch) keepsAll(event catalog.Events) bool {
	return slices.ContainsFunc(w.rel.Triggers, func(t *catalog.Trigger) bool { return t.HasTransitions() && w.wants(t, event) })
}

// follows reports whether an AFTER ROW trigger may fire for an event. w may be nil.
func (w *Watch) follows(event catalog.Events) bool {
	r := w.on(event)
	return r != nil && slices.ContainsFunc(r.after, func(t *catalog.Trigger) bool { return w.wants(t, event) })
}

// logs reports whether the rows of an event are needed later. w may be nil.
func (w *Watch) logs(event catalog.Events) bool {
	return w.on(event) != nil && (w.follows(event) || w.keepsAll(event))
}

// pacesKeys reports whether each row's foreign key actions must wait for the AFTER
// triggers of the rows before it, which could tell that they had run.
func (t *target) pacesKeys(event catalog.Events) bool {
	return t.watch.follows(event) && slices.ContainsFunc(t.referencedBy, func(key keyShape) bool {
		action := key.constraint.OnUpdate
		if event == catalog.OnDelete {
			action = key.constraint.OnDelete
		}
		return action != catalog.NoAction && action != catalog.Restrict
	})
}

// record logs the selected rows of a change that has been made, as far as they are
// needed. One of the batches may be nil.
func (w *workspace) record(ctx context.Context, event catalog.Events, part int, old, next *vector.Batch) error {
	if !w.watch.logs(event) {
		return nil
	}
	r, rows := w.watch.on(event), cmp.Or(old, next).Selection()
	paced := event != catalog.OnInsert && w.pacesKeys(event)
	flags, wanted := newVectors(slices.Repeat([]sqltype.Type{sqltype.Bool}, len(r.after))), make([]bool, len(rows))
	for i, t := range r.after {
		var holds *vector.Vector
		due := w.watch.wants(t, event)
		if due && t.When != "" {
			var err error
			if holds, err = w.when(ctx, t, old, next); err != nil {
				return err
			}
		}
		flags[i].Reset(sqltype.Bool, len(rows))
		for j := range rows {
			if flags[i].Words[j] = 0; due && (holds == nil || isTrue(holds, j)) {
				flags[i].Words[j], wanted[j] = 1, true
			}
		}
	}
	if !paced && !w.watch.keepsAll(event) {
		if rows = keepWanted(rows, wanted, flags); len(rows) == 0 {
			return nil
		}
	}
	var columns []*vector.Vector
	for _, b := range [...]*vector.Batch{old, next} {
		for i := 0; b != nil && i < len(b.Columns); i++ {
			v, err := vector.Values(b.Columns[i], rows, new(vector.Vector))
			if err != nil {
				return err
			}
			columns = append(columns, v)
		}
	}
	if paced && r.keys == nil {
		table := *w.target
		table.statement, table.watch = w.statement.root(), nil
		r.keys = table.newWorkspace(nil)
	}
	return w.watch.add(&span{series: r, part: part, paced: paced}, &vector.Batch{Columns: append(columns, flags...), Rows: len(rows)})
}

// keepWanted returns the rows that are wanted, and leaves only their flags.
func keepWanted(rows []int32, wanted []bool, flags []*vector.Vector) (kept []int32) {
	for j, row := range rows {
		if !wanted[j] {
			continue
		}
		for _, v := range flags {
			v.Words[len(kept)] = v.Words[j]
		}
		kept = append(kept, row)
	}
	for _, v := range flags {
		v.Words = v.Words[:len(kept)]
	}
	return kept
}

// add logs some rows, as a new span or as more of the last.
func (w *Watch) add(rows *span, b *vector.Batch) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := rows.fill(b); err != nil {
		return err
	}
	if n := len(w.spans); n == 0 || !w.spans[n-1].absorb(rows) {
		w.spans = append(w.spans, rows)
	}
	return nil
}

// A span is the task of firing the AFTER ROW triggers for consecutive rows of a log.
type span struct {
	series   *series
	from, to int64
	// part orders the spans of a parallel load.
	part int
	// paced says that the keys which the rows have given up are yet to be dealt with.
	paced bool
}

func (p *span) fill(b *vector.Batch) error {
	p.from = p.series.log.len()
	p.to = p.from + int64(b.Rows)
	return p.series.log.add(b)
}

// absorb extends p by the next span, if that continues it.
func (p *span) absorb(next *span) bool {
	continues := p.series == next.series && p.part == next.part && p.to == next.from
	if continues {
		p.to = next.to
	}
	return continues
}

func (p *span) origin() catalog.OID { return p.series.rel.OID }

func (p *span) perform(ctx context.Context, s *Statement) error {
	r := p.series
	// Triggers may read the log or add to it, so they get a copy of the row.
	row := &vector.Batch{Columns: newVectors(r.log.types), Rows: 1}
	for at := p.from; at < p.to && len(r.after) > 0; at++ {
		b, err := r.reader.read(at, 1)
		if err = cmp.Or(err, work.Err(ctx)); err != nil {
			return err
		}
		for i, v := range row.Columns {
			v.Reset(v.Type, 0)
			v.AppendRow(b.Columns[i], 0)
		}
		if err := p.performRow(ctx, s, row); err != nil {
			return err
		}
	}
	return nil
}

func (p *span) performRow(ctx context.Context, s *Statement, row *vector.Batch) error {
	r := p.series
	old, next := r.versions(row)
	flags, keysDue, postponed := row.Columns[len(row.Columns)-len(r.after):], p.paced, false
	for i, t := range r.after {
		if keysDue && t.Name > keyTriggers {
			if err := r.releaseKeys(ctx, s, old, next); err != nil {
				return err
			}
			keysDue = false
		}
		if flags[i].Words[0] == 0 {
			continue
		}
		if s.defers(t.OID, t.Deferrable, t.InitiallyDeferred) {
			postponed = true
			continue
		}
		flags[i].Words[0] = 0
		if err := r.compose(old, next, nil); err != nil {
			return err
		}
		if err := r.fire(ctx, s, t); err != nil {
			return err
		}
	}
	if keysDue {
		if err := r.releaseKeys(ctx, s, old, next); err != nil {
			return err
		}
	}
	if postponed {
		return s.postponeRow(r, row)
	}
	return nil
}

// releaseKeys runs the actions and the checks for the keys that one row has given up.
func (r *series) releaseKeys(ctx context.Context, s *Statement, old, next *vector.Batch) error {
	for _, key := range r.keys.referencedBy {
		moved := func(at int) bool { return !identical(old.Columns[at], 0, next.Columns[at], 0) }
		if next != nil && !slices.ContainsFunc(key.columns, moved) {
			continue
		}
		if err := r.keys.noteRemoved(key, old, next); err != nil {
			return err
		}
	}
	checks := r.keys.pending
	r.keys.pending = nil
	for _, c := range checks {
		if c.keys.len() == 0 {
			continue
		}
		if err := c.perform(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// postponeRow moves a row whose triggers are deferred to a log of the transaction's.
func (s *Statement) postponeRow(from *series, row *vector.Batch) error {
	if s.options.Restricted {
		return pgerr.New(pgerr.InsufficientPrivilege, "cannot fire deferred trigger within security-restricted operation")
	}
	t := s.txn
	i := slices.IndexFunc(t.postponed, func(r *series) bool { return r.rel == from.rel && r.event == from.event && r.role == from.role })
	if i < 0 {
		i, t.postponed = len(t.postponed), append(t.postponed, newSeries(from.rel, from.event, from.role, s.options.Triggers))
	}
	rows := &span{series: t.postponed[i]}
	if err := rows.fill(row); err != nil {
		return err
	}
	// An earlier statement's span may belong to a savepoint, and so must stay as it is.
	if n := len(t.deferred); n > 0 && t.deferred[n-1] == task(s.lastPostponed) && s.lastPostponed.absorb(rows) {
		return nil
	}
	s.lastPostponed = rows
	s.postpone(rows)
	return mem.Charge(s.options.Memory, rows, spanBytes)
}

// spanBytes is about what a span takes in a queue, without its rows.
const spanBytes = 64

// An ending is the task of firing AFTER STATEMENT triggers.
type ending struct {
	series   *series
	triggers []*catalog.Trigger
}

func (e *ending) origin() catalog.OID { return e.series.rel.OID }

func (e *ending) perform(ctx context.Context, s *Statement) error {
	if e.series.ending != e {
		return nil
	}
	return e.series.fireEach(ctx, s, e.triggers)
}
