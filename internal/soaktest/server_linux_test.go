package soaktest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/session"
)

// serverEnv makes the test binary a server. Its arguments are then a directory and settings.
const serverEnv = "BARGE_SOAKTEST_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(serverEnv) == "" {
		os.Exit(m.Run())
	}
	if err := serve(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "level=ERROR", err)
		os.Exit(1)
	}
}

// serve prints a line before it opens dir and its address after, and then answers each line of
// its input with one line. It ends with that input, so it cannot outlive the test.
func serve(dir string, settings []string) error {
	options := []barge.Option{barge.WithLogger(slog.New(slog.NewTextHandler(os.Stderr, nil)))}
	var parsed []session.Setting
	for _, s := range settings {
		name, value, _ := strings.Cut(s, "=")
		options, parsed = append(options, barge.WithSetting(name, value)), append(parsed, session.Setting{Name: name, Value: value})
	}
	mem.TuneGC(must(session.NewConfig(parsed...)).MemoryLimit())
	fmt.Println("opening")
	db, err := barge.Open(dir, options...)
	if err != nil {
		return err
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return errors.Join(err, db.Close())
	}
	served := make(chan error, 1)
	go func() { served <- db.Serve(l, barge.WithTrust()) }()
	fmt.Println(l.Addr())
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		switch request, argument, _ := strings.Cut(in.Text(), " "); request {
		case "runtime":
			live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
			metrics.Read(live)
			fmt.Println(live[0].Value.Uint64(), runtime.NumGoroutine())
		case "profile":
			fmt.Println(outcome(writeHeapProfile(argument)))
		}
	}
	return errors.Join(db.Close(), <-served)
}

func outcome(err error) string {
	if err == nil {
		return "ok"
	}
	return fmt.Sprintf("%q", err)
}

func writeHeapProfile(name string) error {
	f, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(pprof.WriteHeapProfile(f), f.Close())
}

// A server is a child process.
type server struct {
	t            *testing.T
	dir, address string
	// listened says whether it has got as far as that. It is known after awaitReady or kill.
	listened bool
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Scanner
	wait     func() error
}

// launch returns when the server is about to open its directory. Any warning or error that
// it logs fails the test.
func launch(t *testing.T, dir string, settings ...string) *server {
	t.Helper()
	s := &server{t: t, dir: dir}
	s.cmd = exec.Command(must(os.Executable()), append([]string{dir}, settings...)...)
	s.cmd.Env = append(os.Environ(), serverEnv+"=1")
	s.requests, s.answers = must(s.cmd.StdinPipe()), bufio.NewScanner(must(s.cmd.StdoutPipe()))
	log := bufio.NewScanner(must(s.cmd.StderrPipe()))
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var logging sync.WaitGroup
	logging.Go(func() {
		for log.Scan() {
			if !strings.Contains(log.Text(), "level=INFO") {
				t.Errorf("server: %s", log.Text())
			}
		}
	})
	s.wait = sync.OnceValue(func() error {
		logging.Wait()
		return s.cmd.Wait()
	})
	t.Cleanup(func() {
		_ = s.cmd.Process.Kill() // It has ended, unless the test has failed.
		_ = s.wait()
	})
	s.answers.Scan()
	return s
}

func (s *server) awaitReady() {
	s.t.Helper()
	if s.listened = s.answers.Scan(); !s.listened {
		s.t.Fatalf("the server did not start: %v", s.wait())
	}
	s.address = s.answers.Text()
}

// kill fails the test if anything but its own SIGKILL has ended the server.
func (s *server) kill() {
	s.t.Helper()
	sent := s.cmd.Process.Kill()
	s.listened = s.listened || s.answers.Scan()
	if err := s.wait(); s.cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
		s.t.Errorf("the server ended by itself: %v", errors.Join(sent, err))
	}
}

func (s *server) stop() error { return errors.Join(s.requests.Close(), s.wait()) }

func (s *server) ask(request string) (string, error) {
	if _, err := fmt.Fprintln(s.requests, request); err != nil {
		return "", err
	}
	if !s.answers.Scan() {
		return "", errors.New("the server has ended")
	}
	return s.answers.Text(), nil
}

// do makes a request that has an outcome.
func (s *server) do(request string) error {
	answer, err := s.ask(request)
	if err == nil && answer != "ok" {
		err = fmt.Errorf("%s: %s", request, answer)
	}
	return err
}

func (s *server) connect(ctx context.Context, database string) (*pgx.Conn, error) {
	config, err := pgx.ParseConfig("postgres://postgres@" + s.address + "/" + database + "?sslmode=disable")
	if err != nil {
		return nil, err
	}
	config.OnNotification = func(*pgconn.PgConn, *pgconn.Notification) { notified.Add(1) }
	return pgx.ConnectConfig(ctx, config)
}

// check needs the server to have ended.
func check(t *testing.T, dir string) {
	t.Helper()
	if err := barge.Check(t.Context(), dir); err != nil {
		t.Errorf("check: %v", err)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
