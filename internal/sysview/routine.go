package sysview

import (
	"slices"
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// routine is a user's function, or a built-in one described like it.
type routine struct {
	*catalog.Function
	builtin *ir.Func
}

func builtinRoutine(f *ir.Func) routine {
	r := routine{&catalog.Function{
		OID: builtin.FunctionOID(f), Namespace: catalog.SystemSchema, Name: f.Name, Params: slices.Clone(f.Params), Result: f.Result,
		ReturnsSet: f.Generator != nil, Volatility: f.Volatility, Strict: !f.TakesNulls && f.Accumulator == nil, Body: f.Name,
		Parallel: choose(f.Serial, catalog.ParallelRestricted, catalog.ParallelSafe), Cost: 1, Rows: choose[float64](f.Generator != nil, 1000, 0),
	}, f}
	if f.Params == nil {
		r.Params = each(f.Args, func(t sqltype.Type) catalog.Param { return catalog.Param{Type: t} })
	}
	if f.Variadic {
		last := &r.Params[len(r.Params)-1]
		if last.Mode = catalog.Variadic; last.Type.Array != nil {
			last.Type = last.Type.ArrayOf()
		}
	}
	for _, field := range f.Result.Fields {
		r.Params = append(r.Params, catalog.Param{Name: field.Name, Mode: catalog.Out, Type: field.Type})
	}
	return r
}

var builtinRoutines = sync.OnceValue(func() (all []routine) {
	for _, name := range builtin.FunctionNames() {
		all = append(all, each(builtin.Functions(name), builtinRoutine)...)
	}
	return all
})

var extensionRoutines = sync.OnceValue(func() []routine {
	return slices.DeleteFunc(slices.Clone(builtinRoutines()), func(r routine) bool { return r.builtin.Extension == "" })
})

// placed returns a built-in function as it lies in this database, if it does.
func (s *Source) placed(r routine) (routine, bool) {
	if r.builtin.Extension == "" {
		return r, true
	}
	e := s.Catalog.Extension(r.builtin.Extension)
	if e == nil {
		return r, false
	}
	r.Function = new(*r.Function)
	r.Namespace = e.Namespace
	return r, true
}

func routines(s *Source, objects []catalog.Object) (rows []routine) {
	for _, r := range builtinRoutines() {
		if r, ok := s.placed(r); ok {
			rows = append(rows, r)
		}
	}
	for _, f := range ofType[*catalog.Function](s, objects) {
		rows = append(rows, routine{Function: f})
	}
	return rows
}

// routine finds one by its id.
func (s *Source) routine(id catalog.OID) (routine, bool) {
	if f := builtin.FunctionByOID(id); f != nil {
		return s.placed(builtinRoutine(f))
	}
	f := s.Catalog.FunctionByID(id)
	return routine{Function: f}, f != nil
}

func (r routine) kind() byte {
	switch {
	case r.builtin == nil:
		return choose[byte](r.Procedure, 'p', 'f')
	case r.builtin.Accumulator != nil:
		return 'a'
	case r.builtin.Window != ir.NoWindowFunc:
		return 'w'
	}
	return 'f'
}

// source returns the body of a function, or nothing if it is kept in bound form.
func (r routine) source() string { return choose(r.Canonical, "", r.Body) }

type language struct {
	id   catalog.OID
	name string
}

// PL/pgSQL has the id of its extension.
var (
	internalLanguage = language{12, "internal"}
	sqlLanguage      = language{catalog.SQL.ID(), "sql"}
	plpgsqlLanguage  = language{catalog.PLpgSQLExtension, "plpgsql"}
)

func (r routine) language() language {
	return choose(r.builtin != nil || catalog.IsBarge(r.OID), internalLanguage, choose(r.Language == catalog.SQL, sqlLanguage, plpgsqlLanguage))
}

func paramType(p catalog.Param) catalog.OID { return p.Type.ID() }

func hasDefault(p catalog.Param) bool { return p.Default != "" }

// params returns all parameters if any passes a test, and otherwise none.
func (r routine) params(test func(catalog.Param) bool) []catalog.Param {
	return choose(slices.ContainsFunc(r.Params, test), r.Params, nil)
}

func defineRoutines() {
	hasMode := func(p catalog.Param) bool { return p.Mode != catalog.In }
	define(view[routine]{oid: routineCatalog, name: "pg_proc", rows: routines, keys: []string{"oid", "proname"}, columns: []column[routine]{
		oid("oid", routine.ID),
		identifier("proname", func(_ *Source, r routine) string { return r.Name }),
		oid("pronamespace", func(r routine) catalog.OID { return r.Namespace }),
		ownerOf("proowner", routine.holding),
		oid("prolang", func(r routine) catalog.OID { return r.language().id }),
		fraction("procost", func(r routine) float64 { return r.Cost }),
		fraction("prorows", func(r routine) float64 { return r.Rows }),
		oid("provariadic", variadicElement),
		fixed[routine]("prosupport", systype.Regproc, "0"),
		letter("prokind", routine.kind),
		flag("prosecdef", func(r routine) bool { return r.SecurityDefiner }),
		flag("proleakproof", func(r routine) bool { return r.Leakproof }),
		flag("proisstrict", func(r routine) bool { return r.Strict }),
		flag("proretset", func(r routine) bool { return r.ReturnsSet }),
		letter("provolatile", func(r routine) byte { return "isv"[r.Volatility] }),
		letter("proparallel", func(r routine) byte { return "urs"[r.Parallel] }),
		number("pronargs", sqltype.Int2, func(r routine) int { return len(r.Inputs()) }),
		number("pronargdefaults", sqltype.Int2, func(r routine) (n int) {
			for _, p := range r.Params {
				n += choose(hasDefault(p), 1, 0)
			}
			return n
		}),
		oid("prorettype", func(r routine) catalog.OID { return r.Result.ID() }),
		numbers("proargtypes", systype.OidVector, func(r routine) []catalog.OID { return each(r.Inputs(), paramType) }),
		numbers("proallargtypes", oidArray, func(r routine) []catalog.OID { return each(r.params(hasMode), paramType) }),
		texts("proargmodes", systype.Char.ArrayOf(), func(r routine) []string {
			return each(r.params(hasMode), func(p catalog.Param) string { return "iobvt"[p.Mode : p.Mode+1] })
		}),
		texts("proargnames", systype.TextArray, func(r routine) []string {
			return each(r.params(func(p catalog.Param) bool { return p.Name != "" }), func(p catalog.Param) string { return p.Name })
		}),
		nodeTree("proargdefaults", func(r routine) string {
			return choose(r.params(hasDefault) != nil, tree{paramsTree, r.OID, 0}.String(), "")
		}),
		null[routine]("protrftypes", oidArray),
		cheap("prosrc", sqltype.Text, func(_ *Source, r routine, out *vector.Vector) { out.AppendString(r.source()) }),
		null[routine]("probin", sqltype.Text),
		nodeTree("prosqlbody", func(r routine) string { return choose(r.Canonical, r.Body, "") }),
		texts("proconfig", systype.TextArray, func(r routine) []string {
			return each(r.Settings, func(s catalog.Setting) string { return s.Name + "=" + s.Value })
		}),
		aclOf("proacl", routine.holding),
	}})
	define(view[language]{oid: languageCatalog, name: "pg_language", own: languages, columns: []column[language]{
		oid("oid", func(l language) catalog.OID { return l.id }),
		identifier("lanname", func(_ *Source, l language) string { return l.name }),
		ownerOf("lanowner", language.holding),
		flag("lanispl", func(l language) bool { return l == plpgsqlLanguage }),
		flag("lanpltrusted", func(l language) bool { return l != internalLanguage }),
		oid("lanplcallfoid", func(l language) catalog.OID { return supportIDs[l.name+"_call_handler"] }),
		noID[language]("laninline"), noID[language]("lanvalidator"),
		aclOf("lanacl", language.holding),
	}})
}

func languages(s *Source) []language {
	if s.Catalog.Extension(plpgsqlLanguage.name) == nil {
		return []language{internalLanguage, sqlLanguage}
	}
	return []language{internalLanguage, sqlLanguage, plpgsqlLanguage}
}

func variadicElement(r routine) catalog.OID {
	if !r.Variadic() {
		return 0
	}
	switch t := r.Inputs()[len(r.Inputs())-1].Type; {
	case t.Category == sqltype.Array:
		return t.Elem().ID()
	case t.Is(systype.AnyArray):
		return systype.AnyElement.OID
	case t.Is(systype.AnyCompatibleArray):
		return systype.AnyCompatible.OID
	default:
		return t.OID
	}
}
