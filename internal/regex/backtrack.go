package regex

import (
	"bytes"
	"context"
	"regexp/syntax"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// Back-references and look-arounds are beyond package regexp. A pattern that has
// them is still parsed and compiled by regexp/syntax, and then run here, by
// backtracking. The libraries that do that take the first match where PostgreSQL
// takes the longest, and cannot be cancelled.

// condition is a back-reference to a group or, if that is zero, a look-around.
type condition struct {
	group    int
	fold     bool
	alphabet collation.Alphabet

	text             string
	negative, behind bool
}

// program is a compiled pattern, or look-around.
type program struct {
	*syntax.Prog
	// captures has the meaning of each group that the instructions know.
	captures []capture
	// backward runs from right to left.
	backward bool
	longest  bool
	groups   int
	// refers is set if there are back-references, so that whether a path succeeds
	// depends on how it came.
	refers bool
}

// capture is a group of the user's with its number, or else a condition.
type capture struct {
	number int
	condition
	around *program
}

func compileProgram(f fragment, conditions []condition) (*program, error) {
	p, err := compileCondition(condition{text: f.text}, conditions)
	if err == nil {
		p.longest = f.prefers != shortest
	}
	return p, err
}

func compileCondition(c condition, all []condition) (*program, error) {
	tree, err := syntax.Parse(c.text, syntax.Perl)
	if err != nil {
		return nil, errTooComplex
	}
	p := &program{backward: c.behind, captures: make([]capture, tree.MaxCap()+1)}
	for i, name := range tree.CapNames()[1:] {
		slot := &p.captures[i+1]
		if index, err := strconv.Atoi(name); err != nil {
			p.groups++
			slot.number = p.groups
		} else if slot.condition = all[index]; slot.group != 0 {
			p.refers = true
		} else if slot.around, err = compileCondition(slot.condition, all); err != nil {
			return nil, err
		}
	}
	if c.behind {
		mirror(tree)
	}
	p.Prog, err = syntax.Compile(tree.Simplify())
	return p, err
}

func mirror(tree *syntax.Regexp) {
	if tree.Op == syntax.OpLiteral {
		slices.Reverse(tree.Rune)
	}
	slices.Reverse(tree.Sub)
	for _, sub := range tree.Sub {
		mirror(sub)
	}
}

// The limits of one search.
const (
	maxMatchSteps = 1 << 30
	maxTrail      = 1 << 22
	maxTried      = 1 << 20
	// Few searches take enough steps to gain from remembering their choices.
	// That many steps also pass between looks for cancellation.
	patientSteps = 1 << 12
)

var errMatchTooCostly = pgerr.New(pgerr.StatementTooComplex, "regular expression is too complex for this string").
	WithHint("Back-references and look-arounds make a pattern costly to match.")

// choice is a path not yet taken or, if pc is negative, the value that register
// ^pc had before it was set.
type choice struct{ pc, at int32 }

// matcher runs programs over one text.
type matcher struct {
	ctx   context.Context
	text  []byte
	trail []choice
	steps int
	err   error
}

// attempt is one program's search for a path. Its registers hold the offsets of
// the groups and then, for each instruction, where the path last forked there.
type attempt struct {
	*program
	registers []int
	// tried has forks that have been explored, from step since on.
	tried map[choice]bool
	since int
}

func (m *matcher) begin(p *program) attempt {
	return attempt{program: p, registers: slices.Repeat([]int{-1}, 2*(p.groups+1)+len(p.Inst)), since: m.steps + patientSteps}
}

// find returns the offsets of the leftmost match from a position on, and of its
// groups, or nil.
func (p *program) find(ctx context.Context, text []byte, from int, longest bool) ([]int, error) {
	m := matcher{ctx: ctx, text: text}
	a := m.begin(p)
	for ; from <= len(text) && m.err == nil; from += max(1, chars.Skip(text[from:], 1)) {
		if found := m.run(&a, from, longest); found != nil && m.err == nil {
			return found, nil
		}
	}
	return nil, m.err
}

// run tries the paths from one position, in their order of preference.
func (m *matcher) run(a *attempt, start int, longest bool) (best []int) {
	base := len(m.trail)
	m.trail = append(m.trail, choice{int32(a.Start), int32(start)})
	for len(m.trail) > base && m.err == nil {
		c := m.trail[len(m.trail)-1]
		if m.trail = m.trail[:len(m.trail)-1]; c.pc < 0 {
			a.registers[^c.pc] = int(c.at)
			continue
		}
		end := m.follow(a, uint32(c.pc), int(c.at))
		if end < 0 || best != nil && end <= best[1] {
			continue
		}
		best = append(append(best[:0], start, end), a.registers[2:2*(a.groups+1)]...)
		if !longest || end == len(m.text) {
			break
		}
	}
	m.trail = m.trail[:base]
	return best
}

// follow returns where a path ends in a match, or -1.
func (m *matcher) follow(a *attempt, pc uint32, at int) int {
	for at >= 0 && m.spend(1) {
		inst := &a.Inst[pc]
		switch inst.Op {
		case syntax.InstMatch:
			return at
		case syntax.InstFail:
			return -1
		case syntax.InstNop:
		case syntax.InstAlt, syntax.InstAltMatch:
			if !m.fork(a, pc, at) {
				return -1
			}
		case syntax.InstCapture:
			at = m.capture(a, inst.Arg, at)
		case syntax.InstEmptyWidth:
			before, _ := m.char(at, true)
			if after, _ := m.char(at, false); !inst.MatchEmptyWidth(before, after) {
				return -1
			}
		default:
			var c rune
			if c, at = m.char(at, a.backward); at >= 0 && !inst.MatchRune(c) {
				return -1
			}
		}
		pc = inst.Out
	}
	return -1
}

// spend reports whether the search may go on.
func (m *matcher) spend(steps int) bool {
	before := m.steps
	if m.steps += steps; m.steps/patientSteps != before/patientSteps && m.err == nil {
		if m.err = work.Err(m.ctx); m.steps > maxMatchSteps || len(m.trail) > maxTrail {
			m.err = errMatchTooCostly
		}
	}
	return m.err == nil
}

// char returns the character next to a position and the position beyond it, or
// -1 for both at an end.
func (m *matcher) char(at int, backward bool) (c rune, beyond int) {
	switch {
	case backward && at > 0:
		c, size := utf8.DecodeLastRune(m.text[:at])
		return c, at - size
	case !backward && at < len(m.text):
		c, size := utf8.DecodeRune(m.text[at:])
		return c, at + size
	}
	return -1, -1
}

func (m *matcher) set(a *attempt, register, value int) {
	m.trail = append(m.trail, choice{^int32(register), int32(a.registers[register])})
	a.registers[register] = value
}

// fork notes the second branch of an instruction. It fails on a path that has
// looped without moving, or that can only repeat another.
func (m *matcher) fork(a *attempt, pc uint32, at int) bool {
	register, here := 2*(a.groups+1)+int(pc), choice{int32(pc), int32(at)}
	if a.registers[register] == at || a.tried[here] {
		return false
	}
	if !a.refers && m.steps > a.since {
		if a.tried == nil || len(a.tried) == maxTried {
			a.tried = map[choice]bool{}
		}
		a.tried[here] = true
	}
	m.set(a, register, at)
	m.trail = append(m.trail, choice{int32(a.Inst[pc].Arg), int32(at)})
	return true
}

// capture passes the start or the end of a group, and returns the position after
// it, or -1.
func (m *matcher) capture(a *attempt, edge uint32, at int) int {
	switch c := &a.captures[edge/2]; {
	case c.number != 0:
		m.set(a, 2*c.number+int(edge%2), at)
	case edge%2 == 1:
	case c.around != nil:
		inner := m.begin(c.around)
		if found := m.run(&inner, at, false) != nil; found == c.negative {
			return -1
		}
	default:
		return m.repeat(a.registers[2*c.group], a.registers[2*c.group+1], at, c.condition)
	}
	return at
}

// repeat matches an earlier part of the text again.
func (m *matcher) repeat(start, end, at int, c condition) int {
	if start < 0 || end < start || end-start > len(m.text)-at {
		return -1
	}
	earlier, here := m.text[start:end], m.text[at:at+end-start]
	m.spend(len(here) / 8)
	sameLetter := func(a, b byte) bool { return a == b || chars.IsAlpha(a) && a^b == 0x20 }
	if bytes.Equal(earlier, here) || c.fold && (slices.EqualFunc(earlier, here, sameLetter) || c.alphabet != collation.ASCII && bytes.EqualFold(earlier, here)) {
		return at + len(here)
	}
	return -1
}
