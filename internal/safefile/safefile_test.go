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
