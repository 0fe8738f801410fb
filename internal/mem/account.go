package mem

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/barge/barge/pgerr"
)

// Grain is the size from which a charge is recorded exactly. Smaller ones are sampled, as a
// heap profile's allocations are: about one in every Grain bytes stands for them all. So a
// small charge costs one atomic subtraction, and a pool has few entries.
const Grain = 128 << 10

const (
	// A session is never refused one part in assuredShare of the pool, so that short
	// statements go on while others have filled it.
	assuredShare = 256
	// A collection must free one part in slackShare of a limit, or the next charge would
	// need another.
	slackShare = 16
	// minSweep is the number of entries below which dead ones are left alone.
	minSweep = 64
)

// Pool bounds the memory that sessions hold and cannot spill. It is safe for concurrent use.
//
// A charge is never given back. It names the object that holds the memory, and lapses once
// the garbage collector has freed that, so no path of failure can leak one, and garbage
// counts for as long as it takes up room. A pool that seems full has the heap collected
// before it refuses.
type Pool struct {
	limit int64
	// collecting is held over a collection, and comes before mu. Looking at an entry
	// meanwhile would keep its object alive.
	collecting sync.Mutex

	mu      sync.Mutex
	entries []entry
	held    int64
	sweepAt int
}

type entry struct {
	owner   weak.Pointer[byte]
	bytes   int64
	account *Account
}

// NewPool returns a pool of limit bytes.
func NewPool(limit int64) *Pool { return &Pool{limit: limit, sweepAt: minSweep} }

// Account is one session's part of a pool, of which it may take three quarters. It is safe
// for concurrent use. A nil Account refuses nothing.
type Account struct {
	pool *Pool
	// due is the bytes of small charges until the next that is recorded.
	due atomic.Int64
	// asked is the bytes of large charges, granted or not, since Strained last said yes.
	asked atomic.Int64
	// held is guarded by Pool.mu.
	held int64
}

// NewAccount returns an account without charges.
func (p *Pool) NewAccount() *Account {
	a := &Account{pool: p}
	a.due.Store(Grain)
	return a
}

// Charge counts n bytes for as long as owner, which is memory of Go's, is reachable. If it
// fails, with 53200, the caller must let go of them.
func Charge[T any](a *Account, owner *T, n int) error {
	if !a.records(n) {
		return nil
	}
	return a.record((*byte)(unsafe.Pointer(owner)), n)
}

// A Claim stands for memory that has no one owner, or has yet to be allocated. The
// pointer keeps it from sharing a block with other small objects.
type Claim struct{ _ *byte }

// Claim charges n bytes to its result, which may be nil.
func (a *Account) Claim(n int) (*Claim, error) {
	if !a.records(n) {
		return nil, nil
	}
	c := new(Claim)
	return c, a.record((*byte)(unsafe.Pointer(c)), n)
}

// A Meter is a field of an object whose buffers grow and are kept. It charges their
// greatest size to that object. It is for one goroutine at a time.
type Meter struct{ covered int }

// meterStep spares the account the buffers of short statements.
const meterStep = 2 << 10

// Cover says that the object takes, or is about to take, size bytes.
func (m *Meter) Cover(a *Account, size int) error {
	if size < m.covered+meterStep {
		return nil
	}
	return m.raise(a, size)
}

func (m *Meter) raise(a *Account, size int) error {
	err := Charge(a, m, size-m.covered)
	if err == nil {
		m.covered = size
	}
	return err
}

// Strained reports whether the session has asked for so much, since it last did, that it
// should drop the caches which may have kept some of it.
func (a *Account) Strained() bool {
	if a == nil || a.asked.Load() < a.pool.limit/assuredShare {
		return false
	}
	a.asked.Store(0)
	return true
}

func (a *Account) records(n int) bool {
	return a != nil && n > 0 && (n >= Grain || a.due.Add(-int64(n)) <= 0)
}

func (a *Account) record(owner *byte, n int) error {
	p, e := a.pool, entry{weak.Make(owner), int64(max(n, Grain)), a}
	if n >= Grain {
		a.asked.Add(e.bytes)
	}
	if !p.admit(e, 0) {
		if err := p.makeRoom(e); err != nil {
			// The next small charge is put to the test too.
			a.due.Store(0)
			return err
		}
	}
	if n < Grain {
		// At even steps, a loop's short-lived objects could take every sample.
		a.due.Add(Grain/2 + rand.Int64N(Grain))
	}
	return nil
}

func (p *Pool) sessionLimit() int64 { return p.limit - p.limit/4 }

// admit adds an entry if that leaves so many shares of slack.
func (p *Pool) admit(e entry, slack int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.entries) >= p.sweepAt && p.collecting.TryLock() {
		p.sweep()
		p.collecting.Unlock()
	}
	within := func(held, limit int64) bool { return held+e.bytes <= limit-slack*(limit/slackShare) }
	own := e.account.held
	if !within(own, p.limit/assuredShare) && (!within(own, p.sessionLimit()) || !within(p.held, p.limit)) {
		return false
	}
	p.entries, p.held, e.account.held = append(p.entries, e), p.held+e.bytes, own+e.bytes
	return true
}

// makeRoom admits an entry once the charges that have lapsed are gone.
func (p *Pool) makeRoom(e entry) error {
	p.collecting.Lock()
	defer p.collecting.Unlock()
	for collected := e.bytes > p.sessionLimit(); ; collected = true {
		p.mu.Lock()
		p.sweep()
		own, all := e.account.held, p.held
		p.mu.Unlock()
		if p.admit(e, 1) {
			return nil
		}
		if collected {
			return pgerr.New(pgerr.OutOfMemory, "out of memory").
				WithDetail("Failed on a request for %d kB more. Of memory that cannot spill, the session holds %d kB and may hold %d kB; all sessions hold %d kB and may hold %d kB.",
					e.bytes>>10, own>>10, p.sessionLimit()>>10, all>>10, p.limit>>10).
				WithHint(`Do less in one statement, or raise "hard_memory_limit".`)
		}
		runtime.GC()
	}
}

func (p *Pool) sweep() {
	p.entries = slices.DeleteFunc(p.entries, func(e entry) bool {
		if e.owner.Value() != nil {
			return false
		}
		p.held -= e.bytes
		e.account.held -= e.bytes
		return true
	})
	p.sweepAt = len(p.entries) + max(len(p.entries)/4, minSweep)
}
