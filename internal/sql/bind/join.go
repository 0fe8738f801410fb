package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// maxJoinColumns keeps the lists of a long chain of joins from growing with the
// square of its length.
const maxJoinColumns = 32767

func joinKind(t ast.JoinType) ir.JoinKind {
	switch t {
	case ast.JoinType_JOIN_LEFT:
		return ir.LeftJoin
	case ast.JoinType_JOIN_RIGHT:
		return ir.RightJoin
	case ast.JoinType_JOIN_FULL:
		return ir.FullJoin
	}
	return ir.InnerJoin
}

func (b *binder) join(n *ast.JoinExpr) (fromItem, error) {
	s, j := b.scope, &ir.Join{Kind: joinKind(n.Jointype)}
	outer := slices.Clip(s.visible)
	defer func() { s.visible = outer }()
	left, err := b.fromItem(n.Larg)
	if err != nil {
		return fromItem{}, err
	}
	s.visible = append(outer, laterally(left.exposures, j.Kind == ir.RightJoin || j.Kind == ir.FullJoin)...)
	right, err := b.fromItem(n.Rarg)
	if err != nil {
		return fromItem{}, err
	}
	if err := checkAliases(left.exposures, right.exposures); err != nil {
		return fromItem{}, err
	}
	j.Left, j.Right = left.source, right.source
	s.visible = slices.Concat(left.exposures, right.exposures)
	names := identifiers(n.UsingClause)
	if n.IsNatural {
		names = sharedNames(left.fields(), right.fields())
	}
	fields, err := b.using(j, names, left.fields(), right.fields())
	if err != nil {
		return fromItem{}, err
	}
	if quals := n.Quals; quals != nil {
		if call := quals.GetFuncCall(); b.stored && call != nil && lastName(call.Funcname) == deparse.Using {
			quals, j.Using = call.Args[0], true
		}
		if j.On, err = b.condition(inJoin, quals, "JOIN/ON"); err != nil {
			return fromItem{}, err
		}
	}
	j.Cross = j.On == nil
	exposures, err := b.exposeJoin(n, s.visible, fields, len(names))
	pad(left.exposures, j.Kind == ir.RightJoin || j.Kind == ir.FullJoin)
	pad(right.exposures, j.Kind == ir.LeftJoin || j.Kind == ir.FullJoin)
	return fromItem{j, exposures}, err
}

func pad(side []exposure, padded bool) {
	for _, e := range side {
		e.padded = e.padded || padded
	}
}

// exposeJoin returns the names that a join brings: its own columns, of which
// the first are merged, and the names of its sides unless an alias hides them.
func (b *binder) exposeJoin(n *ast.JoinExpr, sides []exposure, fields []field, merged int) ([]exposure, error) {
	if len(fields) > maxJoinColumns {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "joins can have at most %d columns", maxJoinColumns)
	}
	b.nodes += len(fields) / 4
	whole := &item{name: aliasOr(n.Alias, ""), fields: fields}
	if n.Alias != nil {
		if len(n.Alias.Colnames) > len(fields) {
			return nil, pgerr.New(pgerr.InvalidColumnReference,
				`join expression "%s" has %d columns available but %d columns specified`, whole.name, len(fields), len(n.Alias.Colnames))
		}
		for i, name := range identifiers(n.Alias.Colnames) {
			fields[i].name = name
		}
		b.scope.items = append(b.scope.items, whole)
		return expose(whole), nil
	}
	var exposures []exposure
	for _, e := range sides {
		if e.byColumn = false; e.byName {
			exposures = append(exposures, e)
		}
	}
	if alias := n.JoinUsingAlias; alias != nil {
		shared := []exposure{{item: &item{name: alias.Aliasname, fields: fields[:merged]}, byName: true}}
		if err := checkAliases(exposures, shared); err != nil {
			return nil, err
		}
		exposures = append(exposures, shared...)
	}
	return append(exposures, expose(whole)...), nil
}

func sharedNames(left, right []field) []string {
	var names []string
	for _, l := range left {
		if slices.ContainsFunc(right, func(r field) bool { return r.name == l.name }) {
			names = append(names, l.name)
		}
	}
	return names
}

// using makes j compare the named columns. It returns the columns of the join:
// one for each name, then the rest of either side.
func (b *binder) using(j *ir.Join, names []string, left, right []field) ([]field, error) {
	var (
		fields = make([]field, 0, len(left)+len(right))
		tests  []ir.Expr
	)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, pgerr.New(pgerr.DuplicateColumn, `column name "%s" appears more than once in USING clause`, name)
		}
		l, err := b.usingColumn(left, name, "left")
		if err != nil {
			return nil, err
		}
		r, err := b.usingColumn(right, name, "right")
		if err != nil {
			return nil, err
		}
		test, err := b.operator("=", nowhere, operand{b.use(l, b.scope, nowhere), nowhere}, operand{b.use(r, b.scope, nowhere), nowhere})
		if err != nil {
			return nil, err
		}
		value, err := b.merge(j.Kind, l, r)
		if err != nil {
			return nil, err
		}
		fields, tests = append(fields, field{name: name, expr: value}), append(tests, test)
	}
	if len(tests) > 0 {
		j.On, j.Using = connect(ir.And, tests...), true
	} else if j.Kind != ir.InnerJoin {
		j.On = ir.Int(sqltype.Bool, 1)
	}
	for _, f := range slices.Concat(left, right) {
		if !slices.Contains(names, f.name) {
			fields = append(fields, f)
		}
	}
	return fields, nil
}

func (b *binder) usingColumn(fields []field, name, side string) (ir.Expr, error) {
	named := func(f field) bool { return f.name == name }
	i := slices.IndexFunc(fields, named)
	switch {
	case i < 0:
		return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" specified in USING clause does not exist in %s table`, name, side)
	case slices.ContainsFunc(fields[i+1:], named):
		return nil, pgerr.New(pgerr.AmbiguousColumn, `common column name "%s" appears more than once in %s table`, name, side)
	}
	return b.read(&fields[i]), nil
}

// merge returns the value of a column that both sides of a join share.
func (b *binder) merge(kind ir.JoinKind, left, right ir.Expr) (ir.Expr, error) {
	sides, t, err := b.unify([]operand{{left, nowhere}, {right, nowhere}}, "JOIN/USING")
	switch {
	case err != nil:
		return nil, err
	case kind == ir.FullJoin:
		return &ir.Coalesce{Args: sides, T: t}, nil
	case kind == ir.RightJoin, kind == ir.InnerJoin && sides[0] != left && sides[1] == right:
		return sides[1], nil
	}
	return sides[0], nil
}
