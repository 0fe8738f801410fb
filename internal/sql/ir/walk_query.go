package ir

import "slices"

// Contains reports whether match holds for any expression anywhere in q.
func (q *Query) Contains(match func(Expr) bool) bool {
	exprs := []Expr{q.Where, q.Having, q.Limit, q.Offset}
	for _, targets := range [][]Target{q.GroupBy, q.Targets, q.Hidden} {
		for _, t := range targets {
			exprs = append(exprs, t.Expr)
		}
	}
	for _, a := range q.Aggregates {
		exprs = append(exprs, a.Inputs()...)
	}
	for _, w := range q.Windows {
		exprs = append(exprs, w.Exprs()...)
	}
	return anyContains(exprs, match) || SourceContains(q.From, match)
}

// SourceContains reports whether match holds for any expression anywhere in s.
func SourceContains(s Source, match func(Expr) bool) bool {
	switch s := s.(type) {
	case *Subselect:
		return s.Query.Contains(match)
	case *Join:
		return SourceContains(s.Left, match) || SourceContains(s.Right, match) || s.On != nil && Contains(s.On, match)
	case *Values:
		for _, row := range s.Rows {
			if anyContains(row, match) {
				return true
			}
		}
	case *FunctionScan:
		for _, t := range s.Calls {
			if Contains(t.Expr, match) {
				return true
			}
		}
	case *Sample:
		return anyContains([]Expr{s.Percent, s.Seed}, match)
	case *Recursion:
		return s.Start.Contains(match) || s.Step.Contains(match)
	case *WorkTable:
		return match(s.Round)
	case *CTEScan:
		return slices.ContainsFunc(s.CTE.Visible, match)
	case *SetOp:
		return s.Left.Contains(match) || s.Right.Contains(match)
	}
	return false
}

func anyContains(exprs []Expr, match func(Expr) bool) bool {
	for _, e := range exprs {
		if e != nil && Contains(e, match) {
			return true
		}
	}
	return false
}
