package builtin

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// This file names the objects that users cannot create: operators and collations.

// operators returns the overloads that a name finds.
func (n Names) operators(name catalog.Name) []*ir.Func {
	return slices.DeleteFunc(slices.Clone(Operators(name.Name)), func(o *ir.Func) bool { return !n.finds(o, name.Schema) })
}

func (n Names) spellOperator(o *ir.Func, visible bool) string {
	if visible {
		return o.Name
	}
	return QuoteIdent(n.builtinRoutine(o).schema) + "." + o.Name
}

func (n Names) operatorName(id sqltype.OID) (string, bool) {
	o := OperatorByOID(id)
	if o == nil {
		return "0", id == 0
	}
	return n.spellOperator(o, slices.Equal(n.operators(catalog.Name{Name: o.Name}), []*ir.Func{o})), true
}

func (n Names) operatorSignature(id sqltype.OID) (string, bool) {
	o := OperatorByOID(id)
	if o == nil {
		return "0", id == 0
	}
	left := "NONE"
	if len(o.Args) == 2 {
		left = SpellType(n.Catalog, o.Args[0])
	}
	visible := slices.Contains(n.operators(catalog.Name{Name: o.Name}), o)
	return n.spellOperator(o, visible) + "(" + left + "," + SpellType(n.Catalog, o.Args[len(o.Args)-1]) + ")", true
}

func errNoOperator(text string) error {
	return pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", text)
}

func (n Names) lookupOperator(text string) (sqltype.OID, error) {
	name, err := qualifiedName(n.Catalog, text, "qualified")
	switch found := n.operators(name); {
	case err != nil:
		return 0, err
	case len(found) == 0:
		return 0, errNoOperator(text)
	case len(found) > 1:
		return 0, pgerr.New(pgerr.AmbiguousFunction, "more than one operator named %s", text)
	default:
		return FunctionOID(found[0]), nil
	}
}

func (n Names) lookupOperatorSignature(text string) (sqltype.OID, error) {
	name, spellings, err := n.splitSignature(text)
	switch {
	case err != nil:
		return 0, err
	case len(spellings) == 1:
		return 0, pgerr.New(pgerr.UndefinedParameter, "missing argument").WithHint("Use NONE to denote the missing argument of a unary operator.")
	case len(spellings) != 2:
		return 0, pgerr.New(pgerr.TooManyArguments, "too many arguments").WithHint("Provide two argument types for operator.")
	case strings.EqualFold(strings.Trim(spellings[0], chars.Spaces), "none"):
		spellings = spellings[1:]
	}
	args, err := n.typesNamed(spellings)
	if err != nil {
		return 0, err
	}
	for _, o := range n.operators(name) {
		if slices.EqualFunc(o.Args, args, sameID) {
			return FunctionOID(o), nil
		}
	}
	return 0, errNoOperator(text)
}

func (Names) collationName(id sqltype.OID) (string, bool) {
	for _, c := range collation.All() {
		if c.OID == id {
			return QuoteIdent(c.Name), true
		}
	}
	return "", false
}

func (n Names) lookupCollation(text string) (sqltype.OID, error) {
	name, err := qualifiedName(n.Catalog, text, "qualified")
	if err != nil {
		return 0, err
	}
	for _, c := range collation.All() {
		if c.Name == name.Name && (name.Schema == "" || name.Schema == systemSchema) {
			return c.OID, nil
		}
	}
	return 0, pgerr.New(pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, name)
}

// textSearchNaming is that of regconfig and regdictionary, which have nothing to name.
var textSearchNaming = naming{
	func(Names, sqltype.OID) (string, bool) { return "", false },
	func(Names, string) (sqltype.OID, error) { return 0, pgerr.Unsupported("full-text search") },
}
