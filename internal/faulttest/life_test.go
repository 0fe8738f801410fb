package faulttest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/access/hybrid"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/tableam"
)

const (
	directory = "db"
	// The counts of mishaps are named by when they struck.
	atWork, inRecovery = " at work", " in recovery"
	// A round that takes longer than this has hung.
	patience = 3 * time.Minute
)

// A life is all that befalls one database.
type life struct {
	ctx      context.Context
	seed     uint64
	rand     *rand.Rand
	counts   *counts
	parallel bool
	// sweeps makes the last round a sweep.
	sweeps   bool
	watchdog *time.Timer
	// ids is how many each client has.
	ids                       int
	transactional, standalone []weighted
	options                   engine.Options
	settings                  *session.Config
	// wrap stands between the engine and the disk.
	wrap func(vfs.FS) vfs.FS

	disk     *vfs.Sim
	sites    map[string]*sites
	clients  []*client
	observed [clients]facts
	expected facts

	mu      sync.Mutex
	failure error
	steps   []step
	// highest is the highest value of the sequence in an acknowledged transaction.
	highest int64
}

func newLife(ctx context.Context, seed uint64, total *counts) *life {
	l := &life{
		ctx: ctx, seed: seed, rand: rand.New(rand.NewPCG(seed, 0)), counts: total, parallel: seed%2 == 1, disk: vfs.NewSim(seed),
		wrap:  func(fs vfs.FS) vfs.FS { return fs },
		sites: map[string]*sites{atWork: {seen: map[site]int{}}, inRecovery: {seen: map[site]int{}}},
	}
	l.configure()
	for i := range clients {
		s := &state{objects: map[string]object{}}
		for _, name := range sharedTables {
			s.objects[name] = object{kind: sharedTable, rows: rows{}}
		}
		l.clients = append(l.clients, &client{number: i, rand: l.fork(), state: s})
	}
	return l
}

func (l *life) fork() *rand.Rand { return rand.New(rand.NewPCG(l.rand.Uint64(), 0)) }

// configure makes every size so small that a few rows reach the paths of large tables.
func (l *life) configure() {
	r := l.rand
	direct, piece := pick[int64](r, 512, 4<<10, 16<<10), pick[int64](r, 16<<10, 64<<10)
	logFile, cache := pick[int64](r, 8<<10, 32<<10, 64<<10), pick[int64](r, 128<<10, 256<<10, 512<<10)
	l.transactional, l.standalone = skewed(r, transactional), skewed(r, standalone)
	openFiles := pick(r, 0, 6)
	l.ids = pick(r, 40, 40, 40, 40, 40, 40, 120, 120, 120, 120, 120, 600)
	l.options = engine.Options{
		Dir: directory, MemoryLimit: pick[int64](r, 0, 0, 2<<20), CatalogMethod: pick(r, "heap", "hybrid"),
		Methods: []tableam.Method{hybrid.NewWith(hybrid.Config{SegmentRows: pick(r, 40, 100), BlockRows: pick(r, 16, 64), MinSegmentRows: pick(r, 3, 10)})},
		Tune: func(o *host.Options) {
			o.DirectWriteBytes, o.PieceBytes, o.LogFileBytes, o.CacheBytes = direct, piece, logFile, cache
			o.CheckpointBytes, o.ManualCheckpoints, o.OpenFiles = 4*logFile, !l.parallel, openFiles
		},
	}
	// A client that takes turns would wait for ever.
	settings := []session.Setting{{Name: "max_parallel_workers_per_gather", Value: "0"}, {Name: "lock_timeout", Value: "1ms"}}
	if l.parallel {
		l.options.AutovacuumNaptime = 2 * time.Millisecond
		settings = []session.Setting{{Name: "max_parallel_workers_per_gather", Value: strconv.Itoa(r.IntN(3))}}
	}
	var err error
	l.settings, err = session.NewConfig(settings...)
	l.fail(err)
}

// A step is a line of the story of a life, which is printed only if that fails.
type step struct {
	format string
	args   []any
}

func (l *life) trace(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure == nil {
		l.steps = append(l.steps, step{format, args})
	}
}

// story returns the last n steps.
func (l *life) story(n int) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	var out strings.Builder
	for _, s := range l.steps[max(0, len(l.steps)-n):] {
		fmt.Fprintf(&out, s.format+"\n", s.args...)
	}
	return shorten(out.String())
}

// fail keeps the first failure.
func (l *life) fail(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure == nil {
		l.failure = err
	}
}

func (l *life) err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failure
}

func (l *life) acknowledge(drawn []int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.highest = slices.Max(append(drawn, l.highest))
}

func (l *life) highestDrawn() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.highest
}

// live runs so many rounds, or until done, and returns the first failure.
func (l *life) live(rounds int, done func() bool) error {
	l.watchdog = time.AfterFunc(patience, func() { panic(fmt.Sprintf("seed %d hangs after\n%s", l.seed, l.story(*steps))) })
	defer l.watchdog.Stop()
	for n := 0; l.err() == nil; n++ {
		l.trace("round %d", n)
		last := n >= rounds || done()
		if r := l.recover(); r != nil {
			if n == 0 {
				l.fail(r.query(engine.FirstDatabase, statement{sql: setup}))
			}
			if r.settle(); last {
				r.finish()
			} else if l.sweeps && n == rounds-1 {
				r.sweep()
			} else {
				r.play()
			}
		}
		if err := l.err(); err != nil {
			return fmt.Errorf("seed %d, round %d: %w", l.seed, n, err)
		} else if last {
			break
		}
	}
	return l.err()
}
