package amtest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

// keySpan is the number of keys that each client owns.
const keySpan = 1 << 20

// client changes its own range of keys at random, so it knows what any snapshot
// must see there, while it shares pages and segments with the others.
type client struct {
	*indexed
	random  *rand.Rand
	from    int
	nextKey int
	rows    map[int]row
}

func (c *client) newRow(key int) row {
	size := c.random.IntN(80)
	if c.random.IntN(40) == 0 {
		size = 3000 + c.random.IntN(3000)
	}
	return row{integer(key), text(noise(c.random.Int(), size)), integer(c.random.IntN(1000))}
}

func (c *client) newKey() int {
	c.nextKey++
	return c.from + c.nextKey
}

func (c *client) check(s tableam.Snapshot, rows map[int]row) error {
	return c.compare(s, c.from, c.from+keySpan, slices.Collect(maps.Values(rows)))
}

func (c *client) insertSome(w tableam.Write, n int) error {
	rows := makeRows(0, n, func(int) row {
		if n > few {
			return simpleRow(c.newKey())
		}
		return c.newRow(c.newKey())
	})
	for _, r := range rows {
		c.rows[r.key()] = r
	}
	return c.add(w, writing{}, rows)
}

// statement makes one write.
func (c *client) statement(txn *host.Txn) (tableam.WriteID, error) {
	s := txn.Snapshot()
	defer s.Release()
	w, err := txn.NewWrite(nil)
	if err != nil {
		return 0, err
	}
	kind := c.random.IntN(100)
	switch {
	case kind == 0 && len(c.rows) < bulk/4:
		return w.ID(), c.insertSome(w, bulk/2)
	case kind < 20:
		return w.ID(), c.insertSome(w, 1+c.random.IntN(few))
	}
	old, err := c.lookUp(s, c.from, c.from+keySpan)
	if err != nil {
		return 0, err
	}
	// Mostly the first few rows, which become hot; at times most rows of many.
	chosen := func(i int) bool { return i < 8 && c.random.IntN(2) == 0 }
	if kind < 25 || kind > 97 || len(old.rows) > bulk/20 {
		chosen = func(int) bool { return c.random.IntN(10) != 0 }
	}
	var some contents
	for i, r := range old.rows {
		if chosen(i) {
			some.rows, some.ids = append(some.rows, r), append(some.ids, old.ids[i])
			delete(c.rows, r.key())
		}
	}
	if kind < 30 || len(some.rows) > bulk/20 && kind < 80 {
		_, err = c.apply(w, some.ids, nil)
		return w.ID(), err
	}
	return w.ID(), c.updateSome(w, some)
}

func (c *client) updateSome(w tableam.Write, old contents) error {
	rows := revised(old.rows, c.random.IntN(1000))
	for i := range rows {
		switch c.random.IntN(12) {
		case 0:
			rows[i][0] = integer(c.newKey())
		case 1, 2:
			rows[i] = c.newRow(rows[i].key())
		}
		c.rows[rows[i].key()] = rows[i]
	}
	_, err := c.replace(w, old, rows)
	return err
}

// transaction makes a few writes, and may roll back the last or all.
func (c *client) transaction() error {
	txn, before := c.db.store.Begin(), maps.Clone(c.rows)
	defer txn.Abort()
	for range 1 + c.random.IntN(3) {
		saved := maps.Clone(c.rows)
		id, err := c.statement(txn)
		if err != nil {
			return err
		}
		if c.random.IntN(8) == 0 {
			txn.AbortFrom(id)
			c.rows = saved
		}
	}
	if c.random.IntN(6) == 0 {
		c.rows = before
		return nil
	}
	return txn.Commit()
}

// round runs some transactions, perhaps under a snapshot that must not change.
func (c *client) round() error {
	held, heldRows := c.db.store.Snapshot(), maps.Clone(c.rows)
	defer held.Release()
	if err := c.check(held, heldRows); err != nil {
		return err
	}
	holds := c.random.IntN(3) == 0
	if !holds {
		held.Release()
	}
	for range 8 {
		if err := c.transaction(); err != nil {
			return err
		}
	}
	if holds {
		return c.check(held, heldRows)
	}
	return nil
}

// testRandom runs clients beside vacuums.
func testRandom(db *database) {
	seed, x := rand.Uint64(), db.createIndexed(simpleSchema())
	db.t.Logf("seed %d", seed)
	clients, rounds := make([]*client, 3), scaled(20, 4)
	for i := range clients {
		clients[i] = &client{indexed: x, random: rand.New(rand.NewPCG(seed, uint64(i))), from: i * keySpan, rows: map[int]row{}}
	}
	db.must(db.transact(func(w tableam.Write) error { return clients[0].insertSome(w, bulk/2) }))
	x.runBesideVacuums(len(clients), rounds, func(i int) error { return clients[i].round() })
	var all []row
	for _, c := range clients {
		all = slices.AppendSeq(all, maps.Values(c.rows))
	}
	x.clean()
	x.expectClean(all)
}

// runBesideVacuums has some clients play their rounds at once, with a vacuum after each round.
func (x *indexed) runBesideVacuums(clients, rounds int, play func(client int) error) {
	finished := make(chan struct{}, clients*rounds)
	x.db.must(work.Parallel(x.db.t.Context(), clients+1, func(ctx context.Context, worker int) error {
		if worker == clients {
			return x.vacuumAfterEach(ctx, finished)
		}
		for round := 0; round < rounds && ctx.Err() == nil; round++ {
			if err := play(worker); err != nil {
				return fmt.Errorf("client %d, round %d: %w", worker, round, err)
			}
			finished <- struct{}{}
		}
		return nil
	}))
}

// vacuumAfterEach vacuums once for each signal that the channel has room for.
func (x *indexed) vacuumAfterEach(ctx context.Context, signals chan struct{}) error {
	for i := range cap(signals) {
		select {
		case <-signals:
		case <-ctx.Done():
			return nil
		}
		_, err := x.vacuum(tableam.VacuumOptions{Forget: x.forget, Freeze: i%4 == 0})
		s := x.db.store.Snapshot()
		err = errors.Join(err, x.Check(ctx, x.schema))
		if s.Release(); err != nil {
			return err
		}
	}
	return nil
}
