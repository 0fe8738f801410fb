package plpgsql

import (
	"context"

	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// dynamic is SQL whose text is computed, with the values of its parameters.
type dynamic struct {
	text  *query
	using []*query
}

func (p *parser) using(ends ...string) (values []*query) {
	for more := p.accept("using"); more; more = p.accept(",") {
		values = append(values, p.expression(append(ends, ",")...))
	}
	return values
}

// requests returns the statements of the text. They have no plans yet, since each may
// need what those before it have made.
func (d *dynamic) requests(f *frame) ([]request, error) {
	text, ok, err := f.evalText(d.text)
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "query string argument of EXECUTE is null")
	}
	params, types := make([]*vector.Vector, len(d.using)), make([]sqltype.Type, len(d.using))
	for i, q := range d.using {
		v, err := f.eval(q)
		if err != nil {
			return nil, err
		}
		params[i], types[i] = v.Clone(), v.Type
	}
	statements, err := parse.Within(f.ctx, f.host.Memory(), text)
	if err != nil {
		return nil, parse.Inside(pgerr.From(err), text, 0)
	}
	requests := make([]request, len(statements))
	for i, s := range statements {
		requests[i] = request{params: params, query: &query{kind: sqlStatement, text: text, bind: func(ctx context.Context, env bind.Env) (*ir.Bound, error) {
			env.Params = types
			return bind.Embedded(ctx, env, s)
		}}}
	}
	return requests, nil
}

type execute struct {
	site
	dynamic
	into into
}

func (p *parser) execute() statement {
	s := &execute{site: site{kind: "EXECUTE"}}
	s.text = p.expression("into", "using")
	if s.using = p.using("into"); p.accept("into") {
		if s.into = p.into(); s.using == nil {
			s.using = p.using()
		}
	}
	return s
}

func (s *execute) run(f *frame) (*jump, error) {
	requests, err := s.requests(f)
	if err != nil {
		return nil, err
	}
	if f.rowCount = 0; len(requests) == 0 && s.into.targets != nil {
		return nil, errNoData
	}
	for i, r := range requests {
		if r.plan, err = f.prepare(r.query); err != nil {
			return nil, err
		}
		if c, ok := r.plan.Tree().Statement.(*ir.CreateAs); ok && c.SelectInto {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "EXECUTE of SELECT ... INTO is not implemented").
				WithHint("You might want to use EXECUTE ... INTO or EXECUTE CREATE TABLE ... AS instead.")
		}
		if s.into.targets != nil && i == len(requests)-1 {
			err = f.runInto(r, s.into, false)
		} else {
			f.rowCount, err = f.run(r, discard)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// rowSource is a statement that returns rows, written out or computed.
type rowSource struct {
	static  *query
	dynamic *dynamic
}

// rowSource reads a statement or EXECUTE, up to a semicolon or one of some other tokens.
func (p *parser) rowSource(ends ...string) rowSource {
	p.TouchesTables = true
	if p.accept("execute") {
		return rowSource{dynamic: &dynamic{p.expression(append(ends, "using")...), p.using(ends...)}}
	}
	return rowSource{static: p.query(p.textUntil("SQL statement", ends...))}
}

func (s rowSource) openRows(f *frame) (r request, err error) {
	r = request{query: s.static, params: f.values}
	if s.dynamic != nil {
		requests, err := s.dynamic.requests(f)
		switch {
		case err != nil:
			return r, err
		case len(requests) == 0:
			return r, pgerr.New(invalidCursorDefinition, "cannot open empty query as cursor")
		case len(requests) > 1:
			return r, pgerr.New(invalidCursorDefinition, "cannot open multi-query plan as cursor")
		}
		r = requests[0]
	}
	if r.plan, err = f.prepare(r.query); err == nil && !r.plan.returnsRows {
		err = pgerr.New(invalidCursorDefinition, "cannot open %s query as cursor", r.plan.Tree().Statement.Command())
	}
	return r, err
}
