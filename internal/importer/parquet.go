package importer

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/barge/barge/internal/parquet"
)

var parquetKind = kind{name: "parquet", recognize: recognizeParquet, scan: scanParquet}

// recognizeParquet does not go by the magic number alone, with which a header such as PARENT
// or PAR1 starts too. In Parquet, a field of Thrift follows.
func recognizeParquet(extension string, head []byte) bool {
	return extension == "parquet" || extension == ".parquet" || bytes.HasPrefix(head, []byte("PAR1\x15"))
}

// parquetContent needs no first pass over the rows, since the footer has the types.
type parquetContent struct {
	file    *parquet.File
	columns []column
}

func scanParquet(_ context.Context, src *source, _ *Options) (content, error) {
	file, err := parquet.ReadFooter(src.whole())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.name, err)
	}
	described, err := file.Describe()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.name, err)
	}
	c := &parquetContent{file: file}
	for _, d := range described {
		found := column{header: d.Name, reason: d.Reason}
		if d.Type.Base != nil {
			found.typ = d.Type.String()
		}
		c.columns = append(c.columns, found)
	}
	return c, nil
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
	data, err := c.file.Renamed(names)
	if err != nil {
		return err
	}
	return l.copy(ctx, copyIn{columns: listed, options: "FORMAT parquet", write: func(w io.Writer) error {
		_, err := io.Copy(w, data)
		return err
	}})
}
