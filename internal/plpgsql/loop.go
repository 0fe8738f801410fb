package plpgsql

import (
	"cmp"
	"strconv"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// loop is what all loops have.
type loop struct {
	site
	start *scope
	body  []statement
	// endsTransaction is set if the body may.
	endsTransaction bool
}

// loopBody reads from LOOP to the end. The loop's own variable, if any, is visible
// only there.
func (p *parser) loopBody(kind, label string, own *variable) loop {
	l, endings := loop{site: site{kind: kind}, start: p.open(label, true)}, p.endings
	defer p.close(l.start)
	if own != nil {
		p.alias(own.name, own)
	}
	p.expect("loop")
	l.body = p.statements()
	p.expect("end")
	p.expect("loop")
	p.endLabel(label)
	l.endsTransaction = p.endings > endings
	return l
}

// round runs the body once. If the loop is over, it returns the jump that goes on
// beyond it, if any.
func (l *loop) round(f *frame) (over bool, j *jump, err error) {
	if err := work.Err(f.ctx); err != nil {
		return true, nil, err
	}
	switch j, err = f.runAll(l.body); {
	case j == nil:
		return err != nil, nil, err
	case j.to == l.start:
		return !j.continues, nil, nil
	}
	return true, j, nil
}

// whileLoop is WHILE, or LOOP if it has no condition.
type whileLoop struct {
	loop
	condition *query
}

func (p *parser) whileLoop(label string) statement {
	if !p.accept("while") {
		return &whileLoop{loop: p.loopBody("LOOP", label, nil)}
	}
	condition := p.expression("loop")
	return &whileLoop{p.loopBody("WHILE", label, nil), condition}
}

func (s *whileLoop) run(f *frame) (*jump, error) {
	for {
		if s.condition != nil {
			if holds, err := f.test(s.condition); !holds {
				return nil, err
			}
		}
		if over, j, err := s.round(f); over {
			return j, err
		}
	}
}

// forLoop reads any of the loops that start with FOR. Which it is decides whether the
// name after that is a new variable, so the parser looks ahead first.
func (p *parser) forLoop(label string) statement {
	first := p.next
	p.skipUntil("in")
	p.expect("in")
	overCursor, overText := p.atBoundCursor(), p.at("execute")
	p.skipUntil("..", "loop")
	overRange := p.at("..")
	if p.err == nil {
		p.next = first
	}
	switch {
	case overRange:
		return p.rangeLoop(label)
	case overCursor:
		return p.cursorLoop(label)
	}
	s := &queryLoop{targets: p.targets()}
	p.expect("in")
	kind := "FOR over SELECT rows"
	if s.source = p.rowSource("loop"); overText {
		kind = "FOR over EXECUTE statement"
	}
	s.loop = p.loopBody(kind, label, nil)
	return s
}

// rangeLoop is FOR over integers.
type rangeLoop struct {
	loop
	variable       *variable
	from, to, step *query
	reverse        bool
}

func (p *parser) rangeLoop(label string) statement {
	s := &rangeLoop{variable: p.newVariable(p.name())}
	p.expect("in")
	s.reverse, s.from = p.accept("reverse"), p.expression("..")
	p.expect("..")
	if s.to = p.expression("by", "loop"); p.accept("by") {
		s.step = p.expression("loop")
	}
	s.loop = p.loopBody("FOR with integer loop variable", label, s.variable)
	return s
}

func (s *rangeLoop) run(f *frame) (j *jump, err error) {
	from, err := f.evalInt(s.from, "lower bound of FOR loop cannot be null")
	if err != nil {
		return nil, err
	}
	to, err := f.evalInt(s.to, "upper bound of FOR loop cannot be null")
	if err != nil {
		return nil, err
	}
	step, sign := int64(1), int64(1)
	if s.step != nil {
		if step, err = f.evalInt(s.step, "BY value of FOR loop cannot be null"); err != nil {
			return nil, err
		}
		if step <= 0 {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "BY value of FOR loop must be greater than zero")
		}
	}
	if s.reverse {
		sign = -1
	}
	f.declared[s.variable.slot] = sqltype.Int4
	for i, over := from, false; !over && sign*i <= sign*to; i += sign * step {
		f.storeInt(s.variable.slot, sqltype.Int4, i)
		over, j, err = s.round(f)
	}
	f.setFound(sign*from <= sign*to)
	return j, err
}

// queryLoop is FOR over the rows of a statement.
type queryLoop struct {
	loop
	targets []target
	source  rowSource
}

