package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// screen is the user's side of a pseudo-terminal on which the shell runs.
type screen struct {
	t      *testing.T
	pty    *os.File
	cmd    *exec.Cmd
	unseen string
}

const asProgram = "BARGE_TEST_AS_PROGRAM"

func startShell(t *testing.T, history string) *screen {
	pty, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { pty.Close() })
	raw, err := pty.SyscallConn()
	must(t, err)
	var number uint32
	must(t, raw.Control(func(fd uintptr) {
		must(t, unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0))
		must(t, unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 200}))
		number, err = unix.IoctlGetUint32(int(fd), unix.TIOCGPTN)
	}))
	must(t, err)
	tty, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	must(t, err)
	defer tty.Close()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestTerminal$")
	cmd.Env = append(os.Environ(), asProgram+"=1", "TERM=xterm", "NO_COLOR=", "BARGE_HISTORY="+history, "VISUAL=sed -i s/before/after/")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t, cmd.Start())
	s := &screen{t: t, pty: pty, cmd: cmd}
	s.press("", ready)
	return s
}

// The prompts follow the request to mark pastes, which tells them from redrawing.
const (
	newPrompt = "\x1b[?2004h"
	ready     = newPrompt + "postgres=# "
)

// press types keys, and waits for texts to appear in order.
func (s *screen) press(keys string, texts ...string) {
	s.t.Helper()
	_, err := s.pty.WriteString(keys)
	must(s.t, err)
	must(s.t, s.pty.SetReadDeadline(time.Now().Add(30*time.Second)))
	for _, text := range texts {
		for buf := make([]byte, 4096); !strings.Contains(s.unseen, text); {
			n, err := s.pty.Read(buf)
			if s.unseen += string(buf[:n]); err != nil {
				s.t.Fatalf("after %q, want %q in %q: %v", keys, text, s.unseen, err)
			}
		}
		_, s.unseen, _ = strings.Cut(s.unseen, text)
	}
}

func TestTerminal(t *testing.T) {
	if os.Getenv(asProgram) != "" {
		os.Args = []string{"barge", "sql"}
		main()
	}
	const up, left, home, ctrlC, ctrlD = "\x1b[A", "\x1b[D", "\x01", "\x03", "\x04"
	history := filepath.Join(t.TempDir(), "history")
	must(t, os.WriteFile(history, nil, 0o644))
	s := startShell(t, history)

	// Editing, and the prompts.
	s.press("elect 4 * 1;"+left+"x\x7f1"+home+"s\r", " 44\r\n", ready)
	s.press("begin;\r", newPrompt+"postgres=*# ")
	s.press("select (\r'a\rb'\r)\r", "postgres(*# ", "postgres'*# ", "postgres(*# ", newPrompt+"postgres-*# ")
	s.press("+ 1;\r", "LINE 2: 'a\r\n        ^\r\n", newPrompt+"postgres=!# ")
	s.press("rollback;\r", ready)
	s.press("select null as a, '' as b;\r", " \x1b[2mNULL\x1b[22m | \r\n", ready)
	s.press("select 'before' as a \\e\r", "'after'", newPrompt+"postgres-# ")
	s.press(";\r", " after\r\n", ready)

	// Completion sees what an open transaction has made.
	s.press(`begin; create schema sales; create table sales."Big Orders" (customer text, "Total" int);`+"\r", "CREATE TABLE", newPrompt)
	s.press("ins\t into sal\tb\t (cus\t, tot\t) VAL\t ('ada', 5);\r", "INSERT 0 1", newPrompt)
	s.press(` from sales."Big Orders" o;`+home+"select octet_l\t(o.c\t) * o.\"T\t\r", " 15\r\n", newPrompt)
	s.press("commit; \\tim\t of\t\r", "COMMIT", "Timing is off.", ready)

	// A pasted tab is a tab, in a statement and in the data of COPY.
	s.press("\x1b[200~copy\tsales.\"Big Orders\" from stdin;\r\nbob\t7\r\n\\.\r\x1b[201~", "COPY 1", ready)

	// Ctrl-C clears a statement, or cancels it and keeps the session.
	s.press("create temp table kept as select 6 * 7;\r", "SELECT 1", ready)
	s.press("drop table kept\r", newPrompt+"postgres-# ")
	s.press("cascade", "cascade")
	s.press(ctrlC, ready)
	s.press("do $$ begin raise notice 'asleep'; perform pg_sleep(1000); end $$; drop table kept;\r", "NOTICE:  asleep")
	s.press(ctrlC, "57014", ready)
	s.press("table kept;\r", " 42\r\n", ready)

	s.press("select pg_terminate_backend(pg_backend_pid()), pg_sleep(1000);\r", "57P01", "Connected again", ready)

	s.press("create role ada login password\r'hunter2';\r", "CREATE ROLE", ready)
	s.press("\\password ada\r", "Enter new password")
	s.press("hunter2\n", "again")
	s.press("hunter2\n", "ALTER ROLE", ready)
	s.press("\\c - ada\r", `as user "ada"`, newPrompt+"postgres=> ")
	s.press("\\c - postgres\r", ready)
	s.press("select 100 -- a comment\r+ 23;\r", " 123\r\n", ready)
	s.press(ctrlD)
	must(t, s.cmd.Wait())

	kept, err := os.ReadFile(history)
	must(t, err)
	if info, _ := os.Stat(history); info.Mode().Perm() != 0o600 || strings.Contains(string(kept), "hunter2") || strings.Contains(string(kept), "bob") {
		t.Errorf("the history has mode %v, and holds:\n%s", info.Mode(), kept)
	}
	s = startShell(t, history)
	s.press(up+"\r", " 123\r\n", ready)
	s.press("\x124 * \r", " 44\r\n", ready)
	s.press("exit\r")
	must(t, s.cmd.Wait())
}
