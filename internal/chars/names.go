package chars

import "strings"

// Lower folds the ASCII letters of s, as SQL does with a name.
func Lower(s string) string {
	var folded []byte
	for i := range len(s) {
		if IsUpper(s[i]) {
			if folded == nil {
				folded = []byte(s)
			}
			folded[i] += 'a' - 'A'
		}
	}
	if folded == nil {
		return s
	}
	return string(folded)
}

// CutName reads a name that is quoted, or else folded and ended by a space or a separator.
func CutName(text, separator string) (name, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		end := strings.IndexAny(text+" ", separator+Spaces)
		return Lower(text[:end]), text[end:], end > 0
	}
	for i := 1; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if i++; i == len(text) || text[i] != '"' {
			return strings.ReplaceAll(text[1:i-1], `""`, `"`), text[i:], true
		}
	}
	return "", "", false
}
