package engine

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

const (
	// freezeAge is the age, in write ids, at which an aborted stamp calls for a vacuum.
	freezeAge = 1_000_000
	// catalogThreshold is the number of changed objects that calls for one of the catalog.
	catalogThreshold = 100
	// surveyTables is how many of the tables found on disk one round looks at, and
	// surveyBytes the size below which it leaves them unopened.
	surveyTables, surveyBytes = 500, 32 << 10
	// fullDiskRest is the least rest after a round that found the disk full.
	fullDiskRest = 10 * time.Second
	// damagedRest is how long a table is left alone after its vacuum has met damage.
	damagedRest = 5 * time.Minute
	// wholeCatalog stands for the catalog's tables in a pace.
	wholeCatalog catalog.OID = 0
)

// An autovacuum vacuums and analyzes the tables that have changed enough, in rounds.
// A change sets a timer for the next round, so an idle database has neither timer
// nor goroutine. It never queues for a table lock, and gives one up as soon as
// anybody waits for it, unless its pace says that the table has been put off too often.
//
// Lock order: running, table locks, sampling, mu.
type autovacuum struct {
	engine *Engine
	logger *slog.Logger
	// naptime is zero if there are no rounds in the background.
	naptime time.Duration
	// armed is set from the setting of the timer until its round begins.
	armed atomic.Bool
	// catalogChanges counts the objects written since the catalog's last vacuum.
	catalogChanges atomic.Int64

	// running is held during a round, and guards pace and unsurveyed: the tables found on
	// disk, whose counts and statistics went with the last process.
	running    sync.Mutex
	pace       pace
	unsurveyed []catalog.OID
	// damagedAt, under running, has the time at which work on a table last met damage.
	damagedAt map[catalog.OID]time.Time
	// sampling is held along with the snapshot of an analysis.
	sampling sync.Mutex

	mu    sync.Mutex
	timer *time.Timer
	// alarm goes off when the first of the parked tables is due.
	alarm  *time.Timer
	parked map[catalog.OID]parked
	// cancel is set during a round in the background.
	cancel     context.CancelFunc
	closed     bool
	background sync.WaitGroup
}

// wake sees to it that there will be another round.
func (a *autovacuum) wake() {
	if a.naptime == 0 || a.armed.Load() {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.closed && !a.armed.Swap(true) && a.cancel == nil {
		a.timer = time.AfterFunc(a.naptime, work.Contained(a.run))
	}
}

func (a *autovacuum) run() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if !a.begin(cancel) {
		return
	}
	defer a.background.Done()
	err := work.Protect(func() error { return a.round(ctx, a.pace.resting) })
	if err != nil && ctx.Err() == nil {
		a.logger.Warn("autovacuum failed", "error", err)
	}
	rest := a.naptime
	if vfs.IsFull(err) {
		rest = max(rest, fullDiskRest)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.cancel = nil; !a.closed && a.armed.Load() {
		a.timer = time.AfterFunc(rest, work.Contained(a.run))
	}
}

func (a *autovacuum) begin(cancel context.CancelFunc) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.closed {
		a.cancel = cancel
		a.armed.Store(false)
		a.background.Add(1)
	}
	return !a.closed
}

func (a *autovacuum) close() {
	a.mu.Lock()
	a.closed = true
	a.setAlarm()
	if a.timer != nil {
		a.timer.Stop()
	}
	if a.cancel != nil {
		a.cancel()
	}
	a.mu.Unlock()
	a.background.Wait()
}

// catalogChanged counts objects that a commit has written to the catalog's tables.
func (a *autovacuum) catalogChanged(objects int) {
	if a.catalogChanges.Add(int64(objects)) >= catalogThreshold {
		a.wake()
	}
}

// outwait returns once no snapshot of the background's is older than the call, so
// that what a statement frees does not depend on chance.
func (a *autovacuum) outwait() {
	a.sampling.Lock()
	defer a.sampling.Unlock()
}

// Autovacuum runs one round now, in which no table rests.
func (e *Engine) Autovacuum(ctx context.Context) error {
	return e.autovacuum.round(ctx, func(catalog.OID) bool { return false })
}

// round tends the tables that have changed. One that fails does not keep it from the others.
func (a *autovacuum) round(ctx context.Context, resting func(catalog.OID) bool) error {
	e := a.engine
	a.running.Lock()
	defer a.running.Unlock()
	errs := []error{a.survey(ctx)}
	maps.DeleteFunc(a.damagedAt, func(_ catalog.OID, at time.Time) bool { return time.Since(at) > damagedRest })
	catalogIsOld := a.touchOld()
	a.unparkOverdue()
	touched := e.activities.takeTouched()
	a.pace.forget(func(id catalog.OID) bool {
		_, found := slices.BinarySearch(touched, id)
		return found
	})
	for _, id := range touched {
		if err := work.Err(ctx); err != nil {
			return err
		}
		if resting(id) {
			a.revisit(id)
		} else {
			errs = append(errs, a.visit(ctx, id, a.tend))
		}
	}
	switch n := a.catalogChanges.Load(); {
	case n < catalogThreshold && !catalogIsOld:
	case resting(wholeCatalog):
		a.wake()
	default:
		a.catalogChanges.Add(-n)
		began := time.Now()
		err := e.VacuumCatalog(ctx, VacuumOptions{})
		a.pace.attempted(wholeCatalog, time.Since(began), false)
		if errs = append(errs, err); vfs.IsFull(err) {
			a.catalogChanged(catalogThreshold)
		}
	}
	return errors.Join(errs...)
}

