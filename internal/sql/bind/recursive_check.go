package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// orderRecursive puts the queries of a WITH RECURSIVE after those that they read,
// and marks and checks those that read themselves.
func (b *binder) orderRecursive(queries []*withQuery) (ordered []*withQuery, err error) {
	reads := map[*withQuery][]*withQuery{}
	for _, w := range queries {
		finder := nameFinder{b: b, found: func(r *ast.RangeVar, _ string) error {
			if i := indexOfWith(queries, r.Relname); i >= 0 && queries[i] == w {
				w.recursive = true
			} else if i >= 0 {
				reads[w] = append(reads[w], queries[i])
			}
			return nil
		}}
		if err := finder.walk(w.Ctequery); err != nil {
			return nil, err
		}
	}
	placed := map[*withQuery]bool{}
	for len(queries) > 0 {
		if err := work.Err(b.ctx); err != nil {
			return nil, err
		}
		i := slices.IndexFunc(queries, func(w *withQuery) bool {
			return !slices.ContainsFunc(reads[w], func(other *withQuery) bool { return !placed[other] })
		})
		if i < 0 {
			return nil, b.failAt(queries[0].Location, pgerr.FeatureNotSupported, "mutual recursion between WITH items is not implemented")
		}
		w := queries[i]
		placed[w], ordered, queries = true, append(ordered, w), slices.Delete(queries, i, i+1)
		// Canonical SQL spells out the WITH queries that the user's had inside.
		if w.recursive && !b.stored {
			if err := b.checkRecursion(w); err != nil {
				return nil, err
			}
		}
	}
	return ordered, nil
}

// checkRecursion requires the one form of recursion that can be run as a loop.
func (b *binder) checkRecursion(w *withQuery) error {
	n := w.Ctequery.GetSelectStmt()
	switch {
	case n == nil:
		return b.failAt(w.Location, pgerr.InvalidRecursion, `recursive query "%s" must not contain data-modifying statements`, w.Ctename)
	case n.Op != ast.SetOperation_SETOP_UNION:
		return b.failAt(w.Location, pgerr.InvalidRecursion,
			`recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`, w.Ctename)
	case len(n.SortClause) > 0:
		return b.failAt(w.Location, pgerr.FeatureNotSupported, "ORDER BY in a recursive query is not implemented")
	case n.LimitOffset != nil:
		return b.failAt(w.Location, pgerr.FeatureNotSupported, "OFFSET in a recursive query is not implemented")
	case n.LimitCount != nil:
		return b.failAt(w.Location, pgerr.FeatureNotSupported, "LIMIT in a recursive query is not implemented")
	case len(n.LockingClause)+len(n.Larg.LockingClause)+len(n.Rarg.LockingClause) > 0:
		return b.failAt(w.Location, pgerr.FeatureNotSupported, "FOR UPDATE/SHARE in a recursive query is not implemented")
	}
	uses := 0
	finder := nameFinder{b: b, found: func(r *ast.RangeVar, place string) error {
		if r.Relname != w.Ctename {
			return nil
		}
		if uses++; place == "" && uses > 1 {
			place = "more than once"
		}
		if place == "" {
			return nil
		}
		return b.failAt(r.Location, pgerr.InvalidRecursion, `recursive reference to query "%s" must not appear %s`, w.Ctename, place)
	}}
	if err := finder.within(true, "within a subquery").walk(n.WithClause); err != nil {
		return err
	}
	if err := finder.within(true, "within its non-recursive term").walk(n.Larg); err != nil {
		return err
	}
	return finder.walk(n.Rarg)
}

// nameFinder looks in the parser's tree for the names in FROM that could be those of
// WITH queries defined outside it.
type nameFinder struct {
	b     *binder
	found func(r *ast.RangeVar, place string) error
	// hidden has the names that inner WITH clauses have taken.
	hidden []string
	// place, unless empty, says why a recursive reference may not stand here.
	place string
}

func (f nameFinder) within(applies bool, place string) nameFinder {
	if applies && f.place == "" {
		f.place = place
	}
	return f
}

func (f nameFinder) walk(m proto.Message) error {
	if !m.ProtoReflect().IsValid() {
		return nil
	}
	node, isNode := m.(*ast.Node)
	if isNode {
		if r := node.GetRangeVar(); r != nil && r.Schemaname == "" && !slices.Contains(f.hidden, r.Relname) {
			return f.found(r, f.place)
		}
	}
	// The sides of a set operation are not wrapped in nodes.
	if s, ok := m.(*ast.SelectStmt); isNode || ok && s.Larg != nil {
		if err := f.b.enter(); err != nil {
			return err
		}
		defer f.b.leave()
	}
	if statement, ok := m.(interface{ GetWithClause() *ast.WithClause }); ok {
		var err error
		if f, err = f.with(statement.GetWithClause()); err != nil {
			return err
		}
	}
	left, right := f, f
	switch n := m.(type) {
	case *ast.LockingClause:
		return nil
	case *ast.SubLink:
		f.place = "within a subquery"
	case *ast.JoinExpr:
		kind := joinKind(n.Jointype)
		left = f.within(kind == ir.RightJoin || kind == ir.FullJoin, "within an outer join")
		right = f.within(kind == ir.LeftJoin || kind == ir.FullJoin, "within an outer join")
	case *ast.SelectStmt:
		if n.Op == ast.SetOperation_SETOP_EXCEPT {
			left, right = f.within(n.All, "within EXCEPT"), f.within(true, "within EXCEPT")
		} else if n.Op == ast.SetOperation_SETOP_INTERSECT && n.All {
			left, right = f.within(true, "within INTERSECT"), f.within(true, "within INTERSECT")
		}
	}
	return eachChild(m, func(field protoreflect.Name, child proto.Message) error {
		switch field {
		case "with_clause":
			return nil
		case "larg":
			return left.walk(child)
		case "rarg":
			return right.walk(child)
		}
		return f.walk(child)
	})
}

// with looks into a WITH clause, which may be nil, and returns the finder for what follows it.
func (f nameFinder) with(n *ast.WithClause) (nameFinder, error) {
	f.hidden = slices.Clip(f.hidden)
	for _, node := range n.GetCtes() {
		if n.Recursive {
			f.hidden = append(f.hidden, node.GetCommonTableExpr().Ctename)
		}
	}
	for _, node := range n.GetCtes() {
		if err := f.walk(node); err != nil {
			return f, err
		}
		f.hidden = append(f.hidden, node.GetCommonTableExpr().Ctename)
	}
	return f, nil
}

// eachChild visits the nodes directly under m, in the order of its fields.
func eachChild(m proto.Message, visit func(protoreflect.Name, proto.Message) error) error {
	message := m.ProtoReflect()
	fields := message.Descriptor().Fields()
	if _, ok := m.(*ast.Node); ok {
		// Only one of its hundreds of fields is set.
		if field := message.WhichOneof(message.Descriptor().Oneofs().Get(0)); field != nil {
			return visit(field.Name(), message.Get(field).Message().Interface())
		}
		return nil
	}
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.Message() == nil || !message.Has(field):
		case field.IsList():
			list := message.Get(field).List()
			for j := range list.Len() {
				if err := visit(field.Name(), list.Get(j).Message().Interface()); err != nil {
					return err
				}
			}
		default:
			if err := visit(field.Name(), message.Get(field).Message().Interface()); err != nil {
				return err
			}
		}
	}
	return nil
}
