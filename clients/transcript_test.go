package clients

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/lib/pq"
)

// A transcript is what a Go client saw.
type transcript struct {
	t *testing.T
	strings.Builder
}

// note writes a line. JSON follows pointers, and keeps the bounds of strings.
func (tr *transcript) note(values ...any) {
	tr.t.Helper()
	line, err := json.Marshal(values)
	check(tr.t, err)
	fmt.Fprintf(tr, "%s\n", line)
}

// refused notes an error from the server, which there must be.
func (tr *transcript) refused(err error) {
	tr.t.Helper()
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		tr.note(e.Severity, e.Code, e.Message, e.Detail, e.Hint, e.Position, e.SchemaName, e.TableName, e.ColumnName, e.DataTypeName, e.ConstraintName)
	} else if e, ok := errors.AsType[*pq.Error](err); ok {
		tr.note(e.Severity, e.Code, e.Message, e.Detail, e.Hint, e.Position, e.Schema, e.Table, e.Column, e.DataTypeName, e.Constraint)
	} else {
		tr.t.Fatalf("got %v, and not an error from the server", err)
	}
}

// open connects through database/sql.
func (d database) open(t *testing.T, driver string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, d.url())
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// describeSchema lists the columns, constraints and indexes that a tool has made.
const describeSchema = `
	SELECT table_name, column_name, data_type, character_maximum_length, is_nullable, column_default, is_identity
	FROM information_schema.columns WHERE table_schema = 'public' ORDER BY table_name, ordinal_position;
	SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint
	WHERE connamespace = 'public'::regnamespace ORDER BY 1, 2;
	SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1`
