package builtin

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

const spaces = " \t\n\r\f\v"

func isDigit(c byte) bool { return c-'0' < 10 }
func isLower(c byte) bool { return c-'a' < 26 }
func isUpper(c byte) bool { return c-'A' < 26 }
func isAlpha(c byte) bool { return isLower(c | 0x20) }
func isSpace(c byte) bool { return c == ' ' || c-'\t' < 5 }

// QuoteIdent spells a name so that SQL reads it back unchanged, with quotes
// only if it needs them.
func QuoteIdent(name string) string {
	plain := name != "" && !isDigit(name[0])
	for i := 0; plain && i < len(name); i++ {
		plain = isLower(name[i]) || isDigit(name[i]) || name[i] == '_'
	}
	if plain && !keywords()[name] {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// RelationName returns the text form of a regclass.
func RelationName(r catalog.Resolver, id catalog.OID) string {
	name, ok := r.VisibleName(id)
	switch {
	case !ok:
		return numberName(id)
	case name.Schema == "":
		return QuoteIdent(name.Name)
	}
	return QuoteIdent(name.Schema) + "." + QuoteIdent(name.Name)
}

// TypeName returns the text form of a regtype.
func TypeName(id sqltype.OID) string {
	if t, ok := sqltype.ByOID(id); ok {
		return t.SQLName
	}
	return numberName(id)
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

// LookupRelation reads the text form of a regclass: a name, perhaps qualified,
// or a number.
func LookupRelation(ctx context.Context, r catalog.Resolver, text string) (catalog.OID, error) {
	if isNumberName(text) {
		return parseNumberName(text)
	}
	rel, err := relationNamed(ctx, r, text)
	if err != nil {
		return 0, err
	}
	return rel.OID, nil
}

func relationNamed(ctx context.Context, r catalog.Resolver, text string) (*catalog.Relation, error) {
	parts, ok := splitName(text)
	if !ok {
		return nil, pgerr.New(pgerr.InvalidName, "invalid name syntax")
	}
	name := catalog.Name{Name: parts[len(parts)-1]}
	switch len(parts) {
	case 1:
	case 2:
		name.Schema = parts[0]
	case 3:
		return nil, pgerr.New(pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s"`, strings.Join(parts, "."))
	default:
		return nil, pgerr.New(pgerr.SyntaxError, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	}
	rel, err := r.Relation(ctx, name, lock.AccessShare)
	if rel == nil && err == nil {
		return nil, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, name)
	}
	return rel, err
}

// splitName takes a dotted name apart, folding what is not quoted.
func splitName(text string) (parts []string, ok bool) {
	for {
		var part string
		if part, text, ok = cutIdent(strings.TrimLeft(text, spaces)); !ok {
			return nil, false
		}
		parts = append(parts, string(datum.ClipName([]byte(part))))
		if text = strings.TrimLeft(text, spaces); text == "" {
			return parts, true
		}
		if text, ok = strings.CutPrefix(text, "."); !ok {
			return nil, false
		}
	}
}

func cutIdent(text string) (ident, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		end := strings.IndexAny(text+".", "."+spaces)
		return lowerString(text[:end]), text[end:], end > 0
	}
	for i := 1; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if i++; i == len(text) || text[i] != '"' {
			return strings.ReplaceAll(text[1:i-1], `""`, `"`), text[i:], true
		}
	}
	return "", "", false
}

func lowerString(s string) string {
	b := []byte(s)
	flipCase(b, 'A')
	return string(b)
}

// typeAliases has the spellings of SQL's grammar that are not a type's SQLName.
var typeAliases = [...]struct {
	t     sqltype.Type
	names []string
}{
	{tInt4, []string{"int"}},
	{tFloat8, []string{"float"}},
	{tNumeric, []string{"decimal", "dec"}},
	{tBpchar, []string{"char", "nchar", "national char", "national character"}},
	{tVarchar, []string{"char varying", "nchar varying", "national char varying", "national character varying"}},
}

// LookupType reads the text form of a regtype: a type as SQL spells it, whose
// modifier is dropped, or a number.
func LookupType(text string) (sqltype.OID, error) {
	if isNumberName(text) {
		return parseNumberName(text)
	}
	bare, modifier := text, ""
	if before, rest, ok := strings.Cut(text, "("); ok {
		if inside, after, ok := strings.Cut(rest, ")"); ok {
			bare, modifier = before+" "+after, strings.Trim(inside, spaces)
		}
	}
	spelling := strings.Join(strings.Fields(lowerString(bare)), " ")
	if precision, err := strconv.Atoi(modifier); spelling == "float" && err == nil && precision <= 24 {
		return tFloat4.OID, nil
	}
	if t, ok := typeBySpelling(spelling); ok {
		return t.OID, nil
	}
	parts, ok := splitName(bare)
	if !ok {
		return 0, pgerr.New(pgerr.SyntaxError, `invalid type name "%s"`, text)
	}
	name := parts[len(parts)-1]
	if len(parts) == 1 || len(parts) == 2 && parts[0] == "pg_catalog" {
		if t, ok := sqltype.ByName(name); ok {
			return t.OID, nil
		}
		if base := strings.TrimSuffix(name, "[]"); base != name || listed(unbuiltTypes, name) {
			return 0, pgerr.Unsupported("type %s", name)
		}
	}
	return 0, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, strings.Join(parts, "."))
}

func typeBySpelling(spelling string) (sqltype.Type, bool) {
	for _, t := range sqltype.All() {
		if t.SQLName == spelling {
			return t, true
		}
	}
	for _, alias := range typeAliases {
		if slices.Contains(alias.names, spelling) {
			return alias.t, true
		}
	}
	return sqltype.Type{}, false
}
