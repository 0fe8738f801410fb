package clients

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// A guarded server asks for passwords, which the shared one does not.
type guarded struct {
	database
	process *exec.Cmd
}

// startGuarded runs barge serve with its data and its socket under dir.
func startGuarded(t *testing.T, dir, port string) guarded {
	t.Helper()
	program, err := bargeProgram()
	check(t, err)
	cmd := exec.CommandContext(bounded(t), program, "serve", "-D", filepath.Join(dir, "data"), "--port", port, "--socket-dir", dir, "-c", "ssl=on")
	cmd.Env = append(os.Environ(), "BARGE_PASSWORD=", "POSTGRES_PASSWORD=")
	cmd.Stderr = t.Output()
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { kill(cmd) })
	line, err := bufio.NewReader(out).ReadString('\n')
	check(t, err)
	password, err := os.ReadFile(filepath.Join(dir, "data", "barge.password"))
	check(t, err)
	port = strings.TrimSpace(line[strings.LastIndexByte(line, ':')+1:])
	s := server{name: "Barge", host: "127.0.0.1", port: port, user: "postgres", password: strings.TrimSpace(string(password))}
	return guarded{database{s, "postgres"}, cmd}
}

// kill gives a process no chance to clean up. It may have been killed before.
func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// expectPsql runs SQL with some connection parameters, and looks for want in the output.
func (g guarded) expectPsql(t *testing.T, conninfo, sql, want string) {
	t.Helper()
	out, err := g.command(t, peer(t, "psql"), "-XAtw", "-v", "VERBOSITY=verbose", "-d", "dbname=postgres "+conninfo, "-c", sql).CombinedOutput()
	fails := strings.HasPrefix(want, "ERROR") || strings.HasPrefix(want, "FATAL")
	if !strings.Contains(string(out), want) || fails != (err != nil) {
		t.Errorf("%s: %s: %v\ngot:  %s\nwant: %s", conninfo, sql, err, out, want)
	}
}

func TestAccess(t *testing.T) {
	// The name of t.TempDir may be too long for a socket.
	dir, err := os.MkdirTemp(scratch, "")
	check(t, err)
	me, err := user.Current()
	check(t, err)
	g := startGuarded(t, dir, "0")
	g.exec(t, `CREATE TABLE t (a int); INSERT INTO t VALUES (1); CREATE USER alice PASSWORD U&'pass\00ADw\2168rd'`)
	const alice = "user=alice password=passwIXrd "
	peerLogin := "host=" + dir + " password=unused require_auth=none user=" + me.Username
	requireWell := func(t *testing.T) {
		t.Helper()
		g.expectPsql(t, "", "BEGIN; LOCK t; SELECT 'rows: ' || count(*) FROM t; COMMIT", "rows: 1\n")
	}

	t.Run("logins", func(t *testing.T) {
		g.expectPsql(t, peerLogin, "SELECT system_user", "peer:"+me.Username)
		for _, conninfo := range []string{
			"host=" + dir, "require_auth=scram-sha-256", "password=pass\u00adw\u2168rd", "max_protocol_version=3.2",
			"sslmode=require channel_binding=require", "sslmode=require channel_binding=disable",
			"sslmode=require sslnegotiation=direct channel_binding=require max_protocol_version=latest",
			"sslmode=verify-full sslrootcert=" + filepath.Join(dir, "data", "server.crt"),
		} {
			g.expectPsql(t, alice+conninfo, "SELECT system_user", "scram-sha-256:alice")
		}
	})
	t.Run("wrong password", func(t *testing.T) {
		for _, role := range []string{"alice", "postgres", "missing"} {
			g.expectPsql(t, "password=wrong user="+role, "SELECT", `FATAL:  password authentication failed for user "`+role+`"`)
		}
		requireWell(t)
	})
	t.Run("missing privilege", func(t *testing.T) {
		g.expectPsql(t, alice, "DELETE FROM t", "ERROR:  42501: permission denied for table t")
		g.expectPsql(t, alice, "COPY (SELECT 1) TO '"+filepath.Join(dir, "out")+"'", "ERROR:  42501: permission denied to COPY to a file")
		requireWell(t)
	})
	t.Run("oversized message", func(t *testing.T) {
		// No client library will send one.
		conn, err := pgconn.Connect(bounded(t), g.url())
		check(t, err)
		check(t, conn.Exec(bounded(t), "BEGIN; DELETE FROM t").Close())
		defer conn.Conn().Close()
		_, err = io.WriteString(conn.Conn(), "Q\x7f\xff\xff\xffSELECT")
		check(t, err)
		_, err = conn.ReceiveMessage(bounded(t))
		if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Severity != "FATAL" || e.Code != "08P01" {
			t.Errorf("got %v", err)
		}
		requireWell(t)
	})
	t.Run("vanishing in COPY", func(t *testing.T) {
		psql := g.command(t, peer(t, "psql"), "-X", "-d", "sslmode=require", "-c", "COPY t FROM STDIN")
		in, err := psql.StdinPipe()
		check(t, err)
		check(t, psql.Start())
		defer kill(psql)
		// This is more than a pipe holds, so the COPY has begun by the time it is written.
		_, err = in.Write(slices.Repeat([]byte("2\n"), 1<<20))
		check(t, err)
		kill(psql)
		requireWell(t)
	})
	t.Run("restart after kill", func(t *testing.T) {
		kill(g.process)
		again := startGuarded(t, dir, g.server.port)
		if again.server.password != g.server.password {
			t.Error("the password has changed")
		}
		again.expectPsql(t, peerLogin, "SELECT 'rows: ' || count(*) FROM t", "rows: 1\n")
	})
}
