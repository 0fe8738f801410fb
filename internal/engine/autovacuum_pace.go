package engine

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
)

const (
	// After its turn a table rests restRatio times as long, up to maxRest.
	restRatio, maxRest = 4, time.Minute
	// waiterPoll is how often work in the background looks for someone to give way to.
	waiterPoll = time.Millisecond
	// On every insistEvery-th attempt in a row, autovacuum spends up to insistence on getting
	// a table's lock, and then keeps others waiting for as long.
	insistEvery, insistence = 3, time.Second
)

// A pace spaces out the turns of tables. Each has its own, so a large table does not make a
// small, busy one wait, and one that is often locked is not put off for ever.
type pace struct {
	tables map[catalog.OID]turn
}

type turn struct {
	restUntil time.Time
	// putOff counts the attempts since the last that came to an end.
	putOff int
}

func (p *pace) resting(id catalog.OID) bool { return time.Now().Before(p.tables[id].restUntil) }

// patience returns how long the next attempt may wait, and keep others waiting.
func (p *pace) patience(id catalog.OID) time.Duration {
	if p.tables[id].putOff%insistEvery == insistEvery-1 {
		return insistence
	}
	return 0
}

// attempted notes how long an attempt has worked, and whether it was cut short.
func (p *pace) attempted(id catalog.OID, took time.Duration, putOff bool) {
	next := turn{restUntil: time.Now().Add(min(restRatio*took, maxRest))}
	if putOff {
		next.putOff = p.tables[id].putOff + 1
	}
	if p.tables == nil {
		p.tables = map[catalog.OID]turn{}
	}
	p.tables[id] = next
}

// forget drops what no longer matters, given the tables that are waiting for a turn.
func (p *pace) forget(waiting func(catalog.OID) bool) {
	maps.DeleteFunc(p.tables, func(id catalog.OID, _ turn) bool { return !p.resting(id) && !waiting(id) })
}

// lockWithin takes a vacuum's lock. It does not join the queue, where it would hold others up
// and make a refresh worker roll back.
func (t *Txn) lockWithin(ctx context.Context, id catalog.OID, patience time.Duration) bool {
	for deadline := time.Now().Add(patience); !t.TryLock(id, lock.ShareUpdateExclusive); time.Sleep(waiterPoll) {
		if ctx.Err() != nil || !time.Now().Before(deadline) {
			return false
		}
	}
	return true
}

// untilWaitedFor returns a context that ends when another transaction has waited for o for
// some time.
func untilWaitedFor(ctx context.Context, o *lock.Owner, patience time.Duration) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(work.Contained(func() {
		defer cancel()
		tick := time.NewTicker(waiterPoll)
		defer tick.Stop()
		for unwanted := time.Now(); ctx.Err() == nil; {
			if !o.Blocking() {
				unwanted = time.Now()
			} else if time.Since(unwanted) >= patience {
				return
			}
			select {
			case <-tick.C:
			case <-ctx.Done():
			}
		}
	}))
	return ctx, func() {
		cancel()
		watcher.Wait()
	}
}
