package sqltest

import (
	"hash/crc32"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/fuzzcheck"
	"github.com/barge/barge/internal/pgwire"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/pgerr"
)

// FuzzSQL parses, binds, plans and runs statements that are made from those of the corpus.
func FuzzSQL(f *testing.F) {
	fuzzCorpus(f, "joins.sql", func(cases []testCase) string { return cases[0].sql })
}

// FuzzPLpgSQL does the same with routines and DO blocks, each with the statements after it, which call it.
func FuzzPLpgSQL(f *testing.F) {
	fuzzCorpus(f, "procedures.sql", func(cases []testCase) (sql string) {
		if procedural.MatchString(cases[0].sql) {
			for _, c := range cases[:min(3, len(cases))] {
				sql += c.sql
			}
		}
		return sql
	})
}

var (
	procedural = regexp.MustCompile(`(?i)^do |language plpgsql`)
	setUp      = regexp.MustCompile(`(?i)^(create|alter|insert)\b`)
	sqlToken   = regexp.MustCompile(`'[^']*'|"[^"]*"|\$\w*\$|[\pL\w$]+|[-+*/<>=~!@#%^&|?:]+|\.\.|\S`)
	// alsoInternal has the mistakes of users to which PostgreSQL too gives XX000.
	alsoInternal = regexp.MustCompile(`^(could not open relation with OID|unrecognized object type abbreviation|procedure returned null record)`)
)

// fuzzCorpus runs SQL in a clone of the database that a script of the corpus makes. Changed
// bytes seldom get past the grammar, so an input also has edits of whole tokens. seed makes
// an input of the first of some cases. A plain test tries a few from the sample script.
func fuzzCorpus(f *testing.F, sample string, seed func([]testCase) string) {
	paths := []string{"testdata/" + sample}
	if fuzzcheck.Generating() {
		paths, _ = filepath.Glob("testdata/*.sql")
	}
	stages := map[string]*fuzzStage{}
	var seeds []string
	for _, path := range paths {
		s := &fuzzStage{script: readScript(f, path)}
		stages[filepath.Base(path)] = s
		for i := range s.cases {
			if sql := seed(s.cases[i:]); sql != "" {
				seeds = append(seeds, filepath.Base(path)+"\n"+sql)
			}
		}
	}
	// Trying every seed would take up a short run, so each run starts from others.
	count := 3
	if fuzzcheck.Generating() {
		count = 600
		rand.Shuffle(len(seeds), reflect.Swapper(seeds))
	}
	for _, text := range seeds[:min(count, len(seeds))] {
		f.Add(text, uint64(0), uint64(0), uint64(0))
	}
	f.Add(sample+"\n"+`select operator, E'a\'', $a$b$a$, ((select 1)) not /* c */ in (case when "a" then $1 end);`, uint64(1), uint64(2), uint64(3))
	f.Fuzz(func(t *testing.T, text string, edit1, edit2, edit3 uint64) {
		name, sql, _ := strings.Cut(text, "\n")
		s := stages[name]
		if s == nil {
			s = stages[sample]
		}
		s.prepare(t)
		fuzzcheck.Memory(t)
		for _, number := range []uint64{edit1, edit2, edit3} {
			sql = s.editParsing(t, sql, number)
		}
		t.Logf("after %s: %s", s.path, sql)
		var c client
		for sql != "" {
			statement, rest, _ := parse.Split(sql)
			if statement+rest != sql {
				t.Fatalf("split into %q and %q", statement, rest)
			}
			if _, err := parse.Parse(statement); fuzzcheck.Error(t, err) != nil || statement == "" {
				return
			}
			if c.PgConn == nil {
				// With another schema first in the path, the script's own CREATE statements succeed again.
				_, c = openAsGuest(t, s.image, "fresh, public")
			}
			if sql = rest; !c.attempt(statement) {
				return
			}
		}
	})
}

