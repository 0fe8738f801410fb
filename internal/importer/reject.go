package importer

import (
	"bytes"
	"context"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/pgerr"
)

// stagingTable takes the rows that a server rejects. It knows them only as they were sent, so
// they move on to the user's table with the file's own name, lines and text.
const stagingTable = `pg_temp."barge import"`

// rejectColumns are those of a reject table, in the order in which they are fetched.
var rejectColumns = []string{"file", "line", "raw", "reason", "column_name", "sqlstate", "table_name"}

const (
	rejectFile = iota
	rejectLine
	rejectRaw
	rejectReason
	rejectColumn
	rejectState
)

func rejectOptions(table string) string {
	return "LOG_VERBOSITY silent, REJECT_TABLE E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(table) + "'"
}

// copyRejecting is given a statement that lacks its closing parenthesis.
func (l *loader) copyRejecting(ctx context.Context, sql string, c copyIn) error {
	// A load of nothing has the server create or check the user's table.
	empty := "COPY " + l.table + " FROM STDIN (" + rejectOptions(l.rejectTable) + ")"
	if _, err := l.stream(ctx, empty, func(io.Writer) error { return nil }); err != nil {
		return err
	}
	rejects := table{name: l.rejectTable}
	if err := rejects.lookUp(ctx, l); err != nil {
		return err
	}
	rejects.columns = slices.DeleteFunc(rejects.columns, func(c *tableColumn) bool { return !slices.Contains(rejectColumns, c.name) })
	if err := l.copyRows(ctx, sql+", "+rejectOptions(stagingTable)+")", c); err != nil {
		return err
	}
	if err := l.exec(ctx, "DECLARE rejected CURSOR FOR SELECT "+strings.Join(rejectColumns, ", ")+" FROM "+stagingTable+" ORDER BY line"); err != nil {
		return err
	}
	for {
		rows, err := l.query(ctx, "FETCH 2000 FROM rejected")
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			return l.exec(ctx, "CLOSE rejected; DROP TABLE "+stagingTable)
		}
		if err := l.moveRejects(ctx, rows, &rejects, &c); err != nil {
			return err
		}
	}
}

func (l *loader) moveRejects(ctx context.Context, rows [][][]byte, to *table, c *copyIn) error {
	var data []byte
	for _, row := range rows {
		if err := l.restore(row, c); err != nil {
			return err
		}
		for _, column := range to.columns {
			switch value := row[slices.Index(rejectColumns, column.name)]; {
			case value == nil:
				data = append(data, `\N`...)
			case column.typ == "bytea":
				data = hex.AppendEncode(append(data, `\\x`...), value)
			default:
				data = appendEscaped(data, bytes.ToValidUTF8(bytes.ReplaceAll(value, []byte{0}, []byte(`\000`)), []byte("\uFFFD")))
			}
			data = append(data, '\t')
		}
		data[len(data)-1] = '\n'
	}
	var names []string
	for _, column := range to.columns {
		names = append(names, column.name)
	}
	_, err := l.stream(ctx, "COPY "+to.name+" "+nameList(names)+" FROM STDIN", func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
	l.rejected += int64(len(rows))
	return err
}

// restore makes a rejected row tell of the file, and not of what was sent.
func (l *loader) restore(row [][]byte, c *copyIn) error {
	sent, err := strconv.ParseInt(string(row[rejectLine]), 10, 64)
	if err != nil {
		return err
	}
	found, err := c.find(sent)
	if err != nil {
		return err
	}
	row[rejectFile], row[rejectLine] = []byte(l.src.name), strconv.AppendInt(nil, found.line, 10)
	if found.raw != nil {
		row[rejectRaw] = found.raw
	}
	if found.fault != nil {
		e := pgerr.From(found.fault)
		if row[rejectReason], row[rejectState], row[rejectColumn] = []byte(e.Message), []byte(e.Code), nil; found.column != "" {
			row[rejectColumn] = []byte(found.column)
		}
	}
	return nil
}
