package bind

import (
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// Control binds a statement that acts on the session: transaction control, SET,
// RESET, SHOW, DISCARD or DEALLOCATE. It reports false for any other statement.
func Control(s *parse.Statement) (ir.Statement, bool, error) {
	switch n := s.Node.GetNode().(type) {
	case *ast.Node_TransactionStmt:
		bound, err := controlTransaction(n.TransactionStmt)
		return bound, true, err
	case *ast.Node_VariableSetStmt:
		bound, err := controlSet(n.VariableSetStmt)
		return bound, true, err
	case *ast.Node_VariableShowStmt:
		name := n.VariableShowStmt.Name
		return &ir.Show{Name: name, All: strings.EqualFold(name, "all")}, true, nil
	case *ast.Node_DiscardStmt:
		return &ir.Discard{What: strings.TrimPrefix(n.DiscardStmt.Target.String(), "DISCARD_")}, true, nil
	case *ast.Node_DeallocateStmt:
		return &ir.Deallocate{Name: n.DeallocateStmt.Name, All: n.DeallocateStmt.Isall}, true, nil
	}
	return nil, false, nil
}

// IsQuery reports whether a statement other than those of Control fixes the
// snapshot of its transaction.
func IsQuery(s *parse.Statement) bool {
	switch s.Node.GetNode().(type) {
	case *ast.Node_LockStmt, *ast.Node_ConstraintsSetStmt, *ast.Node_CheckPointStmt, *ast.Node_FetchStmt,
		*ast.Node_ListenStmt, *ast.Node_UnlistenStmt, *ast.Node_NotifyStmt:
		return false
	}
	return true
}

func (b *binder) lockTable(n *ast.LockStmt) (ir.Statement, error) {
	s := &ir.LockTable{Mode: lock.Mode(n.Mode), NoWait: n.Nowait}
	for _, table := range n.Relations {
		name, err := b.name(table.GetRangeVar())
		if err != nil {
			return nil, err
		}
		s.Tables = append(s.Tables, name)
	}
	return s, nil
}

func controlTransaction(n *ast.TransactionStmt) (ir.Statement, error) {
	switch n.Kind {
	case ast.TransactionStmtKind_TRANS_STMT_BEGIN:
		return &ir.Begin{Modes: controlModes(n.Options)}, nil
	case ast.TransactionStmtKind_TRANS_STMT_START:
		return &ir.Begin{Start: true, Modes: controlModes(n.Options)}, nil
	case ast.TransactionStmtKind_TRANS_STMT_COMMIT:
		return &ir.End{Commit: true, Chain: n.Chain}, nil
	case ast.TransactionStmtKind_TRANS_STMT_ROLLBACK:
		return &ir.End{Chain: n.Chain}, nil
	case ast.TransactionStmtKind_TRANS_STMT_SAVEPOINT:
		return &ir.Savepoint{Action: ir.DefineSavepoint, Name: n.SavepointName}, nil
	case ast.TransactionStmtKind_TRANS_STMT_RELEASE:
		return &ir.Savepoint{Action: ir.ReleaseSavepoint, Name: n.SavepointName}, nil
	case ast.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO:
		return &ir.Savepoint{Action: ir.RollbackToSavepoint, Name: n.SavepointName}, nil
	}
	return nil, pgerr.Unsupported("two-phase commit")
}

func controlModes(options []*ast.Node) []ir.Mode {
	var modes []ir.Mode
	for _, option := range options {
		def := option.GetDefElem()
		modes = append(modes, ir.Mode{Setting: def.GetDefname(), Value: controlConstant(def.GetArg().GetAConst()).Text})
	}
	return modes
}

func controlSet(n *ast.VariableSetStmt) (ir.Statement, error) {
	switch n.Kind {
	case ast.VariableSetKind_VAR_RESET:
		return &ir.Reset{Name: n.Name}, nil
	case ast.VariableSetKind_VAR_RESET_ALL:
		return &ir.Reset{All: true}, nil
	case ast.VariableSetKind_VAR_SET_MULTI:
		if n.Name == "TRANSACTION SNAPSHOT" {
			return &ir.SetSnapshot{Name: controlConstant(n.Args[0].GetAConst()).Text}, nil
		}
		return &ir.SetModes{Modes: controlModes(n.Args), Defaults: n.Name != "TRANSACTION", Local: n.IsLocal}, nil
	}
	set := &ir.Set{Name: n.Name, Local: n.IsLocal, FromCurrent: n.Kind == ast.VariableSetKind_VAR_SET_CURRENT}
	for _, arg := range n.Args {
		value, err := controlValue(arg)
		if err != nil {
			return nil, err
		}
		set.Values = append(set.Values, value)
	}
	return set, nil
}

func controlValue(n *ast.Node) (ir.SetValue, error) {
	switch {
	case n.GetTypeCast() != nil:
		return controlInterval(n.GetTypeCast())
	case n.GetParamRef() != nil:
		return ir.SetValue{}, pgerr.New(pgerr.SyntaxError, `syntax error at or near "$%d"`, n.GetParamRef().Number)
	case n.GetAConst() == nil || n.GetAConst().Isnull:
		return ir.SetValue{}, pgerr.New(pgerr.SyntaxError, "the value of a setting must be a name, a string or a number")
	}
	return controlConstant(n.GetAConst()), nil
}

func controlConstant(c *ast.A_Const) ir.SetValue {
	switch v := c.GetVal().(type) {
	case *ast.A_Const_Ival:
		return ir.SetValue{Text: strconv.Itoa(int(v.Ival.GetIval())), Number: true}
	case *ast.A_Const_Fval:
		return ir.SetValue{Text: v.Fval.GetFval(), Number: true}
	}
	return ir.SetValue{Text: c.GetSval().GetSval()}
}

// controlInterval reads the value of SET TIME ZONE INTERVAL. The fields named
// after the literal decide what a bare number in it means.
func controlInterval(cast *ast.TypeCast) (ir.SetValue, error) {
	t := sqltype.Interval
	if mods := cast.GetTypeName().GetTypmods(); len(mods) > 0 {
		const anyPrecision = 0xffff
		t = t.WithMod(mods[0].GetAConst().GetIval().GetIval()<<16 | anyPrecision)
	}
	style := datum.DefaultStyle()
	v, err := datum.Parse(style, t, controlConstant(cast.GetArg().GetAConst()).Text)
	if err != nil {
		return ir.SetValue{}, err
	}
	return ir.SetValue{Text: "INTERVAL '" + datum.Text(style, v, 0) + "'"}, nil
}
