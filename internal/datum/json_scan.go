package datum

import "github.com/barge/barge/internal/chars"

// SkipJSONSpace returns the position of the next token from i on, or len(text).
func SkipJSONSpace(text []byte, i int) int { return JSON(text).skipSpace(i) }

// ScanJSON returns the end of the value that starts at i, or -1 if [CheckJSON] would not
// take it for a member of an object. It also reports whether that is a string with escapes.
func ScanJSON(text []byte, i int) (end int, escaped bool) {
	if i >= len(text) {
		return -1, false
	}
	switch c := text[i]; {
	case c == '"':
		if end = plainJSONRun(text, i+1); end < len(text) && text[end] == '"' {
			return end + 1, false
		}
		escaped = true
	case c-'1' < 9:
		end = skipDigits(text, i+1)
		if end+1 < len(text) && text[end] == '.' && chars.IsDigit(text[end+1]) {
			end = skipDigits(text, end+2)
		}
		if end < len(text) && (text[end] == ',' || text[end] == '}') {
			return end, false
		}
	}
	p := jsonParser{text: text, at: i}
	if p.value(1) != nil {
		return -1, false
	}
	return p.at, escaped
}

func skipDigits(text []byte, i int) int {
	for i < len(text) && chars.IsDigit(text[i]) {
		i++
	}
	return i
}

// JoinJSONLines turns line ends into spaces. In JSON they can only stand between tokens.
func JoinJSONLines(text []byte) {
	for i, c := range text {
		if c == '\n' || c == '\r' {
			text[i] = ' '
		}
	}
}
