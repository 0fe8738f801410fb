package bind

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// dump writes out a tree without the deparser's help. It numbers columns in the
// order met, and leaves out what only labels things.
type dump struct {
	strings.Builder
	ids map[ir.ColumnID]int
	met int
}

func dumpOf(tree any) string {
	d := dump{ids: map[ir.ColumnID]int{}}
	d.value(reflect.ValueOf(tree))
	return d.String()
}

func (d *dump) value(v reflect.Value) {
	switch x := v.Interface().(type) {
	case nil:
	case ir.ColumnID:
		if _, ok := d.ids[x]; !ok {
			d.ids[x] = d.met
			d.met++
		}
		fmt.Fprintf(d, "@%d", d.ids[x])
	case sqltype.Type:
		fmt.Fprint(d, x, x.Mod)
	case *vector.Vector:
		if fmt.Fprint(d, x.Type, x.Type.Mod, x.IsNull(0), x.ScaleAt(0)); x.IsSpan(0) {
			fmt.Fprintf(d, "%q", x.Bytes(0))
		} else {
			fmt.Fprint(d, x.Words)
		}
	case *ir.Const:
		if x != nil {
			d.value(reflect.ValueOf(x.Value))
		}
	case *ir.Query:
		// A use of a shared WITH query is wrapped once more each time that it is read back.
		if inner := wrappedBy(x); inner != nil {
			d.value(reflect.ValueOf(inner))
			for i, t := range x.Targets {
				d.ids[t.ID] = d.ids[inner.Targets[i].ID]
			}
			return
		}
		d.composite(v)
	case *ir.Func:
		// One that wraps another is made anew for each call.
		if x != nil && x.Of != nil {
			fmt.Fprint(d, x.Syntax, " of ")
			x = x.Of
		}
		fmt.Fprintf(d, "%p", x)
	case *catalog.Relation, *catalog.Function:
		fmt.Fprintf(d, "%p", x)
	default:
		d.composite(v)
	}
	d.WriteByte(' ')
}

// wrappedBy returns the query under q if both only pass on the columns of their source.
func wrappedBy(q *ir.Query) *ir.Query {
	if !passesOn(q) {
		return nil
	}
	if sub, ok := q.From.(*ir.Subselect); ok && passesOn(sub.Query) {
		return sub.Query
	}
	return nil
}

func passesOn(q *ir.Query) bool {
	return q != nil && q.From != nil && reflect.DeepEqual(q, &ir.Query{From: q.From, Targets: q.Targets}) &&
		slices.EqualFunc(q.Targets, q.From.Output(), func(t ir.Target, c ir.Column) bool { return Equal(t.Expr, c.Ref()) })
}

func (d *dump) composite(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			d.value(v.Elem())
		}
	case reflect.Slice:
		fmt.Fprintf(d, "[%d]", v.Len())
		for i := range v.Len() {
			d.value(v.Index(i))
		}
	case reflect.Struct:
		d.WriteString(v.Type().Name() + "{")
		for field, value := range v.Fields() {
			if !slices.Contains([]string{"Name", "Alias", "Explicit", "With"}, field.Name) {
				d.value(value)
			}
		}
		d.WriteString("}")
	default:
		fmt.Fprint(d, v)
	}
}

func (c *fakeCatalog) rebind(sql string, params []sqltype.Type) (*ir.Query, error) {
	statements, err := parse.Canonical(sql)
	if err != nil {
		return nil, err
	}
	env := c.env()
	env.Params = params
	b := newBinder(c.t.Context(), env, statements[0])
	defer b.enterStored()()
	return b.query(statements[0].Node)
}

