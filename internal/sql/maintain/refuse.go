package maintain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func refuse(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s is not supported in an incremental materialized view", fmt.Sprintf(format, args...))
}

// RefuseMethod is the error for an input whose rows cannot be compared between snapshots.
func RefuseMethod(input *catalog.Relation) error {
	return refuse(`access method "%s"`, input.Method).WithDetail(`It cannot tell what has changed in "%s".`, input.Name)
}

func checkClauses(q *ir.Query) error {
	switch {
	case len(q.Windows) != 0:
		return refuse("a window function")
	case q.Limit != nil:
		return refuse("LIMIT")
	case q.Offset != nil:
		return refuse("OFFSET")
	case len(q.DistinctOn) != 0:
		return refuse("DISTINCT ON")
	case q.Sets != nil || len(q.Groupings) != 0:
		return refuse("GROUPING SETS, ROLLUP or CUBE")
	case len(q.Locks) != 0:
		return refuse("FOR UPDATE or FOR SHARE")
	case slices.ContainsFunc(q.Hidden, func(t ir.Target) bool { return ir.Contains(t.Expr, ir.ReturnsSet) }):
		return refuse("a set-returning function in ORDER BY")
	}
	return nil
}

func checkSource(s ir.Source) error {
	switch s := s.(type) {
	case *ir.TableScan:
		switch rel := s.Relation; {
		case rel.IsSystem():
			return refuse(`the system catalog "%s"`, rel.Name)
		case !rel.Indexable():
			return refuse(`the %s "%s"`, rel.Kind, rel.Name)
		case s.RowID.ID != 0:
			return refuse("a system column")
		}
	case *ir.Join:
		return checkJoin(s)
	case *ir.SetOp:
		if s.Kind != ir.Union {
			return refuse("%s", map[ir.SetOpKind]string{ir.Intersect: "INTERSECT", ir.Except: "EXCEPT"}[s.Kind])
		}
	case *ir.Sample:
		return refuse("TABLESAMPLE")
	case *ir.Recursion, *ir.WorkTable, *ir.CTEScan:
		return refuse("WITH RECURSIVE")
	}
	return nil
}

// checkJoin lets a function in FROM take its arguments from the left, since it reads no table.
func checkJoin(j *ir.Join) error {
	if j.Kind != ir.InnerJoin {
		return refuse("%s OUTER JOIN", map[ir.JoinKind]string{ir.LeftJoin: "LEFT", ir.RightJoin: "RIGHT", ir.FullJoin: "FULL"}[j.Kind])
	}
	left := j.Left.Output()
	fromLeft := func(e ir.Expr) bool {
		ref, ok := e.(*ir.Ref)
		return ok && slices.ContainsFunc(left, func(c ir.Column) bool { return c.ID == ref.Column.ID })
	}
	if _, isFunction := j.Right.(*ir.FunctionScan); !isFunction && ir.SourceContains(j.Right, fromLeft) {
		return refuse("a LATERAL subquery")
	}
	return nil
}

// checkExprs refuses what could give another value for a row that has not changed.
func (p *Program) checkExprs(q *ir.Query) (err error) {
	q.Contains(func(e ir.Expr) bool {
		err = p.checkExpr(e)
		return err != nil
	})
	return err
}

func (p *Program) checkExpr(e ir.Expr) error {
	switch e := e.(type) {
	case *ir.Subquery:
		return refuse("a subquery in an expression").WithHint("A subquery in FROM can be maintained.")
	case *ir.UserCall:
		if e.Function.Volatility != catalog.Immutable {
			return refuseFunction(e.Function.Name, e.Function.Volatility).WithHint("Only an IMMUTABLE function can be.")
		}
	}
	switch f := ir.FuncOf(e); {
	case f == nil || f.Volatility == catalog.Immutable:
	case followsStyleAlone(e, f):
		p.styled = true
	default:
		return refuseFunction(f.Name, f.Volatility)
	}
	return nil
}

func refuseFunction(name string, v catalog.Volatility) *pgerr.Error {
	kind := "stable"
	if v == catalog.Volatile {
		kind = "volatile"
	}
	return refuse("the %s function %s", kind, name).WithDetail("Its result can change while the inputs do not.")
}

// styledFunctions are stable only because they follow the time zone or the formats of values.
var styledFunctions = strings.Fields(`array_to_json array_to_string concat concat_ws convert convert_from convert_to date_add date_part
	date_subtract date_trunc extract format generate_series length make_timestamptz overlaps quote_literal quote_nullable row_to_json
	timestamptz timezone to_char to_date to_json to_jsonb to_number to_timestamp`)

func followsStyleAlone(e ir.Expr, f *ir.Func) bool {
	// The offset of a time of day is that of today.
	if f.Volatility != catalog.Stable || f.Serial || e.Type().Is(sqltype.Timetz) {
		return false
	}
	if slices.ContainsFunc(ir.Children(e), func(arg ir.Expr) bool { return namesObject(arg.Type()) }) {
		return false
	}
	_, isCall := e.(*ir.Call)
	return !isCall || f.Syntax != ir.FunctionSyntax && f.Syntax != ir.VariadicSyntax ||
		slices.Contains(styledFunctions, f.Name) || strings.HasPrefix(f.Name, "json")
}

func namesObject(t sqltype.Type) bool {
	return t.Contains(func(part sqltype.Type) bool {
		return !part.IsRow() && part.Category != sqltype.Array && ir.NamesObject(part)
	})
}

// checkStorable refuses a type that no table can have a column of.
func checkStorable(t sqltype.Type) error {
	if t.Contains(func(part sqltype.Type) bool { return part.OID == systype.Record.OID }) {
		return refuse("grouping or aggregating values of type %s", t).WithHint("Cast them to a composite type.")
	}
	return nil
}
