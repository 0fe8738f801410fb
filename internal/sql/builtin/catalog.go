package builtin

import (
	"math"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// addCatalog adds what queries on the system catalogs call.
func addCatalog(t *table) {
	t.fn("current_schemas", of(tBool), systype.NameArray, texts(func(r *row, dst []byte) ([]byte, error) {
		return datum.AppendTextList(dst, r.Catalog.Schemas(r.int(0) != 0)), nil
	}), stable, serial)
	t.fn("pg_table_is_visible", of(tOid), tBool, bools(func(r *row) (bool, error) {
		name, ok := r.Catalog.VisibleName(catalog.OID(r.int(0)))
		if !ok {
			r.setNull()
		}
		return name.Schema == "", nil
	}), stable, serial)
	t.fn("age", of(systype.Xid), tInt4, ints(func(r *row) (int64, error) {
		if r.int(0) == 0 {
			return math.MaxInt32, nil
		}
		return int64(int32(int64(r.Storage.NextWriteID()) - r.int(0))), nil
	}), stable, serial)
	summary := systype.RecordOf([]sqltype.Field{{Name: "all_visible", Type: tInt8}, {Name: "all_frozen", Type: tInt8}})
	t.fn("pg_visibility_map_summary", of(tRegclass), summary, texts(markedPages), volatile, serial)
}

// markedPages counts the all-visible pages of a table, and the frozen.
func markedPages(r *row, dst []byte) ([]byte, error) {
	if !r.Catalog.Rights().Inherits(catalog.StatScanTablesRole) {
		return nil, catalog.ErrDeniedAs("function", "pg_visibility_map_summary")
	}
	rel, err := r.Catalog.RelationByID(r.Ctx, catalog.OID(r.int(0)), lock.AccessShare)
	switch {
	case err != nil:
		return nil, err
	case rel == nil:
		return nil, pgerr.New(pgerr.UndefinedTable, "could not open relation with OID %d", r.int(0))
	case rel.Kind != catalog.Table && rel.Kind != catalog.MaterializedView:
		return nil, pgerr.New(pgerr.WrongObjectType, `relation "%s" is of wrong relation kind`, rel.Name)
	}
	visible, frozen, err := r.Storage.MarkedPages(r.Ctx, rel)
	return datum.AppendRow(dst, []*vector.Vector{ir.Int(tInt8, visible).Value, ir.Int(tInt8, frozen).Value}, 0), err
}

// SchemaName returns the text form of a regnamespace.
func SchemaName(r catalog.Resolver, id catalog.OID) string {
	if n := r.NamespaceByID(id); n != nil {
		return QuoteIdent(n.Name)
	}
	return numberName(id)
}

// lookupSchema reads the text form of a regnamespace.
func lookupSchema(r catalog.Resolver, text string) (catalog.OID, error) {
	if isNumberName(text) {
		return parseNumberName(text)
	}
	parts, ok := datum.SplitNames(text, ".")
	if !ok || len(parts) != 1 {
		return 0, errNameSyntax
	}
	if n := r.Namespace(parts[0]); n != nil {
		return n.OID, nil
	}
	return 0, catalog.ErrNoSchema(parts[0])
}
