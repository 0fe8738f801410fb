package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var committed = time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)

func fakeBuild(t target, version string) (contents, error) {
	return contents{[]file{{"barge", []byte(t.os + " " + version), true}}, committed}, nil
}

func describe(name string, info fs.FileInfo, r io.Reader) string {
	return fmt.Sprintf("%s %v %v %s", name, info.Mode(), info.ModTime().Equal(committed), must(io.ReadAll(r)))
}

func listTarGz(data []byte) (list []string) {
	r := tar.NewReader(must(gzip.NewReader(bytes.NewReader(data))))
	for {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return list
		}
		list = append(list, describe(must(h, err).Name, h.FileInfo(), r))
	}
}

func listZip(data []byte) (list []string) {
	for _, f := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		list = append(list, describe(f.Name, f.FileInfo(), must(f.Open())))
	}
	return list
}

func TestArchives(t *testing.T) {
	write := func(mode fs.FileMode, modified time.Time, names ...string) (read func(string) []byte) {
		checkout := fstest.MapFS{}
		for _, name := range []string{"LICENSE", "docs/a.md", "docs/.a.md.swp", "docs/.cache/b", "go.mod"} {
			checkout[name] = &fstest.MapFile{Data: []byte("text"), Mode: mode, ModTime: modified}
		}
		dir, r := t.TempDir(), release{"v1.2.3", must(collect(checkout, names)), fakeBuild}
		if err := r.write(dir, must(parseTargets("linux/arm64,windows/amd64,linux/arm64"))); err != nil {
			t.Fatal(err)
		}
		return func(name string) []byte { return must(os.ReadFile(filepath.Join(dir, name))) }
	}
	read := write(0o600, time.Now(), "docs", "LICENSE")
	var sums string
	for _, c := range []struct {
		top, suffix, os string
		list            func([]byte) []string
	}{{"barge_1.2.3_linux_arm64", ".tar.gz", "linux", listTarGz}, {"barge_1.2.3_windows_amd64", ".zip", "windows", listZip}} {
		data := read(c.top + c.suffix)
		want := []string{c.top + "/LICENSE -rw-r--r-- true text", c.top + "/barge -rwxr-xr-x true " + c.os + " v1.2.3", c.top + "/docs/a.md -rw-r--r-- true text"}
		if got := c.list(data); !slices.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(data), c.top+c.suffix)
	}
	if got := string(read(checksumsFile)); got != sums {
		t.Errorf("the checksums are\n%swant\n%s", got, sums)
	}
	if again := write(0o777, time.Time{}, "LICENSE", "docs"); string(again(checksumsFile)) != sums {
		t.Error("the archives depend on the order, the permissions or the times of the files")
	}
}

func TestFailureLeavesNothing(t *testing.T) {
	if _, err := parseTargets("linux/amd64,plan9/amd64"); err == nil {
		t.Error("an unknown target was accepted")
	}
	notWindows := func(t target, version string) (contents, error) {
		if t.os == "windows" {
			return contents{}, errors.New("does not compile")
		}
		return fakeBuild(t, version)
	}
	for _, r := range []release{{"v1", nil, notWindows}, {"../v1", nil, fakeBuild}, {"v1 -X a=b", nil, fakeBuild}} {
		dir := t.TempDir()
		if err := r.write(dir, must(parseTargets("linux/amd64,windows/amd64"))); err == nil || len(must(os.ReadDir(dir))) > 0 {
			t.Errorf("%s: got %v, and the files %v", r.version, err, must(os.ReadDir(dir)))
		}
	}
}

func TestLicences(t *testing.T) {
	root := fstest.MapFS{"LICENSE": {}, "NOTICE.txt": {}, "license.go": {}, "copyright/c.txt": {}, "a/COPYING": {}, "a/b/b.go": {}, "a/c/c.go": {}, "unused/LICENSE": {}}
	var got []string
	for _, f := range (contents{files: must(licences(map[string]module{"x.org/m": {root, []string{"a/b", "a/c"}}}))}).sorted() {
		got = append(got, f.name)
	}
	if want := []string{"licenses/x.org/m/LICENSE", "licenses/x.org/m/NOTICE.txt", "licenses/x.org/m/a/COPYING"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := licences(map[string]module{"x.org/bare": {fstest.MapFS{"a.go": {}}, []string{"."}}}); err == nil {
		t.Error("a module without a licence was accepted")
	}
}

func TestShippedFilesExist(t *testing.T) {
	if _, err := collect(os.DirFS("../.."), shipped); err != nil {
		t.Error(err)
	}
}
