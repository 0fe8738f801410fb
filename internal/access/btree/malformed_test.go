package btree

import (
	"slices"
	"testing"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A malformed node must neither stop the database, as a panic under a latch does, nor keep a scan from ending.
func TestMalformedNodes(t *testing.T) {
	wildSlots := func(n *node) { copy(n.slots(0, n.count()), slices.Repeat([]byte{0xff}, slotSize*n.count())) }
	read := func(backward bool) func(*Tree) error {
		return func(tree *Tree) error {
			var c Cursor
			for c.Seek(tree, nil, nil, backward); ; {
				if n, err := c.Next(1); n == 0 {
					return err
				}
			}
		}
	}
	add := func(tree *Tree) error {
		_, err := tree.Insert(t.Context(), nil, []Item{item(0, 5, 9999)}, nil)
		return err
	}
	for name, c := range map[string]struct {
		page   tableam.PageNo
		damage func(*node)
		use    func(*Tree) error
	}{
		"read a leaf":    {1, wildSlots, read(false)},
		"read the root":  {root, wildSlots, read(false)},
		"insert":         {1, wildSlots, add},
		"vacuum":         {1, wildSlots, func(tree *Tree) error { return tree.Vacuum(t.Context(), func([]byte) bool { return true }) }},
		"stall":          {1, func(n *node) { copy(n.slots(1, 2), n.slots(0, 1)) }, read(false)},
		"stall backward": {1, func(n *node) { copy(n.slots(1, 2), n.slots(2, 3)) }, read(true)},
		"equal bounds":   {root, func(n *node) { copy(n.slots(2, 3), n.slots(1, 2)) }, read(false)},
	} {
		tree := newTree(t)
		ok(t, load(tree, nil, items(0, upTo(3000)), 1))
		ok(t, tree.storage.Change(nil, func(e tableam.Editor) error {
			c.damage((*node)(must(e.Page(pageFile, c.page))))
			return nil
		}))
		if err := c.use(tree); pgerr.CodeOf(err) != pgerr.DataCorrupted {
			t.Errorf("%s: %v", name, err)
		}
	}
}
