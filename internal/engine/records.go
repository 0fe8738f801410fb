package engine

import (
	"slices"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/tableam"
)

// A record is one version of what is known of a view's last refresh. It is immutable. Like a
// generation it is listed at once, under a lock on the view, for the snapshots that see its stamp.
type record struct {
	view  catalog.OID
	stamp tableam.WriteID
	// Refresh is nil once the view has been emptied.
	*systable.Refresh
	bookmark *host.Bookmark
	// watchers has one for each input, or nil if that generation has gone. A version that only
	// lapses a hold shares them with the one before.
	watchers []*host.Watcher
}

func (r *record) watching(in systable.Input) host.Watching {
	return host.Watching{Bookmark: r.bookmark, ID: r.ID, Hold: r.Lapsed == "" && !in.Indirect}
}

// sameRefresh reports whether two versions share their watchers.
func (r *record) sameRefresh(other *record) bool {
	return r.Refresh != nil && other != nil && other.Refresh != nil && r.ID == other.ID
}

// records lists the versions of each view's record.
type records struct{ versions[record] }

// last returns the newest version, committed or not, or nil if that has no refresh.
func (s *records) last(view catalog.OID) *record {
	if r := s.newest(view); r != nil && r.Refresh != nil {
		return r
	}
	return nil
}

// seenBy returns the newest version that a snapshot sees, or nil if that has no refresh.
func (s *records) seenBy(view catalog.OID, snapshot tableam.Snapshot) *record {
	for _, r := range slices.Backward(s.of(view)) {
		if !snapshot.Sees(r.stamp) {
			continue
		} else if r.Refresh != nil {
			return r
		}
		break
	}
	return nil
}

// set is for the holder of the lock on the view.
func (s *records) set(view catalog.OID, list []*record) {
	s.change(view, func([]*record) []*record { return list })
}

// addRecord lists a version whose stamp is the transaction's latest write.
func (t *Txn) addRecord(r *record) {
	all := &t.Engine().records
	all.set(r.view, append(slices.Clip(all.of(r.view)), r))
	t.recorded = append(t.recorded, r)
}

// forgetRefresh follows the emptying of a view.
func (t *Txn) forgetRefresh(view catalog.OID, w tableam.Write) {
	if t.Engine().records.last(view) != nil {
		t.addRecord(&record{view: view, stamp: w.ID()})
	}
}

// lapse ends the hold of a view's bookmark, if it has one, once the transaction commits.
func (t *Txn) lapse(view catalog.OID, reason string) error {
	last := t.Engine().records.last(view)
	if last == nil || last.Lapsed != "" {
		return nil
	}
	w, err := t.NewWrite()
	if err != nil {
		return err
	}
	r := *last
	r.stamp, r.Refresh = w.ID(), new(*last.Refresh)
	r.Lapsed = reason
	t.addRecord(&r)
	return nil
}

// rollbackRecords undoes the versions with stamps above a write. It comes before those are
// aborted, since an aborted id that no generation holds may soon count as committed.
func (t *Txn) rollbackRecords(kept tableam.WriteID) {
	e := t.Engine()
	for n := len(t.recorded); n > 0 && t.recorded[n-1].stamp > kept; n-- {
		r := t.recorded[n-1]
		list := e.records.of(r.view)
		e.records.set(r.view, list[:len(list)-1])
		if t.recorded = t.recorded[:n-1]; !r.sameRefresh(e.records.last(r.view)) {
			e.endWatch(r, (*host.Watcher).Release)
		}
	}
}

// endWatch ends a record's holds, or its watchers altogether.
func (e *Engine) endWatch(r *record, end func(*host.Watcher)) {
	for i, w := range r.watchers {
		if w == nil {
			continue
		}
		held := w.Holding()
		if end(w); held {
			e.autovacuum.unpark(r.Inputs[i].Relation)
		}
	}
}

// recordedViews returns those whose records the transaction has changed, in rising order.
func (t *Txn) recordedViews() (views []catalog.OID) {
	for _, r := range t.recorded {
		views = append(views, r.view)
	}
	slices.Sort(views)
	return slices.Compact(views)
}

// lapseOvertaken comes before a commit.
func (t *Txn) lapseOvertaken() error {
	for _, view := range t.recordedViews() {
		if r := t.Engine().records.last(view); r != nil && r.overtaken() {
			if err := t.lapse(view, reasonOvertaken); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *record) overtaken() bool {
	return slices.ContainsFunc(r.watchers, func(w *host.Watcher) bool { return w != nil && w.Overtaken() })
}

// withRecords adds the transaction's records to what the catalog's tables must be told.
func (t *Txn) withRecords(stored []systable.Change) []systable.Change {
	for _, view := range t.recordedViews() {
		o := t.schema.Object(view)
		if o == nil || t.schema.IsTemporary(o) {
			continue
		}
		i := slices.IndexFunc(stored, func(c systable.Change) bool { return c.ID == view })
		if i < 0 {
			entry := systable.Entry{Object: o, Storage: t.Engine().generations.newest(view).Storage}
			i, stored = len(stored), append(stored, systable.Change{ID: view, Entry: entry, StorageOnly: true})
		}
		stored[i].Refreshed = true
		if r := t.Engine().records.last(view); r != nil {
			stored[i].Refresh = r.Refresh
		}
	}
	return stored
}

// commitRecords comes once the commit is durable, so that no crash brings back a record whose
// holds have ended.
func (t *Txn) commitRecords(changes []catalog.Change) {
	e, views := t.Engine(), t.recordedViews()
	t.recorded = nil
	for _, view := range views {
		e.supersede(view)
	}
	for _, c := range changes {
		if list := e.records.of(c.ID); c.New == nil && len(list) > 0 {
			e.records.set(c.ID, nil)
			e.endWatch(list[len(list)-1], (*host.Watcher).Release)
		}
	}
}

// supersede lets only a view's newest record watch its inputs, and drops the versions that no
// snapshot needs.
func (e *Engine) supersede(view catalog.OID) {
	list := e.records.of(view)
	last, first := list[len(list)-1], 0
	for i, r := range list {
		if e.store.SeenByAll(r.stamp) {
			first = i
		}
		if !r.sameRefresh(last) {
			e.endWatch(r, (*host.Watcher).Release)
		} else if last.Lapsed != "" {
			e.endWatch(r, (*host.Watcher).Unhold)
		}
	}
	e.records.set(view, slices.Clone(list[first:]))
}
