package host

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/tableam"
)

// upkeep runs random truncations, sweeps of blocks and vacuums of stamps, and knows
// what a crash may leave.
type upkeep struct {
	rand  *rand.Rand
	store *Store
	tag   uint64

	// pages is file 0 of the first generation. Beyond sure, a crash leaves each page
	// as it is here, blank or missing.
	pages  []tableam.Page
	sure   int
	blocks map[tableam.BlockRef][]byte

	open []*stamper
	// aborted and committed have the ids whose outcome is certain.
	aborted, committed map[tableam.WriteID]bool
}

type stamper struct {
	txn    *Txn
	writes []*Write
}

const (
	stampFile   = 1
	stampedGens = 3
)

func upkeepOptions(fsys vfs.FS) Options {
	o := tiny(fsys)
	o.PieceBytes = 40 << 10
	return o
}

func (u *upkeep) generation(i int) *Generation { return u.store.Generation(FirstID+uint64(i), false) }

func (u *upkeep) step() error {
	u.tag++
	steps := []func() error{
		u.appendPages, u.appendPages, u.changePage, u.truncate, u.appendBlock, u.appendBlock, u.sweep,
		u.stamp, u.stamp, u.stamp, u.stamp, u.end, u.end, u.vacuum, u.vacuum,
		func() error { return u.store.Checkpoint(context.Background()) },
	}
	return steps[u.rand.IntN(len(steps))]()
}

func (u *upkeep) transact(run func(*Write) error) error {
	x := u.store.Begin()
	defer x.Abort()
	w, err := x.NewWrite(nil)
	if err == nil {
		err = run(w)
	}
	if err != nil {
		return err
	}
	return x.Commit()
}

func (u *upkeep) appendPages() error {
	pages := filled(u.tag, 1+u.rand.IntN(bulk))
	u.pages = append(u.pages, pages...)
	err := u.transact(func(w *Write) error {
		_, err := u.generation(0).Pages(0).Append(w, slices.Clone(pages))
		return err
	})
	if err == nil {
		u.sure = len(u.pages)
	}
	return err
}

// changePage sets a counter that verify ignores, so that the log has the old page.
func (u *upkeep) changePage() error {
	if len(u.pages) == 0 {
		return nil
	}
	return increment(u.generation(0), nil, tableam.PageNo(len(u.pages)-1-u.rand.IntN(min(3, len(u.pages)))))
}

func (u *upkeep) truncate() error {
	u.sure = max(0, len(u.pages)-u.rand.IntN(2*bulk))
	done, err := u.generation(0).Pages(0).Truncate(tableam.PageNo(len(u.pages)), tableam.PageNo(u.sure))
	if err == nil && !done {
		panic("a truncation was refused")
	}
	if err == nil {
		u.pages = u.pages[:u.sure]
	}
	return err
}

func (u *upkeep) appendBlock() error {
	data := bytes.Repeat([]byte{byte(u.tag), 1, 2}, []int{60, 3000, 9000}[u.rand.IntN(3)])
	var refs []tableam.BlockRef
	err := u.transact(func(w *Write) (err error) {
		g := u.generation(0)
		if u.rand.IntN(2) == 0 {
			refs, err = g.Blocks().Append(w, [][]byte{data})
			return err
		}
		if refs, err = g.Blocks().Append(nil, [][]byte{data}); err != nil {
			return err
		}
		_, err = g.Pages(2).Append(w, filled(0, 1)) // a later change
		return err
	})
	if err == nil {
		u.blocks[refs[0]] = data
	}
	return err
}

func (u *upkeep) sweep() error {
	for ref := range u.blocks {
		if (uint64(ref.Offset>>36)+uint64(ref.Len)+u.tag)%3 != 0 {
			delete(u.blocks, ref)
		}
	}
	return u.generation(0).Blocks().Retain(func(keep func(tableam.BlockRef)) error {
		for ref := range u.blocks {
			keep(ref)
		}
		return nil
	})
}

// editStamps changes the list of ids in a generation.
func editStamps(g *Generation, w tableam.Write, edit func([]tableam.WriteID) []tableam.WriteID) error {
	if g.Pages(stampFile).Count() == 0 {
		if _, err := g.Pages(stampFile).Extend(1); err != nil {
			return err
		}
	}
	return g.Change(w, func(e tableam.Editor) error {
		p, err := e.Page(stampFile, 0)
		if err != nil {
			return err
		}
		ids := edit(stampsIn(p))
		clear(p[tableam.PageReserved:])
		for i, id := range ids {
			binary.LittleEndian.PutUint64(p[tableam.PageReserved+8*i:], uint64(id))
		}
		return nil
	})
}

func stampsIn(p *tableam.Page) (ids []tableam.WriteID) {
	for b := p[tableam.PageReserved:]; binary.LittleEndian.Uint64(b) != 0; b = b[8:] {
		ids = append(ids, tableam.WriteID(binary.LittleEndian.Uint64(b)))
	}
	return ids
}

func putStamp(g *Generation, w *Write) error {
	return editStamps(g, w, func(ids []tableam.WriteID) []tableam.WriteID { return append(ids, w.ID()) })
}

func (u *upkeep) stamp() error {
	if len(u.open) == 0 || len(u.open) < 3 && u.rand.IntN(3) == 0 {
		u.open = append(u.open, &stamper{txn: u.store.Begin()})
	}
	x := u.open[u.rand.IntN(len(u.open))]
	w, err := x.txn.NewWrite(nil)
	if err != nil {
		return err
	}
	x.writes, u.aborted[w.ID()] = append(x.writes, w), true
	return putStamp(u.generation(1+u.rand.IntN(stampedGens)), w)
}