func (a *autovacuum) revisit(id catalog.OID) {
	a.engine.activities.touch(id)
	a.wake()
}

// A chore is work on a table that is not locked yet.
type chore func(context.Context, *Txn, *catalog.Relation) error

// visit does a chore in a transaction of its own, if the table is still there.
func (a *autovacuum) visit(ctx context.Context, id catalog.OID, do chore) error {
	t := a.engine.connect(activity.Identity{Kind: activity.Autovacuum}).Begin()
	defer t.Abort()
	rel, ok := t.schema.Object(id).(*catalog.Relation)
	if _, resting := a.damagedAt[id]; !ok || resting {
		return nil
	}
	if err := work.Protect(func() error { return do(ctx, t, rel) }); err != nil {
		if pgerr.CodeOf(err) == pgerr.DataCorrupted {
			a.damagedAt[id] = time.Now()
		}
		return pgerr.From(err).WithWhere("automatic vacuum of %s %q", rel.Kind, rel.Name)
	}
	return nil
}

// tend does what is due for a table, or leaves it for the next round.
func (a *autovacuum) tend(ctx context.Context, t *Txn, rel *catalog.Relation) error {
	if !rel.Indexable() {
		return nil
	}
	vacuum, analyze := a.due(ctx, t, rel)
	if !vacuum && !analyze {
		return nil
	}
	id, patience := rel.OID, a.pace.patience(rel.OID)
	if !t.lockWithin(ctx, id, patience) {
		a.pace.attempted(id, 0, true)
		a.revisit(id)
		return nil
	}
	rel, ok := t.schema.Object(id).(*catalog.Relation)
	if !ok {
		return nil
	}
	ctx, stop := untilWaitedFor(ctx, t.conn.locks, patience)
	defer stop()
	ctx, unlist := a.list(ctx, t, rel, vacuum, analyze)
	defer unlist()
	began := time.Now()
	err := a.work(ctx, t, rel, vacuum, analyze)
	a.pace.attempted(id, time.Since(began), ctx.Err() != nil)
	if ctx.Err() != nil {
		a.revisit(id)
		return nil
	}
	if vfs.IsFull(err) {
		a.revisit(id)
	}
	return err
}

// list shows the work on a table as a backend's, until unlist is called. Whoever cancels or
// terminates that puts the work off.
func (a *autovacuum) list(ctx context.Context, t *Txn, rel *catalog.Relation, vacuum, analyze bool) (_ context.Context, unlist func()) {
	command := "autovacuum:"
	if vacuum {
		command += " VACUUM"
	}
	if analyze {
		command += " ANALYZE"
	}
	ctx, cancel := context.WithCancel(ctx)
	b, now := t.Backend(), activity.Now()
	b.Run(command+" "+database{t}.Namespace(rel.Namespace)+"."+rel.Name, now, now)
	_ = a.engine.backends.Add(b, interrupter(cancel), nil) // Nothing refuses it.
	return ctx, func() {
		a.engine.backends.Remove(b, nil)
		cancel()
	}
}

// interrupter is the client of a backend that has none.
type interrupter context.CancelFunc

func (i interrupter) Cancel()         { i() }
func (i interrupter) Terminate(error) { i() }
func (interrupter) Notified()         {}

func (a *autovacuum) work(ctx context.Context, t *Txn, rel *catalog.Relation, vacuum, analyze bool) error {
	if vacuum {
		if _, err := t.Vacuum(ctx, rel, VacuumOptions{}); err != nil || !analyze {
			return err
		}
	}
	a.sampling.Lock()
	defer a.sampling.Unlock()
	_, err := t.Analyze(ctx, rel, rel.LiveColumns())
	return err
}

// due applies PostgreSQL's thresholds, and the table's options for them.
func (a *autovacuum) due(ctx context.Context, t *Txn, rel *catalog.Relation) (vacuum, analyze bool) {
	e, options := a.engine, tableOptions(rel.Schema.Options)
	g, n := e.generations.newest(rel.OID), e.activities.of(rel.OID)
	if g == nil {
		return false, false
	}
	if oldest := g.files(e.store).OldestAborted(); oldest != 0 {
		vacuum = float64(e.store.NextWriteID()-oldest) >= min(options.number("autovacuum_freeze_max_age", freezeAge), freezeAge)
	}
	if !options.flag("autovacuum_enabled") || n.stored != g.stored.Load() {
		return vacuum, false
	}
	rows := sync.OnceValue(func() float64 {
		a.sampling.Lock()
		defer a.sampling.Unlock()
		return float64(t.EstimateRows(ctx, rel))
	})
	exceeds := func(count int64, prefix string, threshold, scale float64) bool {
		threshold = options.number(prefix+"_threshold", threshold)
		return threshold >= 0 && float64(count) > threshold && float64(count) > threshold+options.number(prefix+"_scale_factor", scale)*rows()
	}
	n.Dead -= a.parkedRows(g)
	most := options.number("autovacuum_vacuum_max_threshold", 1e8)
	vacuum = vacuum || most >= 0 && float64(n.Dead) > most ||
		exceeds(n.Dead, "autovacuum_vacuum", 50, 0.2) || exceeds(n.Inserted, "autovacuum_vacuum_insert", 1000, 0.2)
	return vacuum, exceeds(n.Changed, "autovacuum_analyze", 50, 0.1)
}