func TestCanonicalSQLBindsToAnEqualTree(t *testing.T) {
	c, checked := newCatalog(t), 0
	for _, path := range caseFiles() {
		for _, test := range readCases(path) {
			bound, err := c.bind(test.sql)
			if err != nil || bound.Statement.Command() != "SELECT" || slices.ContainsFunc(bound.CTEs, func(w *ir.CTE) bool { return w.Change != nil }) {
				continue
			}
			q := bound.Statement.(*ir.Select).Query
			sql := deparse.Query(q)
			again, err := c.rebind(sql, bound.Params)
			switch checked++; {
			case err != nil:
				t.Errorf("%s\n%s\n%v", test.sql, sql, err)
			case dumpOf(again) != dumpOf(q):
				t.Errorf("%s\n%s\n first %s\nsecond %s", test.sql, sql, dumpOf(q), dumpOf(again))
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d queries were checked", checked)
	}
}

// Stored views outlive the program, so their spelling is a disk format.
func TestCanonicalSpelling(t *testing.T) {
	c := newCatalog(t)
	for sql, want := range map[string]string{
		`select a + 1 + c as "x""y", 'it''s' from t order by b desc limit 1`: `SELECT ("#own"."#1" OPERATOR(pg_catalog.+) '1'::pg_catalog."int4")::pg_catalog."numeric"` +
			` OPERATOR(pg_catalog.+) "#own"."#3" AS "x""y", 'it''s'::pg_catalog."text" AS "?column?" FROM "#1" AS "#own"` +
			` ORDER BY "#own"."#2" DESC NULLS FIRST LIMIT '1'::pg_catalog."int4"::pg_catalog."int8"`,
		`select add(a), count(*) from v join m using (a) group by a`: `SELECT "#101"("#own"."#1") AS "add",` +
			` pg_catalog."count"(*) AS "count" FROM "#5" AS "#own" JOIN "#7" AS "#own_1" ON "#using"("#own"."#1" OPERATOR(pg_catalog.=) "#own_1"."#1") GROUP BY "#own"."#1"`,
		`select (select 'u'::regclass from t) from t`: `SELECT CAST((SELECT '2'::pg_catalog."regclass" AS "regclass" FROM "#1" AS "#own_1")` +
			` AS pg_catalog."regclass") AS "regclass" FROM "#1" AS "#own"`,
		`with w as (select a from t x) select 1 from w, u y cross join u z`: `WITH "with 0 w" AS (SELECT "x"."#1" AS "a" FROM "#1" AS "x")` +
			` SELECT '1'::pg_catalog."int4" AS "?column?" FROM "with 0 w" AS "w", "#2" AS "y" CROSS JOIN "#2" AS "z"`,
	} {
		if got := deparse.Query(c.query(sql)); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestStoredSQLIgnoresSettings(t *testing.T) {
	c := newCatalog(t)
	env := c.env()
	env.Style = &datum.Style{Zone: must(datum.LoadZone("Asia/Tokyo")), DateOrder: datum.DMY, FloatDigits: -10}
	s := must(parse.Parse(`select '01/02/2020 09:00'::timestamptz, '0.1234567890123'::float8`))[0]
	q := must(Statement(t.Context(), env, s)).Statement.(*ir.Select).Query
	want := c.query(`select '2020-02-01 00:00Z'::timestamptz, '0.1234567890123'::float8`)
	if got := must(c.rebind(deparse.Query(q), nil)); dumpOf(got) != dumpOf(want) {
		t.Errorf("got %s", deparse.Query(got))
	}
}

func TestViewFollowsRenamedAndDroppedColumns(t *testing.T) {
	c := newCatalog(t)
	table := c.relations[0]
	table.Name, table.Schema.Columns[1].Dropped = "renamed", true
	table.Schema.Columns[3].Name, table.Schema.Columns[4].Name = "moved", "#4"
	view := c.query("select * from v").From.(*ir.Subselect).Query
	if got := deparse.Describe(view.Targets[1].Expr); got != "moved" {
		t.Errorf("the view's column d reads %s", got)
	}
}

func TestViewThatReadsItself(t *testing.T) {
	c := newCatalog(t)
	c.relations[4].Query = deparse.Query(c.query("select a, d, twice from vv"))
	if _, err := c.bind("select * from vv"); pgerr.CodeOf(err) != pgerr.InvalidObjectDefinition {
		t.Errorf("got %v", err)
	}
}

func TestDependenciesAreDirect(t *testing.T) {
	c := newCatalog(t)
	q := c.query(`select pick('a'), (select 's.t'::regclass from u), null::regclass from vv, vv x`)
	if got, want := deparse.Dependencies(q), []catalog.OID{2, 3, 6, 105}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got, want := deparse.ExprDependencies(q.Targets[0].Expr), []catalog.OID{105}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDescribe(t *testing.T) {
	q := newCatalog(t).query(`select (a + 1) * c > 2 and d in ('x', 'y') and not exists (select) and add(a)::text is null from t`)
	want := `(((a + 1) * c) > 2) AND (d IN ('x', 'y')) AND (NOT EXISTS (subquery)) AND (add(a)::text IS NULL)`
	if got := deparse.Describe(q.Targets[0].Expr); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
