package shell

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// upsets reports whether a terminal would obey r rather than show it. The
// overrides of direction would reorder the text around them.
func upsets(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || '\u202A' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069'
}

// harmless spells out what would upset a terminal, and bytes that are not UTF-8.
func harmless(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return upsets(r) || r == utf8.RuneError }) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\r':
			b.WriteString(`\r`)
		case size == 1 && (upsets(r) || r == utf8.RuneError):
			fmt.Fprintf(&b, `\x%02X`, s[0])
		case upsets(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// Harmless returns a writer of whole characters that spells out what would upset a terminal.
func Harmless(w io.Writer) io.Writer { return harmlessWriter{w} }

type harmlessWriter struct{ io.Writer }

func (w harmlessWriter) Write(p []byte) (int, error) {
	_, err := io.WriteString(w.Writer, harmless(string(p)))
	return len(p), err
}

// cellText makes s harmless and expands its tabs, so that it has a width.
func cellText(s string) string {
	if s = harmless(s); !strings.Contains(s, "\t") {
		return s
	}
	const tabStop = 8
	var b strings.Builder
	for {
		piece, rest, found := strings.Cut(s, "\t")
		if b.WriteString(piece); !found {
			return b.String()
		}
		// The piece begins at a tab stop, and so does each of its lines.
		width := displayWidth(piece[strings.LastIndexByte(piece, '\n')+1:])
		b.WriteString(strings.Repeat(" ", tabStop-width%tabStop))
		s = rest
	}
}

// widths ignores the locale, so that a script prints the same everywhere.
var widths = runewidth.Condition{StrictEmojiNeutral: true}

// displayWidth returns the number of terminal columns that a harmless line takes.
func displayWidth(s string) int {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return widths.StringWidth(s)
		}
	}
	return len(s)
}

// widest returns the width of the widest line of s.
func widest(s string) int {
	width := 0
	for line := range strings.SplitSeq(s, "\n") {
		width = max(width, displayWidth(line))
	}
	return width
}
