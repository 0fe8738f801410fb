package command

import (
	"github.com/barge/barge/pgerr"
)

// functionSession is the session as a statement in a SQL function sees it.
type functionSession struct{ Session }

func (functionSession) RequireBlock(string) error { return nil }

func (functionSession) RequireOwnTransaction(statement string) error {
	return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot be executed from a function", statement)
}

// forFunction returns the context for the statements of a SQL function.
func (c *Context) forFunction() *Context {
	if _, ok := c.Session.(functionSession); ok {
		return c
	}
	inner := *c
	inner.Session = functionSession{c.Session}
	return &inner
}
