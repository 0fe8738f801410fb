package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// callSite is a function call with its arguments bound.
type callSite struct {
	*ast.FuncCall
	name catalog.Name
	args []operand
	// labels names the last arguments.
	labels []string
	// sets is the scope's count of set calls before the arguments.
	sets int
	// notation is nil for a plain call.
	notation *ir.Notation
}

var standardNotation = &ir.Notation{Standard: true}

func (b *binder) call(n *ast.FuncCall) (ir.Expr, error) {
	if row, err := b.storedWholeRow(n); row != nil || err != nil {
		return row, err
	}
	site, err := b.callSite(n)
	if err != nil {
		return nil, err
	}
	e, err := b.resolveCall(site)
	if err == nil && populatesRow(e) {
		return b.constrain(e, e.Type(), builtin.Implicit)
	}
	return e, err
}

// resolveCall chooses the function of a call, and applies it.
func (b *binder) resolveCall(site *callSite) (ir.Expr, error) {
	c, err := b.overload(site)
	if err != nil {
		return nil, err
	}
	if spansRows(site, c) {
		return b.overRows(site, c)
	}
	if err := b.checkPlainCall(site); err != nil {
		return nil, err
	}
	e, err := b.makeCall(site, c)
	if err != nil || !ir.ReturnsSet(e) {
		return e, err
	}
	if s := b.scope; !s.clause.sets {
		return nil, b.failAt(site.Location, pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", s.clause.name)
	}
	if b.scope.clause == inFromFunction && b.scope.setCalls > site.sets {
		return nil, b.nestedSetInFrom()
	}
	b.scope.setCalls++
	b.scope.setAt = site.Location
	return e, nil
}

// overload chooses the function that a call means, and resolves its types. It leaves
// the site with the arguments in the order of the parameters, defaults included. The
// candidate has no function if the call is another way to write a cast or a field.
func (b *binder) overload(site *callSite) (candidate, error) {
	candidates, types := b.candidates(site), typesOf(site.args)
	best := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !slices.EqualFunc(c.params, types, sameType) })
	if len(best) == 0 {
		if t, ok := b.castTarget(site); ok {
			return candidate{result: t}, nil
		}
		best = choose(candidates, types)
	}
	switch {
	case len(best) == 0 && b.fieldOfCall(site) >= 0:
		return candidate{}, nil
	case len(best) == 1 && best[0].builtin != nil && len(types) == 1 && isUnknown(types[0]) && chars.HasWord(moreOverloaded, site.name.Name):
		return candidate{}, b.errorAt(site.Location, functionError(site, true))
	case len(best) != 1:
		return candidate{}, b.errorAt(site.Location, functionError(site, len(best) > 1))
	case best[0].user != nil && best[0].user.Procedure:
		return candidate{}, b.errorAt(site.Location,
			pgerr.New(pgerr.WrongObjectType, "%s is a procedure", site.signature()).WithHint("To call a procedure, use CALL."))
	}
	c, err := b.withDefaults(site, best[0])
	if err != nil {
		return c, err
	}
	return resolve(c, typesOf(site.args))
}

// moreOverloaded has the functions for which an untyped argument is ambiguous in PostgreSQL,
// where they also take types that are not built: a MAC address, a tsvector or a multirange.
const moreOverloaded = "trunc unnest"

func (b *binder) callSite(n *ast.FuncCall) (*callSite, error) {
	if len(n.Args) > maxArguments {
		return nil, b.failAt(n.Location, pgerr.TooManyArguments, "cannot pass more than %d arguments to a function", maxArguments)
	}
	site := &callSite{FuncCall: n, sets: b.scope.setCalls}
	for _, node := range n.Args {
		named := node.GetNamedArgExpr()
		if named != nil {
			if slices.Contains(site.labels, named.Name) {
				return nil, b.failAt(named.Location, pgerr.SyntaxError, `argument name "%s" used more than once`, named.Name)
			}
			site.labels, node = append(site.labels, named.Name), named.Arg
		}
		x, err := b.expr(node)
		if err != nil {
			return nil, err
		}
		if p, ok := x.Expr.(*ir.Param); ok && named == nil && p.T.Is(systype.Void) && !n.AggWithinGroup {
			// JDBC sends the OUT parameters of a function as arguments of this type.
			continue
		}
		if named == nil && len(site.labels) > 0 {
			return nil, b.failAt(x.at, pgerr.SyntaxError, "positional argument cannot follow named argument")
		}
		site.args = append(site.args, x)
	}
	if n.AggWithinGroup {
		if err := b.withinGroup(site); err != nil {
			return nil, err
		}
	}
	if n.Funcformat == ast.CoercionForm_COERCE_SQL_SYNTAX {
		site.notation = standardNotation
	}
	if b.stored && n.Funcname[0].GetString_().GetSval() == deparse.StandardSchema {
		site.name, site.notation = catalog.Name{Schema: builtinSchema, Name: lastName(n.Funcname)}, standardNotation
		return site, nil
	}
	var err error
	site.name, err = b.dottedName(n.Funcname, n.Location)
	return site, err
}

