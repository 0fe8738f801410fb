package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// expands reports whether an entry of a list ends in *, and so stands for several.
func expands(node *ast.Node) bool {
	path := node.GetAIndirection().GetIndirection()
	return isStar(node.GetColumnRef()) || len(path) > 0 && path[len(path)-1].GetAStar() != nil
}

// expand returns the values that an entry ending in * stands for.
func (b *binder) expand(c clause, node *ast.Node) ([]field, error) {
	n := node.GetAIndirection()
	if n == nil {
		return b.starOrVariable(node.GetColumnRef())
	}
	prefix := &ast.Node{Node: &ast.Node_AIndirection{
		AIndirection: &ast.A_Indirection{Arg: n.Arg, Indirection: n.Indirection[:len(n.Indirection)-1]},
	}}
	row, err := b.exprIn(c, prefix)
	switch {
	case err != nil:
		return nil, err
	case isShapeless(row.Type()):
		return nil, pgerr.New(pgerr.WrongObjectType, "record type has not been registered")
	case !row.Type().IsRow():
		return nil, pgerr.New(pgerr.WrongObjectType, "type %s is not composite", typeLabel(row.Type()))
	}
	var fields []field
	for i, f := range row.Type().Fields {
		if f.Dropped {
			continue
		}
		// As in PostgreSQL, each field has a copy of the row's expression.
		if len(fields) > 0 && !isWholeRow(row.Expr) {
			if row, err = b.exprIn(c, prefix); err != nil {
				return nil, err
			}
		}
		fields = append(fields, field{name: f.Name, expr: fieldOf(row.Expr, i)})
	}
	return fields, nil
}

// lastName returns the last name of a path that may also hold subscripts and *.
func lastName(path []*ast.Node) string {
	for _, node := range slices.Backward(path) {
		if s := node.GetString_(); s != nil {
			return s.Sval
		}
	}
	return ""
}

// indirection binds the subscripts and field names that follow an expression.
func (b *binder) indirection(n *ast.A_Indirection) (ir.Expr, error) {
	x, err := b.expr(n.Arg)
	if err != nil {
		return nil, err
	}
	return b.follow(x, n.Indirection)
}

// follow returns the part of x that a path leads to.
func (b *binder) follow(x operand, path []*ast.Node) (_ ir.Expr, err error) {
	defer func(depth int) { b.depth = depth }(b.depth)
	for len(path) > 0 {
		if err := b.enter(); err != nil {
			return nil, err
		}
		switch first := path[0]; {
		case first.GetAStar() != nil:
			return nil, b.refuseStar(x.at)
		case first.GetAIndices() != nil && !first.GetAIndices().IsSlice && x.Type().Is(systype.Name):
			var offset ir.Expr
			offset, err = b.arraySubscript(first.GetAIndices().Uidx)
			x.Expr, path = builtin.ByteOf(x.Expr, offset), path[1:]
		case first.GetAIndices() != nil:
			var s builtin.Subscripts
			if s, path, err = b.subscripts(x.Type(), path, x.at); err == nil {
				x.Expr = s.Of(x.Expr)
			}
		default:
			x.Expr, err = b.selectField(x, first.GetString_().GetSval())
			path = path[1:]
		}
		if err != nil {
			return nil, err
		}
	}
	return x.Expr, nil
}

