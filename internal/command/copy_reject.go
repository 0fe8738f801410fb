package command

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// escapedNote ends the reason of a row whose raw text is in the escape format of bytea.
const escapedNote = " (raw text is escaped)"

// A rejectTable collects bad rows in a temporary file, as COPY's text, and loads that once the
// good rows are stored. So its own triggers and defaults never run beside the load's workers.
type rejectTable struct {
	x    *execution
	load *ir.Copy
	// fill is the COPY into the table.
	fill *ir.Copy

	// file is nil until there is a bad row.
	file  vfs.File
	spool *io.OffsetWriter
	out   *bufio.Writer
}

// openRejectTable checks and locks the reject table of a load, which it creates if need be.
func (x *execution) openRejectTable(ctx context.Context, load *ir.Copy) (*rejectTable, error) {
	t := &rejectTable{x: x, load: load}
	b, err := t.bind(ctx)
	if err != nil {
		return nil, err
	}
	if create, missing := b.Statement.(*ir.CreateRelation); missing {
		// If another transaction has just created it, it is there all the same.
		_, failure := x.define(ctx, create)
		if failure != nil && pgerr.CodeOf(failure) != pgerr.DuplicateTable {
			return nil, failure
		}
		if b, err = t.bind(ctx); err != nil {
			return nil, err
		}
		if _, missing = b.Statement.(*ir.CreateRelation); missing {
			return nil, cmp.Or(failure, t.errChanged())
		}
	}
	t.fill = b.Statement.(*ir.Copy)
	return t, x.checkWritable("COPY FROM", t.fill.Relation)
}

func (t *rejectTable) bind(ctx context.Context) (*binding, error) {
	b, err := t.x.bind(ctx, func(ctx context.Context, env bind.Env) (*ir.Bound, error) { return bind.RejectTable(ctx, env, t.load) })
	if err != nil {
		return nil, err
	}
	return b, b.Refusal
}

func (t *rejectTable) errChanged() error {
	return pgerr.New(pgerr.ObjectInUse, `reject table "%s" was changed during the load`, t.load.RejectTable)
}

func (t *rejectTable) add(bad *format.BadRow) (err error) {
	if t.file == nil {
		if t.file, err = t.x.Txn.TempFile(); err != nil {
			return err
		}
		t.spool = io.NewOffsetWriter(t.file, 0)
		t.out = bufio.NewWriterSize(t.spool, 64<<10)
		// With a header, a value cannot be taken for a byte order mark.
		_ = t.out.WriteByte('\n')
	}
	escaped := !isText(bad.Raw) && slices.ContainsFunc(t.fill.Columns, func(c format.Column) bool { return c.Name == "raw" && !c.Type.Is(sqltype.Bytea) })
	for i, c := range t.fill.Columns {
		if i > 0 {
			_ = t.out.WriteByte('\t')
		}
		if text, ok := t.value(bad, &c, escaped); ok {
			_, _ = copyTextEscapes.WriteString(t.out, text)
		} else {
			_, _ = t.out.WriteString(`\N`)
		}
	}
	// The writer keeps its first error.
	return t.out.WriteByte('\n')
}

var copyTextEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// value returns what one of ir.RejectColumns has for a row, and false for NULL.
func (t *rejectTable) value(bad *format.BadRow, c *format.Column, escaped bool) (string, bool) {
	switch c.Name {
	case "file":
		return asText(bad.File), bad.File != ""
	case "line":
		return strconv.FormatInt(bad.Line, 10), true
	case "raw":
		if escaped || c.Type.Is(sqltype.Bytea) {
			return escapeBytes(bad.Raw), bad.Raw != nil
		}
		return string(bad.Raw), bad.Raw != nil
	case "reason":
		if escaped {
			return reasonOf(bad) + escapedNote, true
		}
		return reasonOf(bad), true
	case "column_name":
		if bad.Column != nil {
			return bad.Column.Name, true
		}
		name := pgerr.From(bad.Err).Column
		return name, name != ""
	case "sqlstate":
		return string(pgerr.CodeOf(bad.Err)), true
	}
	return t.load.Relation.Name, true
}

func reasonOf(bad *format.BadRow) string {
	e := pgerr.From(bad.Err)
	if e.Detail == "" {
		return asText(e.Message)
	}
	return asText(e.Message + ": " + e.Detail)
}

func isText(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }

func asText(s string) string {
	if isText([]byte(s)) {
		return s
	}
	return escapeBytes([]byte(s))
}

// escapeBytes returns text that gives b when it is cast to bytea, with b's characters as they are.
func escapeBytes(b []byte) string {
	text := make([]byte, 0, len(b))
	for len(b) > 0 {
		r, size := utf8.DecodeRune(b)
		switch {
		case r == '\\':
			text = append(text, `\\`...)
		case r == 0 || r == utf8.RuneError && size == 1:
			text = fmt.Appendf(text, `\%03o`, b[0])
		default:
			text = append(text, b[:size]...)
		}
		b = b[size:]
	}
	return string(text)
}

// save loads the rows that have been added, as a statement of its own.
func (t *rejectTable) save(ctx context.Context) error {
	if err := t.out.Flush(); err != nil {
		return err
	}
	// A trigger of the load may have altered the table.
	b, err := t.bind(ctx)
	if err != nil {
		return err
	}
	fill, ok := b.Statement.(*ir.Copy)
	if !ok || fill.Relation.OID != t.fill.Relation.OID ||
		!slices.EqualFunc(fill.Columns, t.fill.Columns, func(a, b format.Column) bool { return a.Name == b.Name && a.Type.Is(b.Type) }) {
		return t.errChanged()
	}
	fill.Options = format.Defaults(format.Text)
	fill.Options.Header, fill.Options.Compression = format.WithHeader, format.Uncompressed

	snapshot := t.x.Txn.Snapshot()
	defer snapshot.Release()
	inner := t.x.running(b.Bound, snapshot)
	inner.copied = new(activity.Copy)
	statement := inner.statement()
	defer statement.Close()
	err = inner.triggering(ctx, fill.Relation, catalog.OnInsert, nil, func() error {
		_, err := inner.readRows(ctx, fill, spooledRejects{io.NewSectionReader(t.file, 0, t.size())})
		return err
	})
	if err != nil {
		return err
	}
	return statement.Finish(ctx)
}

func (t *rejectTable) size() int64 {
	size, _ := t.spool.Seek(0, io.SeekCurrent) // An offset writer cannot fail at this.
	return size
}

func (t *rejectTable) close() {
	if t.file != nil {
		t.file.Close()
	}
}

// spooledRejects is a format.File.
type spooledRejects struct{ *io.SectionReader }

func (spooledRejects) Name() string                        { return "" }
func (f spooledRejects) Whole() (*io.SectionReader, error) { return f.SectionReader, nil }
func (spooledRejects) Close()                              {}
