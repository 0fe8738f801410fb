package btree

import (
	"bytes"
	"encoding/hex"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func TestFormat(t *testing.T) {
	tree := newTree(t)
	insert(t, tree, []Item{item(0, 7, 1), item(0, 9, 0x1234), item(0, 8, 3)})
	want := func(head, tail string) {
		t.Helper()
		n := must(tree.load(root))
		gotHead, gotTail := hex.EncodeToString(n[levelAt:slotsAt+slotSize*n.count()]), hex.EncodeToString(n[tableam.PageSize-n.get(heapAt):])
		if gotHead != head || gotTail != tail {
			t.Errorf("got %s ... %s", gotHead, gotTail)
		}
	}
	want("0000"+"0300"+"0100"+"1600"+"0000"+"f91f"+"f11f"+"ea1f", "06000000080103"+"0700000009021234"+"06000000070101")

	tree = newTree(t)
	ok(t, load(tree, nil, items(0, []int{1, 0x20000}), 2))
	want("0100"+"0200"+"0000"+"0c00"+"0000"+"fb1f"+"f41f", "020002"+"02000000"+"00"+"01000000")

	if long, _ := appendCell(nil, make([]byte, 300)); !bytes.HasPrefix(long, []byte{0x81, 0x2c, 0}) {
		t.Errorf("a long cell starts with %x", long[:3])
	}
	packed := must(hex.DecodeString("c00e" + "19000000" + "1f61010000" + "5062626262" + "62"))
	packed[1] = byte(len(packed) - 2)
	if got := string(cellString(packed)); got != "aaaaaaaaaaaaaaaaaaaabbbbb" {
		t.Errorf("a packed cell holds %q", got)
	}
}

func TestIDsKeepTheirOrder(t *testing.T) {
	var previous []byte
	for _, id := range []tableam.RowID{0, 1, 255, 256, 1 << 32, 1<<60 - 1, 1 << 60, 1 << 63, 1<<63 | 1<<24, 1<<64 - 1} {
		b := AppendID(nil, id)
		if got, size := ReadID(b); got != id || size != len(b) || bytes.Compare(previous, b) >= 0 {
			t.Errorf("%x is %x, and reads as %x", id, b, got)
		}
		previous = b
	}
}

func TestAgainstModel(t *testing.T) {
	for _, pad := range []int{0, 130, 900, MaxEntry - 4 - 3, 3 * MaxEntry} {
		r, tree, model := seeded(t), newTree(t), map[string]bool{}
		keys, batch := max(20000/(1+pad/30), 50), max(2000/(1+pad/30), 8)
		for range unlessShort(40, 10) {
			if r.IntN(5) == 0 {
				from, share := r.IntN(keys), r.IntN(12)
				dead := func(e []byte) bool { return keyOf(pad, e) >= from/2 && keyOf(pad, e)%10 < share }
				ok(t, tree.Vacuum(t.Context(), dead))
				maps.DeleteFunc(model, func(e string, _ bool) bool { return dead([]byte(e)) })
			}
			var list []Item
			for range r.IntN(batch) {
				e := item(pad, r.IntN(keys), 1+r.IntN(3)).Entry
				list, model[string(e)] = append(list, Item{Entry: e}), true
			}
			if r.IntN(2) == 0 {
				slices.SortFunc(list, func(a, b Item) int { return bytes.Compare(a.Entry, b.Entry) })
			}
			insert(t, tree, list)
			check(t, tree)
			low, high := item(pad, r.IntN(keys/2), 2).Entry, item(pad, r.IntN(keys), 2).Entry
			want := slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(e string) bool { return e < string(low) || e >= string(high) })
			if got := scan(tree, low, high, r.IntN(2) == 0, 1+r.IntN(batch)); !slices.Equal(got, want) {
				t.Fatalf("pad %d: got %d entries, want %d", pad, len(got), len(want))
			}
		}
		if n, _, _ := tree.Summary(); !slices.Equal(scan(tree, nil, nil, true, 99), slices.Sorted(maps.Keys(model))) || n != int64(len(model)) {
			t.Fatalf("pad %d: the tree, of %d entries, differs from the model of %d", pad, n, len(model))
		}
	}
}

