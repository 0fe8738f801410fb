package command

import (
	"context"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

func (x *execution) declareCursor(ctx context.Context, s *ir.DeclareCursor) error {
	if !s.Hold {
		if err := x.Session.RequireBlock(s.Command()); err != nil {
			return err
		}
	}
	query := x.binding.forCursor()
	_, err := x.openCursor(s.Name, &Cursor{text: s.Text, scroll: s.Scroll, hold: s.Hold, binary: s.Binary}, query, func(keep func(*vector.Batch) error) error {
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
	} else if !slices.EqualFunc(s.Columns, c.Columns(), func(a, b ir.Column) bool { return a.Type.Is(b.Type) }) {
		return "", errResultChanged
	}
	rows, err := c.Move(ctx, s.Motion, emit)
	return s.Command() + " " + strconv.FormatInt(rows, 10), err
}

func (x *execution) closeCursor(s *ir.CloseCursor) error {
	if s.Name != "" {
		return x.Cursors.close(s.Name)
	}
	x.Cursors.CloseAll()
	x.Cursors.Portals.CloseAll()
	return nil
}

// Fetches returns the name of the cursor if the statement is a FETCH, and otherwise none.
func (p *Prepared) Fetches() string {
	if s, ok := p.current.Statement.(*ir.Fetch); ok && !s.Move {
		return s.Name
	}
	return ""
}

// Uses reports whether the statement names a relation.
func (p *Prepared) Uses(relation catalog.OID) bool { return uses(p.current.Relations, relation) }

func uses(list []ir.Use, relation catalog.OID) bool {
	return slices.ContainsFunc(list, func(use ir.Use) bool { return use.Relation.OID == relation })
}
