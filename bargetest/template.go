package bargetest

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/barge/barge"
)

// Template is a database that is set up once and cloned for each test. It is safe for
// concurrent use, and is meant to be a package's variable. It holds nothing but memory,
// so it needs no closing.
type Template struct {
	migrate func(context.Context, *DB) error
	opts    []barge.Option

	once   sync.Once
	frozen *barge.Template
	err    error
}

// NewTemplate returns a template that the first [Template.Clone] sets up, by calling
// migrate with an empty database. What migrate has committed when it returns is the
// template; its sessions are ended for it. The options apply to the clones too.
func NewTemplate(migrate func(ctx context.Context, db *DB) error, opts ...barge.Option) *Template {
	return &Template{migrate: migrate, opts: opts}
}

// Clone returns a database that starts with everything in the template, and whose changes
// no other sees. Its cost does not depend on the number of rows. If the migration has failed,
// so does every test that calls Clone. The options come after the template's.
func (tp *Template) Clone(t testing.TB, opts ...barge.Option) *DB {
	t.Helper()
	if tp.once.Do(tp.build); tp.err != nil {
		t.Fatalf("bargetest: setting up the template: %v", tp.err)
	}
	db, err := tp.frozen.Clone(opts...)
	if err != nil {
		t.Fatalf("bargetest: %v", err)
	}
	return forTest(t, db)
}

func (tp *Template) build() {
	opened, err := barge.Open("", tp.opts...)
	if err != nil {
		tp.err = err
		return
	}
	db := wrap(opened, func(err error) { panic(err) })
	// The migration belongs to no one test, so no test's context may cut it short.
	ctx, cancel := context.WithCancel(context.Background())
	defer func() {
		if p := recover(); p != nil {
			tp.err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
		cancel()
		tp.err = errors.Join(tp.err, db.release())
	}()
	tp.err = errors.New("the migration ended the test that was running it")
	if tp.err = tp.migrate(ctx, db); tp.err == nil {
		tp.frozen, tp.err = opened.Freeze()
	}
}
