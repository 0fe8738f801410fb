//go:build unix

package sqltest

import (
	"flag"
	"os"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/barge/barge/internal/storage/vfs"
	_ "github.com/barge/barge/parquet"
)

var (
	probed      = flag.String("cancel", "", "measure the cancellation of the statements whose names match this")
	probePoints = flag.String("cancel.at", "30ms,200ms,700ms", "the processor times at which to cancel each")
)

// cancelTarget is the most work that should follow a cancel request.
const cancelTarget = 100 * time.Millisecond

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a wrong argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// TestCancellationDelay reports the processor time of the whole process from a cancel
// request to the error, which does not depend on the load of the machine.
func TestCancellationDelay(t *testing.T) {
	if *probed == "" {
		t.Skip("it measures time: set -cancel")
	}
	script, err := os.ReadFile("testdata/cancel/heavy.txt")
	if err != nil {
		t.Fatal(err)
	}
	db := config{method: "hybrid", workers: 2, memory: 4 << 30, volatile: true}.start(t, vfs.NewMem())
	c, wanted := db.connect(t), regexp.MustCompile(*probed)
	var setup []string
	for line := range strings.Lines(strings.ReplaceAll(string(script), "$DIR", t.TempDir())) {
		name, sql, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch {
		case name == "" || name[0] == '#':
		case name == "setup":
			setup = append(setup, sql)
		case name == "reset":
			setup = []string{sql}
		case wanted.MatchString(name):
			for _, sql := range setup {
				c.must(sql)
			}
			setup = nil
			if query, generated := strings.CutPrefix(sql, "="); generated {
				sql = c.must("SELECT " + query)
			}
			c.probe(db, name, sql)
		}
	}
}

// probe cancels a statement later and later, until it finishes first.
func (c client) probe(db *database, name, sql string) {
	var worst time.Duration
	cancelled, outcome := 0, "57014"
	for point := range strings.SplitSeq(*probePoints, ",") {
		after, err := time.ParseDuration(point)
		if err != nil {
			c.t.Fatal(err)
		}
		inBlock := !strings.HasPrefix(sql, "VACUUM") && !strings.Contains(sql, " DATABASE ")
		if inBlock {
			c.must("BEGIN")
		}
		delay, err := c.cancelAfter(db, sql, after)
		if inBlock {
			c.must("ROLLBACK")
		}
		if worst, outcome = max(worst, delay), codeOf(err); outcome != "57014" {
			break
		}
		cancelled++
	}
	report := c.t.Logf
	if worst > cancelTarget {
		report = c.t.Errorf
	}
	report("%-26s %5d ms, cancelled %d times, last %s", name, worst.Milliseconds(), cancelled, outcome)
}

func (c client) cancelAfter(db *database, sql string, after time.Duration) (delay time.Duration, err error) {
	settle()
	done, start := make(chan error, 1), processorTime()
	go func() {
		results := c.Exec(c.t.Context(), sql)
		for results.NextResult() {
			_, _ = results.ResultReader().Close() // The error comes again below.
		}
		done <- results.Close()
	}()
	for sent, shown := time.Duration(0), false; ; {
		select {
		case err := <-done:
			if sent == 0 {
				return 0, err
			}
			return processorTime() - sent, err
		case <-time.After(time.Millisecond):
		}
		switch now := processorTime(); {
		case sent == 0 && now-start >= after:
			sent = now
			db.engine.Backends().Find(int32(c.PID())).Cancel()
		case sent != 0 && now-sent > cancelTarget && !shown:
			shown = true
			c.t.Log("still in", busyFunctions())
		}
	}
}

// settle waits for what earlier statements have left running.
func settle() {
	for busy := true; busy; {
		before := processorTime()
		time.Sleep(20 * time.Millisecond)
		busy = processorTime()-before > time.Millisecond
	}
}

var ourFrame = regexp.MustCompile(`(?m)^\t\S*barge\S*/(\w+/\w+\.go:\d+)`)

// busyFunctions says where the running goroutines are.
func busyFunctions() (places []string) {
	buf := make([]byte, 1<<20)
	for _, stack := range strings.Split(string(buf[:runtime.Stack(buf, true)]), "\n\n")[1:] {
		if state, _, _ := strings.Cut(stack, "\n"); strings.Contains(state, "[runn") || strings.Contains(state, "[GC assist") {
			for _, m := range ourFrame.FindAllStringSubmatch(stack, 7) {
				places = append(places, m[1])
			}
		}
	}
	return places
}
