package builtin

import (
	"hash/fnv"
	"slices"
	"strings"
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// routine is a function, built in or not, as regproc sees it.
type routine struct {
	id           sqltype.OID
	schema, name string
	args         []sqltype.Type
}

// FunctionOID returns the OID of a built-in function. It follows from the signature, so
// that it is the same in every version, and lies far above those of users' objects.
func FunctionOID(f *ir.Func) sqltype.OID {
	const first, mask = 0x6000_0000, 0x1fff_ffff
	h := fnv.New32a()
	h.Write([]byte(f.Name))
	for _, arg := range f.Args {
		h.Write([]byte("," + arg.Name))
	}
	return sqltype.OID(first | h.Sum32()&mask)
}

var functionsByOID struct {
	sync.Once
	all map[sqltype.OID]*ir.Func
}

func builtinByOID(id sqltype.OID) *ir.Func {
	functionsByOID.Do(func() {
		functionsByOID.all = map[sqltype.OID]*ir.Func{}
		for _, overloads := range builtins().functions {
			for _, f := range overloads {
				functionsByOID.all[FunctionOID(f)] = f
			}
		}
	})
	return functionsByOID.all[id]
}

const systemSchema = "pg_catalog"

func (n Names) builtinRoutine(f *ir.Func) routine {
	r := routine{FunctionOID(f), systemSchema, f.Name, f.Args}
	if f.Extension != "" && n.Catalog.Extension(f.Extension) != nil {
		r.schema = n.Catalog.NamespaceByID(n.Catalog.Extension(f.Extension).Namespace).Name
	}
	return r
}

// finds reports whether a name with some schema, or with none, reaches a built-in function or operator.
func (n Names) finds(f *ir.Func, schema string) bool {
	if f.Extension != "" {
		return n.Catalog.FindsExtension(f.Extension, schema)
	}
	return schema == "" || schema == systemSchema
}

func (n Names) userRoutine(f *catalog.Function) routine {
	r := routine{id: f.OID, name: f.Name}
	if schema := n.Catalog.NamespaceByID(f.Namespace); schema != nil {
		r.schema = schema.Name
	}
	for _, p := range f.Inputs() {
		r.args = append(r.args, p.Type)
	}
	return r
}

func (n Names) routineByID(id sqltype.OID) (routine, bool) {
	if f := n.Catalog.FunctionByID(id); f != nil {
		return n.userRoutine(f), true
	}
	if f := builtinByOID(id); f != nil {
		return n.builtinRoutine(f), true
	}
	return routine{}, false
}

// routines returns the overloads that a name finds, the built-in ones first.
func (n Names) routines(name catalog.Name) (found []routine) {
	for _, f := range Functions(name.Name) {
		if n.finds(f, name.Schema) {
			found = append(found, n.builtinRoutine(f))
		}
	}
	for _, f := range n.Catalog.Functions(name) {
		found = append(found, n.userRoutine(f))
	}
	return found
}

func sameID(a, b sqltype.Type) bool { return a.ID() == b.ID() }

// withArgs finds the first overload that takes exactly some types.
func withArgs(overloads []routine, args []sqltype.Type) (routine, bool) {
	for _, r := range overloads {
		if slices.EqualFunc(r.args, args, sameID) {
			return r, true
		}
	}
	return routine{}, false
}

func (r routine) spell(visible bool) string {
	if visible {
		return QuoteIdent(r.name)
	}
	return quoteName(catalog.Name{Schema: r.schema, Name: r.name})
}

func (n Names) functionName(id sqltype.OID) (string, bool) {
	r, ok := n.routineByID(id)
	overloads := n.routines(catalog.Name{Name: r.name})
	return r.spell(len(overloads) == 1 && overloads[0].id == id), ok
}

func (n Names) signatureName(id sqltype.OID) (string, bool) {
	r, ok := n.routineByID(id)
	first, _ := withArgs(n.routines(catalog.Name{Name: r.name}), r.args)
	args := make([]string, len(r.args))
	for i, t := range r.args {
		args[i] = SpellType(n.Catalog, unmodified(t))
	}
	return r.spell(first.id == id) + "(" + strings.Join(args, ",") + ")", ok
}

func errNoFunction(text string) error {
	return pgerr.New(pgerr.UndefinedFunction, `function "%s" does not exist`, text)
}

func (n Names) lookupFunction(text string) (sqltype.OID, error) {
	name, err := qualifiedName(n.Catalog, text, "qualified")
	if err != nil {
		return 0, err
	}
	switch overloads := n.routines(name); len(overloads) {
	case 0:
		return 0, errNoFunction(text)
	case 1:
		return overloads[0].id, nil
	}
	return 0, pgerr.New(pgerr.AmbiguousFunction, `more than one function named "%s"`, text)
}

// splitSignature takes a name with a list of types apart.
func (n Names) splitSignature(text string) (name catalog.Name, types []string, err error) {
	head, list, opened := cutOutside(text, '(')
	list, closed := strings.CutSuffix(strings.TrimRight(list, chars.Spaces), ")")
	switch name, err = qualifiedName(n.Catalog, head, "qualified"); {
	case !opened:
		return name, nil, pgerr.New(pgerr.InvalidTextRepresentation, "expected a left parenthesis")
	case err != nil:
		return name, nil, err
	case !closed:
		return name, nil, pgerr.New(pgerr.InvalidTextRepresentation, "expected a right parenthesis")
	}
	for more := strings.Trim(list, chars.Spaces) != ""; more; {
		var spelling string
		if spelling, list, more = cutOutside(list, ','); strings.Trim(spelling, chars.Spaces) == "" && !more {
			return name, nil, pgerr.New(pgerr.InvalidTextRepresentation, "expected a type name")
		}
		types = append(types, spelling)
	}
	return name, types, nil
}

func (n Names) typesNamed(spellings []string) (types []sqltype.Type, _ error) {
	for _, spelling := range spellings {
		t, err := n.TypeNamed(n.Ctx, spelling)
		if err != nil {
			return nil, err
		}
		types = append(types, t)
	}
	return types, nil
}

func (n Names) lookupSignature(text string) (sqltype.OID, error) {
	name, spellings, err := n.splitSignature(text)
	if err != nil {
		return 0, err
	}
	args, err := n.typesNamed(spellings)
	if err != nil {
		return 0, err
	}
	if r, ok := withArgs(n.routines(name), args); ok {
		return r.id, nil
	}
	return 0, errNoFunction(text)
}

// cutOutside is strings.Cut for a separator that is in neither quotes nor parentheses.
func cutOutside(text string, separator byte) (before, after string, found bool) {
	quoted, depth := false, 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == separator && depth == 0:
			return text[:i], text[i+1:], true
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return text, "", false
}
