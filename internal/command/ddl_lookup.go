package command

import (
	"context"
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// relation returns the present descriptor of a relation, or nil. It takes no lock.
func (x *execution) relation(id catalog.OID) *catalog.Relation {
	rel, _ := x.schema().Object(id).(*catalog.Relation)
	return rel
}

// existing finds and locks a relation that must exist.
func (x *execution) existing(ctx context.Context, name catalog.Name, mode lock.Mode) (*catalog.Relation, error) {
	return x.guarded(ctx, name, mode, catalog.GuardOf(mode))
}

// guarded is existing for a statement that asks for something other than the usual.
func (x *execution) guarded(ctx context.Context, name catalog.Name, mode lock.Mode, guard catalog.Guard) (*catalog.Relation, error) {
	rel, err := x.schema().GuardedRelation(ctx, name, mode, guard)
	if rel == nil && err == nil {
		return nil, x.errNoRelation(name)
	}
	return rel, err
}

func (x *execution) errNoRelation(name catalog.Name) error {
	return x.missing(name, catalog.ErrNoRelation(name))
}

// edit changes the descriptor of a relation that is locked against other changes.
func (x *execution) edit(ctx context.Context, id catalog.OID, change func(*catalog.Relation)) error {
	rel := x.relation(id).Clone()
	change(rel)
	return x.schema().Put(ctx, rel)
}

// claim reserves the name of a relation, or fails with DuplicateTable.
func (x *execution) claim(ctx context.Context, rel *catalog.Relation) error {
	existing, err := x.schema().Claim(ctx, rel, lock.None)
	if existing != nil {
		return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, rel.Name)
	}
	return err
}

// claimDefault gives a relation the first default name that is free. If avoid is
// not nil, it rules out more names.
func (x *execution) claimDefault(ctx context.Context, rel *catalog.Relation, table, columns, label string, avoid func(string) bool) error {
	for attempt := 0; ; attempt++ {
		if rel.Name = catalog.DefaultName(table, columns, label, attempt); avoid != nil && avoid(rel.Name) {
			continue
		}
		if existing, err := x.schema().Claim(ctx, rel, lock.None); existing == nil {
			return err
		}
	}
}

// checkUnused refuses a command on a relation that a running statement writes
// to, that a cursor reads, or whose rows have deferred checks to come.
func (x *execution) checkUnused(rel *catalog.Relation, command string) error {
	if x.Txn.HasPendingChecks(rel) {
		return pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it has pending trigger events`, command, rel.Name)
	}
	if err := x.Cursors.checkUnread(rel, command); err != nil {
		return err
	}
	return x.Txn.CheckIdle(rel, command)
}

// maintain runs one piece of work on stored rows under a snapshot and a write of
// its own, so that it sees the pieces before it.
func (x *execution) maintain(ctx context.Context, work func(*engine.Statement) error) error {
	snapshot := x.Txn.Latest()
	defer snapshot.Release()
	s := x.Txn.Statement(engine.StatementOptions{
		Snapshot: snapshot, Write: sync.OnceValues(x.Txn.NewWrite), Compression: x.Settings.DefaultCompression,
		Style: x.Settings.Style, Compiler: x.compiler(), Workers: x.Settings.Workers, Role: x.Session.CurrentRole(), Authority: x,
	})
	defer s.Close()
	if err := work(s); err != nil {
		return err
	}
	return s.Finish(ctx)
}

// maintainAs is maintain as the owner of a table.
func (x *execution) maintainAs(ctx context.Context, rel *catalog.Relation, work func(*engine.Statement) error) error {
	return x.asOwnerOf(rel, func() error { return x.maintain(ctx, work) })
}

// storedEnv returns what stored SQL is bound against.
func (x *execution) storedEnv() bind.Env {
	return bind.Env{Catalog: x.catalog(), Style: x.Settings.Style, Database: x.Session.Database()}
}

// running returns an execution for a query that is part of x's work.
func (x *execution) running(query *ir.Bound, snapshot tableam.Snapshot) *execution {
	return &execution{Context: x.Context, shared: x.shared, binding: &binding{Bound: query}, snapshot: snapshot}
}
