package plpgsql

import (
	"math"
	"slices"
	"strings"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// boundCursor is the query that a cursor variable is declared with.
type boundCursor struct {
	params []*declaration
	source rowSource
	scroll bool
}

// scrollOption reports whether a cursor may move backwards.
func (p *parser) scrollOption() bool {
	if p.accept("no") {
		p.expect("scroll")
		return false
	}
	p.accept("scroll")
	return true
}

func (p *parser) boundCursor(name string) *boundCursor {
	c := &boundCursor{scroll: p.scrollOption()}
	p.expect("cursor")
	defer p.close(p.open(name, false))
	if p.accept("(") {
		for more := true; more; more = p.accept(",") {
			d := p.newDeclaration()
			p.dataType(d, ",", ")")
			p.alias(d.variable.name, d.variable)
			c.params = append(c.params, d)
		}
		p.expect(")")
	}
	p.expect("for", "is")
	c.source = p.rowSource()
	return c
}

func (p *parser) atBoundCursor() bool {
	parts := p.peekDotted()
	if len(parts) == 0 {
		return false
	}
	v, used := p.scope.lookup(parts...)
	return used == len(parts) && v.cursor != nil
}

// cursorName returns the value of a cursor variable, which is empty for NULL.
func (f *frame) cursorName(v *variable) (string, error) {
	if !f.declared[v.slot].Is(systype.Refcursor) {
		return "", pgerr.New(pgerr.DatatypeMismatch, `variable "%s" must be of type cursor or refcursor`, v.name)
	}
	return string(f.values[v.slot].Bytes(0)), nil
}

// openedName is cursorName for a cursor that should be open.
func (f *frame) openedName(v *variable) (string, error) {
	name, err := f.cursorName(v)
	if err == nil && f.values[v.slot].IsNull(0) {
		err = pgerr.New(pgerr.NullValueNotAllowed, `cursor variable "%s" is null`, v.name)
	}
	return name, err
}

type openCursor struct {
	site
	variable *variable
	boundCursor
	// args has a value for each parameter.
	args []*query
}

func (p *parser) openCursor() *openCursor {
	s := &openCursor{site: site{kind: "OPEN"}, variable: p.namedVariable(p.notVariable)}
	if s.variable.cursor != nil {
		s.boundCursor = *s.variable.cursor
		s.args = p.cursorArguments(s.variable)
		return s
	}
	s.scroll = p.scrollOption()
	p.expect("for")
	s.source = p.rowSource()
	return s
}

func (p *parser) cursorArguments(v *variable) []*query {
	params := v.cursor.params
	switch given := p.accept("("); {
	case given && params == nil:
		p.syntaxError(`cursor "%s" has no arguments`, v.name)
	case !given && params != nil:
		p.syntaxError(`cursor "%s" has arguments`, v.name)
	}
	args := make([]*query, len(params))
	for i := range params {
		at := i
		if name := p.peek(0).Name(); p.peek(1).Is(":=", "=>") {
			if at = slices.IndexFunc(params, func(d *declaration) bool { return d.variable.name == name }); at < 0 {
				p.syntaxError(`cursor "%s" has no argument named "%s"`, v.name, name)
				return nil
			}
			p.next += 2
		}
		if args[at] != nil {
			p.syntaxError(`value for parameter "%s" of cursor "%s" specified more than once`, params[at].variable.name, v.name)
		}
		args[at] = p.expression(",", ")")
		switch last, end := i == len(params)-1, p.expect(",", ")") == ")"; {
		case end && !last:
			p.syntaxError(`not enough arguments for cursor "%s"`, v.name)
		case last && !end:
			p.syntaxError(`too many arguments for cursor "%s"`, v.name)
		}
	}
	return args
}

func (s *openCursor) run(f *frame) (*jump, error) {
	name, err := f.cursorName(s.variable)
	if err != nil {
		return nil, err
	}
	if _, err := f.host.Cursor(name); err == nil {
		return nil, pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already in use`, name)
	}
	if err := s.variable.checkAssignable(); err != nil && name == "" {
		return nil, err
	}
	for i, arg := range s.args {
		v, err := f.eval(arg)
		if err == nil {
			err = f.set(s.params[i].variable, v)
		}
		if err != nil {
			return nil, err
		}
	}
	r, err := s.source.openRows(f)
	if err != nil {
		return nil, err
	}
	name, err = f.host.OpenCursor(f.ctx, name, r.plan.Statement, r.frozenParams(), s.scroll)
	if f.refresh(); err != nil {
		return nil, err
	}
	return nil, f.store(s.variable.slot, f.declared[s.variable.slot], textValue(name))
}

// fetch is FETCH, or MOVE if it has no targets.
type fetch struct {
	site
	motion ir.Motion
	// count, if set, computes that of the motion.
	count    *query
	variable *variable
	targets  []target
}

func (p *parser) fetch() statement {
	s := &fetch{site: site{kind: strings.ToUpper(p.expect("fetch", "move"))}, motion: ir.Motion{Count: 1}}
	p.TouchesTables = true
	p.direction(s)
	p.accept("from", "in")
	if s.variable = p.namedVariable(p.notVariable); s.kind == "MOVE" {
		return s
	}
	p.expect("into")
	s.targets = p.targets()
	if s.motion.Count > 1 || s.count != nil && s.motion.Kind <= ir.MoveBackward {
		p.fail(pgerr.New(pgerr.FeatureNotSupported, "FETCH statement cannot return multiple rows"))
	}
	return s
}

func (p *parser) direction(s *fetch) {
	parts := p.peekDotted()
	switch {
	case len(parts) > 0 && p.peek(2*len(parts)-1).Is("into", ";"), p.at("from", "in"), p.accept("next"):
	case p.accept("prior"):
		s.motion.Kind = ir.MoveBackward
	case p.accept("first"):
		s.motion.Kind = ir.MoveAbsolute
	case p.accept("last"):
		s.motion = ir.Motion{Kind: ir.MoveAbsolute, Count: -1}
	case p.accept("absolute"):
		s.motion.Kind, s.count = ir.MoveAbsolute, p.expression("from", "in")
	case p.accept("relative"):
		s.motion.Kind, s.count = ir.MoveRelative, p.expression("from", "in")
	default:
		if !p.accept("forward") && p.accept("backward") {
			s.motion.Kind = ir.MoveBackward
		}
		if p.accept("all") {
			s.motion.Count = math.MaxInt64
		} else if !p.at("from", "in") && !p.peek(1).Is("into", ";") {
			s.count = p.expression("from", "in")
		}
	}
}

func (s *fetch) run(f *frame) (*jump, error) {
	name, err := f.openedName(s.variable)
	if err != nil {
		return nil, err
	}
	motion := s.motion
	if s.count != nil {
		if motion.Count, err = f.evalInt(s.count, "relative or absolute cursor position is null"); err != nil {
			return nil, err
		}
	}
	c, err := f.host.Cursor(name)
	if err != nil {
		return nil, err
	}
	fetched := newRow(recordOf(c.Columns()))
	if f.rowCount, err = f.move(c, motion, fetched); err != nil {
		return nil, err
	}
	if f.setFound(f.rowCount > 0); s.targets == nil {
		return nil, nil
	}
	return nil, f.assignRow(s.targets, fetched)
}

// move moves a cursor, and loads the last row that it passes.
func (f *frame) move(c Cursor, m ir.Motion, last *row) (int64, error) {
	defer f.refresh()
	return c.Move(f.ctx, m, func(b *vector.Batch) error {
		last.load(b, b.Rows-1)
		return nil
	})
}

type closeCursor struct {
	site
	variable *variable
}

func (s *closeCursor) run(f *frame) (*jump, error) {
	name, err := f.openedName(s.variable)
	if err != nil {
		return nil, err
	}
	return nil, f.host.CloseCursor(name)
}

// cursorLoop is FOR over a bound cursor.
type cursorLoop struct {
	loop
	record *variable
	open   *openCursor
}

func (p *parser) cursorLoop(label string) statement {
	s := &cursorLoop{record: p.newVariable(p.name())}
	p.expect("in")
	s.open = p.openCursor()
	s.loop = p.loopBody("FOR over cursor", label, s.record)
	return s
}

func (s *cursorLoop) run(f *frame) (j *jump, err error) {
	slot := s.open.variable.slot
	unnamed := f.values[slot].IsNull(0)
	if _, err := s.open.run(f); err != nil {
		return nil, err
	}
	name := string(f.values[slot].Bytes(0))
	c, err := f.host.Cursor(name)
	if err != nil {
		return nil, err
	}
	defer f.host.PinCursor(name)()
	current, found := newRow(recordOf(c.Columns())), false
	for over := false; !over; {
		n, moveErr := f.move(c, ir.Motion{Count: 1}, current)
		if err = moveErr; n == 0 || err != nil {
			break
		}
		found = true
		f.declared[s.record.slot] = systype.Record
		if err = f.store(s.record.slot, current.record.Type, current.whole()); err != nil {
			break
		}
		over, j, err = s.round(f)
	}
	if f.setFound(found); unnamed {
		f.clear(slot, systype.Refcursor)
	}
	return j, err
}
