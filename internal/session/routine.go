package session

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// This file has the methods of command.RoutineSession.

func (h *host) Context() *command.Context            { return (*Session)(h).commandContext() }
func (h *host) BeginQuery(ctx context.Context) error { return (*Session)(h).beforeQuery(ctx) }

func (h *host) Control(ctx context.Context, control ir.Statement, emit func(*vector.Batch) error) error {
	s := (*Session)(h)
	st, err := s.prepareControl(control, nil)
	if err != nil {
		return err
	}
	s.inRoutine = true
	defer func() { s.inRoutine = false }()
	_, err = s.runControl(ctx, &portal{statement: st, fields: st.fields}, func(rows Rows) error {
		return emit(&vector.Batch{Columns: rows.Columns, Rows: rows.End})
	})
	return err
}

func (h *host) SettingOf(c *ir.Set) (catalog.Setting, error) {
	if err := h.MayStore(c.Name); err != nil {
		return catalog.Setting{}, err
	}
	d, err := settable(c.Name, anyTime)
	if err != nil {
		return catalog.Setting{}, err
	}
	value, err := (*Session)(h).valueOf(c)
	if err != nil {
		return catalog.Setting{}, err
	}
	setting, trial := catalog.Setting{Name: d.name, Value: value}, h.settings.current.clone()
	if d.flags&identifies == 0 {
		if err := trial.assign(d, value); err != nil {
			return catalog.Setting{}, err
		}
		return setting, (*Session)(h).checkMode(d, trial)
	}
	// The role may exist, or be within reach, by the time the setting is used.
	switch pgerr.CodeOf((*Session)(h).become(trial, d, value)) {
	case pgerr.InvalidParameterValue:
		h.Notify(command.Notice, catalog.ErrNoRole(value))
	case pgerr.InsufficientPrivilege:
		what := strings.ReplaceAll(d.name, "_", " ")
		h.Notify(command.Notice, pgerr.New(pgerr.InsufficientPrivilege, `permission will be denied to set %s "%s"`, what, value))
	}
	return setting, nil
}

// MayStore keeps made-up settings to superusers too, since one could come to mean something.
func (h *host) MayStore(name string) error {
	d, err := settable(name, anyTime)
	if err == nil && d.flags&(bySuperuser|custom) != 0 && !(*Session)(h).isSuperuser() {
		return errMayNotSet(d.name)
	}
	return err
}

// WithSettings lets a SET without LOCAL in the body outlast it.
func (h *host) WithSettings(settings []catalog.Setting, body func() error) error {
	s := (*Session)(h)
	before, pending := s.settings.current, s.settings.pending
	for _, setting := range settings {
		if err := s.set(setting.Name, setting.Value, true); err != nil {
			return err
		}
	}
	during := s.settings.current
	if err := body(); err != nil {
		// The rollback that follows puts the settings back.
		return err
	}
	defer s.applyTimeouts()
	if s.settings.current == during {
		s.settings.current = before
		return nil
	}
	s.settings.current = s.settings.current.clone()
	for _, setting := range settings {
		if d, _ := settable(setting.Name, anyTime); s.settings.pending.get(d) == pending.get(d) {
			s.settings.current.take(d, before)
		}
	}
	return nil
}

func (h *host) Confined(settings []catalog.Setting, body func() error) error {
	s := (*Session)(h)
	current, pending := s.settings.current, s.settings.pending
	defer func() {
		s.settings.current, s.settings.pending = current, pending
		s.applyTimeouts()
	}()
	return h.WithSettings(settings, body)
}

func (h *host) Subtransaction(ctx context.Context, body func() error) error {
	s := (*Session)(h)
	if err := s.beforeQuery(ctx); err != nil {
		return err
	}
	number := s.savepoint("")
	err := work.Protect(body)
	if err != nil {
		// The routine may have been called for a row of a COPY, which goes on.
		copyIn := s.copyIn
		s.rollbackTo(number)
		s.copyIn = copyIn
	}
	s.release(number)
	return err
}

func (h *host) EndTransaction(ctx context.Context, end *ir.End) error {
	s := (*Session)(h)
	switch {
	case s.state != implicit || s.grouped:
		return command.ErrCannotEndTransaction
	case len(s.savepoints) > 0 && end.Commit:
		return pgerr.New(command.InvalidTransactionTermination, "cannot commit while a subtransaction is active")
	case len(s.savepoints) > 0:
		return pgerr.New(command.InvalidTransactionTermination, "cannot roll back while a subtransaction is active")
	}
	// The portal that is running goes on in the next transaction.
	running := maps.Clone(s.portals)
	maps.DeleteFunc(s.portals, func(_ string, p *portal) bool { return p == s.started })
	maps.DeleteFunc(running, func(_ string, p *portal) bool { return p != s.started })
	defer maps.Copy(s.portals, running)

	modes := s.settings.current.modes()
	var err error
	if end.Commit {
		err = s.commit(ctx)
	}
	if !end.Commit || err != nil {
		s.rollback()
	}
	s.beginAt(datum.TimestampFromTime(time.Now()))
	if err == nil && end.Chain {
		err = s.setModes("", modes, true)
	}
	return err
}
