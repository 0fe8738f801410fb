package progress

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-runewidth"
)

// screen is one line of a terminal, with a clock.
type screen struct {
	*Bar
	text   []rune
	cursor int
	now    time.Time
}

func newScreen(label string, total int64, width int) *screen {
	s := &screen{}
	s.Bar = newBar(s, label, total, s.now, func() int { return width })
	return s
}

func (s *screen) Write(p []byte) (int, error) {
	for _, r := range string(p) {
		if r == '\r' {
			s.cursor = 0
			continue
		}
		if s.cursor == len(s.text) {
			s.text = append(s.text, 0)
		}
		s.text[s.cursor] = r
		s.cursor++
	}
	return len(p), nil
}

func (s *screen) after(d time.Duration, bytes int64) string {
	for ticks := d / interval; d > 0; d -= interval {
		s.Add(bytes / int64(ticks))
		s.now = s.now.Add(interval)
		s.tick(s.now)
	}
	return strings.TrimRight(string(s.text), " ")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func TestLifeOfABar(t *testing.T) {
	s := newScreen("sales.csv", 1e9, 80)
	expect(t, s.after(2*interval, 40e6), "")
	expect(t, s.after(8*interval, 160e6), "sales.csv  [=====>                     ]  20%  200.0 MB  100.0 MB/s   0:08 left")
	// The rate forgets what is long past.
	expect(t, s.after(20*time.Second, 20e6), "sales.csv  [=====>                     ]  22%  220.0 MB    1.0 MB/s  13:00 left")
	s.Aside(func() { expect(t, s.after(0, 0), "") })
	expect(t, s.after(20*time.Second, 0), "sales.csv  [=====>                     ]  22%  220.0 MB       0 B/s   -:-- left")
	expect(t, s.after(time.Second, 1e9), "sales.csv  [===========================] 100%    1.2 GB  100.0 MB/s   0:00 left")
	s.Stop()
	s.Stop()
	if expect(t, s.after(time.Second, 5), ""); s.cursor != 0 {
		t.Errorf("the cursor is left in column %d", s.cursor)
	}
}

func TestWithoutATotal(t *testing.T) {
	s := newScreen("a\x1b[2J\n", 0, 80)
	s.AddRows(1_002_000)
	expect(t, s.after(time.Second, 5000), "a?[2J?  1,002,000 rows    5.0 kB    5.0 kB/s  0:01")
	s.ExpectRows(2_004_000)
	if got := s.after(time.Second, 0); !strings.HasSuffix(got, "]  50%    5.0 kB    2.5 kB/s   0:02 left") {
		t.Errorf("got %q", got)
	}
	// An estimate that proves too low is dropped.
	s.AddRows(2_000_000)
	expect(t, s.after(3*time.Second, 0), "a?[2J?  3,002,000 rows    5.0 kB    1.0 kB/s  0:05")
}

func TestLineFitsAnyWidth(t *testing.T) {
	for width := 1; width < 200; width++ {
		for _, total := range []int64{0, 1e15} {
			s := newScreen(strings.Repeat("表", 30), total, width)
			if s.after(time.Second, 1e6); runewidth.StringWidth(string(s.text)) >= width {
				t.Errorf("%q is too wide for %d", string(s.text), width)
			}
		}
	}
}

func TestStreamsAreCounted(t *testing.T) {
	s := newScreen("x", 0, 80)
	if _, err := io.Copy(io.Discard, s.Reader(strings.NewReader("abcdef"))); err != nil {
		t.Fatal(err)
	}
	expect(t, s.after(time.Second, 0), "x       6 B       6 B/s  0:01")
}

func TestSilentOffATerminal(t *testing.T) {
	var out, copied strings.Builder
	b := Start(&out, "x", 0)
	_, err := io.Copy(&copied, b.Reader(strings.NewReader("abc")))
	if b.Stop(); err != nil || !b.Silent() || out.Len() > 0 || copied.String() != "abc" {
		t.Errorf("got %q and %q, %v", &out, &copied, err)
	}
}
