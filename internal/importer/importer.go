// Package importer is barge import: it finds out what a file holds, and loads it through
// the protocol.
//
// Every file is read twice. The first pass sees all of it and only gathers evidence, from
// which the columns are decided. The second streams COPY, in one transaction with CREATE
// TABLE. Neither holds more than a few chunks of a file in memory.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/progress"
	"github.com/barge/barge/internal/shell"
)

// Import is some files, and the tables that they go to.
type Import struct {
	Options
	Stdin io.Reader
	// Stdout gets the result, and Stderr the report of what was inferred.
	Stdout, Stderr io.Writer

	sources []*source
	tables  []*table
}

// Scan is the first pass, which needs no database. Close must follow it.
func (m *Import) Scan(ctx context.Context, paths []string) (err error) {
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = shell.WithStatus(shell.StatusInterrupted, errors.New("interrupted"))
		}
	}()
	m.NoNullWords = m.Nulls != nil
	for _, path := range paths {
		src, err := openSource(ctx, path, m.Stdin, m.barOutput())
		if m.sources = append(m.sources, src); err != nil {
			return err
		}
		f, err := m.scanFile(ctx, src)
		if err != nil {
			return err
		}
		if err := m.assign(f); err != nil {
			return err
		}
	}
	for _, t := range m.tables {
		t.guess()
	}
	return shell.WithStatus(shell.StatusUsage, m.checkFlags())
}

// Close releases the files.
func (m *Import) Close() {
	for _, src := range m.sources {
		src.close()
	}
}

func (m *Import) barOutput() io.Writer {
	if m.Quiet {
		return io.Discard
	}
	return m.Stderr
}

func (m *Import) scanFile(ctx context.Context, src *source) (*file, error) {
	head, err := src.head(ctx)
	if err != nil {
		return nil, err
	}
	if src.charset, err = chooseCharset(m.Encoding, head); err != nil {
		return nil, err
	}
	k, err := kindOf(src, head, src.charset.preview(head), m.Format)
	if err != nil {
		return nil, err
	}
	src.startBar = func() *progress.Bar { return progress.Start(m.barOutput(), "Reading "+printable(src.name), src.size) }
	defer func() { src.bar.Stop() }()
	found, err := k.scan(ctx, src, &m.Options)
	if err != nil {
		if err = src.reconsider(ctx, err); err == nil {
			found, err = k.scan(ctx, src, &m.Options)
		}
	}
	if err != nil {
		return nil, err
	}
	return &file{src: src, content: found, summary: found.summary()}, nil
}

func (m *Import) assign(f *file) (err error) {
	stem, _ := f.src.splitName()
	label := cmp.Or(m.Table, fold(stem), "imported")
	name, err := QuoteTable(label)
	i := slices.IndexFunc(m.tables, func(t *table) bool { return t.name == name })
	if i < 0 {
		i, m.tables = len(m.tables), append(m.tables, &table{name: name, label: label, o: &m.Options})
	}
	m.tables[i].files = append(m.tables[i].files, f)
	return err
}

// checkFlags refuses a flag that would have no effect on any of the files.
func (m *Import) checkFlags() error {
	var files []*file
	for _, t := range m.tables {
		files = append(files, t.files...)
	}
	first := files[0]
	if flag := m.layoutFlag(); flag != "" && !slices.ContainsFunc(files, (*file).isDelimited) {
		return fmt.Errorf("--%s is for delimited text, and %s is %s", flag, first.src.name, first.layout)
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(m.Types)), m.Exclude) {
		hasIt := func(f *file) bool {
			for i := range f.columns {
				if f.isCalled(i, name) {
					return true
				}
			}
			return false
		}
		if !slices.ContainsFunc(files, hasIt) {
			return fmt.Errorf("there is no column %q: %s has %s", name, first.src.name, strings.Join(first.names, ", "))
		}
	}
	return nil
}

// Describe prints the statements that would create the tables.
func (m *Import) Describe() error {
	var sql strings.Builder
	for _, t := range m.tables {
		if err := t.plan(); err != nil {
			return err
		}
		t.report(m.Stderr)
		sql.WriteString(t.createSQL())
	}
	_, err := io.WriteString(m.Stdout, sql.String())
	return err
}

// Load creates the tables that are missing and loads all files, in one transaction.
func (m *Import) Load(ctx context.Context, c *shell.Client) error {
	result, err := m.load(ctx, c)
	if _, fromServer := errors.AsType[*pgconn.PgError](err); fromServer || err != nil && c.Conn.IsClosed() {
		return c.Failure(err, "")
	}
	if err == nil && !m.Quiet {
		// The rows are in, so a closed output must not look like a failure.
		_, _ = io.WriteString(m.Stdout, result)
	}
	return err
}

func (m *Import) load(ctx context.Context, c *shell.Client) (result string, err error) {
	session := loader{conn: c.Conn}
	if m.RejectTable != "" {
		if session.rejectTable, err = QuoteTable(m.RejectTable); err != nil {
			return "", err
		}
	}
	if err := session.exec(ctx, "BEGIN"); err != nil {
		return "", err
	}
	for _, t := range m.tables {
		if err := t.lookUp(ctx, &session); err != nil {
			return "", err
		}
		if err := t.plan(); err != nil {
			return "", err
		}
		t.report(m.Stderr)
	}
	for _, t := range m.tables {
		l := session
		if err := t.load(ctx, c, &l); err != nil {
			return "", err
		}
		line := fmt.Sprintf("Loaded %s into the new table %s", counted(l.rows, "row"), t.label)
		if t.exists {
			line = fmt.Sprintf("Appended %s to the table %s", counted(l.rows, "row"), t.label)
		}
		if l.rejected > 0 {
			line += fmt.Sprintf(", and set %s aside in %s", counted(l.rejected, "bad row"), m.RejectTable)
		}
		result += printable(line) + ".\n"
	}
	return result, session.exec(ctx, "COMMIT")
}

func (t *table) load(ctx context.Context, c *shell.Client, l *loader) error {
	if l.table, l.created = t.name, !t.exists; l.created {
		if err := l.exec(ctx, t.createSQL()); err != nil {
			return err
		}
	}
	for _, f := range t.files {
		if l.src = f.src; len(f.targets) == 0 {
			continue
		}
		f.src.startBar = func() *progress.Bar { return c.Progress("Loading "+printable(f.src.name), f.src.size) }
		err := f.content.load(ctx, l, f.targets)
		f.src.bar.Stop()
		if err = cmp.Or(f.src.checkUnchanged(), err); err != nil {
			return err
		}
	}
	return nil
}
