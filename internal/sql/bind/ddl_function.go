package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

const (
	maxFunctionParams = 100
	defaultCost       = 100
	defaultSetRows    = 1000
)

func errDefinition(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...)
}

func (b *binder) createFunction(n *ast.CreateFunctionStmt) (ir.Statement, error) {
	name, err := b.objectName(n.Funcname, "qualified")
	if err != nil {
		return nil, err
	}
	f := &catalog.Function{Name: name.Name, Procedure: n.IsProcedure, Volatility: catalog.Volatile, Cost: defaultCost}
	if f.ReturnsSet = n.ReturnType.GetSetof(); f.ReturnsSet {
		f.Rows = defaultSetRows
	}
	s := &ir.CreateRoutine{Schema: name.Schema, Function: f, Replace: n.Replace}
	options, err := b.distinctOptions(n.Options)
	if err != nil {
		return nil, err
	}
	if s.Attributes, err = routineAttributes(n.Options); err != nil {
		return nil, err
	}
	if language := options["language"]; language != nil {
		if f.Language, err = languageNamed(definitionText(language)); err != nil {
			return nil, err
		}
	} else if n.SqlBody == nil {
		return nil, errDefinition("no language specified")
	}
	for _, p := range n.Parameters {
		if err := b.defineParam(f, p.GetFunctionParameter()); err != nil {
			return nil, err
		}
	}
	if f.Result, err = b.functionResult(f, n.ReturnType); err != nil {
		return nil, err
	}
	if err := checkSignature(f); err != nil {
		return nil, err
	}
	switch source := options["as"].GetList().GetItems(); {
	case source == nil && n.SqlBody == nil:
		err = errDefinition("no function body specified")
	case source != nil && n.SqlBody != nil:
		err = errDefinition("duplicate function body specified")
	case len(source) > 1:
		err = errDefinition(`only one AS item needed for language "%s"`, f.Language)
	case source != nil:
		f.Body = source[0].GetString_().GetSval()
	default:
		err = b.unquotedBody(f, n.SqlBody)
	}
	slices.Sort(f.Uses)
	f.Uses = slices.Compact(f.Uses)
	return s, err
}

func (b *binder) alterFunction(n *ast.AlterFunctionStmt) (_ ir.Statement, err error) {
	s := new(ir.AlterRoutine)
	name := objectSyntax{class: n.Objtype, node: &ast.Node{Node: &ast.Node_ObjectWithArgs{ObjectWithArgs: n.Func}}}
	if s.Target, err = b.object("ALTER %s", name); err != nil {
		return nil, err
	}
	if _, err := b.distinctOptions(n.Actions); err != nil {
		return nil, err
	}
	s.Attributes, err = routineAttributes(n.Actions)
	return s, err
}

// distinctOptions returns options by name. Only SET may come more than once.
func (b *binder) distinctOptions(nodes []*ast.Node) (map[string]*ast.Node, error) {
	options := map[string]*ast.Node{}
	for _, node := range nodes {
		def := node.GetDefElem()
		if _, repeated := options[def.Defname]; repeated && def.Defname != "set" {
			return nil, b.failAt(def.Location, pgerr.SyntaxError, "conflicting or redundant options")
		}
		options[def.Defname] = def.Arg
	}
	return options, nil
}

var (
	volatilities = map[string]catalog.Volatility{"immutable": catalog.Immutable, "stable": catalog.Stable, "volatile": catalog.Volatile}
	parallelisms = map[string]catalog.Parallelism{"unsafe": catalog.ParallelUnsafe, "restricted": catalog.ParallelRestricted, "safe": catalog.ParallelSafe}
)

func routineAttributes(options []*ast.Node) (a ir.RoutineAttributes, err error) {
	for i := 0; i < len(options) && err == nil; i++ {
		switch def := options[i].GetDefElem(); def.Defname {
		case "as", "language":
		case "set":
			var set ir.Statement
			set, err = controlSet(def.Arg.GetVariableSetStmt())
			a.Settings = append(a.Settings, set)
		default:
			err = setAttribute(&a, def.Defname, definitionText(def.Arg))
		}
	}
	return a, err
}

