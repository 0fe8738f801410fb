package builtin

import (
	"context"
	"errors"
	goflag "flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// testdata/answers.txt holds what PostgreSQL 18 answers for a sample of calls of
// every overload: a title line, then one line for each call, with its arguments
// and result separated by tabs. With -postgres the tests ask a server instead,
// about as many calls as -calls says; with -record they also rewrite the file.
var (
	server   = goflag.String("postgres", "", "connection string of a PostgreSQL 18 server with the C locale")
	perFunc  = goflag.Int("calls", 0, "calls to ask the server about, for each overload")
	recorded = goflag.Bool("record", false, "write the server's answers to "+answersFile)
)

const answersFile = "testdata/answers.txt"

var (
	escaper   = strings.NewReplacer("\n", "␤", "\t", "␉")
	unescaper = strings.NewReplacer("␤", "\n", "␉", "\t")
)

// answer is a call and its result. The arguments of an aggregate are those of
// all its rows, one after another.
type answer struct {
	args []string
	want string
}

func TestAnswers(t *testing.T) {
	var conn *pgconn.PgConn
	var known map[string][]answer
	if *server != "" {
		conn = connect(t)
	} else {
		known = readAnswers(t)
	}
	var file strings.Builder
	for _, c := range callees() {
		t.Run(strings.Replace(c.title(), "/", ":", 2), func(t *testing.T) {
			answers := known[c.title()]
			if conn != nil {
				answers = c.ask(t, conn)
			}
			if len(answers) == 0 {
				t.Fatal("no answers are recorded")
			}
			c.check(t, answers)
			fmt.Fprintf(&file, "== %s\n", c.title())
			for _, a := range answers {
				for _, arg := range a.args {
					file.WriteString(escaper.Replace(arg) + "\t")
				}
				file.WriteString("→" + escaper.Replace(a.want) + "\n")
			}
		})
	}
	if *recorded {
		if err := os.WriteFile(answersFile, []byte(file.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func readAnswers(t *testing.T) map[string][]answer {
	data, err := os.ReadFile(answersFile)
	if err != nil {
		t.Fatal(err)
	}
	known, title := map[string][]answer{}, ""
	for line := range strings.Lines(string(data)) {
		args, want, isAnswer := strings.Cut(strings.TrimSuffix(line, "\n"), "→")
		if !isAnswer {
			title = strings.TrimPrefix(args, "== ")
			continue
		}
		a := answer{strings.Split(args, "\t"), unescaper.Replace(want)}
		a.args = a.args[:len(a.args)-1]
		for i := range a.args {
			a.args[i] = unescaper.Replace(a.args[i])
		}
		known[title] = append(known[title], a)
	}
	return known
}

// check runs each call alone, and then in batches with and without constants.
func (c callee) check(t *testing.T, answers []answer) {
	ctx := newContext(t, c.zone)
	batches := map[string][]answer{}
	for _, a := range answers {
		var got []string
		switch {
		case c.f.Generator != nil:
			got = []string{c.generate(t, ctx, a.args)}
		case c.f.Accumulator != nil:
			got = c.aggregateEveryWay(t, ctx, a.args)
		default:
			got = c.call(t, ctx, a.args)
		}
		if i := slices.IndexFunc(got, func(s string) bool { return !c.agrees(s, a.want) }); i >= 0 {
			t.Errorf("%q: got %q, want %q", a.args, got[i], a.want)
		} else if c.f.Kernel != nil && !strings.HasPrefix(a.want, "ERROR") {
			batches[""] = append(batches[""], a)
			for k, arg := range a.args {
				key := strconv.Itoa(k) + arg
				batches[key] = append(batches[key], a)
			}
		}
	}
	for _, batch := range batches {
		rows := make([][]string, len(batch))
		for i, a := range batch {
			rows[i] = a.args
		}
		for i, got := range c.call(t, ctx, rows...) {
			if !c.agrees(got, batch[i].want) {
				t.Errorf("%q in a batch: got %q, want %q", rows[i], got, batch[i].want)
			}
		}
	}
}

func (c callee) aggregateEveryWay(t *testing.T, ctx *ir.Context, values []string) []string {
	rows := slices.Collect(slices.Chunk(values, max(1, len(c.args))))
	got := []string{
		c.aggregate(t, ctx, rows, 0, 100, false), c.aggregate(t, ctx, rows, 0, 1, false),
		c.aggregate(t, ctx, rows, 2, 100, false), c.aggregate(t, ctx, rows, 2, 1, false),
	}
	// Merging floats rounds in another order.
	if !c.f.Ordered && (c.result.Kind != sqltype.Float || len(rows) < 3 && len(c.args) == 1 && chars.HasWord("sum avg min max", c.name)) {
		got = append(got, c.aggregate(t, ctx, rows, 1, 2, true))
	}
	return got
}

// roughFunctions are those whose last digit differs between C libraries too.
const roughFunctions = "cbrt ||/ sinh cosh tanh asinh acosh atanh erf erfc gamma lgamma"

func (c callee) agrees(got, want string) bool {
	if got == want || !chars.HasWord(roughFunctions, c.name) {
		return got == want
	}
	x, errX := strconv.ParseFloat(got, 64)
	y, errY := strconv.ParseFloat(want, 64)
	return errX == nil && errY == nil && x/y > 1-1e-14 && x/y < 1+1e-14
}

func connect(t *testing.T) *pgconn.PgConn {
	if *server == "" {
		t.Skip("needs -postgres")
	}
	conn, err := pgconn.Connect(t.Context(), *server)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(context.Background()) })
	query(t, conn, "set statement_timeout = '5s'", nil, nil)
	return conn
}

// query returns the rows joined by bars, or the error.
func query(t *testing.T, conn *pgconn.PgConn, sql string, types []sqltype.Type, args []string) string {
	params, oids := make([][]byte, len(args)), make([]uint32, len(args))
	for i, arg := range args {
		if oids[i] = uint32(types[i%len(types)].OID); arg != null {
			params[i] = append([]byte{}, arg...)
		}
	}
	r := conn.ExecParams(t.Context(), sql, params, oids, nil, nil).Read()
	if e, ok := errors.AsType[*pgconn.PgError](r.Err); ok {
		return "ERROR " + e.Code + " " + e.Message
	} else if r.Err != nil {
		t.Fatal(r.Err)
	}
	rows := make([]string, len(r.Rows))
	for i, row := range r.Rows {
		if rows[i] = string(row[0]); row[0] == nil {
			rows[i] = null
		}
	}
	return strings.Join(rows, "|")
}

func (c callee) ask(t *testing.T, conn *pgconn.PgConn) (answers []answer) {
	query(t, conn, "select set_config('timezone', $1, false)", of(tText), []string{c.zone})
	for _, args := range c.draw() {
		answers = append(answers, answer{args, query(t, conn, c.sql(len(args)), c.args, args)})
	}
	return answers
}

// draw picks distinct calls, the same ones each time. By default it picks more
// for a function that has samples of its own.
func (c callee) draw() (calls [][]string) {
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(c.title()))), 0))
	pools, limit := make([][]string, len(c.args)), 10
	for k := range pools {
		pools[k] = samplesFor(c, k)
	}
	switch {
	case *perFunc > 0:
		limit = *perFunc
	case c.f.Comparison != ir.NoComparison:
		limit = 4
	case slices.ContainsFunc(pools, func(p []string) bool {
		return slices.Equal(p, regexps) || slices.Equal(p, likes) || slices.Equal(p, units)
	}):
		limit = 40
	}
	seen := map[string]bool{}
	for tries := 0; tries < 8*limit && len(calls) < limit; tries++ {
		rows, args := 1, []string{}
		if c.f.Accumulator != nil {
			rows = random.IntN(5)
		}
		for range rows {
			for _, pool := range pools {
				args = append(args, pool[random.IntN(len(pool))])
			}
		}
		if key := fmt.Sprintf("%q", args); !seen[key] {
			seen[key], calls = true, append(calls, args)
		}
	}
	return calls
}

