package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

func (b *binder) copy(n *ast.CopyStmt) (ir.Statement, error) {
	s := &ir.Copy{Client: n.Filename == "" && !namesFile(b.source.Text), File: n.Filename}
	switch {
	case n.IsProgram:
		return nil, pgerr.Unsupported("COPY with PROGRAM")
	case s.Client && b.env.Function != nil:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot COPY to/from client in an SQL function")
	}
	bindRows := b.copyTable
	if n.Query != nil {
		bindRows = b.copyQuery
	}
	if err := bindRows(n, s); err != nil {
		return nil, err
	}
	if err := b.copyOptions(n, s); err != nil || !n.IsFrom {
		return s, err
	}
	return s, b.copyFallbacks(s)
}

// namesFile tells an empty file name from STDIN and STDOUT, which the parser's tree does not.
func namesFile(statement string) bool {
	tokens, depth := parse.Tokens(statement), 0
	for i, t := range tokens {
		switch {
		case t.Is("("):
			depth++
		case t.Is(")"):
			depth--
		case depth == 0 && t.IsString():
			return i > 0 && tokens[i-1].Is("from", "to")
		case depth == 0 && t.Is("where"):
			return false
		}
	}
	return false
}

func (b *binder) copyQuery(n *ast.CopyStmt, s *ir.Copy) (err error) {
	// The statement takes no parameters of its own.
	b.env.InferParams = false
	switch q := n.Query.GetSelectStmt(); {
	case q == nil:
		s.Query, err = b.returned(n.Query)
	case leftmost(q).IntoClause != nil:
		err = pgerr.Unsupported("COPY (SELECT INTO)")
	default:
		s.Query, err = b.query(n.Query)
	}
	if err != nil {
		return err
	}
	for _, t := range s.Query.Targets {
		s.Columns = append(s.Columns, format.Column{Name: t.Name, Type: t.Type})
	}
	return nil
}

// returned gives a query for the rows that a statement returns as it changes them.
func (b *binder) returned(node *ast.Node) (*ir.Query, error) {
	cte, err := b.changeCTE("copied", node)
	if err != nil {
		return nil, err
	}
	if cte.Change.Returning == nil {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
	}
	b.withs = append(b.withs, &withQuery{cte: cte})
	return b.project(b.scanCTE(cte)), nil
}

func (b *binder) copyTable(n *ast.CopyStmt, s *ir.Copy) error {
	mode := lock.AccessShare
	if n.IsFrom {
		mode = lock.RowExclusive
	}
	rel, err := b.guardedRelation(n.Relation, mode, catalog.GuardOf(mode))
	switch {
	case err != nil:
		return err
	case rel.Kind == catalog.View && !n.IsFrom:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy from view "%s"`, rel.Name).
			WithHint("Try the COPY (SELECT ...) TO variant.")
	case rel.Kind == catalog.View && !rel.HasRowTrigger(catalog.InsteadOf, catalog.OnInsert):
		return pgerr.New(pgerr.WrongObjectType, `cannot copy to view "%s"`, rel.Name).
			WithHint("To enable copying to a view, provide an INSTEAD OF INSERT trigger.")
	case rel.Kind == catalog.View:
	case rel.Kind == catalog.IndexRelation:
		return catalog.WrongKind(rel, `cannot open relation "%s"`)
	case rel.Kind != catalog.Table && n.IsFrom:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy to %s "%s"`, rel.Kind, rel.Name)
	case rel.Kind == catalog.SequenceRelation:
		return pgerr.New(pgerr.WrongObjectType, `cannot copy from sequence "%s"`, rel.Name)
	}
	ids, err := copiedColumns(rel, identifiers(n.Attlist))
	if err != nil {
		return err
	}
	s.Relation = rel
	for _, id := range ids {
		c := &rel.Schema.Columns[id]
		s.Columns = append(s.Columns, format.Column{Name: c.Name, Type: c.Type, HasDefault: b.hasDefault(rel, id)})
	}
	if n.IsFrom {
		b.needToWrite(&destination{named: rel}, catalog.MayInsert, func() []int { return ids })
		if err := b.copyDefaults(s, ids); err != nil || n.WhereClause == nil {
			return err
		}
		return b.copyWhere(s, n.WhereClause)
	}
	b.need(b.reader, rel, catalog.MaySelect, ids...)
	s.Query = b.copyScan(rel, ids)
	return nil
}

// hasDefault reports whether a column has one of its own or from its domain.
func (b *binder) hasDefault(rel *catalog.Relation, id int) bool {
	if domain := rel.Schema.Columns[id].Type.Domain; domain != nil {
		if d := b.env.Catalog.TypeDefinition(domain.OID); d != nil && d.Default != "" {
			return true
		}
	}
	return rel.Rules[id].Default != ""
}

// copiedColumns returns the ids of the named columns, or, if none is named, of
// all that are not generated.
func copiedColumns(rel *catalog.Relation, names []string) (ids []int, err error) {
	for _, name := range names {
		id := rel.Column(name)
		switch {
		case id < 0:
			return nil, errNoCopyColumn(rel, name)
		case rel.Rules[id].Generated != "":
			return nil, pgerr.New(pgerr.InvalidColumnReference, `column "%s" is a generated column`, name).
				WithDetail("Generated columns cannot be used in COPY.")
		case slices.Contains(ids, id):
			return nil, errCopyColumnTwice(name)
		}
		ids = append(ids, id)
	}
	for id, c := range rel.Schema.Columns {
		if len(names) == 0 && !c.Dropped && rel.Rules[id].Generated == "" {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func errNoCopyColumn(rel *catalog.Relation, name string) error {
	if rel == nil {
		return pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name)
	}
	return catalog.ErrNoColumn(rel, name)
}

func errCopyColumnTwice(name string) error {
	return pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name)
}

var inCopyWhere = clause{name: "COPY FROM WHERE conditions", noSubquery: "COPY FROM WHERE condition"}

func (b *binder) copyWhere(s *ir.Copy, where *ast.Node) error {
	defer func(outer *scope) { b.scope = outer }(b.scope)
	b.pushScope()
	scan := b.newScan(s.Relation, s.Relation.Name)
	it, err := b.newItem(scan.Alias, scan.Columns, nil)
	if err != nil {
		return err
	}
	b.scope.visible, s.Row = expose(it), scan.Output()
	if s.Where, err = b.condition(inCopyWhere, where, "WHERE"); err != nil {
		return err
	}
	for id, c := range scan.Columns {
		if s.Relation.Rules[id].Generated != "" && findRef(func(used ir.ColumnID) bool { return used == c.ID }, s.Where) != nil {
			return pgerr.New(pgerr.InvalidColumnReference, "generated columns are not supported in COPY FROM WHERE conditions").
				WithDetail(`Column "%s" is a generated column.`, c.Name)
		}
	}
	return nil
}

func (b *binder) copyScan(rel *catalog.Relation, ids []int) *ir.Query {
	scan := b.newScan(rel, "")
	q := &ir.Query{From: scan}
	for _, id := range ids {
		q.Targets = append(q.Targets, b.newTarget(scan.Columns[id].Name, scan.Columns[id].Ref()))
	}
	return q
}
