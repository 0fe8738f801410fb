// Package infer finds the type of a column from its values as text, and rewrites those
// values as PostgreSQL spells them.
package infer

import "time"

// Strings infers a type for the strings of a format that has its own numbers and booleans.
// Only ISO 8601 dates and times count, which a server reads as they are.
type Strings struct{ typ string }

// Add takes one value.
func (s *Strings) Add(value []byte) {
	if s.typ == "text" {
		return
	}
	s.typ = "date"
	if _, err := time.Parse(time.DateOnly, string(value)); err != nil {
		s.typ = "text"
	}
}

// Merge adds what another has seen.
func (s *Strings) Merge(o *Strings) {
	if s.typ == "" || o.typ == "text" {
		s.typ = o.typ
	}
}

// Type returns the name of the type in SQL.
func (s *Strings) Type() string {
	if s.typ == "" {
		return "text"
	}
	return s.typ
}
