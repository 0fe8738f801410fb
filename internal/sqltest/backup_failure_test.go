package sqltest

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

var backupConfig = config{method: "hybrid", tiny: true, manual: true}

const (
	createKept = "CREATE TABLE kept AS SELECT g AS n, md5(g::text) AS note FROM generate_series(1, 300) g"
	sendBackup = "CALL barge.send_backup()"
)

func namesIn(t *testing.T, fs vfs.FS, dir string) []string {
	t.Helper()
	names, err := fs.List(dir)
	if err != nil {
		t.Fatal(err)
	}
	return names
}

// expectNoCopy fails if a disk has what could be taken for a backup.
func expectNoCopy(t *testing.T, to vfs.FS) {
	t.Helper()
	if names, _ := to.List("db"); len(names) == 0 {
		return
	}
	if db, err := backupConfig.open(to); pgerr.CodeOf(err) != pgerr.ObjectNotInPrerequisiteState {
		t.Errorf("opening a failed backup gives %v", err)
		if err == nil {
			db.finish(t)
		}
	}
}

func TestBackupIsWholeOrRefusedAfterAPowerCut(t *testing.T) {
	db := backupConfig.start(t, vfs.NewMem())
	db.connect(t).must(createKept)
	whole := vfs.NewSim(0)
	if err := db.backUp(t.Context(), whole); err != nil {
		t.Fatal(err)
	}
	step := 3
	if testing.Short() {
		step = 20
	}
	for cut := whole.Ops() + 1; cut >= 0; cut -= step {
		to := vfs.NewSim(uint64(cut))
		to.CutAfter(cut)
		err := db.backUp(t.Context(), to)
		left := to.Crash()
		// The last sync may be all that is missing.
		if names, _ := left.List("db"); err == nil || slices.Contains(names, "barge.format") && !slices.Contains(names, "barge.unfinished") {
			backupConfig.restored(t, left, func(c client) { c.expect("SELECT count(*) FROM kept", "300") })
		} else {
			expectNoCopy(t, left)
		}
	}
}

func TestFailedBackupHoldsNothing(t *testing.T) {
	type run struct {
		db       *database
		disk, to *vfs.Sim
		cancel   func()
	}
	failing := func(kind vfs.OpKind, name string, err error) func(vfs.Op) error {
		return func(op vfs.Op) error {
			if op.Kind == kind && strings.Contains(op.Name, name) {
				return err
			}
			return nil
		}
	}
	for name, f := range map[string]struct {
		fault func(run)
		code  pgerr.Code
	}{
		"cancelled":     {func(r run) { r.cancel() }, pgerr.QueryCanceled},
		"full":          {func(r run) { r.to.SetCapacity(r.to.Used()) }, pgerr.DiskFull},
		"failed sync":   {func(r run) { r.to.Intercept(failing(vfs.OpSync, "data/", syscall.EIO)) }, pgerr.IOError},
		"failed read":   {func(r run) { r.disk.InterceptAll(failing(vfs.OpRead, "data/", syscall.EIO)) }, pgerr.IOError},
		"no room saved": {func(r run) { r.disk.Intercept(failing(vfs.OpWrite, "temp/", syscall.ENOSPC)) }, pgerr.DiskFull},
		"closed":        {func(r run) { _ = r.db.close() }, pgerr.AdminShutdown},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			r := run{disk: vfs.NewSim(0), to: vfs.NewSim(0), cancel: cancel}
			var err error
			if r.db, err = backupConfig.open(r.disk); err != nil {
				t.Fatal(err)
			}
			conn := r.db.connect(t)
			conn.must("CREATE TABLE dropped AS SELECT 1; CREATE TABLE changed AS SELECT 1")
			conn.must("CHECKPOINT")
			files := len(namesIn(t, r.disk, "db/data"))
			meanwhile := func() {
				conn.must("DROP TABLE dropped")
				if name == "no room saved" {
					f.fault(r)
				}
				conn.must("DELETE FROM changed; CHECKPOINT")
				if len(namesIn(t, r.disk, "db/data")) < files {
					t.Error("a file went while the backup needed it")
				}
				f.fault(r)
			}
			err = engine.Backup{Dir: "db", FS: r.to}.Save(ctx, func(ctx context.Context, w io.Writer) error {
				return r.db.engine.SendBackup(ctx, &pausedWriter{w, meanwhile})
			})
			if pgerr.CodeOf(err) != f.code {
				t.Errorf("got %v, want SQLSTATE %s", err, f.code)
			}
			r.disk.Intercept(nil)
			if data, temp := namesIn(t, r.disk, "db/data"), namesIn(t, r.disk, "db/temp"); len(data) >= files || len(temp) > 0 {
				t.Errorf("left behind: %q of %d files, and %q", data, files, temp)
			}
			expectNoCopy(t, r.to)
			if name != "closed" {
				if err := r.db.engine.SendBackup(t.Context(), io.Discard); err != nil {
					t.Errorf("the next backup: %v", err)
				}
				r.db.finish(t)
			}
			if open := r.disk.OpenFiles() + r.to.OpenFiles(); open != 0 {
				t.Errorf("%d files are open", open)
			}
		})
	}
}

// pausedWriter calls pause before its first write.
type pausedWriter struct {
	w     io.Writer
	pause func()
}

func (w *pausedWriter) Write(p []byte) (int, error) {
	if pause := w.pause; pause != nil {
		w.pause = nil
		pause()
	}
	return w.w.Write(p)
}

func TestBackupLetsGoOfAStalledClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Second) // the clock starts at a time that sessions take for none
		disk := vfs.NewMem()
		db := backupConfig.start(t, disk)
		conn, stalled := db.connect(t), db.connect(t)
		conn.must("CREATE TABLE big USING heap AS SELECT repeat('x', 1900) FROM generate_series(1, 2000)")
		_, err := stalled.CopyTo(t.Context(), &pausedWriter{io.Discard, func() {
			synctest.Wait()
			files := len(namesIn(t, disk, "db/data"))
			conn.must("DROP TABLE big")
			start := time.Now()
			if err := db.engine.SendBackup(t.Context(), io.Discard); err != nil || time.Since(start) != time.Minute {
				t.Errorf("the next backup gives %v after %v", err, time.Since(start))
			}
			if left := namesIn(t, disk, "db/data"); len(left) >= files {
				t.Errorf("the dropped table's files are still there: %q", left)
			}
		}}, sendBackup)
		if codeOf(err) != "57014" {
			t.Errorf("the stalled client gets %v", err)
		}
	})
}

func TestBackupReportsDamage(t *testing.T) {
	disk := vfs.NewMem()
	db := backupConfig.start(t, disk)
	conn := db.connect(t)
	conn.must("CHECKPOINT")
	before := namesIn(t, disk, "db/data")
	conn.must(createKept + "; CREATE INDEX ON kept (n)")
	conn.must("INSERT INTO kept SELECT 0, string_agg(md5(g::text), '') FROM generate_series(1, 300) g; CHECKPOINT")
	damaged := 0
	for _, name := range namesIn(t, disk, "db/data") {
		if generation, _, _ := strings.Cut(name, "."); slices.Contains(before, name) || len(generation) < 5 {
			continue
		}
		f, err := disk.Open("db/data/" + name)
		if err != nil {
			t.Fatal(err)
		}
		flip := func() {
			b := make([]byte, 1)
			_, readErr := f.ReadAt(b, 100)
			if _, err := f.WriteAt([]byte{^b[0]}, 100); err != nil || readErr != nil {
				t.Fatal(err, readErr)
			}
		}
		flip()
		to := vfs.NewMem()
		if err := db.backUp(t.Context(), to); pgerr.CodeOf(err) != pgerr.DataCorrupted || !strings.Contains(err.Error(), name) {
			t.Errorf("damage to %s gives %v", name, err)
		}
		expectNoCopy(t, to)
		flip()
		damaged++
	}
	if damaged < 5 {
		t.Errorf("only %d files were damaged", damaged)
	}
}

func TestBackupTrustsNoStream(t *testing.T) {
	archive := func(kind byte, names ...string) []byte {
		var b bytes.Buffer
		w := tar.NewWriter(&b)
		for _, name := range names {
			if err := w.WriteHeader(&tar.Header{Typeflag: kind, Name: name, Linkname: "other"}); err != nil {
				t.Fatal(err)
			}
		}
		return b.Bytes()
	}
	var whole bytes.Buffer
	if err := backupConfig.start(t, vfs.NewMem()).engine.SendBackup(t.Context(), &whole); err != nil {
		t.Fatal(err)
	}
	for i, stream := range [][]byte{
		nil, []byte("not an archive"), whole.Bytes()[:5000], whole.Bytes()[:whole.Len()-2048],
		archive(tar.TypeReg, "../outside", "barge.format"), archive(tar.TypeReg, "/outside", "barge.format"),
		archive(tar.TypeReg, "data/../../outside", "barge.format"), archive(tar.TypeReg, "data/1.0\n", "barge.format"),
		archive(tar.TypeReg, "barge.address", "barge.format"), archive(tar.TypeReg, "data/1.0", "data/1.0", "barge.format"),
		archive(tar.TypeReg, "barge.format", "data/1.0"), archive(tar.TypeSymlink, "barge.format"),
	} {
		to := vfs.NewMem()
		err := engine.Backup{Dir: "db", FS: to, Unchecked: true}.Save(t.Context(), func(_ context.Context, w io.Writer) error {
			_, err := io.Copy(w, bytes.NewReader(stream))
			return err
		})
		if pgerr.CodeOf(err) != pgerr.ProtocolViolation || len(namesIn(t, to, ".")) != 1 {
			t.Errorf("stream %d gives %v and %q", i, err, namesIn(t, to, "."))
		}
		expectNoCopy(t, to)
	}
}

func TestBackupRefusals(t *testing.T) {
	disk := vfs.NewMem()
	db := backupConfig.start(t, disk)
	for dir, code := range map[string]pgerr.Code{"db": pgerr.DuplicateFile, "db/temp/copy": pgerr.InvalidParameterValue, "": pgerr.InvalidParameterValue} {
		err := engine.Backup{Dir: dir, FS: disk}.Save(t.Context(), func(context.Context, io.Writer) error { return errors.New("not refused") })
		if pgerr.CodeOf(err) != code {
			t.Errorf("a backup to %q gives %v", dir, err)
		}
	}
	conn := db.connect(t)
	conn.expectError("DO $$ BEGIN "+sendBackup+"; END $$", "25001")
	conn.expectError("BEGIN; "+sendBackup, "25001")
	conn.must("ROLLBACK; CREATE ROLE reader IN ROLE pg_read_all_data, pg_checkpoint; SET ROLE reader")
	conn.expectError(sendBackup, "42501")
	config{method: "heap", volatile: true}.start(t, nil).connect(t).expectError(sendBackup, "0A000")
}
