package bind

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
)

// rowID makes a scan report the id of each row.
func (b *binder) rowID(scan *ir.TableScan) ir.Column {
	if scan.RowID.ID == 0 {
		scan.RowID = b.newColumn("ctid", systype.Tid)
	}
	return scan.RowID
}

// systemField returns a system column of an item, or nil if it offers none of
// that name.
func (b *binder) systemField(it *item, name string) *field {
	scan, _ := it.source.(*ir.TableScan)
	switch {
	case name == "ctid" && scan != nil && !scan.Relation.IsSystem() && scan.Relation.Kind != catalog.SequenceRelation:
		c := b.rowID(scan)
		b.origins[c.ID] = origin{it.scope, it, name}
		return &field{name: name, expr: c.Ref()}
	case name == "tableoid" && scan != nil && scan.Relation.Kind != catalog.SequenceRelation:
		// The first column of a system relation, like the id of a row, is NULL only where an
		// outer join has padded it.
		witness := b.systemField(it, "ctid")
		if witness == nil {
			witness = &it.fields[0]
		}
		// As a regclass, the constant keeps its meaning in a dump.
		id := &ir.Cast{Arg: ir.Int(systype.Regclass, int64(scan.Relation.OID)), T: systype.Oid, Explicit: true}
		return &field{name: name, expr: &ir.Case{
			Whens: []ir.When{{Cond: &ir.Is{Arg: witness.expr, Test: ir.IsNull}, Then: ir.Null(systype.Oid)}}, Else: id, T: systype.Oid,
		}}
	case name == "xmax" && it.replaced != nil:
		// Applications tell an inserted row from an updated one by its being zero.
		inserted := &ir.Is{Arg: it.replaced.RowID.Ref(), Test: ir.IsNull}
		return &field{name: name, expr: &ir.Case{
			Whens: []ir.When{{Cond: inserted, Then: ir.Int(systype.Xid, 0)}}, Else: ir.Int(systype.Xid, 1), T: systype.Xid,
		}}
	}
	return nil
}
