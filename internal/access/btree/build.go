package btree

import (
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// appendPages is how many pages a build writes at a time.
const appendPages = 128

// Loader fills a tree bottom-up. The sorted entries come in consecutive parts, none
// of them empty, which may be written at once.
type Loader struct {
	tree  *Tree
	write tableam.Write
	parts []Part
}

// Part takes one stretch of a level, from one goroutine.
type Part struct {
	loader      *Loader
	level, fill int
	// whole is set if the part is its entire level, so that a lone page is the root.
	whole bool

	pages   []tableam.Page
	current *node
	cell    []byte
	entries int64
	// bounds has a parent's cell for each page. The first stored have their children.
	bounds      [][]byte
	stored      int
	first, last []byte
}

// Load starts filling a tree that is empty and that nobody else reaches. The pages
// are durable once w has committed; if it does not, the storage must be dropped.
func (t *Tree) Load(w tableam.Write, parts int) (*Loader, error) {
	l := &Loader{tree: t, write: w, parts: make([]Part, parts)}
	if parts == 0 {
		return l, nil
	}
	for i := range l.parts {
		l.parts[i] = Part{loader: l, fill: t.fillBytes(0), whole: parts == 1}
	}
	t.structure.Lock()
	defer t.structure.Unlock()
	if err := t.plant(); err != nil {
		return nil, err
	}
	top, err := t.load(root)
	defer release(top)
	if err == nil && top.count() > 0 {
		err = pgerr.Internal(`index "%s" is not empty`, t.name)
	}
	return l, err
}

// Part returns a part, which must be closed before Finish.
func (l *Loader) Part(i int) *Part { return &l.parts[i] }

// Add appends an entry that is above all before it.
func (p *Part) Add(entry []byte) error {
	var ok bool
	if p.cell, ok = appendCell(p.cell[:0], entry); !ok {
		return p.loader.tree.tooLarge(entry)
	}
	if n := p.current; n == nil || n.used()+slotSize+len(p.cell) > p.fill {
		bound := emptyCell
		if n != nil {
			bound = separator(n.entry(n.count()-1), entry)
		} else {
			p.first = append(p.first, entry...)
		}
		if err := p.startPage(bound); err != nil {
			return err
		}
	}
	p.current.push(p.cell)
	p.entries++
	return nil
}

// addChild is Add for the upper levels.
func (p *Part) addChild(cell []byte) error {
	if n := p.current; n != nil && n.used()+slotSize+len(cell) <= p.fill {
		n.push(cell)
		return nil
	}
	if err := p.startPage(cell); err != nil {
		return err
	}
	p.current.push(append([]byte{0}, cell[cellSize(cell):]...))
	return nil
}

func (p *Part) startPage(bound []byte) error {
	if len(p.pages) == appendPages {
		if err := p.flush(); err != nil {
			return err
		}
	}
	// Small trees pay for few pages, and large ones for few copies.
	if len(p.pages) >= 4 && len(p.pages) == cap(p.pages) {
		p.pages = append(make([]tableam.Page, 0, appendPages), p.pages...)
	}
	p.pages, p.bounds = append(p.pages, tableam.Page{}), append(p.bounds, bound)
	p.current = (*node)(&p.pages[len(p.pages)-1])
	p.current.reset(p.level)
	return nil
}

func (p *Part) flush() error {
	no, err := p.loader.tree.pages.Append(p.loader.write, p.pages)
	if err != nil {
		return err
	}
	for ; p.stored < len(p.bounds); p.stored, no = p.stored+1, no+1 {
		p.bounds[p.stored] = withChild(p.bounds[p.stored], no)
	}
	p.pages = p.pages[:0]
	return nil
}

// Close stores what the part still holds.
func (p *Part) Close() error {
	p.last = append(p.last, p.current.entry(p.current.count()-1)...)
	if p.isRoot() {
		return nil
	}
	err := p.flush()
	p.pages, p.current = nil, nil
	return err
}

func (p *Part) isRoot() bool { return p.whole && len(p.bounds) == 1 }

// Ends returns the first and last entries of a closed part.
func (p *Part) Ends() (first, last []byte) { return p.first, p.last }

// Finish builds the upper levels, and last the root.
func (l *Loader) Finish() error {
	if len(l.parts) == 0 {
		return nil
	}
	t, top := l.tree, &l.parts[0]
	var (
		cells   [][]byte
		entries int64
	)
	for i := range l.parts {
		p := &l.parts[i]
		if i > 0 {
			p.bounds[0] = append(separator(l.parts[i-1].last, p.first), p.bounds[0][len(emptyCell):]...)
		}
		cells, entries = append(cells, p.bounds...), entries+p.entries
	}
	for !top.isRoot() {
		top = &Part{loader: l, level: top.level + 1, fill: t.fillBytes(1), whole: true}
		for _, cell := range cells {
			if err := top.addChild(cell); err != nil {
				return err
			}
		}
		if err := top.Close(); err != nil {
			return err
		}
		cells = top.bounds
	}
	t.structure.Lock()
	defer t.structure.Unlock()
	t.entries.Store(entries)
	t.counted.Store(true)
	return t.reshape(l.write, image{root, top.current})
}