func (b *binder) refuseStar(at int32) error {
	return b.failAt(at, pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`)
}

// fieldNamed returns the index of a field of a row type, or -1.
func (b *binder) fieldNamed(t sqltype.Type, name string) int {
	numbered, _, _ := strings.Cut(name, " of ")
	if position, ok := b.storedID(numbered); ok && position >= 1 && int(position) <= len(t.Fields) && !t.Fields[position-1].Dropped {
		return int(position) - 1
	}
	return slices.IndexFunc(t.Fields, func(f sqltype.Field) bool { return !f.Dropped && f.Name == name })
}

// fieldOf is builtin.FieldOf, but reads the column of a whole row directly.
func fieldOf(row ir.Expr, i int) ir.Expr {
	if isWholeRow(row) {
		return row.(*ir.Call).Args[i]
	}
	return builtin.FieldOf(row, i)
}

// selectField binds (x).name, which is name(x) if there is no such field.
func (b *binder) selectField(x operand, name string) (ir.Expr, error) {
	t := x.Type()
	if i := b.fieldNamed(t, name); i >= 0 {
		return fieldOf(x.Expr, i), nil
	}
	if e, err := b.attributeCall(x, name); e != nil || err != nil {
		return e, err
	}
	switch {
	case isAnonymous(t):
		return nil, b.failAt(x.at, pgerr.UndefinedColumn, `could not identify column "%s" in record data type`, name)
	case t.IsRow():
		return nil, b.failAt(x.at, pgerr.UndefinedColumn, `column "%s" not found in data type %s`, name, typeLabel(t))
	}
	return nil, b.failAt(x.at, pgerr.WrongObjectType,
		"column notation .%s applied to type %s, which is not a composite type", name, typeLabel(t))
}

// attributeCall binds x.name as name(x). It returns nil if no function fits.
func (b *binder) attributeCall(x operand, name string) (ir.Expr, error) {
	site := &callSite{
		FuncCall: &ast.FuncCall{Funcname: []*ast.Node{stringNode(name)}, Location: x.at},
		name:     catalog.Name{Name: name}, args: []operand{x},
		sets: b.scope.setCalls,
	}
	if len(choose(b.candidates(site), typesOf(site.args))) != 1 {
		return nil, nil
	}
	return b.resolveCall(site)
}

// subscripts binds those that a path begins with, and returns the rest of the path.
func (b *binder) subscripts(container sqltype.Type, path []*ast.Node, at int32) (s builtin.Subscripts, rest []*ast.Node, err error) {
	n := 0
	for ; n < len(path) && path[n].GetAIndices() != nil; n++ {
		s.Slice = s.Slice || path[n].GetAIndices().IsSlice
	}
	bind := b.arraySubscript
	switch {
	case container.Is(sqltype.JSONB) && s.Slice:
		return s, nil, b.failAt(at, pgerr.DatatypeMismatch, "jsonb subscript does not support slices")
	case container.Is(sqltype.JSONB):
		bind = b.jsonbSubscript
	case !isArray(container):
		return s, nil, b.failAt(at, pgerr.DatatypeMismatch,
			"cannot subscript type %s because it does not support subscripting", container.SQLName)
	case n > datum.MaxDims:
		return s, nil, datum.CheckDims(make([]datum.Dim, n))
	}
	for _, node := range path[:n] {
		indices := node.GetAIndices()
		bounds := []*ast.Node{indices.Uidx}
		if indices.IsSlice {
			bounds = []*ast.Node{indices.Lidx, indices.Uidx}
		} else if s.Slice {
			s.Args = append(s.Args, ir.Int(sqltype.Int4, 1))
		}
		for _, bound := range bounds {
			e, err := bind(bound)
			if err != nil {
				return s, nil, err
			}
			s.Args = append(s.Args, e)
		}
	}
	return s, path[n:], nil
}

func (b *binder) arraySubscript(node *ast.Node) (ir.Expr, error) {
	if node == nil {
		return ir.Int(systype.Void, 0), nil
	}
	x, err := b.expr(node)
	if err != nil {
		return nil, err
	}
	if !canCoerce(x.Type(), sqltype.Int4, builtin.Assignment) {
		return nil, b.failAt(x.at, pgerr.DatatypeMismatch, "array subscript must have type integer")
	}
	return b.convertBase(x, sqltype.Int4, builtin.Assignment)
}

func (b *binder) jsonbSubscript(node *ast.Node) (ir.Expr, error) {
	x, err := b.expr(node)
	if err != nil {
		return nil, err
	}
	for _, t := range []sqltype.Type{sqltype.Text, sqltype.Int4} {
		if canCoerce(x.Type(), t, builtin.Implicit) {
			return b.convertBase(x, t, builtin.Implicit)
		}
	}
	return nil, b.errorAt(x.at, pgerr.New(pgerr.DatatypeMismatch, "subscript type %s is not supported", typeLabel(x.Type())).
		WithHint("jsonb subscript must be coercible to either integer or text."))
}
