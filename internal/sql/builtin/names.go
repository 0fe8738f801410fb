package builtin

import (
	"context"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// QuoteIdent spells a name so that SQL reads it back unchanged, with quotes
// only if it needs them.
func QuoteIdent(name string) string {
	plain := name != "" && !chars.IsDigit(name[0])
	for i := 0; plain && i < len(name); i++ {
		plain = chars.IsLower(name[i]) || chars.IsDigit(name[i]) || name[i] == '_'
	}
	if plain && !keywords()[name] {
		return name
	}
	return chars.QuoteName(name)
}

// RelationName returns the text form of a regclass.
func RelationName(r catalog.Resolver, id catalog.OID) string {
	name, ok := r.VisibleName(id)
	if !ok {
		return numberName(id)
	}
	return quoteName(name)
}

func quoteName(name catalog.Name) string {
	if name.Schema == "" {
		return QuoteIdent(name.Name)
	}
	return QuoteIdent(name.Schema) + "." + QuoteIdent(name.Name)
}

func numberName(id sqltype.OID) string {
	if id == 0 {
		return "-"
	}
	return strconv.FormatUint(uint64(id), 10)
}

// isNumberName reports whether text is what numberName writes.
func isNumberName(text string) bool {
	return text == "-" || text != "" && strings.Trim(text, "0123456789") == ""
}

func parseNumberName(text string) (sqltype.OID, error) {
	if text == "-" {
		return 0, nil
	}
	v, err := datum.Parse(datum.DefaultStyle(), tOid, text)
	if err != nil {
		return 0, err
	}
	return sqltype.OID(v.Words[0]), nil
}

// lookupRelation reads the text form of a regclass: a name, perhaps qualified,
// or a number.
func lookupRelation(ctx context.Context, r catalog.Resolver, text string) (catalog.OID, error) {
	if isNumberName(text) {
		return parseNumberName(text)
	}
	rel, err := relationNamed(ctx, r, text)
	if err != nil {
		return 0, err
	}
	return rel.OID, nil
}

var errNameSyntax = pgerr.New(pgerr.InvalidName, "invalid name syntax")

// qualifiedName reads the name of an object in a schema. kind is for messages.
func qualifiedName(r catalog.Resolver, text, kind string) (name catalog.Name, _ error) {
	parts, ok := datum.SplitNames(text, ".")
	if !ok {
		return name, errNameSyntax
	}
	switch name.Name = parts[len(parts)-1]; len(parts) {
	case 1:
	case 2:
		name.Schema = parts[0]
	case 3:
		if d := r.Database(); d == nil || d.Name != parts[0] {
			return name, pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s"`, strings.Join(parts, "."))
		}
		name.Schema = parts[1]
	default:
		return name, pgerr.New(pgerr.SyntaxError, "improper %s name (too many dotted names): %s", kind, strings.Join(parts, "."))
	}
	return name, catalog.CheckQualifier(r, name)
}

// ParseRelationName reads the name of a relation as regclass does.
func ParseRelationName(r catalog.Resolver, text string) (catalog.Name, error) {
	return qualifiedName(r, text, "relation")
}

func relationNamed(ctx context.Context, r catalog.Resolver, text string) (*catalog.Relation, error) {
	name, err := ParseRelationName(r, text)
	if err != nil {
		return nil, err
	}
	// Naming a table must not wait for it: that is how to ask who has locked it.
	rel, err := r.Relation(ctx, name, lock.None)
	if rel == nil && err == nil {
		return nil, catalog.ErrNoRelation(name)
	}
	return rel, err
}
