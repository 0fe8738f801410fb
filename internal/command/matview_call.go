package command

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// callBarge runs a procedure of the schema barge.
func (x *execution) callBarge(ctx context.Context, f *catalog.Function, args []*vector.Vector) error {
	if f.OID == catalog.SendBackup {
		return x.sendBackup(ctx)
	}
	if x.ReadOnly {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s.%s() in a read-only transaction", catalog.BargeSchemaName, f.Name)
	}
	for i, arg := range args {
		if arg.IsNull(0) {
			return pgerr.New(pgerr.NullValueNotAllowed, `argument "%s" of %s.%s() must not be null`, f.Params[i].Name, catalog.BargeSchemaName, f.Name)
		}
	}
	if f.OID == catalog.RefreshAllStale {
		return x.refreshStale(ctx, 0)
	}
	view, err := x.matview(catalog.OID(args[0].Words[0]))
	switch {
	case err != nil:
		return err
	case f.OID == catalog.RefreshStale:
		return x.refreshStale(ctx, view.OID)
	}
	return x.replaceMatview(ctx, view, string(args[1].Bytes(0)))
}

// matview finds the materialized view that a regclass argument stands for, without a lock.
func (x *execution) matview(id catalog.OID) (*catalog.Relation, error) {
	switch rel, ok := x.schema().Definer(id).(*catalog.Relation); {
	case !ok || rel.OID != id:
		return nil, pgerr.New(pgerr.UndefinedTable, "relation with OID %d does not exist", id)
	case rel.Kind != catalog.MaterializedView:
		return nil, errWrongKind(rel, catalog.MaterializedView)
	case x.isOthersTemporary(rel):
		return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot access temporary tables of other sessions")
	default:
		return rel, nil
	}
}

func (x *execution) isOthersTemporary(rel *catalog.Relation) bool {
	if rel.Persistence != catalog.Temporary {
		return false
	}
	own := x.schema().TemporarySchema()
	return own == nil || own.OID != rel.Namespace
}
