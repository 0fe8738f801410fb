package btree

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/tableam"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t testing.TB, o host.Options) *host.Store {
	t.Helper()
	s, err := host.Open(o)
	ok(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func treeIn(s *host.Store) *Tree { return Open(s.Generation(host.FirstID, false), "i", DefaultFill) }

func newTree(t testing.TB) *Tree { return treeIn(openStore(t, host.Options{Volatile: true})) }

func seeded(t testing.TB) *rand.Rand {
	seed := rand.Uint64()
	t.Log("seed", seed)
	return rand.New(rand.NewPCG(seed, 0))
}

// item has a key of pad equal bytes and then a number. Padding makes trees tall.
func item(pad, key, id int) Item {
	k := binary.BigEndian.AppendUint32(bytes.Repeat([]byte{'k'}, pad), uint32(key))
	return Item{Entry: AppendID(k, tableam.RowID(id)), Unique: len(k)}
}

func items(pad int, keys []int) []Item {
	list := make([]Item, len(keys))
	for i, k := range keys {
		list[i] = item(pad, k, k+1)
	}
	return list
}

func keyOf(pad int, entry []byte) int { return int(binary.BigEndian.Uint32(entry[pad:])) }

func upTo(n int) []int {
	keys := make([]int, n)
	for i := range keys {
		keys[i] = i
	}
	return keys
}

func insert(t testing.TB, tree *Tree, list []Item) {
	t.Helper()
	if clashes := must(tree.Insert(t.Context(), nil, list, nil)); len(clashes) > 0 {
		t.Fatalf("clashes: %v", clashes)
	}
}

// load builds a tree from sorted items, in some parts.
func load(tree *Tree, w tableam.Write, list []Item, parts int) error {
	l, err := tree.Load(w, parts)
	for i := 0; i < parts && err == nil; i++ {
		for _, it := range list[i*len(list)/parts : (i+1)*len(list)/parts] {
			if err := l.Part(i).Add(it.Entry); err != nil {
				return err
			}
		}
		err = l.Part(i).Close()
	}
	if err != nil {
		return err
	}
	return l.Finish()
}

// scan returns a range in rising order, whichever way it was read.
func scan(tree *Tree, low, high []byte, backward bool, limit int) (entries []string) {
	var c Cursor
	c.Seek(tree, low, high, backward)
	for n := must(c.Next(limit)); n > 0; n = must(c.Next(limit)) {
		for i := range n {
			entries = append(entries, string(c.Entry(i)))
		}
	}
	if backward {
		slices.Reverse(entries)
	}
	return entries
}

func check(t testing.TB, tree *Tree) {
	t.Helper()
	ok(t, tree.Check(t.Context(), func([]byte) bool { return true }))
}

func wantKeys(t testing.TB, tree *Tree, pad int, want []int) {
	t.Helper()
	check(t, tree)
	var got []int
	for _, e := range scan(tree, nil, nil, false, 500) {
		got = append(got, keyOf(pad, []byte(e)))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %d keys, want %d, or they differ", len(got), len(want))
	}
}

func height(tree *Tree) int { return must(tree.load(root)).level() + 1 }

func unlessShort(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}
