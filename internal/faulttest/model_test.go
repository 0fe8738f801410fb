package faulttest

import (
	"fmt"
	"hash/maphash"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	clients = 3
	// Client n has ids from n*idStride on.
	idStride = 1000
	groups   = 7
)

type row struct {
	v    int
	note string
}

// rows are by id. A state never changes the rows that it has from another.
type rows map[int]row

type kind uint8

const (
	ownTable kind = 1 << iota
	// sharedTable is the client's rows in a table that all write to.
	sharedTable
	index
	view
	// database has its rows in a table called t, unless they are nil.
	database
	role
	// label is a value of an enum that all add to.
	label

	anyTable = ownTable | sharedTable
)

// An object is anything with a name.
type object struct {
	kind kind
	// rows of a view are those that its table had at the last refresh.
	rows rows
	// on is the table of a view or an index.
	on string
	// extra is the value of a table's added column, or zero if it has none.
	extra           int
	unique, grouped bool
}

// lastColumn tells apart tables that differ in their added column, even if they are empty.
func (o object) lastColumn() string {
	if o.extra == 0 {
		return "note"
	}
	return "extra" + strconv.Itoa(o.extra)
}

// A state is what one client has made of the database.
type state struct {
	objects map[string]object
	// tally is the client's column of a row that all update.
	tally int
}

func (s *state) clone() *state { return &state{maps.Clone(s.objects), s.tally} }

// names returns those of some kinds, in order.
func (s *state) names(kinds kind) (names []string) {
	for name, o := range s.objects {
		if o.kind&kinds != 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// edit returns the rows of a table, for changing.
func (s *state) edit(table string) rows {
	o := s.objects[table]
	o.rows = maps.Clone(o.rows)
	s.objects[table] = o
	return o.rows
}

func (s *state) drop(name string) {
	maps.DeleteFunc(s.objects, func(n string, o object) bool { return n == name || o.on == name })
}

// facts is a bag of lines that say what a database holds.
type facts struct {
	text []byte
	sum  uint64
}

var hashSeed = maphash.MakeSeed()

func (f *facts) add(subject string, line []byte) {
	start := len(f.text)
	f.text = append(append(append(append(f.text, subject...), ' '), line...), '\n')
	f.sum += maphash.Bytes(hashSeed, f.text[start:])
}

func (f *facts) reset() *facts {
	f.text, f.sum = f.text[:0], 0
	return f
}

func (f *facts) addState(s *state) {
	f.add("tally", strconv.AppendInt(nil, int64(s.tally), 10))
	for name, o := range s.objects {
		if o.kind != sharedTable {
			f.add(name, nil)
		}
		if o.kind == ownTable {
			f.add(name, []byte(o.lastColumn()))
		}
		f.addRows(name, o)
	}
}

func (f *facts) addRows(name string, o object) {
	if o.grouped {
		f.addGroups(name, o.rows)
		return
	}
	var line []byte
	for id, r := range o.rows {
		line = append(strconv.AppendInt(line[:0], int64(id), 10), '|')
		line = append(append(strconv.AppendInt(line, int64(r.v), 10), '|'), r.note...)
		if o.extra != 0 {
			line = strconv.AppendInt(append(line, '|'), int64(o.extra), 10)
		}
		f.add(name, line)
	}
}

func (f *facts) addGroups(name string, all rows) {
	var summary [groups]struct{ count, sum, most int }
	for id, r := range all {
		g := &summary[id%groups]
		g.count, g.sum, g.most = g.count+1, g.sum+r.v, max(g.most, r.v)
	}
	for key, g := range summary {
		if g.count > 0 {
			f.add(name, fmt.Appendf(nil, "%d|%d|%d|%d", key, g.count, g.sum, g.most))
		}
	}
}

// differences lists a few lines that f has too often or too seldom.
func (f *facts) differences(want *facts) string {
	const most = 12
	surplus := map[string]int{}
	for line := range strings.SplitSeq(string(f.text), "\n") {
		surplus[line]++
	}
	for line := range strings.SplitSeq(string(want.text), "\n") {
		surplus[line]--
	}
	maps.DeleteFunc(surplus, func(_ string, n int) bool { return n == 0 })
	out := fmt.Sprintf("%d differences", len(surplus))
	for _, line := range slices.Sorted(maps.Keys(surplus))[:min(most, len(surplus))] {
		out += fmt.Sprintf("\n\t%+d %s", surplus[line], shorten(line))
	}
	return out
}

var longWord = regexp.MustCompile(`[a-z]{24,}`)

// shorten abbreviates the notes in some text.
func shorten(text string) string {
	return longWord.ReplaceAllStringFunc(text, func(word string) string { return fmt.Sprintf("%.8s<%d>", word, len(word)) })
}
