package command

import (
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// A vacuumTarget is a relation that is not locked yet, and may be dropped meanwhile.
type vacuumTarget struct {
	rel     *catalog.Relation
	columns []string
}

// vacuum runs VACUUM or ANALYZE. Where it may, it gives each table a transaction, so
// that it holds one lock at a time.
func (x *execution) vacuum(ctx context.Context, s *ir.Vacuum) error {
	separate := false
	if !s.AnalyzeOnly || len(s.Targets) != 1 {
		err := x.Session.RequireOwnTransaction(s.Command())
		if separate = err == nil; !separate && !s.AnalyzeOnly {
			return err
		}
	}
	// The database's horizon is always up to date.
	if s.OnlyDatabase {
		return nil
	}
	targets, err := x.vacuumTargets(ctx, s)
	if err != nil {
		return err
	}
	next := func() error { return work.Err(ctx) }
	if separate {
		next = func() error { return x.startAfresh(ctx) }
	}
	for _, target := range targets {
		if err := next(); err != nil {
			return err
		}
		if err := x.vacuumOne(ctx, s, target); err != nil {
			return err
		}
	}
	if err := next(); err != nil || s.AnalyzeOnly {
		return err
	}
	if len(s.Targets) == 0 {
		if err := x.Txn.Engine().VacuumCatalog(ctx, vacuumOptions(s)); err != nil {
			return err
		}
	}
	return x.Txn.Engine().Reap()
}

// startAfresh commits, leaving no lock or snapshot that could hold space back.
func (x *execution) startAfresh(ctx context.Context) error {
	if err := work.Err(ctx); err != nil {
		return err
	}
	return x.Txn.CommitAndContinue(ctx)
}

func (x *execution) vacuumTargets(ctx context.Context, s *ir.Vacuum) (targets []vacuumTarget, _ error) {
	for _, target := range s.Targets {
		rel, err := x.existing(ctx, target.Name, lock.None)
		if err != nil {
			return nil, err
		}
		targets = append(targets, vacuumTarget{rel, target.Columns})
	}
	if len(targets) == 0 {
		for _, rel := range x.ownTables() {
			targets = append(targets, vacuumTarget{rel: rel})
		}
	}
	return targets, nil
}

// ownTables lists the tables and materialized views, other than the temporary ones
// of other connections.
func (x *execution) ownTables() (tables []*catalog.Relation) {
	schema := x.schema()
	own := schema.TemporarySchema()
	for _, id := range schema.Relations() {
		rel := x.relation(id)
		if rel == nil || !rel.Indexable() || rel.IsSystem() || rel.IsState() {
			continue
		}
		if rel.Persistence != catalog.Temporary || own != nil && own.OID == rel.Namespace {
			tables = append(tables, rel)
		}
	}
	return tables
}

func vacuumOptions(s *ir.Vacuum) engine.VacuumOptions {
	return engine.VacuumOptions{Freeze: s.Freeze, Truncate: s.Truncate, SkipRows: s.SkipRows, SkipLarge: s.SkipLarge}
}

func (x *execution) vacuumOne(ctx context.Context, s *ir.Vacuum, target vacuumTarget) error {
	switch rel := target.rel; {
	case !x.mayMaintain(rel, strings.ToLower(s.Command())):
		return nil
	case !rel.Indexable():
		x.Session.Notify(Warning, pgerr.New(pgerr.Warning, `skipping "%s" --- cannot %s non-tables or special system tables`,
			rel.Name, strings.ToLower(s.Command())))
		return nil
	case rel.IsSystem():
		if _, err := analyzedColumns(rel, target.columns); err != nil || s.AnalyzeOnly {
			return err
		}
		return x.Txn.Engine().VacuumCatalog(ctx, vacuumOptions(s))
	}
	rel, err := x.lockForVacuum(ctx, s, target.rel)
	if rel == nil {
		return err
	}
	columns, err := analyzedColumns(rel, target.columns)
	switch {
	case err != nil || s.AnalyzeOnly:
	case s.Full && !s.SkipRows:
		err = x.rewrite(ctx, rel, nil, s.Verbose)
	default:
		err = x.vacuumInPlace(ctx, s, rel)
	}
	if err == nil && !s.AnalyzeOnly {
		err = x.vacuumStates(ctx, s, rel)
	}
	if err != nil || !s.Analyze {
		return err
	}
	return x.analyze(ctx, rel, columns, s.Verbose)
}

// vacuumStates vacuums the hidden tables of an incremental view, in place even for FULL.
func (x *execution) vacuumStates(ctx context.Context, s *ir.Vacuum, view *catalog.Relation) error {
	states, err := x.schema().LockStates(ctx, view.OID, lock.ShareUpdateExclusive)
	for i := 0; err == nil && i < len(states); i++ {
		_, err = x.Txn.Vacuum(ctx, states[i], vacuumOptions(s))
	}
	return err
}

// lockForVacuum returns nil for a table that is to be passed over.
func (x *execution) lockForVacuum(ctx context.Context, s *ir.Vacuum, found *catalog.Relation) (*catalog.Relation, error) {
	skip := func(code pgerr.Code, reason string) {
		if len(s.Targets) > 0 {
			x.Session.Notify(Warning, pgerr.New(code, `skipping %s of "%s" --- %s`, strings.ToLower(s.Command()), found.Name, reason))
		}
	}
	mode := lock.ShareUpdateExclusive
	if s.Full {
		mode = lock.AccessExclusive
	}
	if s.SkipLocked && !x.Txn.TryLock(found.OID, mode) {
		skip(pgerr.LockNotAvailable, "lock not available")
		return nil, nil
	}
	rel, err := x.schema().RelationByID(ctx, found.OID, mode)
	if rel == nil && err == nil {
		skip(pgerr.UndefinedTable, "relation no longer exists")
	}
	return rel, err
}

func (x *execution) vacuumInPlace(ctx context.Context, s *ir.Vacuum, rel *catalog.Relation) error {
	name := x.Session.Database() + "." + x.dottedName(rel)
	x.inform(s.Verbose, `vacuuming "%s"`, name)
	o := vacuumOptions(s)
	o.Retention = new(x.Settings.Retention)
	r, err := x.Txn.Vacuum(ctx, rel, o)
	for _, view := range r.Lapsed {
		x.inform(s.Verbose, `materialized view "%s" is older than incremental_retention, and its next refresh will recompute it`, view)
	}
	for _, view := range r.HeldBy {
		x.inform(s.Verbose, `dead rows are kept for the next refresh of materialized view "%s"`, view)
	}
	if err == nil && s.Verbose {
		x.inform(true, "finished vacuuming \"%s\": index scans: %d\npages and segments: %d scanned, %d rewritten\n"+
			"tuples: %d removed, %d remain, %d are dead but not yet removable",
			name, r.IndexScans, r.Visited, r.Rewritten, r.Removed, x.Txn.EstimateRows(ctx, rel)+r.Kept, r.Kept)
	}
	return err
}

// analyzedColumns returns the ids of the named columns, or of all if none is named.
func analyzedColumns(rel *catalog.Relation, names []string) (ids []int, _ error) {
	for _, name := range names {
		id := rel.Column(name)
		switch {
		case id < 0:
			return nil, catalog.ErrNoColumn(rel, name)
		case slices.Contains(ids, id):
			return nil, pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" appears more than once`, name, rel.Name)
		}
		ids = append(ids, id)
	}
	if len(ids) == 0 {
		return rel.LiveColumns(), nil
	}
	return ids, nil
}

func (x *execution) analyze(ctx context.Context, rel *catalog.Relation, columns []int, verbose bool) error {
	x.inform(verbose, `analyzing "%s"`, x.dottedName(rel))
	sampled, err := x.Txn.Analyze(ctx, rel, columns)
	if err == nil && verbose {
		x.inform(true, `"%s": %d rows in sample, %d estimated total rows`, rel.Name, sampled, x.Txn.EstimateRows(ctx, rel))
	}
	return err
}

func (x *execution) dottedName(rel *catalog.Relation) string {
	return x.schema().NamespaceByID(rel.Namespace).Name + "." + rel.Name
}

func (x *execution) inform(verbose bool, format string, args ...any) {
	if verbose {
		x.Session.Notify(Info, pgerr.New(pgerr.SuccessfulCompletion, format, args...))
	}
}
