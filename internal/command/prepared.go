package command

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Prepared is a statement that can run many times, in any transaction of its
// session. It is bound again when the catalog or the search path has changed.
type Prepared struct {
	bind    func(context.Context, bind.Env) (*ir.Bound, error)
	current *binding
	// rebound is set once the first binding has been replaced.
	query, rebound bool
}

// binding is a statement bound under one state of the catalog.
type binding struct {
	*ir.Bound
	version uint64
	path    []string
	// transitions are those of the trigger that it was bound for.
	transitions ir.Transitions
	// plan is kept only if it does not depend on the sizes of tables.
	plan *plan.Plan
	// rowByRow is known once surveyed is set.
	surveyed, rowByRow bool
	// cursor is set once a cursor has been opened on the statement.
	cursor *tracking
}

// Prepare binds a statement, taking its table locks. A parameter whose type is
// zero is inferred; so are those beyond params if inferParams is set.
func Prepare(ctx context.Context, c *Context, s *parse.Statement, params []sqltype.Type, inferParams bool) (*Prepared, error) {
	p := &Prepared{query: bind.IsQuery(s)}
	p.bind = func(ctx context.Context, env bind.Env) (*ir.Bound, error) {
		env.Params, env.InferParams = params, inferParams
		if p.current != nil {
			env.Params = p.current.Params
		}
		return bind.Statement(ctx, env, s)
	}
	var err error
	if p.current, err = c.bind(ctx, p.bind); err != nil {
		return nil, err
	}
	return p, nil
}

// bind binds a statement under the catalog as it is now.
func (c *Context) bind(ctx context.Context, binder func(context.Context, bind.Env) (*ir.Bound, error)) (*binding, error) {
	resolver := c.catalog()
	b := &binding{version: resolver.Version(), path: c.Settings.SearchPath}
	var err error
	b.Bound, err = binder(ctx, bind.Env{
		Catalog: resolver, Style: c.Settings.Style, Database: c.Session.Database(), Prepared: c.Session.Prepared, Cursor: c.Cursors.columnsOf,
		Notify: func(notice *pgerr.Error) { c.Session.Notify(Notice, notice) },
	})
	return b, err
}

// errResultChanged names the routine by which JDBC, asyncpg and Rails know to prepare again.
var errResultChanged = &pgerr.Error{Code: pgerr.FeatureNotSupported, Message: "cached plan must not change result type", Routine: "RevalidateCachedQuery"}

// acquire returns a binding that holds in c, with its tables locked.
func (p *Prepared) acquire(ctx context.Context, c *Context) (*binding, error) {
	if old := p.current; old != nil && !old.Executes && slices.Equal(old.path, c.Settings.SearchPath) {
		if holds, err := old.relock(ctx, c.catalog()); holds || err != nil {
			return old, err
		}
	}
	b, err := c.bind(ctx, p.bind)
	if err != nil {
		return nil, err
	}
	sameType := func(a, b ir.Column) bool { return a.Type.ID() == b.Type.ID() && a.Type.Mod == b.Type.Mod }
	if columns, _ := b.Result(); !slices.EqualFunc(p.Columns(), columns, sameType) {
		return nil, errResultChanged
	}
	p.current, p.rebound = b, true
	return b, nil
}

// relock takes the statement's locks, and reports whether the catalog is still
// as it was.
func (b *binding) relock(ctx context.Context, resolver catalog.Resolver) (bool, error) {
	for _, use := range b.Relations {
		if resolver.Version() != b.version {
			return false, nil
		}
		if _, err := resolver.RelationByID(ctx, use.Relation.OID, use.Mode); err != nil {
			return false, err
		}
	}
	return resolver.Version() == b.version, nil
}

// IsQuery reports whether the statement fixes the snapshot of its transaction.
func (p *Prepared) IsQuery() bool { return p.query }

// Repeatable reports whether the statement only reads or changes rows, and so is
// bound alike whenever the catalog and the settings are alike.
func (p *Prepared) Repeatable() bool {
	switch p.current.Statement.(type) {
	case *ir.Select, *ir.Insert, *ir.Change:
		return !p.current.Executes
	}
	return false
}

// Holds takes the statement's table locks, and reports whether the catalog is as it
// was when the statement was prepared.
func (p *Prepared) Holds(ctx context.Context, c *Context) (bool, error) {
	if p.rebound {
		return false, nil
	}
	return p.current.relock(ctx, c.catalog())
}

// Refresh takes the statement's table locks, and brings the types of its parameters and
// columns up to date.
func (p *Prepared) Refresh(ctx context.Context, c *Context) error {
	_, err := p.acquire(ctx, c)
	return err
}

// Params returns the types of the parameters.
func (p *Prepared) Params() []sqltype.Type { return p.current.Params }

// Columns returns the columns of the result.
func (p *Prepared) Columns() []ir.Column {
	columns, _ := p.current.Result()
	return columns
}

// ReturnsRows reports whether there is a result, which may have no columns.
func (p *Prepared) ReturnsRows() bool {
	_, returnsRows := p.current.Result()
	return returnsRows
}

func (b *binding) Tree() *ir.Bound { return b.Bound }

func (b *binding) Result() (columns []ir.Column, returnsRows bool) {
	switch s := b.Statement.(type) {
	case *ir.Select:
		return s.Query.Columns(), true
	case *ir.Change:
		return ir.ColumnsOf(s.Returning), s.Returning != nil
	case *ir.Explain:
		return []ir.Column{{Name: "QUERY PLAN", Type: s.ResultType()}}, true
	case *ir.Fetch:
		columns = s.Columns
	case *ir.Show:
		names := []string{s.Name}
		if s.All {
			names = []string{"name", "setting", "description"}
		}
		for _, name := range names {
			columns = append(columns, ir.Column{Name: name, Type: sqltype.Text})
		}
	case *ir.CallProcedure:
		for _, field := range s.Result.Fields {
			columns = append(columns, ir.Column{Name: field.Name, Type: field.Type})
		}
	}
	return columns, columns != nil
}

// needsSnapshot is false for the statements that read no rows themselves and that a
// snapshot would hinder: by keeping the very space that they are to free, by outliving
// its transaction, or by fixing the modes that they set.
func needsSnapshot(s ir.Statement) bool {
	switch s.(type) {
	case *ir.Vacuum, *ir.Cluster, *ir.CallProcedure, *ir.Do, *ir.Set, *ir.SetModes:
		return false
	}
	return true
}

// Execute runs the statement with one row for each parameter, and returns its
// command tag. It calls emit on the calling goroutine, in order, with batches
// that have no selection and no stored or packed value.
func (p *Prepared) Execute(ctx context.Context, c *Context, params []*vector.Vector, emit func(*vector.Batch) error) (tag string, err error) {
	b, err := p.acquire(ctx, c)
	if err != nil {
		return "", err
	}
	x := &execution{Context: c, binding: b, params: params, emit: emit, shared: new(shared), endsTransaction: true}
	if !needsSnapshot(b.Statement) {
		return x.execute(ctx)
	}
	take := c.Txn.Snapshot
	if !p.query {
		take = c.Txn.Latest
	}
	snapshot := take()
	defer snapshot.Release()
	x.snapshot = snapshot
	return x.execute(ctx)
}
