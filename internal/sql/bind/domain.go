package bind

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// withoutDomain returns the type underneath a domain, with its modifier.
func withoutDomain(t sqltype.Type) sqltype.Type { return t.WithMod(t.Mod) }

// hasDomain reports whether t is a domain or has one inside it.
func hasDomain(t sqltype.Type) bool {
	return !t.IsBuiltin() && t.Contains(func(part sqltype.Type) bool { return part.Domain != nil })
}

// convertToDomain converts to the type underneath, then applies the domain's own rules.
func (b *binder) convertToDomain(x operand, t sqltype.Type, context builtin.CastContext) (ir.Expr, error) {
	if sameType(x.Type(), t) {
		return x.Expr, nil
	}
	if !canCoerce(x.Type(), t, context) {
		return nil, b.cannotCast(x, t)
	}
	untyped := isUnknown(x.Type())
	e, err := b.convert(x, withoutDomain(t), context)
	if err != nil {
		return nil, err
	}
	if p, ok := x.Expr.(*ir.Param); ok && untyped {
		b.params[p.Index] = t
	}
	rules, err := b.domainRules(t)
	return &ir.Constrain{Arg: e, T: t, Rules: rules, Explicit: context == builtin.Explicit}, err
}

// constrain applies the rules of all the domains in t to a value that has its form.
func (b *binder) constrain(e ir.Expr, t sqltype.Type, context builtin.CastContext) (ir.Expr, error) {
	if !hasDomain(t) {
		return e, nil
	}
	rules, err := b.allRules(t)
	return &ir.Constrain{Arg: e, T: t, Rules: rules, Explicit: context == builtin.Explicit}, err
}

// domainRules returns the rules of a domain and of those that it is defined over. It
// has none for any other type.
func (b *binder) domainRules(t sqltype.Type) (*ir.Rules, error) {
	// In PostgreSQL too, checks do not see the collation of their domain.
	rules := &ir.Rules{Domain: t.String(), Value: b.newColumn("value", b.inherit(withoutDomain(t), systype.Unknown))}
	var checks []catalog.DomainCheck
	for t.Domain != nil {
		d := b.env.Catalog.TypeDefinition(t.Domain.OID)
		if d == nil {
			return nil, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, t.Domain.Name)
		}
		if rules.Name == "" {
			rules.Schema, rules.Name = b.env.Catalog.NamespaceByID(d.Namespace).Name, d.Name
		}
		rules.NotNull, checks, t = rules.NotNull || d.NotNull, slices.Concat(d.Checks, checks), d.Over
	}
	for _, check := range checks {
		exprs, err := b.storedOver([]ir.Column{rules.Value}, check.Expr)
		if err != nil {
			return nil, err
		}
		rules.Checks = append(rules.Checks, ir.Check{Name: check.Name, Expr: exprs[0]})
	}
	return rules, nil
}

// allRules is domainRules with those of elements and fields, or nil if there are none.
func (b *binder) allRules(t sqltype.Type) (*ir.Rules, error) {
	if !hasDomain(t) {
		return nil, nil
	}
	if err := b.enter(); err != nil {
		return nil, err
	}
	defer b.leave()
	rules, err := b.domainRules(t)
	if err != nil {
		return nil, err
	}
	if isArray(t) {
		rules.Element, err = b.allRules(t.Elem())
		return rules, err
	}
	rules.Fields = make([]*ir.Rules, len(t.Fields))
	for i, f := range t.Fields {
		if f.Dropped {
			continue
		}
		if rules.Fields[i], err = b.allRules(f.Type); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// typeDefault returns the value of a column of type t that has no default of its own.
func (b *binder) typeDefault(t sqltype.Type) (ir.Expr, error) {
	if t.Domain == nil {
		return ir.Null(t), nil
	}
	if d := b.env.Catalog.TypeDefinition(t.Domain.OID); d != nil && d.Default != "" {
		return b.storedExpr(d.Default, t)
	}
	return b.coerce(ir.Null(withoutDomain(t)), t, builtin.Assignment)
}
