package catalog

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/storage/lock"
)

// Comments has what COMMENT ON has said about an object and its parts. It is an
// object of its own that goes with that one, and is immutable.
type Comments struct {
	On   OID
	Text map[Subject]string
}

// Subject is what a comment is about, within an object. As in pg_description, zero
// is the object itself and columns count from one.
type Subject int64

// Itself is the Subject of a comment on a whole object.
const Itself Subject = 0

// RowType is the Subject of a comment on the type of a relation's rows.
const RowType Subject = 1 << 16

// ColumnSubject returns the Subject for the column with an id.
func ColumnSubject(column int) Subject { return Subject(column + 1) }

// NotNullSubject returns the Subject for the not-null constraint of a column. That of
// a domain counts as column 0's.
func NotNullSubject(column int) Subject { return -ColumnSubject(column) }

// CheckSubject returns the Subject for a check of a domain.
func CheckSubject(c DomainCheck) Subject { return -Subject(c.OID) }

// ID returns an id that follows from the commented object's.
func (c *Comments) ID() OID { return c.On + commentsOffset }

func (c *Comments) key() nameKey {
	return nameKey{commentsClass, 0, strconv.FormatUint(uint64(c.On), 10)}
}

// Dependencies returns nothing.
func (*Comments) Dependencies() []Dependency { return nil }

// Comment implements Resolver.
func (t *Txn) Comment(id OID, about Subject) string {
	if c, ok := t.Object(id + commentsOffset).(*Comments); ok {
		return c.Text[about]
	}
	return ""
}

// HasComments reports whether there may be one on an object or on a part of it.
func (t *Txn) HasComments(id OID) bool {
	_, ok := t.Object(id + commentsOffset).(*Comments)
	return ok
}

// SetComment replaces a comment, or removes it if the text is empty.
func (t *Txn) SetComment(ctx context.Context, id OID, about Subject, text string) error {
	if text == "" && t.Comment(id, about) == "" {
		return nil
	}
	c := &Comments{On: id, Text: map[Subject]string{}}
	if _, err := t.locks.Acquire(ctx, LockTag(c.ID()), lock.AccessExclusive); err != nil {
		return err
	}
	if old, ok := t.Object(c.ID()).(*Comments); ok {
		maps.Copy(c.Text, old.Text)
	}
	if c.Text[about] = text; text == "" {
		delete(c.Text, about)
	}
	if len(c.Text) == 0 {
		t.Remove(c.ID())
		return nil
	}
	return t.Put(ctx, c)
}

// forgetComments removes those on some parts of an exclusively locked object.
func (t *Txn) forgetComments(id OID, about ...Subject) {
	old, ok := t.Object(id + commentsOffset).(*Comments)
	if !ok {
		return
	}
	c := &Comments{On: id, Text: maps.Clone(old.Text)}
	maps.DeleteFunc(c.Text, func(s Subject, _ string) bool { return slices.Contains(about, s) })
	t.set(c.ID(), c)
}
