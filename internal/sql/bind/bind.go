// Package bind turns the parser's tree into the typed tree of package ir, by
// PostgreSQL's rules: it resolves names, overloads and the types of literals
// and parameters, makes casts explicit and expands views.
//
// The only state that binders share is a cache of parsed canonical SQL.
//
// Every clause is either bound or refused. Relations are locked as they are
// looked up, in the order in which they are written, and stay locked. A binder
// serves one statement on one goroutine, and never changes the parser's tree.
//
// Views and defaults are stored as the SQL that package deparse writes. Only in
// that SQL does a name such as "#16384" stand for an object's id, or for a
// column's permanent position.
package bind

import (
	"context"
	"sync"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

const (
	// maxDepth bounds the depth of a bound tree, and so the recursion of every
	// later stage.
	maxDepth = 10_000
	// spareNodes is how much larger than its text a statement may grow. Views,
	// WITH queries and BETWEEN are bound once for each use, which can double a
	// tree at every level.
	spareNodes   = 300_000
	nodesPerByte = 4

	maxTargets   = 1664
	maxArguments = 100
	maxParams    = 65535
)

// Env is what a statement is bound against.
type Env struct {
	Catalog catalog.Resolver
	// Style says how literals are read.
	Style    *datum.Style
	Database string
	// Params has the types of the parameters. A zero Type is inferred.
	Params []sqltype.Type
	// InferParams allows parameters beyond Params.
	InferParams bool
	// Function is set when binding its body, where Variables replace Params.
	Function  *catalog.Function
	Variables Variables
	Conflict  Conflict
	// Transitions are tables that only the statements of a trigger can read.
	Transitions ir.Transitions
	// Prepared finds a prepared statement by its name, and may be nil.
	Prepared func(name string) *ir.Prepare
	// Cursor returns the columns of an open cursor, and may be nil.
	Cursor func(name string) []ir.Column
	// Notify receives notices, and may be nil.
	Notify func(*pgerr.Error)
}

type binder struct {
	ctx context.Context
	env Env
	permits
	// source is the user's statement.
	source *parse.Statement
	// stored is set inside canonical SQL, and foreign where locations are not
	// those of source.
	stored, foreign bool
	scope           *scope
	// expanding lists the views that are being expanded.
	expanding []catalog.OID

	// origins is indexed by column id.
	origins []origin
	// mentions remembers where the user wrote each column reference.
	mentions []mention
	// subqueryNames has the name that each subquery gives to an output column.
	subqueryNames map[*ast.SubLink]string
	params        []sqltype.Type
	// untyped has the uses of parameters whose type was not known at the time.
	untyped   []operand
	relations []ir.Use
	functions []*catalog.Function
	// withs has the WITH queries defined so far, and effects counts the locking
	// clauses and shared WITH queries, which must not be bound twice.
	withs   []*withQuery
	effects int
	// inlinesWith binds a WITH query anew for each use, unless it is recursive.
	inlinesWith bool

	// executed is set once an EXECUTE has given way to its statement.
	executed *executed

	// collates is set once there has been a COLLATE clause, and explicitColumns has the
	// columns that pass one on.
	collates        bool
	explicitColumns []ir.ColumnID
	// defaultCollation is that of the database, once knowsDefault is set.
	defaultCollation sqltype.Collation
	knowsDefault     bool

	// start is the earliest location seen in the expression being bound.
	start                 int32
	depth, deepest, nodes int
	// textSize counts the bytes of the statement and, once each, of its views.
	textSize int

	// spare is the memory that a short statement needs while it is being bound.
	// Nothing in a bound tree points into it.
	spare struct {
		scopes   few[scope]
		items    few[item]
		origins  [32]origin
		mentions [8]mention
	}
}

// few hands out a few values without allocating.
type few[T any] struct {
	values [3]T
	used   int
}

func (f *few[T]) next() *T {
	if f.used == len(f.values) {
		return new(T)
	}
	f.used++
	return &f.values[f.used-1]
}

var binders = sync.Pool{New: func() any { return new(binder) }}

// origin says which query can see a column, and under what name. It is zero
// for a column that no FROM clause shows.
type origin struct {
	scope  *scope
	item   *item
	column string
}

type mention struct {
	ref *ir.Ref
	at  int32
}

func newBinder(ctx context.Context, env Env, s *parse.Statement) *binder {
	b := binders.Get().(*binder)
	b.ctx, b.env, b.source = ctx, env, s
	b.scope, b.origins, b.mentions = b.spare.scopes.next(), b.spare.origins[:1], b.spare.mentions[:0]
	b.params, b.textSize = b.currentTypes(env.Params), len(s.Text)
	if env.Catalog != nil {
		b.caller = env.Catalog.Rights()
		b.reader = b.caller
	}
	for _, notice := range s.Notices {
		b.notify(notice)
	}
	return b
}

// release lets another statement reuse the binder.
func (b *binder) release() {
	*b = binder{}
	binders.Put(b)
}

// Statement binds s.
func Statement(ctx context.Context, env Env, s *parse.Statement) (bound *ir.Bound, err error) {
	defer work.Recover(&err)
	b := newBinder(ctx, env, s)
	defer b.release()
	statement, err := b.statement(s.Node)
	if err != nil {
		return nil, err
	}
	return b.finish(statement)
}

func (b *binder) statement(node *ast.Node) (ir.Statement, error) {
	switch n := node.Node.(type) {
	case *ast.Node_SelectStmt:
		if leftmost(n.SelectStmt).IntoClause != nil {
			break
		}
		q, err := b.query(node)
		if err != nil {
			return nil, err
		}
		return &ir.Select{Query: q}, nil
	case *ast.Node_InsertStmt, *ast.Node_UpdateStmt, *ast.Node_DeleteStmt, *ast.Node_MergeStmt:
		return b.change(node)
	case *ast.Node_ExplainStmt:
		return b.explain(n.ExplainStmt)
	case *ast.Node_VacuumStmt:
		return b.vacuum(n.VacuumStmt)
	case *ast.Node_ClusterStmt:
		return b.cluster(n.ClusterStmt)
	case *ast.Node_LockStmt:
		return b.lockTable(n.LockStmt)
	case *ast.Node_CreateExtensionStmt:
		return createExtension(n.CreateExtensionStmt)
	case *ast.Node_CallStmt:
		return b.callProcedure(n.CallStmt.Funccall)
	case *ast.Node_DoStmt:
		return b.do(n.DoStmt)
	case *ast.Node_AlterFunctionStmt:
		return b.alterFunction(n.AlterFunctionStmt)
	case *ast.Node_CopyStmt:
		return b.copy(n.CopyStmt)
	case *ast.Node_DeclareCursorStmt:
		return b.declareCursor(n.DeclareCursorStmt)
	case *ast.Node_FetchStmt:
		return b.fetch(n.FetchStmt), nil
	case *ast.Node_ClosePortalStmt:
		return &ir.CloseCursor{Name: n.ClosePortalStmt.Portalname}, nil
	case *ast.Node_ListenStmt:
		return &ir.Listen{Channel: n.ListenStmt.Conditionname}, nil
	case *ast.Node_UnlistenStmt:
		return &ir.Unlisten{Channel: n.UnlistenStmt.Conditionname}, nil
	case *ast.Node_NotifyStmt:
		return &ir.Notify{Channel: n.NotifyStmt.Conditionname, Payload: n.NotifyStmt.Payload}, nil
	case *ast.Node_PrepareStmt:
		return b.prepare(n.PrepareStmt)
	case *ast.Node_ExecuteStmt:
		return b.executeStatement(n.ExecuteStmt)
	}
	if s, err := b.roleStatement(node); s != nil || err != nil {
		return s, err
	}
	if s, err := b.databaseStatement(node); s != nil {
		return s, err
	}
	return b.definition(node)
}

func (b *binder) finish(statement ir.Statement) (*ir.Bound, error) {
	if err := b.checkParams(); err != nil {
		return nil, err
	}
	bound := &ir.Bound{Statement: statement, Params: b.params, Relations: b.relations, Functions: b.functions, CTEs: b.ctes(), Depth: b.deepest}
	bound.SpareColumn, bound.Refusal, bound.Supplied = ir.ColumnID(len(b.origins)+1), b.refusal, b.supplied
	if b.executed != nil {
		bound.Params, bound.Arguments, bound.Executes = b.executed.params, b.executed.arguments, true
	}
	return bound, nil
}

func (b *binder) notify(notice *pgerr.Error) {
	if b.env.Notify != nil {
		b.env.Notify(notice)
	}
}

// errorAt gives err the position of a node, unless it has one.
func (b *binder) errorAt(location int32, err *pgerr.Error) error {
	if err.Position != 0 || b.foreign {
		return err
	}
	placed := *err
	placed.Position = b.source.Position(location)
	return &placed
}

func (b *binder) failAt(location int32, code pgerr.Code, format string, args ...any) error {
	return b.errorAt(location, pgerr.New(code, format, args...))
}

func (b *binder) refuseAt(location int32, format string, args ...any) error {
	return b.errorAt(location, pgerr.Unsupported(format, args...))
}

// enter goes one level down the tree. Unless it fails, leave must follow.
func (b *binder) enter() error {
	if b.depth >= maxDepth {
		return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").
			WithDetail("The statement is nested too deeply.")
	}
	if b.nodes++; b.nodes+len(b.origins) > spareNodes+nodesPerByte*b.textSize {
		return pgerr.New(pgerr.StatementTooComplex, "statement is too complex").
			WithDetail("It grows too large once its views and WITH queries are expanded.")
	}
	if b.nodes%64 == 0 {
		if err := work.Err(b.ctx); err != nil {
			return err
		}
	}
	b.depth++
	b.deepest = max(b.deepest, b.depth)
	return nil
}

func (b *binder) leave() { b.depth-- }

func (b *binder) newColumn(name string, t sqltype.Type) ir.Column {
	b.origins = append(b.origins, origin{})
	return ir.Column{ID: ir.ColumnID(len(b.origins) - 1), Name: name, Type: t}
}

func (b *binder) newTarget(name string, e ir.Expr) ir.Target {
	return ir.Target{Column: b.newColumn(name, e.Type()), Expr: e}
}

// project returns a query that passes on the columns of a source.
func (b *binder) project(from ir.Source) *ir.Query {
	q := &ir.Query{From: from}
	for _, c := range from.Output() {
		q.Targets = append(q.Targets, b.newTarget(c.Name, c.Ref()))
	}
	return q
}

// identifiers returns the texts of a list of String nodes.
func identifiers(nodes []*ast.Node) []string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.GetString_().GetSval()
	}
	return names
}
