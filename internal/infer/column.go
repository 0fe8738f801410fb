package infer

// Column is the evidence about one column.
type Column struct{}

// Reading is a type, and the way to read a column's values as that type.
type Reading struct{}
