package command

import (
	"context"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

func (x *execution) declareCursor(ctx context.Context, s *ir.DeclareCursor) error {
	if !s.Hold {
		if err := x.Session.RequireBlock(s.Command()); err != nil {
			return err
		}
	}
	query := x.binding.forCursor()
	_, err := x.openCursor(s.Name, &Cursor{text: s.Text, scroll: s.Scroll, hold: s.Hold}, query, func(keep func(*vector.Batch) error) error {
		_, err := x.stream(ctx, query.Statement.(*ir.Select).Query, keep)
		return err
	})
	return err
}

func (x *execution) fetch(ctx context.Context, s *ir.Fetch) (tag string, err error) {
	c, err := x.Cursors.find(s.Name)
	if err != nil {
		return "", err
	}
	emit := x.emit
	if s.Move {
		emit = func(*vector.Batch) error { return nil }
	} else if !slices.EqualFunc(s.Columns, c.columns, func(a, b ir.Column) bool { return a.Type.Is(b.Type) }) {
		return "", pgerr.New(pgerr.FeatureNotSupported, "cached plan must not change result type")
	}
	rows, err := c.Move(ctx, s.Motion, emit)
	return s.Command() + " " + strconv.FormatInt(rows, 10), err
}

func (x *execution) closeCursor(s *ir.CloseCursor) error {
	if s.Name != "" {
		return x.Cursors.close(s.Name)
	}
	x.Cursors.CloseAll()
	return nil
}
