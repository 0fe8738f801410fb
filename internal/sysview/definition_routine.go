package sysview

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func provideRoutineDefinitions() {
	about := func(write func(speller, routine) (string, error)) func(call) (string, error) {
		return func(c call) (string, error) {
			if r, ok := c.routine(c.id(0)); ok {
				return write(c.speller(1), r)
			}
			return "", nil
		}
	}
	provideText("pg_get_functiondef", 1, about(speller.function), systype.Oid)
	provideText("pg_get_function_result", 1, about(speller.result), systype.Oid)
	provideText("pg_get_function_sqlbody", 1, about(speller.boundBody), systype.Oid)
	for name, withDefaults := range map[string]bool{"pg_get_function_arguments": true, "pg_get_function_identity_arguments": false} {
		provide(name, 1, []sqltype.Type{systype.Oid}, sqltype.Text, func(c call, out *vector.Vector) error {
			r, ok := c.routine(c.id(0))
			if !ok {
				setNull(out, c.row)
				return nil
			}
			text, err := c.speller(1).params(r, withDefaults)
			out.SetString(c.row, text)
			return err
		})
	}
	provideText("pg_get_function_arg_default", 2, func(c call) (string, error) {
		if r, ok := c.routine(c.id(0)); ok && c.int(1) >= 1 && c.int(1) <= len(r.Params) {
			return c.speller(2).paramDefault(r.Params[c.int(1)-1])
		}
		return "", nil
	}, systype.Oid, sqltype.Int4)
}

func (p speller) paramDefault(param catalog.Param) (string, error) {
	return p.assigned(noRow, param.Default, param.Type)
}

func (p speller) declaration(param catalog.Param) string {
	return choose(param.Name == "", "", quote(param.Name)+" ") + builtin.SpellType(p.Catalog, param.Type)
}

func (p speller) params(r routine, withDefaults bool) (string, error) {
	modes := [...]string{catalog.In: choose(r.Procedure, "IN ", ""), catalog.Out: "OUT ", catalog.InOut: "INOUT ", catalog.Variadic: "VARIADIC "}
	return joined(r.Params, func(param catalog.Param) (string, error) {
		if param.Mode == catalog.TableColumn {
			return "", nil
		}
		text := modes[param.Mode] + p.declaration(param)
		if !withDefaults || param.Default == "" {
			return text, nil
		}
		value, err := p.paramDefault(param)
		return text + " DEFAULT " + value, err
	})
}

// result gives nothing for a procedure.
func (p speller) result(r routine) (string, error) {
	switch outputs := r.Outputs(); {
	case r.Procedure:
		return "", nil
	case len(outputs) > 0 && outputs[0].Mode == catalog.TableColumn:
		return "TABLE(" + strings.Join(each(outputs, p.declaration), ", ") + ")", nil
	}
	return choose(r.ReturnsSet, "SETOF ", "") + builtin.SpellType(p.Catalog, r.Result), nil
}

func (p speller) function(r routine) (string, error) {
	if r.kind() == 'a' {
		return "", pgerr.New(pgerr.WrongObjectType, `"%s" is an aggregate function`, r.Name)
	}
	params, err := p.params(r, true)
	if err != nil {
		return "", err
	}
	lines := []string{"CREATE OR REPLACE " + strings.ToUpper(r.Kind()) + " " + p.qualifiedName(r.Namespace, r.Name) + "(" + params + ")"}
	if result, _ := p.result(r); result != "" {
		lines = append(lines, " RETURNS "+result)
	}
	lines = append(lines, " LANGUAGE "+r.language().name)
	if attributes := r.attributes(); attributes != "" {
		lines = append(lines, attributes)
	}
	for _, s := range r.Settings {
		lines = append(lines, " SET "+quote(s.Name)+" TO "+settingValue(s))
	}
	body, err := p.boundBody(r)
	if body == "" {
		tag := "$" + r.Kind()
		for strings.Contains(r.Body, tag) {
			tag += "x"
		}
		body = "AS " + tag + "$" + r.Body + tag + "$"
	}
	return strings.Join(append(lines, body, ""), "\n"), err
}

// attributes lists those that are not the default.
func (r routine) attributes() string {
	const defaultCost, defaultRows = 100, 1000
	estimate := func(keyword string, x float64, usual bool) string {
		return choose(usual, "", fmt.Sprintf(" %s %g", keyword, x))
	}
	return choose(r.kind() == 'w', " WINDOW", "") + [...]string{" IMMUTABLE", " STABLE", ""}[r.Volatility] +
		[...]string{"", " PARALLEL RESTRICTED", " PARALLEL SAFE"}[r.Parallel] + choose(r.Strict, " STRICT", "") +
		choose(r.SecurityDefiner, " SECURITY DEFINER", "") + choose(r.Leakproof, " LEAKPROOF", "") +
		estimate("COST", r.Cost, r.Cost == defaultCost || r.builtin != nil) + estimate("ROWS", r.Rows, r.Rows == 0 || r.Rows == defaultRows)
}

// settingValue writes the search path as a list, since one string would be one schema.
func settingValue(s catalog.Setting) string {
	if s.Name != "search_path" {
		return chars.QuoteText(s.Value)
	}
	var items []string
	quoted := false
	for item := range strings.FieldsFuncSeq(s.Value, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && (r == ',' || r == ' ')
	}) {
		if len(item) > 1 && item[0] == '"' {
			item = strings.ReplaceAll(item[1:len(item)-1], `""`, `"`)
		}
		items = append(items, chars.QuoteText(item))
	}
	return cmp.Or(strings.Join(items, ", "), "''")
}

// boundBody writes a RETURN or BEGIN ATOMIC body, or nothing if the function has none.
func (p speller) boundBody(r routine) (string, error) {
	if !r.Canonical {
		return p.writingBody(r), nil
	}
	statements, err := parse.Canonical(r.Body)
	if err != nil {
		return "", err
	}
	p.Function = r.Function
	text := "BEGIN ATOMIC\n"
	for _, s := range statements {
		bound, err := bind.FunctionBody(p.Names.Ctx, p.env, bind.Instance(r.Function, nil, r.Returns()), s, false)
		if err != nil {
			return "", err
		}
		q := bound.Statement.(*ir.Select).Query
		if !r.Atomic {
			p.OneLine = true
			return "RETURN " + p.Assigned(q.Targets[0].Expr, r.Result), nil
		}
		text += p.Statement(q) + ";\n"
	}
	return text + "END", nil
}

// writingBody gives a BEGIN ATOMIC body that writes as it was written, provided that the
// search path finds all that it names. Otherwise it can only be shown as a string.
func (p speller) writingBody(r routine) string {
	if !r.Atomic {
		return ""
	}
	statements, err := parse.Parse(r.Body)
	for i := 0; i < len(statements) && err == nil; i++ {
		_, err = bind.FunctionBody(p.Names.Ctx, p.env, bind.Instance(r.Function, nil, r.Returns()), statements[i], false)
	}
	return choose(err == nil, "BEGIN ATOMIC\n "+r.Body+"\nEND", "")
}
