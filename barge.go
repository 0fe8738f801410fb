// Package barge is a PostgreSQL-compatible database that runs inside a Go
// program, built to load, derive and refresh tables quickly.
//
// The shortest way in is database/sql. The data source is a directory, created
// if need be, or "" or ":memory:" for a private database in memory:
//
//	db, err := sql.Open("barge", "data")
//
// [Open] takes options and gives a [DB], which can be used through pgx or
// database/sql and served to other programs, all at once. Package bargetest
// gives each test a database of its own.
//
// An in-process connection uses no socket and no password, and ignores the PG
// environment variables. Otherwise it is pgx as usual: the error of a statement
// is a *pgconn.PgError. The errors of Open are *pgerr.Error, and [pgerr.CodeOf]
// gives the SQLSTATE of either.
//
// Packages parquet and cjk add a file format and encodings to the programs that
// import them. Packages tableam, vector and sqltype are only for those who write a
// table access method.
package barge

import (
	"context"
	"database/sql/driver"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/pgwire"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// DB is an open database. It is safe for concurrent use.
type DB struct {
	engine  *engine.Engine
	server  *pgwire.Server
	options options
	close   func() error
}

// Option configures [Open], [Check] or [Template.Clone].
type Option func(*options)

type options struct {
	settings   []session.Setting
	methods    []tableam.Method
	logger     *slog.Logger
	superusers []superuser
}

// with leaves o as it is, since the clones of a template all start from one.
func (o options) with(opts []Option) options {
	o.settings, o.methods = slices.Clip(o.settings), slices.Clip(o.methods)
	for _, opt := range opts {
		opt(&o)
	}
	return o
}

// config checks the options, and returns the settings that they give.
func (o options) config() (*session.Config, error) {
	for _, m := range o.methods {
		// Under a built-in name, a method would be handed tables that another has written.
		if m == nil || slices.Contains([]string{"", "heap", "hybrid"}, m.Name()) {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "an access method needs a name other than heap and hybrid")
		}
	}
	return session.NewConfig(o.settings...)
}

// WithSetting gives a setting, such as memory_limit or TimeZone, its value for
// every session. The value is written as SET takes it, without quotes: "256MB". The
// last value given wins, and Open refuses a bad name or value. SHOW ALL lists the settings.
func WithSetting(name, value string) Option {
	return func(o *options) { o.settings = append(o.settings, session.Setting{Name: name, Value: value}) }
}

// WithAccessMethod adds a table access method. A database that has tables on it
// needs it each time that it is opened. The names heap and hybrid are taken.
func WithAccessMethod(method tableam.Method) Option {
	return func(o *options) { o.methods = append(o.methods, method) }
}

// WithLogger sets where recovery, internal errors and the failures of served
// clients are logged. By default nothing is.
func WithLogger(logger *slog.Logger) Option {
	return func(o *options) { o.logger = logger }
}

// Open opens the database in dir, creating or recovering it as needed, and locks
// the directory until [DB.Close]. If dir is "" or ":memory:", the database is in memory.
//
// A directory that is open already, in this process or another, gives [pgerr.ObjectInUse].
// One that holds other files gives [pgerr.ObjectNotInPrerequisiteState], and is left alone.
func Open(dir string, opts ...Option) (*DB, error) {
	if inMemory(dir) {
		dir = ""
	}
	return open(engine.Options{Dir: dir}, options{}.with(opts))
}

func inMemory(dir string) bool { return dir == "" || dir == ":memory:" }

func open(source engine.Options, o options) (db *DB, err error) {
	defer work.Recover(&err)
	settings, err := o.config()
	if err != nil {
		return nil, err
	}
	source.MemoryLimit, source.AutovacuumNaptime = settings.MemoryLimit(), settings.AutovacuumNaptime()
	source.HardMemoryLimit, source.HeapLimit = settings.HardMemoryLimit(), settings.HeapLimit()
	source.Retention = new(settings.Retention())
	source.Methods, source.Logger = o.methods, o.logger
	e, err := engine.Open(source)
	if err != nil {
		return nil, err
	}
	for _, u := range o.superusers {
		if err := u.ensure(e); err != nil {
			return nil, errors.Join(err, e.Close())
		}
	}
	server, err := pgwire.NewServer(e, pgwire.Config{Settings: settings, Logger: o.logger})
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return &DB{engine: e, server: server, options: o, close: sync.OnceValue(func() error {
		server.Close()
		return work.Protect(e.Close)
	})}, nil
}

// Close ends every session, rolling back open transactions, and releases the
// directory. It may be called more than once.
func (db *DB) Close() error { return db.close() }

// Connect starts an in-process session, as the first superuser and in the database
// postgres. A context that ends cancels its statement, which fails with SQLSTATE
// 57014, and the session goes on.
func (db *DB) Connect(ctx context.Context) (*pgx.Conn, error) { return db.server.Connect(ctx) }

// ConnConfig returns a new configuration for sessions like those of [DB.Connect], in
// which to set another User or Database, a tracer or a notice handler.
func (db *DB) ConnConfig() (*pgx.ConnConfig, error) { return db.server.ClientConfig() }

// PoolConfig is like [DB.ConnConfig], for pgxpool.NewWithConfig.
func (db *DB) PoolConfig() (*pgxpool.Config, error) { return db.server.PoolConfig() }

// Connector returns a connector for sql.OpenDB. Closing the sql.DB leaves db open. A
// context that ends cancels its statement, which fails with the context's error.
func (db *DB) Connector() driver.Connector { return connector{db} }
