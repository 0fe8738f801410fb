//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"math"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/barge/barge/pgerr"
)

// socketDir is shorter than t.TempDir, which may not fit in a socket's address.
func socketDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "barge")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func expectEmpty(t *testing.T, dir string) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("left behind: %v, %v", entries, err)
	}
}

func TestServeOnSockets(t *testing.T) {
	clearPasswords(t)
	dir, first, second := t.TempDir(), socketDir(t), socketDir(t)
	must(t, os.Chmod(dir, 0o755))
	s := startServer(t, dir, "--socket-dir", first, "--socket-dir", second, "--socket-dir", first+"/.", "-c", "ssl=on")
	me := superusers()[0]
	s.expect("host="+first+" user="+me, "select system_user", "peer:"+me)
	s.expect("host="+second+" user="+me, "create table t (a int); insert into t values (1); checkpoint", "")
	s.expect("host="+second+" user=other", "", "28P01")
	if !strings.Contains(s.banner, "psql -h "+first+" -p "+s.port+" -d postgres\n") {
		t.Errorf("banner:\n%s", s.banner)
	}
	refused(t, "another server has it", "serve", "-D", t.TempDir(), "--listen", "", "--port", s.port, "--socket-dir", second)
	s.expect("host="+second+" user="+me, "table t", "1")
	s.stop()
	expectEmpty(t, first)
	expectEmpty(t, second)
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestSocketsOfOtherServers(t *testing.T) {
	alive, dead := fmt.Sprintln(os.Getppid()), fmt.Sprintln(math.MaxInt32)
	for _, test := range []struct {
		name, lock      string
		listening, wins bool
	}{
		{"socket without a lock or a server", "", false, true},
		{"killed Barge whose process id is reused", alive + lockTrailer, false, true},
		{"killed PostgreSQL", dead, false, true},
		{"starting PostgreSQL", alive, false, false},
		{"PostgreSQL in another container", dead, true, false},
		{"proxy without a lock", "", true, false},
	} {
		dir := socketDir(t)
		path := filepath.Join(dir, ".s.PGSQL.7")
		other, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
		must(t, err)
		t.Cleanup(func() { other.Close() })
		if other.SetUnlinkOnClose(false); !test.listening {
			must(t, other.Close())
		}
		if test.lock != "" {
			must(t, os.WriteFile(path+lockSuffix, []byte(test.lock), 0o600))
		}
		l, err := listenUnix(dir, 7, "data")
		if test.wins {
			must(t, err)
			must(t, l.Close())
			expectEmpty(t, dir)
			continue
		}
		lock, _ := os.ReadFile(path + lockSuffix)
		if pgerr.CodeOf(err) != pgerr.LockFileExists || string(lock) != test.lock || answers(path) != test.listening {
			t.Errorf("%s: %v, with lock %q", test.name, err, lock)
		}
	}
}

func TestOtherFilesAreNotReplacedBySockets(t *testing.T) {
	dir := socketDir(t)
	file := filepath.Join(dir, ".s.PGSQL.7")
	must(t, os.WriteFile(file, []byte("kept"), 0o600))
	must(t, os.Symlink(file, filepath.Join(dir, ".s.PGSQL.8"+lockSuffix)))
	for _, port := range []int{7, 8} {
		if _, err := listenUnix(dir, port, "data"); err == nil {
			t.Errorf("listening on %d", port)
		}
	}
	if b, err := os.ReadFile(file); string(b) != "kept" {
		t.Errorf("the file holds %q: %v", b, err)
	}
}

func TestUnusableDefaultSocketDirIsSkipped(t *testing.T) {
	dir := socketDir(t)
	usable, unusable := filepath.Join(dir, "new"), filepath.Join(dir, "no", "parent")
	defer func(dirs []string) { defaultSocketDirs = dirs }(defaultSocketDirs)
	defaultSocketDirs = []string{unusable, usable}
	s := planned(t, "--listen=")
	defer s.closeListeners()
	must(t, s.listen(nil))
	if got, want := s.socketCommand(), "psql -h "+usable+" -d postgres"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if err := planned(t, "--listen= --socket-dir "+unusable).listen(nil); err == nil {
		t.Error("a directory that was asked for was skipped")
	}
}
