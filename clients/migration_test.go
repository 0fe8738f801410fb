package clients

import (
	"errors"
	"os"
	"sync"
	"testing"

	"github.com/golang-migrate/migrate/v4"
	migratedb "github.com/golang-migrate/migrate/v4/database"
	_ "github.com/golang-migrate/migrate/v4/database/postgres"
	_ "github.com/golang-migrate/migrate/v4/source/file"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// In both sets of migrations the last one fails halfway, and must leave nothing behind.

func TestGoose(t *testing.T) {
	t.Parallel()
	compare(t, func(t *testing.T, d database) string {
		tr, ctx := &transcript{t: t}, bounded(t)
		locker, err := lock.NewPostgresSessionLocker()
		check(t, err)
		p, err := goose.NewProvider(goose.DialectPostgres, d.open(t, "pgx"), os.DirFS("testdata/goose"), goose.WithSessionLocker(locker))
		check(t, err)
		state := func() {
			statuses, err := p.Status(ctx)
			check(t, err)
			for _, s := range statuses {
				tr.note(s.Source.Version, s.State)
			}
			tr.WriteString(d.exec(t, describeSchema))
		}
		_, err = p.Up(ctx)
		tr.refused(err)
		state()
		tr.WriteString(d.exec(t, "UPDATE users SET email = upper(email) RETURNING *"))
		_, err = p.DownTo(ctx, 0)
		check(t, err)
		state()
		return tr.String()
	})
}

func TestGolangMigrate(t *testing.T) {
	t.Parallel()
	compare(t, func(t *testing.T, d database) string {
		tr := &transcript{t: t}
		// Several copies of an application start at once, and an advisory lock makes them take turns.
		var copies [3]*migrate.Migrate
		var wg sync.WaitGroup
		for i := range copies {
			m, err := migrate.New("file://testdata/migrate", d.url())
			check(t, err)
			defer m.Close()
			m.LockTimeout = patience
			copies[i] = m
		}
		for _, m := range copies {
			wg.Go(func() {
				if err := m.Migrate(2); err != nil && !errors.Is(err, migrate.ErrNoChange) {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		m := copies[0]
		state := func() {
			tr.WriteString(d.exec(t, "TABLE schema_migrations;"+describeSchema))
		}
		tr.WriteString(d.exec(t, "SELECT * FROM posts ORDER BY id"))
		failure, ok := errors.AsType[migratedb.Error](m.Up())
		if !ok {
			t.Fatal("the last migration did not fail")
		}
		tr.note(failure.Line, failure.Err)
		state()
		check(t, m.Force(2))
		check(t, m.Steps(-1))
		state()
		check(t, m.Drop())
		return tr.String() + d.exec(t, describeSchema)
	})
}
