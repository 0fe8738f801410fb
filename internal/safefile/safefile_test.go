//go:build unix

package safefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, path, text string) *File {
	t.Helper()
	f, err := Create(path, 0o644)
	must(t, err)
	_, err = io.WriteString(f, text)
	must(t, err)
	return f
}

func TestOnlyAKeptFileIsSeen(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(os.WriteFile("file", []byte("old"), 0o600), os.Chmod("file", 0o660), os.Mkdir("links", 0o755), os.Symlink("../file", "links/link")))
	expect := func(want string) {
		t.Helper()
		got, err := os.ReadFile("file")
		must(t, err)
		if names, _ := filepath.Glob("*"); string(got) != want || len(names) != 2 {
			t.Errorf("got %q among %q, want %q", got, names, want)
		}
	}
	old := "old"
	for _, path := range []string{"file", "links/link"} {
		f := start(t, path, "abandoned")
		f.Discard()
		if f.Keep() == nil {
			t.Error("a discarded file was kept")
		}
		expect(old)
		f = start(t, path, path)
		must(t, f.Keep())
		f.Discard()
		old = path
		expect(old)
	}
	start(t, "new", "abandoned").Discard()
	expect(old)
	if info, err := os.Lstat("file"); err != nil || info.Mode() != 0o660 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestDescriptorsAreWrittenInPlace(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "open"))
	must(t, err)
	defer file.Close()
	f := start(t, fmt.Sprint("/dev/fd/", file.Fd()), "text")
	must(t, f.Keep())
	got := make([]byte, 4)
	if _, err := file.ReadAt(got, 0); err != nil || string(got) != "text" || f.InPlace() == nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestErrorsNameTheUsersFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "file")
	if _, err := Create(path, 0o644); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path+":") {
		t.Errorf("got %v", err)
	}
}

func TestReplacedFileKeepsItsOwner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte("old"), 0o640))
	if os.Chown(path, 1234, 5678) != nil {
		t.Skip("files cannot be given away")
	}
	must(t, start(t, path, "new").Keep())
	info, err := os.Stat(path)
	must(t, err)
	if s := info.Sys().(*syscall.Stat_t); s.Uid != 1234 || s.Gid != 5678 || info.Mode() != 0o640 {
		t.Errorf("got %d:%d %v", s.Uid, s.Gid, info.Mode())
	}
}

func TestAnothersFileIsOverwrittenAtTheEnd(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("old and long"), 0o644))
	before, err := os.Stat("file")
	must(t, err)
	f := start(t, "file", "new")
	f.foreign = true
	must(t, f.Keep())
	after, err := os.Stat("file")
	must(t, err)
	got, err := os.ReadFile("file")
	if names, _ := filepath.Glob("*"); err != nil || string(got) != "new" || !os.SameFile(before, after) || len(names) != 1 {
		t.Errorf("got %q among %q, %v", got, names, err)
	}
}