func setAttribute(a *ir.RoutineAttributes, name, value string) error {
	switch name {
	case "volatility":
		a.Volatility = new(volatilities[value])
	case "strict":
		a.Strict = new(value == "true")
	case "security":
		a.SecurityDefiner = new(value == "true")
	case "leakproof":
		a.Leakproof = new(value == "true")
	case "parallel":
		parallel, ok := parallelisms[value]
		if !ok {
			return pgerr.New(pgerr.SyntaxError, `parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`)
		}
		a.Parallel = &parallel
	case "cost", "rows":
		x, _ := strconv.ParseFloat(value, 64)
		if x <= 0 {
			return pgerr.New(pgerr.InvalidParameterValue, "%s must be positive", strings.ToUpper(name))
		}
		if name == "cost" {
			a.Cost = &x
		} else {
			a.Rows = &x
		}
	default:
		return pgerr.Unsupported("the function attribute %s", strings.ToUpper(name))
	}
	return nil
}

func languageNamed(name string) (catalog.Language, error) {
	switch name {
	case "sql":
		return catalog.SQL, nil
	case "plpgsql":
		return catalog.PLpgSQL, nil
	case "c", "internal":
		return 0, pgerr.Unsupported(`language "%s"`, name)
	}
	return 0, pgerr.New(pgerr.UndefinedObject, `language "%s" does not exist`, name)
}

var paramModes = map[ast.FunctionParameterMode]catalog.ParamMode{
	ast.FunctionParameterMode_FUNC_PARAM_OUT:      catalog.Out,
	ast.FunctionParameterMode_FUNC_PARAM_INOUT:    catalog.InOut,
	ast.FunctionParameterMode_FUNC_PARAM_VARIADIC: catalog.Variadic,
	ast.FunctionParameterMode_FUNC_PARAM_TABLE:    catalog.TableColumn,
}

func (b *binder) defineParam(f *catalog.Function, n *ast.FunctionParameter) (err error) {
	p := catalog.Param{Name: n.Name, Mode: paramModes[n.Mode]}
	if p.Type, err = b.signatureType(n.ArgType); err != nil {
		return err
	}
	if len(f.Params) == maxFunctionParams {
		return pgerr.New(pgerr.TooManyArguments, "functions cannot have more than %d arguments", maxFunctionParams)
	}
	if err := checkParam(f, p, n); err != nil {
		return b.errorAt(n.Location, err)
	}
	if n.Defexpr != nil {
		e, err := b.paramDefault(n.Defexpr, p.Type)
		if err != nil {
			return err
		}
		p.Default, f.Uses = deparse.Assigned(e), append(f.Uses, deparse.ExprDependencies(e)...)
	}
	f.Params = append(f.Params, p)
	return nil
}

// checkParam checks a parameter against those before it.
func checkParam(f *catalog.Function, p catalog.Param, n *ast.FunctionParameter) *pgerr.Error {
	afterDefault := slices.ContainsFunc(f.Params, func(q catalog.Param) bool { return q.Default != "" })
	// An input and an output may share a name in SQL, where only inputs are variables.
	clashes := func(q catalog.Param) bool {
		return q.Name == p.Name && (q.IsInput() && p.IsInput() || q.IsOutput() && p.IsOutput() || f.Language == catalog.PLpgSQL)
	}
	switch {
	case n.ArgType.GetSetof():
		return errDefinition("%ss cannot accept set arguments", f.Kind())
	case f.Variadic() && (p.IsInput() || f.Procedure):
		return errDefinition("VARIADIC parameter must be the last input parameter")
	case p.Mode == catalog.Variadic && !isArray(p.Type) && p.Type != systype.AnyArray && p.Type != systype.AnyCompatibleArray:
		return errDefinition("VARIADIC parameter must be an array")
	case p.Name != "" && slices.ContainsFunc(f.Params, clashes):
		return errDefinition(`parameter name "%s" used more than once`, p.Name)
	case n.Defexpr != nil && !p.IsInput():
		return errDefinition("only input parameters can have default values")
	case n.Defexpr == nil && afterDefault && p.IsInput():
		return errDefinition("input parameters after one with a default value must also have defaults")
	case n.Defexpr == nil && afterDefault && f.Procedure:
		return errDefinition("procedure OUT parameters cannot appear after one with a default value")
	}
	return nil
}

