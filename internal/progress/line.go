package progress

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// sample is the counts at one moment.
type sample struct {
	at          time.Time
	bytes, rows int64
}

// Widths in columns. The label is shortened to minLabel before any figure is left out.
const (
	minLabel           = 16
	minGauge, maxGauge = 12, 32
	gap                = "  "
)

// show replaces the line on the screen. It uses no escape sequences, which not every console knows.
func (b *Bar) show(line string) {
	width := runewidth.StringWidth(line)
	if width == 0 && b.shown == 0 {
		return
	}
	// With the cursor at the start, the ^C that a terminal echoes is erased with the rest.
	text := "\r" + line + strings.Repeat(" ", max(min(b.shown, b.width()-1)-width, 0)) + "\r"
	b.shown = width
	// A terminal that has gone away must not fail the transfer.
	_, _ = fmt.Fprint(b.out, text)
}

// fraction returns how much was done at a moment, or false if that is unknown.
func (b *Bar) fraction(s sample) (float64, bool) {
	if b.totalBytes > 0 {
		return min(float64(s.bytes)/float64(b.totalBytes), 1), true
	}
	expected := b.expectedRows.Load()
	// An estimate is dropped once it has proved well short.
	const slack = 1.05
	done := float64(s.rows) / float64(max(expected, 1))
	return min(done, 1), expected > 0 && done <= slack
}

// line describes the present, with the rate since an earlier sample.
func (b *Bar) line(earlier, now sample, width int) string {
	seconds := max(now.at.Sub(earlier.at), interval).Seconds()
	rate := fmt.Sprintf("%8s/s", Size(int64(float64(now.bytes-earlier.bytes)/seconds)))
	amount, rows, percent, timing := fmt.Sprintf("%8s", Size(now.bytes)), "", "", clock(now.at.Sub(b.started).Seconds())
	if now.rows > 0 {
		rows = Count(now.rows) + " rows"
	}
	done, known := b.fraction(now)
	if known {
		percent = fmt.Sprintf("%3d%%", int(done*100))
		timing = "-:-- left"
		if before, _ := b.fraction(earlier); done > before || done == 1 {
			timing = clock(math.Ceil((1-done)/max(done-before, math.SmallestNonzeroFloat64)*seconds)) + " left"
		}
		// The gauge keeps its length only beside figures that keep theirs.
		rows, timing = "", fmt.Sprintf("%10s", timing)
	}
	label := runewidth.StringWidth(b.label)
	var figures string
	for _, parts := range [][]string{{percent, rows, amount, rate, timing}, {percent, amount, rate, timing}, {percent, rate, timing}, {percent, timing}} {
		figures = strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), gap)
		if min(label, minLabel)+len(gap)+len(figures) <= width {
			break
		}
	}
	room := width - len(figures) - len(gap)
	if length := min(max(room-label-1, minGauge), maxGauge); known && room-length-1 >= min(label, minLabel) {
		figures, room = gauge(done, length)+" "+figures, room-length-1
	}
	if room <= len("...") {
		return runewidth.Truncate(figures, max(width, 0), "")
	}
	return runewidth.Truncate(b.label, room, "...") + gap + figures
}

func gauge(done float64, length int) string {
	inner := length - len("[]")
	filled := int(done * float64(inner))
	return "[" + (strings.Repeat("=", filled) + ">" + strings.Repeat(" ", inner))[:inner] + "]"
}

func clock(seconds float64) string {
	const hour, longest = 3600, 100*3600 - 1
	n := int(min(seconds, longest))
	if n < hour {
		return fmt.Sprintf("%d:%02d", n/60, n%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", n/hour, n/60%60, n%60)
}

// Size prints a number of bytes in decimal units.
func Size(bytes int64) string {
	if bytes < 1000 {
		return strconv.FormatInt(bytes, 10) + " B"
	}
	size, prefixes := float64(bytes)/1000, "kMGTPE"
	for size >= 999.95 {
		size, prefixes = size/1000, prefixes[1:]
	}
	return fmt.Sprintf("%.1f %cB", size, prefixes[0])
}

// Count prints a number that is not negative with commas between its thousands.
func Count(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", Count(n/1000), n%1000)
}

// printable keeps the name of a file from moving the cursor.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return '?'
	}, s)
}
