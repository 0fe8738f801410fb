package spell

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// isStandardOperator reports whether the standard's syntax for a call puts words between
// or after its arguments.
func isStandardOperator(e *ir.Call) bool {
	switch e.Func.Name {
	case "timezone", "overlaps", "is_normalized", "is_json":
		return e.Notation.IsStandard()
	}
	return false
}

// word returns the text of a constant that the parser has made of a keyword.
func word(e ir.Expr) string { return string(e.(*ir.Const).Value.Bytes(0)) }

// standardCall writes a call in the syntax of the SQL standard, if it was written so.
func (p *printer) standardCall(e *ir.Call) bool {
	if !e.Notation.IsStandard() {
		return false
	}
	// spaced writes each argument after its word.
	spaced := func(args []ir.Expr, words ...string) {
		for i, arg := range args {
			p.write(words[i])
			p.argument(arg)
		}
		p.write(")")
	}
	args := e.Args
	if e.Notation.Given != nil {
		args = args[:len(e.Notation.Given)]
	}
	if slices.Contains([]string{"btrim", "ltrim", "rtrim", "substring", "overlay", "position", "normalize"}, e.Func.Name) {
		args = asText(args)
	}
	switch name := e.Func.Name; name {
	case "timezone", "overlaps", "is_normalized", "is_json":
		p.enclose(!p.Pretty || name != "is_json", func() { p.standardOperator(name, args) })
	case "extract":
		field := word(args[0])
		spaced(args[1:], "EXTRACT("+choose(strings.Trim(field, "abcdefghijklmnopqrstuvwxyz_") == "", field, chars.QuoteText(field))+" FROM ")
	case "btrim", "ltrim", "rtrim":
		if p.write("TRIM(", map[string]string{"btrim": "BOTH", "ltrim": "LEADING", "rtrim": "TRAILING"}[name]); len(args) == 2 {
			p.write(" ")
			p.expr(args[1])
		}
		spaced(args[:1], " FROM ")
	case "substring":
		switch {
		case args[1].Type().Is(sqltype.Int4):
			spaced(args, "SUBSTRING(", " FROM ", " FOR ")
		case len(args) == 3:
			spaced(args, "SUBSTRING(", " SIMILAR ", " ESCAPE ")
		default:
			return false
		}
	case "overlay":
		spaced(args, "OVERLAY(", " PLACING ", " FROM ", " FOR ")
	case "position":
		spaced([]ir.Expr{args[1], args[0]}, "POSITION((", ") IN (")
		p.write(")")
	case "normalize":
		p.write("NORMALIZE(")
		if p.expr(args[0]); len(args) == 2 {
			p.write(", ", word(args[1]))
		}
		p.write(")")
	case "pg_collation_for":
		spaced(args, "COLLATION FOR (")
	case "current_schema", "system_user":
		p.write(strings.ToUpper(name))
	case "current_database":
		p.write("CURRENT_CATALOG")
	case "to_json":
		spaced(args, "JSON_SCALAR(")
	case "json_unique":
		p.write("JSON(")
		p.expr(readAsJSON(args[0]))
		p.write(" WITH UNIQUE KEYS)")
	default:
		return p.jsonConstructor(e.Func, args, nil)
	}
	return true
}

// asText takes off the casts from varchar to text, which PostgreSQL leaves unsaid in this syntax.
func asText(args []ir.Expr) []ir.Expr {
	args = slices.Clone(args)
	for i, arg := range args {
		if cast, ok := arg.(*ir.Cast); ok && !cast.Collate && cast.T.Is(sqltype.Text) && cast.Arg.Type().Is(sqltype.Varchar) {
			args[i] = cast.Arg
		}
	}
	return args
}

func (p *printer) standardOperator(name string, args []ir.Expr) {
	switch {
	case name == "timezone" && len(args) == 2:
		p.infix(args[1], "AT TIME ZONE", args[0])
	case name == "timezone":
		p.operand(args[0])
		p.write(" AT LOCAL")
	case name == "overlaps":
		// Dates are taken as instants without being told to.
		if !slices.ContainsFunc(args, isNoDate) {
			args = slices.Concat(ir.Children(args[0]), ir.Children(args[1]), ir.Children(args[2]), ir.Children(args[3]))
		}
		p.list(args[:2]...)
		p.write(" OVERLAPS ")
		p.list(args[2:]...)
	case name == "is_normalized":
		p.operand(args[0])
		if p.write(" IS "); len(args) == 2 {
			p.write(word(args[1]), " ")
		}
		p.write("NORMALIZED")
	default:
		subject := args[0]
		if cast, ok := subject.(*ir.Cast); ok && isJSON(cast.Arg.Type()) {
			subject = cast.Arg
		}
		p.operand(subject)
		kind := word(args[1])
		p.write(" IS JSON", choose(kind == "value", "", " "+strings.ToUpper(kind)), choose(args[2].(*ir.Const).Value.Words[0] != 0, " WITH UNIQUE KEYS", ""))
	}
}

func isNoDate(e ir.Expr) bool {
	cast, ok := e.(*ir.Cast)
	return !ok || !cast.Arg.Type().Is(sqltype.Date) || !cast.T.Is(sqltype.Timestamptz)
}

func isJSON(t sqltype.Type) bool { return t.Is(sqltype.JSON) || t.Is(sqltype.JSONB) }

// readAsJSON returns the text that e converts to json, or else e.
func readAsJSON(e ir.Expr) ir.Expr {
	if cast, ok := e.(*ir.Cast); ok && cast.Arg.Type().Category == sqltype.String {
		return cast.Arg
	}
	return e
}

// jsonConstructor writes JSON_OBJECT, JSON_ARRAY or one of their aggregates, if that is
// what a function stands for. Its name has the type, the construct and the options.
func (p *printer) jsonConstructor(f *ir.Func, args []ir.Expr, order []ir.SortKey) bool {
	name, absent := strings.CutSuffix(f.Name, "_strict")
	name, unique := strings.CutSuffix(name, "_unique")
	returning, name, _ := strings.Cut(name, "_")
	keyword := map[string]string{"build_object": "OBJECT", "build_array": "ARRAY", "object_agg": "OBJECTAGG", "agg": "ARRAYAGG"}[name]
	if keyword == "" {
		return false
	}
	isObject := strings.HasPrefix(keyword, "OBJECT")
	p.write("JSON_", keyword, "(")
	for i, arg := range args {
		p.write(choose(i == 0, "", choose(isObject && i%2 == 1, " : ", ", ")))
		// PostgreSQL gives a literal no label here, and reads it as text.
		if c, ok := arg.(*ir.Const); ok && c.Type() == sqltype.Text && !c.IsNull() {
			p.literal(c)
		} else {
			p.argument(arg)
		}
	}
	if len(order) > 0 {
		p.write(" ORDER BY ")
		p.sortKeys(order, p.key)
	}
	if len(args) > 0 && absent == isObject {
		p.write(choose(absent, " ABSENT ON NULL", " NULL ON NULL"))
	}
	p.write(choose(unique, " WITH UNIQUE KEYS", ""), " RETURNING ", returning, ")")
	return true
}
