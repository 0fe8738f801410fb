package builtin

import (
	"context"
	"math"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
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
	parts, ok := datum.SplitNames(text, ".")
	if !ok || len(parts) != 1 {
		return 0, errNameSyntax
	}
	if r := n.Catalog.Roles().ByName(parts[0]); r != nil {
		return r.OID, nil
	}
	return 0, catalog.ErrNoRole(parts[0])
}
