package plpgsql

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// declaration is a variable with its type and first value.
type declaration struct {
	site
	variable *variable
	// The type is that of typeQuery's column, or that of the variable like, or fixed.
	typeQuery *query
	like      *variable
	fixed     sqltype.Type
	// array asks for an array of that type.
	array   bool
	initial *query
}

// declaration returns nil for an alias, which needs nothing done when the block starts.
func (p *parser) declaration() *declaration {
	d := p.newDeclaration()
	v := d.variable
	switch {
	case p.at("alias") && p.peek(1).Is("for"):
		p.next += 2
		p.alias(v.name, p.namedVariable(func(parts []string) { p.fail(errNoVariable(parts)) }))
		return nil
	case p.at("cursor", "scroll") || p.at("no") && p.peek(1).Is("scroll"):
		d.fixed, v.cursor = systype.Refcursor, p.boundCursor(v.name)
	default:
		v.constant = p.accept("constant")
		p.dataType(d, "not", "default", ":=", "=")
		if v.notNull = p.accept("not"); v.notNull {
			p.expect("null")
		}
		if p.accept("default", ":=", "=") {
			d.initial = p.expression()
		} else if v.notNull {
			p.fail(pgerr.New(pgerr.NullValueNotAllowed, `variable "%s" must have a default value, since it's declared NOT NULL`, v.name))
		}
	}
	p.alias(v.name, v)
	return d
}

// newDeclaration takes the name of a variable, which is not visible yet.
func (p *parser) newDeclaration() *declaration {
	d := &declaration{site: site{p.line(), duringInitialization}}
	d.variable = p.newVariable(p.name())
	for e := p.scope; e.variable != nil; e = e.parent {
		if e.name == d.variable.name {
			p.syntaxError(`duplicate declaration at or near "%s"`, p.peek(-1).Text())
		}
	}
	return d
}

func errNoVariable(parts []string) error {
	return pgerr.New(pgerr.UndefinedObject, `variable "%s" does not exist`, strings.Join(parts, "."))
}

func (p *parser) dataType(d *declaration, ends ...string) {
	if parts := p.peekDotted(); len(parts) > 0 && p.peek(2*len(parts)-1).Is("%") {
		p.copiedType(d, parts)
		return
	}
	const prefix = "SELECT NULL::"
	shift := utf8.RuneCountInString(p.source[:p.offset()]) - len(prefix)
	text := p.textUntil("data type declaration", ends...)
	if strings.EqualFold(text, "record") {
		d.fixed = systype.Record
		return
	}
	s := p.sql(prefix + text)
	if s != nil && !bind.IsTypedNull(s) {
		p.syntaxError(`invalid type name "%s"`, text)
	}
	d.typeQuery = &query{text: p.source, shift: shift, bind: func(ctx context.Context, env bind.Env) (*ir.Bound, error) {
		return bind.TypedNull(ctx, env, s)
	}}
	p.types = append(p.types, d)
}

// copiedType reads name%TYPE or name%ROWTYPE.
func (p *parser) copiedType(d *declaration, parts []string) {
	p.skipDotted(len(parts))
	p.expect("%")
	wholeRow := p.expect("type", "rowtype") == "rowtype"
	switch v, used := p.scope.lookup(parts...); {
	case !wholeRow && used == len(parts):
		d.like = v
	case !wholeRow && len(parts) == 1:
		p.fail(errNoVariable(parts))
	default:
		d.typeQuery = &query{scope: p.scope, bind: func(ctx context.Context, env bind.Env) (*ir.Bound, error) {
			return bind.CopiedType(ctx, env, parts, wholeRow)
		}}
		if v == nil || wholeRow {
			p.types = append(p.types, d)
		}
	}
	for d.array = p.accept("array"); p.accept("["); p.expect("]") {
		d.array = true
		p.skipUntil("]")
	}
}

// namedVariable reads a dotted name, all of which must be a variable's, and calls missing if it is not.
func (p *parser) namedVariable(missing func(parts []string)) *variable {
	parts := p.peekDotted()
	if len(parts) == 0 {
		p.unexpected()
		return new(variable)
	}
	v, used := p.scope.lookup(parts...)
	if used != len(parts) {
		missing(parts)
		return new(variable)
	}
	p.skipDotted(used)
	return v
}
