package clients

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// fixture is testdata/dump/fixture.sql, loaded on both servers under the same names.
type fixture struct{ barge, postgres database }

func newFixture(t *testing.T) fixture {
	t.Helper()
	name := uniqueName()
	owner, reader := name+"_owner", name+"_reader"
	load := func(s server) database {
		first := database{s, "postgres"}
		first.exec(t, "CREATE ROLE "+owner+"; CREATE ROLE "+reader)
		t.Cleanup(func() { first.exec(t, "DROP ROLE "+owner+", "+reader) })
		d := s.newDatabase(t, name)
		d.psql(t, "", "-v", "owner="+owner, "-v", "reader="+reader, "-f", "testdata/dump/fixture.sql")
		return d
	}
	return fixture{load(bargeServer(t)), load(postgresServer(t))}
}

// psql runs a script, from its input or as the arguments say, in which nothing may fail.
func (d database) psql(t *testing.T, input string, args ...string) string {
	t.Helper()
	cmd := d.command(t, peer(t, "psql"), append([]string{"-X", "-q", "-v", "ON_ERROR_STOP=1"}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	return output(t, cmd)
}

func (d database) dump(t *testing.T, args ...string) string {
	t.Helper()
	return output(t, d.command(t, peer(t, "pg_dump"), args...))
}

func (d database) restore(t *testing.T, archive string, args ...string) {
	t.Helper()
	output(t, d.command(t, peer(t, "pg_restore"), append(args, "--exit-on-error", "-d", d.name, archive)...))
}

const anyMethod = "--no-table-access-method"

var (
	dumpComments = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|)\n`)
	copiedRows   = regexp.MustCompile(`(?ms)FROM stdin;\n.*?^\\\.$`)
)

// contents returns a dump without what may differ between equal databases.
func (d database) contents(t *testing.T, args ...string) string {
	t.Helper()
	return copiedRows.ReplaceAllStringFunc(dumpComments.ReplaceAllString(d.dump(t, append(args, anyMethod)...), ""), func(block string) string {
		lines := strings.Split(block, "\n")
		slices.Sort(lines[1 : len(lines)-1])
		return strings.Join(lines, "\n")
	})
}

// data returns the rows and the states of sequences. The order of tables that refer to each
// other depends on their ids, so it is all sorted.
func (d database) data(t *testing.T) string {
	t.Helper()
	return strings.Join(slices.Sorted(strings.Lines(d.contents(t, "--data-only"))), "")
}

// viewRows returns the rows of the views and of the populated materialized views.
func (d database) viewRows(t *testing.T) string {
	t.Helper()
	return d.exec(t, d.exec(t, `SELECT format('SELECT %L, v::text FROM %s v ORDER BY v::text COLLATE "C";', relname, oid::regclass) FROM pg_class
		WHERE relkind IN ('v', 'm') AND relispopulated AND oid >= 16384 ORDER BY relname`))
}

func TestDump(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	plain, rows := f.postgres.dump(t, anyMethod), f.postgres.viewRows(t)
	empty := func(t *testing.T, like database) database { return like.server.newDatabase(t, uniqueName()) }
	// PostgreSQL itself rewords a few expressions when it first restores them.
	reference := empty(t, f.postgres)
	reference.psql(t, plain)
	want := reference.contents(t)
	requireFixture := func(t *testing.T, d database) {
		t.Helper()
		requireSame(t, d.contents(t), want)
		requireSame(t, d.viewRows(t), rows)
	}

	t.Run("plain", func(t *testing.T) {
		t.Parallel()
		in, out := empty(t, f.barge), empty(t, f.postgres)
		in.psql(t, plain)
		requireSame(t, in.viewRows(t), rows)
		out.psql(t, in.dump(t, anyMethod))
		requireFixture(t, out)
	})
	t.Run("archives", func(t *testing.T) {
		t.Parallel()
		in, out, custom, directory := empty(t, f.barge), empty(t, f.postgres), filepath.Join(t.TempDir(), "custom"), filepath.Join(t.TempDir(), "directory")
		f.postgres.dump(t, "-Fc", "-f", custom)
		in.restore(t, custom, anyMethod, "-j", "2")
		in.restore(t, custom, anyMethod, "--clean", "--if-exists", "--single-transaction")
		in.dump(t, "-Fd", "-j", "2", "-f", directory)
		out.restore(t, directory, anyMethod, "-j", "2")
		requireFixture(t, out)
	})
	t.Run("made on Barge", func(t *testing.T) {
		t.Parallel()
		out, custom := empty(t, f.postgres), filepath.Join(t.TempDir(), "custom")
		f.barge.dump(t, "-Fc", "-f", custom)
		out.restore(t, custom, anyMethod)
		requireSame(t, out.viewRows(t), rows)
		requireSame(t, f.barge.data(t), f.postgres.data(t))
		for _, part := range [][]string{{"-t", "shop.*"}, {"-n", `"Odd Schema"`, "--clean"}, {"-t", "every_type", "--column-inserts", "--create"}} {
			requireSame(t, f.barge.contents(t, part...), f.postgres.contents(t, part...))
		}
	})
	t.Run("Barge to Barge", func(t *testing.T) {
		t.Parallel()
		source, name := empty(t, f.barge), uniqueName()
		source.psql(t, f.barge.dump(t, "--schema-only"))
		// A row breaks this constraint, which only a whole dump adds after the rows.
		source.exec(t, "ALTER TABLE shop.parcels DROP CONSTRAINT sized")
		source.psql(t, f.barge.dump(t, "--data-only", "--disable-triggers", "--inserts", "--rows-per-insert=500"))
		// pg_dump writes a negative zero as a bare number, which has no sign.
		source.exec(t, "UPDATE every_type SET single = '-0' WHERE single = 0")
		requireSame(t, source.data(t), f.postgres.data(t))

		source.exec(t, "ALTER TABLE bulk SET ACCESS METHOD heap; COMMENT ON DATABASE "+source.name+" IS 'kept'; ALTER DATABASE "+source.name+" SET work_mem = '9MB'")
		t.Cleanup(func() { source.exec(t, "DROP DATABASE "+name+" WITH (FORCE)") })
		source.psql(t, strings.ReplaceAll(source.dump(t, "--create"), source.name, name))
		const kept = `SELECT relname, amname, shobj_description(d.oid, 'pg_database'), current_setting('work_mem')
			FROM pg_class JOIN pg_am a ON a.oid = relam, pg_database d WHERE relname IN ('bulk', 'large') AND datname = current_database() ORDER BY 1`
		requireSame(t, database{source.server, name}.exec(t, kept), "bulk|heap|kept|9MB\nlarge|hybrid|kept|9MB\n")
	})
}
