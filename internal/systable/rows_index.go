package systable

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

type constraintRow struct{ *catalog.Constraint }

func (r constraintRow) fields(c *codec) {
	c.oid("id", &r.OID)
	c.oid("table", &r.Table)
	c.oid("namespace", &r.Namespace)
	c.text("name", &r.Name)
	integer(c, "kind", sqltype.Int2, &r.Kind)
	c.columnIDs("columns", &r.Columns)
	c.text("expression", &r.Expr)
	c.oid("index", &r.Index)
	c.boolean("deferrable", &r.Deferrable)
	c.boolean("initially_deferred", &r.InitiallyDeferred)
	c.boolean("validated", &r.Validated)
	c.oid("referenced", &r.Referenced)
	c.columnIDs("referenced_columns", &r.ReferencedColumns)
	c.boolean("match_full", &r.MatchFull)
	integer(c, "on_update", sqltype.Int2, &r.OnUpdate)
	integer(c, "on_delete", sqltype.Int2, &r.OnDelete)
	c.columnIDs("set_columns", &r.SetColumns)
	c.boolean("referring_off", &r.ReferringOff)
	c.boolean("referenced_off", &r.ReferencedOff)
}

func (r constraintRow) owner() catalog.OID    { return r.OID }
func (r constraintRow) attach(e *Entry) error { return e.setObject(r.Constraint) }

type indexRow struct {
	object catalog.OID
	*catalog.Index
}

func (r *indexRow) fields(c *codec) {
	c.oid("object", &r.object)
	c.oid("table", &r.Table)
	integer(c, "keys", sqltype.Int2, &r.Keys)
	c.boolean("unique", &r.Unique)
	c.boolean("nulls_not_distinct", &r.NullsNotDistinct)
	c.boolean("deferrable", &r.Deferrable)
	c.text("predicate", &r.Predicate)
	c.boolean("valid", &r.Valid)
	c.boolean("retired", &r.Retired)
	c.boolean("clustered", &r.Clustered)
}

func (r *indexRow) owner() catalog.OID { return r.object }

func (r *indexRow) attach(e *Entry) error {
	rel, ok := e.Object.(*catalog.Relation)
	if !ok || rel.Kind != catalog.IndexRelation {
		return (&item{object: r.object}).stray()
	}
	rel.Index = r.Index
	return nil
}

type indexColumnRow struct {
	item
	catalog.IndexColumn
}

func (r *indexColumnRow) fields(c *codec) {
	r.item.fields(c)
	integer(c, "column", sqltype.Int2, &r.Column)
	c.text("expression", &r.Expr)
	c.boolean("descending", &r.Desc)
	c.boolean("nulls_first", &r.NullsFirst)
	c.text("class", &r.Class)
	c.boolean("collated", &r.Collated)
}

func (r *indexColumnRow) attach(e *Entry) error {
	rel, ok := e.Object.(*catalog.Relation)
	if !ok || rel.Index == nil || r.position < 0 {
		return r.stray()
	}
	place(&rel.Index.Columns, r.position, r.IndexColumn)
	return nil
}

type sequenceRow struct {
	object catalog.OID
	*catalog.Sequence
}

func (r *sequenceRow) fields(c *codec) {
	c.oid("object", &r.object)
	c.sqlType("type", &r.Type)
	integer(c, "start", sqltype.Int8, &r.Start)
	integer(c, "increment", sqltype.Int8, &r.Increment)
	integer(c, "min", sqltype.Int8, &r.Min)
	integer(c, "max", sqltype.Int8, &r.Max)
	integer(c, "cache", sqltype.Int8, &r.Cache)
	c.boolean("cycle", &r.Cycle)
	c.oid("owner", &r.Owner)
	integer(c, "owner_column", sqltype.Int2, &r.OwnerColumn)
}

func (r *sequenceRow) owner() catalog.OID { return r.object }

func (r *sequenceRow) attach(e *Entry) error {
	rel, ok := e.Object.(*catalog.Relation)
	if !ok || rel.Kind != catalog.SequenceRelation {
		return (&item{object: r.object}).stray()
	}
	rel.Sequence = r.Sequence
	return nil
}
