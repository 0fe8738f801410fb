package exec

import (
	"sync/atomic"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/vector"
)

const (
	// An operator takes at most a third of the budget. The rest is for the caches,
	// for the operators around it and for the garbage that growing tables leave.
	operatorShare = 3
	// It can count on an eighth of that however much others hold, or it would
	// spill in pieces too small to get anywhere.
	assuredShare = 8
	// That ends at so many times the budget, since a session can have any number of cursors.
	overdraft = 2
)

// allowance is the memory that an operator may fill before it spills. It is safe
// for concurrent use.
type allowance struct {
	budget *mem.Budget
	limit  int64
	held   atomic.Int64
}

// newAllowance returns one of so many equal parts of an operator's share. It must
// be released.
func (r *run) newAllowance(parts int) *allowance {
	return &allowance{budget: r.env.Budget, limit: r.share(parts)}
}

func (r *run) share(parts int) int64 { return r.env.Budget.Limit() / int64(operatorShare*parts) }

// grow takes n more bytes, if they are to be had.
func (a *allowance) grow(n int) bool {
	switch held := a.held.Add(int64(n)); {
	case held <= a.limit/assuredShare && a.budget.Used() < overdraft*a.budget.Limit():
		a.budget.Reserve(int64(n))
	case held > a.limit || !a.budget.TryReserve(int64(n)):
		a.held.Add(-int64(n))
		return false
	}
	return true
}

// charge accounts for n bytes that are in use already, and reports whether they
// were within the allowance.
func (a *allowance) charge(n int) bool {
	if a.grow(n) {
		return true
	}
	a.held.Add(int64(n))
	a.budget.Reserve(int64(n))
	return false
}

// release gives everything back. The allowance can be used again.
func (a *allowance) release() { a.budget.Release(a.held.Swap(0)) }

// gauge charges the session with memory that cannot spill, for as long as the object that
// it is a field of lasts. It is for one goroutine at a time.
type gauge struct {
	account *mem.Account
	meter   mem.Meter
}

func (r *run) gauge() gauge { return gauge{account: r.env.Context.Memory} }

// reach says that the object has grown to so many bytes.
func (g *gauge) reach(size int) error { return g.meter.Cover(g.account, size) }

// cover is reach for the size of some vectors.
func (g *gauge) cover(vectors ...*vector.Vector) error {
	size := 0
	for _, v := range vectors {
		size += v.OwnSize()
	}
	return g.reach(size)
}
