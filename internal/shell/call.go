package shell

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// call is a backslash command as it was written.
type call struct {
	name string
	// args have lost their single quotes. Double quotes stay, for names.
	args []string
	// text is the rest of the line, for \copy.
	text string
	err  error
}

// parseCall reads the command that begins a line. As in psql it ends at the next
// backslash outside quotes, and two backslashes lead back to SQL.
func parseCall(line string) (c *call, length int) {
	at := len(line)
	if i := strings.IndexAny(line[1:], spaces+`\`); i >= 0 {
		at = 1 + i
	}
	c = &call{name: strings.TrimRight(line[1:at], ";")}
	if c.name == "copy" {
		c.text = line[at:]
		return c, len(line)
	}
	for {
		at = len(line) - len(strings.TrimLeft(line[at:], spaces))
		switch rest := line[at:]; {
		case strings.HasPrefix(rest, `\\`):
			return c, at + 2
		case rest == "" || rest[0] == '\\':
			return c, at
		}
		arg, n, err := parseArgument(line[at:])
		if err != nil {
			c.err = err
			return c, len(line)
		}
		c.args, at = append(c.args, arg), at+n
	}
}

func parseArgument(text string) (arg string, length int, err error) {
	var (
		b     strings.Builder
		quote byte
		i     int
	)
	for ; i < len(text) && (quote != 0 || strings.IndexByte(spaces+`\`, text[i]) < 0); i++ {
		switch c := text[i]; {
		case quote == '\'' && strings.HasPrefix(text[i:], "''"):
			b.WriteByte(c)
			i++
		case quote == '\'' && c == '\\' && i+1 < len(text):
			i++
			if known := strings.IndexByte("nrt", text[i]); known >= 0 {
				b.WriteByte("\n\r\t"[known])
			} else {
				b.WriteByte(text[i])
			}
		case c == quote || quote == 0 && (c == '\'' || c == '"'):
			if quote ^= c; c == '"' {
				b.WriteByte(c)
			}
		default:
			b.WriteByte(c)
		}
	}
	if quote != 0 {
		return "", 0, errors.New("unterminated quoted string")
	}
	return b.String(), i, nil
}

// arg returns an argument without the semicolon that habit puts after the last,
// or nothing if there is none.
func (c *call) arg(i int) string {
	switch {
	case i >= len(c.args):
		return ""
	case i == len(c.args)-1:
		return strings.TrimRight(c.args[i], ";")
	}
	return c.args[i]
}

// unquote removes the double quotes around a name.
func unquote(name string) string {
	if len(name) >= 2 && name[0] == '"' && name[len(name)-1] == '"' {
		return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
	}
	return name
}

// expandHome replaces a leading ~/ with the user's directory.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

// toggle reads on or off, and without either gives the opposite of current.
func toggle(word string, current bool) (bool, error) {
	switch strings.ToLower(word) {
	case "":
		return !current, nil
	case "on", "true", "yes", "1":
		return true, nil
	case "off", "false", "no", "0":
		return false, nil
	}
	return current, fmt.Errorf(`"%s" is neither on nor off`, word)
}

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}
