package session

import (
	"context"
	"maps"
	"strings"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func (s *Session) prepareControl(control ir.Statement, params []sqltype.Type) (*statement, error) {
	st := &statement{control: control, params: params}
	if show, ok := control.(*ir.Show); ok {
		names := []string{"name", "setting", "description"}
		if !show.All {
			name, _, err := s.show(show.Name)
			if err != nil {
				return nil, err
			}
			names = []string{name}
		}
		for _, name := range names {
			st.fields = append(st.fields, Field{Name: name, Type: sqltype.Text})
		}
	}
	return st, requireTypes(params)
}

func (s *Session) runControl(ctx context.Context, p *portal, emit func(Rows) error) (tag string, err error) {
	switch c := p.statement.control.(type) {
	case *ir.Begin:
		err = s.beginBlock(c.Modes)
	case *ir.End:
		return s.endBlock(ctx, c)
	case *ir.Savepoint:
		err = s.runSavepoint(c)
	case *ir.SetModes:
		err = s.runSetModes(c)
	case *ir.SetSnapshot:
		err = s.importSnapshot(c.Name)
	case *ir.Set:
		err = s.runSet(c)
	case *ir.Reset:
		if c.All {
			s.settings.resetAll()
			s.applyTimeouts()
		} else {
			err = s.reset(c.Name, false)
		}
	case *ir.Show:
		err = s.runShow(c, p.fields, emit)
	case *ir.Discard:
		err = s.discard(ctx, c)
	case *ir.Deallocate:
		err = s.deallocate(c)
	}
	return p.statement.control.Command(), err
}

func (s *Session) runSetModes(c *ir.SetModes) error {
	if c.Defaults {
		return s.setModes(defaultPrefix, c.Modes, c.Local)
	}
	s.warnOutsideBlock("SET TRANSACTION")
	return s.setModes("", c.Modes, true)
}

func (s *Session) runSet(c *ir.Set) error {
	if c.Local {
		s.warnOutsideBlock("SET LOCAL")
	}
	if len(c.Values) == 0 && !c.FromCurrent {
		return s.reset(c.Name, c.Local)
	}
	value, err := s.valueOf(c)
	if err != nil {
		return err
	}
	return s.set(c.Name, value, c.Local)
}

// valueOf returns the text that a SET gives to its setting.
func (s *Session) valueOf(c *ir.Set) (value string, err error) {
	if c.FromCurrent {
		_, value, err = s.show(c.Name)
		return value, err
	}
	var flags flag
	if d := lookup(c.Name); d != nil {
		flags = d.flags
	}
	if len(c.Values) > 1 && flags&list == 0 {
		return "", pgerr.New(pgerr.InvalidParameterValue, "SET %s takes only one argument", c.Name)
	}
	items := make([]string, len(c.Values))
	for i, v := range c.Values {
		items[i] = v.Text
		if flags&quoted != 0 && !v.Number {
			items[i] = builtin.QuoteIdent(v.Text)
		}
	}
	return strings.Join(items, ", "), nil
}

func (s *Session) runShow(c *ir.Show, fields []Field, emit func(Rows) error) error {
	rows := Rows{Printers: printers(fields, datum.TextPrinter), Style: s.settings.current.command.Style}
	for range fields {
		rows.Columns = append(rows.Columns, vector.New(sqltype.Text))
	}
	add := func(row ...string) {
		for i, text := range row {
			rows.Columns[i].AppendString(text)
		}
		rows.End++
	}
	if c.All {
		for _, d := range definitions().sorted {
			if s.lists(d) {
				add(d.name, s.settings.current.text[d.index], d.description)
			}
		}
		return emit(rows)
	}
	_, value, err := s.show(c.Name)
	if err != nil {
		return err
	}
	add(value)
	return emit(rows)
}

func (s *Session) discard(ctx context.Context, c *ir.Discard) error {
	all := c.What == "ALL"
	if all {
		if err := (*host)(s).RequireOwnTransaction(c.Command()); err != nil {
			return err
		}
		if err := s.reset(sessionAuthorization, false); err != nil {
			return err
		}
		s.settings.resetAll()
		s.applyTimeouts()
		s.conn.Locks().UnpinAll()
		s.engineTxn().Mailbox().Unlisten("")
		s.cursors.CloseAll()
		maps.DeleteFunc(s.statements, func(name string, _ *statement) bool { return name != "" })
	}
	if all || c.What == "PLANS" {
		s.recent.statements = nil
	}
	if all || c.What == "SEQUENCES" {
		s.conn.ForgetSequences()
	}
	if all || c.What == "TEMP" {
		return s.engineTxn().DropTemporary(ctx)
	}
	return nil
}

func (s *Session) deallocate(c *ir.Deallocate) error {
	if c.All {
		maps.DeleteFunc(s.statements, func(name string, _ *statement) bool { return name != "" })
		return nil
	}
	_, err := s.statement(c.Name)
	s.CloseStatement(c.Name)
	return err
}
