package plpgsql

import (
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// returnStatement is RETURN, or RETURN NEXT if next is set.
type returnStatement struct {
	site
	// value is nil if the output parameters are the result, or there is none.
	value *query
	next  bool
}

type returnQuery struct {
	site
	source rowSource
}

func (p *parser) returnStatement() statement {
	f, kind := p.function, "RETURN"
	mismatch := func(format string, args ...any) { p.fail(pgerr.New(pgerr.DatatypeMismatch, format, args...)) }
	if v, _ := p.scope.lookup(p.peek(0).Name()); p.at("next", "query") && (v == nil || f.ReturnsSet) {
		if kind = "RETURN NEXT"; p.expect("next", "query") == "query" {
			kind = "RETURN QUERY"
		}
		if !f.ReturnsSet {
			mismatch("cannot use %s in a non-SETOF function", kind)
		}
	}
	if kind == "RETURN QUERY" {
		return &returnQuery{site{kind: kind}, p.rowSource()}
	}
	s := &returnStatement{site: site{kind: kind}, next: kind == "RETURN NEXT"}
	switch endsSet := f.ReturnsSet && !s.next; {
	case len(p.outputs) == 0 && !endsSet && (s.next || !f.Result.Is(systype.Void)):
		s.value = p.expression()
	case p.at(";"):
	case endsSet:
		p.fail(pgerr.New(pgerr.DatatypeMismatch, "RETURN cannot have a parameter in function returning set").
			WithHint("Use RETURN NEXT or RETURN QUERY."))
	case len(p.outputs) > 0:
		mismatch("%s cannot have a parameter in function with OUT parameters", kind)
	case f.Procedure:
		p.syntaxError("RETURN cannot have a parameter in a procedure")
	default:
		mismatch("RETURN cannot have a parameter in function returning void")
	}
	return s
}

func (s *returnStatement) run(f *frame) (_ *jump, err error) {
	var v *vector.Vector
	if s.value != nil {
		if v, err = f.eval(s.value); err != nil {
			return nil, err
		}
	}
	switch {
	case s.next && v == nil:
		return nil, f.emitOutputs()
	case s.next:
		return nil, f.emit(v)
	}
	if v != nil {
		// Leaving a loop changes variables, of which v may be one.
		f.result.Reset(v.Type, 1)
		f.result.Set(0, v, 0)
	}
	return returning, nil
}

var returnSite = &site{kind: whileReturning}

// runBody runs the function, and converts its result once no handler can catch a failure
// to do so.
func (f *frame) runBody() error {
	j, err := f.body.run(f)
	if err != nil {
		return err
	}
	switch f.at = returnSite; {
	case f.function.ReturnsSet:
		return nil
	case len(f.outputs) > 0:
		return f.emitOutputs()
	case f.function.Result.Is(systype.Void):
		f.out.AppendInt(0)
		return nil
	case j == returning:
		return f.emit(&f.result)
	}
	if f.at = nil; f.function.Result.Is(systype.Trigger) {
		return pgerr.New(noReturnStatement, "control reached end of trigger procedure without RETURN")
	}
	return pgerr.New(noReturnStatement, "control reached end of function without RETURN")
}

func (f *frame) emitOutputs() error {
	if !f.function.ReturnsOutputRow() {
		return f.emit(f.values[f.outputs[0].slot])
	}
	fields := make([]*vector.Vector, len(f.outputs))
	for i, v := range f.outputs {
		fields[i] = f.values[v.slot]
	}
	return f.emitRow(fields, 0)
}

// emit adds a value to the result. A row must have the very types that are expected.
func (f *frame) emit(v *vector.Vector) (err error) {
	t := f.out.Type
	switch v = shaped(v); {
	case !t.IsRow():
	case v.IsNull(0):
		v = nullValue(t.WithMod(t.Mod))
	case !v.Type.IsRow():
		return pgerr.New(pgerr.DatatypeMismatch, "cannot return non-composite value from function returning composite type")
	case t.Category != sqltype.Composite || v.Type.Category != sqltype.Composite || v.Type.Base == t.Base:
	case f.function.Result.Is(systype.Trigger):
		err = matchFields(v.Type.Fields, t.Fields, "returned row structure does not match the structure of the triggering table")
	default:
		err = matchFields(v.Type.Fields, t.Fields, "returned record type does not match expected record type")
	}
	if err != nil {
		return err
	}
	if v, err = f.convert(v, t); err != nil {
		return err
	}
	f.out.AppendRow(v, 0)
	return f.checkResultSize()
}

// emitRow adds a row whose fields are laid out as the result's are.
func (f *frame) emitRow(fields []*vector.Vector, i int) error {
	start := len(f.out.Data)
	f.out.Data = datum.AppendRow(f.out.Data, fields, i)
	f.out.SetTail(f.out.Extend(1), start)
	return f.checkResultSize()
}

func (f *frame) checkResultSize() error {
	if len(f.out.Data)+8*f.out.Len() > vector.MaxValue {
		return pgerr.New(pgerr.ProgramLimitExceeded, `result of function "%s" is larger than 1 GB`, f.function.Name)
	}
	if !f.function.ReturnsSet {
		return nil
	}
	grown := f.out.Size() - f.charged
	f.charged += grown
	return mem.Charge(f.host.Memory(), f.out, grown)
}

func isDropped(f sqltype.Field) bool { return f.Dropped }

func matchFields(got, want []sqltype.Field, message string) error {
	got, want = slices.DeleteFunc(slices.Clone(got), isDropped), slices.DeleteFunc(slices.Clone(want), isDropped)
	for i := range min(len(got), len(want)) {
		if g, w := got[i].Type, want[i].Type; g.ID() != w.ID() || !fits(g, w) {
			return pgerr.New(pgerr.DatatypeMismatch, "%s", message).
				WithDetail(`Returned type %s does not match expected type %s in column "%s" (position %d).`, g, w, want[i].Name, i+1)
		}
	}
	if len(got) != len(want) {
		return pgerr.New(pgerr.DatatypeMismatch, "%s", message).
			WithDetail("Number of returned columns (%d) does not match expected column count (%d).", len(got), len(want))
	}
	return nil
}

func (s *returnQuery) run(f *frame) (*jump, error) {
	r, err := s.source.openRows(f)
	if pgerr.CodeOf(err) == invalidCursorDefinition {
		return nil, pgerr.New(pgerr.SyntaxError, "query does not return data")
	} else if err != nil {
		return nil, err
	}
	emit, err := f.resultSink(r.plan)
	if err != nil {
		return nil, r.query.locate(err)
	}
	if f.rowCount, err = f.run(r, emit); err == nil {
		f.setFound(f.rowCount > 0)
	}
	return nil, err
}

// resultSink returns what adds the rows of a plan to the result.
func (f *frame) resultSink(p *plan) (Emit, error) {
	const mismatch = "structure of query does not match function result type"
	t, current := f.out.Type, p.newRow()
	switch {
	case !t.IsRow():
		return func(b *vector.Batch) error {
			f.out.Append(b.Columns[0], nil)
			return f.checkResultSize()
		}, matchFields(p.record.Fields, []sqltype.Field{{Name: f.function.Name, Type: t}}, mismatch)
	case t.Category != sqltype.Composite:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "function returning record called in context that cannot accept type record")
	}
	asStored := t.Domain == nil && !slices.ContainsFunc(t.Fields, isDropped)
	return func(b *vector.Batch) (err error) {
		for i := 0; i < b.Rows && err == nil; i++ {
			if asStored {
				err = f.emitRow(b.Columns, i)
			} else {
				current.load(b, i)
				err = f.emit(current.whole())
			}
		}
		return err
	}, matchFields(p.record.Fields, t.Fields, mismatch)
}
