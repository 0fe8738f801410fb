package parse

import (
	"math"
	"runtime"

	"github.com/barge/barge/internal/mem"
)

const (
	// nodeBytes is about what the trees take, the binder's included, for a token other than
	// a comma or a parenthesis.
	nodeBytes = 400
	maxCost   = math.MaxInt - nodeBytes
)

// Cost estimates the memory that a text takes once it is parsed and bound.
func Cost(sql string) int {
	// The tree has copies of the names and the constants.
	cost := 2 * int64(len(sql))
	for l := (lexer{src: sql}); cost < maxCost; {
		switch t := l.next(); {
		case t.kind == endOfInput:
			return int(cost)
		case t.kind != comment && !t.is(',') && !t.is('(') && !t.is(')'):
			cost += nodeBytes
		}
	}
	return maxCost
}

// Claim charges a long text's cost, before it is parsed. Short ones are free, so that a
// session that has no memory left can still give some up.
func Claim(memory *mem.Account, sql string) (*mem.Claim, error) {
	if len(sql) <= QuickBytes {
		return nil, nil
	}
	return memory.Claim(Cost(sql))
}

func charged(memory *mem.Account, sql string) ([]*Statement, error) {
	claim, err := Claim(memory, sql)
	if err != nil {
		return nil, err
	}
	defer runtime.KeepAlive(claim)
	statements, err := Parse(sql)
	for _, s := range statements {
		s.claim = claim
	}
	return statements, err
}

// Unclaimed returns the part of the statement's cost that Within has left out.
func (s *Statement) Unclaimed() int {
	if s.claim != nil {
		return 0
	}
	return Cost(s.Text)
}
