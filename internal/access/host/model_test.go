package host

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/tableam"
)

var crashSeeds = flag.Int("crash-seeds", 6, "number of random histories to cut at every operation")

// model runs interleaved random transactions, and knows what a crash may leave.
type model struct {
	rand  *rand.Rand
	store *Store
	gens  []*modelGen
	txns  []*modelTxn
	open  []*modelTxn
	// changes lists the pages of every change, in order. The first durable survive.
	changes [][]*modelPage
	durable int
	lastID  uint64
	tag     uint64
}

type modelGen struct {
	id      uint64
	dropped bool
	pages   map[tableam.PageNo]*modelPage
	blocks  []modelBlock
}

type modelPage struct {
	base    tableam.Page
	writer  *modelTxn // nil once the page is known to be durable
	counter uint64    // before the changes
}

type modelBlock struct {
	ref    tableam.BlockRef
	data   []byte
	writer *modelTxn
}

type modelTxn struct {
	txn           *Txn
	write         *Write
	kept, undone  []tableam.WriteID
	wrote         bool
	sure, perhaps bool // that it has committed
	changes       int  // before its commit
}

func (m *model) run(fsys vfs.FS, steps int) (err error) {
	if m.store, err = Open(tiny(fsys)); err != nil {
		return err
	}
	m.store.Snapshot() // keeps aborted ids from being forgotten
	for i := 0; i < steps && err == nil; i++ {
		err = m.step()
	}
	return err
}

func (m *model) step() error {
	live := slices.DeleteFunc(slices.Clone(m.gens), func(g *modelGen) bool { return g.dropped })
	switch n := m.rand.IntN(100); {
	case len(live) == 0 || n < 3:
		return m.newGeneration()
	case len(m.open) == 0 || n < 13:
		x := &modelTxn{txn: m.store.Begin()}
		m.txns, m.open = append(m.txns, x), append(m.open, x)
		return x.newWrite()
	case n < 19:
		return m.store.Checkpoint(context.Background())
	case n < 21:
		live[0].dropped = true
		return m.store.Generation(live[0].id, false).Drop()
	default:
		return m.stepTxn(m.open[m.rand.IntN(len(m.open))], live[m.rand.IntN(len(live))])
	}
}

func (m *model) newGeneration() error {
	id, err := m.store.NextID()
	if err != nil {
		return err
	}
	if id <= m.lastID {
		panic(fmt.Sprintf("id %d came after %d", id, m.lastID))
	}
	m.lastID = id
	m.gens = append(m.gens, &modelGen{id: id, pages: map[tableam.PageNo]*modelPage{}})
	return nil
}

func (x *modelTxn) newWrite() (err error) {
	if x.write, err = x.txn.NewWrite(nil); err == nil {
		x.kept = append(x.kept, x.write.ID())
	}
	return err
}

func (m *model) stepTxn(x *modelTxn, g *modelGen) error {
	m.tag++
	switch n := m.rand.IntN(100); {
	case n < 22:
		return m.appendPages(x, g)
	case n < 38:
		return m.appendBlock(x, g)
	case n < 70:
		return m.change(x, g)
	case n < 76:
		return x.newWrite()
	case n < 80:
		from := m.rand.IntN(len(x.kept))
		x.txn.AbortFrom(x.kept[from])
		x.undone, x.kept = append(x.undone, x.kept[from:]...), x.kept[:from]
		return x.newWrite()
	default:
		return m.end(x, n < 96)
	}
}

func (m *model) appendPages(x *modelTxn, g *modelGen) error {
	pages := filled(m.tag, 1+m.rand.IntN(bulk))
	f := m.store.Generation(g.id, false).Pages(0)
	first := f.Count()
	for i := range pages {
		g.pages[first+tableam.PageNo(i)] = &modelPage{base: pages[i], writer: x}
	}
	x.wrote = true
	_, err := f.Append(x.write, pages)
	return err
}

func (m *model) appendBlock(x *modelTxn, g *modelGen) error {
	data := bytes.Repeat([]byte{byte(m.tag), 1, 2}, []int{1, 60, 300, 9000}[m.rand.IntN(4)])
	x.wrote = true
	refs, err := m.store.Generation(g.id, false).Blocks().Append(x.write, [][]byte{data})
	if err == nil {
		g.blocks = append(g.blocks, modelBlock{refs[0], data, x})
	}
	return err
}

func (m *model) change(x *modelTxn, g *modelGen) error {
	if len(g.pages) == 0 {
		return nil
	}
	nos := []tableam.PageNo{tableam.PageNo(m.rand.IntN(len(g.pages))), tableam.PageNo(m.rand.IntN(len(g.pages)))}
	slices.Sort(nos)
	m.changes = append(m.changes, []*modelPage{g.pages[nos[0]], g.pages[nos[1]]})
	x.wrote = true
	return increment(m.store.Generation(g.id, false), x.write, nos...)
}

func (m *model) end(x *modelTxn, commit bool) error {
	m.open = slices.DeleteFunc(m.open, func(o *modelTxn) bool { return o == x })
	if !commit {
		x.txn.Abort()
		return nil
	}
	x.perhaps = true
	if x.wrote {
		x.changes = len(m.changes)
	}
	err := x.txn.Commit()
	x.sure = err == nil && x.wrote
	return err
}

