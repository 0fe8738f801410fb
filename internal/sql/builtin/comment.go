package builtin

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
)

// addComments adds the functions that read what COMMENT ON has stored.
func addComments(t *table) {
	t.fn("obj_description", of(tOid), tText, comments(func(r *row) string {
		return objectComment(r.Catalog, catalog.OID(r.int(0)))
	}), stable, serial)
	t.fn("obj_description", of(tOid, tName), tText, comments(func(r *row) string {
		if id := catalog.OID(r.int(0)); isListedIn(r.Catalog, id, r.string(1)) {
			return objectComment(r.Catalog, id)
		}
		return ""
	}), stable, serial)
	t.fn("col_description", of(tOid, tInt4), tText, comments(func(r *row) string {
		if id, column := catalog.OID(r.int(0)), catalog.Subject(r.int(1)); column >= 0 && column < catalog.RowType && isListedIn(r.Catalog, id, "pg_class") {
			return r.Catalog.Comment(id, column)
		}
		return ""
	}), stable, serial)
}

// comments adapts a function for which no text means NULL.
func comments(f func(*row) string) ir.Kernel {
	return texts(func(r *row, dst []byte) ([]byte, error) {
		text := f(r)
		if text == "" {
			r.setNull()
		}
		return append(dst, text...), nil
	})
}

func objectComment(r catalog.Resolver, id catalog.OID) string {
	if t, ok := r.TypeByID(id); ok && t.Domain == nil && t.IsRow() {
		return r.Comment(catalog.Owner(id), catalog.RowType)
	}
	return r.Comment(id, catalog.Itself)
}

// isListedIn reports whether an object is of the kind that a system catalog lists.
func isListedIn(r catalog.Resolver, id catalog.OID, table string) bool {
	_, isRelation := r.VisibleName(id)
	_, isType := r.TypeByID(id)
	switch {
	case isRelation:
		return table == "pg_class"
	case id >= catalog.PLpgSQLExtension && id <= catalog.VisibilityExtension:
		return table == "pg_extension"
	case isType:
		return table == "pg_type"
	case r.FunctionByID(id) != nil:
		return table == "pg_proc"
	case r.NamespaceByID(id) != nil:
		return table == "pg_namespace"
	}
	return table == "pg_constraint" || table == "pg_trigger"
}
