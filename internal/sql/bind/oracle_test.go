package bind

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

var oracle = flag.String("postgres", "", "rewrite the answers in testdata from the PostgreSQL 18 at this `URL`, whose database must be empty")

// A file of cases has a statement on each line. The indented line after it is
// what PostgreSQL answers when asked to prepare that statement.
type bindCase struct{ sql, want string }

func readCases(path string) []bindCase {
	var cases []bindCase
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		line = strings.TrimSuffix(line, "\n")
		if want, ok := strings.CutPrefix(line, "\t"); ok {
			cases[len(cases)-1].want = want
		} else {
			cases = append(cases, bindCase{sql: line})
		}
	}
	return cases
}

func caseFiles() []string { return must(filepath.Glob("testdata/*.txt")) }

func TestAgreesWithPostgreSQL(t *testing.T) {
	if *oracle != "" {
		rewriteAnswers(t)
	}
	c := newCatalog(t)
	for _, path := range caseFiles() {
		for _, test := range readCases(path) {
			if got := describeBound(c.bind(test.sql)); got != test.want {
				t.Errorf("%s\n got %s\nwant %s", test.sql, got, test.want)
			}
		}
	}
}

func describeBound(bound *ir.Bound, err error) string {
	if err != nil {
		return describeError(pgerr.From(err))
	}
	var columns []ir.Column
	switch s := bound.Statement.(type) {
	case *ir.Select:
		columns = s.Query.Columns()
	case *ir.Change:
		columns = ir.ColumnsOf(s.Returning)
	}
	return describeShape(bound.Params, columns)
}

func describeError(e *pgerr.Error) string {
	return strings.TrimRight(fmt.Sprintf("%s at %d: %s | %s | %s", e.Code, e.Position, e.Message, e.Detail, e.Hint), " |")
}

func describeShape(params []sqltype.Type, columns []ir.Column) string {
	var parts []string
	for i, t := range params {
		parts = append(parts, fmt.Sprintf("$%d %s", i+1, t))
	}
	for _, c := range columns {
		text := c.Name + " " + c.Type.String()
		if c.Type.Is(sqltype.Interval) && c.Type.Mod != sqltype.NoMod {
			text += fmt.Sprintf("(%#x)", c.Type.Mod)
		}
		parts = append(parts, text)
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func rewriteAnswers(t *testing.T) {
	conn := must(pgconn.Connect(t.Context(), *oracle))
	defer conn.Close(t.Context())
	run := func(sql string) { must(conn.Exec(t.Context(), sql).ReadAll()) }
	run("begin;" + schemaSQL() + "savepoint ready")
	for _, path := range caseFiles() {
		var out strings.Builder
		for _, test := range readCases(path) {
			fmt.Fprintf(&out, "%s\n\t%s\n", test.sql, describePrepared(conn.Prepare(t.Context(), "", test.sql, nil)))
			run("rollback to ready")
		}
		if err := os.WriteFile(path, []byte(out.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func describePrepared(d *pgconn.StatementDescription, err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return describeError(&pgerr.Error{Code: pgerr.Code(e.Code), Position: int(e.Position), Message: e.Message, Detail: e.Detail, Hint: e.Hint})
	}
	typeOf := func(oid uint32, mod int32) sqltype.Type {
		t, _ := systype.ByOID(sqltype.OID(oid))
		return t.WithMod(mod)
	}
	var (
		params  []sqltype.Type
		columns []ir.Column
	)
	for _, oid := range must(d, err).ParamOIDs {
		params = append(params, typeOf(oid, sqltype.NoMod))
	}
	for _, f := range d.Fields {
		columns = append(columns, ir.Column{Name: f.Name, Type: typeOf(f.DataTypeOID, f.TypeModifier)})
	}
	return describeShape(params, columns)
}
