package faulttest

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first life; the next ones count up from it (default random)")
	events    = flag.Int("events", 0, "stop after so many crashes and faults")
	duration  = flag.Duration("duration", 0, "stop after so long")
	rounds    = flag.Int("rounds", 0, "the rounds in one life (default 500 with -events or -duration, and otherwise few)")
	keepGoing = flag.Bool("keep-going", false, "go on with the next seed after a failure")
	tracing   = flag.Bool("steps", false, "print every statement and mishap")
)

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
	seed, wanted, length := *firstSeed, *events, 500
	for seed == 0 {
		seed = uint64(rand.Uint32())
	}
	if wanted == 0 && *duration == 0 {
		if wanted, length = 300, 40; testing.Short() {
			wanted, length = 20, 4
		}
	}
	if *rounds > 0 {
		length = *rounds
	}
	total, start := newCounts(), time.Now()
	done := func() bool {
		total.mu.Lock()
		defer total.mu.Unlock()
		return wanted > 0 && total.events >= wanted || *duration > 0 && time.Since(start) > *duration
	}
	for ; !done() && (*keepGoing || !t.Failed()); seed++ {
		t.Logf("seed %d", seed)
		l := newLife(t.Context(), seed, total)
		if *tracing {
			l.trace = t.Logf
		}
		if err := l.live(length, done); err != nil {
			t.Errorf("%v\nRepeat with -seed %d -rounds %d -duration 1m -steps", err, seed, length)
		}
	}
	t.Log(total)
}
