package parquet_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/barge/barge/bargetest"
	"github.com/barge/barge/internal/fuzzcheck"
	"github.com/barge/barge/internal/parquet"
)

// FuzzParquet loads a file into a table, and infers a table from it.
func FuzzParquet(f *testing.F) {
	conn := bargetest.New(f).Conn().PgConn()
	if err := conn.Exec(f.Context(), damageTables).Close(); err != nil {
		f.Fatal(err)
	}
	paths, _ := filepath.Glob("testdata/*.parquet")
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		fuzzcheck.Memory(t)
		s := session{t, conn}
		footer, err := parquet.ReadFooter(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
		if fuzzcheck.Error(t, err) != nil {
			return
		}
		_, err = footer.Describe()
		_ = fuzzcheck.Error(t, err)
		for _, table := range []string{"t", "u", "edges"} {
			s.query("BEGIN; SET LOCAL statement_timeout = 500")
			err := s.load(table, ", ON_ERROR ignore", file)
			s.query("ROLLBACK")
			if fuzzcheck.Error(t, err) != nil && strings.Contains(err.Error(), "Parquet file is damaged") {
				return
			}
		}
	})
}