// attempt runs any statement, with a line of data if it asks for some, and reports whether
// the session has outlived it.
func (c client) attempt(sql string) bool {
	for c.Frontend().Send(&pgproto3.Query{String: sql}); c.Frontend().Flush() == nil; {
		reply, err := c.Frontend().Receive()
		if err != nil {
			break
		}
		switch reply := reply.(type) {
		case *pgproto3.CopyInResponse:
			c.Frontend().Send(&pgproto3.CopyData{Data: []byte("1\n")})
			c.Frontend().Send(&pgproto3.CopyDone{})
		case *pgproto3.ErrorResponse:
			if !alsoInternal.MatchString(reply.Message) {
				_ = fuzzcheck.Error(c.t, pgconn.ErrorResponseToPgError(reply))
			}
		case *pgproto3.ReadyForQuery:
			return true
		}
	}
	return false
}

// fuzzStage is a script, with the objects that it makes and the tokens that it uses.
type fuzzStage struct {
	script
	image  *engine.Image
	tokens []string
}

func (s *fuzzStage) prepare(t *testing.T) {
	if s.image != nil {
		return
	}
	db, c := openAsGuest(t, nil, "public")
	for _, tc := range s.cases {
		s.tokens = append(s.tokens, sqlToken.FindAllString(tc.sql, -1)...)
		// Those that fill large tables would slow every input.
		if setUp.MatchString(tc.sql) && !strings.Contains(tc.sql, "000") {
			c.attempt(tc.sql)
		}
	}
	s.tokens = append(s.tokens, "NULL", "*", "DEFAULT", "$1", "''", "-1", "2147483647", "9223372036854775807", "'NaN'", "'infinity'", "()", "ROW()")
	db.server.Close()
	var err error
	if s.image, err = db.engine.Freeze(); err != nil {
		t.Fatal(err)
	}
}

// editParsing looks for an edit that the grammar accepts, starting from a number. Zero changes nothing.
func (s *fuzzStage) editParsing(t *testing.T, sql string, number uint64) string {
	const attempts = 8
	for i := uint64(0); number != 0 && i < attempts; i++ {
		edited := s.edit(sql, number*attempts+i)
		if _, err := parse.Parse(edited); err == nil {
			return edited
		} else if pgerr.CodeOf(err) == pgerr.InternalError {
			t.Log(edited)
			_ = fuzzcheck.Error(t, err)
		}
	}
	return sql
}

// edit removes, inserts or replaces some tokens, in a way that a number picks.
func (s *fuzzStage) edit(sql string, number uint64) string {
	places := sqlToken.FindAllStringIndex(sql, -1)
	if len(places) == 0 {
		return sql
	}
	// The fuzzer tries few numbers, and small ones, so the text has a say too.
	random := rand.New(rand.NewPCG(number, uint64(crc32.ChecksumIEEE([]byte(sql)))))
	at, from, count := random.IntN(len(places)), random.IntN(len(s.tokens)), 1+random.IntN(5)
	start, end := places[at][0], places[at][1]
	text := strings.Join(s.tokens[from:min(from+count, len(s.tokens))], " ")
	switch random.IntN(8) {
	case 0:
		end, text = places[min(at+count, len(places))-1][1], ""
	case 1:
		end = start
	case 2:
		end = places[min(at+random.IntN(3), len(places)-1)][1]
	case 3:
		other := places[from%len(places)]
		text = sql[other[0]:other[1]]
	default:
		text = s.tokenLike(sql[start:end], from)
	}
	return sql[:start] + " " + text + " " + sql[end:]
}

// tokenLike returns the next of the script's tokens that is a name, a constant or an operator, as old is.
func (s *fuzzStage) tokenLike(old string, from int) string {
	class := func(token string) int {
		return slices.IndexFunc([]string{"0123456789'", "+-*/<>=~!@#%^&|?", "()[],;.:"}, func(set string) bool { return strings.IndexByte(set, token[0]) >= 0 })
	}
	for _, token := range s.tokens[from:] {
		if class(token) == class(old) {
			return token
		}
	}
	return "NULL"
}