func (c callee) sql(count int) string {
	params := make([]string, count)
	for i := range params {
		params[i] = "$" + strconv.Itoa(i+1)
	}
	switch {
	case c.f.Accumulator != nil:
		return c.aggregateSQL(params)
	case c.name == "cast" && c.result.Mod == sqltype.NoMod:
		return `select $1::"` + c.result.Name + `"`
	case c.name == "cast":
		return "select $1::" + c.result.String()
	case c.f.Syntax == ir.OperatorSyntax:
		return "select " + strings.Join(slices.Insert(params, count-1, c.name), " ")
	case c.f.Variadic && chars.HasWord("greatest least", c.name):
		return fmt.Sprintf("select %s(%s)", c.name, strings.Join(params, ", "))
	}
	return fmt.Sprintf(`select pg_catalog."%s"(%s) limit %d`, c.name, strings.Join(params, ", "), setLimit)
}

func (c callee) aggregateSQL(params []string) string {
	columns, where := []string{"*", "a", "a, b"}[len(c.args)], ""
	if len(params) == 0 {
		for _, t := range c.args {
			params = append(params, "null::"+t.Name)
		}
		where = "where false"
	}
	var rows []string
	for row := range slices.Chunk(params, max(1, len(c.args))) {
		rows = append(rows, "("+strings.Join(row, ", ")+")")
	}
	if len(rows) == 0 {
		return fmt.Sprintf("select %s(*) %s", c.name, where)
	}
	return fmt.Sprintf("select %s(%s) from (values %s) v (%s) %s", c.name, columns, strings.Join(rows, ", "), columns, where)
}

