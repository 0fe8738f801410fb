package parquet_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/bargetest"
	_ "github.com/barge/barge/parquet"
)

type session struct {
	*testing.T
	conn *pgconn.PgConn
}

func open(t *testing.T, script string) session {
	s := session{t, bargetest.New(t).Conn().PgConn()}
	s.query("SET TimeZone = 'UTC';" + script)
	return s
}

func (s session) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatalf("%v\n%#v", err, err)
	}
}

// query returns the rows of a script, a line each, with | between the columns.
func (s session) query(script string) string {
	s.Helper()
	results, err := s.conn.Exec(s.Context(), script).ReadAll()
	s.check(err)
	var lines []string
	for _, result := range results {
		for _, row := range result.Rows {
			for i := range row {
				if row[i] == nil {
					row[i] = []byte("NULL")
				}
			}
			lines = append(lines, string(bytes.Join(row, []byte("|"))))
		}
	}
	return strings.Join(lines, "\n")
}

func (s session) expect(script, want string) {
	s.Helper()
	if got := s.query(script); got != want || want == "" {
		s.Errorf("%s\ngot:\n%.3000s\nwant:\n%.3000s", script, got, want)
	}
}

func (s session) export(source, options string) []byte {
	s.Helper()
	var out bytes.Buffer
	_, err := s.conn.CopyTo(s.Context(), &out, "COPY "+source+" TO STDOUT (FORMAT parquet"+options+")")
	s.check(err)
	return out.Bytes()
}

func (s session) load(target, options string, file []byte) error {
	_, err := s.conn.CopyFrom(s.Context(), bytes.NewReader(file), "COPY "+target+" FROM STDIN (FORMAT parquet"+options+")")
	return err
}

func (s session) read(path string) []byte {
	s.Helper()
	data, err := os.ReadFile(path)
	s.check(err)
	return data
}

// fails requires an error whose code, message and context have some text.
func (s session) fails(err error, want string) {
	s.Helper()
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		s.Errorf("got %v, want %s", err, want)
	} else if got := e.Code + " " + e.Message + " / " + e.Where; !strings.Contains(got, want) {
		s.Errorf("got %s, want %s", got, want)
	}
}