func TestLargestEntriesKeepTheTreeLow(t *testing.T) {
	const pad, n = MaxEntry - 4 - 3, 512
	falling := upTo(n)
	slices.Reverse(falling)
	for _, keys := range [][]int{upTo(n), falling, seeded(t).Perm(n)} {
		tree := newTree(t)
		insert(t, tree, items(pad, keys))
		if wantKeys(t, tree, pad, upTo(n)); height(tree) > 10 {
			t.Errorf("height %d", height(tree))
		}
	}
}

func TestOversizedEntry(t *testing.T) {
	tree, entry := newTree(t), make([]byte, MaxEntry+1)
	must(rand.NewChaCha8([32]byte{}).Read(entry))
	_, err := tree.Insert(t.Context(), nil, []Item{item(0, 1, 1), {Entry: entry}}, nil)
	if pgerr.CodeOf(err) != pgerr.ProgramLimitExceeded || tree.CheckSize(entry[1:]) != nil {
		t.Fatal(err)
	}
	check(t, tree)
}

func TestOrderedKeysLeaveFullPages(t *testing.T) {
	const n = 60000
	built := newTree(t)
	ok(t, load(built, nil, items(0, upTo(n)), 3))
	wantKeys(t, built, 0, upTo(n))
	for name, key := range map[string]func(int) int{
		"rising":  func(i int) int { return i },
		"falling": func(i int) int { return n - i },
		"groups":  func(i int) int { return i/10%3*n + i },
	} {
		tree, keys := newTree(t), upTo(n)
		for i := range keys {
			keys[i] = key(i)
		}
		insert(t, tree, items(0, keys))
		if got, want := tree.pages.Count(), built.pages.Count(); got > want+want/6 {
			t.Errorf("%s keys take %d pages, and a build %d", name, got, want)
		}
	}
}

func TestRivalsInManyLeaves(t *testing.T) {
	const pad = 500
	tree := newTree(t)
	insert(t, tree, []Item{item(pad, 4, 1), item(pad, 6, 1)})
	var known []tableam.RowID
	for _, id := range seeded(t).Perm(100) {
		it := []Item{item(pad, 5, id+1)}
		if len(known) > 0 {
			if c := must(tree.Insert(t.Context(), nil, it, known[1:])); len(c) != 1 || !slices.Equal(c[0].Rivals, known) {
				t.Fatalf("got %v, want rivals %v", c, known)
			}
		}
		if c := must(tree.Insert(t.Context(), nil, it, known)); len(c) != 0 {
			t.Fatalf("known rivals clash: %v", c)
		}
		insert(t, tree, it)
		known = append(known, tableam.RowID(id+1))
		slices.Sort(known)
	}
	check(t, tree)
}

func TestVacuumReturnsSpace(t *testing.T) {
	const pad, n = 100, 30000
	for name, dead := range map[string]func(int) bool{
		"scattered": func(k int) bool { return k%10 != 0 },
		"front":     func(k int) bool { return k < n*9/10 },
		"all":       func(int) bool { return true },
	} {
		tree := newTree(t)
		ok(t, load(tree, nil, items(pad, upTo(n)), 2))
		before := tree.pages.Count()
		ok(t, tree.Vacuum(t.Context(), func(e []byte) bool { return dead(keyOf(pad, e)) }))
		wantKeys(t, tree, pad, slices.DeleteFunc(upTo(n), dead))
		if after := tree.pages.Count(); after > before/6 || name == "all" && after != 1 {
			t.Errorf("%s: %d pages of %d are left", name, after, before)
		}
	}
}

