package infer

import "github.com/barge/barge/internal/chars"

var (
	months = [...]string{
		"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december",
	}
	weekdays = [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// skip passes over a word, in any case, if it is next.
func (m *moment) skip(word string) bool {
	n := len(word)
	if len(m.rest) < n || m.rest[0]|' ' != word[0]|' ' || string(m.rest[:n]) != word && !is(m.rest[:n], word) {
		return false
	}
	m.rest = m.rest[n:]
	return true
}

func (m *moment) spaces() (found bool) {
	for m.skip(" ") || m.skip("\u00A0") || m.skip("\u202F") {
		found = true
	}
	return found
}

// number reads up to nine digits, and returns how many there were.
func (m *moment) number() (n, size int) {
	for ; size < min(len(m.rest), 9) && chars.IsDigit(m.rest[size]); size++ {
		n = n*10 + int(m.rest[size]-'0')
	}
	m.rest = m.rest[size:]
	return n, size
}

// separator reads what stands between the numbers of a date, or returns 0.
func (m *moment) separator() byte {
	if len(m.rest) == 0 || m.rest[0] != '-' && m.rest[0] != '/' && m.rest[0] != '.' {
		return 0
	}
	b := m.rest[0]
	m.rest = m.rest[1:]
	return b
}

// gap passes over what stands beside the name of a month.
func (m *moment) gap() bool {
	punctuated := m.separator() != 0 || m.skip(",")
	return m.spaces() || punctuated
}

func (m *moment) ordinal() { _ = m.skip("st") || m.skip("nd") || m.skip("rd") || m.skip("th") }

// name reads one of some names, or three letters or more of it, and returns its place from 1.
func (m *moment) name(names []string) int {
	size := 0
	for size < len(m.rest) && chars.IsAlpha(m.rest[size]) {
		size++
	}
	for i, name := range names {
		if size >= 3 && size <= len(name) && is(m.rest[:size], name[:size]) {
			m.rest = m.rest[size:]
			return i + 1
		}
	}
	return 0
}
