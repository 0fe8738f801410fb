package ledger

import (
	"context"

	"github.com/barge/barge/tableam"
)

// Vacuum frees an entry only after the indexes have forgotten its id, and a block
// only after its entry. It can stop anywhere, since a dead version stays dead and the
// next vacuum finds it again. It always freezes, and never shortens the page file.
func (t *table) Vacuum(ctx context.Context, o tableam.VacuumOptions) (tableam.VacuumStats, error) {
	stats, dead, err := t.findDead(ctx)
	if err == nil && stats.Removed > 0 {
		err = t.remove(ctx, dead, o.Forget)
	}
	if err == nil {
		err = t.freeBlocks(ctx)
	}
	if err == nil {
		stats.Rewritten, err = t.moveSparseBlocks(ctx)
	}
	if err == nil && stats.Rewritten > 0 {
		err = t.freeBlocks(ctx)
	}
	return stats, err
}

func (t *table) editAll(ctx context.Context, change func(tableam.RowID, *entry)) error {
	for no, count := tableam.PageNo(firstPage), t.pages.Count(); no < count; no++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := t.edit(nil, no, func(entries []entry) {
			for slot := range entries {
				if !entries[slot].free() {
					change(idOf(no, slot), &entries[slot])
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// findDead also clears aborted end stamps. It must, since Barge forgets which writes
// aborted once no table names them.
func (t *table) findDead(ctx context.Context) (tableam.VacuumStats, *tableam.RowSet, error) {
	stats, dead := tableam.VacuumStats{Visited: int64(t.pages.Count())}, new(tableam.RowSet)
	err := t.editAll(ctx, func(id tableam.RowID, e *entry) {
		switch {
		case t.aborted(e.begin) || t.seenByAll(e.end):
			dead.Add(id, 1)
			stats.Removed++
			return
		case t.aborted(e.end):
			e.end, e.successor = tableam.NoID, 0
		case e.end != tableam.NoID:
			stats.Kept++
		}
		if t.seenByAll(e.begin) {
			e.begin = tableam.FrozenID
		}
	})
	return stats, dead, err
}

func (t *table) remove(ctx context.Context, dead *tableam.RowSet, forget func(*tableam.RowSet) error) error {
	if err := forget(dead); err != nil {
		return err
	}
	err := t.editAll(ctx, func(id tableam.RowID, e *entry) {
		if dead.Contains(id) {
			*e = entry{}
		}
	})
	t.placing.Lock()
	defer t.placing.Unlock()
	t.room = firstPage
	return err
}

func (t *table) freeBlocks(ctx context.Context) error {
	return t.store.Blocks().Retain(func(keep func(tableam.BlockRef)) error {
		return t.eachEntry(ctx, func(_ tableam.RowID, e entry) error {
			keep(e.values)
			return nil
		})
	})
}

// moveSparseBlocks copies the frozen rows that keep a mostly empty file alive. Their
// ids stay the same, so no index is concerned.
func (t *table) moveSparseBlocks(ctx context.Context) (moved int64, err error) {
	file := t.store.Blocks()
	var ids []tableam.RowID
	var blocks [][]byte
	size := 0
	flush := func() error {
		refs, err := file.Append(nil, blocks)
		if err == nil {
			err = t.editEach(nil, ids, func(i int, e *entry) { e.values = refs[i] })
		}
		moved, ids, blocks, size = moved+int64(len(ids)), ids[:0], blocks[:0], 0
		return err
	}
	err = t.eachEntry(ctx, func(id tableam.RowID, e entry) error {
		if e.begin != tableam.FrozenID || !file.Sparse(e.values) {
			return nil
		}
		block, err := file.Read(e.values, nil)
		ids, blocks, size = append(ids, id), append(blocks, block), size+cap(block)
		if err != nil || size < 1<<20 {
			return err
		}
		return flush()
	})
	if err == nil && len(ids) > 0 {
		err = flush()
	}
	return moved, err
}
