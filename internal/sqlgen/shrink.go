package sqlgen

import (
	"regexp"
	"slices"
	"strings"
)

// maxAttempts bounds the time that one query takes to shrink.
const maxAttempts = 3000

// Shrink returns a shorter query that still fails. It works on the text alone, so fails
// must turn down what is no longer valid SQL.
func Shrink(sql string, fails func(sql string) bool) string {
	attempts := 0
	for shrunk := true; shrunk; {
		shrunk = false
		// An edit leaves the text before it as it was, so the search goes on from there.
		for at := 0; at < len(sql) && attempts < maxAttempts; {
			edited := edits(sql, at)
			i := slices.IndexFunc(edited, func(shorter string) bool {
				attempts++
				return len(shorter) < len(sql) && fails(shorter)
			})
			if i < 0 {
				at++
			} else {
				sql, shrunk = edited[i], true
			}
		}
	}
	return sql
}

var (
	clauseStart = regexp.MustCompile(`^(,| (AND|OR|FROM|WHERE|GROUP|HAVING|ORDER|LIMIT|LEFT|RIGHT|FULL|JOIN|UNION|INTERSECT|EXCEPT|FILTER|TABLESAMPLE) )`)
	groupStart  = regexp.MustCompile(`^\w*\(`)
)

// edits returns sql without the clause that starts at a position, or with something
// simpler for the call or parentheses that do.
func edits(sql string, at int) (edited []string) {
	before, rest := sql[:at], sql[at:]
	switch {
	case strings.Count(before, "'")%2 == 1:
		return nil
	case strings.HasPrefix(rest, " ORDER "):
	case clauseStart.MatchString(rest):
		edited = append(edited, before+rest[clauseLength(rest):])
	case strings.HasSuffix(before, "SELECT ") && strings.HasPrefix(rest[clauseLength(rest):], ", "):
		edited = append(edited, before+rest[clauseLength(rest)+2:])
	}
	if open := groupStart.FindString(rest); open != "" && (at == 0 || strings.ContainsAny(before[at-1:], " ([")) {
		group := rest[:len(open)-1] + enclosed(rest[len(open)-1:])
		simpler := []string{"NULL", "true", "1"}
		for i := len(open); i < len(group); i++ {
			if group[i] == '(' && len(simpler) < 12 {
				simpler = append(simpler, enclosed(group[i:]))
			}
		}
		for _, s := range simpler {
			edited = append(edited, before+s+rest[len(group):])
		}
	}
	return edited
}

// enclosed returns the start of s, which is a bracket, up to and with its match.
func enclosed(s string) string {
	return s[:min(lengthUntil(s[1:], func(string) bool { return false })+2, len(s))]
}

// clauseLength returns the length of the clause or list item at the start of s.
func clauseLength(s string) int {
	first := len(clauseStart.FindString(s))
	if strings.HasPrefix(s[first:], "JOIN ") {
		first += len("JOIN")
	}
	return first + lengthUntil(s[first:], clauseStart.MatchString)
}

// lengthUntil returns where a bracket closes that s did not open, or else the first place
// outside brackets and quotes at which stop accepts the rest.
func lengthUntil(s string, stop func(rest string) bool) int {
	depth, quoted := 0, false
	for i, c := range []byte(s) {
		switch {
		case c == '\'':
			quoted = !quoted
		case quoted:
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			if depth--; depth < 0 {
				return i
			}
		case depth == 0 && stop(s[i:]):
			return i
		}
	}
	return len(s)
}
