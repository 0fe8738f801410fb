package plpgsql

import (
	"cmp"
	"slices"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

type block struct {
	site
	start        *scope
	declarations []*declaration
	body         []statement
	handlers     []handler
	// sqlState and sqlErrm are set if there are handlers.
	sqlState, sqlErrm *variable
}

type handler struct {
	conditions []pgerr.Code
	body       []statement
}

func (p *parser) block(label string) *block {
	b := &block{start: p.open(label, false)}
	defer p.close(b.start)
	for p.accept("declare") {
		for !p.atEnd() && !p.at("begin", "declare") {
			if d := p.declaration(); d != nil {
				b.declarations = append(b.declarations, d)
			}
			p.expect(";")
		}
	}
	b.site = site{p.line(), "statement block"}
	p.expect("begin")
	b.body = p.statements()
	if p.accept("exception") {
		b.sqlState, b.sqlErrm = p.declare("sqlstate"), p.declare("sqlerrm")
		b.sqlState.constant, b.sqlErrm.constant = true, true
		for more := p.expect("when") != ""; more; more = p.accept("when") {
			b.handlers = append(b.handlers, p.handler())
		}
	}
	p.expect("end")
	p.endLabel(label)
	return b
}

func (p *parser) handler() (h handler) {
	for more := true; more; more = p.accept("or") {
		if p.accept("others") {
			h.conditions = append(h.conditions, others)
		} else {
			_, codes := p.condition()
			h.conditions = append(h.conditions, codes...)
		}
	}
	p.expect("then")
	h.body = p.statements()
	return h
}

func (b *block) run(f *frame) (j *jump, err error) {
	for _, d := range b.declarations {
		f.at = &d.site
		if err := f.initialize(d); err != nil {
			return nil, err
		}
	}
	if f.at = &b.site; b.handlers == nil {
		j, err = f.runAll(b.body)
	} else {
		j, err = b.runGuarded(f)
	}
	if j != nil && j.to == b.start {
		j = nil
	}
	return j, err
}

func (b *block) runGuarded(f *frame) (j *jump, err error) {
	err = f.host.Subtransaction(f.ctx, func() (err error) {
		j, err = f.runAll(b.body)
		return err
	})
	if f.refresh(); err == nil {
		return j, nil
	}
	code := pgerr.CodeOf(err)
	i := slices.IndexFunc(b.handlers, func(h handler) bool {
		return slices.ContainsFunc(h.conditions, func(condition pgerr.Code) bool { return catches(condition, code) })
	})
	if i < 0 {
		return nil, err
	}
	// A cancelled statement stays cancelled, so no handler could run.
	if cause := work.Err(f.ctx); cause != nil {
		if code != pgerr.CodeOf(cause) {
			return nil, cause
		}
		return nil, err
	}
	outer := f.caught
	defer func() { f.caught = outer }()
	f.caught, f.at = pgerr.From(f.locate(err)), &b.site
	if err := cmp.Or(f.define(b.sqlState, textValue(string(code))), f.define(b.sqlErrm, textValue(f.caught.Message))); err != nil {
		return nil, err
	}
	return f.runAll(b.handlers[i].body)
}

// initialize gives a variable its type and its first value.
func (f *frame) initialize(d *declaration) error {
	t, err := f.typeOf(d)
	if err != nil {
		return err
	}
	f.clear(d.variable.slot, t)
	if d.variable.cursor != nil {
		for _, param := range d.variable.cursor.params {
			if err := f.initialize(param); err != nil {
				return err
			}
		}
	}
	var v *vector.Vector
	switch {
	case d.initial != nil:
		v, err = f.eval(d.initial)
	case t.Domain != nil:
		v = nullValue(t.WithMod(t.Mod))
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return f.set(d.variable, v)
}

// typeOf returns the type of a declaration, under the catalog as it is now.
func (f *frame) typeOf(d *declaration) (t sqltype.Type, err error) {
	switch {
	case d.typeQuery != nil:
		p, err := f.prepare(d.typeQuery)
		if err != nil {
			return t, err
		}
		t = p.columns[0].Type
	case d.like != nil:
		t = cmp.Or(f.declared[d.like.slot], systype.Record)
	default:
		t = d.fixed
	}
	if d.array && t.Category != sqltype.Array {
		if t.ArrayOf().Base == nil {
			return t, pgerr.New(pgerr.UndefinedObject, "could not find array type for data type %s", t)
		}
		t = t.ArrayOf()
	}
	if (t.Category == sqltype.Pseudo || t.Category == sqltype.Untyped) && !t.IsRow() {
		return t, pgerr.New(pgerr.FeatureNotSupported, `variable "%s" has pseudo-type %s`, d.variable.name, t)
	}
	return t, nil
}
