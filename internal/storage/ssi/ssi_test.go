package ssi

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/barge/barge/pgerr"
)

const table, index = 1, 2

func key(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

func begin(m *Manager) *Txn { return m.Begin(nil, false, func() {}) }

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func commit(x *Txn) error {
	err := x.Prepare()
	x.End(err == nil)
	return err
}

func readKey(x *Txn, n int) error { return x.ReadRange(table, index, key(n), key(n+1)) }

// A history runs random transactions under snapshot isolation, keeping for each
// key the transactions that wrote its versions.
type history struct {
	*rand.Rand
	manager   Manager
	versions  [6][]*player
	committed []*player
	failures  int
}

type player struct {
	txn                *Txn
	readOnly, prepared bool
	// sees has the number of each key's versions in the snapshot.
	sees          [6]int
	reads, writes [6]bool
}

func (h *history) begin() *player {
	p := &player{readOnly: h.IntN(4) == 0}
	p.txn = h.manager.Begin(nil, p.readOnly, func() {
		for k := range p.sees {
			p.sees[k] = len(h.versions[k])
		}
	})
	return p
}

// step reports whether p goes on.
func (h *history) step(p *player, all []*player) bool {
	var err error
	switch k, action := h.IntN(len(p.sees)), h.IntN(10); {
	case p.prepared:
		h.publish(p)
		return false
	case action < 4:
		err = p.read(k, min(len(p.sees), k+1+h.IntN(2)))
	case action < 7 && !p.readOnly:
		taken := func(other *player) bool { return other != nil && other.writes[k] }
		if len(h.versions[k]) == p.sees[k] && !slices.ContainsFunc(all, taken) {
			p.writes[k], err = true, p.txn.WriteKey(table, index, key(k))
		}
	case action >= 8:
		if p.prepared = true; p.txn != nil {
			err = p.txn.Prepare()
		}
	}
	if err != nil {
		h.failures++
		p.txn.End(false)
	}
	return err == nil
}

func (p *player) read(low, high int) error {
	for k := low; k < high; k++ {
		p.reads[k] = true
	}
	if p.txn == nil {
		return nil
	}
	return p.txn.ReadRange(table, index, key(low), key(high))
}

func (h *history) publish(p *player) {
	for k, wrote := range p.writes {
		if wrote {
			h.versions[k] = append(h.versions[k], p)
		}
	}
	if h.committed = append(h.committed, p); p.txn != nil {
		p.txn.End(true)
	}
}

// hasSerialOrder reports whether the dependencies of the commits have no cycle.
func (h *history) hasSerialOrder() bool {
	after := map[*player][]*player{}
	for k, writers := range h.versions {
		for i := 1; i < len(writers); i++ {
			after[writers[i]] = append(after[writers[i]], writers[i-1])
		}
		for _, p := range h.committed {
			if n := p.sees[k]; p.reads[k] && n > 0 {
				after[p] = append(after[p], writers[n-1])
			}
			if n := p.sees[k]; p.reads[k] && n < len(writers) && writers[n] != p {
				after[writers[n]] = append(after[writers[n]], p)
			}
		}
	}
	placed := map[*player]bool{}
	for before := -1; before < len(placed); {
		before = len(placed)
		for _, p := range h.committed {
			if !slices.ContainsFunc(after[p], func(q *player) bool { return !placed[q] }) {
				placed[p] = true
			}
		}
	}
	return len(placed) == len(h.committed)
}

func TestRandomHistoriesAreSerializable(t *testing.T) {
	commits, failures := 0, 0
	for seed := range uint64(3000) {
		h := &history{Rand: rand.New(rand.NewPCG(seed, 0))}
		players := make([]*player, 2+seed%4)
		for range 200 {
			if i := h.IntN(len(players)); players[i] == nil {
				players[i] = h.begin()
			} else if !h.step(players[i], players) {
				players[i] = nil
			}
		}
		if !h.hasSerialOrder() {
			t.Fatalf("seed %d has no serial order", seed)
		}
		for _, p := range players {
			if p != nil && p.txn != nil {
				p.txn.End(false)
			}
		}
		if n := len(h.manager.running) + len(h.manager.ended); n != 0 {
			t.Fatalf("seed %d leaves %d transactions behind", seed, n)
		}
		commits, failures = commits+len(h.committed), failures+h.failures
	}
	if failures == 0 || failures > commits/4 {
		t.Errorf("%d failures for %d commits", failures, commits)
	}
}

func TestExtentsAgreeWithASet(t *testing.T) {
	const keys = 40
	r := rand.New(rand.NewPCG(1, 2))
	random := func() (p part, low, high int) {
		low = r.IntN(keys)
		if high = low + 1 + r.IntN(4); r.IntN(20) == 0 {
			return part{index: index, span: span{low: key(low)}}, low, 2 * keys
		}
		return part{index: index, span: span{key(low), key(high)}}, low, high
	}
	for range 500 {
		var e extent
		var set [2 * keys]bool
		for range 15 {
			p, low, high := random()
			if got, want := e.meets(p), slices.Contains(set[low:high], true); got != want {
				t.Fatalf("%v meets %d to %d: %v", e, low, high, got)
			}
			if grew := e.add(&p); !grew && slices.Contains(set[low:high], false) {
				t.Fatalf("%v has not grown by %d to %d", e, low, high)
			}
			copy(set[low:high], slices.Repeat([]bool{true}, high-low))
		}
	}
}

func TestDisjointKeysNeverFail(t *testing.T) {
	var m Manager
	a, b := begin(&m), begin(&m)
	for n := 0; n < 2*maxSpans; n += 2 {
		must(t, readKey(a, n), readKey(b, n+1), a.WriteKey(table, index, key(n)), b.WriteKey(table, index, key(n+1)))
	}
	must(t, a.WriteRows(table), b.WriteRows(table), commit(a), commit(b))
}

func TestManyRangesBecomeTheTable(t *testing.T) {
	var m Manager
	a, b := begin(&m), begin(&m)
	must(t, b.ReadTable(9), b.WriteKey(table, index, key(2*maxSpans)), a.WriteRows(9))
	for n := range 2*maxSpans + 1 {
		must(t, readKey(a, n))
	}
	if reads := a.tables[table].reads; len(reads.indexes) != 0 {
		t.Errorf("%d ranges are kept", reads.spans)
	}
	must(t, commit(a))
	if err := commit(b); pgerr.CodeOf(err) != pgerr.SerializationFailure {
		t.Errorf("write skew: %v", err)
	}
}

func TestOldCommitsAreSummarized(t *testing.T) {
	var m Manager
	old, first := begin(&m), begin(&m)
	must(t, readKey(first, 1), first.WriteKey(table, index, key(2)), commit(first))
	for n := range 2 * maxEnded {
		x := begin(&m)
		must(t, x.WriteKey(7, 8, key(n)), commit(x))
	}
	if len(m.ended) > maxEnded {
		t.Errorf("%d commits are kept", len(m.ended))
	}
	must(t, readKey(old, 2))
	if err := old.WriteKey(table, index, key(1)); pgerr.CodeOf(err) != pgerr.SerializationFailure {
		t.Errorf("write skew: %v", err)
	}
}
