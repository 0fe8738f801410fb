package command

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// provenance says where a cursor's rows came from, until its transaction ends.
type provenance struct {
	reads []ir.Use
	// tables has one for each column of row ids, which follow the query's own.
	tables []*catalog.Relation
	// generations has the storage that those ids refer to.
	generations []uint64
	// keep holds off the vacuuming of their rows. It is nil if there are no tables.
	keep *host.Snapshot
}

// retain keeps the rows that the running snapshot, if any, or a later one sees.
func (p *provenance) retain(txn *engine.Txn, running tableam.Snapshot) {
	if s, ok := running.(*host.Snapshot); ok {
		p.keep = txn.Prolong(s)
	} else {
		p.keep = txn.Latest()
	}
}

func (p *provenance) noteGenerations(txn *engine.Txn) {
	snapshot := txn.Snapshot()
	defer snapshot.Release()
	for _, rel := range p.tables {
		p.generations = append(p.generations, txn.StorageID(rel, snapshot))
	}
}

func (p *provenance) forget() {
	if p.keep != nil {
		p.keep.Release()
	}
	*p = provenance{}
}

// checkUnread refuses a command on a relation that an open cursor has read.
func (cs *Cursors) checkUnread(rel *catalog.Relation, command string) error {
	read := cs.Portals.Reading(rel.OID)
	for _, c := range cs.open {
		read = read || uses(c.reads, rel.OID)
	}
	if read {
		return engine.ErrInUse(rel, command)
	}
	return nil
}

// tracking is a cursor's query, extended by ir.WithRowIDs.
type tracking struct {
	*binding
	tables []*catalog.Relation
}

// forCursor returns the statement that fills a cursor on b.
func (b *binding) forCursor() *tracking {
	if b.cursor != nil {
		return b.cursor
	}
	b.cursor = &tracking{binding: b}
	var q *ir.Query
	switch s := b.Statement.(type) {
	case *ir.Select:
		q = s.Query
	case *ir.DeclareCursor:
		q = s.Query
	default:
		return b.cursor
	}
	bound := *b.Bound
	q, b.cursor.tables = ir.WithRowIDs(q, b.SpareColumn)
	bound.Statement = &ir.Select{Query: q}
	b.cursor.binding = &binding{Bound: &bound, version: b.version, path: b.path}
	return b.cursor
}

// CurrentRow returns the id of the row that a cursor is on, in the version that the
// statement sees.
func (x *execution) CurrentRow(ctx context.Context, cursor string, rel *catalog.Relation) (tableam.RowID, error) {
	found, err := x.Cursors.find(cursor)
	if err != nil {
		return 0, err
	}
	c, ok := found.(*Cursor)
	if !ok {
		return 0, pgerr.Unsupported("WHERE CURRENT OF a portal that a Bind message has made")
	}
	id, err := c.rowIn(rel)
	if err != nil {
		return 0, err
	}
	table, err := x.Txn.Read(rel, x.snapshot)
	if err != nil {
		return 0, err
	}
	if !slices.Contains(c.generations, x.Txn.StorageID(rel, x.snapshot)) {
		return 0, pgerr.New(pgerr.InvalidCursorState, `table "%s" has been rewritten since cursor "%s" was opened`, rel.Name, cursor)
	}
	for {
		versions, err := table.Versions(ctx, []tableam.RowID{id}, false, nil)
		if err != nil || len(versions) == 0 || versions[0].Successor == 0 || !x.snapshot.Sees(versions[0].End) {
			return id, err
		}
		id = versions[0].Successor
	}
}

// rowIn returns the id that the cursor's present row had in a table.
func (c *Cursor) rowIn(rel *catalog.Relation) (tableam.RowID, error) {
	at, uses := 0, 0
	for i, table := range c.tables {
		if table.OID == rel.OID {
			at, uses = len(c.columns)+i, uses+1
		}
	}
	switch {
	case c.number <= c.owner.committed:
		return 0, pgerr.New(pgerr.InvalidCursorState, `cursor "%s" is held from a previous transaction`, c.name)
	case uses == 0:
		return 0, pgerr.New(pgerr.InvalidCursorState, `cursor "%s" is not a simply updatable scan of table "%s"`, c.name, rel.Name)
	case uses > 1:
		return 0, pgerr.New(pgerr.InvalidCursorState, `cursor "%s" has multiple FOR UPDATE/SHARE references to table "%s"`, c.name, rel.Name)
	case c.position < 1 || c.position > c.rows:
		return 0, pgerr.New(pgerr.InvalidCursorState, `cursor "%s" is not positioned on a row`, c.name)
	}
	b, err := c.store.Read(c.position-1, 1)
	if err != nil {
		return 0, err
	}
	return tableam.RowID(b.Columns[at].Words[0]), nil
}
