package toast

import (
	"context"
	"maps"
	"slices"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

// vacuum is one call of Vacuum. It frees entries, then the blocks that no entry
// leads to, and then moves the values that keep freed space from the file system.
type vacuum struct {
	store   *store
	entries *directory
	pages   tableam.PageFile
	// unsettled says that some stamp may still make work for a later vacuum.
	unsettled bool
	page      tableam.Page
	refs      []tableam.BlockRef
	buffer    []byte
}

// Vacuum implements Values.
func (s *store) Vacuum(ctx context.Context) error {
	// Writers clear the flag after their changes, so one that this misses is not lost.
	if s.entries.tidy.Swap(true) {
		return nil
	}
	v := &vacuum{store: s, entries: &s.entries, pages: s.storage.Pages(entryFile)}
	err := v.run(ctx)
	if err != nil || v.unsettled {
		s.entries.tidy.Store(false)
	}
	return err
}

func (v *vacuum) run(ctx context.Context) error {
	if err := v.sweep(ctx); err != nil {
		return err
	}
	if err := v.retain(ctx); err != nil {
		return err
	}
	if moved, err := v.move(ctx); err != nil || !moved {
		return err
	}
	return v.retain(ctx)
}

// sweep frees entries and clears aborted end stamps.
func (v *vacuum) sweep(ctx context.Context) error {
	count := v.pages.Count()
	firstFree := count
	for no := range count {
		if err := work.Err(ctx); err != nil {
			return err
		}
		err := v.store.storage.Change(nil, func(e tableam.Editor) error {
			p, err := e.Page(entryFile, no)
			for i := uint64(0); err == nil && i < entriesPerPage; i++ {
				if v.sweepEntry(entryIn(p, i)) {
					firstFree = min(firstFree, no)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return v.rewind(firstFree)
}

func beginOf(entry []byte) tableam.WriteID {
	if le.Uint32(entry[flagsAt:])&entryFrozen != 0 {
		return tableam.FrozenID
	}
	return tableam.WriteID(le.Uint64(entry))
}

func (v *vacuum) beginStatus(entry []byte) tableam.Status {
	if begin := beginOf(entry); begin != tableam.FrozenID {
		return v.store.storage.Status(begin)
	}
	return tableam.Committed
}

// sweepEntry reports whether an entry is unused afterwards.
func (v *vacuum) sweepEntry(entry []byte) bool {
	if le.Uint64(entry) == 0 {
		return true
	}
	s := v.store.storage
	begin, end := v.beginStatus(entry), tableam.WriteID(le.Uint64(entry[endAt:]))
	switch {
	case begin == tableam.Aborted || end != tableam.NoID && s.Obsolete(beginOf(entry), end):
		clear(entry)
		return true
	case end != tableam.NoID && s.Status(end) == tableam.Aborted:
		le.PutUint64(entry[endAt:], uint64(tableam.NoID))
	case end != tableam.NoID:
		v.unsettled = true
	}
	v.unsettled = v.unsettled || begin == tableam.Running
	return false
}

// rewind makes allocation start at a page, and cuts off the unused ones at the end.
func (v *vacuum) rewind(first tableam.PageNo) error {
	d, have := v.entries, v.pages.Count()
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.promised, func(_ uint64, w tableam.WriteID) bool { return d.storage.Status(w) != tableam.Running })
	var needed tableam.PageNo
	for number := range d.promised {
		needed = max(needed, pageOf(number)+1)
	}
	n := have
	for ; n > needed; n-- {
		if err := v.read(n - 1); err != nil {
			return err
		}
		if slices.ContainsFunc(v.page[tableam.PageReserved:], func(b byte) bool { return b != 0 }) {
			break
		}
	}
	if d.free, d.next, d.known = nil, min(first, n), true; n == have {
		return nil
	}
	_, err := v.pages.Truncate(have, n)
	return err
}

func (v *vacuum) read(no tableam.PageNo) error {
	return v.pages.View(no, func(p *tableam.Page) error {
		v.page = *p
		return nil
	})
}

// eachValue calls visit with a copy of each entry in use, and with its chunks.
func (v *vacuum) eachValue(ctx context.Context, visit func(number uint64, entry []byte, chunks []tableam.BlockRef) error) error {
	for number := range uint64(v.pages.Count()) * entriesPerPage {
		if number%entriesPerPage == 0 {
			if err := v.read(pageOf(number)); err != nil {
				return err
			}
		}
		entry := entryIn(&v.page, number)
		if le.Uint64(entry) == 0 {
			continue
		}
		if err := work.Err(ctx); err != nil {
			return err
		}
		if err := v.listChunks(entry); err != nil {
			return err
		}
		if err := visit(number, entry, v.refs); err != nil {
			return err
		}
	}
	return nil
}

func (v *vacuum) listChunks(entry []byte) (err error) {
	ref := getRef(entry[refAt:])
	if v.refs = v.refs[:0]; le.Uint32(entry[flagsAt:])&entryIndexed == 0 {
		v.refs = append(v.refs, ref)
		return nil
	}
	if ref.Len%refSize != 0 || ref.Len <= refSize {
		return errDamaged
	}
	v.buffer, err = v.store.storage.Blocks().Read(ref, v.buffer[:0])
	for index := range slices.Chunk(v.buffer, refSize) {
		v.refs = append(v.refs, getRef(index))
	}
	return err
}

func (v *vacuum) retain(ctx context.Context) error {
	return v.store.storage.Blocks().Retain(func(keep func(tableam.BlockRef)) error {
		return v.eachValue(ctx, func(_ uint64, entry []byte, chunks []tableam.BlockRef) error {
			if len(chunks) > 1 {
				keep(getRef(entry[refAt:]))
			}
			for _, ref := range chunks {
				keep(ref)
			}
			return nil
		})
	})
}

// move stores anew the committed values that have a block in a sparse place. Only
// a vacuum frees entries, so each still stands for its value when it is told.
func (v *vacuum) move(ctx context.Context) (moved bool, err error) {
	blocks, to := v.store.storage.Blocks(), spool{store: v.store}
	err = v.eachValue(ctx, func(number uint64, entry []byte, chunks []tableam.BlockRef) (err error) {
		if !blocks.Sparse(getRef(entry[refAt:])) && !slices.ContainsFunc(chunks, blocks.Sparse) || v.beginStatus(entry) != tableam.Committed {
			return nil
		}
		for _, ref := range chunks {
			if v.buffer, err = blocks.Read(ref, v.buffer[:0]); err != nil {
				return err
			}
			if err := to.add(v.buffer); err != nil {
				return err
			}
		}
		to.sealAs(number)
		moved = true
		return nil
	})
	if err != nil {
		return false, err
	}
	return moved, to.flush()
}
