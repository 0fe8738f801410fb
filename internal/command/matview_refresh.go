package command

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/maintain"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func (x *execution) refresh(ctx context.Context, s *ir.Refresh) error {
	if s.Concurrently && !x.Txn.IsPopulated(s.Relation) {
		return pgerr.New(pgerr.FeatureNotSupported, "CONCURRENTLY cannot be used when the materialized view is not populated")
	}
	if s.Concurrently && s.Query == nil {
		return pgerr.New(pgerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	}
	if err := x.Txn.CheckIdle(s.Relation, s.Command()); err != nil {
		return err
	}
	if s.Query != nil {
		_, err := x.populate(ctx, s)
		return err
	}
	if err := x.dropStates(ctx, s.Relation); err != nil {
		return err
	}
	return x.Txn.Reset(s.Relation)
}

// refreshView refreshes a view that is locked in Exclusive mode, from the commits that base
// sees and the transaction's own writes.
func (x *execution) refreshView(ctx context.Context, view *catalog.Relation, base *host.Snapshot) error {
	if err := x.Txn.CheckIdle(view, new(ir.Refresh).Command()); err != nil {
		return err
	}
	_, err := x.rebindAndPopulate(ctx, view, base)
	return err
}

// populateNew fills a view that the statement has created from q, unless that is nil.
func (x *execution) populateNew(ctx context.Context, view *catalog.Relation, q *ir.Query) (rows int64, err error) {
	switch {
	case q == nil:
		return 0, x.checkIncremental(ctx, view)
	case !view.IsIncremental():
		return x.populate(ctx, &ir.Refresh{Relation: view, Query: q})
	}
	if err := x.checkIncremental(ctx, view); err != nil {
		return 0, err
	}
	return x.rebindAndPopulate(ctx, view, x.snapshot.(*host.Snapshot))
}

func (x *execution) rebindAndPopulate(ctx context.Context, view *catalog.Relation, base *host.Snapshot) (rows int64, err error) {
	bound, err := bind.Refresh(ctx, x.storedEnv(), view)
	if err != nil {
		return 0, err
	}
	if bound.Refusal != nil {
		return 0, bound.Refusal
	}
	snapshot := x.Txn.Prolong(base)
	defer snapshot.Release()
	inner := x.running(bound, snapshot)
	inner.ctes, inner.report = map[*ir.CTE]*exec.Held{}, x.report
	defer inner.close()
	if rows, err = inner.populate(ctx, bound.Statement.(*ir.Refresh)); err != nil {
		return 0, err
	}
	return rows, inner.finishWriting(ctx)
}

// populate brings a view up to the statement's snapshot, records that, and returns its rows.
func (x *execution) populate(ctx context.Context, s *ir.Refresh) (rows int64, err error) {
	r := &viewRefresh{execution: x, Refresh: engine.Refresh{At: time.Now()}, recorder: x.Txn.BeginRefresh(s.Relation)}
	defer r.recorder.Close()
	err = x.asOwnerOf(s.Relation, func() (err error) {
		if s.Relation.IsIncremental() {
			return r.maintain(ctx, s)
		}
		r.Rows, err = x.load(ctx, s.Relation, s.Query, true)
		return err
	})
	if err != nil {
		return 0, err
	}
	if x.report != nil && s.Relation.IsIncremental() {
		x.report.refresh = &r.Refresh
	}
	r.Duration = time.Since(r.At)
	return r.Rows, r.recorder.Record(x.snapshot.(*host.Snapshot), r.Refresh, r.holds)
}

// viewRefresh is a refresh with what is to be recorded of it.
type viewRefresh struct {
	*execution
	engine.Refresh
	recorder *engine.Refreshing
	// holds is set if the next refresh can build on this one.
	holds bool
}

// maintain updates an incremental view if it can, and otherwise recomputes it.
func (r *viewRefresh) maintain(ctx context.Context, s *ir.Refresh) error {
	program, err := r.compileView(s, r.binding.SpareColumn)
	if pgerr.CodeOf(err) == pgerr.FeatureNotSupported {
		// A view that it reads has been replaced, or a function or a table altered.
		r.Reason = pgerr.From(err).Message
		if err = r.dropStates(ctx, s.Relation); err == nil {
			r.Rows, err = r.load(ctx, s.Relation, s.Query, true)
		}
		return err
	} else if err != nil {
		return err
	}
	intact, err := r.attachStates(ctx, s.Relation, program)
	if err != nil {
		return err
	}
	steps := newRefreshSteps(r.execution)
	defer steps.close()
	r.Signature = program.Signature(r.Settings.Style)
	if err = errDamaged; !r.Txn.IsDamaged(s.Relation) {
		err = r.update(ctx, program, steps, intact)
	}
	if err != nil {
		if r.Reason = reasonToRecompute(err); r.Reason != "" {
			r.Rows, err = program.Recompute(ctx, steps)
		}
	}
	if r.holds = !steps.readClock.Load(); !r.holds {
		r.Reason = string(errReadClock)
	}
	return err
}

