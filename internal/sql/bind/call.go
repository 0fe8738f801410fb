package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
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
	// aggregates and sets are the scope's counts of calls before the arguments.
	aggregates, sets int
}

func (b *binder) call(n *ast.FuncCall) (ir.Expr, error) {
	site, err := b.callSite(n)
	if err != nil {
		return nil, err
	}
	c, err := b.overload(site)
	if err != nil {
		return nil, err
	}
	if c.builtin == nil && c.user == nil {
		if err := b.checkPlainCall(site); err != nil {
			return nil, err
		}
		return b.convertBase(site.args[0], c.result, builtin.Explicit)
	}
	if c.builtin != nil && c.builtin.Accumulator != nil {
		return b.aggregate(site, c)
	}
	if err := b.checkPlainCall(site); err != nil {
		return nil, err
	}
	e, err := b.makeCall(site, c)
	if err != nil || !ir.ReturnsSet(e) {
		return e, err
	}
	if s := b.scope; !s.clause.sets {
		return nil, b.failAt(n.Location, pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", s.clause.name)
	}
	if b.scope.clause == inFromFunction && b.scope.setCalls > site.sets {
		return nil, b.nestedSetInFrom()
	}
	b.scope.setCalls++
	b.scope.setAt = n.Location
	return e, nil
}

// overload chooses the function that a call means, and resolves its types. For a
// cast written as a call, the candidate has only a result.
func (b *binder) overload(site *callSite) (candidate, error) {
	candidates, types := b.candidates(site), typesOf(site.args)
	best := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !slices.EqualFunc(c.params, types, sameType) })
	if len(best) == 0 {
		if t, ok := castTarget(site); ok {
			return candidate{result: t}, nil
		}
		best = choose(candidates, types)
	}
	if len(best) != 1 {
		return candidate{}, b.errorAt(site.Location, functionError(site, len(best) > 1))
	}
	return resolve(best[0], types)
}

func (b *binder) callSite(n *ast.FuncCall) (*callSite, error) {
	switch {
	case n.Over != nil:
		return nil, b.refuseAt(n.Location, "window function")
	case n.AggWithinGroup:
		return nil, b.refuseAt(n.Location, "WITHIN GROUP")
	case n.FuncVariadic:
		return nil, b.refuseAt(n.Location, "VARIADIC")
	case len(n.Args) > maxArguments:
		return nil, b.failAt(n.Location, pgerr.TooManyArguments, "cannot pass more than %d arguments to a function", maxArguments)
	}
	site := &callSite{FuncCall: n, aggregates: b.scope.aggregateCalls, sets: b.scope.setCalls}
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
		if named == nil && len(site.labels) > 0 {
			return nil, b.failAt(x.at, pgerr.SyntaxError, "positional argument cannot follow named argument")
		}
		site.args = append(site.args, x)
	}
	var err error
	site.name, err = b.dottedName(n.Funcname, n.Location)
	return site, err
}

// candidates lists the overloads in search path order, leaving out those that
// an earlier schema hides.
func (b *binder) candidates(site *callSite) []candidate {
	var (
		out  []candidate
		user []*catalog.Function
	)
	if mayBeBuiltin(site.name) {
		for _, f := range builtin.Functions(site.name.Name) {
			if c, ok := builtinCandidate(f, site); ok {
				out = append(out, c)
			}
		}
	}
	if id, ok := b.storedID(site.name.Name); ok {
		if f := b.env.Catalog.FunctionByID(catalog.OID(id)); f != nil {
			user = append(user, f)
		}
	} else if site.name.Schema != builtinSchema {
		user = b.env.Catalog.Functions(site.name)
	}
	for _, f := range user {
		c, ok := matchParams(f.Params, site)
		hidden := slices.ContainsFunc(out, func(earlier candidate) bool {
			return sameBases(earlier.params, c.params) && (earlier.user == nil || earlier.user.Namespace != f.Namespace)
		})
		if ok && !hidden {
			c.user = f
			out = append(out, c)
		}
	}
	return out
}

func builtinCandidate(f *ir.Func, site *callSite) (candidate, bool) {
	if len(site.labels) > 0 || f.Params != nil && len(site.args) < len(f.Args) {
		c, ok := matchParams(namedParams(f), site)
		c.builtin = f
		return c, ok
	}
	params, extra := f.Args, len(site.args)-len(f.Args)
	if f.Variadic && extra > 0 {
		params = slices.Concat(params, slices.Repeat(params[len(params)-1:], extra))
	}
	return candidate{params: params, builtin: f}, len(params) == len(site.args)
}

// builtinParamNames has the parameter names of the built-in functions that are
// commonly called with them. Those of make_interval default to zero.
var builtinParamNames = map[string][]string{
	"make_interval":    {"years", "months", "weeks", "days", "hours", "mins", "secs"},
	"make_date":        {"year", "month", "day"},
	"make_timestamp":   {"year", "month", "mday", "hour", "min", "sec"},
	"make_timestamptz": {"year", "month", "mday", "hour", "min", "sec", "timezone"},
	"random":           {"min", "max"},
}

func namedParams(f *ir.Func) []catalog.Param {
	if f.Params != nil {
		return f.Params
	}
	names := builtinParamNames[f.Name]
	hasDefaults := f.Name == "make_interval"
	if len(f.Args) > len(names) || hasDefaults && len(f.Args) < len(names) {
		return nil
	}
	params := make([]catalog.Param, len(f.Args))
	for i, t := range f.Args {
		params[i] = catalog.Param{Name: names[i], Type: t}
		if hasDefaults {
			params[i].Default = "0"
		}
	}
	return params
}