// castTarget recognises a cast written as a call of the type's name.
func (b *binder) castTarget(site *callSite) (sqltype.Type, bool) {
	if len(site.args) != 1 || len(site.labels) > 0 {
		return sqltype.Type{}, false
	}
	t, ok := b.findType(site.name)
	from := site.args[0].Type()
	// The text of a row is not to be had this way, for t.name would be too easy a slip.
	return t, ok && !isUnknown(t) && t.Category != sqltype.Pseudo && t.Category != sqltype.Composite && !from.IsRow() &&
		canCoerce(from, t, builtin.Explicit)
}

// fieldOfCall recognises (x).name written as name(x). It returns the field, or -1.
func (b *binder) fieldOfCall(site *callSite) int {
	if len(site.args) != 1 || len(site.labels) > 0 || site.name.Schema != "" {
		return -1
	}
	return b.fieldNamed(site.args[0].Type(), site.name.Name)
}

func (b *binder) makeCall(site *callSite, c candidate) (ir.Expr, error) {
	switch {
	case c.result.Base == nil:
		return fieldOf(site.args[0].Expr, b.fieldOfCall(site)), nil
	case c.builtin == nil && c.user == nil:
		return b.convertBase(site.args[0], c.result, builtin.Explicit)
	}
	args, err := b.callArguments(site, &c)
	switch {
	case err != nil:
		return nil, err
	case c.user != nil:
		return b.userCall(c, args, site.notation)
	case !site.FuncVariadic || !c.builtin.Variadic:
		return &ir.Call{Func: c.builtin, Args: args, T: c.result, Notation: site.notation}, nil
	case !isArray(args[len(args)-1].Type()):
		return nil, b.failAt(site.args[len(args)-1].at, pgerr.DatatypeMismatch, "VARIADIC argument must be an array")
	case c.builtin.Kernel == nil:
		return nil, b.refuseAt(site.Location, "VARIADIC in a call of %s", site.name)
	}
	return &ir.Call{Func: builtin.Spread(c.builtin), Args: args, T: c.result}, nil
}

// callArguments converts the arguments of a call, and gives its result a collation.
func (b *binder) callArguments(site *callSite, c *candidate) ([]ir.Expr, error) {
	args, err := b.arguments(c.params, site.args)
	if err != nil {
		return nil, err
	}
	// The parameters of a user's function have the collation of the call.
	use := ir.CollationUse{Follows: true}
	if c.builtin != nil {
		use = c.builtin.Collation
	}
	c.result, err = b.collateCall(use, site.args, args, c.result)
	return args, err
}

func (b *binder) userCall(c candidate, args []ir.Expr, notation *ir.Notation) (ir.Expr, error) {
	if !b.caller.Superuser() {
		// For CALL, the candidate only stands for the procedure.
		b.deny(b.caller.Check(cmp.Or(b.env.Catalog.FunctionByID(c.user.OID), c.user), catalog.MayExecute))
	}
	if !slices.Contains(b.functions, c.user) {
		b.functions = append(b.functions, c.user)
	}
	if first := len(args) - c.collected; c.collected > 0 {
		t, err := arrayOf(collation.With(c.params[first], collation.Of(args[first].Type())))
		if err != nil {
			return nil, err
		}
		args = append(args[:first:first], builtin.ListOf(t, args[first:]))
	}
	return &ir.UserCall{Function: c.user, Args: args, T: c.result, Notation: notation}, nil
}

// checkPlainCall refuses what only an aggregate takes.
func (b *binder) checkPlainCall(site *callSite) error {
	var what string
	switch {
	case site.AggStar:
		what = site.name.String() + "(*)"
	case site.AggDistinct:
		what = "DISTINCT"
	case len(site.AggOrder) > 0:
		what = "ORDER BY"
	case site.AggFilter != nil:
		what = "FILTER"
	default:
		return nil
	}
	return b.failAt(site.Location, pgerr.WrongObjectType, "%s specified, but %s is not an aggregate function", what, site.name)
}

// signature spells the call with the types of its arguments.
func (site *callSite) signature() string {
	args, positional := make([]string, len(site.args)), len(site.args)-len(site.labels)
	for i, x := range site.args {
		if args[i] = typeLabel(x.Type()); i >= positional {
			args[i] = site.labels[i-positional] + " => " + args[i]
		}
	}
	return site.name.String() + "(" + strings.Join(args, ", ") + ")"
}

func functionError(site *callSite, ambiguous bool) *pgerr.Error {
	name := site.name.Name
	if mayBeBuiltin(site.name) && !ambiguous && (builtin.Unbuilt(name) || len(site.args) == 1 && chars.HasWord(unbuiltTypes, name)) {
		return pgerr.Unsupported("function %s", name)
	}
	signature := site.signature()
	if ambiguous {
		return pgerr.New(pgerr.AmbiguousFunction, "function %s is not unique", signature).
			WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
	}
	err := pgerr.New(pgerr.UndefinedFunction, "function %s does not exist", signature)
	if len(site.AggOrder) > 1 {
		return err.WithHint("No aggregate function matches the given name and argument types. " +
			"Perhaps you misplaced ORDER BY; ORDER BY must appear after all regular arguments of the aggregate.")
	}
	return err.WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
}