// TestSignatures compares the table with the server's catalogs, both ways.
func TestSignatures(t *testing.T) {
	conn := connect(t)
	var oids []string
	for _, typ := range systype.Builtins() {
		if !isUnsampled(typ) {
			oids = append(oids, strconv.Itoa(int(typ.OID)))
		}
	}
	ours := "'{" + strings.Join(oids, ",") + "}'::oid[]"
	theirs := strings.Split(query(t, conn, `
		select distinct format('%s(%s) %s %s', name, array_to_string(types[0:n-1], ','), prorettype, provolatile)
		from (select proname, oid, pronargdefaults from pg_proc
				where oid not in (select aggfnoid from pg_aggregate where aggkind <> 'n') union all select oprname, oprcode, 0 from pg_operator) f (name, id, optional)
			join pg_proc p on p.oid = id, cast(proargtypes as oid[]) types, generate_series(pronargs - optional, pronargs) n
		where types <@ `+ours+` and prorettype = any(`+ours+`) and name !~ '[|]'`, nil, nil), "|")
	var mine []string
	for _, byName := range []map[string][]*ir.Func{builtins().functions, builtins().operators} {
		for name, overloads := range byName {
			for _, f := range overloads {
				if _, isKeyword := clockKeywords[name]; !isKeyword && name != "is_json" && f.Extension == "" && !f.OrderedSet && !strings.ContainsAny(name, "|.") && !slices.ContainsFunc(append(of(f.Result), f.Args...), isUnsampled) {
					mine = append(mine, signatures(f)...)
				}
			}
		}
	}
	for _, s := range mine {
		if !slices.Contains(theirs, s) {
			t.Errorf("PostgreSQL lacks %s", s)
		}
	}
	for _, s := range theirs {
		name, _, _ := strings.Cut(s, "(")
		// The binder turns a call of a type's name into a cast.
		if _, isCast := systype.ByName(name); !isCast && !slices.Contains(mine, s) && len(Functions(name))+len(Operators(name)) > 0 && !Unbuilt(name) {
			t.Errorf("missing %s", s)
		}
	}
}

func isUnsampled(t sqltype.Type) bool {
	return t.IsRow() || t.Category != sqltype.Pseudo && typeSamples[t.Name] == nil
}

// signatures has one for each number of arguments that the defaults allow.
func signatures(f *ir.Func) (all []string) {
	args := make([]string, len(f.Args))
	for i, t := range f.Args {
		args[i] = strconv.Itoa(int(t.OID))
	}
	volatility := map[catalog.Volatility]string{catalog.Immutable: "i", catalog.Stable: "s", catalog.Volatile: "v"}
	for n := len(args); n == len(args) || n >= 0 && f.Params != nil && f.Params[n].Default != ""; n-- {
		all = append(all, fmt.Sprintf("%s(%s) %d %s", f.Name, strings.Join(args[:n], ","), f.Result.OID, volatility[f.Volatility]))
	}
	return all
}
