package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// valueFunctions has the keywords that act as calls: the function behind each,
// and the type that its result is cast to.
var valueFunctions = [...]struct {
	keyword, function string
	result            sqltype.Type
}{
	ast.SQLValueFunctionOp_SVFOP_CURRENT_DATE:        {"current_date", "current_date", sqltype.Date},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_TIME:        {"current_time", "current_time", sqltype.Timetz},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_TIME_N:      {"current_time", "current_time", sqltype.Timetz},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP:   {"current_timestamp", "current_timestamp", sqltype.Timestamptz},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N: {"current_timestamp", "current_timestamp", sqltype.Timestamptz},
	ast.SQLValueFunctionOp_SVFOP_LOCALTIME:           {"localtime", "localtime", sqltype.Time},
	ast.SQLValueFunctionOp_SVFOP_LOCALTIME_N:         {"localtime", "localtime", sqltype.Time},
	ast.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP:      {"localtimestamp", "localtimestamp", sqltype.Timestamp},
	ast.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N:    {"localtimestamp", "localtimestamp", sqltype.Timestamp},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_ROLE:        {"current_role", "current_user", systype.Name},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_USER:        {"current_user", "current_user", systype.Name},
	ast.SQLValueFunctionOp_SVFOP_USER:                {"user", "current_user", systype.Name},
	ast.SQLValueFunctionOp_SVFOP_SESSION_USER:        {"session_user", "session_user", systype.Name},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_CATALOG:     {"current_catalog", "current_database", systype.Name},
	ast.SQLValueFunctionOp_SVFOP_CURRENT_SCHEMA:      {"current_schema", "current_schema", systype.Name},
}

func (b *binder) valueFunction(n *ast.SQLValueFunction) (ir.Expr, error) {
	v := valueFunctions[n.Op]
	overloads := builtin.Functions(v.function)
	t := v.result
	switch n.Op {
	case ast.SQLValueFunctionOp_SVFOP_CURRENT_TIMESTAMP_N, ast.SQLValueFunctionOp_SVFOP_LOCALTIMESTAMP_N,
		ast.SQLValueFunctionOp_SVFOP_CURRENT_TIME_N, ast.SQLValueFunctionOp_SVFOP_LOCALTIME_N:
		precision, err := b.timePrecision(t, int(n.Typmod))
		if err != nil {
			return nil, b.errorAt(n.Location, err)
		}
		t = t.WithMod(precision)
	}
	return b.coerce(&ir.Call{Func: overloads[0], T: overloads[0].Result, Notation: standardNotation}, t, builtin.Explicit)
}
