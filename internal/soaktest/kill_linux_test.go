package soaktest

import (
	"errors"
	"flag"
	"maps"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

var kills = flag.Int("kills", 2, "how many times TestKill kills the server under load")

// killSettings make pages leave the cache, and autovacuum run, within a server's short life.
var killSettings = []string{"memory_limit=32MB", "autovacuum_naptime=1s"}

// A killer has one directory, which all its servers inherit.
type killer struct {
	t       *testing.T
	dir     string
	rand    *rand.Rand
	writers []*writer
	// opening is how long the last server took to open the directory.
	opening time.Duration

	killedOpening, doubtsKept, doubtsLost int
	chores                                atomic.Int64
}

func TestKill(t *testing.T) {
	if testing.Short() {
		t.Skip("starts servers")
	}
	k := &killer{t: t, dir: workDir(t), rand: rand.New(rand.NewPCG(seed(t), 0)), opening: 10 * time.Millisecond}
	s := k.restart()
	onEachMethod(t, s, createShared)
	for id := range 6 {
		k.writers = append(k.writers, &writer{id: id, acknowledged: state{}})
		onEachMethod(t, s, k.writers[id].create)
	}
	longest := 200 * time.Millisecond
	for run := range *kills {
		k.killUnderLoad(s, k.within(longest))
		check(t, k.dir)
		s = k.restart()
		if k.verify(s); t.Failed() {
			t.Fatalf("after kill %d", run+1)
		}
		longest = min(longest+100*time.Millisecond, time.Second)
	}
	if err := s.stop(); err != nil {
		t.Error(err)
	}
	check(t, k.dir)
	commits := 0
	for _, w := range k.writers {
		commits += w.commits
	}
	t.Logf("%d kills under load and %d while opening; %d commits and %d chores acknowledged; of the unanswered commits, %d whole and %d absent",
		*kills, k.killedOpening, commits, k.chores.Load(), k.doubtsKept, k.doubtsLost)
}

func (k *killer) within(d time.Duration) time.Duration { return time.Duration(k.rand.Int64N(int64(d))) }

// restart may first kill some servers while they create or recover the directory.
func (k *killer) restart() *server {
	for k.rand.IntN(2) == 0 {
		s := launch(k.t, k.dir, killSettings...)
		time.Sleep(k.within(k.opening))
		if s.kill(); !s.listened {
			k.killedOpening++
		}
	}
	s := launch(k.t, k.dir, killSettings...)
	began := time.Now()
	s.awaitReady()
	k.opening = time.Since(began)
	return s
}

// killUnderLoad counts its delay from the first commit, so that a slow machine too has one to lose.
func (k *killer) killUnderLoad(s *server, delay time.Duration) {
	var running sync.WaitGroup
	var killing atomic.Bool
	committed := make(chan struct{})
	begin := sync.OnceFunc(func() { close(committed) })
	repeat := func(step func(*client)) {
		c := newClient(k.t.Context(), s, k.rand.Uint64(), 0)
		running.Go(func() {
			defer begin()
			defer c.close()
			for c.err == nil {
				step(c)
			}
			if _, refused := errors.AsType[*pgconn.PgError](c.err); refused || !killing.Load() {
				k.t.Error(c.err)
			}
		})
	}
	for _, w := range k.writers {
		before := w.commits
		repeat(func(c *client) {
			if w.transact(c); w.commits > before {
				begin()
			}
		})
	}
	repeat(k.upkeep("VACUUM slots_@", "VACUUM (FREEZE, ANALYZE) slots_@, heads_@", "VACUUM", "VACUUM FULL heads_@", "REINDEX TABLE slots_@"))
	repeat(k.upkeep("REFRESH MATERIALIZED VIEW totals_@"))
	// Without checkpoints, recovery is longer.
	if k.rand.IntN(3) > 0 {
		repeat(k.upkeep("CHECKPOINT"))
	}
	<-committed
	time.Sleep(delay)
	killing.Store(true)
	s.kill()
	running.Wait()
}

func (k *killer) upkeep(statements ...string) func(*client) {
	return func(c *client) {
		time.Sleep(time.Duration(c.rand.IntN(150)) * time.Millisecond)
		c.suffix = methods[c.rand.IntN(len(methods))]
		if c.exec(statements[c.rand.IntN(len(statements))]); c.err == nil {
			k.chores.Add(1)
		}
	}
}

// verify wants each writer's rows and tables to be exactly as its last acknowledged commit left
// them, or as the one that it was waiting for did.
func (k *killer) verify(s *server) {
	c := newClient(k.t.Context(), s, 0, 0)
	defer c.close()
	for _, w := range k.writers {
		switch found := w.read(c); {
		case c.err != nil:
		case maps.Equal(found, w.acknowledged):
			if w.inDoubt != nil {
				k.doubtsLost++
			}
		case w.inDoubt != nil && maps.Equal(found, w.inDoubt):
			k.doubtsKept++
			w.acknowledged = found
		default:
			k.t.Errorf("writer %d:\nfound        %v\nacknowledged %v\nin doubt     %v", w.id, found, w.acknowledged, w.inDoubt)
		}
		w.inDoubt = nil
	}
	for _, c.suffix = range methods {
		c.want(0, "SELECT count(*) FROM heads_@ WHERE ticket >= (SELECT nextval('heads_@_ticket_seq'))")
		// A view that has missed a change may not claim to be fresh.
		c.exec("CALL barge.refresh_stale('totals_@')")
		c.same("TABLE totals_@", slotTotals)
	}
	if c.err != nil {
		k.t.Error(c.err)
	}
}
