package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func newLayout(kind Kind, types ...sqltype.Type) Layout {
	l := Layout{Options: Defaults(kind), Style: datum.DefaultStyle()}
	for i, t := range types {
		c := Column{Name: string(rune('a' + i)), Type: t, Parse: datum.TextParser(t), Print: datum.TextPrinter(t)}
		if kind == Binary {
			c.Parse, c.Print = datum.BinaryParser(t), datum.BinaryPrinter(t)
		}
		l.Columns = append(l.Columns, c)
	}
	return l
}

// stream is a file with no name.
type stream struct{ io.Reader }

func (stream) Name() string { return "" }
func (stream) Close()       {}

func (s stream) Whole() (*io.SectionReader, error) {
	data, err := io.ReadAll(s)
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

type partFunc func(context.Context, *Rows) error

func (f partFunc) Append(ctx context.Context, b *Rows) error { return f(ctx, b) }
func (partFunc) Close(context.Context) error                 { return nil }

// refuseNull refuses a row whose first column is NULL.
func refuseNull(b *Rows, row int) error {
	return b.Refuse(row, nil, RowFault, pgerr.New(pgerr.NotNullViolation, "NULL"))
}

// readBack reads the input and writes its rows again in the same layout.
func readBack(ctx context.Context, r Reader, input io.Reader) (string, error) {
	var (
		mu    sync.Mutex
		parts = map[int][]*vector.Batch{}
		count int
	)
	r.Part = func(_, n int) Part {
		mu.Lock()
		defer mu.Unlock()
		parts[n] = nil
		return partFunc(func(_ context.Context, b *Rows) error {
			kept := &vector.Batch{Rows: b.Rows}
			for i, v := range b.Columns {
				if i == 0 && v.HasNulls() {
					return refuseNull(b, slices.Index(v.Nulls, true))
				}
				kept.Columns = append(kept.Columns, v.Clone())
			}
			mu.Lock()
			defer mu.Unlock()
			parts[n], count = append(parts[n], kept), count+b.Rows
			return nil
		})
	}
	rows, err := r.Read(ctx, stream{input})
	if err != nil {
		return "", err
	}
	if rows != int64(count) {
		return "", fmt.Errorf("%d rows are reported as %d", count, rows)
	}
	var out strings.Builder
	w, err := NewWriter(&out, r.Layout)
	for n := range len(parts) {
		for _, b := range parts[n] {
			err = errors.Join(err, w.put(b))
		}
	}
	err = errors.Join(err, w.Finish())
	return out.String(), err
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	seed := rand.Uint64()
	t.Log("seed", seed)
	rng := rand.New(rand.NewPCG(seed, 0))
	pieces := []string{"", "a", ",", "\t", "\n", "\r", `"`, `\`, `\.`, `\N`, "é", "\x01", strings.Repeat("long ", 30)}
	b := &vector.Batch{Rows: vector.MaxRows, Columns: []*vector.Vector{vector.New(sqltype.Text), vector.New(sqltype.Text)}}
	for range b.Rows {
		for i, v := range b.Columns {
			if i > 0 && rng.IntN(5) == 0 {
				v.AppendNull()
			} else {
				v.AppendString(pieces[rng.IntN(len(pieces))] + pieces[rng.IntN(len(pieces))])
			}
		}
	}
	for _, o := range []Options{Defaults(Text), Defaults(CSV), Defaults(Binary), {Kind: CSV, Delimiter: '\t', Quote: '"', Escape: '\\'}} {
		layout := newLayout(o.Kind, sqltype.Text, sqltype.Text)
		layout.Options = o
		var file bytes.Buffer
		if w, err := NewWriter(&file, layout); err != nil || w.put(b) != nil || w.put(b) != nil || w.Finish() != nil {
			t.Fatal("cannot write")
		}
		for _, size := range []int{0, 1, 100, 5000} {
			got, err := readBack(t.Context(), Reader{Layout: layout, Workers: 4, ChunkSize: size}, bytes.NewReader(file.Bytes()))
			if err != nil || got != file.String() {
				t.Errorf("%+v in chunks of %d does not read back: %v", o, size, err)
			}
		}
	}
}

func TestSpecialBytesAroundTheEndOfAWindow(t *testing.T) {
	for _, c := range []struct {
		kind      Kind
		end, rest string
	}{
		{CSV, "\n", `,"b,""c""",d`}, {CSV, "\r\n", `,,"e,"`}, {Text, "\n", "\tb\\tc\t\\N"}, {Text, "\r\n", "\t\tb"},
	} {
		r := Reader{Layout: newLayout(c.kind, sqltype.Text, sqltype.Text, sqltype.Text), Workers: 1}
		for n := windowSize - 40; n <= windowSize; n++ {
			rows := []string{"a" + c.rest, strings.Repeat("a", n) + c.rest, strings.Repeat("a", 2*windowSize) + c.rest, ""}
			got, err := readBack(t.Context(), r, strings.NewReader(strings.Join(rows, c.end)))
			if err != nil || got != strings.Join(rows, "\n") {
				t.Fatalf("%q after %d bytes does not read back: %v", c.rest+c.end, n, err)
			}
		}
	}
}

func TestEarlierErrorWinsThoughItComesLater(t *testing.T) {
	later := make(chan struct{})
	r := Reader{Layout: newLayout(CSV, sqltype.Int4), Table: "t", Workers: 3, ChunkSize: 2 + lookahead}
	r.Part = func(_, n int) Part {
		return partFunc(func(ctx context.Context, b *Rows) error {
			switch n {
			case 0:
				return nil
			case 1:
				<-later
				return refuseNull(b, 0)
			case 2:
				// The next chunk's failure must not cancel this one, but the previous one's must.
				<-ctx.Done()
				return ctx.Err()
			case 3:
				close(later)
			}
			return refuseNull(b, 0)
		})
	}
	_, err := r.Read(t.Context(), stream{strings.NewReader("1\n2\n3\n4\n5\n6\n")})
	if err == nil || pgerr.From(err).Where != `COPY t, line 2: "2"` {
		t.Errorf("got %#v", err)
	}
}

func TestInputThatFails(t *testing.T) {
	broken := pgerr.New(pgerr.QueryCanceled, "gave up")
	for input, want := range map[string]string{
		"1\n2":   "57014 COPY t, line 2",
		"1\n\"2": "57014 COPY t, line 2",
		"1\n2\n": "57014 COPY t, line 3",
		"x\n2":   `22P02 COPY t, line 1, column a: "x"`,
	} {
		r := Reader{Layout: newLayout(CSV, sqltype.Int4), Table: "t", Workers: 2}
		_, err := readBack(t.Context(), r, io.MultiReader(strings.NewReader(input), iotest.ErrReader(broken)))
		if e := pgerr.From(err); e == nil || string(e.Code)+" "+e.Where != want {
			t.Errorf("%q: got %#v, want %s", input, err, want)
		}
	}
}

func TestByteOrderMarkIsSkippedOnce(t *testing.T) {
	r := Reader{Layout: newLayout(CSV, sqltype.Text), Workers: 1, ChunkSize: 1}
	got, err := readBack(t.Context(), r, strings.NewReader("\ufeff\"a\"\n\ufeffb\n"))
	if want := "a\n\ufeffb\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNoColumns(t *testing.T) {
	r := Reader{Layout: newLayout(Text), Workers: 1}
	if got, err := readBack(t.Context(), r, strings.NewReader("\n\n\n")); got != "\n\n\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := readBack(t.Context(), r, strings.NewReader("\nx\n")); pgerr.CodeOf(err) != pgerr.BadCopyFileFormat {
		t.Errorf("got %v", err)
	}
}

func TestPaddingEndsBatchesEarly(t *testing.T) {
	r := Reader{Layout: newLayout(Text, sqltype.Bpchar.WithLength(1<<20)), Workers: 1}
	r.Part = func(_, _ int) Part {
		return partFunc(func(_ context.Context, b *Rows) error {
			if size := len(b.Columns[0].Data); size > vector.TargetBytes {
				t.Errorf("a batch has %d bytes", size)
			}
			return nil
		})
	}
	if rows, err := r.Read(t.Context(), stream{strings.NewReader(strings.Repeat("a\n", 10))}); rows != 10 || err != nil {
		t.Errorf("got %d rows, %v", rows, err)
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := Reader{Layout: newLayout(Text, sqltype.Text), Workers: 2, ChunkSize: 2}
	if _, err := readBack(ctx, r, strings.NewReader("a\nb\nc\n")); pgerr.CodeOf(err) != pgerr.QueryCanceled {
		t.Errorf("got %v", err)
	}
}

func TestUntranslatableOutput(t *testing.T) {
	layout := newLayout(CSV, sqltype.Text)
	layout.Columns[0].Name, layout.Header = "€", WithHeader
	layout.Encoding, _ = FindEncoding("latin1")
	if _, err := NewWriter(io.Discard, layout); pgerr.CodeOf(err) != pgerr.UntranslatableCharacter {
		t.Errorf("got %v", err)
	}
}

// records returns a reader that drops its rows, and a file for it.
func records(rows int) (Reader, []byte) {
	r := Reader{Workers: 1, Layout: newLayout(CSV, sqltype.Int8, sqltype.Int4, sqltype.Timestamp, sqltype.Date,
		sqltype.NumericOf(12, 2), sqltype.Float8, sqltype.Bool, sqltype.Text, sqltype.Text, sqltype.Int4)}
	r.Part = func(_, _ int) Part {
		return partFunc(func(context.Context, *Rows) error { return nil })
	}
	rng := rand.New(rand.NewPCG(1, 2))
	var file []byte
	for i := range rows {
		note := []string{`plain words`, `"some words, and more of them"`, `"a ""quoted"" word"`, ``}[rng.IntN(4)]
		file = fmt.Appendf(file, "%d,%d,2024-03-%02d 10:%02d:07.%d,2023-11-%02d,%.2f,%.6f,%t,%x,%s,\n", i, rng.IntN(50000),
			1+rng.IntN(30), rng.IntN(60), rng.IntN(1e6), 1+rng.IntN(30), rng.ExpFloat64()*100, rng.NormFloat64()*50, i%3 == 0, rng.Uint64(), note)
	}
	return r, file
}

var recordFormats = []struct {
	name              string
	records           func(rows int) (Reader, []byte)
	rowsPerAllocation float64
}{{"csv", records, 100}, {"jsonl", jsonlRecords, 50}}

func TestRowsDoNotAllocate(t *testing.T) {
	const rows = 20000
	for _, f := range recordFormats {
		r, file := f.records(rows)
		allocs := testing.AllocsPerRun(1, func() {
			if n, err := r.Read(t.Context(), stream{bytes.NewReader(file)}); n != rows || err != nil {
				t.Fatal(f.name, n, err)
			}
		})
		if allocs > rows/f.rowsPerAllocation {
			t.Errorf("%s: %v allocations for %d rows", f.name, allocs, rows)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, f := range recordFormats {
		b.Run(f.name, func(b *testing.B) {
			r, file := f.records(500000)
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				if _, err := r.Read(b.Context(), stream{bytes.NewReader(file)}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// put prints a batch and writes it.
func (w *Writer) put(b *vector.Batch) error {
	return w.Print(b, func(p *Printed, _ int) error { return w.Write(p) })
}
