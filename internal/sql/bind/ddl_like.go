package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
)

// The parser's bits for the options of LIKE. The others copy things that no
// table has.
const (
	likeComments    = 1 << 0
	likeCompression = 1 << 1
	likeConstraints = 1 << 2
	likeDefaults    = 1 << 3
	likeGenerated   = 1 << 4
	likeIdentity    = 1 << 5
	likeIndexes     = 1 << 6
	likeStorage     = 1 << 8
)

// likeness copies the parts of one table to another, where the columns have other ids.
type likeness struct {
	*tableElements
	source  *catalog.Relation
	options uint32
	// ids has the new id of each column of source.
	ids []int
	// err is the first failure to move an expression.
	err error
}

func (t *tableElements) like(n *ast.TableLikeClause) error {
	if err := t.checkSchemaOf(n.Relation); err != nil {
		return err
	}
	source, err := t.relation(n.Relation, lock.AccessShare)
	if err != nil {
		return err
	}
	if source.Index != nil || source.Sequence != nil {
		return t.errorAt(n.Relation.Location, catalog.WrongKind(source, `relation "%s" is invalid in LIKE clause`))
	}
	if source.Kind == catalog.CompositeType {
		err = t.caller.CheckType(source.RowType())
	} else {
		err = t.caller.Check(source, catalog.MaySelect)
	}
	if err != nil {
		return err
	}
	l := likeness{tableElements: t, source: source, options: n.Options, ids: make([]int, len(source.Schema.Columns))}
	for i, c := range source.Schema.Columns {
		if !c.Dropped {
			l.ids[i] = addColumn(t.rel, c.Name, c.Type)
		}
	}
	for i, c := range source.Schema.Columns {
		if !c.Dropped {
			l.copyColumn(i)
		}
	}
	for _, c := range source.Constraints {
		if c.Kind == catalog.Check && l.includes(likeConstraints) {
			check := catalog.Constraint{Name: c.Name, Kind: c.Kind, Columns: l.moved(c.Columns), Expr: l.movedSQL(c.Expr), Uses: c.Uses, Validated: true}
			t.copied = append(t.copied, &ir.AddConstraint{Constraint: check, Comment: l.commentOn(c.OID, catalog.Itself)})
		}
	}
	for _, index := range source.Indexes {
		if l.includes(likeIndexes) {
			t.copied = append(t.copied, l.copyIndex(index))
		}
	}
	return l.err
}

func (l *likeness) includes(option uint32) bool { return l.options&option != 0 }

func (l *likeness) commentOn(id catalog.OID, about catalog.Subject) string {
	if !l.includes(likeComments) {
		return ""
	}
	return l.env.Catalog.Comment(id, about)
}

func (l *likeness) moved(columns []int) []int {
	ids := make([]int, len(columns))
	for i, id := range columns {
		ids[i] = l.ids[id]
	}
	return ids
}

// movedSQL returns a stored expression of the source over the new columns.
func (l *likeness) movedSQL(sql string) string {
	if sql == "" || l.err != nil {
		return ""
	}
	inner := l.overRow(l.rel)
	columns := make([]ir.Column, len(l.ids))
	for i, c := range l.source.Schema.Columns {
		if !c.Dropped {
			columns[i] = ir.Column{ID: ir.ColumnID(l.ids[i] + 1), Name: c.Name, Type: c.Type}
		}
	}
	var exprs []ir.Expr
	if exprs, l.err = inner.storedOver(columns, sql); l.err != nil {
		return ""
	}
	return deparse.Expr(exprs[0])
}

func (l *likeness) copyColumn(i int) {
	from, rules := l.source.Rules[i], &l.rel.Rules[l.ids[i]]
	rules.NotNull, rules.NotNullName = from.NotNull, from.NotNullName
	switch {
	case from.Identity != catalog.NoIdentity:
		if l.includes(likeIdentity) {
			options := optionsOf(l.source.SequenceOf(i).Sequence)
			l.sequences = append(l.sequences, &ir.AddSequence{Column: l.ids[i], Identity: from.Identity, Options: options})
		}
	case from.Generated != "":
		if l.includes(likeGenerated) {
			rules.Generated, rules.Virtual, rules.DefaultUses = l.movedSQL(from.Generated), from.Virtual, from.DefaultUses
		}
	case l.includes(likeDefaults):
		rules.Default, rules.DefaultUses = from.Default, from.DefaultUses
	}
	for _, subject := range []func(int) catalog.Subject{catalog.ColumnSubject, catalog.NotNullSubject} {
		if text := l.commentOn(l.source.OID, subject(i)); text != "" {
			l.copied = append(l.copied, &ir.SetComment{About: subject(l.ids[i]), Text: text})
		}
	}
	column := &l.rel.Schema.Columns[l.ids[i]]
	if l.includes(likeStorage) {
		column.Storage = l.source.Schema.Columns[i].Storage
	}
	if l.includes(likeCompression) {
		column.Compression = l.source.Schema.Columns[i].Compression
	}
}

func optionsOf(s *catalog.Sequence) ir.SequenceOptions {
	given := func(x int64) ir.Setting { return ir.Setting{Given: true, HasValue: true, Value: x} }
	return ir.SequenceOptions{
		Start: given(s.Start), Increment: given(s.Increment), Min: given(s.Min), Max: given(s.Max), Cache: given(s.Cache), Cycle: new(s.Cycle),
	}
}

func (l *likeness) copyIndex(from *catalog.Relation) ir.Alteration {
	index := from.Clone()
	index.Name, index.Index.Clustered = "", false
	index.Index.Predicate, index.Index.Columns = l.movedSQL(from.Index.Predicate), slices.Clone(from.Index.Columns)
	for i := range index.Index.Columns {
		if c := &index.Index.Columns[i]; c.Column >= 0 {
			c.Column = l.ids[c.Column]
		} else {
			c.Expr = l.movedSQL(c.Expr)
		}
	}
	key, comment := l.source.KeyOf(from.OID), l.commentOn(from.OID, catalog.Itself)
	if key == nil {
		return &ir.AddIndex{Index: index, Comment: comment}
	}
	return &ir.AddConstraint{Index: index, IndexComment: comment, Comment: l.commentOn(key.OID, catalog.Itself), Constraint: catalog.Constraint{
		Kind: key.Kind, Columns: l.moved(key.Columns), Deferrable: key.Deferrable, InitiallyDeferred: key.InitiallyDeferred, Validated: true,
	}}
}
