package parse

import "strings"

// Redact returns sql on one line, without comments and with ? for each constant, since
// any of them may be a secret. What follows the first limit bytes becomes "...".
func Redact(sql string, limit int) string {
	var b strings.Builder
	l, end := lexer{src: sql}, 0
	for t := l.next(); t.kind != endOfInput && b.Len() <= limit; t = l.next() {
		if t.kind == comment {
			continue
		}
		if t.start > end && b.Len() > 0 {
			b.WriteByte(' ')
		}
		if end = l.pos; t.kind == literal {
			t.text = "?"
		}
		b.WriteString(t.text)
	}
	if b.Len() > limit {
		return strings.ToValidUTF8(b.String()[:limit], "") + "..."
	}
	return b.String()
}