// run has the body run while the statement is under way, unless the body may end the
// transaction, which the statement cannot outlive.
func (s *queryLoop) run(f *frame) (j *jump, failure error) {
	r, err := s.source.openRows(f)
	if err != nil {
		return nil, err
	}
	current, found := r.plan.newRow(), false
	each := func(b *vector.Batch) error {
		f.running = nil
		f.refresh()
		for i, over := 0, false; i < b.Rows; i++ {
			found = true
			current.load(b, i)
			if failure = f.assignRow(s.targets, current); failure == nil {
				over, j, failure = s.round(f)
			}
			if over || failure != nil {
				return errEnough
			}
		}
		return nil
	}
	if s.endsTransaction && !f.host.Atomic() {
		err = f.runHeld(r, each)
	} else {
		r.params, r.mode = r.frozenParams(), Interleaved
		_, err = f.run(r, each)
	}
	switch {
	case failure != nil || err != nil:
		return nil, cmp.Or(failure, err)
	case !found:
		err = f.assignRow(s.targets, current)
	}
	f.setFound(found)
	return j, err
}

// runHeld runs a statement to its end, and then passes on its rows until emit has enough.
func (f *frame) runHeld(r request, emit Emit) error {
	var held []*vector.Batch
	_, err := f.run(r, func(b *vector.Batch) error {
		kept := &vector.Batch{Rows: b.Rows}
		for _, v := range b.Columns {
			kept.Columns = append(kept.Columns, v.Clone())
		}
		held = append(held, kept)
		return nil
	})
	for i := 0; err == nil && i < len(held); i++ {
		if emit(held[i]) != nil {
			break
		}
	}
	return err
}

// arrayLoop is FOREACH.
type arrayLoop struct {
	loop
	targets []target
	// slice is the number of dimensions of each piece.
	slice int
	array *query
}

func (p *parser) foreachLoop(label string) statement {
	s := &arrayLoop{targets: p.targets()}
	if p.accept("slice") {
		n, err := strconv.ParseUint(p.peek(0).Text(), 10, 31)
		if err != nil {
			p.unexpected()
		}
		s.slice = int(n)
		p.next++
	}
	p.expect("in")
	p.expect("array")
	s.array = p.expression("loop")
	s.loop = p.loopBody("FOREACH over array", label, nil)
	return s
}

func (s *arrayLoop) run(f *frame) (j *jump, err error) {
	array, err := f.eval(s.array)
	switch {
	case err != nil:
		return nil, err
	case array.IsNull(0):
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "FOREACH expression must not be null")
	case array.Type.Category != sqltype.Array:
		return nil, pgerr.New(pgerr.DatatypeMismatch, "FOREACH expression must yield an array, not type %s", array.Type)
	}
	t := array.Type.WithMod(array.Type.Mod)
	elements := vector.New(t.Elem())
	dims := datum.ReadArray(array.Bytes(0), nil, elements)
	if err := s.check(f, len(dims)); err != nil {
		return nil, err
	}
	inner := dims[len(dims)-s.slice:]
	var piece vector.Vector
	for i, over := 0, false; !over && i < elements.Len(); i += max(datum.Cardinality(inner), 1) {
		if s.slice == 0 {
			piece.Slice(elements, i, i+1)
		} else {
			piece.Reset(t, 0)
			piece.AppendBytes(datum.AppendArray(nil, inner, elements, i))
		}
		if err := s.assign(f, &piece); err != nil {
			return nil, err
		}
		over, j, err = s.round(f)
	}
	f.setFound(elements.Len() > 0)
	return j, err
}

func (s *arrayLoop) check(f *frame, dimensions int) error {
	switch to := s.targets[0]; {
	case s.slice > dimensions:
		return pgerr.New(pgerr.ArraySubscriptError, "slice dimension (%d) is out of the valid range 0..%d", s.slice, dimensions)
	case to.field != "":
	case s.slice > 0 && (len(s.targets) > 1 || f.declared[to.slot].Category != sqltype.Array):
		return pgerr.New(pgerr.DatatypeMismatch, "FOREACH ... SLICE loop variable must be of an array type")
	case s.slice == 0 && len(s.targets) == 1 && f.declared[to.slot].Category == sqltype.Array:
		return pgerr.New(pgerr.DatatypeMismatch, "FOREACH loop variable must not be of an array type")
	}
	return nil
}

func (s *arrayLoop) assign(f *frame, v *vector.Vector) error {
	switch v = shaped(v); {
	case len(s.targets) == 1:
		return f.assign(s.targets[0], v)
	case v.Type.Category != sqltype.Composite:
		return pgerr.New(pgerr.DatatypeMismatch, "cannot assign non-composite value to a row variable")
	}
	return f.assignRow(s.targets, &row{fields: liveFields(v)})
}