// matchParams gives each argument a parameter, by position or by name. The
// other parameters must have defaults.
func matchParams(params []catalog.Param, site *callSite) (candidate, bool) {
	c := candidate{slots: make([]int, 0, len(site.args))}
	positional := len(site.args) - len(site.labels)
	for i := range site.args {
		slot := i
		if i >= positional {
			slot = slices.IndexFunc(params, func(p catalog.Param) bool { return p.Name == site.labels[i-positional] })
		}
		if slot < 0 || slot >= len(params) || slices.Contains(c.slots, slot) {
			return c, false
		}
		c.slots, c.params = append(c.slots, slot), append(c.params, params[slot].Type)
	}
	for slot, p := range params {
		if p.Default == "" && !slices.Contains(c.slots, slot) {
			return c, false
		}
	}
	return c, true
}

// castTarget recognises a cast written as a call of the type's name.
func castTarget(site *callSite) (sqltype.Type, bool) {
	t, ok := builtinType(site.name)
	return t, ok && len(site.args) == 1 && len(site.labels) == 0 && !isUnknown(t) && t.Category != sqltype.Pseudo &&
		canCoerce(site.args[0].Type(), t, builtin.Explicit)
}

func (b *binder) makeCall(site *callSite, c candidate) (ir.Expr, error) {
	given, err := b.arguments(c.params, site.args)
	if err != nil {
		return nil, err
	}
	if c.slots == nil {
		return &ir.Call{Func: c.builtin, Args: given, T: c.result}, nil
	}
	if c.builtin != nil {
		args, err := b.withDefaults(namedParams(c.builtin), c.slots, given)
		return &ir.Call{Func: c.builtin, Args: args, T: c.result}, err
	}
	if !slices.Contains(b.functions, c.user) {
		b.functions = append(b.functions, c.user)
	}
	args, err := b.withDefaults(c.user.Params, c.slots, given)
	return &ir.UserCall{Function: c.user, Args: args, T: c.result}, err
}

func (b *binder) withDefaults(params []catalog.Param, slots []int, given []ir.Expr) ([]ir.Expr, error) {
	args := make([]ir.Expr, len(params))
	for i, slot := range slots {
		args[slot] = given[i]
	}
	for slot, p := range params {
		if args[slot] == nil {
			var err error
			if args[slot], err = b.storedExpr(p.Default, p.Type); err != nil {
				return nil, err
			}
		}
	}
	return args, nil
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

func functionError(site *callSite, ambiguous bool) *pgerr.Error {
	name := site.name.Name
	if mayBeBuiltin(site.name) && !ambiguous && (builtin.Unbuilt(name) || len(site.args) == 1 && inList(unbuiltTypes, name)) {
		return pgerr.Unsupported("function %s", name)
	}
	args, positional := make([]string, len(site.args)), len(site.args)-len(site.labels)
	for i, x := range site.args {
		if args[i] = x.Type().SQLName; i >= positional {
			args[i] = site.labels[i-positional] + " => " + args[i]
		}
	}
	signature := site.name.String() + "(" + strings.Join(args, ", ") + ")"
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

// valueFunctions has the keywords that act as calls: the function behind each,
// and the type that its result is cast to.
var valueFunctions = [...]struct {
	keyword, function string
	result            sqltype.Type
}{
	ast.SQLValueFunctionOp_SVFOP_CURRENT_DATE:        {"current_date", "now", sqltype.Date},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_TIME:        {"current_time", "now", sqltype.Timetz},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_TIME_N:      {"current_time", "now", sqltype.Timetz},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP:   {"current_timestamp", "now", sqltype.Timestamptz},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N: {"current_timestamp", "now", sqltype.Timestamptz},
	ast.SQLValueFunctionOp_SVFOP_LOCALTIME:           {"localtime", "now", sqltype.Time},
	ast.SQLValueFunctionOp_SVFOP_LOCALTIME_N:         {"localtime", "now", sqltype.Time},
	ast.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:      {"localtimestamp", "now", sqltype.Timestamp},
	ast.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N:    {"localtimestamp", "now", sqltype.Timestamp},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_ROLE:        {"current_role", "current_user", sqltype.Name},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_USER:        {"current_user", "current_user", sqltype.Name},
	ast.SQLValueFunctionOp_SVFOP_USER:                {"user", "current_user", sqltype.Name},
	ast.SQLValueFunctionOp_SVFOP_SESSION_USER:        {"session_user", "session_user", sqltype.Name},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_CATALOG:     {"current_catalog", "current_database", sqltype.Name},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_SCHEMA:      {"current_schema", "current_schema", sqltype.Name},
}

func (b *binder) valueFunction(n *ast.SQLValueFunction) (ir.Expr, error) {
	v := valueFunctions[n.Op]
	overloads := builtin.Functions(v.function)
	t := v.result
	switch n.Op {
	case ast.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N, ast.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N,
		ast.SQLValueFunctionOp_SVFOP_CURRENT_TIME_N, ast.SQLValueFunctionOp_SVFOP_LOCALTIME_N:
		precision, err := b.timePrecision(t, int(n.Typmod))
		if err != nil {
			return nil, b.errorAt(n.Location, err)
		}
		t = t.WithMod(precision)
	}
	return b.coerce(&ir.Call{Func: overloads[0], T: overloads[0].Result}, t, builtin.Explicit)
}
