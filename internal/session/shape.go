package session

import (
	"context"

	"github.com/barge/barge/internal/command"
)

// A client that writes its values into its SQL sends the same shape again and again. Those that
// command.PrepareShape vouches for are kept with the recent statements, and run like them.

// runShape runs a statement by its shape, if that is kept and the literals can be read.
// Otherwise nothing has happened, and reporting a bad literal is left to the binder.
func (s *Session) runShape(ctx context.Context, last bool) (found bool, err error) {
	shape := &s.recent.shape
	kept := s.recent.shapes[string(shape.Key)]
	if kept.statement == nil {
		return false, nil
	}
	timed, timing := s.withTimeout(ctx)
	defer timing.stop()
	if holds, err := s.holds(timed, kept); !holds {
		if err == nil {
			// It must come twice again, or DDL in between would have it prepared every time.
			delete(s.recent.shapes, string(shape.Key))
			s.recent.unsee(hashOf(shape.Key))
		}
		return false, err
	}
	c, params := s.commandContext(), newParams(kept.statement.params)
	for i, literal := range shape.Literals {
		if parseParam(timed, c, []byte(literal.Text), false, params[i]) != nil {
			return false, nil
		}
	}
	return true, s.runText(ctx, timed, kept.statement, params, last)
}

// rememberShape is told that the last shape's statement has been prepared without effects.
func (s *Session) rememberShape(ctx context.Context) {
	c := &s.recent
	if _, known := c.shapes[string(c.shape.Key)]; known || !c.seenAgain(hashOf(c.shape.Key)) {
		return
	}
	if c.shapes == nil || len(c.shapes) >= maxRecent {
		c.shapes = map[string]recentStatement{}
	}
	kept := recentStatement{settings: s.commandSettings()}
	if prepared := command.PrepareShape(ctx, s.commandContext(), &c.shape); prepared != nil {
		kept.statement = s.statementOf(prepared)
	}
	c.shapes[string(c.shape.Key)] = kept
}
