package builtin

import (
	"context"
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Names reads and writes the text forms of regclass and its relatives. It uses the
// catalog, and so belongs to the session's goroutine.
type Names struct {
	Ctx     context.Context
	Catalog catalog.Resolver
	// TypeNamed reads a type as SQL spells it.
	TypeNamed func(ctx context.Context, text string) (sqltype.Type, error)
}

func namesOf(c *ir.Context) Names {
	n := Names{Ctx: c.Ctx, Catalog: c.Catalog}
	if c.Types != nil {
		n.TypeNamed = c.Types.TypeNamed
	}
	return n
}

// naming is the two directions for one type. Numbers are dealt with before either.
type naming struct {
	name   func(n Names, id sqltype.OID) (string, bool)
	lookup func(n Names, text string) (sqltype.OID, error)
}

func namingOf(t sqltype.Type) (naming, bool) {
	switch t.Base {
	case systype.Regclass.Base:
		return naming{
			func(n Names, id sqltype.OID) (string, bool) { return RelationName(n.Catalog, id), true },
			func(n Names, text string) (sqltype.OID, error) { return lookupRelation(n.Ctx, n.Catalog, text) },
		}, true
	case systype.Regnamespace.Base:
		return naming{
			func(n Names, id sqltype.OID) (string, bool) { return SchemaName(n.Catalog, id), true },
			func(n Names, text string) (sqltype.OID, error) { return lookupSchema(n.Catalog, text) },
		}, true
	case systype.Regtype.Base:
		return naming{Names.typeName, Names.lookupType}, true
	case systype.Regproc.Base:
		return naming{Names.functionName, Names.lookupFunction}, true
	case systype.Regprocedure.Base:
		return naming{Names.signatureName, Names.lookupSignature}, true
	case systype.Regrole.Base:
		return naming{Names.roleName, Names.lookupRole}, true
	case systype.Regoper.Base:
		return naming{Names.operatorName, Names.lookupOperator}, true
	case systype.Regoperator.Base:
		return naming{Names.operatorSignature, Names.lookupOperatorSignature}, true
	case systype.Regcollation.Base:
		return naming{Names.collationName, Names.lookupCollation}, true
	case systype.Regconfig.Base, systype.Regdictionary.Base:
		return textSearchNaming, true
	}
	return naming{}, false
}

func (m naming) read(n Names, text string) (sqltype.OID, error) {
	if isNumberName(text) {
		return parseNumberName(text)
	}
	return m.lookup(n, text)
}

// TextParser is datum.TextParser with names, inside arrays and rows too.
func (n Names) TextParser(t sqltype.Type) datum.Parser {
	return datum.Forms{Parser: func(t sqltype.Type) datum.Parser {
		if t.Is(systype.ACLItem) {
			return n.aclItemParser()
		}
		m, ok := namingOf(t)
		if !ok {
			return nil
		}
		return func(_ *datum.Style, text []byte, v *vector.Vector, i int) error {
			id, err := m.read(n, string(text))
			v.Words[i] = int64(id)
			return err
		}
	}}.TextParser(t)
}

// TextPrinter is datum.TextPrinter with names, inside arrays and rows too.
func (n Names) TextPrinter(t sqltype.Type) datum.Printer {
	return datum.Forms{Printer: func(t sqltype.Type) datum.Printer {
		if t.Is(systype.ACLItem) {
			return n.aclItemPrinter()
		}
		m, ok := namingOf(t)
		if !ok {
			return nil
		}
		return func(_ *datum.Style, dst []byte, v *vector.Vector, i int) []byte {
			id := sqltype.OID(v.Words[i])
			if name, ok := m.name(n, id); ok {
				return append(dst, name...)
			}
			return append(dst, numberName(id)...)
		}
	}}.TextPrinter(t)
}

func (n Names) typeName(id sqltype.OID) (string, bool) {
	t, ok := n.Catalog.TypeByID(id)
	if !ok {
		return "", false
	}
	return SpellType(n.Catalog, unmodified(t)), true
}

// unmodified drops the modifier of a type, unless that is part of its domain.
func unmodified(t sqltype.Type) sqltype.Type {
	if t.Domain == nil {
		t.Mod = sqltype.NoMod
	}
	return t
}

// SpellType is t.String, qualified if the search path does not find the type.
func SpellType(r catalog.Resolver, t sqltype.Type) string {
	switch {
	case t.Domain != nil:
	case t.Is(tInterval):
		return t.SQLName + IntervalModifier(t)
	case t.Category == sqltype.Array && !systype.IsVector(t):
		return SpellType(r, t.Elem()) + "[]"
	case t.IsBuiltin() && !t.Is(tCitext):
		return t.String()
	}
	if name, ok := r.VisibleTypeName(t.ID()); ok {
		return quoteName(name)
	}
	return t.String()
}

// intervalUnits has the bit of each field in the upper half of an interval's modifier.
var intervalUnits = [...]struct {
	name string
	bit  int
}{{"year", 2}, {"month", 1}, {"day", 3}, {"hour", 10}, {"minute", 11}, {"second", 12}}

// IntervalModifier returns what follows the first word in a type such as interval day
// to second(2).
func IntervalModifier(t sqltype.Type) (text string) {
	var fields []string
	for _, unit := range intervalUnits {
		if t.Mod>>(16+unit.bit)&1 != 0 {
			fields = append(fields, unit.name)
		}
	}
	if n := len(fields); n == 1 {
		text = " " + fields[0]
	} else if n > 1 && n < len(intervalUnits) {
		text = " " + fields[0] + " to " + fields[n-1]
	}
	if precision := uint16(t.Mod); precision != math.MaxUint16 {
		text += "(" + strconv.Itoa(int(precision)) + ")"
	}
	return text
}

func (n Names) lookupType(text string) (sqltype.OID, error) {
	t, err := n.TypeNamed(n.Ctx, text)
	if err != nil {
		return 0, err
	}
	return t.ID(), nil
}

func (n Names) roleName(id sqltype.OID) (string, bool) {
	name := n.Catalog.Roles().Name(id)
	return QuoteIdent(name), name != ""
}

func (n Names) lookupRole(text string) (sqltype.OID, error) {
	parts, ok := splitName(text)
	if !ok || len(parts) != 1 {
		return 0, errNameSyntax
	}
	if r := n.Catalog.Roles().ByName(parts[0]); r != nil {
		return r.OID, nil
	}
	return 0, catalog.ErrNoRole(parts[0])
}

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
