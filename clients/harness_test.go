package clients

import (
	"bytes"
	"context"
	"crypto/rand"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/rogpeppe/go-internal/diff"
)

// A database is one that a test has to itself.
type database struct {
	server server
	name   string
}

// uniqueName returns a name for a database or a role, which needs no quotes.
func uniqueName() string { return "clients_" + strings.ToLower(rand.Text()[:10]) }

// newDatabase makes an empty database, and drops it when the test ends.
func (s server) newDatabase(t *testing.T, name string) database {
	t.Helper()
	first := database{s, "postgres"}
	first.exec(t, "CREATE DATABASE "+name)
	t.Cleanup(func() { first.exec(t, "DROP DATABASE "+name+" WITH (FORCE)") })
	return database{s, name}
}

// url returns the database's connection string.
func (d database) url() string {
	s := d.server
	u := url.URL{Scheme: "postgres", User: url.UserPassword(s.user, s.password), Host: net.JoinHostPort(s.host, s.port), Path: d.name, RawQuery: "sslmode=disable"}
	return u.String()
}

// exec runs a script on a new connection. It returns the rows of all its statements, one
// to a line, with | between the columns.
func (d database) exec(t *testing.T, script string) string {
	t.Helper()
	ctx := bounded(t)
	conn, err := pgconn.Connect(ctx, d.url())
	check(t, err)
	defer conn.Close(ctx)
	results, err := conn.Exec(ctx, script).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v\n%.500s", d.server.name, err, script)
	}
	var out strings.Builder
	for _, result := range results {
		for _, row := range result.Rows {
			for i, value := range row {
				if value == nil {
					row[i] = []byte("NULL")
				}
			}
			out.Write(bytes.Join(row, []byte("|")))
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// command prepares a client program. Its PG* variables name this database and nothing else.
func (d database) command(t *testing.T, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(bounded(t), program, args...)
	s := d.server
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PG") }),
		"PGHOST="+s.host, "PGPORT="+s.port, "PGUSER="+s.user, "PGPASSWORD="+s.password, "PGDATABASE="+d.name, "PGSSLMODE=disable", "TZ=UTC")
	return cmd
}

// output runs a command that must succeed, and returns its standard output.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out[max(0, len(out)-4000):], &stderr)
	}
	return string(out)
}

// peer returns the path of one of PostgreSQL's programs.
func peer(t *testing.T, program string) string {
	t.Helper()
	dir := os.Getenv("BARGE_PEERS")
	if dir == "" {
		t.Fatal("BARGE_PEERS does not name the directory of PostgreSQL's programs")
	}
	return filepath.Join(dir, program)
}

// compare runs a scenario on Barge and on PostgreSQL at once, each in a new database of
// the same name, and requires the same transcript from both.
func compare(t *testing.T, scenario func(*testing.T, database) string) {
	t.Helper()
	name := uniqueName()
	var transcripts [2]string
	var wg sync.WaitGroup
	for i, s := range []server{bargeServer(t), postgresServer(t)} {
		wg.Go(func() {
			t.Run(s.name, func(t *testing.T) { transcripts[i] = scenario(t, s.newDatabase(t, name)) })
		})
	}
	wg.Wait()
	if !t.Failed() {
		requireSame(t, transcripts[0], transcripts[1])
	}
}

// requireSame fails with a diff unless Barge's text is PostgreSQL's.
func requireSame(t *testing.T, barge, postgres string) {
	t.Helper()
	if postgres == "" {
		t.Error("there is nothing to compare")
	}
	if barge != postgres {
		t.Errorf("the servers differ:\n%s", diff.Diff("PostgreSQL", []byte(postgres), "Barge", []byte(barge)))
	}
}

// bounded returns a context that ends a hang. Unlike t.Context, it serves cleanups too.
func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	return ctx
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
