package ir

import "slices"

// Window is one way of dividing and ordering rows, with the calls that use it.
type Window struct {
	PartitionBy []Expr
	OrderBy     []SortKey
	Frame       Frame
	Calls       []*WindowCall
	// Name is set if the WINDOW clause defines it, and Base if it extends an entry of that.
	Name    string
	Base    *Window
	Framing Framing
}

// WindowCall is one call of a window function, or of an aggregate over a frame.
type WindowCall struct {
	Column
	Func *Func
	Args []Expr
	// Filter may be nil.
	Filter   Expr
	Notation *Notation
}

// Frame says which rows of its partition a row's call sees.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclude    Exclusion
}

// FrameUnit is what the offsets of a frame measure.
type FrameUnit uint8

// The units: differences in the sort key, rows, and groups of peers.
const (
	Range FrameUnit = iota
	Rows
	Groups
)

// String returns the keyword.
func (u FrameUnit) String() string {
	return [...]string{Range: "RANGE", Rows: "ROWS", Groups: "GROUPS"}[u]
}

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Offset is set for Preceding and Following, and is the same for every row.
	Offset Expr
}

// BoundKind says where a frame starts or ends.
type BoundKind uint8

// The kinds of bound. Unbounded is the partition's edge on the bound's own side.
const (
	Unbounded BoundKind = iota
	Preceding
	CurrentRow
	Following
)

// Exclusion says which rows around the current one a frame leaves out.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNothing Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// WindowFunc names a function that exists only over a window.
type WindowFunc uint8

// The window functions.
const (
	NoWindowFunc WindowFunc = iota
	RowNumber
	Rank
	DenseRank
	PercentRank
	CumeDist
	Ntile
	Lag
	Lead
	FirstValue
	LastValue
	NthValue
)

// Inputs returns the arguments, then the filter if any.
func (c *WindowCall) Inputs() []Expr {
	if c.Filter == nil {
		return c.Args
	}
	return append(slices.Clip(c.Args), c.Filter)
}

// keys returns the expressions of PARTITION BY, then those of ORDER BY.
func (w *Window) keys() []Expr {
	keys := slices.Clone(w.PartitionBy)
	for _, k := range w.OrderBy {
		keys = append(keys, k.Expr)
	}
	return keys
}

// Offsets returns the offsets that the frame has.
func (f Frame) Offsets() []Expr {
	return slices.DeleteFunc([]Expr{f.Start.Offset, f.End.Offset}, func(e Expr) bool { return e == nil })
}

// Exprs returns every expression directly in w.
func (w *Window) Exprs() []Expr {
	exprs := append(w.keys(), w.Frame.Offsets()...)
	for _, c := range w.Calls {
		exprs = append(exprs, c.Inputs()...)
	}
	return exprs
}
