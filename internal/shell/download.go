package shell

import (
	"context"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/progress"
	"github.com/barge/barge/internal/safefile"
	"github.com/barge/barge/internal/sql/parse"
)

// EstimateQuery returns the likely number of rows in the relation $1, if that exists.
const EstimateQuery = "SELECT reltuples::pg_catalog.int8 FROM pg_catalog.pg_class WHERE oid = pg_catalog.to_regclass($1)"

// destination is the file of \copy ... TO. The zero value is none.
type destination struct {
	path        string
	compression format.Compression
	// byRow says that each message is a row, and estimate how many are likely, if it is positive.
	byRow    bool
	estimate int64
}

// newDestination is given the tokens between COPY and TO. It goes by the file's name as
// COPY does, unless the options leave compression to the server.
func (s *shell) newDestination(ctx context.Context, source []parse.Token, path, options string) destination {
	if slices.ContainsFunc(parse.Tokens(options), func(t parse.Token) bool {
		return t.Is("compression", "parquet") || t.Text() == "'parquet'"
	}) {
		return destination{path: path, compression: format.Uncompressed}
	}
	to := destination{path: path, compression: format.Detected.ForName(path), byRow: true}
	table := ""
	for i := 0; i < len(source) && !source[i].Is("("); i++ {
		table += source[i].Text()
	}
	if _, watched := terminal(s.Stderr); watched && table != "" {
		// Whatever is wrong with the name, the COPY will report it.
		if result, err := s.fetchAside(ctx, EstimateQuery, table); err == nil && len(result.Rows) > 0 {
			to.estimate, _ = strconv.ParseInt(string(result.Rows[0][0]), 10, 64)
		}
	}
	return to
}

// download is a destination that is being written.
type download struct {
	out    io.Writer
	byRow  bool
	file   *safefile.File
	packed format.Compressor
	bar    *progress.Bar
}

func (s *shell) startDownload(to destination) (*download, error) {
	file, err := safefile.Create(to.path, 0o666)
	if err != nil {
		return nil, err
	}
	s.unfinished.Store(file)
	packed, err := format.Compress(file, to.compression, runtime.GOMAXPROCS(0))
	if err != nil {
		file.Discard()
		return nil, err
	}
	d := &download{out: packed, byRow: to.byRow, file: file, packed: packed, bar: new(progress.Bar)}
	if _, ok := terminal(file.InPlace()); ok {
		d.out = Harmless(packed)
	} else {
		d.bar = s.startProgress(filepath.Base(to.path), 0)
		d.bar.ExpectRows(to.estimate)
	}
	return d, nil
}

func (d *download) Write(message []byte) (int, error) {
	if d.bar.Add(int64(len(message))); d.byRow {
		d.bar.AddRows(1)
	}
	return d.out.Write(message)
}

func (d *download) keep() error {
	if err := d.packed.Finish(); err != nil {
		return err
	}
	return d.file.Keep()
}

// close discards the file unless it has been kept.
func (d *download) close() {
	d.bar.Stop()
	d.packed.Abort()
	d.file.Discard()
}

// abandonDownload cleans up after a statement that the program will not wait for.
func (s *shell) abandonDownload() {
	if file := s.unfinished.Load(); file != nil {
		file.Discard()
	}
}
