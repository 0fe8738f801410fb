// Package bargetest gives each test a private PostgreSQL-compatible database, in
// memory, that is gone when the test ends. Tests may run in parallel.
//
//	func TestOrders(t *testing.T) {
//		db := bargetest.New(t).SQL()
//		...
//	}
//
// A [Template] runs migrations once, and gives each test a copy-on-write clone of
// the result.
package bargetest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/barge/barge"
	"github.com/barge/barge/pgerr"
)

// DB is one test's database. It and all that its methods return are closed when the
// test ends. Its own methods fail the test rather than return an error. They are safe for
// concurrent use, and their sessions are a superuser's.
type DB struct {
	// DB gives the methods of the library, which return errors as usual.
	*barge.DB
	// fail does not return.
	fail func(error)

	sql  func() *sql.DB
	pool func() (*pgxpool.Pool, error)
	url  func() (string, error)

	mu sync.Mutex
	// closers run once the database has closed, which has ended whatever they might
	// have waited for.
	closers []func() error
}

// New returns an empty database, opened with the options given.
func New(t testing.TB, opts ...barge.Option) *DB {
	t.Helper()
	db, err := barge.Open("", opts...)
	if err != nil {
		t.Fatalf("bargetest: %v", err)
	}
	return forTest(t, db)
}

func forTest(t testing.TB, opened *barge.DB) *DB {
	db := wrap(opened, func(err error) { t.Fatalf("bargetest: %v", err) })
	t.Cleanup(func() {
		if err := db.release(); err != nil {
			t.Errorf("bargetest: closing the database: %v", err)
		}
	})
	return db
}

func wrap(opened *barge.DB, fail func(error)) *DB {
	db := &DB{DB: opened, fail: fail}
	db.sql, db.pool, db.url = sync.OnceValue(db.openSQL), sync.OnceValues(db.openPool), sync.OnceValues(db.listen)
	return db
}

// SQL returns the database through database/sql. Every call gives the same pool.
func (db *DB) SQL() *sql.DB { return db.sql() }

// Pool returns the database through pgx. Every call gives the same pool.
func (db *DB) Pool() *pgxpool.Pool {
	pool, err := db.pool()
	db.check(err)
	return pool
}

// Conn starts a new session.
func (db *DB) Conn() *pgx.Conn {
	conn, err := db.Connect(context.Background())
	db.check(err)
	return conn
}

// URL returns a postgres:// address on loopback, for drivers and programs that need
// one. The first call starts listening, and gives the superuser a random password, which
// the address includes.
func (db *DB) URL() string {
	address, err := db.url()
	db.check(err)
	return address
}

func (db *DB) check(err error) {
	if err != nil {
		db.fail(err)
	}
}

func (db *DB) openSQL() *sql.DB {
	pool := sql.OpenDB(db.Connector())
	db.afterClose(func() error {
		_ = pool.Close() // its connections can only report that the database is gone
		return nil
	})
	return pool
}

func (db *DB) openPool() (*pgxpool.Pool, error) {
	config, err := db.PoolConfig()
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	db.afterClose(func() error {
		if pool.Stat().AcquiredConns() > 0 {
			// Close would wait for ever for a test that failed before it could release one.
			go pool.Close()
		} else {
			pool.Close()
		}
		return nil
	})
	return pool, nil
}

func (db *DB) listen() (string, error) {
	ctx := context.Background()
	conn, err := db.Connect(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	var user, database string
	if err := conn.QueryRow(ctx, "SELECT session_user, current_database()").Scan(&user, &database); err != nil {
		return "", err
	}
	// Other users of the machine can reach loopback, and a superuser can write files.
	password := rand.Text()
	if _, err := conn.Exec(ctx, fmt.Sprintf("ALTER ROLE SESSION_USER PASSWORD '%s'", password)); err != nil {
		return "", err
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	var serving sync.WaitGroup
	var served error
	serving.Go(func() { served = db.Serve(l) })
	db.afterClose(func() error {
		// Serve is refused if the test ends before it has begun.
		if serving.Wait(); pgerr.CodeOf(served) == pgerr.CannotConnectNow {
			return nil
		}
		return served
	})
	address := url.URL{Scheme: "postgres", User: url.UserPassword(user, password), Host: l.Addr().String(), Path: database, RawQuery: "sslmode=disable"}
	return address.String(), nil
}

func (db *DB) afterClose(closer func() error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.closers = append(db.closers, closer)
}

func (db *DB) release() error {
	err := db.Close()
	db.mu.Lock()
	defer db.mu.Unlock()
	for _, closer := range slices.Backward(db.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