// openAsGuest connects to a new database in memory, or to a clone, as a role that may
// create objects but cannot reach the machine's files.
func openAsGuest(t testing.TB, image *engine.Image, path string) (*database, client) {
	e, err := engine.Open(engine.Options{Base: image, MemoryLimit: 64 << 20})
	mustDo(t, err)
	server, err := pgwire.NewServer(e, pgwire.Config{})
	mustDo(t, err)
	db := &database{e, server}
	t.Cleanup(func() { mustDo(t, db.close()) })
	if image == nil {
		owner, err := server.Connect(t.Context())
		mustDo(t, err)
		mustDo(t, owner.PgConn().Exec(t.Context(), `CREATE ROLE guest LOGIN; CREATE SCHEMA fresh AUTHORIZATION guest;
			GRANT ALL ON SCHEMA public TO guest; GRANT ALL ON DATABASE postgres TO guest`).Close())
	}
	config, err := server.ClientConfig()
	mustDo(t, err)
	config.User, config.RuntimeParams = "guest", map[string]string{"search_path": path, "statement_timeout": "100"}
	conn, err := pgx.ConnectConfig(t.Context(), config)
	mustDo(t, err)
	test, _ := t.(*testing.T)
	return db, client{conn.PgConn(), test}
}

// patternUses are the functions that parse a language of their own from $2, and apply it to $1.
var patternUses = []string{
	`regexp_matches($1, $2, 'g'), regexp_replace($1, $2, $1, 'gi'), regexp_split_to_array($1, $2, 'nx'), $1 ~ $2`,
	`regexp_instr($1, $2, 2, 2, 1, '', 1), regexp_count($1, $2), regexp_like($1, '^(a+)b', $2)`,
	`$1::text SIMILAR TO $2, substring($1 SIMILAR $2 ESCAPE '#')`,
	`$1::text LIKE $2, $1 ILIKE $2 ESCAPE '#'`,
	`to_timestamp($1, $2), to_date($1, $2)`,
	`to_char($1::timestamptz, $2)`,
	`to_char($1::interval, $2)`,
	`to_char($1::numeric, $2), to_char($1::float8, $2), to_char($1::bigint, $2)`,
	`to_number($1, $2)`,
	`format(left($2, 7), $1::text, 5, NULL)`,
}

// FuzzPattern tries regular expressions, LIKE and SIMILAR TO patterns, and format pictures.
func FuzzPattern(f *testing.F) {
	for use, seeds := range [][]string{
		{"abab c\n1", `(?i)^(a|b){1,3}?\1(?=c)[[:alpha:]\d-]\y`, `***:(?:\x61|[^\w]+)*$|(?<!a)\u0062.`}, {"aab aab", "(a*)(b)", "ix"},
		{"abc", `%#"[a-c]{2}#"(_|x)+`}, {"aÉc", `_%é#%\_`},
		{"2001-02-03 04:05:06.7 pm +01:30", "YYYY-MM-DD HH12:MI:SS.FF1 am TZH:TZM", `FXY,YYY Mon DDDth "x" SSSS US OF`},
		{"2001-02-03 04:05:06", "FMDay TMMonth IYYY-IW-ID J CC RM Q WW TZ B.C. DDth"}, {"1 year -2 days 03:04", "YYYY DDD HH24 MS"},
		{"-1234", "FM9G999D00PR", "S0V9th L", "9.9EEEE", "RN"}, {"<1,234.5>", "9G999D9PR", "L99V9MI", "RN"}, {"a'b", "%2$-*L", "%I %s%%"},
	} {
		for _, pattern := range seeds[1:] {
			f.Add(uint8(use), seeds[0], pattern)
		}
	}
	_, c := openAsGuest(f, nil, "public")
	f.Fuzz(func(t *testing.T, use uint8, text, pattern string) {
		fuzzcheck.Memory(t)
		sql := "SELECT " + patternUses[int(use)%len(patternUses)]
		_, err := c.ExecParams(t.Context(), sql, [][]byte{[]byte(text), []byte(pattern)}, []uint32{pgtype.TextOID, pgtype.TextOID}, nil, nil).Close()
		_ = fuzzcheck.Error(t, err)
	})
}
