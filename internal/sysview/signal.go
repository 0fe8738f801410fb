package sysview

import (
	"math"
	"time"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// provideSignals adds the functions by which one session reaches another.
func provideSignals() {
	provideOutcome("pg_cancel_backend", func(c call) (bool, error) {
		b, err := c.signalled(activity.Cancellation)
		if b != nil {
			b.Cancel()
		}
		return b != nil, err
	}, sqltype.Int4)
	provideOutcome("pg_terminate_backend", terminate, sqltype.Int4, sqltype.Int8)[0].Params = []catalog.Param{
		{Name: "pid", Type: sqltype.Int4}, {Name: "timeout", Type: sqltype.Int8, Default: "0"},
	}

	provideEffect("pg_notify", func(c call) error {
		text := func(arg int) string {
			if c.args[arg].IsNull(c.row) {
				return ""
			}
			return c.text(arg)
		}
		return c.Txn.Mailbox().Notify(text(0), text(1))
	}, sqltype.Text, sqltype.Text)[0].TakesNulls = true
	provide("pg_notification_queue_usage", 0, nil, sqltype.Float8, func(c call, out *vector.Vector) error {
		out.Words[c.row] = int64(math.Float64bits(c.Txn.Engine().NotificationBacklog()))
		return nil
	}).volatile()
	provideSet("pg_listening_channels", sqltype.Text, func(c call, rows *vector.Vector) error {
		for _, name := range c.Txn.Mailbox().Channels() {
			rows.AppendString(name)
		}
		return nil
	})
}

func terminate(c call) (bool, error) {
	milliseconds := c.args[1].Words[c.row]
	if milliseconds < 0 {
		return false, pgerr.New(pgerr.NumericValueOutOfRange, `"timeout" must not be negative`)
	}
	b, err := c.signalled(activity.Termination)
	if b == nil {
		return false, err
	}
	if b.Terminate(activity.ErrTerminated); milliseconds == 0 {
		return true, nil
	}
	timer := time.NewTimer(time.Duration(min(milliseconds, math.MaxInt32)) * time.Millisecond)
	defer timer.Stop()
	select {
	case <-b.Gone():
		return true, nil
	case <-timer.C:
		c.session().Warn(pgerr.New(pgerr.Warning, "backend with PID %d did not terminate within %d millisecond%s",
			b.ProcessID, milliseconds, choose(milliseconds == 1, "", "s")))
	case <-c.statement.Ctx.Done():
	}
	return false, nil
}

// signalled returns the backend that a call names, if it exists and the caller may signal it.
func (c call) signalled(s activity.Signal) (*activity.Backend, error) {
	b := c.Txn.Engine().Backends().Find(int32(c.int(0)))
	if b == nil {
		c.session().Warn(pgerr.New(pgerr.Warning, "PID %d is not a PostgreSQL backend process", c.int(0)))
		return nil, nil
	}
	if err := s.Check(c.Catalog.Roles(), c.Role, b); err != nil {
		return nil, err
	}
	return b, nil
}

// provideOutcome is for a function that acts, and tells whether it has.
func provideOutcome(name string, act func(call) (bool, error), args ...sqltype.Type) overloads {
	return provide(name, len(args), args, sqltype.Bool, func(c call, out *vector.Vector) error {
		done, err := act(c)
		out.Words[c.row] = choose[int64](done, 1, 0)
		return err
	}).volatile()
}

// provideEffect is for a function that only acts.
func provideEffect(name string, act func(call) error, args ...sqltype.Type) overloads {
	return provide(name, len(args), args, systype.Void, func(c call, _ *vector.Vector) error { return act(c) }).volatile()
}

func (o overloads) volatile() overloads {
	for _, f := range o {
		f.Volatility = catalog.Volatile
	}
	return o
}

func (c call) session() Session { return c.statement.Session.(Session) }
