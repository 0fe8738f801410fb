package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

func isStar(n *ast.ColumnRef) bool {
	return n != nil && n.Fields[len(n.Fields)-1].GetAStar() != nil
}

func (b *binder) columnRef(n *ast.ColumnRef) (ir.Expr, error) {
	switch {
	case b.scope.clause.isolated:
		return nil, b.failAt(n.Location, pgerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression")
	case len(n.Fields) == 1 && !isStar(n):
		return b.unqualified(n.Fields[0].GetString_().GetSval(), n.Location)
	}
	parts := identifiers(n.Fields)
	name := parts[len(parts)-1]
	it, owner, err := b.qualifier(parts, n.Location)
	if err != nil {
		return nil, err
	}
	if it != nil {
		if isStar(n) {
			return b.wholeRow(it, owner, n.Location), nil
		}
		if f, err := b.findField(it, name, n.Location); err != nil {
			return nil, err
		} else if f != nil {
			return b.use(b.read(f), owner, n.Location), nil
		}
	}
	if it == nil {
		return nil, b.missingItem(parts, n.Location)
	}
	if e, err := b.attributeCall(operand{b.wholeRow(it, owner, n.Location), n.Location}, name); e != nil || err != nil {
		return e, err
	}
	return nil, b.missingColumn(it, name, n.Location)
}

func (b *binder) unqualified(name string, at int32) (ir.Expr, error) {
	for s := b.scope; s != nil; s = s.parent {
		if f, err := b.findColumn(s, name, at); err != nil {
			return nil, err
		} else if f != nil {
			return b.use(b.read(f), s, at), nil
		}
	}
	it, owner, err := b.findItem(at, func(it *item) bool { return it.name == name })
	switch {
	case err != nil:
		return nil, err
	case it != nil:
		return b.wholeRow(it, owner, at), nil
	}
	return nil, b.missingColumn(nil, name, at)
}

// use returns a field's expression with references of its own, which grouping
// may redirect later.
func (b *binder) use(e ir.Expr, owner *scope, at int32) ir.Expr {
	ref, ok := e.(*ir.Ref)
	if !ok {
		b.nodes++
		return ir.MapChildren(e, func(child ir.Expr) ir.Expr { return b.use(child, owner, at) })
	}
	for s := b.scope; s != owner; s = s.parent {
		s.correlated = true
	}
	ref = ref.Column.Ref()
	b.mentions = append(b.mentions, mention{ref, at})
	return ref
}

func (b *binder) locationOf(ref *ir.Ref) int32 {
	for _, m := range b.mentions {
		if m.ref == ref {
			return m.at
		}
	}
	return nowhere
}

func (b *binder) ambiguousColumn(name string, at int32) error {
	return b.failAt(at, pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
}

// findField returns nil if the item has no such column.
func (b *binder) findField(it *item, name string, at int32) (*field, error) {
	position, byPosition := b.storedID(name)
	var found *field
	for i := range it.fields {
		f := &it.fields[i]
		if byPosition && f.position == int(position) || !byPosition && f.name == name {
			if found != nil {
				return nil, b.ambiguousColumn(name, at)
			}
			found = f
		}
	}
	if found == nil {
		if found = b.systemField(it, name); found != nil && it.concealed {
			found.secret = b.newSecret(catalog.ErrDenied(it.relation))
		}
	}
	return found, nil
}

// findColumn looks for an unqualified name in one scope.
func (b *binder) findColumn(s *scope, name string, at int32) (*field, error) {
	var found *field
	for _, e := range s.visible {
		if !e.byColumn || !s.reaches(e) {
			continue
		}
		f, err := b.findField(e.item, name, at)
		switch {
		case err != nil:
			return nil, err
		case f == nil:
		case found != nil:
			return nil, b.ambiguousColumn(name, at)
		case e.barred:
			return nil, b.barredItem(e.item, at)
		default:
			found = f
		}
	}
	return found, nil
}

// findItem returns the innermost item that matches, or nil, with its scope.
func (b *binder) findItem(at int32, match func(*item) bool) (*item, *scope, error) {
	for s := b.scope; s != nil; s = s.parent {
		var found *item
		for _, e := range s.visible {
			switch {
			case !e.byName || !s.reaches(e) || !match(e.item):
			case found != nil:
				return nil, nil, b.failAt(at, pgerr.AmbiguousAlias, `table reference "%s" is ambiguous`, e.name)
			case e.barred:
				return nil, nil, b.barredItem(e.item, at)
			default:
				found = e.item
			}
		}
		if found != nil {
			return found, s, nil
		}
	}
	return nil, nil, nil
}

// qualifier finds the item that all but the last of parts name.
func (b *binder) qualifier(parts []string, at int32) (*item, *scope, error) {
	n := len(parts)
	switch {
	case n > 4:
		return nil, nil, b.failAt(at, pgerr.SyntaxError, "improper qualified name (too many dotted names): %s", strings.Join(parts, "."))
	case n == 4 && parts[0] != b.env.Database:
		return nil, nil, b.failAt(at, pgerr.FeatureNotSupported, "cross-database references are not implemented: %s", strings.Join(parts, "."))
	case n == 2:
		return b.findItem(at, func(it *item) bool { return it.name == parts[0] })
	}
	schema := b.env.Catalog.Namespace(parts[n-3])
	return b.findItem(at, func(it *item) bool {
		return schema != nil && it.relation != nil && !it.aliased && it.name == parts[n-2] && it.relation.Namespace == schema.OID
	})
}

// star expands * or table.* in a list.
func (b *binder) star(n *ast.ColumnRef) ([]field, error) {
	var fields []field
	add := func(it *item, owner *scope) {
		for _, f := range it.fields {
			if !f.unstarred {
				fields = append(fields, field{name: f.name, expr: b.use(b.read(&f), owner, n.Location)})
			}
		}
	}
	if len(n.Fields) == 1 {
		if len(b.scope.visible) == 0 {
			return nil, b.failAt(n.Location, pgerr.SyntaxError, "SELECT * with no tables specified is not valid")
		}
		for _, e := range b.scope.visible {
			if e.byColumn {
				add(e.item, b.scope)
			}
		}
		return fields, nil
	}
	parts := identifiers(n.Fields)
	it, owner, err := b.qualifier(parts, n.Location)
	if err != nil {
		return nil, err
	}
	if it == nil {
		return nil, b.missingItem(parts, n.Location)
	}
	add(it, owner)
	return fields, nil
}

func invalidItem(name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name)
}

func (b *binder) barredItem(it *item, at int32) error {
	err := invalidItem(it.name).WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.")
	if it.changed {
		err = invalidItem(it.name).
			WithHint(`There is an entry for table "%s", but it cannot be referenced from this part of the query.`, it.name)
	}
	err.Code = pgerr.InvalidColumnReference
	return b.errorAt(at, err)
}

// needsLateral reports whether LATERAL would bring an item within reach.
func (s *scope) needsLateral(it *item) bool {
	return slices.ContainsFunc(s.visible, func(e exposure) bool { return e.item == it && !s.reaches(e) && !e.barred })
}

func (b *binder) missingItem(parts []string, at int32) error {
	name := parts[len(parts)-2]
	for s := b.scope; s != nil; s = s.parent {
		for _, it := range s.items {
			if it.name != name && (it.relation == nil || it.relation.Name != name) {
				continue
			}
			named := slices.ContainsFunc(s.visible, func(e exposure) bool { return e.name == it.name && e.byName && s.reaches(e) })
			if it.name != name && named {
				return b.errorAt(at, invalidItem(name).WithHint(`Perhaps you meant to reference the table alias "%s".`, it.name))
			}
			err := invalidItem(name).WithDetail(
				`There is an entry for table "%s", but it cannot be referenced from this part of the query.`, it.name)
			if s.needsLateral(it) {
				err = err.WithHint("To reference that table, you must mark this subquery with LATERAL.")
			}
			return b.errorAt(at, err)
		}
	}
	return b.failAt(at, pgerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name)
}

// missingColumn reports a name that is no column of qualifier or, if that is
// nil, of any item.
func (b *binder) missingColumn(qualifier *item, name string, at int32) error {
	err := pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name)
	if qualifier != nil {
		err.Message = fmt.Sprintf("column %s.%s does not exist", qualifier.name, name)
	}
	var similar suggestions
	for s := b.scope; s != nil; s = s.parent {
		for _, it := range s.items {
			isStored := it.relation != nil && it.relation.Kind != catalog.View
			if isStored && (qualifier == nil || qualifier == it) && chars.HasWord(systemColumns, name) {
				return b.refuseAt(at, `system column "%s"`, name)
			}
			if qualifier == nil && it.name != "" && slices.ContainsFunc(it.fields, func(f field) bool { return f.name == name }) {
				err = err.WithDetail(`There is a column named "%s" in table "%s", but it cannot be referenced from this part of the query.`, name, it.name)
				if s.needsLateral(it) {
					err = err.WithHint("To reference that column, you must mark this subquery with LATERAL.")
				}
				return b.errorAt(at, err)
			}
			similar.consider(it, qualifier, name)
		}
	}
	err.Hint = similar.hint()
	return b.errorAt(at, err)
}

// suggestions collects the columns whose names are nearest to a misspelt one.
type suggestions struct {
	distance int
	columns  []string
}

func (s *suggestions) consider(it, qualifier *item, name string) {
	const maxDistance = 3
	if it.name == "" {
		return
	}
	for _, f := range it.fields {
		d := editDistance(f.name, name)
		if d > len(name)/2 {
			continue
		}
		if qualifier != nil {
			d += editDistance(it.name, qualifier.name)
		}
		if len(s.columns) == 0 || d < s.distance {
			s.distance, s.columns = d, nil
		}
		if d == s.distance && d <= maxDistance {
			s.columns = append(s.columns, `the column "`+it.name+"."+f.name+`"`)
		}
	}
}

func (s *suggestions) hint() string {
	if len(s.columns) == 0 || len(s.columns) > 2 {
		return ""
	}
	return "Perhaps you meant to reference " + strings.Join(s.columns, " or ") + "."
}

func editDistance(a, b string) int {
	target := []rune(b)
	row := make([]int, len(target)+1)
	for j := range row {
		row[j] = j
	}
	for _, r := range a {
		diagonal := row[0]
		row[0]++
		for j, t := range target {
			if r != t {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(target)]
}
