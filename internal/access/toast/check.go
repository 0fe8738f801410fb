package toast

import (
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// CheckHeld verifies that a snapshot, which sees a row, also sees a value of that row in the
// values that Open has returned. A vacuum would otherwise free it.
func CheckHeld(values tableam.LargeValues, snapshot tableam.Snapshot, packed []byte) error {
	v, err := parse(packed)
	if err != nil || !v.outOfLine {
		return err
	}
	d := &values.(*store).entries
	if _, err := d.find(v.id); err != nil {
		return err
	}
	var end tableam.WriteID
	err = d.storage.Pages(entryFile).View(pageOf(v.id.entry), func(p *tableam.Page) error {
		end = tableam.WriteID(le.Uint64(entryIn(p, v.id.entry)[endAt:]))
		return nil
	})
	if err == nil && (end != tableam.NoID && snapshot.Sees(end) || d.storage.Status(v.id.write) == tableam.Aborted) {
		return pgerr.Corrupt("large value %d of write %d has ended, but its row has not", v.id.entry, v.id.write)
	}
	return err
}
