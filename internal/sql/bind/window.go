package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// The bits of the parser's frame options. Each bit for the end of a frame is the
// one above that for its start.
const (
	frameGiven        = 1 << 0
	frameRows         = 1 << 2
	frameGroups       = 1 << 3
	frameBetween      = 1 << 4
	frameCurrentRow   = 1 << 9
	framePreceding    = 1 << 11
	frameFollowing    = 1 << 13
	frameExcludeRow   = 1 << 15
	frameExcludeGroup = 1 << 16
	frameExcludeTies  = 1 << 17
)

func (b *binder) defineWindows(q *ir.Query, nodes []*ast.Node) error {
	s := b.scope
	for _, node := range nodes {
		n := node.GetWindowDef()
		if _, ok := s.namedWindows[n.Name]; ok {
			return b.failAt(n.Location, pgerr.WindowingError, `window "%s" is already defined`, n.Name)
		}
		w, err := b.windowDefinition(n)
		if err != nil {
			return err
		}
		if s.namedWindows == nil {
			s.namedWindows = map[string]*ir.Window{}
		}
		w.Name, q.WindowClause = n.Name, append(q.WindowClause, w)
		s.namedWindows[n.Name] = w
	}
	return nil
}

// windowCall adds a call to the current query, and returns its column.
func (b *binder) windowCall(site *callSite, c candidate) (_ ir.Expr, err error) {
	if err := b.checkWindowCall(site, c.builtin); err != nil {
		return nil, err
	}
	s, call := b.scope, &ir.WindowCall{Func: c.builtin, Notation: site.notation}
	if call.Args, err = b.callArguments(site, &c); err != nil {
		return nil, err
	}
	if call.Filter, err = b.aggregateFilter(site); err != nil {
		return nil, err
	}
	if ref := findRef(s.isWindowCall, call.Args...); ref != nil {
		return nil, b.failAt(b.locationOf(ref), pgerr.WindowingError, "window function calls cannot be nested")
	}
	if !s.clause.windows {
		return nil, b.failAt(site.Location, pgerr.WindowingError, "window functions are not allowed in %s", s.clause.name)
	}
	w, err := b.window(site.Over)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(w.Calls, func(other *ir.WindowCall) bool {
		return other.Func == call.Func && Equal(other.Filter, call.Filter) && slices.EqualFunc(other.Args, call.Args, Equal)
	}); i >= 0 {
		call = w.Calls[i]
	} else {
		call.Column = b.newColumn(c.builtin.Name, c.result)
		b.standIn(call.Column, call.Args...)
		w.Calls = append(w.Calls, call)
	}
	return b.use(call.Ref(), s, site.Location), nil
}

func (b *binder) checkWindowCall(site *callSite, f *ir.Func) error {
	var problem string
	switch {
	case f.OrderedSet:
		problem = "OVER is not supported for ordered-set aggregate " + f.Name
	case site.AggDistinct:
		problem = "DISTINCT is not implemented for window functions"
	case len(site.AggOrder) > 0:
		problem = "aggregate ORDER BY is not implemented for window functions"
	case site.AggFilter != nil && f.Accumulator == nil:
		problem = "FILTER is not implemented for non-aggregate window functions"
	default:
		return b.forbidSets(site.sets, "window function calls cannot contain set-returning function calls")
	}
	return b.failAt(site.Location, pgerr.FeatureNotSupported, "%s", problem)
}

func (s *scope) isWindowCall(id ir.ColumnID) bool {
	return slices.ContainsFunc(s.windows, func(w *ir.Window) bool {
		return slices.ContainsFunc(w.Calls, func(c *ir.WindowCall) bool { return c.ID == id })
	})
}

// window returns the window of the current query that an OVER clause stands for.
func (b *binder) window(over *ast.WindowDef) (_ *ir.Window, err error) {
	var w *ir.Window
	if over.Name != "" {
		w, err = b.namedWindow(over.Name, over.Location)
	} else {
		w, err = b.windowDefinition(over)
	}
	if err != nil {
		return nil, err
	}
	s := b.scope
	if i := slices.IndexFunc(s.windows, func(other *ir.Window) bool { return equalWindows(other, w) }); i >= 0 {
		return s.windows[i], nil
	}
	s.windows = append(s.windows, w)
	return w, nil
}

// namedWindow returns a copy of an entry of the WINDOW clause.
func (b *binder) namedWindow(name string, at int32) (*ir.Window, error) {
	w, ok := b.scope.namedWindows[name]
	if !ok {
		return w, b.failAt(at, pgerr.UndefinedObject, `window "%s" does not exist`, name)
	}
	w = new(*w)
	w.PartitionBy, w.OrderBy = slices.Clone(w.PartitionBy), slices.Clone(w.OrderBy)
	return w, nil
}

func equalWindows(v, w *ir.Window) bool {
	equalBounds := func(x, y ir.FrameBound) bool { return x.Kind == y.Kind && Equal(x.Offset, y.Offset) }
	return v.Frame.Unit == w.Frame.Unit && v.Frame.Exclude == w.Frame.Exclude &&
		equalBounds(v.Frame.Start, w.Frame.Start) && equalBounds(v.Frame.End, w.Frame.End) &&
		slices.EqualFunc(v.PartitionBy, w.PartitionBy, Equal) && slices.EqualFunc(v.OrderBy, w.OrderBy, equalKeys)
}

