package faulttest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	firstSeed = flag.Uint64("seed", 2, "the seed of the first life, or 0 for a random one; the next ones count up from it")
	events    = flag.Int("events", 0, "stop after so many crashes and faults")
	duration  = flag.Duration("duration", 0, "stop after so long")
	lives     = flag.Uint64("lives", 0, "stop after so many lives")
	rounds    = flag.Int("rounds", 0, "the rounds in one life (default 300 with one of the limits above, and otherwise few)")
	keepGoing = flag.Bool("keep-going", false, "go on with the next seed after a failure")
	steps     = flag.Int("steps", 100, "how many statements and mishaps to print before a failure")
)

// A life of at least sweepRounds ends with a sweep, if its clients take turns.
const sweepRounds = 100

// eventPrefix starts the names of the counts of crashes and faults.
const eventPrefix = "crashes and faults: "

type counts struct {
	mu     sync.Mutex
	byName map[string]int
	events int
}

func newCounts() *counts { return &counts{byName: map[string]int{}} }

func (c *counts) add(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byName[name]++; strings.HasPrefix(name, eventPrefix) {
		c.events++
	}
}

func (c *counts) sum() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.events
}

func (c *counts) String() string {
	out := fmt.Sprintf("\n%8d crashes and faults in all", c.events)
	for _, name := range slices.Sorted(maps.Keys(c.byName)) {
		out += fmt.Sprintf("\n%8d %s", c.byName[name], name)
	}
	return out
}

func TestCrashesAndFaults(t *testing.T) {
	debug.SetTraceback("all") // for the watchdog
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	seed, wanted, length := *firstSeed, *events, 300
	for seed == 0 {
		seed = uint64(rand.Uint32())
	}
	if wanted == 0 && *duration == 0 && *lives == 0 {
		if wanted, length = 300, 40; testing.Short() {
			wanted, length = 20, 4
		}
	}
	if *rounds > 0 {
		length = *rounds
	}
	total, start := newCounts(), time.Now()
	done := func() bool {
		return wanted > 0 && total.sum() >= wanted || *duration > 0 && time.Since(start) > *duration
	}
	var begun atomic.Uint64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for !done() && (*keepGoing || !t.Failed()) {
				n := begun.Add(1) - 1
				if *lives > 0 && n >= *lives {
					return
				}
				t.Logf("seed %d, after %d crashes and faults", seed+n, total.sum())
				l := newLife(t.Context(), seed+n, total)
				l.sweeps = !l.parallel && length >= sweepRounds
				if err := l.live(length, done); err != nil {
					t.Errorf("%s%v\nRepeat with -seed %d -rounds %d -lives 1", l.story(*steps), err, l.seed, length)
				}
			}
		})
	}
	workers.Wait()
	t.Log(total)
}

func TestEveryOperationFails(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	l := newLife(t.Context(), 2, newCounts())
	l.sweeps = true
	if err := l.live(4, func() bool { return false }); err != nil {
		t.Errorf("%s%v", l.story(*steps), err)
	}
	t.Log(l.counts)
}
