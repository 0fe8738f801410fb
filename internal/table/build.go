package table

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Source is the rows of a table that an index must hold.
type Source struct {
	Table    *catalog.Relation
	Stored   *Stored
	Snapshot tableam.Snapshot
	// Index need not be among the table's yet.
	Index *catalog.Relation
	Tree  *index.Index
}

// An indexer works on one index of a whole table.
type indexer struct {
	*workspace
	ix       *indexShape
	snapshot tableam.Snapshot
}

func (s *Statement) newIndexer(from Source) *indexer {
	t := s.target(from.Table, from.Stored)
	t.trees = []*index.Index{from.Tree}
	return &indexer{t.newWorkspace(nil), t.newIndex(from.Index), from.Snapshot}
}

// scan encodes the entry of every row, and gives them to each worker's own taker.
func (x *indexer) scan(ctx context.Context, takers []func(*index.Entries) error) error {
	columns, err := x.reads(ctx, x.ix)
	if err != nil {
		return err
	}
	columns = union(columns, nil)
	spaces := make([]*workspace, len(takers))
	for i := range spaces {
		spaces[i] = x.newWorkspace(&x.statement.serial)
		defer spaces[i].close()
	}
	o := tableam.ScanOptions{Schema: x.rel.Schema, Snapshot: x.snapshot, Columns: x.ids(columns), RowIDs: true, Indexed: true}
	return scanParallel(ctx, x.stored.Table, o, len(takers), func(ctx context.Context, worker int) visitor {
		w := spaces[worker]
		return func(b *vector.Batch, ids []tableam.RowID) error {
			if err := w.encode(ctx, x.ix, w.widen(&w.wide, b, columns), ids, &w.entries); err != nil {
				return err
			}
			return takers[worker](&w.entries)
		}
	})
}

func (x *indexer) sort(ctx context.Context, b *index.Builder) error {
	takers := make([]func(*index.Entries) error, max(x.statement.options.Workers, 1))
	for i := range takers {
		takers[i] = b.Worker().Add
	}
	return x.scan(ctx, takers)
}

// errDuplicated describes the key of the chain with an id.
func (x *indexer) errDuplicated(ctx context.Context, id tableam.RowID) error {
	o := tableam.ScanOptions{Schema: x.rel.Schema, Snapshot: x.snapshot, Indexed: true, Stats: &x.stats}
	err := x.stored.Table.Fetch(ctx, o, []tableam.RowID{id}, func(f tableam.Fetched) error {
		id = f.IDs[0]
		return nil
	})
	if err != nil {
		return err
	}
	return x.errNotUnique(ctx, x.ix, id)
}

// BuildIndex fills an empty index that nobody else reaches, bottom-up. The table is
// locked against writers.
func (s *Statement) BuildIndex(ctx context.Context, from Source, o index.BuildOptions) error {
	x, b := s.newIndexer(from), from.Tree.NewBuilder(ctx, o)
	defer x.close()
	defer b.Close()
	if err := x.sort(ctx, b); err != nil {
		return err
	}
	if !x.ix.Unique {
		return b.Finish(ctx, nil)
	}
	return b.Finish(ctx, func(id, _ tableam.RowID) error { return x.errDuplicated(ctx, id) })
}

// FillIndex adds the missing rows to an index that every writer maintains already.
func (s *Statement) FillIndex(ctx context.Context, from Source, o index.BuildOptions) error {
	x, b := s.newIndexer(from), from.Tree.NewBuilder(ctx, o)
	defer x.close()
	defer b.Close()
	if err := x.sort(ctx, b); err != nil {
		return err
	}
	return b.Each(ctx, func(e *index.Entries) error {
		if !x.ix.Unique {
			return from.Tree.Insert(ctx, o.Write, e)
		}
		clashes, err := from.Tree.InsertUnique(ctx, o.Write, e)
		for i := 0; i < len(clashes) && err == nil; i++ {
			err = x.fillBeside(ctx, e, clashes[i])
		}
		return err
	})
}

// fillBeside inserts an entry that has rivals. It is a duplicate only if its own row
// is still live too: that may have given the key up since the snapshot.
func (x *indexer) fillBeside(ctx context.Context, e *index.Entries, clash index.Clash) error {
	holder, err := x.claim(ctx, x.ix, e, clash, nil)
	if holder == 0 || err != nil {
		return err
	}
	own, err := x.holder(ctx, x.ix, e.Key(clash.Entry), []tableam.RowID{e.ID(clash.Entry)}, nil)
	if err != nil {
		return err
	}
	if own.ID != 0 {
		return x.errNotUnique(ctx, x.ix, own.ID)
	}
	x.entries.Reset()
	x.entries.Append(e, clash.Entry)
	return x.trees[0].Insert(ctx, x.statement.write, &x.entries)
}

// CheckIndex verifies that an index leads to every row that belongs in it, under the
// right key, and to no other. It passes over expressions if there is no Compiler.
func (s *Statement) CheckIndex(ctx context.Context, from Source, o index.BuildOptions) error {
	x := s.newIndexer(from)
	defer x.close()
	if s.options.Compiler == nil && (x.ix.exprs != nil || x.ix.predicate != nil) {
		return nil
	}
	b := from.Tree.NewBuilder(ctx, o)
	defer b.Close()
	if err := x.sort(ctx, b); err != nil {
		return err
	}
	fetch := tableam.ScanOptions{Schema: x.rel.Schema, Snapshot: x.snapshot, Indexed: true, Stats: &x.stats}
	return b.Compare(ctx, x.ix.Unique, func(others []tableam.RowID) error {
		return x.stored.Table.Fetch(ctx, fetch, others, func(f tableam.Fetched) error {
			if len(f.IDs) == 0 {
				return nil
			}
			return pgerr.Corrupt("an entry leads to row %d, which it does not describe", f.IDs[0])
		})
	})
}
