package builtin

import (
	"math"
	"runtime"
	"strconv"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// ServerVersion is the version of PostgreSQL that Barge follows.
const ServerVersion = "18.0"

func addSystem(t *table) {
	addClocks(t)
	version := "PostgreSQL " + ServerVersion + " (Barge) on " + runtime.GOARCH + "-" + runtime.GOOS +
		", compiled by " + runtime.Version() + ", " + strconv.Itoa(strconv.IntSize) + "-bit"
	t.fn("version", nil, tText, fact(func(*ir.Context) string { return version }), stable)
	t.fn("current_database", nil, tName, fact(func(c *ir.Context) string { return c.Session.Database() }), stable, serial)
	addUsers(t)
	for _, name := range []string{"getdatabaseencoding", "pg_client_encoding"} {
		t.fn(name, nil, tName, fact(func(*ir.Context) string { return "UTF8" }), stable)
	}
	t.fn("current_schema", nil, tName, texts(func(r *row, dst []byte) ([]byte, error) {
		name, ok := r.Catalog.CurrentSchema()
		if !ok {
			r.setNull()
		}
		return append(dst, name...), nil
	}), stable, serial)
	t.fn("pg_backend_pid", nil, tInt4, ints(func(r *row) (int64, error) { return int64(r.Session.ProcessID()), nil }), stable, serial)
	t.fn("pg_trigger_depth", nil, tInt4, ints(triggerDepth), volatile, serial)
	t.fn("pg_is_in_recovery", nil, tBool, bools(func(*row) (bool, error) { return false, nil }), volatile)
	t.optional("current_setting", 1, of(tText, tBool), tText, texts(currentSetting), stable, serial)
	t.fn("set_config", of(tText, tText, tBool), tText, texts(setConfig), volatile, serial, takesNulls)

	t.fn("num_nulls", of(tAny), tInt4, countArguments(true), variadic, takesNulls, takesPacked)
	t.fn("num_nonnulls", of(tAny), tInt4, countArguments(false), variadic, takesNulls, takesPacked)
}

func addClocks(t *table) {
	moment := func(read func(*ir.Context) int64) ir.Kernel {
		return func(c *ir.Context, _ []*vector.Vector, out *vector.Vector) error {
			fill(out.Words, read(c))
			return nil
		}
	}
	start := moment(func(c *ir.Context) int64 { return c.TransactionTime })
	t.fn("now", nil, tTimestamptz, start, stable)
	t.fn("transaction_timestamp", nil, tTimestamptz, start, stable)
	for keyword := range clockKeywords {
		t.fn(keyword, nil, tTimestamptz, start, stable)
	}
	t.fn("statement_timestamp", nil, tTimestamptz, moment(func(c *ir.Context) int64 { return c.StatementTime }), stable)
	t.fn("clock_timestamp", nil, tTimestamptz, ints(func(*row) (int64, error) { return clock(), nil }), volatile)

	t.fn("pg_sleep", of(tFloat8), tVoid, sleep(func(r *row) float64 { return r.float(0) }), volatile, serial)
	t.fn("pg_sleep_for", of(tInterval), tVoid, sleep(func(r *row) float64 { return intervalSeconds(r.interval(0)) }), volatile, serial)
	t.fn("pg_sleep_until", of(tTimestamptz), tVoid, sleep(func(r *row) float64 {
		return (float64(r.int(0)) - float64(clock())) / 1e6
	}), volatile, serial)
}

func clock() int64 { return datum.TimestampFromTime(time.Now()) }

func sleep(seconds func(*row) float64) ir.Kernel {
	return ints(func(r *row) (int64, error) {
		if s := seconds(r); s > 0 {
			r.Session.Sleeping(true)
			defer r.Session.Sleeping(false)
			select {
			case <-r.Ctx.Done():
			case <-time.After(time.Duration(min(s*float64(time.Second), math.MaxInt64/2))):
			}
		}
		return 0, work.Err(r.Ctx)
	})
}

// fact adapts a function that gives the same text for every row.
func fact(f func(*ir.Context) string) ir.Kernel {
	return func(c *ir.Context, _ []*vector.Vector, out *vector.Vector) error {
		out.Data = append(out.Data, f(c)...)
		fill(out.Words, vector.Span(0, len(out.Data)))
		return nil
	}
}

func currentSetting(r *row, dst []byte) ([]byte, error) {
	value, err := r.Session.Setting(r.string(0))
	if r.intOr(1, 0) != 0 && pgerr.CodeOf(err) == pgerr.UndefinedObject {
		r.setNull()
		return dst, nil
	}
	return append(dst, value...), err
}

func setConfig(r *row, dst []byte) ([]byte, error) {
	var err error
	switch local := r.int(2) != 0; {
	case r.isNull(0):
		err = pgerr.New(pgerr.NullValueNotAllowed, "SET requires parameter name")
	case r.isNull(1):
		err = r.Session.Reset(r.string(0), local)
	default:
		err = r.Session.Set(r.string(0), r.string(1), local)
	}
	if err != nil {
		return nil, err
	}
	value, err := r.Session.Setting(r.string(0))
	return append(dst, value...), err
}

func countArguments(null bool) ir.Kernel {
	return ints(func(r *row) (n int64, _ error) {
		for arg := range r.args {
			n += flag(r.isNull(arg) == null)
		}
		return n, nil
	})
}

func triggerDepth(r *row) (int64, error) {
	if r.TriggerDepth == nil {
		return 0, nil
	}
	return int64(*r.TriggerDepth), nil
}
