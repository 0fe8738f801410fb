package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
)

// This file reads the arguments of options, which the parser leaves untyped.

// optionText returns an option's argument as it was written.
func optionText(d *ast.DefElem) string {
	switch arg := d.GetArg().GetNode().(type) {
	case *ast.Node_String_:
		return arg.String_.Sval
	case *ast.Node_Integer:
		return strconv.Itoa(int(arg.Integer.Ival))
	case *ast.Node_Float:
		return arg.Float.Fval
	case *ast.Node_Boolean:
		return strconv.FormatBool(arg.Boolean.Boolval)
	case *ast.Node_List:
		return strings.Join(identifiers(arg.List.Items), ".")
	case *ast.Node_AStar:
		return "*"
	}
	return ""
}

// optionFlag takes an option without an argument for true. 0 and 1 count only as numbers.
func optionFlag(d *ast.DefElem) (value, ok bool) {
	yes, no := "true on", "false off"
	if d.Arg.GetInteger() != nil {
		yes, no = "1", "0"
	}
	text := strings.ToLower(optionText(d))
	value = d.Arg == nil || slices.Contains(strings.Fields(yes), text)
	return value, value || slices.Contains(strings.Fields(no), text)
}

// definitionText returns the value of an option. A bare name means true.
func definitionText(arg *ast.Node) string {
	switch n := arg.GetNode().(type) {
	case *ast.Node_Integer:
		return strconv.Itoa(int(n.Integer.Ival))
	case *ast.Node_Float:
		return n.Float.Fval
	case *ast.Node_Boolean:
		return strconv.FormatBool(n.Boolean.Boolval)
	case *ast.Node_String_:
		return n.String_.Sval
	case *ast.Node_TypeName:
		return dotted(n.TypeName.Names)
	case *ast.Node_List:
		return dotted(n.List.Items)
	}
	return "true"
}

// switchWord reads the argument of an option of EXPLAIN, REINDEX or VACUUM that is on or off.
func switchWord(text string) (on, ok bool) {
	text = strings.ToLower(text)
	on = chars.HasWord("true on 1", text)
	return on, on || chars.HasWord("false off 0", text)
}

func errNotBoolean(option string) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, "%s requires a Boolean value", option)
}
