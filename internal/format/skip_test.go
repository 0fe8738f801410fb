package format

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// transcript returns the rows that a load keeps, then those that it skips, and its error.
func transcript(ctx context.Context, r Reader, files ...File) string {
	var (
		mu      sync.Mutex
		parts   = map[int]string{}
		skipped string
	)
	r.Table = "t"
	r.Part = func(_, n int) Part {
		return partFunc(func(_ context.Context, b *Rows) error {
			var out []byte
			for row := range b.Rows {
				if string(b.Field(row, 0)) == "no" {
					if err := b.Refuse(row, nil, RowFault, pgerr.New(pgerr.CheckViolation, "no")); err != nil {
						return err
					}
					continue
				}
				for i, v := range b.Columns {
					switch {
					case len(b.Absent) > 0 && len(b.Absent[i]) > 0 && b.Absent[i][row]:
						out = append(out, "<default>"...)
					case v.IsNull(row):
						out = append(out, "<null>"...)
					default:
						out = r.Columns[i].Print(r.Style, out, v, row)
					}
					out = append(out, '|')
				}
				out[len(out)-1] = ';'
			}
			mu.Lock()
			defer mu.Unlock()
			parts[n] += string(out)
			return nil
		})
	}
	r.Skipped = func(_ context.Context, rows []BadRow) error {
		for _, bad := range rows {
			skipped += fmt.Sprintf(" [%s%d %s %s]", bad.File, bad.Line, pgerr.CodeOf(bad.Err), bad.Raw)
		}
		return nil
	}
	if _, err := r.Read(ctx, files...); err != nil {
		e := pgerr.From(err)
		return strings.TrimSpace(fmt.Sprintf("%s %s %s %s", skipped, e.Code, e.Where, e.Hint))
	}
	var kept string
	for _, n := range slices.Sorted(maps.Keys(parts)) {
		kept += parts[n]
	}
	return strings.TrimSpace(kept + skipped)
}

// everyCut calls f with readers whose first cut falls at each position of an input.
func everyCut(r Reader, size int, f func(Reader) bool) {
	for r.ChunkSize = 0; r.ChunkSize <= size+lookahead; r.ChunkSize++ {
		if r.Workers, r.BatchRows, r.ReadAhead = 1+r.ChunkSize%4, r.ChunkSize%3, r.ChunkSize%8 == 4; !f(r) {
			return
		}
	}
}

func skipReader(kind Kind, tolerated Fault) Reader {
	r := Reader{Layout: newLayout(kind, sqltype.Text, sqltype.Numeric), Tolerated: tolerated}
	r.Default, r.Columns[1].HasDefault = new(`\D`), true
	return r
}

