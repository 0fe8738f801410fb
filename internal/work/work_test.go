package work

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/barge/barge/pgerr"
)

func TestContainedLogsAPanic(t *testing.T) {
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	Contained(func() { panic("a bug") })()
	if !strings.Contains(logged.String(), "a bug") {
		t.Errorf("the log has %q", logged.String())
	}
}

func TestAbortGivesItsError(t *testing.T) {
	err := Protect(func() error {
		Abort(nil)
		Abort(io.EOF)
		return nil
	})
	if !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestSortGivesUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	numbers, steps := rand.Perm(100_000), 0
	err := Sort(ctx, numbers, func(a, b int) int {
		cancel()
		steps++
		return cmp.Compare(a, b)
	})
	if pgerr.CodeOf(err) != pgerr.QueryCanceled || steps > len(numbers) {
		t.Errorf("got %v after %d comparisons", err, steps)
	}
}

func TestDetachLeavesFewCallsBehind(t *testing.T) {
	if n, err := Detach(t.Context(), func() (int, error) { return 7, io.EOF }); n != 7 || !errors.Is(err, io.EOF) {
		t.Errorf("a call gives %d, %v", n, err)
	}
	if _, err := Detach(t.Context(), func() (int, error) { panic("a bug") }); pgerr.CodeOf(err) != pgerr.InternalError {
		t.Errorf("a panic gives %v", err)
	}
	release := make(chan struct{})
	leave := func(f func()) {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Detach(ctx, func() (int, error) {
			cancel()
			f()
			return 0, nil
		})
		if err != nil && pgerr.CodeOf(err) != pgerr.QueryCanceled {
			t.Errorf("a cancelled call gives %v", err)
		}
	}
	for range maxStrays {
		leave(func() { <-release })
	}
	finished := false
	if leave(func() { finished = true }); !finished {
		t.Error("one call too many was left behind")
	}
	close(release)
	// Every place comes free again.
	for range maxStrays {
		strays <- struct{}{}
	}
	for range maxStrays {
		<-strays
	}
}

func TestMutexLetsWaitersLeave(t *testing.T) {
	var m Mutex
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for range 2 {
		if err := m.Lock(t.Context()); err != nil {
			t.Fatal(err)
		}
		if err := m.Lock(ended); pgerr.CodeOf(err) != pgerr.QueryCanceled {
			t.Errorf("a second holder gets %v", err)
		}
		m.Unlock()
	}
}
