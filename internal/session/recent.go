package session

import (
	"context"
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/sql/ir"
)

const (
	maxRecent     = 128
	maxRecentText = 4 << 10
)

// recent keeps the statements whose text a client sends again and again, so that
// they are parsed, bound and planned once even if it prepares none of them.
type recent struct {
	// seen has hashes of texts. One is kept only when it comes a second time, so
	// that statements with literals do not push out the rest.
	seen       [256]uint32
	statements map[string]recentStatement
	// effects counts what a statement that is taken from here would not do again:
	// sending a notice, and reading the clock for a literal such as 'now'.
	effects atomic.Uint64
}

// A source is the text of one statement, as it came in a Query or a Parse.
type source struct {
	sql        string
	extended   bool
	paramTypes []uint32
}

type recentStatement struct {
	source
	statement *statement
	settings  *command.Settings
}

var recentSeed = maphash.MakeSeed()

// recall returns what preparing a source would, with the same locks, or nil.
func (s *Session) recall(ctx context.Context, r source) (*statement, error) {
	found, ok := s.recent.statements[r.sql]
	if !ok || found.extended != r.extended || !slices.Equal(found.paramTypes, r.paramTypes) {
		return nil, nil
	}
	st := found.statement
	if err := s.admit(st.control); err != nil || st.control != nil {
		return st, err
	}
	if found.settings != s.commandSettings() {
		return nil, nil
	}
	if err := s.beforeQuery(ctx); err != nil {
		return nil, err
	}
	if holds, err := st.prepared.Holds(ctx, s.commandContext()); !holds {
		return nil, err
	}
	return st, nil
}

// remember is told of a statement that has been prepared without effects.
func (s *Session) remember(r source, st *statement) {
	if len(r.sql) > maxRecentText || !st.repeatable() {
		return
	}
	c, hash := &s.recent, maphash.String(recentSeed, r.sql)
	if slot := &c.seen[hash%uint64(len(c.seen))]; *slot != uint32(hash>>32) {
		*slot = uint32(hash >> 32)
		return
	}
	if c.statements == nil || len(c.statements) >= maxRecent {
		c.statements = map[string]recentStatement{}
	}
	r.paramTypes = slices.Clone(r.paramTypes)
	c.statements[r.sql] = recentStatement{r, st, s.commandSettings()}
}

func (st *statement) repeatable() bool {
	switch st.control.(type) {
	case *ir.Begin, *ir.End, *ir.Savepoint:
		return true
	}
	return st.prepared != nil && st.prepared.Repeatable()
}
