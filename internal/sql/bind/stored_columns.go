package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/parse"
)

// ColumnsRead is a catalog.ColumnFinder. It needs neither catalog nor locks, because
// canonical SQL names columns by position and gives each FROM item an alias of its own.
func ColumnsRead(canonical string, relation catalog.OID, overRow bool) ([]int, error) {
	statements, err := parse.Canonical(canonical)
	if err != nil {
		return nil, err
	}
	var ids []int
	wanted, read := map[string]bool{"": overRow}, map[string][]int{}
	visit := func(path protopath.Values) error {
		message, ok := path.Index(-1).Value.Interface().(protoreflect.Message)
		if !ok {
			return nil
		}
		switch n := message.Interface().(type) {
		case *ast.RangeVar:
			if number(n.Relname) == int(relation) {
				wanted[n.Alias.GetAliasname()] = true
			}
		case *ast.A_Indirection:
			for _, name := range identifiers(n.Indirection) {
				if field, rowType, _ := strings.Cut(name, " of "); number(rowType) > 0 && catalog.Owner(catalog.OID(number(rowType))) == relation {
					ids = append(ids, number(field)-1)
				}
			}
		case *ast.ColumnRef:
			parts := identifiers(n.Fields)
			if last := len(parts) - 1; number(parts[last]) > 0 {
				alias := strings.Join(parts[:last], ".")
				read[alias] = append(read[alias], number(parts[last])-1)
			}
		}
		return nil
	}
	for _, s := range statements {
		if err := protorange.Range(s.Node.ProtoReflect(), visit); err != nil {
			return nil, err
		}
	}
	for alias, columns := range read {
		if wanted[alias] {
			ids = append(ids, columns...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// number reads a name of the form "#123", and gives -1 for any other.
func number(name string) int {
	digits, ok := strings.CutPrefix(name, "#")
	if n, err := strconv.Atoi(digits); ok && err == nil {
		return n
	}
	return -1
}
