package sqltest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/access/hybrid"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/pgwire"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

var methods = []string{"heap", "hybrid"}

// config is a way to run a database.
type config struct {
	method, catalog string
	// tiny shrinks segments, caches and the log, so that a few rows reach the
	// bulk paths.
	tiny bool
	// manual keeps the engine from doing I/O in the background.
	manual  bool
	memory  int64
	workers int
	// batchRows, unless zero, limits the rows that operators pass each other at once.
	batchRows int
	// volatile keeps the database in memory of its own, with no log.
	volatile bool
}

type database struct {
	engine *engine.Engine
	server *pgwire.Server
}

func (c config) open(fs vfs.FS) (*database, error) {
	o := engine.Options{Dir: "db", FS: fs, CatalogMethod: c.catalog, MemoryLimit: c.memory, BatchRows: c.batchRows}
	if c.volatile {
		o.Dir = ""
	}
	if c.tiny {
		o.Methods = []tableam.Method{hybrid.NewWith(hybrid.Config{SegmentRows: 700, BlockRows: 150, MinSegmentRows: 3})}
	}
	o.Tune = func(h *host.Options) {
		h.ManualCheckpoints = c.manual
		if c.tiny {
			h.DirectWriteBytes, h.LogFileBytes, h.CheckpointBytes, h.CacheBytes = 4<<10, 64<<10, 256<<10, 1<<20
		}
	}
	return serve(o,
		session.Setting{Name: "default_table_access_method", Value: c.method},
		session.Setting{Name: "max_parallel_workers_per_gather", Value: fmt.Sprint(max(c.workers, 1) - 1)})
}

// serve opens an engine, and a server on it whose sessions start with some settings.
func serve(o engine.Options, initial ...session.Setting) (*database, error) {
	settings, err := session.NewConfig(initial...)
	if err != nil {
		return nil, err
	}
	e, err := engine.Open(o)
	if err != nil {
		return nil, err
	}
	server, err := pgwire.NewServer(e, pgwire.Config{Settings: settings})
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return &database{e, server}, nil
}

// start opens a database that is checked and closed when the test ends.
func (c config) start(t *testing.T, fs vfs.FS) *database {
	t.Helper()
	db, err := c.open(fs)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.finish(t) })
	return db
}

func (db *database) close() error {
	db.server.Close()
	return db.engine.Close()
}

// finish checks the structures of every table and that no memory has leaked.
func (db *database) finish(t *testing.T) {
	t.Helper()
	db.server.Close()
	if err := errors.Join(db.engine.Check(context.Background()), db.close()); err != nil {
		t.Error(err)
	}
	if used := db.engine.Budget().Used(); used != 0 {
		t.Errorf("%d bytes of the budget are in use after closing", used)
	}
}

type client struct {
	*pgconn.PgConn
	t *testing.T
}

func (db *database) connect(t *testing.T) client {
	t.Helper()
	conn, err := db.server.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return client{conn.PgConn(), t}
}

// run returns what a statement gives: its columns, rows and tag. input is for
// COPY FROM STDIN.
func (c client) run(sql, input string) (lines []string, err error) {
	ctx := c.t.Context()
	switch upper := strings.ToUpper(sql); {
	case strings.Contains(upper, "FROM STDIN"):
		tag, err := c.CopyFrom(ctx, strings.NewReader(input), sql)
		return []string{tag.String()}, err
	case strings.Contains(upper, "TO STDOUT"):
		var out bytes.Buffer
		tag, err := c.CopyTo(ctx, &out, sql)
		return strings.Split(out.String()+tag.String(), "\n"), err
	}
	results := c.Exec(ctx, sql)
	for results.NextResult() {
		r := results.ResultReader()
		fields := r.FieldDescriptions()
		if len(fields) != 0 {
			lines = append(lines, describeFields(fields))
		}
		for r.NextRow() {
			lines = append(lines, strings.Split(describeRow(r.Values()), "\n")...)
		}
		if tag, _ := r.Close(); len(fields) == 0 {
			lines = append(lines, tag.String())
		}
	}
	return lines, results.Close()
}

func describeFields(fields []pgconn.FieldDescription) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		t, _ := systype.ByOID(sqltype.OID(f.DataTypeOID))
		if t.Is(sqltype.Citext) {
			t = sqltype.Type{} // In PostgreSQL it has no fixed id, like a user's type.
		}
		names[i] = f.Name + " " + t.WithMod(f.TypeModifier).String()
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func describeRow(values [][]byte) string {
	texts := make([]string, len(values))
	for i, v := range values {
		if texts[i] = string(v); v == nil {
			texts[i] = "NULL"
		}
	}
	return strings.Join(texts, "|")
}

// must runs a statement that has to succeed, and returns its rows or its tag.
func (c client) must(sql string) string {
	c.t.Helper()
	lines, err := c.run(sql, "")
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	if strings.HasPrefix(lines[0], "[") {
		lines = lines[1:]
	}
	return strings.Join(lines, "\n")
}

func (c client) expect(sql, want string) {
	c.t.Helper()
	if got := c.must(sql); got != want {
		c.t.Errorf("%s: got %q, want %q", sql, got, want)
	}
}

func codeOf(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return fmt.Sprint(err)
}

func (c client) expectError(sql, code string) {
	c.t.Helper()
	if _, err := c.run(sql, ""); codeOf(err) != code {
		c.t.Errorf("%s: got %v, want SQLSTATE %s", sql, err, code)
	}
}

// onBothMethods runs a test on a new database with each method as the default.
func onBothMethods(t *testing.T, test func(*testing.T, *database)) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			test(t, config{method: method, workers: 3}.start(t, vfs.NewMem()))
		})
	}
}
