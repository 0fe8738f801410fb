package soaktest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

var methods = []string{"heap", "hybrid"}

// notified counts the notifications that all clients have had.
var notified atomic.Int64

// A client is a connection that does nothing more after its first error, so that work reads
// as a list of statements. In these, @ stands for the client's suffix.
type client struct {
	ctx    context.Context
	server *server
	conn   *pgx.Conn
	rand   *rand.Rand
	suffix string
	err    error
}

func newClient(ctx context.Context, s *server, seed, stream uint64) *client {
	c := &client{ctx: ctx, server: s, rand: rand.New(rand.NewPCG(seed, stream))}
	c.conn, c.err = s.connect(ctx, "postgres")
	return c
}

func (c *client) close() {
	if c.conn != nil {
		_ = c.conn.Close(c.ctx) // The server may be gone.
	}
}

func (c *client) try(sql string, do func(sql string) error) {
	if c.err != nil {
		return
	}
	sql = strings.ReplaceAll(sql, "@", c.suffix)
	if err := do(sql); err != nil {
		c.err = fmt.Errorf("%.300s: %w", sql, err)
	}
}

// exec uses the simple protocol if there are no arguments.
func (c *client) exec(sql string, args ...any) {
	c.try(sql, func(sql string) error {
		_, err := c.conn.Exec(c.ctx, sql, args...)
		return err
	})
}

func (c *client) execf(format string, args ...any) { c.exec(fmt.Sprintf(format, args...)) }

// number runs a query that gives one integer.
func (c *client) number(sql string, args ...any) (n int64) {
	c.try(sql, func(sql string) error { return c.conn.QueryRow(c.ctx, sql, args...).Scan(&n) })
	return n
}

func (c *client) want(want int64, sql string, args ...any) {
	if got := c.number(sql, args...); c.err == nil && got != want {
		c.err = fmt.Errorf("%s %v on %s: got %d, want %d", sql, args, c.suffix, got, want)
	}
}

// same wants two queries to give the same rows.
func (c *client) same(a, b string) {
	c.want(0, fmt.Sprintf("SELECT count(*) FROM (((%s) EXCEPT ALL (%s)) UNION ALL ((%[2]s) EXCEPT ALL (%[1]s))) d", a, b))
}

// fail wants a statement to fail with a SQLSTATE.
func (c *client) fail(code, sql string, args ...any) {
	if c.err != nil {
		return
	}
	if c.exec(sql, args...); c.err == nil {
		c.err = fmt.Errorf("%s: no error, want %s", sql, code)
	} else {
		c.forgive(code)
	}
}

// forgive forgets an error that has one of the SQLSTATEs, and reports whether there was one.
func (c *client) forgive(codes ...string) bool {
	e, ok := errors.AsType[*pgconn.PgError](c.err)
	if ok = ok && slices.Contains(codes, e.Code); ok {
		c.err = nil
	}
	return ok
}

// copyIn loads n lines.
func (c *client) copyIn(table string, n int, line func(b []byte, i int) []byte) {
	var b []byte
	for i := range n {
		b = append(line(b, i), '\n')
	}
	c.try("COPY "+table+" FROM STDIN", func(sql string) error {
		_, err := c.conn.PgConn().CopyFrom(c.ctx, strings.NewReader(string(b)), sql)
		return err
	})
}

// noise returns text that hardly compresses.
func noise(r *rand.Rand, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = 'a' + byte(r.Uint32()%26)
	}
	return string(b)
}
