package clients

import (
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

func TestPgx(t *testing.T) {
	t.Parallel()
	compare(t, func(t *testing.T, d database) string {
		d.exec(t, `
			CREATE TYPE mood AS ENUM ('sad', 'ok');
			CREATE DOMAIN rank AS int CHECK (VALUE > 0);
			CREATE TYPE card AS (rank rank, moods mood[], note text);
			CREATE TABLE every (n serial, b bool, i int2, l int8, f float4, x numeric(20, 4), s varchar(20), y bytea, d date,
				at timestamptz, span interval, u uuid, j jsonb, ip inet, a int4[], texts text[], m mood);
			CREATE TABLE account (id int PRIMARY KEY, balance int NOT NULL CHECK (balance >= 0), hand card[])`)
		tr := &transcript{t: t}
		pool, err := pgxpool.New(bounded(t), d.url())
		check(t, err)
		defer pool.Close()
		for _, part := range []func(*transcript, *pgx.Conn){pgxModes, pgxCopy, pgxBatch, pgxUserTypes} {
			check(t, pool.AcquireFunc(bounded(t), func(c *pgxpool.Conn) error {
				part(tr, c.Conn())
				return nil
			}))
		}
		pgxTransfers(tr, pool)
		return tr.String()
	})
}

var (
	everyColumn = []string{"b", "i", "l", "f", "x", "s", "y", "d", "at", "span", "u", "j", "ip", "a", "texts", "m"}
	everyValue  = []any{
		true, -7, int64(1) << 62, float32(1.5), "-1234567890123.45", "naïve '\\", []byte{0, 255}, time.Date(1999, 12, 31, 0, 0, 0, 0, time.UTC),
		time.Unix(1e9, 1000), 36 * time.Hour, pgtype.UUID{Bytes: [16]byte{15: 1}, Valid: true}, `{"b": 1, "a": [null]}`,
		netip.MustParsePrefix("192.0.2.1/24"), []int32{1, 2}, []string{"a b", "NULL", ""}, "ok",
	}
)

func pgxQuery(tr *transcript, c *pgx.Conn, sql string, args ...any) {
	tr.t.Helper()
	rows, _ := c.Query(bounded(tr.t), sql, args...)
	found, err := pgx.CollectRows(rows, pgx.RowToMap)
	check(tr.t, err)
	for _, row := range found {
		if at, ok := row["at"].(time.Time); ok {
			row["at"] = at.UTC()
		}
	}
	tr.note(rows.CommandTag().String(), found)
}

func pgxModes(tr *transcript, c *pgx.Conn) {
	const insert = "INSERT INTO every VALUES (DEFAULT, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16) RETURNING *"
	for _, mode := range []pgx.QueryExecMode{
		pgx.QueryExecModeCacheStatement, pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeDescribeExec,
		pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol,
	} {
		pgxQuery(tr, c, insert, append([]any{mode}, everyValue...)...)
		pgxQuery(tr, c, insert, append([]any{mode}, make([]any, len(everyValue))...)...)
		pgxQuery(tr, c, "SELECT n FROM every WHERE n = ANY(@ns) AND s LIKE @s || '%' ORDER BY n LIMIT @most",
			mode, pgx.NamedArgs{"ns": []int{1, 2, 3}, "s": "na", "most": 5})
		_, err := c.Exec(bounded(tr.t), "INSERT INTO account VALUES ($1, $2)", mode, 1, -1)
		tr.refused(err)
	}
}

func pgxCopy(tr *transcript, c *pgx.Conn) {
	ctx := bounded(tr.t)
	n, err := c.CopyFrom(ctx, pgx.Identifier{"every"}, everyColumn, pgx.CopyFromSlice(5000, func(int) ([]any, error) { return everyValue, nil }))
	check(tr.t, err)
	tr.note(n)
	_, err = c.CopyFrom(ctx, pgx.Identifier{"every"}, everyColumn, pgx.CopyFromSlice(1000, func(i int) ([]any, error) {
		if i == 999 {
			return nil, errors.New("the source broke")
		}
		return everyValue, nil
	}))
	tr.refused(err)
	pgxQuery(tr, c, "SELECT *, count(*) OVER () FROM every ORDER BY n DESC LIMIT 1")
}

func pgxBatch(tr *transcript, c *pgx.Conn) {
	send := func(ids ...int) error {
		var batch pgx.Batch
		for _, id := range ids {
			batch.Queue("INSERT INTO account VALUES ($1, 100)", id)
		}
		batch.Queue("SELECT count(*) FROM account").QueryRow(func(row pgx.Row) error {
			var n int
			err := row.Scan(&n)
			tr.note(n)
			return err
		})
		return c.SendBatch(bounded(tr.t), &batch).Close()
	}
	check(tr.t, send(0, 1, 2, 3))
	tr.refused(send(4, 1, 5))
	check(tr.t, send())
}

func pgxUserTypes(tr *transcript, c *pgx.Conn) {
	ctx := bounded(tr.t)
	types, err := c.LoadTypes(ctx, []string{"_card", "public.mood"})
	check(tr.t, err)
	c.TypeMap().RegisterTypes(types)
	for _, name := range []string{"mood", "_mood", "rank", "card"} {
		loaded, err := c.LoadType(ctx, name)
		check(tr.t, err)
		tr.note(name, fmt.Sprintf("%T", loaded.Codec))
	}
	type card struct {
		Rank  int
		Moods []string
		Note  *string
	}
	var hand []card
	const deal = "UPDATE account SET hand = $1 WHERE id = 0 RETURNING hand"
	check(tr.t, c.QueryRow(ctx, deal, []card{{3, []string{"ok", "sad"}, new(`"a", b`)}, {Rank: 1}}).Scan(&hand))
	tr.note(hand)
	tr.refused(c.QueryRow(ctx, deal, []card{{Rank: 0}}).Scan(&hand))
}

// pgxTransfers moves money between accounts from several connections at once.
func pgxTransfers(tr *transcript, pool *pgxpool.Pool) {
	ctx := bounded(tr.t)
	var wg sync.WaitGroup
	for i := range 12 {
		wg.Go(func() {
			from, to := i%3, 3
			err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
				const move = "UPDATE account SET balance = balance + CASE id WHEN $1 THEN -$3::int ELSE $3 END WHERE id IN ($1, $2)"
				if _, err := tx.Exec(ctx, "SELECT FROM account WHERE id IN ($1, $2) ORDER BY id FOR UPDATE", from, to); err != nil {
					return err
				}
				overdraw := func(tx pgx.Tx) error {
					_, err := tx.Exec(ctx, move, from, to, 1000)
					return err
				}
				if pgx.BeginFunc(ctx, tx, overdraw) == nil {
					return errors.New("an account was overdrawn")
				}
				_, err := tx.Exec(ctx, move, from, to, i)
				return err
			})
			if err != nil {
				tr.t.Error(err)
			}
		})
	}
	wg.Wait()
	var balances []int
	check(tr.t, pool.QueryRow(ctx, "SELECT array_agg(balance ORDER BY id) FROM account").Scan(&balances))
	tr.note(balances)
}
