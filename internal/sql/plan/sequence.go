package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/ir"
)

// Draws says how a plan takes values from sequences.
type Draws uint8

// The ways of drawing.
const (
	NoDraws Draws = iota
	// IndependentDraws have a sequence each, and nothing else in the plan has or
	// observes an effect, so each may take the values of a whole batch at once.
	IndependentDraws
	// InterleavedDraws must be made a row at a time.
	InterleavedDraws
)

// examine records the effects of a statement, which contains searches.
func (p *planner) examine(contains func(match func(ir.Expr) bool) bool) {
	p.plan.Volatile = p.plan.Volatile || contains(ir.IsVolatile)
	if !contains(ir.IsSerial) {
		return
	}
	p.plan.Serial = true
	p.plan.Acts = p.plan.Acts || contains(func(e ir.Expr) bool { return ir.IsVolatile(e) && ir.IsSerial(e) && !ir.Draws(e) })
	if !contains(ir.Draws) {
		return
	}
	var sequences []int64
	interferes := func(e ir.Expr) bool {
		if !ir.Draws(e) {
			return ir.IsVolatile(e) && ir.IsSerial(e)
		}
		c, ok := e.(*ir.Call).Args[0].(*ir.Const)
		if !ok || slices.Contains(sequences, c.Value.Words[0]) {
			return true
		}
		sequences = append(sequences, c.Value.Words[0])
		return false
	}
	if p.plan.Draws = IndependentDraws; contains(interferes) {
		p.plan.Draws = InterleavedDraws
	}
}
