package engine

import (
	"context"
	"math"
	"slices"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/tableam"
)

// ReadIndex returns the generation of an index that goes with what a snapshot reads
// of its table. It reports false if the index is not valid, or may lack rows that
// the snapshot sees. It is safe for concurrent use.
func (t *Txn) ReadIndex(rel, ix *catalog.Relation, snapshot tableam.Snapshot) (*index.Index, bool) {
	t.NoteUse(rel)
	g := t.usableIndex(rel, ix, snapshot)
	if g == nil {
		return nil, false
	}
	if t.serial != nil && t.newest[ix.OID] != nil {
		// Once the index is rolled back, no writer would report its keys. A
		// failure here dooms the transaction, and so is not lost.
		_ = t.serial.ReadTable(rel.OID)
	}
	return g.openIndex(t.Engine(), ix), true
}

func (t *Txn) usableIndex(rel, ix *catalog.Relation, snapshot tableam.Snapshot) *generation {
	e := t.Engine()
	rows, _ := e.generations.seenBy(rel.OID, snapshot)
	if rows == nil || !ix.Index.Valid {
		return nil
	}
	for _, g := range slices.Backward(e.generations.of(ix.OID)) {
		switch {
		case !g.indexes(rows):
		case snapshot.Sees(g.stamp):
			if s, ok := snapshot.(*host.Snapshot); !ok || s.CommitNumber() < g.builtAt.Load() {
				return nil
			}
			return g
		case g.reshaped.Load(), t.changes != nil && t.changes.HasChanged(rel.OID):
			// An older generation would have other keys, or lack the transaction's own rows.
			return nil
		}
	}
	return nil
}

// disuseIncomplete keeps older snapshots away from the generations that an index had
// before the changes made it valid.
func (t *Txn) disuseIncomplete(changes []catalog.Change) {
	for _, c := range changes {
		if old, ok := c.Old.(*catalog.Relation); !ok || old.Index == nil || old.Index.Valid {
			continue
		}
		list := t.Engine().generations.of(c.ID)
		for i := range len(list) - 1 {
			list[i].builtAt.Store(math.MaxUint64)
		}
	}
}

func (s *Statement) buildOptions() (index.BuildOptions, error) {
	e := s.txn.Engine()
	w, err := s.rows.Write()
	return index.BuildOptions{Write: w, Budget: e.budget, TempFile: s.txn.TempFile, Workers: s.workers}, err
}

// BuildIndex gives an index a new generation, from the latest state of a table that
// is locked against writers.
func (s *Statement) BuildIndex(ctx context.Context, rel, ix *catalog.Relation) error {
	o, err := s.buildOptions()
	if err != nil {
		return err
	}
	g, err := s.txn.newIndexGeneration(ix, o.Write, s.txn.Engine().generations.newest(rel.OID))
	if err != nil {
		return err
	}
	err = s.fromLatest(rel, ix, g, func(from table.Source) error { return s.rows.BuildIndex(ctx, from, o) })
	if err == nil {
		s.txn.list(g)
	}
	return err
}

// RekeyIndex is BuildIndex for an index whose descriptor no longer describes its keys.
func (s *Statement) RekeyIndex(ctx context.Context, rel, ix *catalog.Relation) error {
	err := s.BuildIndex(ctx, rel, ix)
	if err == nil {
		s.txn.newest[ix.OID].reshaped.Store(true)
	}
	return err
}

// FillIndex adds the rows of a new snapshot to an index that every writer maintains
// already.
func (s *Statement) FillIndex(ctx context.Context, rel, ix *catalog.Relation) error {
	o, err := s.buildOptions()
	if err != nil {
		return err
	}
	g := s.txn.Engine().generations.newest(ix.OID)
	if g == nil {
		return errNoStorage(ix)
	}
	return s.fromLatest(rel, ix, g, func(from table.Source) error { return s.rows.FillIndex(ctx, from, o) })
}

func (s *Statement) fromLatest(rel, ix *catalog.Relation, g *generation, fill func(table.Source) error) error {
	e, latest := s.txn.Engine(), s.txn.Latest()
	defer latest.Release()
	rows, _ := e.generations.seenBy(rel.OID, latest)
	if rows == nil {
		return errNoStorage(rel)
	}
	stored, err := rows.openStored(e, rel)
	if err != nil {
		return err
	}
	g.builtAt.Store(latest.CommitNumber())
	return fill(table.Source{Table: rel, Stored: stored, Snapshot: latest, Index: ix, Tree: g.openIndex(e, ix)})
}
