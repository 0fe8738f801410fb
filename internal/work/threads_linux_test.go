package work

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestSlicesAreShortenedAndRestored(t *testing.T) {
	slice := func() uint64 {
		attr, err := unix.SchedGetAttr(0, 0)
		if err != nil || attr.Policy != unix.SCHED_NORMAL || attr.Runtime == 0 {
			t.Skipf("this system has no slices to set (error: %v)", err)
		}
		return attr.Runtime
	}
	shortenSlices(false)
	usual := slice()
	if shortenSlices(true); slice() != uint64(shortSlice) {
		t.Errorf("the short slice is %d ns", slice())
	}
	if shortenSlices(false); slice() != usual {
		t.Errorf("the slice is %d ns, and was %d", slice(), usual)
	}
}
