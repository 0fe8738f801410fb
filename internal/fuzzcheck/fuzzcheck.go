// Package fuzzcheck has the findings that all fuzz targets look for, besides panics
// and hangs, which the go command reports itself. Only tests import it.
package fuzzcheck

import (
	"errors"
	"flag"
	"runtime/metrics"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/pgerr"
)

// Generating reports whether new inputs are being made. A plain test only runs the seeds,
// so targets leave out those that are many or slow.
func Generating() bool { return flag.Lookup("test.fuzz").Value.String() != "" }

// Error fails on an internal error, which is what a recovered panic and an error with no
// SQLSTATE become. It returns err.
func Error(t *testing.T, err error) error {
	t.Helper()
	e := pgerr.From(err)
	if sent, ok := errors.AsType[*pgconn.PgError](err); ok {
		e = &pgerr.Error{Code: pgerr.Code(sent.Code), Message: sent.Message, Detail: sent.Detail}
	}
	if e != nil && e.Code == pgerr.InternalError {
		t.Fatalf("XX000 %s\n%s", e.Message, e.Detail)
	}
	return err
}

// maxBytes is far more than an input of a few kilobytes has any reason to take.
const maxBytes = 512 << 20

// Memory fails the test, when it ends, if it has taken a huge amount of memory. Garbage
// that was collected on the way does not count.
func Memory(t *testing.T) {
	before, _ := usage()
	t.Cleanup(func() {
		if after, mapped := usage(); min(after-before, mapped) > maxBytes {
			t.Errorf("the input allocated %d MB", (after-before)>>20)
		}
	})
}

// usage returns the bytes ever allocated, and those that the process has mapped.
func usage() (allocated, mapped uint64) {
	s := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/memory/classes/total:bytes"}}
	metrics.Read(s)
	return s[0].Value.Uint64(), s[1].Value.Uint64()
}
