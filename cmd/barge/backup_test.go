package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/barge/barge"
	"github.com/barge/barge/internal/access/host"
)

// backUp runs barge backup, and expects an exit status and some of the output.
func backUp(t *testing.T, status int, want string, args ...string) {
	t.Helper()
	var out strings.Builder
	if got := run(t.Context(), append([]string{"backup"}, args...), nil, &out, &out); got != status || !strings.Contains(out.String(), want) {
		t.Errorf("%q: status %d, want %d and %q in\n%s", args, got, status, want, &out)
	}
}

func TestBackupOfAServer(t *testing.T) {
	clearPasswords(t)
	t.Setenv("PGPASSWORD", "")
	root := t.TempDir()
	dir, found, named := filepath.Join(root, "data"), filepath.Join(root, "new", "found"), t.TempDir()
	must(t, os.Mkdir(dir, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, host.SettingsFile), []byte("my.x = 5\n"), 0o600))
	s := startServer(t, dir)
	stored, err := os.ReadFile(filepath.Join(dir, passwordFile))
	must(t, err)
	password := "password=" + strings.TrimSpace(string(stored))
	s.expect(password, "create database other", "")
	s.expect(password+" dbname=other", "create table t as select 7; create user reader password 'reads'", "")

	url := "host=127.0.0.1 dbname=postgres port=" + s.port
	backUp(t, 1, "42501", "--url", url+" user=reader password=reads", named)
	backUp(t, 0, "Backed up ", "--url", url+" user=postgres "+password, named, "--no-check")
	backUp(t, 0, "Backed up ", "-D", dir, found)
	backUp(t, 1, "is not empty", "-D", dir, found)
	backUp(t, 1, "inside the data directory", "-D", dir, filepath.Join(dir, "copy"))
	s.stop()

	for _, copied := range []string{found, named} {
		must(t, filepath.Walk(copied, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			return err
		}))
		s = startServer(t, copied)
		s.expect(password+" dbname=other", "select t::text || current_setting('my.x') from t", "(7)5")
		s.stop()
	}
}

func TestBackupOfADirectory(t *testing.T) {
	root := t.TempDir()
	dir, first, second := filepath.Join(root, "data"), filepath.Join(root, "first"), filepath.Join(root, "second")
	backUp(t, 3, "does not exist", "-D", dir, first)
	backUp(t, 2, "name a directory", "-D", dir)
	backUp(t, 2, "say what to back up", first)
	check(t, nil, "SELECT 1\n", "", "sql", "-D", dir, "-c", "create table t as select 7 as n")

	// What a killed server has left must not lead to whoever has its port now.
	must(t, os.WriteFile(filepath.Join(dir, host.AddressFile), []byte("host="+root), 0o600))
	db, err := barge.Open(dir)
	must(t, err)
	backUp(t, 3, "No barge serve is running there", "-D", dir, first)
	must(t, db.Backup(t.Context(), first))
	must(t, db.Close())
	if err := db.Backup(t.Context(), second); err == nil {
		t.Error("a closed database was backed up")
	}

	var both sync.WaitGroup
	for _, to := range []string{second, filepath.Join(root, "third")} {
		both.Go(func() { backUp(t, 0, "Backed up ", "-D", first, "-o", to) })
	}
	both.Wait()
	check(t, nil, "n\n7\n", "", "sql", "-D", second, "--csv", "-c", "table t")
}
