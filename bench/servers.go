package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// missingError says that a peer is not installed.
type missingError struct{ what string }

func (e *missingError) Error() string {
	return "Skipping " + e.what + ". To get the peers:\n" +
		"  micromamba create -y -p DIR -c conda-forge postgresql=18 duckdb-cli\n" +
		"  go run ./bench -peers DIR/bin"
}

// unlessMissing reports a missing peer, and returns any other error.
func unlessMissing(err error) error {
	if missing, ok := errors.AsType[*missingError](err); ok {
		fmt.Fprintln(os.Stderr, missing)
		return nil
	}
	return err
}

func findProgram(name string, o options) (string, error) {
	if o.peers != "" {
		if found, err := exec.LookPath(filepath.Join(o.peers, name)); err == nil {
			return filepath.Abs(found)
		}
	}
	return exec.LookPath(name)
}

// server is Barge or PostgreSQL, in a process of its own.
type server struct {
	cmd        *exec.Cmd
	log        bytes.Buffer
	exited     chan error
	conn       *pgconn.PgConn
	name, port string
	backend    int
	// startup is the time from having no directory to having a connection.
	startup time.Duration
}

// password is for the servers that ask for one.
var password = rand.Text()

// build compiles one of the module's programs into dir, unless it is there.
func build(ctx context.Context, dir, pkg, linkerFlags string) (string, error) {
	program := filepath.Join(dir, path.Base(pkg)+linkerFlags+".exe")
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	if out, err := exec.CommandContext(ctx, "go", "build", "-ldflags", linkerFlags, "-o", program, "github.com/barge/barge/"+pkg).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return program, nil
}

func startBarge(ctx context.Context, dir string, o options, flags ...string) (*server, error) {
	program, err := build(ctx, filepath.Dir(dir), "cmd/barge", "")
	if err != nil {
		return nil, err
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	args := append([]string{"serve", "-D", dir, "--listen", "127.0.0.1:" + port, "--auth", "trust"}, flags...)
	if o.profile != "" {
		args = append(args, "--cpuprofile", o.profile)
	}
	s := &server{cmd: exec.Command(program, args...), name: "Barge"}
	s.cmd.Env = append(os.Environ(), "BARGE_PASSWORD="+password)
	if err := s.start(ctx, port, time.Now()); err != nil {
		return nil, err
	}
	s.backend = s.cmd.Process.Pid
	return s, nil
}

var tuning = []string{
	"shared_buffers=4GB", "work_mem=256MB", "maintenance_work_mem=1GB", "wal_level=minimal", "max_wal_senders=0",
	"max_wal_size=16GB", "wal_buffers=64MB", "default_toast_compression=lz4", "jit=off",
}

func startPostgres(ctx context.Context, dir string, o options) (*server, error) {
	program, err := findProgram("postgres", o)
	if err != nil {
		return nil, &missingError{"PostgreSQL, which was not found"}
	}
	version, err := exec.CommandContext(ctx, program, "--version").Output()
	if err != nil || !strings.Contains(string(version), "(PostgreSQL) 18") {
		return nil, &missingError{program + ", which is not PostgreSQL 18"}
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	args := []string{"-D", dir, "-p", port, "-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "timezone=UTC"}
	for _, setting := range tuning {
		args = append(args, "-c", setting)
	}
	s := &server{cmd: exec.Command(program, args...)}
	initdb := exec.CommandContext(ctx, filepath.Join(filepath.Dir(program), "initdb"), "-D", dir, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	if err := dropPrivileges(dir, initdb, s.cmd); err != nil {
		return nil, err
	}
	began := time.Now()
	if out, err := initdb.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w\n%s", err, out)
	}
	if err := s.start(ctx, port, began); err != nil {
		return nil, err
	}
	s.name, s.backend = "PostgreSQL "+s.conn.ParameterStatus("server_version"), int(s.conn.PID())
	return s, nil
}

func freePort() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer l.Close()
	_, port, err := net.SplitHostPort(l.Addr().String())
	return port, err
}

// start runs the server and waits until it takes a connection.
func (s *server) start(ctx context.Context, port string, began time.Time) error {
	s.port = port
	s.cmd.Stdout, s.cmd.Stderr, s.exited = &s.log, &s.log, make(chan error, 1)
	if err := s.cmd.Start(); err != nil {
		return err
	}
	go func() { s.exited <- s.cmd.Wait() }()
	deadline := time.After(time.Minute)
	for {
		var err error
		if s.conn, err = pgconn.Connect(ctx, s.address()); err == nil {
			s.startup = time.Since(began)
			return nil
		}
		select {
		case exit := <-s.exited:
			return fmt.Errorf("the server ended: %w\n%s", errors.Join(exit, err), &s.log)
		case <-ctx.Done():
			return errors.Join(ctx.Err(), s.stop())
		case <-deadline:
			return errors.Join(err, s.stop())
		case <-time.After(time.Millisecond):
		}
	}
}

func (s *server) address() string {
	return "host=127.0.0.1 user=postgres dbname=postgres sslmode=disable password=" + password + " port=" + s.port
}

func (s *server) version() string { return s.name }
func (s *server) pid() int        { return s.backend }

func (s *server) sizeQuery(table string) string {
	return "SELECT pg_total_relation_size('" + table + "')"
}

func (s *server) query(ctx context.Context, sql string) ([]string, error) {
	results, err := s.conn.Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 || len(results[len(results)-1].Rows) == 0 {
		return nil, err
	}
	var row []string
	for _, value := range results[len(results)-1].Rows[0] {
		row = append(row, string(value))
	}
	return row, nil
}

func (s *server) stop() error {
	if s.conn != nil {
		_ = s.conn.Close(context.Background())
	}
	// Windows has no such signal.
	killed := s.cmd.Process.Signal(os.Interrupt) != nil && s.cmd.Process.Kill() == nil
	if err := <-s.exited; err != nil && !killed {
		return fmt.Errorf("stopping the server: %w\n%s", err, &s.log)
	}
	return nil
}