func TestSkipping(t *testing.T) {
	for _, c := range []struct {
		kind        Kind
		tolerated   Fault
		input, want string
	}{
		{CSV, ValueFault, "a,1.5\nb,x\n\"c\n\",\\D\n\"d\n\",y\ne,\nf,2", "a|1.5;c\n|<default>;e|<null>;f|2; [2 22P02 b,x] [6 22P02 \"d\n\",y]"},
		{CSV, ValueFault, "a,x\nb\nc,y\n", `[1 22P02 a,x] 22P04 COPY t, line 2: "b"`},
		{CSV, ValueFault, "a,x\nno,1\nc,y\n", `[1 22P02 a,x] 23514 COPY t, line 2: "no,1"`},
		{CSV, ValueFault, "a,x\nb\xff,1\n", `[1 22P02 a,x] 22021 COPY t, line 2`},
		{CSV, RowFault, "a\nno,1\nb,x\nc,1,2\n\n\\D,1\n\"\\D\",2\n", "\\D|2; [1 22P04 a] [2 23514 no,1] [3 22P02 b,x] [4 22P04 c,1,2] [5 22P04 ] [6 22P04 \\D,1]"},
		{CSV, RowFault, "a,1\nb\xe2\n\"\x00\n\",2\nc\x00,3\né,4\nd,\xc3", "a|1;é|4; [2 22021 b\xe2] [3 22021 \"\x00\n\",2] [5 22021 c\x00,3] [7 22021 d,\xc3]"},
		{CSV, RowFault, "a,1\nb,2\r\nc\r,3\nd,4\ne\n", "a|1;d|4; [2 22P04 b,2\r] [3 22P04 c\r,3] [5 22P04 e]"},
		{CSV, RowFault, "a,1\r\nb,2\nc,3\r\nd\r\ne,\xff\r\n", "a|1;c|3; [2 22P04 b,2] [4 22P04 d] [5 22021 e,\xff]"},
		{CSV, RowFault, "a,1\rb\n,2\rc,3\r", "a|1;c|3; [2 22P04 b\n,2]"},
		{CSV, RowFault, "a,1\nb,\"2", "a|1; [2 22P04 b,\"2]"},
		{CSV, RowFault, "a,1\nb,\"2\nc,3\n", "22P04 COPY t, line 4: \"b,\"2\nc,3\n\""},
		{CSV, RowFault, "\xff\xfea\x00,\x001\x00\n\x00", "22021 COPY t, line 1 " + hintUTF16},
		{CSV, RowFault, "PK\x03\x04\x00\na,1\n", "22021 COPY t, line 1 The data seems to be a zip archive or a workbook. Unpack it, or save it as CSV."},
		{Text, RowFault, "a\\.\t1\n\\.b\n\\377\t2\nc\\\n\\.\nd\t\\D\n\\.\ne\t3\n", "d|<default>; [1 22P04 a\\.\t1] [2 22P04 \\.b] [3 22021 \\377\t2] [4 22P04 c\\\n\\.]"},
		{Text, RowFault, "a\t1\r\nb\\\r\nc\t\\N\r\n\\.\r\nd", "a|1;c|<null>; [2 22P04 b\\\r]"},
		{Text, RowFault, "a\t1\n\\.\r\nb\t2\n", "22P04 COPY t, line 2"},
		{Text, RowFault, "\ufeff\\.\na\t1\nb\t2\n", ""},
	} {
		everyCut(skipReader(c.kind, c.tolerated), len(c.input), func(r Reader) bool {
			got := transcript(t.Context(), r, stream{strings.NewReader(c.input)})
			if got != c.want {
				t.Errorf("%q in chunks of %d\n got %q\nwant %q", c.input, r.ChunkSize, got, c.want)
			}
			return got == c.want
		})
	}
}

func TestSkippingDoesNotDependOnCuts(t *testing.T) {
	seed := rand.Uint64()
	t.Log("seed", seed)
	rng := rand.New(rand.NewPCG(seed, 0))
	pieces := strings.Split("a,1\n|a,1\n|b,2\r\n|c,3\r|no,|,|\n|\r|\"|\\|\\.|\\D|é|\xe2|\x00|x", "|")
	for range 200 {
		r := skipReader(Kind(rng.IntN(2)), Fault(rng.IntN(3)))
		if r.Delimiter, r.Header = ',', Header(rng.IntN(2)); r.Kind == CSV && rng.IntN(2) == 0 {
			r.Escape = '\\'
		}
		input, whole := "a", ""
		for range rng.IntN(16) {
			input += pieces[rng.IntN(len(pieces))]
		}
		everyCut(r, len(input), func(r Reader) bool {
			got := transcript(t.Context(), r, stream{strings.NewReader(input)})
			if r.ChunkSize == 0 {
				whole = got
			}
			if got != whole || strings.Contains(got, string(pgerr.InternalError)) {
				t.Fatalf("%+v: %q\n got %q\nwant %q", r, input, got, whole)
			}
			return true
		})
	}
}

