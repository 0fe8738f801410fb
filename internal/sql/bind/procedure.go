package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
)

// procedureCatalog shows each procedure as a function that takes all its parameters,
// since CALL has an argument for the outputs too.
type procedureCatalog struct{ catalog.Resolver }

func (c procedureCatalog) Functions(name catalog.Name) []*catalog.Function {
	found := slices.Clone(c.Resolver.Functions(name))
	for i, procedure := range found {
		if !procedure.Procedure {
			continue
		}
		f := *procedure
		f.Procedure, f.Result, f.Params = false, procedure.Returns(), slices.Clone(f.Params)
		for j, p := range f.Params {
			if p.IsOutput() {
				f.Params[j].Mode = catalog.In
			}
		}
		found[i] = &f
	}
	return found
}

func (b *binder) callProcedure(n *ast.FuncCall) (ir.Statement, error) {
	b.scope.clause = clause{name: "CALL arguments", noSubquery: "CALL argument"}
	site, err := b.callSite(n)
	if err != nil {
		return nil, err
	}
	actual, signature := b.env.Catalog, site.signature()
	b.env.Catalog = procedureCatalog{actual}
	c, err := b.overload(site)
	b.env.Catalog = actual
	if err != nil {
		return nil, aboutProcedure(pgerr.From(err))
	}
	var procedure *catalog.Function
	if c.user != nil {
		procedure = actual.FunctionByID(c.user.OID)
	}
	if procedure == nil || !procedure.Procedure {
		return nil, b.errorAt(n.Location, pgerr.New(pgerr.WrongObjectType, "%s is not a procedure", signature).
			WithHint("To call a function, use SELECT."))
	}
	if err := b.checkPlainCall(site); err != nil {
		return nil, err
	}
	e, err := b.makeCall(site, c)
	if err != nil {
		return nil, err
	}
	b.functions = slices.DeleteFunc(b.functions, func(f *catalog.Function) bool { return f == c.user })
	s := &ir.CallProcedure{Procedure: procedure, Inputs: new(ir.Query), Result: e.Type()}
	for i, p := range procedure.Params {
		if p.IsInput() {
			s.Inputs.Targets = append(s.Inputs.Targets, b.newTarget(p.Name, e.(*ir.UserCall).Args[i]))
		}
		if p.IsOutput() {
			s.OutputArgs = append(s.OutputArgs, argumentFor(n, i, p.Name))
		}
	}
	return s, nil
}

// argumentFor returns the position in a call of the argument for a parameter, or -1.
func argumentFor(n *ast.FuncCall, position int, name string) int {
	if position < len(n.Args) && n.Args[position].GetNamedArgExpr() == nil {
		return position
	}
	return slices.IndexFunc(n.Args, func(arg *ast.Node) bool { return name != "" && arg.GetNamedArgExpr().GetName() == name })
}

// aboutProcedure rewords the failure to find a function.
func aboutProcedure(err *pgerr.Error) error {
	e := *err
	if rest, ok := strings.CutPrefix(e.Message, "function "); ok {
		e.Message, e.Hint = "procedure "+rest, strings.Replace(e.Hint, "function", "procedure", 1)
	}
	return &e
}

func (b *binder) do(n *ast.DoStmt) (ir.Statement, error) {
	options, err := b.distinctOptions(n.Args)
	if err != nil {
		return nil, err
	}
	if options["as"] == nil {
		return nil, pgerr.New(pgerr.SyntaxError, "no inline code specified")
	}
	if name := options["language"]; name != nil {
		if language, err := languageNamed(definitionText(name)); err != nil {
			return nil, err
		} else if language != catalog.PLpgSQL {
			return nil, pgerr.New(pgerr.FeatureNotSupported, `language "%s" does not support inline code execution`, language)
		}
	}
	if err := b.caller.Check(catalog.PLpgSQL, catalog.MayUse); err != nil {
		return nil, err
	}
	return &ir.Do{Block: &catalog.Function{
		Name: "inline_code_block", Language: catalog.PLpgSQL, Result: systype.Void, Volatility: catalog.Volatile, Body: definitionText(options["as"]),
	}}, nil
}
