package plpgsql

import (
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// query is a piece of SQL: a statement, or an expression as the query that selects it.
type query struct {
	// kind and text are for the context of errors. Without a kind, there is none.
	kind, text string
	// shift turns a position in what was parsed into one in text.
	shift int
	bind  Binder
	// scope is nil if the query sees no variables.
	scope *scope
	// plans has one for each combination of its variables' types, the latest first.
	plans []*plan
}

// The kinds of query.
const (
	sqlStatement  = "SQL statement"
	sqlExpression = "PL/pgSQL expression"
	sqlAssignment = "PL/pgSQL assignment"
)

// maxPlans leaves room for a trigger function that serves many tables.
const maxPlans = 16

// maxIdleEvaluators bounds what a deep recursion leaves behind.
const maxIdleEvaluators = 64

// plan is a query, bound.
type plan struct {
	Statement
	columns     []ir.Column
	returnsRows bool
	// record is the type of the rows, once it has been asked for.
	record sqltype.Type
	uses   []use
	// epoch is when the binding was last known to hold.
	epoch uint64
	// simple is set for an expression that needs no statement, and hasEffects if
	// computing it may change the epoch.
	simple     ir.Expr
	hasEffects bool
	// idle has the evaluators for that epoch which no call is in the middle of.
	idle []*exec.Evaluator
	// listed says that the plan is among the interpreter's compiled ones.
	listed   bool
	labelled vector.Vector
}

// use is a variable, with the type that it had when a plan was bound.
type use struct {
	slot int
	t    sqltype.Type
}

func (p *plan) use(slot int, t sqltype.Type) {
	if !slices.ContainsFunc(p.uses, func(u use) bool { return u.slot == slot }) {
		p.uses = append(p.uses, use{slot, t})
	}
}

func (p *plan) serves(values []*vector.Vector) bool {
	for i := range p.uses {
		u := &p.uses[i]
		if t := values[u.slot].Type; t != u.t {
			if !sameRecord(t, u.t) {
				return false
			}
			u.t = t
		}
	}
	return true
}

// sameRecord reports whether two types are anonymous rows of one shape.
func sameRecord(a, b sqltype.Type) bool {
	return a.OID == systype.Record.OID && b.OID == a.OID && a.Category == b.Category && slices.Equal(a.Fields, b.Fields)
}

func (p *plan) newRow() *row {
	if p.record.Base == nil {
		p.record = recordOf(p.columns)
	}
	return newRow(p.record)
}

func statementBinder(s *parse.Statement) Binder {
	return func(ctx context.Context, env bind.Env) (*ir.Bound, error) { return bind.Embedded(ctx, env, s) }
}

// query parses a statement.
func (p *parser) query(text string) *query {
	return &query{kind: sqlStatement, text: text, scope: p.scope, bind: statementBinder(p.sql(text))}
}

// expression takes an expression, up to a semicolon or one of some other tokens.
func (p *parser) expression(ends ...string) *query {
	return p.expressionOf(p.textUntil("expression", ends...))
}

// selectPrefix makes a query of an expression.
const selectPrefix = "SELECT "

func (p *parser) expressionOf(text string) *query {
	s := p.sql(selectPrefix + text)
	if s != nil && s.Node.GetSelectStmt().GetIntoClause() != nil {
		p.syntaxError(`syntax error at or near "INTO"`)
	}
	return &query{kind: sqlExpression, text: text, shift: -len(selectPrefix), scope: p.scope, bind: statementBinder(s)}
}

func (q *query) where() string { return q.kind + ` "` + q.text + `"` }

func (q *query) locate(err error) error {
	if err == nil || q.kind == "" {
		return err
	}
	return within(err, "%s", q.where())
}

// prepare returns a plan that is good for the variables and the catalog as they are,
// with its tables locked.
func (f *frame) prepare(q *query) (*plan, error) {
	for i, p := range q.plans {
		if !p.serves(f.values) {
			continue
		}
		if p.epoch == f.epoch && p.simple != nil {
			return p, nil
		}
		if holds, err := f.host.Holds(f.ctx, p.Statement); err != nil {
			return nil, q.locate(err)
		} else if holds {
			p.epoch, p.idle = f.epoch, nil
			return p, nil
		}
		q.plans = slices.Delete(q.plans, i, i+1)
		break
	}
	p, err := f.bindQuery(q)
	if err != nil {
		if e := pgerr.From(err); e.Position != 0 {
			return nil, parse.Inside(e, q.text, q.shift)
		}
		return nil, q.locate(err)
	}
	q.plans = slices.Insert(q.plans[:min(len(q.plans), maxPlans-1)], 0, p)
	return p, nil
}

func (f *frame) bindQuery(q *query) (_ *plan, err error) {
	p := &plan{epoch: f.epoch}
	p.Statement, err = f.host.Bind(f.ctx, func(ctx context.Context, env bind.Env) (*ir.Bound, error) {
		if q.scope != nil {
			env.Function, env.Variables, env.Conflict = f.function, resolver{f, q.scope, p}, f.conflictRule()
		}
		return q.bind(ctx, env)
	})
	if err != nil {
		return nil, err
	}
	p.columns, p.returnsRows = p.Result()
	if slices.ContainsFunc(p.columns, func(c ir.Column) bool { return nestsBeyond(c.Type, maxRowNesting) }) {
		return nil, pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").WithDetail("Rows are nested too deeply.")
	}
	if p.simple = simpleExpression(p.Tree()); p.simple != nil {
		p.hasEffects = len(p.Tree().Functions) > 0 || ir.Contains(p.simple, func(e ir.Expr) bool { return ir.IsSerial(e) && ir.IsVolatile(e) })
	}
	return p, nil
}

// maxRowNesting stops a loop that wraps a record in another again and again.
const maxRowNesting = 100

func nestsBeyond(t sqltype.Type, levels int) bool {
	if t.Category == sqltype.Array {
		t = t.Element
	}
	return levels < 0 || t.OID == systype.Record.OID &&
		slices.ContainsFunc(t.Fields, func(f sqltype.Field) bool { return nestsBeyond(f.Type, levels-1) })
}

func (f *frame) conflictRule() bind.Conflict {
	if f.conflict != nil {
		return *f.conflict
	}
	// The setting exists only once it has been set.
	rule, _ := f.host.Setting("plpgsql.variable_conflict")
	return conflicts[rule]
}

// errEnough stops a query whose other rows are not wanted.
var errEnough = errors.New("no more rows are wanted")

func discard(*vector.Batch) error { return nil }

// run runs a plan as a statement.
func (f *frame) run(r request, emit Emit) (rows int64, err error) {
	f.running = r.query
	rows, err = f.host.Run(f.ctx, r.plan.Statement, r.params, r.mode, emit)
	f.running = nil
	if f.refresh(); errors.Is(err, errEnough) {
		return rows, nil
	}
	return rows, r.query.locate(err)
}
