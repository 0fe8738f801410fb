// Package heap is the access method that keeps row versions in slotted pages.
//
// A table has three page files: the rows (page.go, row.go), the visibility map
// (vismap.go) and the free space map (freespace.go). Small writes change logged
// pages. Larger ones fill whole pages in private memory and append them in the
// order of their input. Writers prune the pages that they change (prune.go), so a
// row that is updated again and again needs no vacuum (vacuum.go).
//
// Invariants:
//
//   - A version keeps its slot, and so its id, for as long as it exists. Its bytes
//     move within the page, so readers copy them under the latch.
//   - A heap-only version is always in a chain (chain.go). Its slot is used again
//     as soon as it has been pruned; any other only after a vacuum has reported it.
//   - A page's bits in the visibility map are set only if its own flags are, and
//     both are cleared by the same change that stamps or adds a row.
//   - Rows go into a zero page only if this Table extended the file by it, or a
//     vacuum has found it vacant (vacant.go). Any other may be part of an append that
//     is still under way, or have been lost in a crash or an abort that the index
//     entries for its rows have survived.
//   - Whoever puts a stamp on a page raises its watermark (watermark.go).
//   - The free space map is a hint, and is checked against the page.
//   - Versions begun by an aborted write are never interpreted: their columns
//     and their large values may no longer exist.
//
// Lock order: Table.growing; then freeSpace.mu, visibilityMap.mu or census.mu; then
// page latches in rising order of file; then watermarks.mu. A writer's mutex is never
// held during a call on the storage.
package heap

import (
	"sync"
	"sync/atomic"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Files is the number of page files that a table uses.
const Files = 3

type method struct{}

// New returns the method named heap.
func New() tableam.Method { return method{} }

func (method) Name() string { return "heap" }

func (method) CheckOptions(options []tableam.Option) error { return CheckOptions(options) }

func (method) Open(s tableam.Storage) (tableam.Table, error) {
	t, err := Open(s, 0)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Table is a heap. Its row ids are never zero, leave bit 63 clear and rise in
// the order of a scan.
type Table struct {
	storage    tableam.Storage
	file       int
	pages      tableam.PageFile
	visible    visibilityMap
	space      freeSpace
	layout     atomic.Pointer[layout] // of the schema used last
	census     census
	watermarks watermarks
	// growing is shared by those who add rows to pages of their own choosing, or add
	// pages. A vacuum holds it alone to see the file at rest.
	growing sync.RWMutex
}

// Open returns the heap in the page files of s from firstFile on.
func Open(s tableam.Storage, firstFile int) (*Table, error) {
	if firstFile < 0 || firstFile+Files > tableam.MaxPageFiles {
		return nil, pgerr.Internal("a heap cannot start at page file %d", firstFile)
	}
	t := &Table{storage: s, file: firstFile, pages: s.Pages(firstFile)}
	t.visible.mapFile = newMapFile(s, firstFile+1)
	t.space.mapFile, t.space.rows = newMapFile(s, firstFile+2), t.pages
	t.watermarks.inherited = int(t.pages.Count())
	t.census.known = t.pages.Count() == 0
	return t, nil
}

func (t *Table) layoutOf(schema *tableam.Schema) (*layout, error) {
	if l := t.layout.Load(); l != nil && l.schema == schema {
		return l, nil
	}
	l, err := newLayout(schema)
	if err == nil {
		t.layout.Store(l)
	}
	return l, err
}

// view calls read with a page whose header is sound.
func (t *Table) view(no tableam.PageNo, read func(*page) error) error {
	return t.pages.View(no, func(raw *tableam.Page) error {
		p := (*page)(raw)
		if !p.sound() {
			return damagedPage(no)
		}
		return read(p)
	})
}

// latch returns a page whose header is sound, for editing.
func (t *Table) latch(e tableam.Editor, no tableam.PageNo) (*page, error) {
	raw, err := e.Page(t.file, no)
	if err != nil {
		return nil, err
	}
	if p := (*page)(raw); p.sound() {
		return p, nil
	}
	return nil, damagedPage(no)
}
