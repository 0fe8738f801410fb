package main

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/pflag"

	"github.com/barge/barge"
	"github.com/barge/barge/pgerr"
)

// served is a barge serve in this process.
type served struct {
	t            *testing.T
	banner, port string
	// stop interrupts it, and returns its log.
	stop func() string
}

// chanWriter passes on each write, of which the banner is one.
type chanWriter chan string

func (w chanWriter) Write(p []byte) (int, error) {
	w <- string(p)
	return len(p), nil
}

func startServer(t *testing.T, dir string, args ...string) *served {
	t.Helper()
	ctx, interrupt := context.WithCancel(t.Context())
	var log strings.Builder
	stdout, status := make(chanWriter, 1), make(chan int, 1)
	go func() {
		defer close(stdout)
		status <- run(ctx, append([]string{"serve", "-D", dir, "--port", "0"}, args...), nil, stdout, &log)
	}()
	s := &served{t: t, banner: <-stdout, stop: sync.OnceValue(func() string {
		if interrupt(); <-status != 0 {
			t.Errorf("the server failed:\n%s", &log)
		} else if err := barge.Check(context.Background(), dir); err != nil {
			t.Error(err)
		}
		return log.String()
	})}
	t.Cleanup(func() { s.stop() })
	_, err := fmt.Sscanf(s.banner, "Barge is listening on 127.0.0.1:%s", &s.port)
	must(t, err)
	return s
}

// expect runs SQL on a new connection, and checks the last value or the SQLSTATE.
func (s *served) expect(options, sql, want string) {
	s.t.Helper()
	var got string
	conn, err := pgconn.Connect(s.t.Context(), "host=127.0.0.1 user=postgres dbname=postgres password=unset port="+s.port+" "+options)
	if err == nil {
		defer conn.Close(s.t.Context())
		var results []*pgconn.Result
		results, err = conn.Exec(s.t.Context(), sql).ReadAll()
		for _, result := range results {
			for _, row := range result.Rows {
				got = string(row[0])
			}
		}
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		got, err = e.Code, nil
	}
	if err != nil || got != want {
		s.t.Errorf("%s: %s: got %q, %v, want %q", options, sql, got, err, want)
	}
}

func clearPasswords(t *testing.T) {
	for _, name := range passwordVariables {
		t.Setenv(name, "")
	}
}

func TestServeKeepsCommittedWork(t *testing.T) {
	dir, profile := t.TempDir(), filepath.Join(t.TempDir(), "cpu")
	s := startServer(t, dir, "--listen", "127.0.0.1:0", "--auth", "trust", "-c", "my.x=5", "--cpuprofile", profile)
	conn, err := pgconn.Connect(t.Context(), "postgres://postgres@127.0.0.1:"+s.port+"/postgres")
	must(t, err)
	defer conn.Close(t.Context())
	must(t, conn.Exec(t.Context(), "create table t as select current_setting('my.x') x; commit; begin; truncate t").Close())
	refused(t, "55006", "serve", "-D", dir, "--port", "0")
	s.stop()
	startServer(t, dir, "--auth", "trust").expect("", "table t", "5")
	if info, err := os.Stat(profile); err != nil || info.Size() == 0 {
		t.Errorf("no profile: %v", err)
	}
}

func TestServePassword(t *testing.T) {
	clearPasswords(t)
	dir := t.TempDir()
	generated := func() string {
		b, err := os.ReadFile(filepath.Join(dir, passwordFile))
		must(t, err)
		return strings.TrimSpace(string(b))
	}
	s := startServer(t, dir, "--log-level", "debug", "-c", "log_statement=all")
	first := generated()
	for _, role := range superusers() {
		s.expect("user="+role+" password="+first, "show is_superuser", "on")
		s.expect("user="+role, "", "28P01")
	}
	s.expect("password="+first, "create user reader password 'reads'; create table t ()", "")
	if out := s.banner + s.stop(); strings.Contains(out, first) || !strings.Contains(s.banner, filepath.Join(dir, passwordFile)) {
		t.Errorf("output:\n%s", out)
	}

	s = startServer(t, dir)
	s.expect("password="+first, "alter role postgres password 'altered'", "")
	s.stop()
	s = startServer(t, dir)
	s.expect("password=altered", "select 1", "1")
	s.stop()

	t.Setenv("BARGE_PASSWORD", "given")
	s = startServer(t, dir)
	s.expect("password=given", "select 1", "1")
	s.stop()
	clearPasswords(t)
	s = startServer(t, dir)
	s.expect("password=given", "select 1", "1")
	if s.stop(); generated() != "" {
		t.Error("the file holds a password that is not in force")
	}

	must(t, os.Remove(filepath.Join(dir, passwordFile)))
	s = startServer(t, dir)
	s.expect("password="+generated(), "select 1", "1")
	s.expect("password="+first, "", "28P01")
}

