package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// This file derives collations. That of an expression is the label on its type, and
// a function that follows one gets arguments that all have it. So later stages only
// read labels, and canonical SQL needs only the COLLATE clauses that the user wrote.

const collateHint = "Use the COLLATE clause to set the collation explicitly."

// collationNamed resolves the name in a COLLATE clause on a value of type t.
func (b *binder) collationNamed(nodes []*ast.Node, t sqltype.Type, at int32) (sqltype.Collation, error) {
	name, err := b.dottedName(nodes, at)
	if err != nil {
		return 0, err
	}
	c, ok := collation.Named(name.Name)
	switch {
	case !mayBeBuiltin(name) && b.env.Catalog.Namespace(name.Schema) == nil:
		return 0, b.errorAt(at, catalog.ErrNoSchema(name.Schema))
	case !ok || !mayBeBuiltin(name):
		return 0, b.failAt(at, pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name)
	case !collation.AppliesTo(t) && !isUnknown(t):
		return 0, b.failAt(at, pgerr.DatatypeMismatch, "collations are not supported by type %s", typeLabel(t))
	}
	return b.orDefault(c), nil
}

// orDefault gives the default collation the label that it has in this database.
func (b *binder) orDefault(c sqltype.Collation) sqltype.Collation {
	if c != 0 {
		return c
	}
	if !b.knowsDefault {
		b.defaultCollation, b.knowsDefault = b.env.Catalog.DefaultCollation(), true
	}
	return b.defaultCollation
}

// withDefault applies orDefault to a type, or to the fields of a record.
func (b *binder) withDefault(t sqltype.Type) sqltype.Type {
	switch {
	case collation.AppliesTo(t):
		return collation.With(t, b.orDefault(collation.Of(t)))
	case !isAnonymous(t) || len(t.Fields) == 0 || b.orDefault(0) == 0:
		return t
	}
	fields := slices.Clone(t.Fields)
	for i, f := range fields {
		if collation.AppliesTo(f.Type) {
			fields[i].Type = b.withDefault(f.Type)
		}
	}
	return systype.RecordOf(fields)
}

// collatedType applies the COLLATE clause of a definition, which may be nil.
func (b *binder) collatedType(t sqltype.Type, n *ast.CollateClause) (sqltype.Type, error) {
	if n == nil {
		return b.withDefault(t), nil
	}
	c, err := b.collationNamed(n.Collname, t, n.Location)
	return collation.With(t, c), err
}

func (b *binder) collate(n *ast.CollateClause) (ir.Expr, error) {
	x, err := b.expr(n.Arg)
	if err != nil {
		return nil, err
	}
	t, err := b.collatedType(x.Type(), n)
	b.collates = true
	return &ir.Cast{Arg: x.Expr, T: t, Collate: true}, err
}

// collatedLike moves a COLLATE clause to e, which its argument has been cast to. A type
// without collations drops it.
func collatedLike(e ir.Expr, clause *ir.Cast) ir.Expr {
	if !collation.AppliesTo(e.Type()) {
		return e
	}
	return &ir.Cast{Arg: e, T: collation.With(e.Type(), collation.Of(clause.T)), Collate: true}
}

// withoutCollate takes off the COLLATE clauses around e, and any label that was derived.
func withoutCollate(e ir.Expr) ir.Expr {
	for {
		c, ok := e.(*ir.Cast)
		if !ok || !c.OnlyCollates() {
			return e
		}
		e = c.Arg
	}
}

// under returns e with a collation that has been derived for it, if it takes one.
func under(e ir.Expr, c sqltype.Collation) ir.Expr {
	if t := e.Type(); collation.AppliesTo(t) && collation.Of(t) != c {
		return relabel(e, collation.With(t, c), false)
	}
	return e
}

// inherit returns the type that a value of type from has once it is cast to t.
func (b *binder) inherit(t, from sqltype.Type) sqltype.Type {
	if !collation.AppliesTo(t) {
		return t
	}
	if t.Domain != nil {
		if d := b.env.Catalog.TypeDefinition(t.Domain.OID); d != nil && !collation.IsDefault(collation.Of(d.Over)) {
			return collation.With(t, collation.Of(d.Over))
		}
	}
	if t.Collation = 0; collation.AppliesTo(from) && (t.Category != sqltype.Array || t.Element.Domain == nil || collation.IsDefault(collation.Of(t))) {
		t = collation.With(t, collation.Of(from))
	}
	return b.withDefault(t)
}

// strength says which of two collations wins.
type strength uint8

const (
	// noSay is that of a type without collations, and of a column for which none was derived.
	noSay strength = iota
	byDefault
	implicit
	conflicting
	explicit
)

func (b *binder) strengthOf(e ir.Expr) strength {
	switch t := e.Type(); {
	case b.isExplicit(e):
		return explicit
	case !collation.AppliesTo(t), t.Collation == collation.Indeterminate && isA[*ir.Ref](e):
		return noSay
	case t.Collation == collation.Indeterminate:
		return conflicting
	case collation.IsDefault(collation.Of(t)):
		return byDefault
	}
	return implicit
}

