package plan

import (
	"strconv"
	"strings"

	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
)

func describe(e ir.Expr) string { return deparse.Describe(e) }

// Describe returns the title of a node for EXPLAIN, and its lines of detail.
func Describe(n Node) (title string, details []string) {
	switch n := n.(type) {
	case *Scan:
		return describeScan(n), nil
	case *CTEScan:
		return "CTE Scan on " + n.CTE.Name, nil
	case *SharedScan:
		return "CTE Scan on " + n.CTE.Name, []string{"Rows From: SubPlan " + strconv.Itoa(n.Subplan.Number)}
	case *Recursion:
		return map[bool]string{false: "Recursive Union All ", true: "Recursive Union "}[n.Distinct] + n.Name, nil
	case *WorkTable:
		return "Work Table Scan on " + n.Alias, nil
	case *WindowAgg:
		return "WindowAgg", describeWindows(n)
	case *Replicate:
		return "Grouping Sets", describeSets(n)
	case *Sample:
		return map[bool]string{false: "Bernoulli Sample", true: "System Sample"}[n.Method.System], []string{"Percent: " + describe(n.Method.Percent)}
	case *TiedLimit:
		return "Limit With Ties", detail("Key", n.Keys, ", ", columnName)
	case *Lock:
		return "Lock Rows", nil
	case *Modify:
		verb := n.Change.Verb
		return verb[:1] + strings.ToLower(verb[1:]) + " on " + n.Change.Target.Relation.Name, nil
	case *Values:
		return "Values", nil
	case *Filter:
		return "Filter", describeConditions("Condition", n.Conditions)
	case *Project:
		return "Project", detail("Values", n.Exprs, ", ", describe)
	case *Expand:
		return "Function Scan", detail("Calls", n.Calls, ", ", describe)
	case *Join:
		return describeJoin(n)
	case *Keyed:
		return "Keyed Lookup", detail("Key", n.Values, ", ", describe)
	case *Lateral:
		return map[bool]string{false: "Lateral Join", true: "Lateral Left Join"}[n.KeepLeft], nil
	case *Aggregate:
		return "Aggregate", detail("Group Key", n.Keys, ", ", columnName)
	case *Sort:
		return map[bool]string{false: "Sort", true: "Top-N Sort"}[n.Top != nil], detail("Sort Key", n.Keys, ", ", describeKey)
	case *Unique:
		return "Unique", detail("Key", n.Keys, ", ", columnName)
	case *Limit:
		return "Limit", nil
	}
	return "Append", nil
}

// DescribeOutput returns the line that lists a node's columns, if it has any.
func DescribeOutput(n Node) []string { return detail("Output", n.Output(), ", ", columnName) }

func describeScan(n *Scan) string {
	on := " on " + n.Relation.Name
	if n.Alias != "" && n.Alias != n.Relation.Name {
		on += " " + n.Alias
	}
	if n.Cursor != nil {
		return "Current Row Scan" + on
	}
	if n.Index == nil {
		return "Scan" + on + " using " + n.Relation.Method
	}
	title := "Index Scan"
	if n.Index.Only() {
		title = "Index Only Scan"
	}
	if n.Index.Backward {
		title += " Backward"
	}
	return title + " using " + n.Index.Index.Name + on
}

func describeJoin(n *Join) (string, []string) {
	title := "Hash"
	if len(n.ProbeKeys) == 0 {
		title = "Nested Loop"
	} else if n.Lookup {
		title = "Index"
	}
	switch {
	case n.Match != Pairs:
		title += [...]string{Semi: " Semi", Anti: " Anti", BuildSemi: " Right Semi", BuildAnti: " Right Anti"}[n.Match]
	case n.KeepProbe && n.KeepBuild:
		title += " Full"
	case n.KeepProbe:
		title += " Left"
	case n.KeepBuild:
		title += " Right"
	}
	keys := make([]string, len(n.ProbeKeys))
	for i, k := range n.ProbeKeys {
		keys[i] = k.Name + " = " + n.BuildKeys[i].Name
	}
	details := detail("Hash Cond", keys, " AND ", func(s string) string { return s })
	return title + " Join", append(details, describeConditions("Join Filter", n.Residual)...)
}

func describeConditions(label string, conditions []ir.Expr) []string {
	return detail(label, conditions, " AND ", func(e ir.Expr) string {
		if or, ok := e.(*ir.Logic); ok && or.Op == ir.Or && len(conditions) > 1 {
			return "(" + describe(e) + ")"
		}
		return describe(e)
	})
}

func columnName(c ir.Column) string { return c.Name }

func describeKey(k SortKey) string {
	s := k.Column.Name
	if k.Desc {
		s += " DESC"
	}
	if k.NullsFirst != k.Desc {
		s += map[bool]string{false: " NULLS LAST", true: " NULLS FIRST"}[k.NullsFirst]
	}
	return s
}

func detail[T any](label string, items []T, separator string, format func(T) string) []string {
	if len(items) == 0 {
		return nil
	}
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = format(item)
	}
	return []string{label + ": " + strings.Join(parts, separator)}
}