// equalKeys reports whether two sort keys give the same order.
func equalKeys(k, l ir.SortKey) bool {
	return k.Desc == l.Desc && k.NullsFirst == l.NullsFirst && Equal(k.Expr, l.Expr)
}

func (b *binder) windowDefinition(n *ast.WindowDef) (w *ir.Window, err error) {
	// A set-returning key multiplies the query's rows, and is no part of the call.
	defer func(sets int) { b.scope.setCalls = sets }(b.scope.setCalls)
	if w = new(ir.Window); n.Refname != "" {
		if w, err = b.inheritWindow(n); err != nil {
			return w, err
		}
	}
	for _, node := range n.PartitionClause {
		e, err := b.windowKey(node, "equality")
		if err != nil {
			return w, err
		}
		w.PartitionBy = append(w.PartitionBy, e)
	}
	for _, node := range n.OrderClause {
		e, err := b.windowKey(node.GetSortBy().Node, "ordering")
		if err != nil {
			return w, err
		}
		key, err := b.sortKey(node.GetSortBy(), e)
		if err != nil {
			return w, err
		}
		w.OrderBy = append(w.OrderBy, key)
	}
	if n.FrameOptions&frameBetween != 0 {
		w.Framing = ir.BothEnds
	} else if n.FrameOptions&frameGiven != 0 {
		w.Framing = ir.StartOnly
	}
	w.Frame, err = b.frame(n, w.OrderBy)
	return w, err
}

func (b *binder) inheritWindow(n *ast.WindowDef) (*ir.Window, error) {
	base, err := b.namedWindow(n.Refname, n.Location)
	switch {
	case err != nil:
		return nil, err
	case len(n.PartitionClause) > 0:
		err = b.failAt(n.Location, pgerr.WindowingError, `cannot override PARTITION BY clause of window "%s"`, n.Refname)
	case len(n.OrderClause) > 0 && len(base.OrderBy) > 0:
		err = b.failAt(n.Location, pgerr.WindowingError, `cannot override ORDER BY clause of window "%s"`, n.Refname)
	case base.Framing != ir.NoFrame:
		err = b.failAt(n.Location, pgerr.WindowingError, `cannot copy window "%s" because it has a frame clause`, n.Refname)
	}
	base.Name, base.Base = "", b.scope.namedWindows[n.Refname]
	return base, err
}

func (b *binder) windowKey(node *ast.Node, operator string) (ir.Expr, error) {
	x, err := b.exprIn(inWindow, node)
	if err != nil {
		return nil, err
	}
	return b.sortable(x, operator)
}

func (b *binder) frame(n *ast.WindowDef, order []ir.SortKey) (f ir.Frame, err error) {
	switch options := n.FrameOptions; {
	case options&frameRows != 0:
		f.Unit = ir.Rows
	case options&frameGroups != 0:
		if f.Unit = ir.Groups; len(order) == 0 {
			return f, b.failAt(n.Location, pgerr.WindowingError, "GROUPS mode requires an ORDER BY clause")
		}
	case len(order) != 1 && (n.StartOffset != nil || n.EndOffset != nil):
		return f, b.failAt(n.Location, pgerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
	}
	switch options := n.FrameOptions; {
	case options&frameExcludeRow != 0:
		f.Exclude = ir.ExcludeCurrentRow
	case options&frameExcludeGroup != 0:
		f.Exclude = ir.ExcludeGroup
	case options&frameExcludeTies != 0:
		f.Exclude = ir.ExcludeTies
	}
	if f.Start, err = b.frameBound(f.Unit, n.FrameOptions, n.StartOffset, order); err != nil {
		return f, err
	}
	f.End, err = b.frameBound(f.Unit, n.FrameOptions>>1, n.EndOffset, order)
	return f, err
}

func (b *binder) frameBound(unit ir.FrameUnit, options int32, offset *ast.Node, order []ir.SortKey) (bound ir.FrameBound, err error) {
	switch {
	case options&framePreceding != 0:
		bound.Kind = ir.Preceding
	case options&frameFollowing != 0:
		bound.Kind = ir.Following
	case options&frameCurrentRow != 0:
		return ir.FrameBound{Kind: ir.CurrentRow}, nil
	default:
		return bound, nil
	}
	x, err := b.exprIn(clause{name: "window " + unit.String()}, offset)
	if err != nil {
		return bound, err
	}
	if unit == ir.Range {
		bound.Offset, err = b.rangeOffset(x, order[0].Expr.Type())
	} else {
		bound.Offset, err = b.require(x, sqltype.Int8, unit.String())
	}
	if err != nil {
		return bound, err
	}
	return bound, b.checkInvariant(bound.Offset, unit.String())
}

// rangeOffset converts x to a type in which distances between keys are measured.
func (b *binder) rangeOffset(x operand, key sqltype.Type) (ir.Expr, error) {
	const refusal = "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s"
	types := builtin.DistanceTypes(key)
	if len(types) == 0 {
		return nil, b.failAt(x.at, pgerr.FeatureNotSupported, refusal, key.SQLName)
	}
	for _, t := range types {
		if canCoerce(x.Type(), t, builtin.Implicit) {
			return b.convertBase(x, t, builtin.Implicit)
		}
	}
	return nil, b.errorAt(x.at, pgerr.New(pgerr.FeatureNotSupported, refusal+" and offset type %s", key.SQLName, x.Type().SQLName).
		WithHint("Cast the offset value to an appropriate type."))
}
