package bind

import (
	"cmp"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
)

// This file decides whether a statement may run. Relations, columns and functions are checked
// as they are bound, and the first refusal is left in ir.Bound for whoever runs it: a
// statement can be prepared, or stored in a view, by a role that cannot run it. A binding
// holds only for one catalog.Resolver.Version, which covers the role and every privilege, so
// running it again needs no check.

// permits is what the binder knows about privileges.
type permits struct {
	// caller is the role that runs the statement, and so calls its functions. reader is the
	// one that reads and writes relations here, which inside a view is its owner.
	caller, reader catalog.Rights
	refusal        error
	// secrets has the errors that field.secret refers to.
	secrets []error
	// supplied is as in ir.Bound.
	supplied []ir.Supplied
}

func (p *permits) deny(err error) { p.refusal = cmp.Or(p.refusal, err) }

// need asks for a privilege on a relation, on some of its columns, or with none on any.
func (p *permits) need(role catalog.Rights, rel *catalog.Relation, privilege catalog.Privileges, columns ...int) {
	if !role.HasOnColumns(rel, columns, privilege) {
		p.deny(catalog.ErrDenied(rel))
	}
}

// readerWithin returns the role that reads what a view selects from.
func (p *permits) readerWithin(view *catalog.Relation) catalog.Rights {
	if view.IsSecurityInvoker() {
		return p.caller
	}
	return p.caller.OfOwner(view)
}

// conceal marks the fields of a relation that the reader may not select. It reports whether
// the reader lacks the privilege on the relation as a whole.
func (p *permits) conceal(rel *catalog.Relation, fields []field) bool {
	if p.reader.Has(rel, catalog.MaySelect) {
		return false
	}
	secret := p.newSecret(catalog.ErrDenied(rel))
	for i, f := range fields {
		if !p.reader.HasOnColumn(rel, f.position-1, catalog.MaySelect) {
			fields[i].secret = secret
		}
	}
	return true
}

func (p *permits) newSecret(err error) int32 {
	p.secrets = append(p.secrets, err)
	return int32(len(p.secrets))
}

// read returns the value of a field that the statement names.
func (p *permits) read(f *field) ir.Expr {
	if f.secret != 0 {
		p.deny(p.secrets[f.secret-1])
	}
	return f.expr
}

// aside returns the refusal that some binding earns, in place of leaving it with the statement.
func (p *permits) aside(bind func()) error {
	before := p.refusal
	p.refusal = nil
	bind()
	own := p.refusal
	p.refusal = before
	return own
}

// conceal marks the fields of a row of the changed relation that the statement may not read:
// for want of a privilege on it or, if it is a view, of its owner's on what lies below.
func (c changing) conceal(it *item) {
	if len(c.layers) > 0 && c.layers[0].unreadable != nil {
		secret := c.newSecret(c.layers[0].unreadable)
		for i := range it.fields {
			it.fields[i].secret = secret
		}
	}
	it.concealed = c.permits.conceal(c.named, it.fields)
}

// definition binds DDL. What that only stores is checked when it comes to run.
func (b *binder) definition(node *ast.Node) (s ir.Statement, err error) {
	refusal := b.aside(func() { s, err = b.define(node) })
	if loader, ok := s.(ir.Loader); ok && err == nil {
		if _, q := loader.Load(); q != nil {
			b.deny(refusal)
		}
	}
	return s, err
}

// needToWrite asks for a privilege on some columns of the named relation, and for that of each
// view's owner on the columns below. It calls named for their ids only if it needs them.
func (b *binder) needToWrite(d *destination, privilege catalog.Privileges, named func() []int) {
	role, rel := b.reader, d.named
	if len(d.layers) == 0 && role.Has(rel, privilege) && role.Has(rel, catalog.MaySelect) {
		return
	}
	columns := named()
	for _, l := range d.layers {
		b.need(role, rel, privilege, columns...)
		for i, id := range columns {
			columns[i] = l.sources[id]
		}
		role, rel = b.readerWithin(l.view), l.below
	}
	b.need(role, rel, privilege, columns...)
	if !b.caller.Has(rel, catalog.MaySelect) {
		b.supplied = append(b.supplied, ir.Supplied{Relation: rel.OID, Columns: columns})
	}
}

// asIdentity returns the default of an identity column, with a nextval that asks for no privilege.
func asIdentity(e ir.Expr) ir.Expr {
	if call, ok := e.(*ir.Call); ok && ir.Draws(e) {
		call.Func = builtin.NextIdentity
		return call
	}
	return ir.MapChildren(e, asIdentity)
}

func noColumns() []int { return nil }

// needToAssign is needToWrite for the targets of SET, or for the column list of an INSERT.
func (b *binder) needToAssign(d *destination, privilege catalog.Privileges, targets []*ast.Node) {
	b.needToWrite(d, privilege, func() []int {
		ids := make([]int, len(targets))
		for i, node := range targets {
			ids[i] = d.named.Column(node.GetResTarget().Name)
		}
		return ids
	})
}

// needToInsert follows the binding of the values.
func (in *insertion) needToInsert(d *destination) {
	if len(in.names) > 0 {
		in.needToAssign(d, catalog.MayInsert, in.names)
	} else {
		in.needToWrite(d, catalog.MayInsert, func() []int { return d.named.LiveColumns()[:in.given] })
	}
}
