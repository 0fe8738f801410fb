package session

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
)

// shortStatements returns functions that each run one prepared statement on a random row.
func shortStatements(t testing.TB, rows int) map[string]func() {
	s := connect(t, openEngine(t))
	s.runs(fmt.Sprintf(`create table accounts as select g as id, g / 1000 as branch, 0 as balance, ''::char(84) as filler from generate_series(1, %d) g;
		alter table accounts add primary key (id); create table history (id int, at timestamp, filler char(22))`, rows))
	runs := map[string]func(){}
	for name, sql := range map[string]string{
		"select": "select balance from accounts where id = $1",
		"update": "update accounts set balance = balance + 1 where id = $1",
		"insert": "insert into history (id, at) values ($1, current_timestamp)",
	} {
		must(t, s.Parse(t.Context(), name, sql, nil))
		ctx, binding := t.Context(), Binding{Statement: name, Params: make([][]byte, 1)}
		runs[name] = func() {
			s.got.values, s.got.tags = s.got.values[:0], s.got.tags[:0]
			binding.Params[0] = strconv.AppendInt(binding.Params[0][:0], 1+rand.Int64N(int64(rows)), 10)
			if err := cmp.Or(s.Bind(ctx, binding), s.Execute(ctx, "", 0), s.Sync(ctx)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return runs
}

func BenchmarkShortStatements(b *testing.B) {
	for name, run := range shortStatements(b, 1_000_000) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				run()
			}
		})
	}
}
