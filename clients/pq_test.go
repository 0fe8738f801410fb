package clients

import (
	"context"
	"database/sql"
	"testing"
	"time"

	"github.com/lib/pq"
)

func TestLibPq(t *testing.T) {
	t.Parallel()
	compare(t, func(t *testing.T, d database) string {
		d.exec(t, `CREATE TABLE item (id bigserial PRIMARY KEY, name varchar(20) NOT NULL UNIQUE, price numeric(8, 2), weight float8,
			sold bool, seen timestamp, photo bytea, key uuid, tags text[], extra jsonb)`)
		tr := &transcript{t: t}
		db := d.open(t, "postgres")
		check(t, db.PingContext(bounded(t)))
		for _, part := range []func(*transcript, *sql.DB){pqStatements, pqCopy, pqCancel} {
			part(tr, db)
		}

		listener := pq.NewListener(d.url(), time.Second, time.Second, nil)
		defer listener.Close()
		check(t, listener.Listen("jobs"))
		d.exec(t, "NOTIFY jobs, 'first'")
		select {
		case n := <-listener.Notify:
			tr.note(n.Channel, n.Extra)
		case <-bounded(t).Done():
			t.Error("no notification came")
		}
		return tr.String() + d.exec(t, "SELECT * FROM item ORDER BY id")
	})
}

func pqStatements(tr *transcript, db *sql.DB) {
	t, ctx := tr.t, bounded(tr.t)
	insert, err := db.PrepareContext(ctx, "INSERT INTO item VALUES (DEFAULT, $1, $2, $3, $4, $5, $6, $7, $8, $9)")
	check(t, err)
	defer insert.Close()
	values := []any{
		"naïve '\\", 12.5, 0.1, true, time.Date(2024, 2, 29, 1, 2, 3, 4000, time.UTC), []byte{0, 255},
		"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", pq.Array([]string{"a b", `"`}), `{"b": 1, "a": [null]}`,
	}
	_, err = insert.ExecContext(ctx, values...)
	check(t, err)
	_, err = insert.ExecContext(ctx, values...)
	tr.refused(err)

	rows, err := db.QueryContext(ctx, "SELECT * FROM item WHERE id = ANY($1)", pq.Array([]int{1, 2}))
	check(t, err)
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	check(t, err)
	row := make([]any, len(columns))
	for i, c := range columns {
		length, _ := c.Length()
		precision, scale, _ := c.DecimalSize()
		tr.note(c.Name(), c.DatabaseTypeName(), length, precision, scale)
		row[i] = new(any)
	}
	for rows.Next() {
		check(t, rows.Scan(row...))
		tr.note(row...)
	}
	check(t, rows.Err())

	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	check(t, err)
	_, err = tx.ExecContext(ctx, "DELETE FROM item")
	tr.refused(err)
	check(t, tx.Rollback())
}

func pqCopy(tr *transcript, db *sql.DB) {
	t, ctx := tr.t, bounded(tr.t)
	tx, err := db.BeginTx(ctx, nil)
	check(t, err)
	load, err := tx.PrepareContext(ctx, "COPY item (name, price, photo) FROM STDIN")
	check(t, err)
	for _, row := range [][]any{{"tab\tand\nline", 1, []byte(`\.`)}, {"", nil, nil}, {}} {
		_, err := load.ExecContext(ctx, row...)
		check(t, err)
	}
	check(t, load.Close())
	check(t, tx.Commit())
}

// pqCancel gives up on a statement that is waiting for a lock.
func pqCancel(tr *transcript, db *sql.DB) {
	t, ctx := tr.t, bounded(tr.t)
	holder, err := db.BeginTx(ctx, nil)
	check(t, err)
	_, err = holder.ExecContext(ctx, "LOCK item")
	check(t, err)
	impatient, cancel := context.WithCancel(ctx)
	defer cancel()
	result := make(chan error, 1)
	go func() {
		_, err := db.ExecContext(impatient, "DELETE FROM item")
		result <- err
	}()
	for waiting := false; !waiting; {
		check(t, holder.QueryRowContext(ctx, "SELECT EXISTS (SELECT FROM pg_locks WHERE relation = 'item'::regclass AND NOT granted)").Scan(&waiting))
	}
	cancel()
	e := pq.As(<-result)
	if e == nil {
		t.Fatal("the server did not cancel the statement")
	}
	tr.note(e.Code, e.Message)
	check(t, holder.Commit())
}
