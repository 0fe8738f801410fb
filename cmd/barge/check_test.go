package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/barge/barge"
)

// contents returns every entry of a directory, with the bytes of those that are files.
func contents(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		all[path] = string(data)
		return nil
	}))
	return all
}

// checkDirectory runs barge check, which must change nothing and leave nothing behind.
func checkDirectory(t *testing.T, dir string, status int, want ...string) {
	t.Helper()
	scratch, before := t.TempDir(), contents(t, dir)
	t.Setenv("TMPDIR", scratch)
	var out strings.Builder
	if got := run(t.Context(), []string{"check", "-D", dir}, nil, &out, &out); got != status {
		t.Errorf("status %d, want %d:\n%s", got, status, &out)
	}
	for _, text := range want {
		if !strings.Contains(out.String(), text) {
			t.Errorf("%q is not in\n%s", text, &out)
		}
	}
	if !maps.Equal(before, contents(t, dir)) || len(contents(t, scratch)) != 1 {
		t.Error("the check has changed the directory, or left files behind")
	}
}

func TestCheck(t *testing.T) {
	root := t.TempDir()
	dir, killed := filepath.Join(root, "data"), filepath.Join(root, "killed")
	checkDirectory(t, dir, 3, "does not exist")
	if _, err := os.Stat(dir); err == nil {
		t.Error("the check has made a directory")
	}
	checkDirectory(t, root, 3, "not a Barge data directory")

	db, err := barge.Open(dir)
	must(t, err)
	defer db.Close()
	conn, err := db.Connect(t.Context())
	must(t, err)
	_, err = conn.Exec(t.Context(), `create table t (a text); create index i on t (lower(a)); insert into t values ('NEEDLE')`)
	must(t, err)
	var out strings.Builder
	if status := run(t.Context(), []string{"check", "-D", dir}, nil, &out, &out); status != 3 || !strings.Contains(out.String(), "in use") {
		t.Errorf("a directory in use gave status %d:\n%s", status, &out)
	}
	must(t, os.CopyFS(killed, os.DirFS(dir)))
	must(t, db.Close())
	checkDirectory(t, dir, 0, "No damage")

	must(t, os.Remove(filepath.Join(killed, "barge.lock")))
	for path := range contents(t, killed) {
		must(t, os.Chmod(path, 0o500))
		defer func() { must(t, os.Chmod(path, 0o700)) }()
	}
	checkDirectory(t, killed, 0, "No damage")

	for path, data := range contents(t, filepath.Join(dir, "data")) {
		must(t, damage(path, data, "needle"))
	}
	checkDirectory(t, dir, 1, `index "public.i" on table "public.t" in database "postgres" is damaged: invalid page 0 in file`, "REINDEX", "XX001")
	must(t, os.WriteFile(filepath.Join(dir, "barge.format"), []byte("BARGEDB\n\x63\x00\x00\x00"), 0o600))
	checkDirectory(t, dir, 3, "unknown format")
}

// damage changes a file if it holds a text.
func damage(path, data, text string) error {
	if !strings.Contains(data, text) {
		return nil
	}
	return os.WriteFile(path, []byte(strings.Replace(data, text, strings.ToUpper(text), 1)), 0o600)
}
