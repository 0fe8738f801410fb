package page

import (
	"errors"
	"sync"

	"github.com/barge/barge/internal/invariant"
	"github.com/barge/barge/internal/sealed"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

const maxEditPages = 16

// editor is the pages that one change has latched, each with a copy from before.
type editor struct {
	sealed.Mark
	space     *Space
	need      wal.Need
	firstPart int
	pages     []editedPage
	record    []byte
	published bool
}

type editedPage struct {
	file    *File
	frame   *frame
	before  *tableam.Page
	changed bool
}

var editors = sync.Pool{New: func() any { return new(editor) }}

// Change implements tableam.Storage for the page files that start at a part.
// The write is nil for upkeep.
func (sp *Space) Change(w *Write, firstPart int, edit func(tableam.Editor) error) error {
	w.touch(sp)
	return sp.change(w, firstPart, func(e *editor) error { return edit(e) })
}

func (sp *Space) change(w *Write, firstPart int, edit func(*editor) error) error {
	e := editors.Get().(*editor)
	e.space, e.need, e.firstPart = sp, sp.store.need(w), firstPart
	defer e.release()
	return sp.store.underLatch(func() error {
		err := edit(e)
		if err == nil {
			err = e.publish()
		}
		e.published = err == nil
		return err
	})
}

func (e *editor) release() {
	for _, p := range e.pages {
		if !e.published {
			*p.frame.page = *p.before
		}
		p.frame.latch.Unlock()
		p.frame.unpin()
		scratchPages.Put(p.before)
	}
	clear(e.pages)
	e.space, e.pages, e.published = nil, e.pages[:0], false
	editors.Put(e)
}

// Page implements tableam.Editor.
func (e *editor) Page(file int, no tableam.PageNo) (*tableam.Page, error) {
	if file < 0 || file >= tableam.MaxPageFiles {
		return nil, pgerr.Internal("there is no page file %d", file)
	}
	f := e.space.File(e.firstPart + file)
	for _, p := range e.pages {
		if p.file == f && p.frame.no == no {
			return p.frame.page, nil
		}
	}
	if err := e.checkOrder(f, no); err != nil {
		return nil, err
	}
	fr, err := f.pin(no)
	if err == nil {
		err = e.latch(f, fr)
	}
	if errors.Is(err, errTruncated) {
		return nil, f.errBeyondEnd(uint64(no))
	}
	if err != nil {
		return nil, err
	}
	return fr.page, nil
}

func (e *editor) checkOrder(f *File, no tableam.PageNo) error {
	if len(e.pages) == maxEditPages {
		return pgerr.Internal("a change latched more than %d pages", maxEditPages)
	}
	if invariant.Enabled && len(e.pages) > 0 {
		if last := e.pages[len(e.pages)-1]; f.part < last.file.part || f == last.file && no < last.frame.no {
			return pgerr.Internal("page %d of %s was latched after page %d of %s", no, f.name(), last.frame.no, last.file.name())
		}
	}
	return nil
}

// latch adds a frame to the change, and takes over its pin.
func (e *editor) latch(f *File, fr *frame) error {
	fr.latch.Lock()
	if err := fr.err; err != nil {
		fr.latch.Unlock()
		fr.unpin()
		return err
	}
	before := scratchPages.Get().(*tableam.Page)
	*before = *fr.page
	e.pages = append(e.pages, editedPage{file: f, frame: fr, before: before})
	return nil
}

// publish logs the pages that differ from their copies, and marks them dirty.
func (e *editor) publish() error {
	if e.space.temp {
		if err := e.claim(); err != nil {
			return err
		}
		for _, p := range e.pages {
			p.frame.version.Add(1)
		}
		return nil
	}
	s := e.space.store
	s.gate.RLock()
	defer s.gate.RUnlock()
	if !e.encode(s.redo) {
		return nil
	}
	if err := e.claim(); err != nil {
		return err
	}
	end, err := s.opts.Log.AppendFor(e.need, e.record)
	if err != nil {
		return err
	}
	for _, p := range e.pages {
		if p.changed {
			p.frame.lsn = end
			p.frame.version.Add(1)
		}
	}
	return nil
}

// claim secures room on the disk for the changed pages that have none yet.
func (e *editor) claim() error {
	r := e.space.store.reserve
	for _, p := range e.pages {
		if (p.changed || e.space.temp) && r.claim(p.frame) {
			if err := r.admit(e.need); err != nil {
				r.place(p.frame, unplaced)
				return err
			}
		}
	}
	return nil
}

// encode builds the record, and reports whether anything changed.
func (e *editor) encode(redo wal.LSN) (changed bool) {
	e.record = wal.AppendUints(append(e.record[:0], wal.KindChange), e.space.id)
	for i := range e.pages {
		p := &e.pages[i]
		from := nextDifference(p.before, p.frame.page, reserved)
		if from == pageSize {
			continue
		}
		p.changed, changed = true, true
		base, form := p.before, uint64(formDifference)
		if p.frame.lsn <= redo {
			base, form, from = &zeroPage, formWhole, reserved
		}
		e.record = wal.AppendUints(e.record, uint64(p.file.part), uint64(p.frame.no), form)
		e.record = appendRuns(e.record, base, p.frame.page, from)
	}
	return changed
}
