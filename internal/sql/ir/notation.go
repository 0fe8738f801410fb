package ir

// What is here tells how a query was written, so that a definition can be shown as its
// author and their tools expect. It adds nothing to the meaning, and plans ignore it.

// Notation is how a call was written. Nil is its name with every argument in order.
type Notation struct {
	// Standard is set for the syntax that the SQL standard has for the function.
	Standard bool
	// Given, unless nil, has the parameter of each argument that was written. The
	// others take their defaults. Names names the last ones.
	Given []int
	Names []string
}

// IsStandard reports whether the call has a syntax of its own.
func (n *Notation) IsStandard() bool { return n != nil && n.Standard }

// Argument is an argument as it was written.
type Argument struct {
	Expr     Expr
	Name     string
	Variadic bool
}

// Arguments returns those of a call's arguments that were written. variadic says that
// the last of all is an array that stands for several.
func (n *Notation) Arguments(all []Expr, variadic bool) []Argument {
	args := make([]Argument, len(all))
	for i, e := range all {
		args[i] = Argument{Expr: e, Variadic: variadic && i == len(all)-1}
	}
	if n == nil || n.Given == nil {
		return args
	}
	given := make([]Argument, len(n.Given))
	for i, param := range n.Given {
		given[i] = args[param]
	}
	for i, name := range n.Names {
		given[len(given)-len(n.Names)+i].Name = name
	}
	return given
}

// GroupItem is an entry of GROUP BY, or of a list within one.
type GroupItem struct {
	Kind GroupKind
	// Key is a position in GroupBy for a GroupKey. The other kinds have Items.
	Key   int
	Items []GroupItem
}

// GroupKind tells the items of GROUP BY apart.
type GroupKind uint8

// The kinds of item. A GroupList is in bare parentheses, and may be empty.
const (
	GroupKey GroupKind = iota
	GroupList
	GroupRollup
	GroupCube
	GroupSets
)

// Keyword returns what precedes the parenthesis of a list.
func (k GroupKind) Keyword() string {
	return [...]string{GroupRollup: "ROLLUP", GroupCube: "CUBE", GroupSets: "GROUPING SETS "}[k]
}

// OwnKeys returns the keys of a window that it has not taken from its base.
func (w *Window) OwnKeys() (partitionBy []Expr, orderBy []SortKey) {
	switch {
	case w.Base == nil:
		return w.PartitionBy, w.OrderBy
	case len(w.Base.OrderBy) == 0:
		return nil, w.OrderBy
	}
	return nil, nil
}

// Framing says how much of a window's frame was written.
type Framing uint8

// The ways to write a frame.
const (
	NoFrame Framing = iota
	StartOnly
	BothEnds
)

// Materialization is what a WITH query says about sharing its rows.
type Materialization uint8

// What it may say.
const (
	Unsaid Materialization = iota
	Materialized
	NotMaterialized
)

// Keyword returns what precedes the parenthesis of the query.
func (m Materialization) Keyword() string {
	return [...]string{Materialized: "MATERIALIZED ", NotMaterialized: "NOT MATERIALIZED "}[m]
}