func (u *upkeep) end() error {
	if len(u.open) == 0 {
		return nil
	}
	i := u.rand.IntN(len(u.open))
	x, how := u.open[i], u.rand.IntN(3)
	if how == 0 && len(x.writes) > 0 {
		from := u.rand.IntN(len(x.writes))
		x.txn.AbortFrom(x.writes[from].ID())
		x.writes = x.writes[:from]
		return nil
	}
	if u.open = slices.Delete(u.open, i, i+1); how == 1 {
		x.txn.Abort()
		return nil
	}
	err := x.txn.Commit()
	for _, w := range x.writes {
		u.aborted[w.ID()], u.committed[w.ID()] = false, err == nil
	}
	return err
}

// vacuum lets a transaction end between its work and its report.
func (u *upkeep) vacuum() error {
	g := u.generation(1 + u.rand.IntN(stampedGens))
	done := g.BeginVacuum()
	if err := removeAborted(g); err != nil {
		return err
	}
	if u.rand.IntN(2) == 0 {
		if err := u.end(); err != nil {
			return err
		}
	}
	if err := done(); err != nil {
		return err
	}
	if err := u.checkStamps(); err != nil && u.store.Err() == nil && !errors.Is(err, errUnreadable) {
		panic(err)
	}
	return nil
}

func removeAborted(g *Generation) error {
	return editStamps(g, nil, func(ids []tableam.WriteID) []tableam.WriteID {
		return slices.DeleteFunc(ids, func(id tableam.WriteID) bool { return g.Status(id) == tableam.Aborted })
	})
}

var errUnreadable = errors.New("stamps cannot be read")

func (u *upkeep) checkStamps() error {
	for i := 1; i <= stampedGens; i++ {
		g := u.generation(i)
		pages := make([]tableam.Page, 1)
		if err := g.Pages(stampFile).Read(0, pages[:g.Pages(stampFile).Count()]); err != nil {
			return errors.Join(errUnreadable, err)
		}
		for _, id := range stampsIn(&pages[0]) {
			status := g.Status(id)
			if u.aborted[id] && status == tableam.Committed || u.committed[id] && status != tableam.Committed {
				return fmt.Errorf("write %d has status %d", id, status)
			}
			if status != tableam.Committed && (g.FrozenID() > id || u.store.FrozenID() > id) {
				return fmt.Errorf("generation %d is frozen at %d, and has the stamp %d", i, g.FrozenID(), id)
			}
		}
	}
	return nil
}

func (u *upkeep) checkFiles() error {
	g := u.generation(0)
	got := make([]tableam.Page, g.Pages(0).Count())
	if err := g.Pages(0).Read(0, got); err != nil || len(got) < u.sure || len(got) > len(u.pages) {
		return errors.Join(fmt.Errorf("%d pages, want %d to %d", len(got), u.sure, len(u.pages)), err)
	}
	for i := range got {
		if setCounter(&got[i], 0); !same(&got[i], &u.pages[i]) && (i < u.sure || !isZero(&got[i])) {
			return fmt.Errorf("page %d is wrong (zero: %v)", i, isZero(&got[i]))
		}
	}
	u.pages, u.sure = got, len(got)
	for ref, want := range u.blocks {
		if data, err := g.Blocks().Read(ref, nil); err != nil || !bytes.Equal(data, want) {
			return errors.Join(fmt.Errorf("block %v is wrong", ref), err)
		}
	}
	return nil
}

// live checks a recovered store, and runs it until the power is cut.
func (u *upkeep) live(sim *vfs.Sim, cut, steps int) (finished bool, err error) {
	if u.store, err = Open(upkeepOptions(sim)); err != nil {
		return false, err
	}
	u.open = nil
	// This forgets whichever aborted ids the store believes that nobody holds.
	if err := errors.Join(u.generation(0).BeginVacuum()(), u.checkStamps(), u.checkFiles()); err != nil {
		return false, err
	}
	cut += sim.Ops()
	sim.CutAfter(cut)
	for i := 0; i < steps && err == nil; i++ {
		err = u.step()
	}
	if err != nil && sim.Ops() < cut {
		return false, err
	}
	return err == nil, nil
}

func TestCrashesDuringUpkeep(t *testing.T) {
	seeds := uint64(*crashSeeds+1) / 2
	if testing.Short() {
		seeds = 1
	}
	for seed := range seeds {
		for cut, done := 0, false; !done; cut++ {
			u := &upkeep{
				rand: rand.New(rand.NewPCG(seed, 2)), blocks: map[tableam.BlockRef][]byte{},
				aborted: map[tableam.WriteID]bool{}, committed: map[tableam.WriteID]bool{},
			}
			luck := rand.New(rand.NewPCG(seed, uint64(cut)))
			sim := vfs.NewSim(luck.Uint64())
			for round, life := range [][2]int{{cut, 60}, {luck.IntN(60), 25}, {0, 0}} {
				finished, err := u.live(sim, life[0], life[1])
				if err != nil {
					t.Fatalf("seed %d, cut after %d operations, round %d: %v", seed, cut, round, err)
				}
				done = done || round == 0 && finished
				if luck.IntN(4) == 0 {
					sim = sim.Restart()
				} else {
					sim = sim.Crash()
				}
				u.store.Close()
				u.rand = luck
			}
		}
	}
}
