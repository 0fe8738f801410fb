package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The systems, by the names that -systems takes.
const (
	bargeHybrid = "barge"
	bargeHeap   = "heap"
	postgresql  = "postgresql"
	duckdb      = "duckdb"
)

var systemNames = []string{bargeHybrid, bargeHeap, postgresql, duckdb}

// system is a running database.
type system interface {
	version() string
	// query runs statements to their durable end, and returns the first row of the last.
	query(ctx context.Context, sql string) ([]string, error)
	// sizeQuery asks for the bytes that a table takes on disk.
	sizeQuery(table string) string
	// pid is the process that runs the statements.
	pid() int
	stop() error
}

type result struct {
	time time.Duration
	// disk is the time that the disk takes for bytes, where that is measured.
	disk   time.Duration
	bytes  int64
	memory int64
	answer []string
}

type systemResults struct {
	name, version string
	// results has an entry for each workload, nil where it does not apply.
	results []*result
	figures []figure
}

func startSystem(ctx context.Context, name, dir string, o options) (system, error) {
	switch name {
	case bargeHybrid:
		return startBarge(ctx, dir, o)
	case bargeHeap:
		return startBarge(ctx, dir, o, "-c", "default_table_access_method=heap")
	case postgresql:
		return startPostgres(ctx, dir, o)
	}
	return startDuckDB(ctx, dir, o)
}

// runSystem runs the workloads on one system, which has the machine to itself.
func runSystem(ctx context.Context, name, scratch string, o options, list []workload, others []scenario) (_ systemResults, err error) {
	dir := filepath.Join(scratch, name)
	s, err := startSystem(ctx, name, dir, o)
	if err != nil {
		return systemResults{}, err
	}
	defer func() { err = errors.Join(err, s.stop(), os.RemoveAll(dir)) }()

	out := systemResults{name: name, version: s.version(), results: make([]*result, len(list))}
	b := bench{system: s, duck: name == duckdb, options: o}
	if name == bargeHeap {
		b.probe = filepath.Join(scratch, "probe")
	}
	for i, w := range list {
		if b.duck && w.set == largeValues || name == postgresql && w.timed.beyondPostgres {
			continue
		}
		out.results[i], err = b.measure(ctx, w)
		if err == nil {
			fmt.Fprintf(os.Stderr, "%-10s %-32s %8.3f s\n", name, w.name, out.results[i].time.Seconds())
		} else if err = unlessMissing(err); err != nil {
			return out, fmt.Errorf("%s: %w", w.name, err)
		} else if err = b.exec(ctx, w.after...); err != nil {
			return out, err
		}
	}
	if err := b.prepare(ctx, nil); err != nil {
		return out, err
	}
	for _, other := range others {
		if name != bargeHybrid {
			continue
		}
		figures, err := other.run(ctx, s.(*server), o)
		if err = unlessMissing(err); err != nil {
			return out, fmt.Errorf("%s: %w", other.name, err)
		}
		out.figures = append(out.figures, figures...)
	}
	return out, nil
}

// bench runs workloads on a system.
type bench struct {
	system
	options
	duck bool
	// probe, if set, is a file with which the disk is timed after each classic workload.
	probe string
	// made has the fixture that is in place, if any.
	made *fixture
}

func (b *bench) exec(ctx context.Context, statements ...statement) error {
	for _, s := range statements {
		if server, ok := b.system.(*server); ok && s.client != nil {
			if err := s.client(ctx, server, b.options); err != nil {
				return err
			}
		} else if _, err := b.query(ctx, s.text(b.duck)); err != nil {
			return fmt.Errorf("%s: %w", s.text(b.duck), err)
		}
	}
	return nil
}

// prepare replaces the fixture that is in place by f.
func (b *bench) prepare(ctx context.Context, f *fixture) error {
	if b.made == f {
		return nil
	}
	if b.made != nil {
		if err := b.exec(ctx, b.made.drop...); err != nil {
			return err
		}
	}
	if b.made = f; f == nil {
		return nil
	}
	return b.exec(ctx, f.create...)
}

func (b *bench) measure(ctx context.Context, w workload) (*result, error) {
	if err := b.prepare(ctx, w.fixture); err != nil {
		return nil, err
	}
	r := new(result)
	checkpoint := sql("CHECKPOINT")
	var times, diskTimes []time.Duration
	for range b.runs {
		if err := b.exec(ctx, append(slices.Clone(w.before), checkpoint)...); err != nil {
			return nil, err
		}
		resetPeakMemory(b.pid())
		start := time.Now()
		if err := b.exec(ctx, w.timed, checkpoint); err != nil {
			return nil, err
		}
		times = append(times, time.Since(start))
		// A client program has a backend of its own, which is gone by now.
		if w.timed.client == nil {
			r.memory = max(r.memory, peakMemory(b.pid()))
		}
		if err := b.inspect(ctx, w, r); err != nil {
			return nil, err
		}
		if err := b.exec(ctx, w.after...); err != nil {
			return nil, err
		}
		if b.probe != "" && w.set == classic {
			took, err := timeDisk(b.probe, r.bytes)
			if err != nil {
				return nil, err
			}
			diskTimes = append(diskTimes, took)
			r.disk = medianOf(diskTimes)
		}
	}
	r.time = medianOf(times)
	return r, nil
}

func medianOf[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

// inspect records the answer and the size of what a workload has built.
func (b *bench) inspect(ctx context.Context, w workload, r *result) error {
	answer, err := b.query(ctx, w.check)
	if err != nil {
		return fmt.Errorf("%s: %w", w.check, err)
	}
	if r.answer != nil && !sameAnswer(r.answer, answer) {
		return fmt.Errorf("two runs disagree: %v and %v", r.answer, answer)
	}
	r.answer = answer
	size, err := b.query(ctx, b.sizeQuery(target))
	if err != nil {
		return err
	}
	r.bytes, err = strconv.ParseInt(size[0], 10, 64)
	return err
}

// resetPeakMemory restarts a process's high-water mark, on Linux. If it cannot,
// the figures reported are upper bounds.
func resetPeakMemory(pid int) {
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0)
}

// peakMemory returns a process's largest resident size on Linux, and 0 elsewhere.
func peakMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kB int64
	_, _ = fmt.Sscan(line, &kB)
	return kB << 10
}
