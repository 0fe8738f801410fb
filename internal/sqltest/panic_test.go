package sqltest

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/pgwire"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// bomb panics in the call that brings it to zero.
type bomb struct{ atomic.Int64 }

func (b *bomb) tick() {
	if b.Add(-1) == 0 {
		panic("a bug in the access method")
	}
}

type (
	buggyMethod struct {
		tableam.Method
		*bomb
	}
	buggyTable struct {
		tableam.Table
		*bomb
	}
	buggyScan struct {
		tableam.Scan
		*bomb
	}
	buggyCursor struct {
		tableam.Cursor
		*bomb
	}
	buggyWriter struct {
		tableam.Writer
		*bomb
	}
	buggyPart struct {
		tableam.Part
		*bomb
	}
)

func (buggyMethod) Name() string { return "buggy" }

func (m buggyMethod) Open(s tableam.Storage) (tableam.Table, error) {
	m.tick()
	t, err := m.Method.Open(s)
	return buggyTable{t, m.bomb}, err
}

func (t buggyTable) Scan(ctx context.Context, o tableam.ScanOptions) (tableam.Scan, error) {
	t.tick()
	s, err := t.Table.Scan(ctx, o)
	return buggyScan{s, t.bomb}, err
}

func (t buggyTable) Fetch(ctx context.Context, o tableam.ScanOptions, ids []tableam.RowID, emit func(tableam.Fetched) error) error {
	t.tick()
	return t.Table.Fetch(ctx, o, ids, emit)
}

func (t buggyTable) Versions(ctx context.Context, ids []tableam.RowID, indexed bool, dst []tableam.Version) ([]tableam.Version, error) {
	t.tick()
	return t.Table.Versions(ctx, ids, indexed, dst)
}

func (t buggyTable) Insert(ctx context.Context, o tableam.WriteOptions) (tableam.Writer, error) {
	t.tick()
	w, err := t.Table.Insert(ctx, o)
	return buggyWriter{w, t.bomb}, err
}

func (t buggyTable) Delete(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID) ([]tableam.Outcome, error) {
	defer t.tick()
	return t.Table.Delete(ctx, o, ids)
}

func (t buggyTable) Update(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID, b *vector.Batch) ([]tableam.Outcome, error) {
	defer t.tick()
	return t.Table.Update(ctx, o, ids, b)
}

func (t buggyTable) Vacuum(ctx context.Context, o tableam.VacuumOptions) (tableam.VacuumStats, error) {
	t.tick()
	return t.Table.Vacuum(ctx, o)
}

func (t buggyTable) Summary(ctx context.Context) (tableam.Summary, error) {
	t.tick()
	return t.Table.Summary(ctx)
}

func (s buggyScan) Cursor() tableam.Cursor { return buggyCursor{s.Scan.Cursor(), s.bomb} }

func (c buggyCursor) Next(ctx context.Context) (*vector.Batch, error) {
	c.tick()
	return c.Cursor.Next(ctx)
}

func (w buggyWriter) Part(n int) tableam.Part { return buggyPart{w.Writer.Part(n), w.bomb} }

func (w buggyWriter) Finish(ctx context.Context) (tableam.WriteStats, error) {
	w.tick()
	return w.Writer.Finish(ctx)
}

func (p buggyPart) Append(ctx context.Context, b *vector.Batch) error {
	defer p.tick()
	return p.Part.Append(ctx, b)
}

// Each call that a statement makes of the method panics in turn.
func TestAPanicFailsOnlyItsStatement(t *testing.T) {
	t.Parallel()
	fuse := new(bomb)
	e, err := engine.Open(engine.Options{Methods: []tableam.Method{buggyMethod{heap.New(), fuse}}})
	if err != nil {
		t.Fatal(err)
	}
	settings, err := session.NewConfig(session.Setting{Name: "default_table_access_method", Value: "buggy"})
	if err != nil {
		t.Fatal(err)
	}
	server, err := pgwire.NewServer(e, pgwire.Config{Settings: settings, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(errors.Join(err, e.Close()))
	}
	db := &database{e, server}
	defer db.finish(t)
	c, other := db.connect(t), db.connect(t)
	c.must(`CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t SELECT i, i FROM generate_series(1, 100) i;
		CREATE TABLE u (k int REFERENCES t ON DELETE CASCADE); INSERT INTO u VALUES (1)`)
	for _, sql := range []string{
		"SELECT * FROM t JOIN u USING (k) ORDER BY v FOR UPDATE",
		"WITH w AS MATERIALIZED (TABLE t) SELECT * FROM w a, w b LIMIT 5",
		"UPDATE t SET v = -v WHERE k = 7; UPDATE t SET v = abs(v)",
		"INSERT INTO t VALUES (1, 1), (101, 101) ON CONFLICT (k) DO UPDATE SET v = excluded.v; DELETE FROM t WHERE k = 101",
		"DELETE FROM t WHERE k = 1; INSERT INTO t VALUES (1, 1); INSERT INTO u VALUES (1)",
		"CREATE INDEX i ON t (v); ALTER TABLE t ALTER v TYPE bigint; DROP INDEX i",
		"CREATE MATERIALIZED VIEW m AS TABLE t; REFRESH MATERIALIZED VIEW m; DROP MATERIALIZED VIEW m",
		"VACUUM ANALYZE t",
		"VACUUM FULL t",
	} {
		for call := int64(1); ; call++ {
			fuse.Store(call)
			_, err := c.run(sql, "")
			exploded := fuse.Swap(0) <= 0
			if exploded != (err != nil) || exploded && codeOf(err) != "XX000" || !exploded && call == 1 {
				t.Fatalf("%s, with a panic in call %d: %v", sql, call, err)
			}
			other.must("BEGIN; LOCK t, u NOWAIT; SELECT FROM t FOR UPDATE NOWAIT; COMMIT")
			other.expect("SELECT count(*), sum(v), (SELECT count(*) FROM u) FROM t", "100|5050|1")
			if !exploded {
				break
			}
		}
	}
}
