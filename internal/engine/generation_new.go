package engine

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/tableam"
)

// Reset gives a new or exclusively locked relation, and its indexes, empty storage.
// A materialized view is then unpopulated.
func (t *Txn) Reset(rel *catalog.Relation) error {
	w, err := t.NewWrite()
	if err != nil {
		return err
	}
	if rel.Index != nil {
		g, err := t.newIndexGeneration(rel, w, t.Engine().generations.newest(rel.Index.Table))
		if err == nil {
			t.list(g)
		}
		return err
	}
	t.forgetRefresh(rel.OID, w)
	made, err := t.newGenerations(rel, w, rel.Kind != catalog.MaterializedView)
	for _, g := range made {
		t.list(g)
	}
	return err
}

// newGenerations returns one for a table, and then one for each of its indexes.
func (t *Txn) newGenerations(rel *catalog.Relation, w tableam.Write, populated bool) (_ []*generation, err error) {
	made := make([]*generation, 1+len(rel.Indexes))
	if made[0], err = t.newGeneration(rel, w, populated); err != nil {
		return nil, err
	}
	for i, ix := range rel.Indexes {
		if made[1+i], err = t.newIndexGeneration(ix, w, made[0]); err != nil {
			return nil, err
		}
	}
	return made, nil
}

func (t *Txn) newIndexGeneration(ix *catalog.Relation, w tableam.Write, rows *generation) (*generation, error) {
	if rows == nil {
		return nil, errNoStorage(ix)
	}
	g, err := t.newGeneration(ix, w, true)
	if err == nil {
		g.base = rows.Generation
	}
	return g, err
}

func (t *Txn) newGeneration(rel *catalog.Relation, w tableam.Write, populated bool) (*generation, error) {
	id, err := t.Engine().store.NextID()
	if err != nil {
		return nil, err
	}
	g := &generation{
		Storage:  systable.Storage{Generation: id, Populated: populated},
		relation: rel.OID, method: rel.Method, stamp: w.ID(), madeBy: t.storage.ID(), temporary: rel.Persistence == catalog.Temporary,
	}
	t.made = append(t.made, g)
	return g, g.files(t.Engine().store).StampedBy(w)
}

// list makes g its relation's storage for the snapshots that see its stamp.
func (t *Txn) list(g *generation) {
	if t.newest == nil {
		t.newest = map[catalog.OID]*generation{}
	}
	t.newest[g.relation], g.listed = g, true
	t.Engine().generations.add(g)
}