// collatedParts returns the expressions whose collations that of e is derived from.
func collatedParts(e ir.Expr) []ir.Expr {
	parts := ir.Children(e)
	if c, ok := e.(*ir.Case); ok && c.Operand != nil {
		return parts[1:]
	}
	return parts
}

// isExplicit reports whether the collation of e comes from a COLLATE clause in it.
func (b *binder) isExplicit(e ir.Expr) bool {
	if c, ok := e.(*ir.Cast); !b.collates || ok && c.Collate {
		return b.collates
	}
	if ref, ok := e.(*ir.Ref); ok {
		return slices.Contains(b.explicitColumns, ref.Column.ID)
	}
	return collation.AppliesTo(e.Type()) && slices.ContainsFunc(collatedParts(e), func(part ir.Expr) bool {
		return collation.Of(part.Type()) == collation.Of(e.Type()) && b.isExplicit(part)
	})
}

// standIn notes that a column takes the place of an expression over some arguments, so
// that it passes on their explicit collation as an ordinary column would not.
func (b *binder) standIn(c ir.Column, args ...ir.Expr) {
	if collation.AppliesTo(c.Type) && slices.ContainsFunc(args, b.isExplicit) {
		b.explicitColumns = append(b.explicitColumns, c.ID)
	}
}

// commonCollation returns the collation in which values meet, if any of them has one.
func (b *binder) commonCollation(xs []operand) (common sqltype.Collation, found bool, err error) {
	best := noSay
	for _, x := range xs {
		switch s, c := b.strengthOf(x.Expr), collation.Of(x.Type()); {
		case s == noSay && !found && c == collation.Indeterminate, s > best:
			best, common, found = s, c, true
		case s < best || c == common:
		case s == implicit:
			best, common = conflicting, collation.Indeterminate
		case s == explicit:
			return 0, true, b.failAt(x.at, pgerr.CollationMismatch,
				`collation mismatch between explicit collations "%s" and "%s"`, collation.Name(common), collation.Name(c))
		}
	}
	if found {
		common = b.orDefault(common)
	}
	return common, found, nil
}

// withCommonCollation returns the type of a result that is made from xs.
func (b *binder) withCommonCollation(t sqltype.Type, xs []operand) (sqltype.Type, error) {
	c, found, err := b.commonCollation(xs)
	if found && collation.AppliesTo(t) {
		t = collation.With(t, c)
	}
	return b.withDefault(t), err
}

// collateCall derives the collation of a call, whose arguments as written were xs. It
// labels args as the function needs, and returns the type of the result.
func (b *binder) collateCall(use ir.CollationUse, xs []operand, args []ir.Expr, result sqltype.Type) (sqltype.Type, error) {
	if !slices.ContainsFunc(args, func(e ir.Expr) bool { return collation.AppliesTo(e.Type()) }) {
		return b.withDefault(result), nil
	}
	converted := make([]operand, len(args))
	for i, e := range args {
		converted[i] = operand{e, xs[i].at}
	}
	c, _, err := b.commonCollation(converted)
	switch {
	case err != nil:
		return result, err
	case c == collation.Indeterminate && use.Purpose != "":
		return result, errIndeterminate(use.Purpose)
	case use.Follows:
		for i, e := range args {
			args[i] = under(e, c)
		}
	}
	if collation.AppliesTo(result) {
		return collation.With(result, c), nil
	}
	return b.withDefault(result), nil
}

func errIndeterminate(purpose string) error {
	return pgerr.New(pgerr.IndeterminateCollation, "could not determine which collation to use for %s", purpose).WithHint(collateHint)
}

// checkCollated refuses to sort or group values that have no one collation. They are
// those of xs, and have the type t.
func (b *binder) checkCollated(t sqltype.Type, xs ...operand) error {
	if t.Collation != collation.Indeterminate {
		return nil
	}
	var rivals []sqltype.Collation
	var collect func(ir.Expr)
	collect = func(e ir.Expr) {
		switch c := collation.Of(e.Type()); {
		case c == collation.Indeterminate:
			for _, part := range collatedParts(e) {
				collect(part)
			}
		case !collation.IsDefault(c) && !slices.Contains(rivals, c):
			rivals = append(rivals, c)
		}
	}
	for _, x := range xs {
		collect(x.Expr)
	}
	if len(rivals) < 2 {
		return errIndeterminate("string comparison")
	}
	return b.errorAt(xs[len(xs)-1].at, pgerr.New(pgerr.CollationMismatch,
		`collation mismatch between implicit collations "%s" and "%s"`, collation.Name(rivals[0]), collation.Name(rivals[1])).
		WithHint("You can choose the collation by applying the COLLATE clause to one or both expressions."))
}
