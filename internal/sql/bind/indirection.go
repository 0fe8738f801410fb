package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
)

// expands reports whether an entry of a list ends in *, and so stands for several.
func expands(node *ast.Node) bool { return isStar(node.GetColumnRef()) }

// expand returns the values that an entry ending in * stands for.
func (b *binder) expand(_ clause, node *ast.Node) ([]field, error) {
	return b.star(node.GetColumnRef())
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
