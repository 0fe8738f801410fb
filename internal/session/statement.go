package session

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// statement is a prepared statement. The session runs control itself; with
// neither that nor prepared, the statement is empty.
type statement struct {
	control  ir.Statement
	parsed   *parse.Statement
	prepared *command.Prepared
	params   []sqltype.Type
	// fields is nil if the statement returns no rows. A row may have no columns.
	fields []Field
	// alterable is set if a parameter or a field has a type that ALTER can change.
	alterable bool
	// text is as the client sent it, in Parse or around PREPARE.
	text string
	// origin is set once it has a name.
	origin origin
}

// origin tells how a statement came to be prepared.
type origin struct {
	time    int64
	fromSQL bool
}

func (st *statement) empty() bool { return st.control == nil && st.prepared == nil }

// admit refuses, in a failed block, any statement that does not end the failure.
func (s *Session) admit(control ir.Statement) error {
	if s.state != failed {
		return nil
	}
	switch c := control.(type) {
	case *ir.End:
		return nil
	case *ir.Savepoint:
		if c.Action == ir.RollbackToSavepoint {
			return nil
		}
	}
	return errFailed
}

// Parse prepares one statement under a name. Parameters whose type is 0, or is
// not given, have it inferred. The empty name may be reused.
func (s *Session) Parse(ctx context.Context, name, sql string, paramTypes []uint32) error {
	return s.request(func() error {
		if name == "" {
			delete(s.statements, "")
		}
		s.startStatement(sql)
		ctx, timing := s.withTimeout(ctx)
		defer timing.stop()
		st, err := s.prepareRecent(ctx, source{sql, true, paramTypes})
		if err != nil {
			return err
		}
		return s.keep(name, st, sql, false)
	})
}

func (s *Session) keep(name string, st *statement, text string, fromSQL bool) error {
	if s.statements[name] != nil {
		return pgerr.New(pgerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	if name != "" {
		// The same text may be prepared under other names.
		st = new(*st)
		st.origin = origin{s.statementTime, fromSQL}
		if err := s.chargeStatement(st, text); err != nil {
			return err
		}
	}
	st.text = text
	s.statements[name] = st
	return nil
}

func (s *Session) prepareRecent(ctx context.Context, r source) (*statement, error) {
	if st, err := s.recall(ctx, r); st != nil || err != nil {
		return st, err
	}
	effects := s.recent.effects.Load()
	st, err := s.prepareText(ctx, r.sql, r.paramTypes)
	if err == nil && effects == s.recent.effects.Load() {
		s.remember(r, st)
	}
	return st, err
}

func (s *Session) prepareText(ctx context.Context, sql string, paramTypes []uint32) (*statement, error) {
	parsed, err := parse.Within(ctx, s.backend.Memory, sql)
	if err != nil {
		return nil, err
	}
	params, err := s.typesOf(paramTypes)
	switch {
	case err != nil:
		return nil, err
	case len(parsed) > 1:
		return nil, pgerr.New(pgerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	case len(parsed) == 0:
		return &statement{params: params}, requireTypes(params)
	}
	return s.prepare(ctx, parsed[0], params, true)
}

func (s *Session) typesOf(oids []uint32) ([]sqltype.Type, error) {
	types := make([]sqltype.Type, len(oids))
	for i, oid := range oids {
		if oid == 0 || sqltype.OID(oid) == systype.Unknown.OID {
			continue
		}
		t, ok := systype.ByOID(sqltype.OID(oid))
		if !ok && s.state != failed {
			t, ok = s.commandContext().TypeByID(sqltype.OID(oid))
		}
		if !ok || t.Category == sqltype.Pseudo && !t.IsRow() && !t.Is(systype.Void) {
			return nil, pgerr.Unsupported("the type of parameter $%d, with OID %d,", i+1, oid)
		}
		types[i] = t
	}
	return types, nil
}

func requireTypes(params []sqltype.Type) error {
	for i, t := range params {
		if t.Base == nil {
			return pgerr.New(pgerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
		}
	}
	return nil
}

func (s *Session) prepare(ctx context.Context, parsed *parse.Statement, params []sqltype.Type, infer bool) (*statement, error) {
	control, isControl, err := bind.Control(parsed)
	if err := s.admit(control); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	if isControl {
		return s.prepareControl(control, params)
	}
	if bind.IsQuery(parsed) {
		if err := s.beforeQuery(ctx); err != nil {
			return nil, err
		}
	}
	prepared, err := command.Prepare(ctx, s.commandContext(), parsed, params, infer)
	if err != nil {
		return nil, err
	}
	st := s.statementOf(prepared)
	st.parsed = parsed
	return st, nil
}

func (s *Session) statementOf(prepared *command.Prepared) *statement {
	st := &statement{prepared: prepared, params: prepared.Params()}
	if prepared.ReturnsRows() {
		st.fields = fieldsOf(prepared.Columns(), func(column int) ir.Origin { return s.cursors.Origin(prepared, column) })
	}
	st.alterable = slices.ContainsFunc(st.params, func(t sqltype.Type) bool { return !t.IsBuiltin() }) ||
		slices.ContainsFunc(st.fields, func(f Field) bool { return !f.Type.IsBuiltin() })
	return st
}

// retype gives a statement the present descriptions of its types, by which its
// parameters are read and its rows printed.
func (s *Session) retype(ctx context.Context, st *statement) error {
	if err := st.prepared.Refresh(ctx, s.commandContext()); err != nil {
		return err
	}
	st.params = st.prepared.Params()
	columns := st.prepared.Columns()
	if !slices.EqualFunc(st.fields, columns, func(f Field, c ir.Column) bool { return f.Type == c.Type }) {
		// Portals and other names of the statement share the old ones.
		st.fields = slices.Clone(st.fields)
		for i, c := range columns {
			st.fields[i].Type = c.Type
		}
	}
	return nil
}

func (s *Session) statement(name string) (*statement, error) {
	switch st := s.statements[name]; {
	case st != nil:
		return st, nil
	case name == "":
		return nil, pgerr.New(pgerr.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, pgerr.New(pgerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, name)
}

// DescribeStatement returns the parameter types of a prepared statement, and
// its columns, which are nil if it returns no rows.
func (s *Session) DescribeStatement(name string) (params []sqltype.Type, fields []Field, err error) {
	err = s.request(func() error {
		st, err := s.statement(name)
		if err != nil {
			return err
		}
		if s.state == failed && st.fields != nil {
			return errFailed
		}
		params, fields = st.params, st.fields
		return nil
	})
	return params, fields, err
}

// CloseStatement drops a prepared statement, if it exists. Its portals live on.
func (s *Session) CloseStatement(name string) { delete(s.statements, name) }
