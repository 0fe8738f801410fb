package sqltest

import (
	"archive/tar"
	"bytes"
	"errors"
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/klauspost/compress/zstd"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/access/hybrid"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/tableam"
)

var makeFixture = flag.Bool("fixture", false, "make the fixture of a new format version; needs BARGE_ORACLE")

const maxFixtureBytes = 300 << 10

// TestMakeFormatFixture runs build.sql on Barge for the directory, and on PostgreSQL for
// the answers to questions.sql. It writes nothing unless the two agree.
func TestMakeFormatFixture(t *testing.T) {
	if !*makeFixture {
		t.Skip("needs -fixture")
	}
	base := fixtureDir + currentFormat(t)
	if _, err := os.Stat(base + fixtureSuffix); err == nil {
		t.Fatalf("%s exists, and a fixture never changes: raise the version of the format or of the catalog", base+fixtureSuffix)
	}
	build := readScript(t, fixtureDir+"build.sql")
	answers := askOracle(t, build, readScript(t, fixtureDir+"questions.sql"))
	archive := buildFixture(t, build)
	if len(archive) > maxFixtureBytes {
		t.Errorf("the fixture has %d bytes", len(archive))
	}
	checkCoverage(t, archive)
	if verifyFixture(t, archive, answers); t.Failed() {
		return
	}
	var text bytes.Buffer
	for _, tc := range answers.cases {
		text.WriteString(tc.answered(tc.want))
	}
	failOn(t, errors.Join(os.WriteFile(base+".sql", text.Bytes(), 0o644), os.WriteFile(base+fixtureSuffix, archive, 0o644)))
}

// serveFixture opens a database that has one worker and does nothing in the background.
func serveFixture(o engine.Options, sizes host.Options) (*database, error) {
	o.Dir, o.Tune = "db", func(h *host.Options) {
		h.ManualCheckpoints, h.DirectWriteBytes, h.PieceBytes, h.LogFileBytes = true, sizes.DirectWriteBytes, sizes.PieceBytes, sizes.LogFileBytes
	}
	return serve(o, session.Setting{Name: "max_parallel_workers_per_gather", Value: "0"})
}

var onlyForBarge = regexp.MustCompile(`/\*\+(.*?)\*/`)

func buildFixture(t *testing.T, build script) []byte {
	s := &bargeHost{t: t, disk: vfs.NewSim(0), open: func(disk vfs.FS) (*database, error) {
		// Small sizes let little data reach every structure. They are no part of the format.
		small := hybrid.NewWith(hybrid.Config{SegmentRows: 300, BlockRows: 150, MinSegmentRows: 50})
		return serveFixture(engine.Options{FS: disk, Methods: []tableam.Method{small}},
			host.Options{DirectWriteBytes: 16 << 10, PieceBytes: 16 << 10, LogFileBytes: 64 << 10})
	}}
	s.start()
	play(s, build, func(conn client, tc testCase) { conn.must(onlyForBarge.ReplaceAllString(tc.sql, "$1")) })
	s.kill()

	var archive bytes.Buffer
	packed, err := zstd.NewWriter(&archive, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	failOn(t, err)
	files := tar.NewWriter(packed)
	for _, dir := range []string{"db/", "db/log/", "db/data/"} {
		for _, name := range namesIn(t, s.disk, dir) {
			if _, err := s.disk.List(dir + name); err == nil {
				continue
			}
			data, err := vfs.ReadFile(s.disk, dir+name)
			failOn(t, errors.Join(err, files.WriteHeader(&tar.Header{Name: dir + name, Size: int64(len(data)), Mode: 0o600})))
			_, err = files.Write(data)
			failOn(t, err)
		}
	}
	failOn(t, errors.Join(files.Close(), packed.Close()))
	return archive.Bytes()
}

// oracleHost is PostgreSQL.
type oracleHost struct {
	t        *testing.T
	sessions []*pgconn.PgConn
}

func (s *oracleHost) connect(name string) client {
	conn, err := pgconn.Connect(s.t.Context(), os.Getenv("BARGE_ORACLE")+" timezone=UTC dbname="+name)
	failOn(s.t, err)
	s.sessions = append(s.sessions, conn)
	return client{conn, s.t}
}

func (s *oracleHost) crash() {
	for _, conn := range s.sessions {
		client{conn, s.t}.must("ROLLBACK")
		failOn(s.t, conn.Close(s.t.Context()))
	}
	s.sessions = nil
}

func (s *oracleHost) clear() {
	conn := s.connect("postgres")
	for _, object := range []string{"DATABASE IF EXISTS fixture (FORCE)", "DATABASE IF EXISTS fixture_source (FORCE)", "ROLE IF EXISTS fixture_user, fixture_group"} {
		conn.must("DROP " + object)
	}
}

func askOracle(t *testing.T, build, questions script) script {
	if os.Getenv("BARGE_ORACLE") == "" {
		t.Fatal("BARGE_ORACLE does not name a PostgreSQL server")
	}
	s := &oracleHost{t: t}
	s.clear()
	play(s, build, func(conn client, tc testCase) { conn.must(tc.sql) })
	s.crash()
	answers := map[int][]string{}
	play(s, questions, func(conn client, tc testCase) { answers[tc.line], _ = conn.output(tc) })
	for i := range questions.cases {
		questions.cases[i].want = answers[questions.cases[i].line]
	}
	s.crash()
	s.clear()
	s.crash()
	return questions
}