func TestSkippingWhatHasNoEquivalent(t *testing.T) {
	const input, want = "\x80,1\n\xe9\x81\x8d,2\nb\x00,3\nc,4\n\x81", "€|1;c|4; [2 22P05 é\x81\x8d,2] [3 22021 b\x00,3] [5 22P05 \x81]"
	r := skipReader(CSV, RowFault)
	r.Encoding, _ = FindEncoding("win1252")
	everyCut(r, 2*len(input), func(r Reader) bool {
		if got := transcript(t.Context(), r, stream{strings.NewReader(input)}); got != want {
			t.Fatalf("in chunks of %d: got %q, want %q", r.ChunkSize, got, want)
		}
		return true
	})
}

func TestFailedInputIsNeverSkipped(t *testing.T) {
	for _, input := range []string{"a,1\n", "a,1\nb,\xc3", "a,1\nb\r2", "a,1\nb,\"2"} {
		r := skipReader(CSV, RowFault)
		r.Workers = 1
		in := io.MultiReader(strings.NewReader(input), iotest.ErrReader(pgerr.New(pgerr.IOError, "broken")))
		if got, want := transcript(t.Context(), r, stream{in}), "58030 COPY t, line 2"; got != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}

// namedFile counts the files that have been read from and not closed.
type namedFile struct {
	stream
	name   string
	open   *atomic.Int32
	opened bool
}

func (f *namedFile) Name() string { return f.name }

func (f *namedFile) Read(b []byte) (int, error) {
	if !f.opened {
		f.opened = true
		f.open.Add(1)
	}
	return f.stream.Read(b)
}

func (f *namedFile) Close() {
	if f.opened {
		f.opened = false
		f.open.Add(-1)
	}
}

func namedFiles(open *atomic.Int32, contents ...string) (files []File) {
	for i, text := range contents {
		files = append(files, &namedFile{stream: stream{strings.NewReader(text)}, name: fmt.Sprintf("f%d:", i), open: open})
	}
	return files
}

func TestSeveralFiles(t *testing.T) {
	contents := []string{"a,b\nx,1\ny,bad\nz,2", "", "\ufeffa,b\r\n", "a,b\r\"\r\",3\rw,worse\rv,4\r"}
	for tolerated, want := range map[Fault]string{
		NoFault:    `22P02 COPY t, file "f0:", line 3, column b: "bad"`,
		ValueFault: "x|1;z|2;\r|3;v|4; [f0:3 22P02 y,bad] [f3:4 22P02 w,worse]",
	} {
		r := skipReader(CSV, tolerated)
		r.Header = WithHeader
		everyCut(r, 24, func(r Reader) bool {
			var open atomic.Int32
			if got := transcript(t.Context(), r, namedFiles(&open, contents...)...); got != want || open.Load() != 0 {
				t.Errorf("in chunks of %d: got %q with %d files open, want %q", r.ChunkSize, got, open.Load(), want)
			}
			return true
		})
	}
}

func TestFilesAreClosedWhileAnEarlierOneWaits(t *testing.T) {
	var open atomic.Int32
	files, lastReached := namedFiles(&open, slices.Repeat([]string{"a,1\n"}, 20)...), make(chan struct{})
	r := skipReader(CSV, NoFault)
	r.Workers = 2
	r.Part = func(_, n int) Part {
		return partFunc(func(context.Context, *Rows) error {
			if n == 0 {
				<-lastReached
			} else if n == len(files)-1 {
				if open.Load() != 2 {
					t.Errorf("%d files are open", open.Load())
				}
				close(lastReached)
			}
			return nil
		})
	}
	if rows, err := r.Read(t.Context(), files...); rows != 20 || err != nil {
		t.Errorf("got %d rows, %v", rows, err)
	}
}

// signalling closes a channel when it is first read.
type signalling struct {
	io.Reader
	once    sync.Once
	reached chan struct{}
}

func (s *signalling) Read(b []byte) (int, error) {
	s.once.Do(func() { close(s.reached) })
	return s.Reader.Read(b)
}

func TestLoneWorkerReadsAhead(t *testing.T) {
	second := &signalling{Reader: strings.NewReader("b,2\nc,3\nd,4\n"), reached: make(chan struct{})}
	r, done := skipReader(CSV, NoFault), 0
	r.Workers, r.ReadAhead, r.ChunkSize = 1, true, 4+lookahead
	r.Part = func(worker, n int) Part {
		if worker != 0 || n != done {
			t.Errorf("worker %d opens part %d after %d", worker, n, done)
		}
		return partFunc(func(context.Context, *Rows) error {
			<-second.reached
			done++
			return nil
		})
	}
	if rows, err := r.Read(t.Context(), stream{strings.NewReader("a,1\n")}, stream{second}); rows != 4 || err != nil {
		t.Errorf("got %d rows, %v", rows, err)
	}
}

func TestWaitingToReportEnds(t *testing.T) {
	for _, failure := range []error{nil, pgerr.New(pgerr.DiskFull, "full")} {
		ctx, cancel := context.WithCancel(t.Context())
		second := make(chan struct{})
		r := skipReader(CSV, ValueFault)
		r.Workers = 2
		r.Skipped = func(context.Context, []BadRow) error { return pgerr.Internal("told out of turn") }
		r.Part = func(_, n int) Part {
			return partFunc(func(ctx context.Context, _ *Rows) error {
				if n == 1 {
					close(second)
					return nil
				}
				if <-second; failure == nil {
					cancel()
				}
				return cmp.Or(failure, ctx.Err())
			})
		}
		_, err := r.Read(ctx, namedFiles(new(atomic.Int32), "a,1\n", "b,x\n")...)
		if want := cmp.Or(pgerr.CodeOf(failure), pgerr.QueryCanceled); pgerr.CodeOf(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
		cancel()
	}
}

func TestBadRowsAreReportedBeforeTheyFillMemory(t *testing.T) {
	const rows = maxHeld/badRowSize + 5000
	r := skipReader(CSV, RowFault)
	r.Workers, r.Part = 1, func(_, _ int) Part { return partFunc(func(context.Context, *Rows) error { return nil }) }
	var calls, line int64
	r.Skipped = func(_ context.Context, bad []BadRow) error {
		for _, b := range bad {
			if line++; b.Line != line {
				return pgerr.Internal("line %d is reported as %d", line, b.Line)
			}
		}
		calls++
		return nil
	}
	if _, err := r.Read(t.Context(), stream{strings.NewReader(strings.Repeat("a\n", rows))}); err != nil || line != rows || calls != 2 {
		t.Errorf("got %d rows in %d calls, %v", line, calls, err)
	}
}

// endless repeats a block.
type endless struct{ block []byte }

func (e endless) Read(b []byte) (int, error) { return copy(b, e.block), nil }

func TestStrayQuoteInAnEndlessFile(t *testing.T) {
	t.Parallel()
	r := skipReader(CSV, RowFault)
	r.Workers = 2
	in := io.MultiReader(strings.NewReader("a,1\n5\" pipe,2\n"), endless{[]byte(strings.Repeat("b,3\n", 1<<14))})
	if got, want := transcript(t.Context(), r, stream{in}), "54000 COPY t, line 2 A quote that opens in this row may never be closed."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkSkip(b *testing.B) {
	for name, line := range map[string]string{"value": "%s,x\n", "count": "%s\n", "encoding": "%s\xe9,1\n"} {
		b.Run(name, func(b *testing.B) {
			r, file := skipReader(CSV, RowFault), strings.Repeat(fmt.Sprintf(line, strings.Repeat("word ", 20)), 200000)
			r.Workers, r.Part = 1, func(_, _ int) Part { return partFunc(func(context.Context, *Rows) error { return nil }) }
			r.Skipped = func(context.Context, []BadRow) error { return nil }
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				if _, err := r.Read(b.Context(), stream{strings.NewReader(file)}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
