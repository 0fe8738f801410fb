package plan

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

// setDepth returns how deeply set-returning calls nest in e.
func setDepth(e ir.Expr) int {
	depth := 0
	for _, c := range ir.Children(e) {
		depth = max(depth, setDepth(c))
	}
	if ir.ReturnsSet(e) {
		depth++
	}
	return depth
}

func hasSet(t ir.Target) bool { return setDepth(t.Expr) > 0 }

// expandTargets computes a target list that may call set-returning functions.
// Calls at the same depth run side by side, innermost first.
func (p *planner) expandTargets(in Node, targets []ir.Target) Node {
	for slices.ContainsFunc(targets, hasSet) {
		var calls []ir.Target
		var extract func(e ir.Expr) ir.Expr
		extract = func(e ir.Expr) ir.Expr {
			if !ir.ReturnsSet(e) || setDepth(e) > 1 {
				return ir.MapChildren(e, extract)
			}
			c := p.newColumn(describe(e), e.Type())
			calls = append(calls, ir.Target{Column: c, Expr: e})
			return c.Ref()
		}
		targets = slices.Clone(targets)
		for i := range targets {
			targets[i].Expr = extract(targets[i].Expr)
		}
		in = p.expand(in, Columns{}.with(exprsOf(targets)...), &ir.FunctionScan{Calls: calls})
	}
	return p.project(in, targets)
}

// expanded is node for inputs that may call set-returning functions.
func (in *inputs) expanded() Node {
	if slices.ContainsFunc(in.targets, hasSet) {
		return in.p.expandTargets(in.from, in.targets)
	}
	return in.node()
}

// expand runs the calls of f for each row of from, keeping the columns in need.
func (p *planner) expand(from Node, need Columns, f *ir.FunctionScan) Node {
	n := &Expand{Keep: need.among(from.Output()), Ordinality: f.Ordinality.ID != 0, OneRow: isOneRow(from)}
	in := p.inputs(from, n.Keep)
	toColumn := func(e ir.Expr) ir.Expr { return in.column(e).Ref() }
	rows := 1.0
	for _, t := range f.Calls {
		if ir.ReturnsSet(t.Expr) {
			n.Calls = append(n.Calls, ir.MapChildren(t.Expr, toColumn))
			rows = max(rows, setRows(t.Expr))
		} else {
			n.Calls = append(n.Calls, toColumn(t.Expr))
		}
	}
	n.header = header{slices.Concat(n.Keep, ir.ColumnsOf(f.Calls)), from.Rows() * rows, []Node{in.node()}}
	if n.Ordinality {
		n.output = append(n.output, f.Ordinality)
	}
	if f.Fields == nil {
		return n
	}
	var targets []ir.Target
	for _, c := range n.output {
		if fields, ok := f.Fields[c.ID]; ok {
			targets = append(targets, fields...)
		} else {
			targets = append(targets, ir.Target{Column: c, Expr: c.Ref()})
		}
	}
	return p.compute(n, targets)
}

// setRows estimates the size of a set. A function that can be split knows it,
// given constant arguments.
func setRows(e ir.Expr) float64 {
	call, ok := e.(*ir.Call)
	if !ok {
		return rowsPerSet
	}
	set, ok := call.Func.Generator().(ir.Splitter)
	if !ok {
		return rowsPerSet
	}
	args := make([]*vector.Vector, len(call.Args))
	for i, arg := range call.Args {
		x, ok := integer(arg)
		if !ok {
			return rowsPerSet
		}
		args[i] = ir.Int(arg.Type(), x).Value
	}
	if set.Start(&ir.Context{Ctx: context.Background()}, args, 0) != nil {
		return rowsPerSet
	}
	return float64(max(set.Len(), 1))
}
