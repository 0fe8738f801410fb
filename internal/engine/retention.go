package engine

import (
	"maps"
	"slices"
	"time"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
)

// DefaultRetention is how long a bookmark holds back the vacuum of a table that has changed.
const DefaultRetention = 7 * 24 * time.Hour

// A holder is a record whose bookmark holds a table that has changed since.
type holder struct {
	*record
	watcher *host.Watcher
}

func (e *Engine) holders(g *generation) (found []holder) {
	for _, list := range e.records.all() {
		for _, r := range list {
			for i, w := range r.watchers {
				if w != nil && r.Inputs[i].Generation == g.Generation && w.Holding() && w.Changed() {
					found = append(found, holder{r, w})
				}
			}
		}
	}
	return found
}

// lapseOld ends the holds on a generation that have outlasted a retention, and returns their views.
func (e *Engine) lapseOld(g *generation, retention time.Duration) (views []catalog.OID, _ error) {
	for _, h := range e.holders(g) {
		if retention > 0 && time.Since(h.At) < retention {
			continue
		}
		if lapsed, err := e.lapseAlone(h.record); err != nil {
			return nil, err
		} else if lapsed {
			views = append(views, h.view)
		}
	}
	return views, nil
}

// lapseAlone ends a hold in a transaction of its own, unless somebody is refreshing the view.
func (e *Engine) lapseAlone(r *record) (bool, error) {
	t := e.Connect().Begin()
	defer t.Abort()
	if !t.TryLock(r.view, lock.ShareUpdateExclusive) || e.records.last(r.view) != r {
		return false, nil
	}
	if err := t.lapse(r.view, reasonRetention); err != nil {
		return false, err
	}
	return true, t.Commit()
}

// viewNames returns the names of those views that are still there, in order.
func (t *Txn) viewNames(views []catalog.OID) (names []string) {
	for _, id := range views {
		if view, ok := t.schema.Object(id).(*catalog.Relation); ok {
			names = append(names, view.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// parked is the dead rows of a table that a vacuum had to leave to bookmarks. Autovacuum does not
// count them until one of those is released, or the first one's time is up.
type parked struct {
	generation uint64
	rows       int64
	until      time.Time
}

// park follows a vacuum that holders, of which there is at least one, have held back.
func (a *autovacuum) park(id catalog.OID, g *generation, rows int64, holders []holder) {
	oldest := slices.MinFunc(holders, func(x, y holder) int { return x.At.Compare(y.At) })
	a.mu.Lock()
	if a.parked == nil {
		a.parked = map[catalog.OID]parked{}
	}
	a.parked[id] = parked{g.Generation, rows, oldest.At.Add(a.engine.retention)}
	a.setAlarm()
	a.mu.Unlock()
	if slices.ContainsFunc(holders, func(h holder) bool { return !h.watcher.Holding() }) {
		a.unpark(id)
	}
}

// setAlarm needs a.mu.
func (a *autovacuum) setAlarm() {
	if a.alarm != nil {
		a.alarm.Stop()
	}
	if a.naptime == 0 || a.closed || len(a.parked) == 0 {
		return
	}
	first := slices.MinFunc(slices.Collect(maps.Values(a.parked)), func(x, y parked) int { return x.until.Compare(y.until) })
	a.alarm = time.AfterFunc(time.Until(first.until), work.Contained(a.wake))
}

func (a *autovacuum) unpark(id catalog.OID) {
	a.mu.Lock()
	_, was := a.parked[id]
	if delete(a.parked, id); was {
		a.setAlarm()
	}
	a.mu.Unlock()
	if was {
		a.revisit(id)
	}
}

// unparkOverdue comes at the start of a round.
func (a *autovacuum) unparkOverdue() {
	var overdue []catalog.OID
	a.mu.Lock()
	for id, p := range a.parked {
		if !time.Now().Before(p.until) {
			overdue = append(overdue, id)
			delete(a.parked, id)
		}
	}
	a.setAlarm()
	a.mu.Unlock()
	for _, id := range overdue {
		a.engine.activities.touch(id)
	}
}

func (a *autovacuum) parkedRows(g *generation) int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	if p := a.parked[g.relation]; p.generation == g.Generation {
		return p.rows
	}
	return 0
}
