package toast_test

import (
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// begin starts a new write on the same open values.
func (v *values) begin() *host.Txn {
	txn := v.store.Begin()
	w, err := txn.NewWrite(nil)
	must(v.t, err)
	v.write, v.packer = w, v.Packer(tableam.WriteOptions{Write: w})
	return txn
}

func (v *values) vacuum() (size int64) {
	g := v.meter.Storage.(*host.Generation)
	must(v.t, v.Vacuum(v.t.Context()))
	must(v.t, g.Reclaim())
	size, _ = g.Size()
	return size
}

func TestVacuumGoesByStamps(t *testing.T) {
	v := newValues(t, openStore(t))
	add := func() []byte { return v.pack(plain(noise(3000)), sqltype.External, 0).Bytes(0) }
	txn := v.begin()
	spared, ended := add(), add()
	must(t, txn.Commit())
	old := v.store.Snapshot()
	txn = v.begin()
	must(t, v.End(v.write, ended))
	must(t, txn.Commit())
	txn = v.begin()
	undone := add()
	must(t, v.End(v.write, spared))
	expect := func(want ...bool) {
		t.Helper()
		v.vacuum()
		for i, packed := range [][]byte{spared, ended, undone} {
			if err := v.Check(packed); want[i] && err != nil || !want[i] && pgerr.CodeOf(err) != pgerr.DataCorrupted {
				t.Errorf("value %d gives %v", i, err)
			}
		}
	}
	expect(true, true, true)
	txn.Abort()
	expect(true, true, false)
	old.Release()
	expect(true, false, false)
	v.editEntries(func(b []byte) {
		if [8]byte(b[8:]) != [8]byte{} {
			t.Error("an aborted end stamp is left")
		}
	})
	v.meter.changes = 0
	if v.vacuum(); v.meter.changes != 0 {
		t.Error("a vacuum with nothing to do latched pages")
	}
}

func TestVacuumMovesSurvivors(t *testing.T) {
	v := newValues(t, openStore(t))
	txn := v.begin()
	var all []*vector.Vector
	size := func(i int) int { return 3000 + i%2*2*chunk + i }
	for i := range 30 {
		all = append(all, v.pack(plain(noise(size(i))), sqltype.External, 0))
	}
	must(t, txn.Commit())
	full := v.vacuum()
	txn = v.begin()
	for _, value := range all[3:] {
		must(t, v.End(v.write, value.Bytes(0)))
	}
	must(t, txn.Commit())
	if left := v.vacuum(); left > full/5 {
		t.Errorf("a tenth of the values take %d bytes, and all took %d", left, full)
	}
	for i, value := range all[:3] {
		expectValue(t, value, noise(size(i)))
	}
}

// An entry that a packer holds is all zeros until it flushes.
func TestVacuumKeepsPromisedEntries(t *testing.T) {
	v := newValues(t, openStore(t))
	v.begin()
	slow := v.packer
	packed, _, err := slow.Pack(nil, plain(noise(3000)), 0, &tableam.Column{Storage: sqltype.External}, tableam.LargeThreshold, false)
	must(t, err)
	v.vacuum()
	v.begin()
	other := v.pack(plain(noise(4000)), sqltype.External, 0)
	must(t, slow.Flush())
	must(t, v.Check(packed))
	expectValue(t, other, noise(4000))
}

func TestEntriesAreUsedAgain(t *testing.T) {
	v := newValues(t, openStore(t))
	var last []*vector.Vector
	for range 6 {
		txn := v.begin()
		for _, value := range last {
			must(t, v.End(v.write, value.Bytes(0)))
		}
		last = last[:0]
		for range 200 {
			last = append(last, v.pack(plain(noise(2100)), sqltype.External, 0))
		}
		must(t, txn.Commit())
		v.vacuum()
	}
	if n := v.meter.Pages(0).Count(); n > 2 {
		t.Errorf("400 entries take %d pages", n)
	}
}
