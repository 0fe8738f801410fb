package session

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/barge/barge/pgerr"
)

// fileLine matches a name, an optional equals sign, a value that is bare or quoted,
// and a comment.
var fileLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([^\s=#']+)(?:\s*=\s*|\s+)(?:([^\s=#',"]+)|'((?:[^'\\]|\\.|'')*)')\s*(?:#.*)?$`)
})

var fileEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`''|\\[0-7]{1,3}|\\.`) })

// ParseFile reads and checks settings in the syntax of postgresql.conf. An error
// starts with the path and the line.
func ParseFile(path, text string) ([]Setting, error) {
	config, err := NewConfig()
	if err != nil {
		return nil, err
	}
	var settings []Setting
	for i, line := range strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		s, err := parseLine(line)
		if err == nil {
			config.values, err = config.values.assignAll([]Setting{s})
		}
		if err != nil {
			placed := *pgerr.From(err)
			placed.Message = path + ":" + strconv.Itoa(i+1) + ": " + placed.Message
			return nil, &placed
		}
		settings = append(settings, s)
	}
	return settings, nil
}

func parseLine(line string) (Setting, error) {
	m := fileLine().FindStringSubmatch(line)
	if m == nil {
		return Setting{}, pgerr.New(pgerr.SyntaxError, "syntax error").
			WithHint("Write name = value, with single quotes around a value that is not one word or number.")
	}
	s := Setting{m[1], m[2] + fileEscape().ReplaceAllStringFunc(m[3], unescape)}
	if s.Is("include") || s.Is("include_if_exists") || s.Is("include_dir") {
		return Setting{}, pgerr.Unsupported("%s", s.Name)
	}
	return s, nil
}

func unescape(escape string) string {
	rest := escape[1:]
	if n, err := strconv.ParseUint(rest, 8, 16); err == nil {
		return string([]byte{byte(n)})
	}
	if i := strings.Index("bfnrt", rest); i >= 0 {
		return "\b\f\n\r\t"[i : i+1]
	}
	return rest
}
