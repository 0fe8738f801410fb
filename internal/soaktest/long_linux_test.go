package soaktest

import (
	"context"
	"flag"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	duration = flag.Duration("duration", 0, "how long TestLongRun lasts; from 30m it also asserts that the server's use is steady")
	seedFlag = flag.Uint64("seed", 0, "the seed of the work, which does not fix its timing; by default a random one")
	keep     = flag.String("keep", "", "a new `directory` in which to leave the data, the samples and the heap profiles")
)

func seed(t *testing.T) uint64 {
	s := *seedFlag
	if s == 0 {
		s = rand.Uint64()
	}
	t.Helper()
	t.Logf("-seed %d", s)
	return s
}

func workDir(t *testing.T) string {
	if *keep == "" {
		return t.TempDir()
	}
	return filepath.Join(*keep, t.Name())
}

func TestLongRun(t *testing.T) {
	m, connections, length := &mix{accounts: 20_000, orders: 2000, docs: 200, backlog: 1000, batch: 10_000, sorted: 50_000}, 200, *duration
	if length == 0 {
		m, connections, length = &mix{accounts: 200, orders: 50, docs: 4, backlog: 50, batch: 100, sorted: 100}, 20, 300*time.Millisecond
		if testing.Short() {
			t.Skip("starts a server")
		}
	}
	dir, seed := workDir(t), seed(t)
	s := launch(t, filepath.Join(dir, "data"), "memory_limit=64MB", "max_connections=250")
	s.awaitReady()
	onEachMethod(t, s, m.create)

	p := &pool{t: t, idle: make(chan *member, connections)}
	for i := range connections {
		p.idle <- &member{client: newClient(t.Context(), s, seed, uint64(i)), restless: i%2 == 1}
	}
	ctx, stop := context.WithTimeout(t.Context(), length)
	defer stop()
	p.stop = stop
	var running sync.WaitGroup
	var due int64
	phases := rand.New(rand.NewPCG(seed, 0))
	for _, method := range methods {
		for _, j := range m.jobs() {
			due += int64(length / j.every)
			delay := time.Duration(phases.Int64N(int64(min(j.every, length/2))))
			running.Go(func() { p.repeat(ctx, j, method, delay) })
		}
	}
	samples := watch(ctx, t, s, dir)
	running.Wait()
	for range connections {
		(<-p.idle).close()
	}
	t.Logf("%d jobs of %d due, %d reconnections, %d notifications", p.done.Load(), due, p.reconnected.Load(), notified.Load())

	onEachMethod(t, s, m.verify)
	onEachMethod(t, s, m.verifyViews)
	if err := s.stop(); err != nil {
		t.Error(err)
	}
	check(t, s.dir)
	if length >= warmUp+windows*window {
		assertSteady(t, samples)
	}
}

func onEachMethod(t *testing.T, s *server, do func(*client)) {
	t.Helper()
	c := newClient(t.Context(), s, 0, 0)
	defer c.close()
	for _, c.suffix = range methods {
		do(c)
	}
	if c.err != nil {
		t.Fatal(c.err)
	}
}

// A pool gives each job the connection that has been idle longest, so all do all kinds of work.
type pool struct {
	t                 *testing.T
	idle              chan *member
	stop              func()
	done, reconnected atomic.Int64
}

type member struct {
	*client
	// A restless member reconnects now and then. The others show what a session accumulates.
	restless bool
}

// repeat starts a job on a timetable, and catches up after a delay, so that the amount of
// work does not depend on the machine.
func (p *pool) repeat(ctx context.Context, j job, method string, delay time.Duration) {
	var running sync.WaitGroup
	defer running.Wait()
	for next := time.Now().Add(delay); ; next = next.Add(j.every) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(next)):
		}
		c := <-p.idle
		running.Go(func() { p.run(c, j, method) })
		if j.alone {
			running.Wait()
		}
	}
}

func (p *pool) run(c *member, j job, method string) {
	defer func() { p.idle <- c }()
	c.suffix = method
	if j.run(c.client); c.restless && c.rand.IntN(50) == 0 {
		p.reconnect(c.client)
	}
	if c.err != nil {
		p.t.Errorf("%s on %s: %v", j.name, method, c.err)
		p.stop()
		c.close() // Others may be waiting for its locks.
	}
	p.done.Add(1)
}

// reconnect leaves politely, or hangs up in the middle of a transaction.
func (p *pool) reconnect(c *client) {
	hangUp := c.rand.IntN(2) == 0
	if hangUp {
		c.exec("BEGIN; INSERT INTO queue_@ (payload) VALUES ('0'); DECLARE open CURSOR FOR TABLE branches_@")
	}
	if c.err != nil {
		return
	}
	if hangUp {
		_ = c.conn.PgConn().Conn().Close() // The next line closes it in any case.
	}
	c.close()
	c.conn, c.err = c.server.connect(c.ctx, "postgres")
	p.reconnected.Add(1)
}
