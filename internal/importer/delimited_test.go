package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// convert returns the report, the CREATE TABLE and the rewritten rows of a file, or its error.
func convert(t *testing.T, text string) string {
	var out bytes.Buffer
	m := &Import{Options: Options{Format: "csv"}, Stdin: strings.NewReader(text), Stdout: &out, Stderr: &out}
	defer m.Close()
	err := m.Scan(t.Context(), []string{"-"})
	if err == nil {
		err = m.Describe()
	}
	if err != nil {
		if strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
		return err.Error()
	}
	f := m.tables[0].files[0]
	d, described := f.content.(*delimited), out.Len()
	if err := d.eachChunk(t.Context(), func() chunkWorker { return d.newRewriter(f.targets, &out) }); err != nil {
		t.Fatalf("the second pass refuses what the first took: %v", err)
	}
	if rows := bytes.Count(out.Bytes()[described:], []byte("\n")); int64(rows) != f.rows {
		t.Fatalf("%d rows were counted, and %d written", f.rows, rows)
	}
	return out.String()
}

func set(t *testing.T, limit *int, n int) {
	old := *limit
	t.Cleanup(func() { *limit = old })
	*limit = n
}

func TestChunksDoNotMatter(t *testing.T) {
	rows := "1,\"a\r\n\"\"b\"\",\",é\r\n2, \"c,\" ,5\" x\n\n3,\"d\"e,\r4,\"\n\",\"\"\n"
	for _, text := range []string{
		"id,s,u\n" + rows + rows + "5.5,f,g\n6,h,i\n7,j,k\n8,l,m\nTotal,,\n",
		"id,s,u\n" + rows + "5,\"broken\n" + rows + "6,a,b,c\n",
	} {
		set(t, &chunkBytes, 1<<20)
		want := convert(t, text)
		set(t, &tailBytes, 10)
		for chunkBytes = 1; chunkBytes < len(text); chunkBytes += 2 {
			if got := convert(t, text); got != want {
				t.Fatalf("in chunks of %d:\n%s\nwant:\n%s", chunkBytes, got, want)
			}
		}
	}
}

func TestLateRowsCount(t *testing.T) {
	set(t, &chunkBytes, 1000)
	set(t, &tailBytes, 100)
	for _, c := range [][3]string{
		{"1,x", "2.5,x", `"a" numeric`},
		{"1,x", "007,x", `line 602 has "007", with a leading zero`},
		{"01/02/2024,x", "13/02/2024,x", "2024-02-01\tx\n2024-02-13"},
		{"1,x", "2,Zo\xeb", "2\tZoë"},
		{"1,x", `2,"a \"b\", c"`, "2\ta \"b\", c"},
		{"1\tx", "2\t\"open\n3\tx", "2\t\"open\n3"},
		{"1\tx", "2\t\"all\"\n3\t5\" nail", "2\t\"all\"\n3"},
		{"1,x", `2,"\N"`, `\N in quotes, on line 602: kept in a text column`},
		{"1,x", `2,"\N"`, "2\t\\\\N\n"},
		{"1,x", "2,x,y", "line 602: the row has 3 fields"},
	} {
		header := "a" + c[0][len(c[0])-2:len(c[0])-1] + "b\n"
		if got := convert(t, header+strings.Repeat(c[0]+"\n", 600)+c[1]+"\n"); !strings.Contains(got, c[2]) {
			t.Errorf("%q: no %q in\n%.500s", c[1], c[2], got)
		}
	}
}

func TestOnlyUnitsAreSkippedUnderTheHeader(t *testing.T) {
	for cell, isUnit := range map[string]bool{
		"m3": true, "m/s^2": true, "s-1": true, "%": true, "#": true, "=1+1": false, "=A1": false, "<2": false, "~13": false, "#REF!": false, "A12": false,
	} {
		if got := convert(t, "a,b\nkg,"+cell+"\n1,2\n3,4\n5,6\n"); strings.Contains(got, "under the header") != isUnit {
			t.Errorf("%q:\n%s", cell, got)
		}
	}
}

func TestRowNames(t *testing.T) {
	for text, want := range map[string]string{
		"\"w\",\"n\"\n\"1\",26.5,NA\n\"2\",27.5,5\n":     "\"row_name\" bigint,\n    \"w\" numeric,\n    \"n\" bigint\n);\n1\t26.5\t\\N\n2\t27.5\t5\n",
		"\"w\"\t\"n\"\n\"Fiat\"\t1\t2\n\"Saab\"\t3\t4\n": "\"n\" bigint\n);\nFiat\t1\t2\nSaab\t3\t4\n",
		"\"id\",\"s\"\n\"1\",\"a\",\n\"2\",\"b\",\n":     "\"s\" text\n);\n1\ta\n2\tb\n",
		"id,price\n1,1,50\n2,2,50\n":                     "line 2: the row has 3 fields",
	} {
		if got := convert(t, text); !strings.Contains(got, want) {
			t.Errorf("%q: no %q in\n%s", text, want, got)
		}
	}
}

func TestLongRowsAreRefused(t *testing.T) {
	set(t, &maxRecordBytes, 1<<20)
	long := strings.Repeat("x", 3<<20)
	for text, line := range map[string]int{long: 1, "a,b\n1,2\n3,4\n5,\"\n" + long: 4, "a,b\n1,2\n3,4\n5,6\n7," + long: 5} {
		if got := convert(t, text); !strings.Contains(got, fmt.Sprintf("line %d: a row is longer than 1 MB", line)) {
			t.Errorf("line %d: %.200s", line, got)
		}
	}
}

func TestNames(t *testing.T) {
	long := strings.Repeat("я", 40)
	var columns []column
	var want []string
	for _, c := range [][2]string{
		{" Größe (m²) ", "grosse_m2"}, {"Cafe\u0301 / Łódź", "cafe_lodz"}, {"2019", "_2019"}, {"Order", "order_"}, {"xmin", "xmin_"}, {"%", "column_6"},
		{"a", ""}, {"A", "a_3"}, {"a_2", ""}, {"_id", ""}, {"Йод", "йод"}, {"がな", ""}, {"नाम", ""}, {"time", ""}, {long, long[:62]}, {long, long[:60] + "_2"},
	} {
		columns, want = append(columns, column{header: c[0]}), append(want, cmp.Or(c[1], c[0]))
	}
	if got := foldAll(columns); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestChangedFileIsNoticed(t *testing.T) {
	path := t.TempDir() + "/a.csv"
	if err := os.WriteFile(path, []byte("a\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	src, err := openSource(t.Context(), path, nil, io.Discard)
	defer src.close()
	if err = cmp.Or(err, src.checkUnchanged(), os.Chtimes(path, time.Time{}, time.Unix(1, 0))); err != nil {
		t.Fatal(err)
	}
	if src.checkUnchanged() == nil {
		t.Error("no error")
	}
}
