package plpgsql

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/pgerr"
)

// assignment sets a variable, or a part of one.
type assignment struct {
	site
	target target
	value  *query
	// literal is set if the value is just a quoted string.
	literal bool
	// part is set for an element, a slice or a field of a field, and selects it. The
	// value passes through operand, and replace computes the whole variable from that.
	part, replace *query
	operand       *variable
}

func (p *parser) atAssignment() bool {
	parts := p.peekDotted()
	return len(parts) > 0 && !p.at(reserved...) && p.peek(2*len(parts)-1).Is(":=", "=", "[")
}

func (p *parser) assignment() statement {
	s, first := &assignment{site: site{kind: "assignment"}}, p.next
	parts := p.peekDotted()
	v, used := p.scope.lookup(parts...)
	if v == nil {
		p.notVariable(parts)
		return s
	}
	if t, ok := p.scope.target(parts); ok && !p.peek(2*len(parts)-1).Is("[") {
		s.target = t
		p.skipDotted(len(parts))
	} else {
		s.target.variable = v
		p.skipDotted(used)
		p.assignedPart(s, p.textFrom(first))
	}
	p.fail(v.checkAssignable())
	p.expect(":=", "=")
	start := p.next
	s.value = p.expression()
	s.literal = p.next == start+1 && strings.HasSuffix(s.value.text, "'")
	text := p.textFrom(first)
	s.value.shift += utf8.RuneCountInString(text) - utf8.RuneCountInString(s.value.text)
	s.value.kind, s.value.text = sqlAssignment, text
	return s
}

func (p *parser) assignedPart(s *assignment, whole string) {
	const operand = "assigned value"
	text := "(" + whole + ")" + p.textUntil("subscript", ":=", "=")
	s.part, s.operand = p.expressionOf(text), p.newVariable(operand)
	parsed := p.sql("SELECT " + text)
	s.replace = &query{
		scope: &scope{parent: p.scope, name: operand, variable: s.operand},
		bind: func(ctx context.Context, env bind.Env) (*ir.Bound, error) {
			value, _ := env.Variables.Named([]string{operand})
			return bind.ReplacedPart(ctx, env, parsed, value)
		},
	}
}

func (p *parser) notVariable(parts []string) {
	p.syntaxError(`"%s" is not a known variable`, strings.Join(parts, "."))
}

// target takes a variable or a field that can be assigned.
func (p *parser) target() target {
	parts := p.peekDotted()
	if !p.atName() {
		p.unexpected()
		return target{variable: new(variable)}
	}
	t, ok := p.scope.target(parts)
	if !ok {
		p.notVariable(parts)
		return target{variable: new(variable)}
	}
	p.skipDotted(len(parts))
	p.fail(t.checkAssignable())
	return t
}

func (p *parser) targets() []target {
	targets := []target{p.target()}
	for p.accept(",") {
		targets = append(targets, p.target())
	}
	return targets
}

func (s *assignment) run(f *frame) (*jump, error) {
	if s.part == nil {
		return nil, s.store(f, s.target)
	}
	part, err := f.prepare(s.part)
	if err != nil {
		return nil, err
	}
	f.declared[s.operand.slot] = part.columns[0].Type
	if err := s.store(f, target{variable: s.operand}); err != nil {
		return nil, err
	}
	v, err := f.eval(s.replace)
	if err != nil {
		return nil, err
	}
	return nil, f.assign(s.target, v)
}

// store computes the value, and gives it to a target.
func (s *assignment) store(f *frame, to target) error {
	v, err := f.eval(s.value)
	if err != nil {
		return err
	}
	if err := f.assign(to, v); err != nil {
		return s.locateCast(f, err)
	}
	return nil
}

// locateCast gives a failed conversion the context that it has in PostgreSQL. There it is part
// of the expression, which is named if it fails as a query or while constants are folded.
func (s *assignment) locateCast(f *frame, err error) error {
	e := *pgerr.From(err)
	p, unbound := f.prepare(s.value)
	switch {
	case unbound != nil || e.Code == pgerr.NullValueNotAllowed:
		return err
	case p.simple == nil:
		return s.value.locate(err)
	case len(p.uses) > 0 || ir.Contains(p.simple, ir.IsVolatile) || e.Code == pgerr.CheckViolation || e.Code == pgerr.NotNullViolation:
		return err
	case s.literal && e.Code != pgerr.StringDataRightTruncation:
		e.Position = len(selectPrefix) + 1
		return parse.Inside(&e, s.value.text, s.value.shift)
	}
	return s.value.locate(err)
}
