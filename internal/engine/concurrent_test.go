package engine

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/tableam"
)

// A client replaces the contents of its own table in every way there is, and in
// the same transaction adds rows to a table that all clients share.
type client struct {
	id int
	// acknowledged is the last round whose commit returned.
	acknowledged int
}

func (c *client) table() string { return fmt.Sprint("t", c.id) }

func (c *client) rows(round int) []int64 { return rows(1000*c.id+round, 1+round%3*2000) }

func (c *client) round(d *db, n int) error {
	name, values := c.table(), c.rows(n)
	steps := [][]step{
		{drop(name), d.create(name), insert(name, values)},
		{truncate(name), insert(name, values[:1]), insert(name, values[1:])},
		{refresh(name, values)},
		{truncate(name), insert(name, values)},
	}[n%4]
	steps = append(steps, insert("shared", values))
	aborted := d.begin()
	err := do(aborted, steps...)
	if aborted.Abort(); err != nil {
		return err
	}
	return d.run(steps...)
}

func TestPowerCutUnderConcurrentSchemaChanges(t *testing.T) {
	for seed := range 8 {
		method := []string{"heap", "hybrid"}[seed%2]
		fs := vfs.NewSim(uint64(seed))
		o := options(fs)
		o.CatalogMethod = []string{"heap", "hybrid"}[seed/2%2]
		o.Tune = func(o *host.Options) {
			o.DirectWriteBytes, o.LogFileBytes, o.CheckpointBytes, o.CacheBytes = 16<<10, 32<<10, 32<<10, 8*tableam.PageSize
		}
		e, err := Open(o)
		d := &db{e, t, fs, method}
		d.ok(err)
		d.ok(d.run(d.create("shared")))
		clients := make([]client, 4)
		for i := range clients {
			c := &clients[i]
			c.id = i + 1
			d.ok(d.run(d.create(c.table()), insert(c.table(), c.rows(0))))
		}
		fs.CutAfter(fs.Ops() + 100 + 90*seed)
		errs := make([]error, len(clients))
		var running sync.WaitGroup
		for i := range clients {
			running.Go(func() {
				c := &clients[i]
				for errs[i] = c.round(d, 1); errs[i] == nil; errs[i] = c.round(d, c.acknowledged+1) {
					c.acknowledged++
				}
			})
		}
		running.Wait()
		if _, err := fs.List("data"); err == nil {
			t.Fatalf("clients failed before the power did: %v", errors.Join(errs...))
		}
		for range 2 {
			d.crash()
			d.holdsWholeRounds(clients)
		}
		d.ok(d.Close())
	}
}

func (d *db) holdsWholeRounds(clients []client) {
	d.t.Helper()
	txn := d.begin()
	defer txn.Abort()
	var want []int64
	for _, c := range clients {
		last := c.acknowledged
		got, err := read(txn, c.table(), nil)
		if d.ok(err); slices.Contains(got, c.rows(last + 1)[0]) {
			last++
		}
		d.sees(txn, c.table(), nil, c.rows(last))
		for round := range last {
			want = append(want, c.rows(round+1)...)
		}
	}
	got, err := read(txn, "shared", nil)
	slices.Sort(got)
	slices.Sort(want)
	if d.ok(err); !slices.Equal(got, want) {
		d.t.Fatalf("the shared table has %d rows, which are not the %d expected", len(got), len(want))
	}
	d.ok(d.Check(d.t.Context()))
}