// check compares a recovered store with the model, and takes what it finds as the
// new truth.
func (m *model) check(s *Store) error {
	if err := m.checkTxns(s); err != nil {
		return err
	}
	s.Snapshot()
	dropped := map[uint64]bool{}
	for _, g := range m.gens {
		dropped[g.id] = g.dropped
	}
	if err := s.RemoveOrphans(func(id uint64) bool { return !dropped[id] }); err != nil {
		return err
	}
	gained := map[*modelPage]uint64{}
	for _, g := range m.gens {
		if !g.dropped {
			st := s.Generation(g.id, false)
			if err := errors.Join(g.checkPages(st.Pages(0), gained), g.checkBlocks(st.Blocks())); err != nil {
				return fmt.Errorf("generation %d: %w", g.id, err)
			}
		}
	}
	err := m.checkChanges(gained)
	m.open, m.changes, m.durable = nil, nil, 0
	return err
}

func (m *model) checkTxns(s *Store) error {
	for _, x := range m.txns {
		if len(x.kept) > 0 && x.perhaps && s.Status(x.kept[0]) == tableam.Committed {
			x.sure = true
		}
		want := tableam.Aborted
		if x.sure {
			want, m.durable = tableam.Committed, max(m.durable, x.changes)
		}
		x.perhaps, x.changes = false, 0
		for _, id := range x.kept {
			if got := s.Status(id); got != want {
				return fmt.Errorf("write %d has status %d, want %d", id, got, want)
			}
		}
		for _, id := range x.undone {
			if s.Status(id) != tableam.Aborted {
				return fmt.Errorf("undone write %d is not aborted", id)
			}
		}
	}
	return nil
}

func (g *modelGen) checkPages(f tableam.PageFile, gained map[*modelPage]uint64) error {
	got := make([]tableam.Page, max(int(f.Count()), len(g.pages)))
	if err := f.Read(0, got[:f.Count()]); err != nil {
		return err
	}
	for no, p := range g.pages {
		page := &got[no]
		if (p.writer != nil && !p.writer.sure) && isZero(page) {
			p.base = tableam.Page{}
		}
		n := counter(page)
		if setCounter(page, 0); !same(page, &p.base) {
			return fmt.Errorf("page %d is wrong (zero: %v)", no, isZero(page))
		}
		gained[p], p.counter, p.writer = n-p.counter, n, nil
		if no >= f.Count() {
			delete(g.pages, no)
		}
	}
	return nil
}

func (g *modelGen) checkBlocks(f tableam.BlockFile) error {
	for _, b := range g.blocks {
		if b.writer.sure {
			if got, err := f.Read(b.ref, nil); err != nil || !bytes.Equal(got, b.data) {
				return errors.Join(fmt.Errorf("block %v is wrong", b.ref), err)
			}
		}
	}
	return nil
}

// checkChanges requires the counters to have gained from a prefix of the changes.
func (m *model) checkChanges(gained map[*modelPage]uint64) error {
	for n := 0; ; n++ {
		explained := true
		for _, left := range gained {
			explained = explained && left == 0
		}
		if explained && n >= m.durable {
			return nil
		}
		if n == len(m.changes) {
			return fmt.Errorf("no prefix of at least %d of the %d changes explains the pages", m.durable, n)
		}
		for _, p := range m.changes[n] {
			if _, live := gained[p]; live {
				gained[p]--
			}
		}
	}
}

// TestCrashAtEveryOperation cuts each history short at every operation, creation
// included. It then interrupts recovery, goes on working and crashes again.
func TestCrashAtEveryOperation(t *testing.T) {
	for seed := range uint64(*crashSeeds) {
		for cut, done := 0, false; !done; cut++ {
			var err error
			if done, err = crashHistory(seed, cut); err != nil {
				t.Fatalf("seed %d, cut after %d operations: %v", seed, cut, err)
			}
		}
	}
}

func crashHistory(seed uint64, cut int) (complete bool, err error) {
	m := &model{rand: rand.New(rand.NewPCG(seed, 1))}
	luck := rand.New(rand.NewPCG(seed, uint64(cut)))
	sim := vfs.NewSim(luck.Uint64())
	// live runs one process until its power is cut or it is killed.
	live := func(cut, steps int) (finished bool, err error) {
		sim.CutAfter(cut)
		if err = m.run(sim, steps); err == nil {
			err = m.store.Close()
		}
		if err != nil && sim.Ops() < cut {
			return false, err
		}
		if luck.IntN(3) == 0 {
			sim = sim.Restart()
		} else {
			sim = sim.Crash()
		}
		if m.store != nil {
			m.store.Close()
		}
		return err == nil, nil
	}
	if complete, err = live(cut, 70); err != nil {
		return false, err
	}
	if _, err = live(luck.IntN(25), 0); err != nil {
		return false, err
	}
	if err = m.verify(sim); err != nil {
		return false, err
	}
	m.rand, sim = luck, sim.Restart()
	if _, err = live(luck.IntN(60), 30); err != nil {
		return false, err
	}
	return complete, m.verify(sim)
}

func (m *model) verify(sim *vfs.Sim) error {
	s, err := Open(tiny(sim))
	if err != nil {
		return err
	}
	if string(s.Meta()) != "meta" {
		err = errors.New("meta is lost")
	}
	if err = errors.Join(err, m.check(s), s.Close()); err == nil && sim.OpenFiles() != 0 {
		err = fmt.Errorf("%d files are still open", sim.OpenFiles())
	}
	return err
}