func TestSteadyChangesDoNotGrowTheFile(t *testing.T) {
	const rounds = 30
	n := unlessShort(20000, 4000)
	r, queue, updated, ids := seeded(t), newTree(t), newTree(t), make([]int, n)
	var sizes [][2]tableam.PageNo
	for round := range rounds {
		var fresh, versions []Item
		for i := range n / 4 {
			id := 1<<16 + round*n/4 + i
			key := r.IntN(n)
			ids[key] = id
			fresh, versions = append(fresh, item(0, id, id)), append(versions, Item{Entry: item(0, key, id).Entry})
		}
		insert(t, queue, fresh)
		insert(t, updated, versions)
		ok(t, queue.Vacuum(t.Context(), func(e []byte) bool { return keyOf(0, e) < 1<<16+(round-4)*n/4 }))
		ok(t, updated.Vacuum(t.Context(), func(e []byte) bool { id, _ := ReadID(e[4:]); return int(id) != ids[keyOf(0, e)] }))
		sizes = append(sizes, [2]tableam.PageNo{queue.pages.Count(), updated.pages.Count()})
	}
	for i, last := range sizes[rounds-1] {
		if middle := sizes[rounds*2/3][i]; last > middle+middle/6+2 {
			t.Errorf("sizes: %v", sizes)
		}
	}
}

// Keys that are multiples of 4 stay throughout. Writers race for each of the others
// with their own ids, and a vacuum takes away those that are odd.
func TestConcurrentUse(t *testing.T) {
	const pad, writers = 400, 3
	n := unlessShort(4000, 1000)
	tree := treeIn(openStore(t, host.Options{Volatile: true}))
	var staying []int
	for k := 0; k < n; k += 4 {
		staying = append(staying, k)
	}
	insert(t, tree, items(pad, staying))
	var (
		writing, others sync.WaitGroup
		done            atomic.Bool
		winners         = make([]atomic.Int32, n)
	)
	for w := range writers {
		keys := seeded(t).Perm(n)
		writing.Go(func() {
			for _, k := range keys {
				if len(must(tree.Insert(t.Context(), nil, []Item{item(pad, k, n+1+w)}, nil))) == 0 {
					winners[k].Add(1)
				}
			}
		})
	}
	odd := func(e []byte) bool { return keyOf(pad, e)%2 == 1 }
	others.Go(func() {
		for !done.Load() {
			if err := tree.Vacuum(t.Context(), odd); err != nil {
				t.Error(err)
			}
		}
	})
	for _, backward := range []bool{false, true} {
		others.Go(func() {
			for !done.Load() {
				entries := scan(tree, nil, nil, backward, 7)
				rising := slices.IsSorted(entries) && len(slices.Compact(slices.Clone(entries))) == len(entries)
				if kept := slices.DeleteFunc(entries, func(e string) bool { return e[pad+3]%4 != 0 }); !rising || len(kept) != len(staying) {
					t.Errorf("a scan saw %d of %d lasting entries; rising: %v", len(kept), len(staying), rising)
					return
				}
			}
		})
	}
	writing.Wait()
	ok(t, tree.Vacuum(t.Context(), func(e []byte) bool { return keyOf(pad, e)%4 != 0 }))
	done.Store(true)
	others.Wait()
	wantKeys(t, tree, pad, staying)
	for k := 0; k < n; k += 2 {
		if got := int(winners[k].Load()); got != k%4/2 {
			t.Fatalf("key %d was inserted %d times", k, got)
		}
	}
}

func TestCheckFindsDamage(t *testing.T) {
	for name, damage := range map[string]func(*node){
		"order": func(n *node) { copy(n.slots(0, 1), n.slots(2, 3)) },
		"bound": func(n *node) { n.entry(n.count() - 1)[0] = 0xff },
		"slot":  func(n *node) { n.set(slotsAt, 0xffff) },
		"count": func(n *node) { n.set(countAt, 5000) },
		"level": func(n *node) { n.set(levelAt, 1) },
	} {
		tree := newTree(t)
		ok(t, load(tree, nil, items(0, upTo(3000)), 1))
		ok(t, tree.storage.Change(nil, func(e tableam.Editor) error {
			damage((*node)(must(e.Page(pageFile, 1))))
			return nil
		}))
		if err := tree.Check(t.Context(), func([]byte) bool { return true }); pgerr.CodeOf(err) != pgerr.Corrupt("").Code {
			t.Errorf("%s: %v", name, err)
		}
	}
}
