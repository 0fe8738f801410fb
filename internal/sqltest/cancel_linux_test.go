package sqltest

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

func TestCopyWaitsForTheOtherEndOfAPipe(t *testing.T) {
	t.Parallel()
	db, path := config{method: "hybrid"}.start(t, vfs.NewMem()), filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	reader, writer := db.connect(t), db.connect(t)
	reader.must("CREATE TABLE t (a int)")
	load, export := "COPY t FROM '"+path+"'", "COPY (SELECT generate_series(1, 3)) TO '"+path+"'"
	reader.expectError(briefly+load, "57014")
	reader.expectError(briefly+export, "57014")

	loaded := make(chan error)
	go func() {
		_, err := reader.run(load, "")
		loaded <- err
	}()
	writer.must(export)
	if err := <-loaded; err != nil {
		t.Fatal(err)
	}
	reader.expect("SELECT sum(a) FROM t", "6")
}
