package barge

import (
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/work"
)

// Template is what a [DB] held when it was frozen. It never changes, is safe for
// concurrent use, and holds nothing but memory, so it needs no closing.
type Template struct {
	image   *engine.Image
	options options
}

// Freeze is like [DB.Close], but keeps all that has been committed, in every database and
// with the roles, as a template. A directory is read into memory, and is left as it is.
func (db *DB) Freeze() (t *Template, err error) {
	defer work.Recover(&err)
	db.server.Close()
	image, err := db.engine.Freeze()
	if err != nil {
		return nil, err
	}
	t = &Template{image, db.options}
	t.options.superusers = nil // the image has them
	return t, nil
}

// Clone opens a database in memory that starts with the template's contents, and shares
// them until it changes them, so its cost does not depend on the number of rows. It has
// the options that the frozen database had, and then those given.
func (t *Template) Clone(opts ...Option) (*DB, error) {
	return open(engine.Options{Base: t.image}, t.options.with(opts))
}