func TestServeSettingsFile(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "barge.conf"), []byte("auth = trust\nport = 1\nlog_format = json\nwork_mem = 1MB\nmy.x = file\nssl = on\n"), 0o600))
	s := startServer(t, dir, "-c", "work_mem=2MB", "-c", "log_connections=on")
	verified := "sslmode=verify-full sslrootcert=" + filepath.Join(dir, "server.crt")
	s.expect(verified, "select concat_ws(' ', current_setting('my.x'), current_setting('work_mem'), current_setting('port'))", "file 2MB "+s.port)
	var messages []string
	for line := range strings.Lines(s.stop()) {
		var record struct{ Msg string }
		must(t, json.Unmarshal([]byte(line), &record))
		messages = append(messages, record.Msg)
	}
	if !slices.Contains(messages, "connection authorized") {
		t.Errorf("logged %q", messages)
	}
	startServer(t, t.TempDir(), "--auth", "trust", "--tls-cert", filepath.Join(dir, "server.crt"), "--tls-key", filepath.Join(dir, "server.key")).
		expect(verified, "show ssl", "on")
}

// refused runs the program with a context that has ended, so that a server would stop.
func refused(t *testing.T, want string, args ...string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stderr strings.Builder
	if status := run(ctx, args, nil, io.Discard, &stderr); status == 0 || !strings.Contains(stderr.String(), want) {
		t.Errorf("%q: status %d, want %q in\n%s", args, status, want, &stderr)
	}
}

func TestServeRefusals(t *testing.T) {
	dir, file := filepath.Join(t.TempDir(), "data"), filepath.Join(t.TempDir(), "bad.conf")
	must(t, os.WriteFile(file, []byte("\nwork_mem = much\n"), 0o600))
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	refused(t, "serve needs a data directory", "serve", "--port", "0")
	for want, args := range map[string][]string{
		`auth "md5" is not supported`:              {"--auth", "md5"},
		`unrecognized configuration parameter "x"`: {"-c", "x=1"},
		"-c work_mem requires a value":             {"-c", "work_mem"},
		file + ":2: invalid value":                 {"--config", file},
		"could not read the settings":              {"--config", file + "x"},
		"Choose another port":                      {"--listen", taken.Addr().String()},
		"nowhere to listen":                        {"--listen", ""},
		"go together":                              {"--tls-cert", file},
		"could not load certificate":               {"--tls-cert", file, "--tls-key", file},
		`"log_level": "loud"`:                      {"--log-level", "loud"},
	} {
		refused(t, want, append([]string{"serve", "-D", dir, "--port", "0"}, args...)...)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("a refused command created its directory")
	}
}

// planned returns a server that has its settings and has bound nothing.
func planned(t *testing.T, args string) *server {
	flags, d := pflag.NewFlagSet("", pflag.ContinueOnError), &database{dir: t.TempDir()}
	addSettingFlags(flags)
	flags.StringArrayVarP(&d.settings, "set", "c", nil, "")
	must(t, flags.Parse(strings.Fields(args)))
	config, err := loadServeConfig(flags, d, "")
	must(t, err)
	return &server{database: d, config: config, log: slog.New(slog.DiscardHandler)}
}

func TestWhereToListen(t *testing.T) {
	sockets := fmt.Sprint(defaultSocketDirs)
	for args, want := range map[string]string{
		"":                                      "[127.0.0.1:5432 [::1]:5432] " + sockets,
		"--port 7 --auth trust":                 "[127.0.0.1:7 [::1]:7] " + sockets,
		"--port 0":                              "[127.0.0.1:0 [::1]:0] []",
		"--socket-dir=":                         "[127.0.0.1:5432 [::1]:5432] []",
		"--listen= --socket-dir a":              "[] [a]",
		"--listen 127.0.0.2:7 --listen ::1":     "[127.0.0.2:7 [::1]:5432] []",
		"--listen *":                            "[:5432] " + sockets + " TLS",
		"--listen 192.0.2.1:7":                  "[192.0.2.1:7] [] TLS",
		"--listen :7 --allow-plaintext":         "[:7] [] TLS",
		"--listen :7 --allow-plaintext -cssl=0": "[:7] []",
		"--listen :7 -cssl=off":                 "F0000",
		"--listen host.invalid":                 "22023",
		"--listen 127.0.0.1:65536":              "22023",
		"--auth trust --listen :7":              "22023",
		"--auth trust --listen [::]":            "22023",
		"--auth trust --listen ::1,0.0.0.0":     "22023",
		"-cauth=trust --listen 192.0.2.1":       "22023",
	} {
		s := planned(t, args)
		addresses, err := s.config.addresses()
		var c *certificate
		if err == nil {
			c, err = s.certificate(addresses)
		}
		var texts []string
		for _, a := range addresses {
			texts = append(texts, a.String())
		}
		dirs, _ := s.config.socketDirs(addresses)
		got := fmt.Sprint(texts, dirs)
		if c != nil {
			got += " TLS"
		}
		if err != nil {
			got = string(pgerr.CodeOf(err))
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func TestGeneratedCertificateIsKept(t *testing.T) {
	s := planned(t, "--listen 192.0.2.1")
	addresses, err := s.config.addresses()
	must(t, err)
	leaf := func() *x509.Certificate {
		c, err := s.certificate(addresses)
		must(t, err)
		must(t, c.prepare(s.log))
		return c.current.Load().Leaf
	}
	first := leaf()
	must(t, first.VerifyHostname("192.0.2.1"))
	if !first.Equal(leaf()) {
		t.Error("a second start made another certificate")
	}
}
