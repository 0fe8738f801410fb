package parse

import "github.com/barge/barge/pgerr"

// Inside returns a copy of e whose position, if it has one, has become one in an internal query.
// Shift is added to it, for a query that is not quite the text that was parsed.
func Inside(e *pgerr.Error, query string, shift int) *pgerr.Error {
	c := *e
	if query != "" && c.Position > 0 && c.Position+shift > 0 {
		c.InternalQuery, c.InternalPosition = query, c.Position+shift
	}
	c.Position = 0
	return &c
}