const (
	errReadClock = maintain.Declined("the query read the clock")
	errDamaged   = maintain.Declined("its storage was damaged")
)

func (r *viewRefresh) update(ctx context.Context, program *maintain.Program, steps *refreshSteps, intact bool) error {
	last, reason := r.recorder.Baseline(r.snapshot.(*host.Snapshot))
	switch {
	case last == nil:
		return maintain.Declined(reason)
	case last.Signature != r.Signature:
		return maintain.Declined("the time zone or another setting that the query follows has changed")
	case !intact:
		return maintain.Declined("the types of its groups have changed")
	}
	steps.last = last
	counts, err := program.Update(ctx, steps)
	if err == nil && steps.readClock.Load() {
		err = errReadClock
	}
	if err == nil {
		r.Incremental, r.Inserted, r.Deleted, r.Rows = true, counts.Inserted, counts.Deleted, last.Rows+counts.Inserted-counts.Deleted
	}
	return err
}

// reasonToRecompute returns nothing for an error that must fail the refresh. A bad value need
// not: another order of joins may have tested rows that the query itself never comes to. Nor need
// damage, which may be in what a recomputation replaces.
func reasonToRecompute(err error) string {
	const dataException = "22"
	if declined, ok := errors.AsType[maintain.Declined](err); ok {
		return string(declined)
	}
	if code := pgerr.CodeOf(err); strings.HasPrefix(string(code), dataException) || code == pgerr.DataCorrupted {
		return "applying the changes failed with SQLSTATE " + string(code)
	}
	return ""
}

// checkIncremental refuses an incremental view that cannot be maintained.
func (x *execution) checkIncremental(ctx context.Context, view *catalog.Relation) error {
	if !view.IsIncremental() {
		return nil
	}
	bound, err := bind.Refresh(ctx, x.storedEnv(), view)
	if err == nil {
		_, err = x.compileView(bound.Statement.(*ir.Refresh), bound.SpareColumn)
	}
	return err
}

func (x *execution) compileView(s *ir.Refresh, spare ir.ColumnID) (*maintain.Program, error) {
	program, err := maintain.Compile(s.Rows, s.Query, spare)
	if err != nil {
		return nil, err
	}
	for _, input := range program.Inputs() {
		if ok, err := x.Txn.CanCompare(input); err != nil {
			return nil, err
		} else if !ok {
			return nil, maintain.RefuseMethod(input)
		}
	}
	return program, nil
}

// attachStates gives a program its view's state tables, and reports whether they were there.
func (x *execution) attachStates(ctx context.Context, view *catalog.Relation, program *maintain.Program) (intact bool, err error) {
	states, err := x.schema().LockStates(ctx, view.OID, lock.Exclusive)
	if err != nil {
		return false, err
	}
	fits := func(state *catalog.Relation, columns []tableam.Column) bool {
		return slices.EqualFunc(state.Schema.Columns, columns, func(a, b tableam.Column) bool {
			return a.Type.ID() == b.Type.ID() && a.Type.Mod == b.Type.Mod && a.Type.Collation == b.Type.Collation
		})
	}
	if intact = slices.EqualFunc(states, program.States(), fits); !intact {
		if states, err = x.newStates(ctx, view, program.States()); err != nil {
			return false, err
		}
	}
	program.Attach(states)
	return intact, nil
}

func (x *execution) newStates(ctx context.Context, view *catalog.Relation, shapes [][]tableam.Column) (states []*catalog.Relation, _ error) {
	if err := x.dropStates(ctx, view); err != nil {
		return nil, err
	}
	for _, columns := range shapes {
		state, err := x.schema().AddState(ctx, view.OID, engine.WorkMethod, columns)
		if err == nil {
			err = x.Txn.Reset(state)
		}
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	return states, nil
}

func (x *execution) dropStates(ctx context.Context, view *catalog.Relation) error {
	states, err := x.schema().LockStates(ctx, view.OID, lock.AccessExclusive)
	for _, state := range states {
		x.schema().Remove(state.OID)
	}
	return err
}

// releaseIncremental gives up what a view that is no longer incremental has kept.
func (x *execution) releaseIncremental(ctx context.Context, view *catalog.Relation) error {
	if err := x.dropStates(ctx, view); err != nil {
		return err
	}
	return x.Txn.ReleaseHold(view)
}
