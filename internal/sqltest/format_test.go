package sqltest

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/storage/vfs"
)

// A format fixture is a data directory that some version wrote, as VERSION.tar.zst, and
// statements with PostgreSQL's answers, as VERSION.sql. Neither ever changes.
const (
	fixtureDir    = "testdata/formats/"
	fixtureSuffix = ".tar.zst"
)

func TestFormatFixtures(t *testing.T) {
	current := currentFormat(t)
	if _, err := os.Stat(fixtureDir + current + fixtureSuffix); err != nil {
		t.Errorf("format %s has no fixture: make one with -run TestMakeFormatFixture -fixture", current)
	}
	paths, err := filepath.Glob(fixtureDir + "*" + fixtureSuffix)
	failOn(t, err)
	for _, path := range paths {
		version := strings.TrimSuffix(filepath.Base(path), fixtureSuffix)
		t.Run(version, func(t *testing.T) {
			if testing.Short() {
				t.Skip("slow")
			}
			t.Parallel()
			archive, err := os.ReadFile(path)
			failOn(t, err)
			verifyFixture(t, archive, readScript(t, fixtureDir+version+".sql"))
			if version == current {
				checkCoverage(t, archive)
			}
		})
	}
}

func failOn(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// currentFormat returns the versions of the storage and of the catalog in a new directory.
func currentFormat(t *testing.T) string {
	disk := vfs.NewMem()
	config{method: "heap", manual: true}.start(t, disk)
	format, err := vfs.ReadFile(disk, "db/"+host.FormatFile)
	failOn(t, err)
	return fmt.Sprintf("%d-%s", binary.LittleEndian.Uint32(format[8:]), regexp.MustCompile(`catalog (\d+)`).FindSubmatch(format)[1])
}

func unpackFixture(t *testing.T, archive []byte) *vfs.Sim {
	unpacked, err := zstd.NewReader(bytes.NewReader(archive), zstd.WithDecoderConcurrency(1))
	failOn(t, err)
	defer unpacked.Close()
	disk := vfs.NewSim(0)
	for files := tar.NewReader(unpacked); ; {
		h, err := files.Next()
		if errors.Is(err, io.EOF) {
			return disk
		}
		failOn(t, err)
		data, err := io.ReadAll(files)
		failOn(t, errors.Join(err, vfs.MkdirAll(disk, path.Dir(h.Name))))
		f, err := disk.Create(h.Name)
		failOn(t, err)
		_, err = f.WriteAt(data, 0)
		failOn(t, errors.Join(err, f.Close()))
	}
}

// A fixtureHost is where the scripts of a fixture run.
type fixtureHost interface {
	connect(database string) client
	// crash ends every session without a commit.
	crash()
}

// play gives each statement to run, and follows \connect and \crash itself.
func play(on fixtureHost, s script, run func(client, testCase)) {
	var conn client
	for _, tc := range s.cases {
		if database, ok := strings.CutPrefix(tc.sql, `\connect `); ok {
			conn = on.connect(strings.TrimSuffix(database, ";\n"))
		} else if tc.sql == "\\crash;\n" {
			on.crash()
		} else {
			run(conn, tc)
		}
	}
}

// bargeHost is a database on the simulator.
type bargeHost struct {
	t    *testing.T
	disk *vfs.Sim
	open func(vfs.FS) (*database, error)
	db   *database
}

func (s *bargeHost) start() {
	var err error
	s.db, err = s.open(s.disk)
	failOn(s.t, err)
}

func (s *bargeHost) connect(name string) client {
	conn, err := s.db.connectTo(s.t, name)
	failOn(s.t, err)
	conn.must("SET timezone = UTC")
	return conn
}

// kill leaves all that was written.
func (s *bargeHost) kill() {
	s.disk = s.disk.Restart()
	_ = s.db.close() // its disk is gone
}

func (s *bargeHost) crash() {
	s.kill()
	s.start()
}

func verifyFixture(t *testing.T, archive []byte, answers script) {
	s := &bargeHost{t: t, disk: unpackFixture(t, archive), open: config{method: "hybrid", manual: true}.open}
	s.start()
	defer func() { s.db.finish(t) }()
	failOn(t, s.db.engine.Check(t.Context()))
	// PostgreSQL cannot answer these.
	const views = "SELECT string_agg(concat_ws(' ', matviewname, stale, mode), ', ' ORDER BY matviewname) FROM barge.matviews WHERE populated"
	s.connect("fixture").expect(views, "fresh f full, hit t full, totals t full")
	play(s, answers, func(conn client, tc testCase) { conn.check(answers, tc) })
	s.connect("fixture").expect(views, "fresh t full, hit f incremental, totals f incremental")
}
