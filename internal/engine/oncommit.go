package engine

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
)

// WatchOnCommit makes each commit of the connection obey a new table's ON COMMIT.
func (t *Txn) WatchOnCommit(rel *catalog.Relation) {
	if rel.OnCommit != catalog.PreserveRows {
		t.conn.onCommit = append(t.conn.onCommit, rel.OID)
	}
}

// forgetDropped shortens the watch list. It is for the start of a transaction, when
// no rollback can bring a table back.
func (t *Txn) forgetDropped() {
	t.conn.onCommit = slices.DeleteFunc(t.conn.onCommit, func(id catalog.OID) bool { return t.schema.Object(id) == nil })
}

// applyOnCommit empties and drops temporary tables. No other connection uses them.
func (t *Txn) applyOnCommit() error {
	var dropped []catalog.Object
	for _, id := range t.conn.onCommit {
		switch rel, ok := t.schema.Object(id).(*catalog.Relation); {
		case !ok:
		case rel.OnCommit == catalog.DropTable:
			dropped = append(dropped, rel)
		case t.changes != nil:
			if err := t.deleteRows(rel); err != nil {
				return err
			}
		}
	}
	if dropped == nil {
		return nil
	}
	casualties, err := t.schema.Casualties(context.Background(), dropped)
	t.schema.Drop(casualties)
	return err
}

func (t *Txn) deleteRows(rel *catalog.Relation) error {
	for _, c := range rel.ReferencedBy {
		if from := t.schema.Object(c.Table).(*catalog.Relation); from.OnCommit != catalog.DeleteRows {
			return pgerr.New(pgerr.FeatureNotSupported, "unsupported ON COMMIT and foreign key combination").
				WithDetail(`Table "%s" references "%s", but they do not have the same ON COMMIT setting.`, from.Name, rel.Name)
		}
	}
	if own := t.newest[rel.OID]; !t.changes.HasChanged(rel.OID) && (own == nil || !own.written) {
		return nil
	}
	return t.Reset(rel)
}