// signatureType resolves the type of a parameter or a result, which keeps no modifier.
func (b *binder) signatureType(n *ast.TypeName) (t sqltype.Type, err error) {
	t, err = b.typeName(n)
	t.Collation = 0
	return unmodified(t), err
}

func (b *binder) paramDefault(node *ast.Node, t sqltype.Type) (ir.Expr, error) {
	x, err := b.defaultClause(node)
	switch {
	case err != nil:
		return nil, err
	case IsPolymorphic(t):
		return x.Expr, nil
	case !canCoerce(x.Type(), t, builtin.Assignment):
		return nil, pgerr.New(pgerr.DatatypeMismatch, "argument of DEFAULT must be type %s, not type %s", t, x.Type().SQLName)
	}
	return b.convert(x, t, builtin.Assignment)
}

// functionResult returns the declared result, which must be what the outputs imply.
func (b *binder) functionResult(f *catalog.Function, n *ast.TypeName) (implied sqltype.Type, err error) {
	switch outputs := f.Outputs(); {
	case f.ReturnsOutputRow():
		implied = systype.Record
	case len(outputs) == 1:
		implied = outputs[0].Type
	case f.Procedure:
		implied = systype.Void
	case n == nil:
		return implied, errDefinition("function result type must be specified")
	}
	if n == nil {
		return implied, nil
	}
	t, err := b.signatureType(n)
	if err == nil && implied.Base != nil && t.ID() != implied.ID() {
		err = errDefinition("function result type must be %s because of OUT parameters", implied)
	}
	return t, err
}

// checkSignature refuses the pseudo-types that a language or a call cannot deal with.
func checkSignature(f *catalog.Function) error {
	code, language := pgerr.InvalidFunctionDefinition, "SQL"
	if f.Language == catalog.PLpgSQL {
		code, language = pgerr.FeatureNotSupported, "PL/pgSQL"
	}
	allowed := func(t sqltype.Type) bool { return !isPseudoType(t) || IsPolymorphic(t) }
	for _, p := range append(slices.Clone(f.Params), catalog.Param{Mode: catalog.Out, Type: f.Result}) {
		for _, family := range []func(sqltype.Type) bool{inElementFamily, inCompatibleFamily} {
			if family(p.Type) && !slices.ContainsFunc(f.Inputs(), func(q catalog.Param) bool { return family(q.Type) }) {
				return errDefinition("cannot determine result data type").
					WithDetail("A result of type %s requires at least one input of a related polymorphic type.", p.Type)
			}
		}
		switch t := p.Type; {
		case allowed(t), t.IsRow() && (!p.IsInput() || f.Language == catalog.PLpgSQL):
		case p.IsInput():
			return pgerr.New(code, "%s functions cannot have arguments of type %s", language, t)
		case t != f.Result || t != systype.Void && (t != systype.Trigger || f.Language == catalog.SQL):
			return pgerr.New(code, "%s functions cannot return type %s", language, t)
		case t == systype.Trigger && len(f.Params) > 0:
			return errDefinition("trigger functions cannot have declared arguments").
				WithHint("The arguments of the trigger can be accessed through TG_NARGS and TG_ARGV instead.")
		}
	}
	return nil
}
