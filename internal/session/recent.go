package session

import (
	"context"
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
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
	// shapes are by key, and have no statement where that cannot stand for the texts. shape is
	// that of the last text.
	shapes map[string]recentStatement
	shape  parse.Shape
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

func hashOf(key []byte) uint64 { return maphash.Bytes(recentSeed, key) }

// seenAgain notes a hash, and reports whether it had been noted already.
func (c *recent) seenAgain(hash uint64) bool {
	slot := &c.seen[hash%uint64(len(c.seen))]
	again := *slot == uint32(hash>>32)
	*slot = uint32(hash >> 32)
	return again
}

func (c *recent) unsee(hash uint64) { c.seen[hash%uint64(len(c.seen))] = 0 }

// recall returns what preparing a source would, with the same locks, or nil.
func (s *Session) recall(ctx context.Context, r source) (*statement, error) {
	found, ok := s.recent.statements[r.sql]
	if !ok || found.extended != r.extended || !slices.Equal(found.paramTypes, r.paramTypes) {
		return nil, nil
	}
	if holds, err := s.holds(ctx, found); !holds {
		return nil, err
	}
	return found.statement, nil
}

// holds takes the locks of a kept statement, and reports whether it would be prepared alike now.
func (s *Session) holds(ctx context.Context, kept recentStatement) (bool, error) {
	st := kept.statement
	if err := s.admit(st.control); err != nil || st.control != nil {
		return err == nil, err
	}
	if kept.settings != s.commandSettings() {
		return false, nil
	}
	if err := s.beforeQuery(ctx); err != nil {
		return false, err
	}
	return st.prepared.Holds(ctx, s.commandContext())
}

// remember is told of a statement that has been prepared without effects.
func (s *Session) remember(r source, st *statement) {
	c := &s.recent
	if len(r.sql) > maxRecentText || !st.repeatable() || !c.seenAgain(maphash.String(recentSeed, r.sql)) {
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
