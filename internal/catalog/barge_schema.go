package catalog

import (
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// BargeSchemaName names the system schema of what PostgreSQL does not have.
const BargeSchemaName = "barge"

// The ids of that schema and its members, which no other object's lie between.
const (
	BargeSchema OID = 13800 + IDStep*iota
	RefreshAllStale
	RefreshStale
	ReplaceMatview
	MatviewsView
	SendBackup
	endOfBarge
)

func init() {
	DefineSystemObject(&Namespace{OID: BargeSchema, Name: BargeSchemaName})
	procedure := func(id OID, name string, params ...Param) {
		DefineSystemObject(&Function{
			OID: id, Namespace: BargeSchema, Name: name, Procedure: true, Params: params,
			Result: systype.Void, Volatility: Volatile, Cost: 100, Body: name,
		})
	}
	view := Param{Name: "name", Type: systype.Regclass}
	procedure(RefreshAllStale, "refresh_stale")
	procedure(RefreshStale, "refresh_stale", view)
	procedure(SendBackup, "send_backup")
	procedure(ReplaceMatview, "replace_matview", view, Param{Name: "query", Type: sqltype.Text})
}

// IsBarge reports whether an id is that of the schema barge or of a member of it. Its
// procedures have no body to run: package command knows them by their ids.
func IsBarge(id OID) bool { return id >= BargeSchema && id < endOfBarge }

// errBargeSchema refuses what would lie in that schema, on which a dump would fail.
var errBargeSchema = pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system schema`, BargeSchemaName)

// checkApartFromBarge refuses the objects that a dump could not describe without listing that schema.
func checkApartFromBarge(o Object) error {
	if NamespaceOf(o) == BargeSchema {
		return errBargeSchema
	}
	if table, ok := o.(*Relation); ok && table.Kind == Table {
		for _, c := range table.Schema.Columns {
			if !c.Dropped && IsBarge(definingSystemRelation(c.Type)) {
				return pgerr.Unsupported("a table column of the row type of barge.matviews").WithHint("Store its fields as columns.")
			}
		}
	}
	return nil
}

func definingSystemRelation(t sqltype.Type) OID {
	if r := systemRelations.byType[t.ID()]; r != nil {
		return r.OID
	}
	return 0
}
