package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// tableElements binds the list in CREATE TABLE, or ADD COLUMN. What may name a later column
// waits until all the columns are known.
type tableElements struct {
	*binder
	rel         *catalog.Relation
	constraints []*ast.Constraint
	// generated has the ids of the columns that generators computes.
	generated  []int
	generators []*ast.Node
	// The steps that complete the table, in the order in which they run.
	sequences, checks, keys, copied, foreignKeys []ir.Alteration
}

func (b *binder) tableElements(rel *catalog.Relation, nodes []*ast.Node) (_ []ir.Alteration, err error) {
	t := tableElements{binder: b, rel: rel}
	for _, element := range nodes {
		switch e := element.GetNode().(type) {
		case *ast.Node_ColumnDef:
			err = t.defineColumn(e.ColumnDef)
		case *ast.Node_TableLikeClause:
			err = t.like(e.TableLikeClause)
		default:
			t.constraints = append(t.constraints, element.GetConstraint())
		}
		if err != nil {
			return nil, err
		}
	}
	if err := t.finishColumns(); err != nil {
		return nil, err
	}
	steps, err := t.constraintSteps()
	if err != nil {
		return nil, err
	}
	return slices.Concat(t.sequences, steps), checkNewColumns(rel)
}

// finishColumns comes once all columns are known.
func (t *tableElements) finishColumns() error {
	if err := checkNewColumns(t.rel); err != nil {
		return err
	}
	for i, id := range t.generated {
		if err := t.setGenerated(t.rel, id, t.generators[i], t.generated); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableElements) constraintSteps() ([]ir.Alteration, error) {
	for _, c := range t.constraints {
		if err := t.tableConstraint(c); err != nil {
			return nil, err
		}
	}
	return slices.Concat(t.checks, mergeKeys(t.keys), t.copied, t.foreignKeys), nil
}

var serialTypes = map[string]sqltype.Type{
	"smallserial": sqltype.Int2, "serial2": sqltype.Int2, "serial": sqltype.Int4, "serial4": sqltype.Int4,
	"bigserial": sqltype.Int8, "serial8": sqltype.Int8,
}

func (t *tableElements) columnType(n *ast.ColumnDef) (typ sqltype.Type, serial bool, err error) {
	typ, serial = serialTypes[strings.TrimPrefix(dotted(n.TypeName.GetNames()), builtinSchema+".")]
	switch at := n.TypeName.GetLocation(); {
	case n.TypeName.GetSetof():
		err = pgerr.New(pgerr.InvalidTableDefinition, `column "%s" cannot be declared SETOF`, n.Colname)
	case len(n.Fdwoptions) > 0:
		err = t.refuseAt(n.Location, "OPTIONS on a column")
	case !serial:
		typ, err = t.typeName(n.TypeName)
	case len(n.TypeName.ArrayBounds) > 0:
		err = t.failAt(at, pgerr.FeatureNotSupported, "array of serial is not implemented")
	case len(n.TypeName.Typmods) > 0:
		err = t.failAt(at, pgerr.SyntaxError, `type modifier is not allowed for type "%s"`, typ.SQLName)
	}
	return typ, serial, err
}

func (t *tableElements) defineColumn(n *ast.ColumnDef) error {
	typ, serial, err := t.columnType(n)
	if err != nil {
		return err
	}
	if typ, err = t.collatedType(typ, n.CollClause); err != nil {
		return err
	}
	id := addColumn(t.rel, n.Colname, typ)
	column := &t.rel.Schema.Columns[id]
	constraints, err := t.withAttributes(n)
	if err := cmp.Or(setStorage(column, n.StorageName), setCompression(column, n.Compression), err); err != nil {
		return err
	}
	if serial {
		t.sequences = append(t.sequences, &ir.AddSequence{Column: id})
		constraints = append(constraints,
			&ast.Constraint{Contype: ast.ConstrType_CONSTR_DEFAULT, Location: nowhere},
			&ast.Constraint{Contype: ast.ConstrType_CONSTR_NOTNULL, Location: nowhere})
	}
	for i, c := range constraints {
		for _, earlier := range constraints[:i] {
			if problem := cmp.Or(conflicts[[2]ast.ConstrType{earlier.Contype, c.Contype}], conflicts[[2]ast.ConstrType{c.Contype, earlier.Contype}]); problem != "" {
				return t.failAt(c.Location, pgerr.SyntaxError, `%s for column "%s" of table "%s"`, problem, n.Colname, t.rel.Name)
			}
		}
		if err := t.columnConstraint(id, c); err != nil {
			return err
		}
	}
	return nil
}

// conflicts has the pairs of clauses that no column can have.
var conflicts = map[[2]ast.ConstrType]string{
	{ast.ConstrType_CONSTR_NULL, ast.ConstrType_CONSTR_NOTNULL}:        "conflicting NULL/NOT NULL declarations",
	{ast.ConstrType_CONSTR_NULL, ast.ConstrType_CONSTR_PRIMARY}:        "conflicting NULL/NOT NULL declarations",
	{ast.ConstrType_CONSTR_NULL, ast.ConstrType_CONSTR_IDENTITY}:       "conflicting NULL/NOT NULL declarations",
	{ast.ConstrType_CONSTR_DEFAULT, ast.ConstrType_CONSTR_DEFAULT}:     "multiple default values specified",
	{ast.ConstrType_CONSTR_IDENTITY, ast.ConstrType_CONSTR_IDENTITY}:   "multiple identity specifications",
	{ast.ConstrType_CONSTR_GENERATED, ast.ConstrType_CONSTR_GENERATED}: "multiple generation clauses specified",
	{ast.ConstrType_CONSTR_DEFAULT, ast.ConstrType_CONSTR_IDENTITY}:    "both default and identity specified",
	{ast.ConstrType_CONSTR_DEFAULT, ast.ConstrType_CONSTR_GENERATED}:   "both default and generation expression specified",
	{ast.ConstrType_CONSTR_IDENTITY, ast.ConstrType_CONSTR_GENERATED}:  "both identity and generation expression specified",
}

func (t *tableElements) columnConstraint(id int, c *ast.Constraint) (err error) {
	switch column, rules := t.rel.Schema.Columns[id], &t.rel.Rules[id]; c.Contype {
	case ast.ConstrType_CONSTR_NULL:
	case ast.ConstrType_CONSTR_NOTNULL:
		return t.addNotNull(rules, c)
	case ast.ConstrType_CONSTR_DEFAULT:
		if c.RawExpr == nil {
			return nil // that of a serial comes with its sequence
		}
		rules.Default, rules.DefaultUses, err = t.storedDefault(c.RawExpr, column.Name, column.Type)
		return err
	case ast.ConstrType_CONSTR_IDENTITY:
		step, err := t.addIdentity(id, c)
		t.sequences, rules.NotNull = append(t.sequences, step), true
		return err
	case ast.ConstrType_CONSTR_GENERATED:
		rules.Virtual = c.GeneratedKind != "s"
		t.generated, t.generators = append(t.generated, id), append(t.generators, c.RawExpr)
	default:
		t.constraints = append(t.constraints, c)
	}
	return nil
}

func (t *tableElements) tableConstraint(c *ast.Constraint) error {
	if c.Contype == ast.ConstrType_CONSTR_NOTNULL {
		id := t.rel.Column(dotted(c.Keys))
		if id < 0 {
			return catalog.ErrNoColumn(t.rel, dotted(c.Keys))
		}
		return t.addNotNull(&t.rel.Rules[id], c)
	}
	s, err := t.constraint(t.rel, c)
	if err != nil {
		return err
	}
	// NOT VALID means nothing for a table with no rows.
	s.Constraint.Validated = true
	switch kind := s.Constraint.Kind; {
	case s.UsingIndex != "":
		return t.failAt(c.Location, pgerr.FeatureNotSupported, "cannot use an existing index in CREATE TABLE")
	case kind == catalog.Check:
		t.checks = append(t.checks, s)
	case kind == catalog.ForeignKey:
		t.foreignKeys = append(t.foreignKeys, s)
	case kind == catalog.Unique:
		t.keys = append(t.keys, s)
	case len(t.keys) > 0 && t.keys[0].(*ir.AddConstraint).Constraint.Kind == catalog.PrimaryKey:
		return t.failAt(c.Location, pgerr.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, t.rel.Name)
	default:
		t.keys = slices.Insert(t.keys, 0, ir.Alteration(s))
	}
	return nil
}

// mergeKeys leaves out each key that repeats an earlier one, which takes its
// name if it has none.
func mergeKeys(keys []ir.Alteration) (merged []ir.Alteration) {
	for _, step := range keys {
		key := step.(*ir.AddConstraint)
		i := slices.IndexFunc(merged, func(step ir.Alteration) bool { return sameKey(key, step.(*ir.AddConstraint)) })
		if i < 0 {
			merged = append(merged, key)
		} else if earlier := &merged[i].(*ir.AddConstraint).Constraint; earlier.Name == "" {
			earlier.Name = key.Constraint.Name
		}
	}
	return merged
}

func sameKey(a, b *ir.AddConstraint) bool {
	x, y := a.Index.Index, b.Index.Index
	return x.Keys == y.Keys && slices.Equal(x.Columns, y.Columns) && x.NullsNotDistinct == y.NullsNotDistinct &&
		x.Deferrable == y.Deferrable && a.Constraint.InitiallyDeferred == b.Constraint.InitiallyDeferred
}

func (b *binder) addNotNull(rules *catalog.ColumnRules, c *ast.Constraint) error {
	if c.Conname != "" && rules.NotNullName != "" && rules.NotNullName != c.Conname {
		return pgerr.New(pgerr.SyntaxError, `conflicting not-null constraint names "%s" and "%s"`, rules.NotNullName, c.Conname)
	}
	rules.NotNull, rules.NotNullName = true, cmp.Or(c.Conname, rules.NotNullName)
	return b.checkModifiers(c)
}
