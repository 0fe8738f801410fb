package activity

import (
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/barge/barge/pgerr"
)

// reporter is a client that says what is done to it.
type reporter struct {
	name   string
	events chan string
}

func (r reporter) Cancel()         { r.events <- "cancel " + r.name }
func (r reporter) Terminate(error) { r.events <- "terminate " + r.name }
func (reporter) Notified()         {}

func listed(t *testing.T, r *Registry, name string, events chan string) *Backend {
	b := r.NewBackend(Identity{Kind: Session}, new(Totals))
	if err := r.Add(b, reporter{name, events}, nil); err != nil {
		t.Fatal(err)
	}
	return b
}

func TestGuardStopsWhoeverSawTheGrowth(t *testing.T) {
	r, events := NewRegistry(), make(chan string, 10)
	g := heapGuard{limits: map[*Registry]int64{r: 6400}}
	listed(t, r, "idle", events)
	old, hog, short, sleeper := listed(t, r, "old", events), listed(t, r, "hog", events), listed(t, r, "short", events), listed(t, r, "sleeper", events)
	old.Run("", 1, 1)
	hog.Run("", 2, 2)
	sleeper.Run("", 3, 3)
	sleeper.Update(func(s *Status) { s.Sleeping = true })
	g.looked = Now()
	now := time.Now()
	for i, step := range []struct {
		live  int64
		after time.Duration
		want  []string
	}{
		{3000, 0, nil},
		{6400, 0, nil},
		{6401, 0, []string{"cancel hog"}},
		{7000, unwindTime / 2, nil},
		{7000, unwindTime, nil},
		{7100, 0, []string{"cancel hog"}},
		{7200, unwindTime, []string{"terminate hog"}},
	} {
		short.EndTransaction(true)
		short.Run("", int64(10+i), int64(10+i))
		if step.live == 7200 {
			hog.Run("", 4, 2)
		}
		now = now.Add(step.after)
		g.look(step.live, now)
		var got []string
		for len(events) > 0 {
			got = append(got, <-events)
		}
		if !slices.Equal(got, step.want) {
			t.Fatalf("at %d bytes: got %q, want %q", step.live, got, step.want)
		}
	}
	cancelled := pgerr.New(pgerr.QueryCanceled, "cancelled")
	if !errors.Is(hog.Explain(cancelled, 2), errHeapFull) || !errors.Is(hog.Explain(cancelled, 2), cancelled) || !errors.Is(old.Explain(cancelled, 1), cancelled) {
		t.Error("only the guard's own cancellation should be explained")
	}
}

func TestGuardFollowsCollections(t *testing.T) {
	r, events := NewRegistry(), make(chan string, 10)
	runtime.GC()
	defer r.Guard(heapBytes(liveHeap) + 4<<20)()
	listed(t, r, "hog", events).Run("", Now(), Now())
	held := make([]byte, 8<<20)
	runtime.GC()
	if got := <-events; got != "cancel hog" {
		t.Error(got)
	}
	runtime.KeepAlive(held)
}
