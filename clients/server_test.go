package clients

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// patience bounds every wait. It is for hangs, and far above what anything takes.
const patience = 5 * time.Minute

// A server is Barge or PostgreSQL, as a superuser reaches it over TCP.
type server struct {
	name                       string
	host, port, user, password string
}

var (
	// scratch is a directory that lasts as long as the tests.
	scratch string
	// stopBarge ends the shared server, and says whether it left cleanly.
	stopBarge = func() error { return nil }
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "barge-clients"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	if err := errors.Join(stopBarge(), os.RemoveAll(scratch)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// bargeServer returns the one Barge that all tests share. Clients log in to it by SCRAM.
func bargeServer(t *testing.T) server {
	t.Helper()
	s, err := startBarge()
	check(t, err)
	return s
}

// postgresServer returns the server that BARGE_ORACLE names. Others may be using it, so
// a role that a test makes needs a name from uniqueName.
func postgresServer(t *testing.T) server {
	t.Helper()
	s, err := findPostgres()
	check(t, err)
	return s
}

// bargeProgram returns the path of the barge program.
var bargeProgram = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("BARGE_BIN"); path != "" {
		return filepath.Abs(path)
	}
	path := filepath.Join(scratch, "barge")
	if out, err := exec.Command("go", "build", "-C", "..", "-o", path, "./cmd/barge").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building barge: %w\n%s", err, out)
	}
	return path, nil
})

var startBarge = sync.OnceValues(func() (server, error) {
	program, err := bargeProgram()
	if err != nil {
		return server{}, err
	}
	log, err := os.Create(filepath.Join(scratch, "log"))
	if err != nil {
		return server{}, err
	}
	defer log.Close()
	ctx, stop := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, program, "serve", "-D", filepath.Join(scratch, "data"), "--listen", "127.0.0.1:0")
	password := rand.Text()
	cmd.Env = append(os.Environ(), "BARGE_PASSWORD="+password)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = patience
	cmd.Stderr = log
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		return server{}, err
	}
	stopBarge = func() error {
		stop()
		if err := cmd.Wait(); !errors.Is(err, context.Canceled) {
			text, _ := os.ReadFile(log.Name())
			return fmt.Errorf("barge serve did not stop cleanly: %w\n%s", err, text)
		}
		return nil
	}
	defer time.AfterFunc(patience, stop).Stop()
	address := regexp.MustCompile(`127\.0\.0\.1:(\d+)`)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if m := address.FindStringSubmatch(lines.Text()); m != nil {
			return server{name: "Barge", host: "127.0.0.1", port: m[1], user: "postgres", password: password}, nil
		}
	}
	return server{}, errors.New("barge serve printed no address")
})

var findPostgres = sync.OnceValues(func() (server, error) {
	conninfo := os.Getenv("BARGE_ORACLE")
	if conninfo == "" {
		return server{}, errors.New("BARGE_ORACLE does not name a PostgreSQL server")
	}
	c, err := pgconn.ParseConfig(conninfo)
	if err != nil {
		return server{}, err
	}
	s := server{name: "PostgreSQL", host: c.Host, port: strconv.Itoa(int(c.Port)), user: c.User, password: c.Password}
	if network, socket := pgconn.NetworkAddress(c.Host, c.Port); network == "unix" {
		// JDBC speaks only TCP.
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return server{}, err
		}
		go relay(l, socket)
		s.host, s.port, err = net.SplitHostPort(l.Addr().String())
		return s, err
	}
	return s, nil
})

// relay joins each connection that l accepts to the Unix socket.
func relay(l net.Listener, socket string) {
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // Either end learns of a failure from the close.
		to.Close()
	}
	for {
		client, err := l.Accept()
		if err != nil {
			return
		}
		backend, err := net.Dial("unix", socket)
		if err != nil {
			client.Close()
			continue
		}
		go pass(client, backend)
		go pass(backend, client)
	}
}
