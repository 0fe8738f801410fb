package importer

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/barge/barge/internal/parquet"
)

var parquetKind = kind{name: "parquet", recognize: recognizeParquet, scan: scanParquet}

// recognizeParquet does not go by the magic number alone, with which a header line may start
// too. In Parquet, a field of Thrift follows.
func recognizeParquet(extension string, head []byte) bool {
	return extension == ".parquet" || bytes.HasPrefix(head, []byte("PAR1\x15"))
}

// parquetContent needs no first pass over the rows, since the footer has the types.
type parquetContent struct {
	file    *parquet.File
	columns []column
}

func scanParquet(_ context.Context, src *source, _ *Options) (content, error) {
	file, err := parquet.ReadFooter(src.whole())
	if err != nil {
		return nil, src.failure(err)
	}
	described, err := file.Describe()
	if err != nil {
		return nil, src.failure(err)
	}
	c := &parquetContent{file: file}
	for _, d := range described {
		found := column{header: d.Name, reason: d.Reason}
		if d.Type.Base != nil {
			found.typ = shortName(d.Type.String())
		}
		c.columns = append(c.columns, found)
	}
	return c, nil
}

// shortName spells the types with and without a time zone as inference does.
func shortName(typ string) string {
	if before, after, zoned := strings.Cut(typ, " with time zone"); zoned {
		end := strings.IndexByte(before+"(", '(')
		return before[:end] + "tz" + before[end:] + after
	}
	return strings.Replace(typ, " without time zone", "", 1)
}

func (c *parquetContent) summary() summary {
	return summary{layout: "Parquet", rows: c.file.Rows(), columns: c.columns}
}

// load sends the pages as they are, under a footer that has the table's names.
func (c *parquetContent) load(ctx context.Context, l *loader, targets []target) error {
	var names, listed []string
	for _, t := range targets {
		if names = append(names, t.name); t.name != "" {
			listed = append(listed, t.name)
		}
	}
	pages, footer, err := c.file.Renamed(names)
	if err != nil {
		return err
	}
	return l.copy(ctx, copyIn{columns: listed, options: "FORMAT parquet", write: func(w io.Writer) error {
		r, err := l.src.open(ctx)
		if err != nil {
			return err
		}
		defer r.Close()
		if _, err = io.CopyN(w, r, pages); err == nil {
			_, err = w.Write(footer)
		}
		return err
	}})
}
