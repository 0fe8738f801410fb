package datum

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var (
	postgres  = flag.String("postgres", "", "rewrite the expected results from the PostgreSQL server at this `URL`")
	caseFiles = flag.String("cases", "testdata/*.tsv", "the files of cases")
)

const arrow = "\t=> "

// TestCases runs files whose lines have tab-separated fields, and then what
// PostgreSQL answered:
//
//	set    NAME VALUE  changes a setting
//	TYPE   TEXT        reads a value, and prints it in text and binary
//	$1+$2  X Y         evaluates one of numericOperations
func TestCases(t *testing.T) {
	files, err := filepath.Glob(*caseFiles)
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			if *postgres != "" {
				rewrite(t, file)
			}
			style := DefaultStyle()
			for n, line := range readLines(t, file) {
				input, want, _ := strings.Cut(line, arrow)
				if got := evaluate(t, style, strings.Split(input, "\t")); got != want {
					t.Errorf("line %d: %q\n got %.300s\nwant %.300s", n+1, input, got, want)
				}
			}
		})
	}
}

func readLines(t *testing.T, file string) []string {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

func describeError(code, message, detail, hint string) string {
	return strings.TrimSpace(strings.Join([]string{code, message, detail + hint}, " "))
}

func evaluate(t *testing.T, s *Style, fields []string) string {
	var (
		result string
		err    error
	)
	if fields[0] == "set" {
		result, err = "ok", set(s, fields[1], fields[2])
	} else if op := numericOperations[fields[0]]; op != nil {
		var x Numeric
		x, err = op(number(t, fields[1]), number(t, fields[len(fields)-1]))
		result = x.String()
	} else {
		result, err = roundTrip(t, s, typeNamed(fields[0]), fields[1])
	}
	if e := pgerr.From(err); e != nil {
		return describeError(string(e.Code), e.Message, e.Detail, e.Hint)
	}
	return result
}

func set(s *Style, name, value string) (err error) {
	switch name {
	case "timezone":
		s.Zone, err = LoadZone(value)
	case "datestyle":
		s.DateOrder = map[string]DateOrder{"mdy": MDY, "dmy": DMY, "ymd": YMD}[value]
	case "extra_float_digits":
		s.FloatDigits, err = strconv.Atoi(value)
	case "bytea_output":
		s.ByteaEscape = value == "escape"
	}
	return err
}

func roundTrip(t *testing.T, s *Style, typ sqltype.Type, text string) (string, error) {
	v, err := Parse(s, typ, text)
	if err != nil {
		return "", err
	}
	sent := BinaryPrinter(typ)(s, nil, v, 0)
	back := vector.New(typ)
	err = BinaryParser(typ.WithMod(sqltype.NoMod))(s, sent, back, back.Extend(1))
	if err != nil || Text(s, back, 0) != Text(s, v, 0) || !bytes.Equal(KeyAppender(typ)(nil, v, 0), KeyAppender(typ)(nil, back, 0)) {
		t.Errorf("%s %q does not survive its binary form: %v", typ, text, err)
	}
	return fmt.Sprintf("%s\t%x", Text(s, v, 0), sent), nil
}

// typeNamed reads a catalog name with any modifier, which is raw for an interval.
func typeNamed(spelling string) sqltype.Type {
	name, mod, _ := strings.Cut(spelling, "(")
	typ, _ := systype.ByName(name)
	var a, b int
	switch n, _ := fmt.Sscanf(mod, "%v,%v", &a, &b); {
	case n == 0:
		return typ
	case n == 2:
		return sqltype.NumericOf(a, b)
	case typ.Category == sqltype.String:
		return typ.WithLength(a)
	}
	return typ.WithMod(int32(a))
}

func number(t *testing.T, text string) Numeric {
	x, err := ParseNumeric([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func total(f func(x, y Numeric) Numeric) func(x, y Numeric) (Numeric, error) {
	return func(x, y Numeric) (Numeric, error) { return f(x, y), nil }
}

func unary(f func(Numeric) (Numeric, error)) func(x, y Numeric) (Numeric, error) {
	return func(x, _ Numeric) (Numeric, error) { return f(x) }
}

var numericOperations = map[string]func(x, y Numeric) (Numeric, error){
	"$1+$2":      Numeric.Add,
	"$1-$2":      Numeric.Sub,
	"$1*$2":      Numeric.Mul,
	"$1/$2":      Numeric.Div,
	"$1%$2":      Numeric.Mod,
	"$1^$2":      Numeric.Pow,
	"div($1,$2)": Numeric.DivTrunc,
	"log($2,$1)": Numeric.Log,
	"sqrt($1)":   unary(Numeric.Sqrt),
	"ln($1)":     unary(Numeric.Ln),
	"exp($1)":    unary(Numeric.Exp),
	"floor($1)":  unary(Numeric.Floor),
	"ceil($1)":   unary(Numeric.Ceil),

	"round($1,$2::int)":  func(x, y Numeric) (Numeric, error) { return x.Round(int(y.coef)) },
	"trunc($1,$2::int)":  total(func(x, y Numeric) Numeric { return x.Trunc(int(y.coef)) }),
	"trim_scale($1)":     total(func(x, _ Numeric) Numeric { return x.TrimScale() }),
	"numeric_cmp($1,$2)": total(func(x, y Numeric) Numeric { return NumericFromInt(int64(x.Cmp(y))) }),
	"$1::int8": func(x, _ Numeric) (Numeric, error) {
		n, err := x.Int64()
		return NumericFromInt(n), err
	},
	"$1::float8::numeric": func(x, _ Numeric) (Numeric, error) {
		f, err := x.Float64()
		return NumericFromFloat(f, 64), err
	},
	"$1::float4::numeric": func(x, _ Numeric) (Numeric, error) {
		f, err := x.Float32()
		return NumericFromFloat(f, 32), err
	},
}

func rewrite(t *testing.T, file string) {
	conn, err := pgconn.Connect(t.Context(), *postgres)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(context.Background())
	var out strings.Builder
	for _, line := range readLines(t, file) {
		input, _, _ := strings.Cut(line, arrow)
		result, err := ask(t.Context(), conn, strings.Split(input, "\t"))
		if e, ok := errors.AsType[*pgconn.PgError](err); ok {
			result = describeError(e.Code, e.Message, e.Detail, e.Hint)
		} else if err != nil {
			t.Fatal(err)
		}
		out.WriteString(input + arrow + result + "\n")
	}
	if err := os.WriteFile(file, []byte(out.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}

func ask(ctx context.Context, conn *pgconn.PgConn, fields []string) (string, error) {
	var (
		args [][]byte
		oids []uint32
	)
	for _, field := range fields[1:] {
		args = append(args, []byte(field))
	}
	query, formats := "select "+fields[0], []int16{0}
	switch {
	case fields[0] == "set":
		query = "select 'ok' from set_config($1, $2, false)"
	case numericOperations[fields[0]] != nil:
		oids = []uint32{uint32(sqltype.Numeric.OID), uint32(sqltype.Numeric.OID)}[:len(args)]
	default:
		typ, value := typeNamed(fields[0]), "$1::pg_catalog."+fields[0]
		if typ.Mod != sqltype.NoMod {
			value = fmt.Sprintf("%s_in($1::cstring, 0, %d)", typ.Name, typ.Mod)
			if typ.Category == sqltype.String {
				value = strings.Replace(value, "_", "", 1)
			}
		}
		query, formats = "select x, x from (select "+value+") s(x)", []int16{0, 1}
	}
	result := conn.ExecParams(ctx, query, args, oids, nil, formats).Read()
	if result.Err != nil {
		return "", result.Err
	}
	if row := result.Rows[0]; len(row) == 2 {
		return fmt.Sprintf("%s\t%x", row[0], row[1]), nil
	}
	return string(result.Rows[0][0]), nil
}
