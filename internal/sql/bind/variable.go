package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// Variables are the variables of a function, which its statements read as parameters.
type Variables interface {
	// Named returns the variable that a dotted name starts with, or nil, and the
	// number of parts that name it. Only a row can have more parts after it.
	Named(parts []string) (_ *ir.Param, used int)
	// Numbered returns $n, or nil.
	Numbered(n int) *ir.Param
}

// Conflict says what a name means that is both a column and a variable.
type Conflict uint8

// The choices.
const (
	RefuseConflict Conflict = iota
	UseVariable
	UseColumn
)

// sqlParams are the Variables of a function written in SQL, which has only inputs.
type sqlParams struct{ *catalog.Function }

func (f sqlParams) Named(parts []string) (*ir.Param, int) {
	for used := min(len(parts), 2); used > 0; used-- {
		i := slices.IndexFunc(f.Params, func(p catalog.Param) bool { return p.Name == parts[used-1] })
		if i >= 0 && (used == 1 || parts[0] == f.Name) && (used == len(parts) || f.Params[i].Type.IsRow()) {
			return f.Numbered(i + 1), used
		}
	}
	return nil, 0
}

func (f sqlParams) Numbered(n int) *ir.Param {
	if n < 1 || n > len(f.Params) {
		return nil
	}
	return &ir.Param{Index: n - 1, T: f.Params[n-1].Type}
}

// seesVariables is false in the views and defaults that a function's statement uses.
func (b *binder) seesVariables() bool { return b.env.Function != nil && b.env.Variables != nil }

// parameter binds $n.
func (b *binder) parameter(n *ast.ParamRef) (ir.Expr, error) {
	if !b.seesVariables() {
		return b.param(n)
	}
	if p := b.env.Variables.Numbered(int(n.Number)); p != nil {
		return p, nil
	}
	return nil, b.failAt(n.Location, pgerr.UndefinedParameter, "there is no parameter $%d", n.Number)
}

// variableAt returns the variable that a reference starts with, or nil, with its name
// and that of the field that follows it, if any.
func (b *binder) variableAt(n *ast.ColumnRef) (p *ir.Param, name, field string) {
	if !b.seesVariables() || len(n.Fields) == 1 && isStar(n) {
		return nil, "", ""
	}
	parts := identifiers(n.Fields)
	if isStar(n) {
		parts[len(parts)-1] = "*"
	}
	switch p, used := b.env.Variables.Named(parts); {
	case p != nil && used == len(parts):
		return p, parts[used-1], ""
	case p != nil && used == len(parts)-1:
		return p, parts[used-1], parts[used]
	}
	return nil, "", ""
}

// reference binds a name, which is a column's or a variable's.
func (b *binder) reference(n *ast.ColumnRef) (ir.Expr, error) {
	p, name, field := b.variableAt(n)
	if p == nil {
		return b.columnRef(n)
	}
	var (
		variable ir.Expr = p
		missing  error
	)
	if field != "" && !isStar(n) {
		var i int
		if i, missing = VariableField(name, p.T, field); missing == nil {
			variable = builtin.FieldOf(p, i)
		}
	}
	if missing == nil && b.env.Conflict == UseVariable {
		return variable, nil
	}
	column, err := b.columnRef(n)
	switch {
	case namesNothing(err):
		return variable, missing
	case err == nil && missing == nil && b.env.Conflict == RefuseConflict:
		return nil, b.variableConflict(n)
	}
	return column, err
}

// starOrVariable expands name.*, where the name is a table's or a variable's.
func (b *binder) starOrVariable(n *ast.ColumnRef) ([]field, error) {
	p, name, _ := b.variableAt(n)
	if p == nil {
		return b.star(n)
	}
	if b.env.Conflict != UseVariable {
		if fields, err := b.star(n); err == nil && b.env.Conflict == RefuseConflict {
			return nil, b.variableConflict(n)
		} else if !namesNothing(err) {
			return fields, err
		}
	}
	if p.T.Category != sqltype.Composite {
		return nil, errUnassigned(name)
	}
	var fields []field
	for i, f := range p.T.Fields {
		if !f.Dropped {
			fields = append(fields, field{name: f.Name, expr: builtin.FieldOf(p, i)})
		}
	}
	return fields, nil
}

func namesNothing(err error) bool {
	code := pgerr.CodeOf(err)
	return code == pgerr.UndefinedColumn || code == pgerr.UndefinedTable
}

func (b *binder) variableConflict(n *ast.ColumnRef) error {
	name := dotted(n.Fields)
	if strings.HasSuffix(name, ".") {
		name += "*"
	}
	return b.errorAt(n.Location, pgerr.New(pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name).
		WithDetail("It could refer to either a PL/pgSQL variable or a table column."))
}

// VariableField returns the index of a field of a variable whose value has type t.
func VariableField(variable string, t sqltype.Type, field string) (int, error) {
	switch {
	case !t.IsRow():
		return 0, pgerr.New(pgerr.SyntaxError, `"%s.%s" is not a known variable`, variable, field)
	case t.Category != sqltype.Composite:
		return 0, errUnassigned(variable)
	}
	i := slices.IndexFunc(t.Fields, func(f sqltype.Field) bool { return !f.Dropped && f.Name == field })
	if i < 0 {
		return 0, pgerr.New(pgerr.UndefinedColumn, `record "%s" has no field "%s"`, variable, field)
	}
	return i, nil
}

func errUnassigned(variable string) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `record "%s" is not assigned yet`, variable).
		WithDetail("The tuple structure of a not-yet-assigned record is indeterminate.")
}
