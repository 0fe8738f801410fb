package builtin

import (
	"bytes"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
)

// appendSimilar rewrites a SIMILAR TO pattern as a regular expression. The part
// between two escaped double quotes becomes its only group.
func appendSimilar(dst, s, escape []byte) ([]byte, error) {
	if chars.Count(escape) > 1 {
		return nil, errLongEscape
	}
	separators := []string{"){1,1}?(", "){1,1}(?:"}
	var class similarClass
	dst = append(dst, "^(?:"...)
	for escaped := false; len(s) > 0; {
		c := s[:chars.Skip(s, 1)]
		s = s[len(c):]
		switch {
		case escaped && c[0] == '"' && class.depth == 0:
			if len(separators) == 0 {
				return nil, pgerr.New(pgerr.InvalidUseOfEscapeCharacter,
					"SQL regular expression may not contain more than two escape-double-quote separators")
			}
			dst, separators, escaped = append(dst, separators[0]...), separators[1:], false
		case escaped:
			dst, escaped, class.hasMembers = append(append(dst, '\\'), c...), false, true
		case bytes.Equal(c, escape):
			escaped = true
		case class.depth > 0 && c[0] != '\\' || c[0] == '[':
			class.read(c[0])
			dst = append(dst, c...)
		case similarSpecials[c[0]] != "":
			dst, class.hasMembers = append(dst, similarSpecials[c[0]]...), true
		default:
			dst = append(dst, c...)
		}
	}
	return append(dst, ")$"...), nil
}

var similarSpecials = map[byte]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}

// similarClass follows the brackets of a character class, in which a closing
// bracket that comes first is a member.
type similarClass struct {
	depth               int
	negated, hasMembers bool
}

func (c *similarClass) read(char byte) {
	switch {
	case c.depth == 0:
		*c = similarClass{depth: 1}
	case char == '^' && !c.negated && !c.hasMembers:
		c.negated = true
	case char == ']' && c.hasMembers:
		c.depth--
	default:
		c.depth += int(flag(char == '['))
		c.hasMembers = true
	}
}
