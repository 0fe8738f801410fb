package work

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestCrewLeavesACoreWhileTrafficIsHeavy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var traffic Traffic
		workers := max(runtime.NumCPU(), 2)
		// lastWorked says in which tenths of a second the last worker began tasks of 1 ms.
		run := func(busyTenths ...int) (lastWorked []int) {
			began, done := time.Now(), make([]int, 500*workers)
			err := Each(traffic.Into(t.Context()), workers, len(done), func(_ context.Context, worker, i int) error {
				tenth := int(time.Since(began) / (100 * time.Millisecond))
				if worker == 0 && slices.Contains(busyTenths, tenth) {
					traffic.Count()
				} else if worker == workers-1 && !slices.Contains(lastWorked, tenth) {
					lastWorked = append(lastWorked, tenth)
				}
				done[i]++
				time.Sleep(time.Millisecond)
				return nil
			})
			if err != nil || slices.Min(done) != 1 || slices.Max(done) != 1 {
				t.Fatalf("the tasks were not done once each: %v", err)
			}
			return lastWorked
		}
		for range 1000 {
			traffic.Count() // as a session's own earlier statements do
		}
		if got := run(); !slices.Equal(got, []int{0, 1, 2, 3, 4}) {
			t.Errorf("without traffic, in %v", got)
		}
		if got := run(1, 2); !slices.Equal(got[:3], []int{0, 1, 3}) {
			t.Errorf("with traffic for a while, in %v", got)
		}
		if got := run(0, 1, 2, 3, 4, 5, 6, 7, 8, 9); !slices.Equal(got, []int{0}) {
			t.Errorf("with traffic throughout, in %v", got)
		}
	})
}
