package command_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge"
)

var (
	copySeed   = flag.Uint64("copy-seed", 1, "the seed of the statements that are compared with PostgreSQL")
	copyRounds = flag.Int("copy-rounds", 150, "how many statements of each kind are compared with PostgreSQL")
)

// witness tells all that a client sees of a COPY.
type witness struct {
	conn  *pgconn.PgConn
	seen  strings.Builder
	skips bool
}

func newWitness(t *testing.T, config *pgx.ConnConfig, err error) *witness {
	const setup = `create temp table t (a text default 'A', b int default 7, c varchar(3), g int generated always as (b + 1) stored)`
	if err != nil {
		t.Fatal(err)
	}
	w := &witness{}
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { w.note((*pgconn.PgError)(n)) }
	if w.conn, err = pgconn.ConnectConfig(t.Context(), &config.Config); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.conn.Close(context.Background()) })
	if err := w.conn.Exec(t.Context(), setup).Close(); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *witness) note(e *pgconn.PgError) {
	if strings.HasPrefix(e.Hint, "The data seems") {
		e.Hint = ""
	}
	if w.skips && (e.Code == "22P04" || e.Code == "22021" || e.Code == "22P05") {
		// After skipping a row, PostgreSQL goes on naming that row's column and value.
		e.Where, _, _ = strings.Cut(e.Where, ", column")
		e.Where, _, _ = strings.Cut(e.Where, ":")
	}
	fmt.Fprintf(&w.seen, "%s %s; %s; %s; %s; %d\n", e.Code, e.Message, e.Detail, e.Hint, e.Where, e.Position)
}

func (w *witness) outcome(t *testing.T, sql, input string) string {
	w.seen.Reset()
	w.skips = strings.Contains(sql, "on_error ignore")
	var (
		tag pgconn.CommandTag
		err error
	)
	if strings.Contains(sql, "to stdout") {
		tag, err = w.conn.CopyTo(t.Context(), &w.seen, "begin; "+sql)
	} else {
		tag, err = w.conn.CopyFrom(t.Context(), strings.NewReader(input), "begin; "+sql)
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		w.note(e)
		err = nil
	} else if err == nil {
		fmt.Fprintln(&w.seen, tag)
		_, err = w.conn.CopyTo(t.Context(), &w.seen, "copy t to stdout")
	}
	if err = errors.Join(err, w.conn.Exec(t.Context(), "rollback").Close()); err != nil {
		t.Fatal(sql, err)
	}
	return w.seen.String()
}

// dice makes random statements and their input.
type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) options() (sql, input string) {
	choices := strings.Split(`format csv;format csv;format csv;format text;format binary;format 'CSV';format;freeze off;freeze 2;freeze '0';`+
		`delimiter ',';delimiter 'a';delimiter '';delimiter e'\n';delimiter '"';delimiter 1;delimiter *;null ',';null '"';null e'\r';null 'x';null;`+
		`default 'x';default ',';default '"';default e'\n';default '';default '\N';header;header match;header 1;header '1';header 'true on';header off;`+
		`quote ',';quote 'xx';quote 'x';escape '';escape 'x';force_quote *;force_quote (a);force_quote a;force_not_null *;force_not_null (z);`+
		`force_not_null (g);force_null (a, a);force_null (c, z);force_null (c);force_null;encoding 'x';encoding latin1;encoding;on_error stop;`+
		`on_error 'IGNORE';on_error ignore;on_error x;on_error;log_verbosity silent;log_verbosity verbose;log_verbosity default;log_verbosity 1;`+
		`reject_limit 1;reject_limit 0;reject_limit -1;reject_limit '2';reject_limit x;reject_limit 1.5;reject_limit 9999999999;reject_limit;`+
		`reject_limit true;reject_limit (a);oids`, ";")
	old := strings.Split(`binary;csv;csv;header;delimiter as '|';null as 'x';quote as 'x';escape 'x';force quote *;force quote a;`+
		`force not null a, c;force not null *;force null b;force null *;encoding 'latin1'`, ";")
	open, separator, end := "(", ", ", ")"
	if d.IntN(6) == 0 {
		choices, open, separator, end = old, "with ", " ", ""
	}
	var given []string
	for range 1 + d.IntN(4) {
		given = append(given, d.pick(choices...))
	}
	return "copy t " + d.pick("", "(a, b) ") + d.pick("from stdin ", "from stdin ", "to stdout ") + open + strings.Join(given, separator) + end, ""
}

func (d dice) data() (sql, input string) {
	delimiter, end := "\t", d.pick("\n", "\n", "\r\n", "\r")
	options := []string{"format text"}
	maybe := func(choices ...string) {
		if d.IntN(3) == 0 {
			options = append(options, d.pick(choices...))
		}
	}
	if d.IntN(2) == 0 {
		options[0], delimiter = "format csv", ","
		maybe(`escape '\'`, `escape 'x'`, `quote '\'`)
		maybe("force_null *", "force_null (b)")
		maybe("force_not_null *", "force_not_null (c)")
	}
	maybe("null 'x'", "null ''", `null '\.'`)
	maybe(`default '\D'`, "default 'D'")
	maybe("header", "header match")
	maybe("encoding 'latin1'", "encoding 'win1252'", "encoding 'utf8'")
	maybe("on_error ignore", "on_error ignore, log_verbosity verbose", "on_error ignore, reject_limit 2", "on_error ignore, log_verbosity silent")
	if input = d.pick("", "a,b,c\n"); input != "" {
		input = strings.NewReplacer(",", delimiter, "\n", end).Replace(input)
	}
	for range d.IntN(5) {
		for _, after := range []string{delimiter, delimiter, end} {
			input += d.pick("1", "1", "22", "22", "", `\N`, `\D`, "D", "x", `"3"`, `""`, "\"4\n\"", "\"5\r\n\"", "4444")
			for d.IntN(12) == 0 {
				input += d.pick("\n", "\r", "\r\n", `"`, `\`, `\.`, end+`\.`+end, delimiter, "é", "\x81", "\xe2", "\x00", `\377`, `\x41`, `\"`, " ")
			}
			if d.IntN(30) > 0 {
				input += after
			}
		}
	}
	// PostgreSQL looks past a CR, and so blames its line for a bad byte that starts the next.
	input = strings.NewReplacer("\r\x00", "\r", "\r\x81", "\r", "\r\xe2", "\r").Replace(input)
	return "copy t from stdin (" + strings.Join(options, ", ") + ")" + d.pick("", "", " where b < 22"), input
}

func TestCopyAgreesWithPostgreSQL(t *testing.T) {
	conninfo := os.Getenv("BARGE_ORACLE")
	if conninfo == "" {
		t.Skip("BARGE_ORACLE does not name a PostgreSQL server")
	}
	config, err := pgx.ParseConfig(conninfo)
	oracle := newWitness(t, config, err)
	db, err := barge.Open("")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	config, err = db.ConnConfig()
	ours := newWitness(t, config, err)

	d := dice{rand.New(rand.NewPCG(*copySeed, 0))}
	for range *copyRounds {
		for _, roll := range []func() (string, string){d.options, d.data} {
			sql, input := roll()
			if got, want := ours.outcome(t, sql, input), oracle.outcome(t, sql, input); got != want {
				t.Errorf("%s with %q\n got %q\nwant %q", sql, input, got, want)
			}
		}
	}
}
