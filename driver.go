package barge

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"os"
	"regexp"
	"sync"

	"github.com/jackc/pgx/v5/stdlib"

	"github.com/barge/barge/internal/pgwire"
	"github.com/barge/barge/pgerr"
)

func init() { sql.Register("barge", sqlDriver{}) }

type sqlDriver struct{}

// OpenConnector opens the database, which stays open until the sql.DB closes.
func (sqlDriver) OpenConnector(name string) (driver.Connector, error) {
	c, err := openSource(name)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Open is for wrappers that bypass OpenConnector. The database stays open as
// long as the connection does.
func (sqlDriver) Open(name string) (driver.Conn, error) {
	c, err := openSource(name)
	if err != nil {
		return nil, err
	}
	conn, err := c.Connect(context.Background())
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return owningConn{conn.(*stdlib.Conn), c}, nil
}

type connector struct{ db *DB }

func (connector) Driver() driver.Driver { return sqlDriver{} }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	config, err := c.db.ConnConfig()
	if err != nil {
		return nil, err
	}
	// The pool replaces the connection, and callers expect the context's error.
	config.BuildContextWatcherHandler = pgwire.HangUpOnCancel
	return stdlib.GetConnector(*config).Connect(ctx)
}

// owningConnector is a connector that database/sql closes with its sql.DB.
type owningConnector struct {
	connector
	release func() error
}

func (c *owningConnector) Close() error { return c.release() }

type owningConn struct {
	*stdlib.Conn
	owner *owningConnector
}

func (c owningConn) Close() error { return errors.Join(c.Conn.Close(), c.owner.Close()) }

var urlScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://`)

func openSource(name string) (*owningConnector, error) {
	// That keeps URLs free to carry options one day, and a server's address from becoming a directory.
	if urlScheme.MatchString(name) {
		return nil, pgerr.Unsupported("a URL as the data source").
			WithHint("Give a directory. For options use barge.Open, and for a server a PostgreSQL driver.")
	}
	if !inMemory(name) {
		return directories.open(name)
	}
	db, err := Open("")
	if err != nil {
		return nil, err
	}
	return &owningConnector{connector{db}, db.Close}, nil
}

// directories lets several sql.Open of one directory share its database, since
// only one can hold the lock.
var directories = sharedDirectories{all: map[*sharedDirectory]struct{}{}}

type sharedDirectories struct {
	mu  sync.Mutex
	all map[*sharedDirectory]struct{}
}

type sharedDirectory struct {
	// identity tells the directory by what it is, however its path is spelled.
	identity os.FileInfo
	db       *DB
	users    int
}

func (s *sharedDirectories) open(path string) (*owningConnector, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.find(path)
	if d == nil {
		db, err := Open(path)
		if err != nil {
			return nil, err
		}
		identity, err := os.Stat(path)
		if err != nil {
			return nil, errors.Join(pgerr.New(pgerr.IOError, "could not identify the data directory: %w", err), db.Close())
		}
		d = &sharedDirectory{identity: identity, db: db}
		s.all[d] = struct{}{}
	}
	d.users++
	return &owningConnector{connector{d.db}, sync.OnceValue(func() error { return s.release(d) })}, nil
}

func (s *sharedDirectories) find(path string) *sharedDirectory {
	identity, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for d := range s.all {
		if os.SameFile(d.identity, identity) {
			return d
		}
	}
	return nil
}

func (s *sharedDirectories) release(d *sharedDirectory) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d.users--; d.users > 0 {
		return nil
	}
	delete(s.all, d)
	return d.db.Close()
}
